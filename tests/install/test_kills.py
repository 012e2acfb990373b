"""Whichever step a command is killed at, the undo gives the user their own bytes back."""

import pytest

from tests.support import faults, tuning
from tests.support.chat import Chat, bash
from zenify.auto import survey
from zenify.auto.restart import Choice
from zenify.install import smoke_test, undo_log

SETTINGS = (
    '{\r\n\t"autoCompactWindow" : 400000,\r\n\t"permissions": {"deny": ["Read(.env)"]},\r\n'
    '\t"statusLine": {"type": "command", "command": "echo line"},\r\n\t"env": {"OWNER": "mine"}\r\n}'
)
CONFIG = "# mine\n[guard]\ntext_bytes = 150_000  # enough\n"
INSTALL, SUMMARY, TUNE = "install --wrap-statusline", "auto on --summary", "tune --yes --apply auto prefix guard"
# What has been run before, the command that is killed, and what undoes it.
CASES = [
    ([], INSTALL, "uninstall"),
    ([INSTALL], "auto on", "uninstall"),
    ([SUMMARY], f"{SUMMARY} --budget 200k", "auto off"),
    ([INSTALL, SUMMARY], f"{SUMMARY} --budget 200k", "uninstall"),
    ([SUMMARY], "auto on", "auto off"),
    ([SUMMARY, INSTALL], "auto off", "uninstall"),
    ([f"{SUMMARY} --budget 367k"], "auto off", "auto off"),  # this is the user's own window
    ([INSTALL, f"{SUMMARY} --budget 380k"], TUNE, "uninstall"),
    ([INSTALL, f"{SUMMARY} --budget 380k", TUNE], "uninstall", "uninstall"),
]


@pytest.fixture
def user(box, monkeypatch):
    """One to whom tune offers auto, the prefix and the guard."""
    monkeypatch.setattr(smoke_test, "answer_in_shell", lambda *_: "")  # it is slow, and writes nothing in HOME
    for chat in tuning.sessions(box)[:2]:
        tuning.long_turn(chat, start=tuning.PREFIX)
    tuning.denied_image(Chat(box, "image"), 50_000).reply(50_000, bash()).reply(50_000)
    box.write(box.settings, SETTINGS)
    box.write(box.config, CONFIG)


def run(box, *lines):
    for line in lines:
        said = box.zenify(*line.split()).stdout
        assert "nothing to apply" not in said


@pytest.mark.usefixtures("user")
@pytest.mark.parametrize(("earlier", "killed", "undo"), CASES)
def test_everything_is_taken_back(box, earlier, killed, undo):
    def is_forgotten():
        return not (survey.chosen() or undo_log.first_time())

    original = faults.disk(box.home)
    run(box, *earlier)
    faults.assert_undone_after_any_kill(box, killed.split(), undo.split(), original, is_forgotten)


@pytest.mark.usefixtures("user")
@pytest.mark.parametrize("own", [None, Choice(380_000, False)], ids=["auto off", "the user's own budget"])
@pytest.mark.parametrize("killed", [TUNE, "tune --undo"])
def test_only_tunes_changes_are_taken_back(box, own, killed):
    run(box, INSTALL, *([f"{SUMMARY} --budget {own.budget}"] if own else []))
    original = faults.disk(box.home)
    run(box, *([] if killed == TUNE else [TUNE]))
    faults.assert_undone_after_any_kill(
        box, killed.split(), ["tune", "--undo"], original, lambda: survey.chosen() == own
    )
