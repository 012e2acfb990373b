"""The folder of the mod that folds: written, kept current, checked and removed. The fold itself is tested elsewhere."""

import json

import pytest

from tests.support import folding, history, managed, realhost, script
from tests.support.workspaces import check
from zenify.install import mod, wiring

PYTHON = wiring.fast_program()[0]
UNGUARDED = {"prependPlugins": []}  # an administrator's way to leave out the host's policy guard


@pytest.fixture
def relay(box):
    box.zenify("install", "--auto")
    return mod.folder() / mod.RELAY


def test_install_auto_writes_a_mod_that_answers_and_uninstall_removes_it(box, relay):
    assert f"const COMMAND = {json.dumps([*wiring.fast_program(), 'hook', 'fold'])};" in relay.read_text().splitlines()
    assert check(box, "auto") == {
        "name": "auto",
        "status": "ok",
        "summary": "on: each context is folded where that costs least; "
        "with the fold, the recall tool, /znf, notes, folding after a break, a lighter start, a warm cache",
        "findings": [],
    }
    box.zenify("uninstall")
    assert not box.settings.parent.exists()


def test_the_mod_stays_beside_the_hooks_whatever_auto_does(box):
    box.zenify("install")
    for command in ("auto", "auto on", "auto off", "auto on --summary", "install --auto"):
        box.zenify(*command.split())
        assert mod.is_current(), command
    assert box.json("auto")["mode"] == "summary", "install keeps that choice"


def test_without_the_hooks_the_mod_comes_and_goes_with_the_fold(box):
    assert "Wrote the mod" in box.zenify("auto", "on").stdout
    assert "Removed the mod" in box.zenify("auto", "on", "--summary").stdout
    assert not mod.folder().exists()


@pytest.mark.parametrize("scope", ["project", "local"])
def test_an_install_for_one_project_writes_nothing_into_the_users_folder(box, scope):
    box.zenify("install", "--scope", scope)
    assert not box.settings.parent.exists()


def test_a_broken_mod_is_only_a_warning_while_auto_is_off(box):
    box.zenify("install")
    relay = mod.folder() / mod.RELAY
    box.write(relay, relay.read_text().replace(PYTHON, "/gone/python"))
    (finding,) = check(box, "auto")["findings"]
    assert finding["level"] == "warn"
    assert finding["remedy"].endswith("install`."), "`auto on` would also turn auto on"


@pytest.mark.parametrize(
    ("old", "new", "level"),
    [(PYTHON, "/gone/python", "fail"), ("const COMMAND", "const OTHER", "fail"), ("export", "// old\nexport", "warn")],
)
def test_the_doctor_finds_a_broken_or_old_mod_and_install_refreshes_it(box, relay, old, new, level):
    box.write(relay, relay.read_text().replace(old, new))
    assert check(box, "auto")["status"] == level
    assert "Renewed the mod" in box.zenify("install").stdout
    assert check(box, "auto")["status"] == "ok"


def test_a_deleted_mod_is_reported(box, relay):
    relay.unlink()
    assert "is missing, so Claude Code's summary is used" in box.zenify("auto").stdout


def test_uninstall_leaves_what_else_is_in_the_folder(box, relay):
    notes = box.write(mod.folder() / "notes.md", "mine")
    box.zenify("uninstall")
    assert list(mod.folder().iterdir()) == [notes]


@pytest.mark.parametrize(
    ("version", "notes", "mode"),
    [
        ("2.1.286", "false", "summary"),
        ("2.1.287", "false", "fold"),
        ("2.1.338", "true", "summary"),
        ("2.1.339", "true", "fold"),
    ],
)
def test_an_older_host_is_said_to_get_the_summary(box, relay, version, notes, mode):
    box.write(box.config, f"[fold]\nnotes = {notes}\n")
    history.append(box.home / ".claude/projects/p/1.jsonl", history.reply(20_000, version=version))
    assert box.json("auto")["in_force"]["mode"] == mode
    assert ("writes its summary" in box.zenify("auto").stdout) == (mode == "summary")


@pytest.mark.since("2.1.287")
@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({}, ""),
        ({"cleanupPeriodDays": 20}, "holds managed settings"),
        ({"prependPlugins": ["sec-default@builtin"]}, "holds managed settings"),
        (UNGUARDED, ""),
        (UNGUARDED | {"disableAllHooks": True}, "disableAllHooks"),
        (UNGUARDED | {"allowManagedHooksOnly": True}, "allowManagedHooksOnly"),
        (UNGUARDED | {"strictPluginOnlyCustomization": ["skills"]}, "strictPluginOnlyCustomization"),
        (UNGUARDED | {"strictKnownMarketplaces": []}, "strictKnownMarketplaces"),
        (UNGUARDED | {"strictKnownMarketplaces": [{"source": "skills-dir"}]}, ""),
        (UNGUARDED | {"blockedMarketplaces": [{"source": "skills-dir"}]}, "blockedMarketplaces"),
        (UNGUARDED | {"enabledPlugins": {"zenify-fold@skills-dir": False}}, "enabledPlugins"),
    ],
)
def test_it_is_said_to_fold_exactly_where_the_host_lets_the_mod(box, host, relay, monkeypatch, policy, cause):
    if policy:
        box.write(managed.folder(box, host, monkeypatch) / "managed-settings.json", json.dumps(policy))
    box.write(box.config, "[fold]\nnotes = false\n")  # so that every host with mods folds
    host.env |= realhost.WITH_TOOL_SEARCH
    box.zenify("auto", "on", "--budget", "120k")
    assert ("autoCompactWindow" in box.settings.read_text()) == bool(cause)
    run = host.run([*folding.work(box), *folding.passing(host, script.bash("echo 2"), "<summary>s</summary>", "ok")])
    sent = script.words(run.requests[-1])
    status = box.json("auto")
    assert (folding.FOLD in sent) == (status["in_force"]["mode"] == "fold") == (not cause)
    in_full = [tool["name"] for tool in run.requests[0]["tools"] if not tool.get("defer_loading")]
    assert ("light_start" in status["capabilities"]) == ("Workflow" not in in_full)
    assert "EARLY-42" not in sent, "with the mod or without, the context restarts at the budget"
    assert cause in status["problems"][0]["message"] if cause else status["problems"] == []


@pytest.mark.parametrize(("organisation", "mode"), [("claude_max", "fold"), ("claude_team", "summary")])
def test_an_organisations_login_is_said_to_get_the_summary(box, relay, organisation, mode):
    box.write(box.home / ".claude.json", json.dumps({"oauthAccount": {"organizationType": organisation}}))
    assert box.json("auto")["in_force"]["mode"] == mode
