"""Edits to settings beside the user's own, and beside another writer."""

import json
import os

import pytest

from zenify.core.errors import ZenifyError
from zenify.host.settings.edits import SettingsEdit
from zenify.install import apply, plan, undo_log

WINDOW = SettingsEdit(("autoCompactWindow",), 153_000)
DENY = SettingsEdit(("permissions", "deny"), "Workflow", is_entry=True)


def edit(box, *edits, owner="auto"):
    apply.carry_out(lambda: plan.edit(box.settings, owner, edits))


def undo(box, owner="auto"):
    apply.carry_out(lambda: plan.undo(box.settings, owner))
    return box.settings.read_text()


def by_hand(box, old, new):
    assert old in box.settings.read_text()
    box.write(box.settings, box.settings.read_text().replace(old, new))


def test_later_edits_stay_and_the_old_value_returns_as_it_was_spelt(box):
    box.write(box.settings, '{"autoCompactWindow": 3e5, "model": "opus"}')
    edit(box, WINDOW, DENY)
    by_hand(box, "opus", "sonnet")
    assert undo(box) == '{"autoCompactWindow": 3e5, "model": "sonnet"}'


def test_a_value_that_the_user_changed_since_is_theirs(box):
    box.write(box.settings, "{}")
    edit(box, WINDOW, DENY)
    by_hand(box, "153000", "200000")
    by_hand(box, '"Workflow"', '"Workflow", "Bash(rm *)"')
    assert json.loads(undo(box)) == {"autoCompactWindow": 200_000, "permissions": {"deny": ["Bash(rm *)"]}}
    assert undo_log.load_all(box.settings) == ()


def test_what_the_user_already_had_stays(box):
    box.write(box.settings, '{"autoCompactWindow": 153000, "permissions": {"deny": ["Workflow"]}, "a": 1}')
    edit(box, WINDOW, DENY)
    by_hand(box, '"a"', '"b"')
    assert undo(box) == '{"autoCompactWindow": 153000, "permissions": {"deny": ["Workflow"]}, "b": 1}'


def test_an_owner_that_edits_again_is_undone_whole(box):
    box.write(box.settings, '{ "autoCompactWindow" : 300000 }')
    edit(box, WINDOW)
    edit(box, DENY, owner="other")
    edit(box, WINDOW._replace(value=200_000), SettingsEdit(("env", "A"), "1"))
    undo(box, "other")
    assert undo(box) == '{ "autoCompactWindow" : 300000 }'


@pytest.mark.parametrize(
    ("text", "words"), [('{"permissions": 1}', "an object"), ('{"permissions": {"deny": 1}}', "a list")]
)
def test_a_wrong_shape_is_named(box, text, words):
    box.write(box.settings, text)
    with pytest.raises(ZenifyError, match=f'"permissions.*" must be {words}'):
        edit(box, DENY)


def save_during_the_write(box, monkeypatch, times):
    """Claude Code saves a rule while our temporary file goes to disk: the last moment before the replacement."""
    rules, fsync = [], os.fsync

    def sync_and_save(descriptor):
        fsync(descriptor)
        if len(rules) < times and list(box.settings.parent.glob("*.tmp")):
            rules.append(f"Bash(rm {len(rules)})")
            box.write(box.settings, json.dumps({"permissions": {"deny": rules}}))

    monkeypatch.setattr(os, "fsync", sync_and_save)


def test_a_rule_saved_during_an_install_is_kept(box, monkeypatch):
    box.write(box.settings, "{}")
    save_during_the_write(box, monkeypatch, times=1)
    apply.carry_out(lambda: plan.install("user", box.workspace, wrap=False))
    assert json.loads(box.settings.read_text()).keys() == {"permissions", "hooks", "statusLine"}
    box.zenify("uninstall")
    assert box.settings.read_text() == '{"permissions": {"deny": ["Bash(rm 0)"]}}'


def test_a_file_that_keeps_changing_is_left_alone(box, monkeypatch):
    box.write(box.settings, "{}")
    save_during_the_write(box, monkeypatch, times=apply.ATTEMPTS)
    with pytest.raises(ZenifyError, match="keeps changing"):
        edit(box, WINDOW)
    assert (os.listdir(box.settings.parent), undo_log.load_all(box.settings)) == (["settings.json"], ())


def test_only_a_dead_writers_temporary_file_is_removed(box):
    dead = int(box.run("sh", "-c", "echo $$").stdout)
    kept = {box.write(f"{box.settings}.{name}", "") for name in (f"{os.getpid()}.tmp", "mine.tmp", f"{dead}.bak")}
    box.write(f"{box.settings}.{dead}.tmp", "")
    box.zenify("uninstall")
    assert set(box.settings.parent.iterdir()) == kept
