"""From release 0.2 with auto on, by script and as a plugin: fold, upgrade, resume, fold again, and uninstall."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import zenify
from tests.plugin.test_client import ID, URL, client, publish
from tests.support import machine, releases, script
from tests.support.folding import FOLD, REQUEST, passing, work
from tests.support.script import bash

pytestmark = pytest.mark.since("2.1.339")
RELEASED = "d4e1dc2"
OWN_SETTINGS = '{\r\n\t"autoCompactWindow": 4e5,\r\n\t"permissions": {"deny": ["WebSearch"]}}'


def succeed(box, *argv, **options):
    done = box.run(*argv, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fold_as_released(box, host, program):
    assert "0.2.0" in succeed(box, program, "--version")
    assert json.loads(box.settings.read_text())["autoCompactWindow"] == 133_000
    run = host.run([*work(box), *passing(host, bash("true"), bash("true"), "done", tokens=101_000)], prompt=REQUEST)
    assert (run.seen.count(FOLD), host.summaries, host.note_requests) == (1, [], [])


def resume_and_fold(box, host, program):
    assert zenify.__version__ in succeed(box, program, "--version")
    assert json.loads(box.settings.read_text())["autoCompactWindow"] == 400_000, "the user's own window is back"
    below = script.context_of(host, 99_000, bash("true"))
    turns = [below, *passing(host, bash("true"), bash("true"), "done", tokens=111_000)]
    run = host.run(turns, "--continue", prompt="Now the docs")
    assert (run.restarts, len(host.note_requests), host.summaries, run.seen.count(FOLD)) == ([2], 1, [], 1)
    assert script.requests_in(script.words(run.requests[-1])) == [REQUEST, "Now the docs"]
    assert json.loads(succeed(box, program, "auto", "--json"))["budget"] == 100_000
    restarts = json.loads(succeed(box, program, "gain", "--json"))["restarts"]
    assert [(restart["kind"], restart["credited"]) for restart in restarts] == [("fold", True)] * 2
    succeed(box, program, "doctor", "wiring", "auto")


def test_by_script(box, host, offline):
    original, program = box.write(box.settings, OWN_SETTINGS).read_bytes(), box.home / ".local/bin/zenify"
    python, environment, wheels = Path(sys.executable).resolve(), box.home / ".local/share/zenify/venv", offline()
    succeed(box, python, "-m", "venv", "--without-pip", environment)
    succeed(box, Path(sys.executable).with_name("uv"), "pip", "install", "--python", environment, "pip", env=wheels)
    released = releases.unpack(box, RELEASED, box.root / "released")
    succeed(box, python, released / "scripts/install.py", "--auto", "--budget", "100k", env=wheels)
    fold_as_released(box, host, program)
    succeed(box, python, machine.ROOT / "scripts/install.py", env=wheels)
    resume_and_fold(box, host, program)
    succeed(box, program, "uninstall")
    assert (box.settings.read_bytes(), (box.settings.parent / "skills").exists()) == (original, False)


def test_as_a_plugin(box, host, checkout, offline):
    (box.root / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
    box.env |= offline()
    host.env |= box.env
    box.write(box.settings, OWN_SETTINGS)
    market = releases.unpack(box, RELEASED, box.root / "market")
    publish(box, market)
    box.git("config", "--global", f"url.file://{market}.insteadOf", URL)
    client(box, host, "marketplace", "add", URL)
    client(box, host, "install", ID)
    original, versions = box.settings.read_bytes(), box.home / ".claude/plugins/cache/zenify/zenify"
    succeed(box, versions / "0.2.0/bin/zenify", "install", "--auto", "--budget", "100k")
    fold_as_released(box, host, versions / "0.2.0/bin/zenify")

    box.git("rm", "-rq", ".", cwd=market)
    publish(box, shutil.copytree(checkout, market, dirs_exist_ok=True))
    client(box, host, "marketplace", "update", "zenify")
    client(box, host, "update", ID)
    shutil.rmtree(versions / "0.2.0")
    turns = [*[bash("true")] * 10, *work(box), *passing(host, bash("true"), "done", tokens=101_000)]
    run = host.run(turns, prompt="Another job")
    assert (run.seen.count(FOLD), host.summaries, host.note_requests) == (1, [], []), "the old mod folds until renewed"
    max(box.home.glob(".claude/projects/*/*.jsonl"), key=lambda path: path.stat().st_mtime).unlink()

    program = versions / zenify.__version__ / "bin/zenify"
    succeed(box, program, "install")
    resume_and_fold(box, host, program)
    succeed(box, program, "uninstall")
    assert (box.settings.read_bytes(), (box.settings.parent / "skills").exists()) == (original, False)
