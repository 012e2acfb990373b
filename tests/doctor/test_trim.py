"""`/znf-trim`: the snapshot before it, and the comparison after it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support import machine, realhost, script, trimming
from tests.support.trimming import API, KEPT, RELEASE, RULE, SKILL
from tests.support.workspaces import Link, build

MOVED = {"CLAUDE.md": KEPT, ".claude/rules/api.md": RULE + API, ".claude/skills/release/SKILL.md": SKILL + RELEASE}


def snapshot(box, **options):
    return Path(re.search(r"--compare (\S+)`", box.zenify("doctor", "--snapshot", **options).stdout)[1])


def compared(box, folder, code=0, **options):
    result = box.json("doctor", "--compare", folder, code=code, **options)["checks"][-1]
    return result["summary"], [finding["message"] for finding in result["findings"]]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["LF", "Windows"])
def test_moved_lines_are_not_lost_and_the_sizes_count_the_new_descriptions(box, saved):
    box.write(trimming.furnish(box), saved(KEPT + API + RELEASE))
    before = box.json("doctor", "shadow")["loaded"][0]["bytes"]
    folder = snapshot(box)
    build(box, MOVED)
    after = len(KEPT.strip() + "- release: Use to cut a release.\n")
    sizes = f"every session loaded {before:,} bytes before, and now {after}, with the descriptions of skills"
    assert compared(box, folder, cwd=box.home) == (f"{sizes}; 0 lines lost", [])


@pytest.mark.parametrize(
    ("release", "said"),
    [
        (SKILL + "## Release\nPublish it.\n", "line 305 is in no file: Tag it."),
        (SKILL + "## Release\nTag the commit.\nPublish it.\n", "line 305 is in no file: Tag it."),
        ("---\ndescription: |\n  Tag it.\n---\n## Release\nPublish it.\n", "line 305 is in no file: Tag it."),
    ],
    ids=["dropped", "reworded", "in front matter"],
)
def test_a_lost_line_fails_with_its_place(box, release, said):
    trimming.furnish(box)
    folder = snapshot(box)
    build(box, MOVED | {".claude/skills/release/SKILL.md": release, "notes.md": "Tag it."})
    assert compared(box, folder, code=1)[1] == [said]


def test_a_twin_elsewhere_does_not_hide_a_loss_and_an_overwritten_skill_is_one(box):
    build(box, {"CLAUDE.md": "---\na: b\n---\n```\nmake\n```\n", ".claude/skills/s/SKILL.md": SKILL + "Mine\n"})
    folder = snapshot(box)
    build(box, {"CLAUDE.md": "", ".claude/skills/s/SKILL.md": SKILL + "```\nmake\n"})
    assert compared(box, folder, code=1)[1] == [
        "line 4 is gone from 1 of its 2 places: ```",
        "line 4 is in no file: Mine",
    ]


def test_an_import_that_a_skill_now_names_and_a_link_are_not_losses(box):
    build(box, {"CLAUDE.md": Link("AGENTS.md"), "AGENTS.md": "A\n@guide.md\n", "guide.md": "G"})
    folder = snapshot(box)
    build(box, {"AGENTS.md": "A\n", ".claude/skills/s/SKILL.md": SKILL + "@guide.md\n"})
    assert compared(box, folder)[1] == []


def test_a_corrected_relative_link_and_a_repeated_heading_are_no_loss(box):
    old = "# Top\nSee [a](docs/a.md) and [b](#b).\n[c]: c.md\n[d](https://d.example/1)\n"
    new = "# Top\nSee [a](../../../docs/a.md) and [b](../b/SKILL.md#b).\n[c]: ../c.md\n[d](https://d.example/2)\n"
    box.write("CLAUDE.md", old)
    folder = snapshot(box)
    build(box, {"CLAUDE.md": "# Top\n", ".claude/skills/s/SKILL.md": SKILL + new})
    assert compared(box, folder, code=1)[1] == ["line 4 is in no file: [d](https://d.example/1)"]


@pytest.mark.parametrize("remedy", ["Type /znf-trim", "Delete it"])
def test_the_skills_agent_gets_no_remedy_that_goes_against_the_skill(box, remedy):
    box.write(trimming.furnish(box), KEPT + API + "├── api\n")
    assert remedy in box.zenify("doctor", "context-budget").stdout
    assert remedy not in box.zenify("doctor", "--snapshot").stdout
    assert remedy not in box.zenify("doctor", "--compare", snapshot(box)).stdout


def test_a_new_rules_paths_must_match_something(box):
    build(box, {"CLAUDE.md": "A", "api/v1/a.py": "", ".claude/rules/old.md": '---\npaths: ["gone/**"]\n---\nO'})
    folder = snapshot(box)
    paths = json.dumps(["api/**", "*.py", "/api", "**/*.{py,ts}", "src/**/*.py", "src/**", "{1..999}"])
    build(box, {"CLAUDE.md": "", ".claude/rules/new.md": f"---\npaths: {paths}\n---\nA"})
    assert [message.split()[-1] for message in compared(box, folder)[1]] == ["src/**/*.py", "src/**", "{1..999}"]


def test_a_no_leaves_only_a_private_copy_and_a_second_run_keeps_the_first(box):
    file = trimming.furnish(box)
    before = set(box.workspace.rglob("*")), set(box.home.rglob("*"))
    first = snapshot(box, spawn=True)
    assert (set(box.workspace.rglob("*")), set(box.home.rglob("*"))) == before
    assert first.parent == box.tmp
    assert first.stat().st_mode & 0o777 == 0o700
    file.write_text(KEPT + API)
    assert compared(box, snapshot(box))[1] == []
    assert len(compared(box, first, code=1)[1]) == 3
    assert (first / "1-CLAUDE.md").read_text() == KEPT + API + RELEASE


def test_a_snapshot_exits_0_whatever_the_doctor_finds(box):
    box.write(".claude/settings.json", "{,}")
    box.zenify("doctor", "wiring", code=1)
    assert "fail  wiring" in box.zenify("doctor", "wiring", "--snapshot", "--strict").stdout


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (shutil.rmtree, "holds no snapshot"),
        (lambda folder: (folder / "snapshot.json").write_text("[1"), "holds no snapshot"),
        (lambda folder: (folder / "1-CLAUDE.md").unlink(), "1-CLAUDE.md: No such file"),
    ],
)
def test_a_damaged_snapshot_gets_one_line(box, damage, said):
    trimming.furnish(box)
    damage(folder := snapshot(box))
    done = box.zenify("doctor", "--compare", folder, code=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert said in done.stderr


def test_a_lost_line_stays_text(box):
    box.write("CLAUDE.md", b"\x1b[2J[red]caf\xe9")
    folder = snapshot(box)
    box.write("CLAUDE.md", "")
    assert "is in no file: \\x1b[2J[red]caf\ufffd\n" in box.zenify("doctor", "--compare", folder, code=1).stdout


@pytest.mark.parametrize("sandboxed", [False, True], ids=["plain", "in the sandbox"])
def test_in_the_real_client_without_git_and_with_a_failing_check(box, host, sandboxed):
    box.zenify("install")
    box.write(".zenify.toml", "[doctor]\nrepo_lines = 'many'")
    box.zenify("doctor", code=1)
    if sandboxed:
        machine.program("bwrap"), machine.program("socat")
        sandbox = {"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
        box.write(".claude/settings.local.json", json.dumps({"sandbox": sandbox}))
    trimming.trim_in(box, host)

    run = host.run([script.read(box.workspace / "api/orders.py")])
    assert "Handler 299" not in script.words(run.requests[0])
    assert "release: Use to cut a release." in script.words(run.requests[0])
    assert "Handler 299" in run.seen, realhost.text_of(run.results[0])
