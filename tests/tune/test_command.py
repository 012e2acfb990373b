"""Applying, declining and undoing."""

import json
from datetime import timedelta

import pytest

from tests.support import tuning
from tests.support.chat import START, Chat, bash
from tests.support.tuning import long_turn, on_terminal

OWN_SETTINGS = '\ufeff{\r\n\t"autoCompactWindow": 9e5,\r\n\t"permissions": {"deny": [ ]}\r\n}'
OWN_CONFIG = "# mine\n[guard]\ntext_bytes = 150_000  # enough\n"
EVERY = ("--apply", "auto", "prefix", "guard")


@pytest.fixture
def files(box):
    """A user to whom all three changes are open. It gives the bytes of their two files."""
    for chat in tuning.sessions(box)[:2]:
        long_turn(chat, start=tuning.PREFIX)
    tuning.denied_image(Chat(box, "image"), 50_000).reply(50_000, bash()).reply(50_000)
    box.write(box.settings, OWN_SETTINGS)
    box.write(box.config, OWN_CONFIG)
    box.zenify("install")
    return lambda: (box.settings.read_bytes(), box.config.read_bytes())


def test_nothing_changes_without_both_apply_and_yes(box, files):
    before = files()
    for arguments in ((), ("--yes",), EVERY):
        assert "Nothing was changed" in box.zenify("tune", *arguments, stdin=b"y\ny\ny\n").stdout
    planned = box.zenify("tune", *EVERY, "--yes", "--dry-run").stdout
    assert all(words in planned for words in ("autoCompactWindow", '"Workflow"', "Would set guard.image_tokens"))
    assert (box.json("tune", *EVERY)["applied"], files(), box.json("auto")["on"]) == ([], before, False)
    assert "nothing to undo" in box.zenify("tune", "--undo").stdout


def test_undo_restores_every_byte(box, files):
    before = files()
    assert sorted(box.json("tune", *EVERY, "--yes")["applied"]) == ["auto", "guard", "prefix"]
    applied = files()
    assert (applied[0] != before[0], applied[1] != before[1], box.json("auto")["on"]) == (True, True, True)
    assert "nothing to apply" in box.zenify("tune", "--apply=auto,prefix,guard", "--yes").stdout
    assert (len(box.json("tune", "--undo", "--dry-run")["undone"]), files()) == (3, applied)
    box.zenify("tune", "--undo")
    assert (files(), box.json("auto")["on"]) == (before, False)
    assert "nothing to undo" in box.zenify("tune", "--undo").stdout


def test_uninstall_restores_every_byte(box, files):
    box.zenify("tune", *EVERY, "--yes")
    applied = files()
    assert ("Would put guard.image_tokens" in box.zenify("uninstall", "--dry-run").stdout, files()) == (True, applied)
    box.zenify("uninstall")
    assert files() == (OWN_SETTINGS.encode(), OWN_CONFIG.encode())
    assert "nothing to undo" in box.zenify("tune", "--undo").stdout


def test_undo_keeps_later_edits(box, files):
    box.zenify("tune", *EVERY, "--yes")
    box.write(box.settings, box.settings.read_bytes().replace(b'"Workflow"', b'"Workflow", "Read(.env)"'))
    box.zenify("auto", "on", "--budget", "180000")
    box.zenify("config", "set", "guard.image_tokens", "777")
    said = box.zenify("tune", "--undo").stdout
    settings = json.loads(box.settings.read_bytes())
    assert (settings["permissions"], "skillOverrides" in settings) == ({"deny": ["Read(.env)"]}, False)
    assert (box.json("auto")["budget"], "777" in box.config.read_text(), said.count("Kept ")) == (180_000, True, 2)


def test_undo_goes_back_to_the_users_own_budget(box, files):
    box.zenify("auto", "on", "--summary", "--budget", "380000")
    before = files()
    box.zenify("tune", "--apply", "auto", "--yes")
    assert box.json("auto")["budget"] < 380_000
    box.zenify("tune", "--undo")
    assert (files(), box.json("auto")["budget"], box.json("auto")["mode"]) == (before, 380_000, "summary")


