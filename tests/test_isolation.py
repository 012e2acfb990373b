import logging
import os
import subprocess
import sys
import tempfile
import time
import warnings

import pytest

from tests.support import machine
from tests.support.chat import Chat
from tests.support.tuning import long_turn
from zenify.cli import app
from zenify.install import smoke_test


def test_opening_a_file_of_the_real_client_fails_the_test_before_it_happens():
    with pytest.raises(pytest.fail.Exception, match="real HOME"):
        os.listdir(os.path.join(machine.OUTER["HOME"], ".claude-that-does-not-exist"))


def test_so_does_a_command_that_opens_one(box, monkeypatch):
    absent = os.path.join(machine.OUTER["HOME"], ".claude-that-does-not-exist")
    monkeypatch.setattr(app.zenify, "main", lambda *_, **__: os.listdir(absent))
    with pytest.raises(pytest.fail.Exception, match="real HOME"):
        box.zenify()


@pytest.mark.parametrize("environment", [{}, {"HOME": machine.OUTER["HOME"]}])
def test_a_process_without_a_temporary_home_fails_the_test(environment):
    with pytest.raises(pytest.fail.Exception, match="real HOME"):
        subprocess.run(["true"], env=environment)


def test_the_environment_is_cleared(box):
    assert os.environ.keys() - {"PYTEST_CURRENT_TEST"} == box.env.keys()


COMMANDS = ["auto", "context", "cost", "dashboard -o -", "digest", "doctor", "gain", "replay", "tune", "uninstall"]


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_in_this_process_gives_what_it_gives_in_its_own(box, line):
    """Only a new process shows a module that works because another test imported something first."""
    long_turn(Chat(box, project=str(box.workspace)), requests=80)
    here, spawned = (box.command(*line.split(), spawn=spawn) for spawn in (False, True))
    assert (here.returncode, here.stdout, here.stderr) == (spawned.returncode, spawned.stdout, spawned.stderr)
    assert here.stdout or here.stderr


def test_a_command_in_this_process_has_its_own_surroundings_and_leaves_ours(box, monkeypatch):
    def surroundings():
        return os.getcwd(), os.environ.get("CHANGED"), time.strftime("%Z"), tempfile.gettempdir()

    def command(*_, **__):
        print(*surroundings(), sys.stdin.read(), smoke_test.has_shell.cache_info().currsize)
        os.environ["CHANGED"] = "by the command"
        smoke_test.has_shell()

    monkeypatch.setattr(app.zenify, "main", command)
    before, _ = surroundings(), smoke_test.has_shell()
    printed = box.zenify(stdin=b"typed", env={"TZ": "EET-2"}, cwd=box.home).stdout
    assert printed == f"{box.home} None EET {box.tmp} typed 0\n"
    assert (surroundings(), smoke_test.has_shell.cache_info().currsize) == (before, 0)


def test_whatever_a_user_would_see_on_standard_error_is_there(box, monkeypatch):
    def command(*_, **__):
        warnings.warn("a warning", stacklevel=1)
        logging.getLogger("library").warning("a logged line")
        subprocess.run(["sh", "-c", "echo a child >&2"])

    monkeypatch.setattr(app.zenify, "main", command)
    said = box.zenify().stderr
    assert [words for words in ("UserWarning: a warning", "a logged line", "a child") if words not in said] == []
