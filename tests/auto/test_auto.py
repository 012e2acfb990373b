"""`zenify auto`: the window that it sets, and what it says is in force. test_mod.py has the fold's mod."""

import json
import shutil

import pytest

from tests.support import history, realhost, script
from tests.support.sandbox import SESSION
from tests.support.workspaces import build, check
from zenify.core.store import Store

ORIGINAL = '{\r\n\t"autoCompactWindow" : 3e5,\r\n\t"model": "opus"\r\n}'
MODEL = "claude-opus-5-6"


def on(box, *options, **more):
    return box.zenify("auto", "on", "--summary", *options, **more)


def window(box):
    return json.loads(box.settings.read_text()).get("autoCompactWindow")


def restarts_at(box, context=0, model_window=0, env=None):
    """What the meter and the statusline believe of a session that starts now."""
    box.hook("session", box.event("SessionStart", source="startup", model=MODEL), env=env)
    return Store(SESSION).session().restarts_at(context, model_window)


def sessions(box, *first_requests, version="2.1.358", project="p"):
    for number, tokens in enumerate(first_requests):
        path = box.home / ".claude/projects" / project / f"{number}.jsonl"
        history.append(path, history.reply(tokens), history.reply(tokens + 50_000) | {"version": version})


def test_on_says_what_changed_and_off_restores_every_byte(box):
    box.write(box.settings, ORIGINAL)
    said = on(box).stdout
    assert f"Set autoCompactWindow to 183,000 in {box.settings} (it was 300,000)" in said
    assert "next start of Claude Code" in said
    assert (window(box), restarts_at(box)) == (183_000, 150_000)
    on(box, "--budget", "200k")
    assert "Nothing needed changing" in on(box).stdout, "the budget that is set stays"
    assert (window(box), restarts_at(box)) == (233_000, 200_000)
    assert "off: Claude Code writes its summary at 267k" in box.zenify("auto", "off").stdout
    assert (box.settings.read_bytes().decode(), restarts_at(box)) == (ORIGINAL, 0)
    assert "Nothing needed changing" in box.zenify("auto", "off").stdout


def test_install_only_mentions_it_and_uninstall_ends_it(box):
    assert "auto on`" in box.zenify("install").stdout
    assert (window(box), box.json("auto")["on"]) == (None, False)
    on(box)
    assert "Auto is still on" in box.zenify("uninstall", "--scope", "local").stdout
    assert "Turned auto off" in box.zenify("uninstall").stdout
    assert (box.settings.parent.exists(), box.json("auto")["on"]) == (False, False)


@pytest.mark.parametrize("command", ["auto on", "auto on --summary", "install", "install --auto"])
def test_whatever_leaves_auto_on_says_that_a_warm_cache_costs_money(box, command):
    cents = "spends a few cents while you are away"
    assert cents not in box.zenify("install").stdout
    box.zenify("auto", "on")
    assert cents in box.zenify(*command.split()).stdout
    box.write(box.config, "[fold]\nkeep_warm = false\n")
    assert cents not in box.zenify(*command.split()).stdout


def test_no_saving_is_claimed_where_the_mod_does_not_load(box):
    on(box)
    assert box.json("auto")["capabilities"] == []
    box.zenify("install")
    assert box.json("auto")["capabilities"] == ["light_start", "keep_warm"]
    assert box.json("auto", env={"CLAUDE_CODE_SAFE_MODE": "1"})["capabilities"] == []


def test_looking_and_dry_runs_change_nothing(box):
    box.write(box.settings, ORIGINAL)
    assert "`zenify auto on` restarts each session by itself" in box.zenify("auto").stdout
    assert '"autoCompactWindow" : 183000' in on(box, "--dry-run").stdout
    change = box.json("auto", "on", "--dry-run")["change"]
    assert [change[key] for key in ("window_before", "window_after", "mod")] == [300_000, 300_000, "write"]
    for options in (["--auto"], []):
        assert box.zenify("install", *options, "--dry-run").stdout.count("Would write the mod") == 1
    assert [path for path in box.home.rglob("*") if path.is_file()] == [box.settings]