@pytest.mark.parametrize("own_budget", [None, 900_000])
def test_undo_goes_back_past_every_budget_that_tune_chose(box, own_budget):
    if own_budget:
        box.zenify("auto", "on", "--budget", own_budget)
    for growth, by_cost in ((16_000, False), (1_400, True)):  # each history replaces the last
        chat = Chat(box).prompt()
        for number in range(130):
            chat.reply(20_000 + growth * number, bash())
        report = box.json("tune", "--apply", "auto", "--yes")
        assert (report["applied"], tuning.change(report, "auto")["by_cost"]) == (["auto"], by_cost)
        chat.path.unlink()
    box.zenify("tune", "--undo")
    status = box.json("auto")
    assert (status["budget"] if status["on"] else None) == own_budget


def test_undo_goes_back_to_a_budget_that_sessions_have_outgrown(box):
    box.write(box.settings, OWN_SETTINGS)
    box.zenify("auto", "on", "--budget", "70k", "--summary")
    before = box.settings.read_bytes()
    long_turn(Chat(box), start=50_000)
    assert box.json("tune", "--apply", "auto", "--yes")["applied"] == ["auto"]
    assert "back to 70,000 tokens" in box.zenify("tune", "--undo").stdout
    assert (box.settings.read_bytes(), box.json("auto")["budget"]) == (before, 70_000)
    assert "nothing to undo" in box.zenify("tune", "--undo").stdout


def test_undo_does_not_mind_that_the_host_now_rejects_the_settings(box, files):
    def spoilt(data):
        return data.replace(b"{", b'{"env": [],', 1)

    box.zenify("auto", "on", "--summary", "--budget", "380k")
    before = files()
    box.zenify("tune", *EVERY, "--yes")
    box.write(box.settings, spoilt(files()[0]))
    box.zenify("tune", "--undo")
    assert (json.loads(files()[0]), files()[1]) == (json.loads(spoilt(before[0])), before[1])


def test_a_damaged_undo_record_is_named(box, files):
    box.zenify("tune", "--apply", "prefix", "--yes")
    (record,) = (box.state / "installs").iterdir()
    record.write_text("{")
    assert str(record) in box.zenify("tune", "--undo").stdout


def test_on_a_terminal_it_offers_them_one_by_one(box, files):
    before = files()
    assert (on_terminal(box, "\n\n\n", "tune").count("[y/N]"), files()) == (3, before)
    assert "Traceback" not in on_terminal(box, "n\ny\n\x04", "tune")
    assert ("Workflow" in box.settings.read_text(), box.json("auto")["on"], files()[1]) == (True, False, before[1])
    assert on_terminal(box, "y\n", "tune", "--apply", "guard").count("[y/N]") == 1
    assert "image_tokens" in box.config.read_text()


@pytest.mark.parametrize("arguments", [("--apply", "all"), ("prefix",), ("--apply",), ("--undo", "--apply", "auto")])
def test_misuse_gets_one_line(box, arguments):
    assert len(box.zenify("tune", *arguments, code=2).stderr.splitlines()) == 1


def test_with_no_history(box):
    done = box.zenify("tune")
    assert ("no transcripts" in done.stderr, "no history to judge by" in done.stdout) == (True, True)


@pytest.mark.parametrize("broken", ['{"a": 1,}', '{"permissions": []}', '{"skillOverrides": []}'])
def test_settings_that_the_host_rejects_are_left(box, broken):
    tuning.sessions(box)
    box.write(box.settings, broken)
    assert str(box.settings) in box.zenify("tune", "--apply", "prefix", "--yes", code=1).stderr
    assert box.settings.read_text() == broken


def test_a_damaged_record_is_named_and_does_not_stop_an_uninstall(box, files):
    box.zenify("tune", "--apply", "prefix", "--yes")
    record = box.write(box.state / "tune.json", "{")
    assert str(record) in box.zenify("uninstall", code=1).stderr
    assert files()[0] == OWN_SETTINGS.encode()


def test_the_latest_session_of_a_copied_history_is_the_one_that_ran_last(box):
    for age in range(12):  # the oldest is written last
        version = "2.1.29" if age else "2.1.358"
        long_turn(Chat(box, f"s{age}", start=START - timedelta(days=age), version=version), requests=2)
    assert box.json("auto")["host_version"] == "2.1.358"


def test_with_no_history_it_does_not_say_that_auto_would_save_nothing(box):
    said = " ".join(box.zenify("tune", "--apply", "auto", "--yes").stdout.split())
    assert "there is no history to judge by yet" in said
    tuning.follow(box, said.split("`")[1])
    assert box.json("auto")["on"]
    assert "auto on`" not in box.zenify("tune", "--apply", "auto", "--yes").stdout
