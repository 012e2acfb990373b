"""From a release with auto on, by script and as a plugin: fold, upgrade, resume, fold again, and uninstall."""

import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import zenify
from tests.plugin.test_client import ID, URL, client, publish
from tests.support import machine, realhost, releases, script
from tests.support.folding import FOLD, REQUEST, passing, work
from tests.support.script import bash


class Release(NamedTuple):
    commit: str
    version: str
    window: int  # in the settings, with auto on
    takes_notes: bool


RELEASES = [Release("d4e1dc2", "0.2.0", 133_000, False), Release("c77830f", "0.3.0", 400_000, True)]
pytestmark = [pytest.mark.since("2.1.339"), pytest.mark.parametrize("release", RELEASES, ids=lambda one: one.version)]
OLD_NOTES, NEW_NOTES = "The cause is the tab width.", "The docs are in guide.md."
OWN_SETTINGS = '{\r\n\t"autoCompactWindow": 4e5,\r\n\t"permissions": {"deny": ["WebSearch"]}}'


def succeed(box, *argv, **options):
    done = box.run(*argv, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fold_as_released(box, host, program, release):
    assert release.version in succeed(box, program, "--version")
    assert json.loads(box.settings.read_text())["autoCompactWindow"] == release.window
    host.notes = OLD_NOTES
    run = host.run([*work(box), *passing(host, bash("true"), bash("true"), "done", tokens=111_000)], prompt=REQUEST)
    assert (run.seen.count(FOLD), host.summaries) == (1, [])
    assert (OLD_NOTES in run.seen) == release.takes_notes


def resume_and_fold(box, host, program, release):
    assert zenify.__version__ in succeed(box, program, "--version")
    assert json.loads(box.settings.read_text())["autoCompactWindow"] == 400_000, "the user's own window"
    host.notes, host.note_requests = NEW_NOTES + realhost.END, []
    below = script.context_of(host, 99_000, bash("true"))
    turns = [below, *passing(host, bash("true"), bash("true"), "done", tokens=111_000)]
    run = host.run(turns, "--continue", prompt="Now the docs")
    assert (run.restarts, host.summaries, run.seen.count(FOLD)) == ([2], [], 1)
    (asked,) = host.note_requests
    assert (OLD_NOTES in script.words(asked)) == release.takes_notes, "the writer of the new notes sees the old"
    assert NEW_NOTES in run.seen
    assert "PLAN.md" in run.seen, "which only the old record's work changed"
    assert script.requests_in(script.words(run.requests[-1])) == [REQUEST, "Now the docs"]
    assert json.loads(succeed(box, program, "auto", "--json"))["budget"] == 100_000
    restarts = json.loads(succeed(box, program, "gain", "--json"))["restarts"]
    assert [(restart["kind"], restart["credited"]) for restart in restarts] == [("fold", True)] * 2
    checks = json.loads(succeed(box, program, "doctor", "wiring", "auto", "--json"))["checks"]
    assert [finding for check in checks for finding in check["findings"] if finding["level"] != "info"] == []


def test_by_script(box, host, offline, release):
    original, program = box.write(box.settings, OWN_SETTINGS).read_bytes(), box.home / ".local/bin/zenify"
    python, environment, wheels = Path(sys.executable).resolve(), box.home / ".local/share/zenify/venv", offline()
    succeed(box, python, "-m", "venv", "--without-pip", environment)
    succeed(box, Path(sys.executable).with_name("uv"), "pip", "install", "--python", environment, "pip", env=wheels)
    released = releases.unpack(box, release.commit, box.root / "released")
    succeed(box, python, released / "scripts/install.py", "--auto", "--budget", "100k", env=wheels)
    fold_as_released(box, host, program, release)
    said = succeed(box, python, machine.ROOT / "scripts/install.py", env=wheels)
    assert "Auto is on: the context is folded at 100k" in said
    assert "spends a few cents while you are away" in said
    resume_and_fold(box, host, program, release)
    succeed(box, program, "uninstall")
    assert (box.settings.read_bytes(), (box.settings.parent / "skills").exists()) == (original, False)


def test_as_a_plugin(box, host, checkout, offline, release):
    (box.root / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
    box.env |= offline()
    host.env |= box.env
    box.write(box.settings, OWN_SETTINGS)
    market = releases.unpack(box, release.commit, box.root / "market")
    publish(box, market)
    box.git("config", "--global", f"url.file://{market}.insteadOf", URL)
    client(box, host, "marketplace", "add", URL)
    client(box, host, "install", ID)
    original, versions = box.settings.read_bytes(), box.home / ".claude/plugins/cache/zenify/zenify"
    succeed(box, versions / release.version / "bin/zenify", "install", "--auto", "--budget", "100k")
    fold_as_released(box, host, versions / release.version / "bin/zenify", release)

    box.git("rm", "-rq", ".", cwd=market)
    publish(box, shutil.copytree(checkout, market, dirs_exist_ok=True))
    client(box, host, "marketplace", "update", "zenify")
    client(box, host, "update", ID)
    shutil.rmtree(versions / release.version)
    program = versions / zenify.__version__ / "bin/zenify"
    if release.window != 400_000:  # that release wrote a window and a mod of its own, which the update leaves
        succeed(box, program, "install")
    resume_and_fold(box, host, program, release)
    succeed(box, program, "uninstall")
    assert (box.settings.read_bytes(), (box.settings.parent / "skills").exists()) == (original, False)
