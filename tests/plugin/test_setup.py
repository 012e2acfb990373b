"""What `/znf-setup`, `/znf on` and `/znf off` do to the settings under the plugin, with no client."""

import json

import pytest

import zenify
from tests.support import faults, history
from zenify.auto import survey
from zenify.core import plugin_home
from zenify.fold import protocol
from zenify.install import plugin, smoke_test

SETTINGS = '{ "autoCompactWindow" : 400000, "env": {"OWNER": "mine"} }'


@pytest.fixture
def old_host(box):
    """Its mod cannot fold, so auto writes a window."""
    history.append(box.home / ".claude/projects/p/1.jsonl", history.reply(20_000, version="2.1.213"))
    box.write(box.settings, SETTINGS)


@pytest.fixture
def in_plugin(compiled_checkout, monkeypatch):
    monkeypatch.setattr(zenify, "__path__", [*zenify.__path__, str(compiled_checkout)])
    for name in ("answer", "answer_in_shell"):  # they are slow, and write nothing in HOME
        monkeypatch.setattr(smoke_test, name, lambda *_, **__: "")
    plugin_home.point_launcher_here()


@pytest.mark.usefixtures("old_host", "in_plugin")
def test_the_setup_is_undone_after_any_kill(box):
    original = faults.disk(box.home)
    faults.assert_undone_after_any_kill(
        box, ["install", "--auto"], ["uninstall"], original, lambda: not survey.chosen()
    )


@pytest.mark.usefixtures("in_plugin")
def test_only_a_setting_that_was_written_is_said_to_stay_behind_or_to_need_a_restart(box, request):
    def said(*arguments):
        text = box.zenify(*arguments).stdout
        return plugin.LEFT_BEHIND in text, "next start of Claude Code" in text

    box.write(box.settings, '{"statusLine": {"type": "command", "command": "echo mine"}}')
    assert said("install", "--auto") == (False, False)
    assert said("install", "--wrap-statusline") == (True, False)
    assert said("uninstall") == (False, False)
    request.getfixturevalue("old_host")
    assert said("auto", "on") == (True, True)
    assert said("uninstall") == (False, True)


@pytest.mark.usefixtures("old_host")
def test_znf_on_and_off_need_no_package(box, checkout):
    def typed(words):
        event = box.event(
            "Fold", protocol=protocol.PROTOCOL, ask="command", words=words, in_plugin=True, gets_events=True
        )
        return json.loads(box.run(checkout / "bin/zenify", "hook", "fold", stdin=event).stdout)["text"]

    assert "Set autoCompactWindow to 233,000" in typed("on 200k")
    assert survey.chosen() == (200_000, True)
    assert "Auto is off" in typed("off")
    assert (box.settings.read_text(), survey.chosen(), list(box.home.rglob("packages"))) == (SETTINGS, None, [])