def test_a_budget_too_small_for_any_session_is_refused_with_the_smallest_that_works(box):
    for command in (("auto", "on"), ("install", "--auto")):
        (error,) = box.zenify(*command, "--budget", 66_999, code=1).stderr.splitlines()
        assert error.endswith("the smallest is 67k")
    assert not box.settings.exists()
    on(box, "--budget", 67_000)


def test_a_window_that_leaves_the_latest_sessions_no_room_is_raised_and_the_choice_is_kept(box):
    sessions(box, 70_000, 70_000, 400_000)
    on(box, "--budget", 80_000)
    assert (box.json("auto")["budget"], restarts_at(box) >= 108_000) == (80_000, True)


def test_where_the_mod_can_fold_no_setting_is_written_and_an_earlier_window_is_taken_back(box):
    box.write(box.settings, ORIGINAL)
    on(box, "--budget", "200k")
    assert "Set autoCompactWindow to 300,000" in box.zenify("auto", "on").stdout
    assert (box.settings.read_bytes().decode(), box.json("auto")["budget"]) == (ORIGINAL, 200_000)
    assert "by their next prompt" in box.zenify("auto", "on", "--budget", "auto").stdout
    assert box.settings.read_bytes().decode() == ORIGINAL


def test_the_doctor_notices_when_the_prefix_outgrows_the_budget(box):
    box.zenify("install")
    on(box)
    assert check(box, "auto")["status"] == "ok"
    sessions(box, 130_000)
    assert "auto on --summary` to raise it" in check(box, "auto")["findings"][0]["remedy"]
    on(box)
    assert (check(box, "auto")["status"], window(box) > 201_000) == ("ok", True)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("on --budget 0", 1), ("on --budget 968k", 1), ("on --budget lots", 2), ("--budget 90k", 2), ("off --summary", 2)],
)
def test_bad_arguments_get_one_line(box, arguments, code):
    assert len(box.zenify("auto", *arguments.split(), code=code).stderr.splitlines()) == 1
    assert not box.settings.exists()


@pytest.mark.parametrize("content", ['{"a": 1,}', '{"env": []}', '{"hooks": {"PreToolUse": [1]}}'])
def test_a_file_that_the_host_ignores_is_refused(box, content):
    box.write(box.settings, content)
    assert "Claude Code ignores" in on(box, code=1).stderr
    assert (box.settings.read_text(), restarts_at(box)) == (content, 0)


def per_model(name, value):
    return {"modelSettings": {name: {"autoCompactWindow": value}}}


