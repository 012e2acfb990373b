"""Minified JSON and diffs."""

import json

import pytest

from tests.support import peeking

USERS = [{"id": n, "name": 'a "}b', "tags": ["x", "y"], "boss": n or None} for n in range(3_000)]
DATA = {"users": [*USERS, {"late key": True}], "by_id": {f"k{n}": {"v": 1.5} for n in range(900)}, "version": "1.2"}


@pytest.mark.parametrize("name", ["a.json", "stdin"])
def test_minified_json_gives_its_paths_types_and_counts(name):
    shown = peeking.view(json.dumps(DATA, separators=(",", ":")), name).split("\n")
    expected = [
        ".users[] object x3,001",
        r'.users[].name string x3,000 "a \"}b"',
        '.users[].tags[] string x6,000 "x"',
        ".users[].boss null|number x3,000 1",
        '.users[]."late key" boolean true',
        ".by_id.* object x900",
        ".by_id.*.v number x900 1.5",
        ".by_id.k0 object",
        '.version string "1.2"',
    ]
    assert [line for line in shown if line in expected] == expected
    assert any(line.startswith("line 1, bytes 0-") for line in shown)


@pytest.mark.parametrize("budget", [300, 1_000, 8_000])
@pytest.mark.parametrize("content", [json.dumps(DATA)[:50_000], "[" * 50_000, '{"a":' * 9_000, '["' + "\\" * 9_001])
def test_json_that_is_cut_short_or_deep_still_has_a_structure(content, budget):
    shown = peeking.view(content, "a.json", budget=budget)
    assert "JSON structure" in shown
    assert len(shown) <= budget


@pytest.fixture
def changed(box):
    box.git("init")
    box.write("my dir/q.sql", "-- a/old\n" + "select 1;\n" * 30 + "end\n")
    box.write("gone.txt", "bye\n")
    box.write("old.txt", "same\n" * 9)
    box.git("add", ".")
    box.git("commit", "-m", "Start")
    box.write("my dir/q.sql", "++ b/new\n" + "select 1;\n" * 30 + "needle")
    box.git("rm", "gone.txt")
    box.git("mv", "old.txt", "new.txt")
    box.write("logo.bin", b"\0\1")
    box.write("package.lock", "pinned\n" * 5_000)
    box.git("add", ".")
    box.git("commit", "-m", "Change it all")


def labels(shown):
    return [label for _, _, label in peeking.outline(shown) if not label.startswith("@@")]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.patch", "stdin", "saved.out"])
def test_a_diff_is_outlined_by_file(box, changed, name, end):
    diff = box.git("diff", "HEAD~").replace("\n", end)
    shown = peeking.view(diff, name)
    assert labels(shown) == [
        "gone.txt +0 -1 deleted",
        "logo.bin new binary",
        "my dir/q.sql +2 -2",
        "new.txt renamed",
        "package.lock +5000 -0 new",
    ]
    starts = [number for number, line in enumerate(diff.split("\n"), 1) if line.startswith("diff --git")]
    spans = [(first, last) for first, last, label in peeking.outline(shown) if not label.startswith("@@")]
    assert spans == list(zip(starts, [start - 1 for start in starts[1:]] + [diff.count("\n")], strict=True))
    assert "... my dir/q.sql " in peeking.view(diff, name, "needle")


def test_commits_and_plain_diffs_are_outlined_too(box, changed):
    shown = labels(peeking.view(box.git("log", "-p"), "stdin"))
    assert [label.split(" ", 2)[2] for label in shown if label.startswith("commit")] == ["Change it all", "Start"]
    plain = "".join(f"--- {name}.orig\t2026\n+++ {name}\t2026\n@@ -1 +1 @@\n--- x\n+++ y\n" for name in "ab")
    assert labels(peeking.view(plain, "stdin")) == ["a +1 -1", "b +1 -1"]
