"""What follows from the tables of hooks and skills."""

import io
import json
import os
import sys
from pathlib import Path

import pytest

from tests.support import script
from zenify import hooks
from zenify.core.hook_table import HOOKS, Hook
from zenify.hooks import session
from zenify.install import merge, skill, wiring


def test_two_hooks_on_one_event_are_both_wired(monkeypatch):
    monkeypatch.setitem(HOOKS, "second", Hook("Another", {"PreToolUse": "Bash"}, {}, ""))
    monkeypatch.setattr(wiring, "PLACES", [*wiring.PLACES, ("second", "PreToolUse", "Bash")])
    for settings in (
        wiring.settings(plain=True),
        json.loads(merge.with_hooks(None, plain=True, path=Path("settings.json"))),
    ):
        commands = [group["hooks"][0]["command"] for group in settings["hooks"]["PreToolUse"]]
        assert commands == ["zenify hook read-guard", "zenify hook second"]


def test_the_fold_is_never_wired(box):
    box.zenify("install")
    assert "hook fold" not in box.settings.read_text()


def test_a_string_reply_is_printed_as_it_is(box, monkeypatch, capsysbinary):
    monkeypatch.setattr(session, "handle", lambda *_: iter(['Keep "é".\nAnd why.']))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(box.event("PreCompact")).encode())))
    hooks.run_hook("session")
    assert capsysbinary.readouterr().out == 'Keep "é".\nAnd why.\n'.encode()


def test_the_skills_cost_nothing_until_the_user_invokes_one(box, host):
    box.zenify("install")
    assert "znf-" not in json.dumps(host.run(["ok"]).requests[0])
    said = script.words(host.run(["ok"], prompt="/znf-handoff mind the tests").requests[0])
    assert "`Ledger: PATH`" in said
    assert "mind the tests" in said


def test_resume_runs_its_command_unprompted_and_passes_on_the_users_words(box, host):
    program = box.write(box.root / "zenify", '#!/bin/sh\necho "ran with $*"\n')
    program.chmod(0o755)
    box.write(skill.path("user", box.workspace, "znf-resume"), "---\n" + skill.body("znf-resume", str(program)))
    said = script.words(host.run(["ok"], prompt="/znf-resume now the lexer", allow="").requests[0])
    assert "ran with digest --previous\n\nAbove is the record" in said
    assert "if there are any.\n\nnow the lexer" in said


def test_one_edited_skill_does_not_keep_the_others(box):
    box.zenify("install")
    box.write(skill.path("user", box.workspace, "znf-resume"), "Mine.\n")
    box.zenify("uninstall")
    assert os.listdir(box.settings.parent / "skills") == ["znf-resume"]


@pytest.mark.parametrize("obstacle", ["a file", "read-only"])
def test_skills_that_cannot_be_written_do_not_stop_the_install(box, obstacle):
    folder = box.settings.parent / "skills"
    if obstacle == "a file":
        box.write(folder, "")
    elif os.geteuid() == 0:
        pytest.skip("root writes anywhere")
    else:
        folder.mkdir(0o555, parents=True)
    said = box.zenify("install").stdout
    assert f"Could not add /znf-where, /znf-resume, /znf-handoff, /znf-trim ({folder}" in said
    assert "Every hook answered" in said
    box.zenify("uninstall")
    assert not box.settings.exists()