USER, PROJECT = "~/.claude/settings.json", ".claude/settings.json"
OVERRIDES = {
    "none": ({}, {}, 150_000, "autoCompactWindow"),
    "project": ({PROJECT: {"autoCompactWindow": 300_000}}, {}, 267_000, "autoCompactWindow"),
    "too small to count": ({PROJECT: {"autoCompactWindow": 50_000}}, {}, 150_000, "autoCompactWindow"),
    "variable": ({}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000"}, 267_000, "CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
    "small variable": ({}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}, 67_000, "CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
    "percent": ({}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 81_500, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    "disabled": ({}, {"DISABLE_AUTO_COMPACT": "1"}, None, "DISABLE_AUTO_COMPACT"),
    "switched off": ({"~/.claude.json": '{"autoCompactEnabled": false}'}, {}, None, "autoCompactEnabled"),
    "model": ({USER: per_model(MODEL, 300_000)}, {}, 267_000, f"modelSettings.{MODEL}.autoCompactWindow"),
    "alias": ({USER: per_model("opus", "auto")}, {}, None, "modelSettings.opus.autoCompactWindow"),
    "other model": ({USER: per_model("claude-opus-5", 300_000)}, {}, 150_000, "autoCompactWindow"),
}


def compacts_at(box, host, tokens):
    marker = box.root / "compacted"
    marker.unlink(missing_ok=True)
    hook = {"type": "command", "command": f"touch {marker}"}
    build(box, {".claude/settings.local.json": {"hooks": {"PreCompact": [{"hooks": [hook]}]}}})
    large = script.context_of(host, tokens, script.bash("echo 2"))
    host.run([script.bash("echo 1"), large, script.context_of(host, None, "<summary>s</summary>")])
    return marker.exists()


@pytest.mark.parametrize("case", OVERRIDES)
def test_what_is_said_to_be_in_force_is_where_the_host_compacts(box, host, case):
    files, variables, tokens, key = OVERRIDES[case]
    if USER in files and not realhost.is_at_least("2.1.358"):
        pytest.skip("older hosts have no window for each model")
    build(box, files)
    on(box)
    host.env |= variables
    assert not compacts_at(box, host, (tokens or 200_000) - 2_000)
    assert not tokens or compacts_at(box, host, tokens + 2_000)

    status = box.json("auto", env=variables)
    assert (status["in_force"]["tokens"], status["in_force"]["key"]) == (tokens, key)
    warned = any(key in finding["message"] for finding in check(box, "auto", env=variables)["findings"])
    assert warned == (tokens != 150_000)
    assert restarts_at(box, env=variables) == (tokens if tokens and tokens <= 150_000 else 0)


def test_the_meter_is_told_off_where_auto_plainly_does_not_act(box):
    on(box)
    assert restarts_at(box, 183_000) == 150_000
    assert restarts_at(box, 183_001) == 0
    other = box.write(box.root / "work/settings.json", box.settings.read_text()).parent
    assert restarts_at(box, env={"CLAUDE_CONFIG_DIR": str(other)}) == 0


@pytest.mark.parametrize(
    ("model_window", "context", "restart"),
    [(100_000, 0, 67_000), (182_000, 0, 149_000), (184_000, 0, 150_000), (100_000, 100_001, 150_000)],
)
def test_a_small_model_window_brings_the_restart_forward_unless_the_context_disproves_it(
    box, model_window, context, restart
):
    on(box)
    assert restarts_at(box, context, model_window) == restart


def test_a_variable_below_the_smallest_window_counts_as_that_window(box):
    on(box)
    assert box.json("auto", env={"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"})["in_force"]["tokens"] == 67_000


def test_a_window_changed_by_hand_is_reported_and_kept(box):
    on(box)
    box.write(box.settings, '{"autoCompactWindow": 250000}')
    said = box.zenify("auto").stdout
    assert "on at 150k, but Claude Code writes its summary at 217k" in said
    assert "no longer has the autoCompactWindow" in said
    box.zenify("auto", "off")
    assert window(box) == 250_000


def test_off_removes_the_window_without_its_record(box):
    on(box)
    shutil.rmtree(box.state / "installs")
    box.zenify("auto", "off")
    assert window(box) is None


def test_a_mod_that_cannot_be_written_leaves_the_summary_on(box):
    box.write(box.settings.parent / "skills", "a file")
    assert "the mod for the fold could not be written" in box.zenify("auto", "on", code=1).stderr
    assert [box.json("auto")[key] for key in ("budget", "mode")] == [150_000, "summary"]


def test_a_read_only_file_is_edited_by_hand_and_then_accepted(box):
    box.write(box.settings, "{}").chmod(0o444)
    assert "set autoCompactWindow to 183000 in" in on(box, code=1).stderr
    box.settings.unlink()
    box.write(box.settings, '{"autoCompactWindow": 183000}').chmod(0o444)
    on(box)
    assert restarts_at(box) == 150_000


def test_a_mod_that_cannot_be_removed_does_not_stop_the_uninstall(box):
    box.zenify("install")
    on(box)
    (relay := box.settings.parent / "skills/zenify-fold/hooks/register.js").unlink()
    relay.mkdir()
    assert "Could not remove the mod" in box.zenify("uninstall").stdout
    assert (box.settings.exists(), restarts_at(box)) == (False, 0)
