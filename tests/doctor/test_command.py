"""The command line: exit codes, output, and that nothing is changed."""

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.workspaces import MEMORY, build
from zenify.host.instructions import front_matter, markdown, memory

NAMES = ["context-budget", "workspace-root", "memory-index", "shadow", "wiring", "auto", "overhead", "sessions", "tune"]


def test_exit_codes(box):
    box.zenify("doctor")
    box.zenify("doctor", "--strict", code=1)
    box.zenify("doctor", "shadow", "--strict")
    assert "context-budget" in box.zenify("doctor", "nonsense", code=2).stderr
    box.write(".claude/settings.json", "{,}")
    box.zenify("doctor", code=1)


def test_the_list_and_the_json(box):
    box.write("CLAUDE.md", "Be brief.\n")
    assert [line.split()[0] for line in box.zenify("doctor", "--list").stdout.splitlines()] == NAMES
    report = box.json("doctor")
    assert [check["name"] for check in report["checks"]] == NAMES
    assert report["loaded"] == [
        {
            "path": str(box.workspace / "CLAUDE.md"),
            "bytes": 9,
            "file_bytes": 10,
            "tokens": 4,
            "reason": "instructions",
            "scope": "project",
            "imported_by": None,
        }
    ]


def test_it_changes_nothing(box):
    def everything():
        return {path: path.stat().st_mtime_ns for path in box.root.rglob("*") if path != box.tmp}

    build(box, {"CLAUDE.md": "c", ".zenify.toml": "[doctor]\nrepo_lines = 9", MEMORY: "m"})
    box.git("init")
    box.zenify("install")
    box.meter()
    before = everything()
    box.zenify("doctor")
    assert everything() == before


@pytest.mark.parametrize("locale", [{}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}])
def test_odd_names_stay_text_in_any_locale(box, locale):
    names = ["[red]x.md", "\x1b[2Jy.md", "規則.md", os.fsdecode(b"\xff.md")]
    build(
        box, {f".claude/rules/{name}": "same" for name in names} | {"CLAUDE.md": "@./規則.md @./a\0b.md @" + "x" * 5000}
    )
    shown = box.zenify("doctor", env=locale).stdout
    assert "[red]x.md" in shown
    assert "\\x1b[2Jy.md" in shown
    assert "\x1b" not in shown
    assert len(box.json("doctor", env=locale)["loaded"]) == 5


def test_settings_of_any_shape_are_survived(box):
    odd = ["\0", "\ud800", "/\0/*", "{1..99999}", "[", "@(" * 2000, 5, None]
    hook = {"hooks": [{"command": f"{word}/zenify hook meter"} for word in odd]}
    values = {"claudeMdExcludes": odd, "autoMemoryDirectory": "~\0", "hooks": {"PostToolUse": [hook]}}
    build(box, {"CLAUDE.md": "c", ".claude/settings.json": values | {"statusLine": {"command": "~\0 \ud800 x"}}})
    build(box, {".zenify.toml": '[workspace]\nrepos = ["\\u0000", ""]\nroot = ["[", ""]', ".git": "gitdir: \0"})
    assert len(json.loads(box.zenify("doctor", "--json", code=1).stdout)["loaded"]) == 1
    box.zenify("doctor", code=1)


PIECES = ["paths", ": ", "\n", "  ", "- ", *"\"'[]{}*&!|>?#\t\r\\`@", "a", "<!--", "-->", "é", "\0", "%"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_parses_and_only_comments_are_dropped(source):
    assert front_matter.is_scoped(front_matter.parse(source)) <= ("paths" in source)
    text, imports = markdown.as_loaded(source)
    assert text == source or "<!--" in source
    assert not imports or "@" in source


@given(st.lists(st.integers(0, 30_000), max_size=5), st.sampled_from("x🙂"))
def test_the_loaded_memory_is_a_start_of_the_index_within_the_cap(widths, character):
    index = "\n".join(character * width for width in widths)
    kept = memory.loaded_part(index)
    assert index.startswith(kept)
    assert memory.length(kept) <= memory.CAP_CHARS
    assert (kept == index) == (memory.length(index) <= memory.CAP_CHARS)
