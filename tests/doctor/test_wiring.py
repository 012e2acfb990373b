"""Whether the doctor tells a working installation from a broken one, and says what repairs it."""

import json
import re
import shutil
import sys
import time
from pathlib import Path

import pytest

from tests.support import machine
from tests.support.sandbox import SYSTEM_PATH, ZENIFY
from tests.support.workspaces import build, check, loaded_by_host, problems
from zenify.core.store import SESSION_FILE, Store
from zenify.doctor.checks import CHECKS
from zenify.doctor.checks import wiring as wiring_check
from zenify.doctor.workspace import Workspace
from zenify.host.settings import setup
from zenify.install import wiring

PYTHON, _, _, LAUNCHER = wiring.fast_program()
ON_PATH = {"PATH": f"{Path(ZENIFY).parent}:{SYSTEM_PATH}"}


@pytest.fixture(autouse=True)
def _poppler():
    machine.program("pdftoppm")


def wire(box, file="~/.claude/settings.json", old="", new="", plain=False, **more):
    build(box, {file: json.dumps(wiring.settings(plain) | more).replace(old, new)})


def only(box, level, words, **options):
    (finding,) = problems(box, "wiring", **options)
    assert finding["level"] == level
    assert words in finding["message"]
    return finding


def follow(box, finding):
    """Type the remedy's last command."""
    done = box.run("sh", "-c", re.findall("`(.*?)`", finding["remedy"])[-1])
    assert done.returncode == 0, done.stderr


def test_not_installed_is_a_warning_whose_remedy_installs(box):
    follow(box, only(box, "warn", "no zenify hooks"))
    assert check(box, "wiring") == {
        "name": "wiring",
        "status": "ok",
        "summary": "wired in user settings; no hook has run yet",
        "findings": [],
    }


def test_a_real_session_shows_as_the_last_run(box, host):
    wire(box)
    host.run([[("Bash", {"command": "echo hi"})]])
    assert check(box, "wiring")["summary"].endswith("a hook last ran just now")
    assert check(box, "sessions")["summary"].startswith("1 in the last")


@pytest.mark.parametrize("file", ["~/.claude/settings.json", ".claude/settings.local.json"])
@pytest.mark.parametrize("gone", [PYTHON, LAUNCHER], ids=["interpreter", "package"])
def test_after_a_reinstall_the_remedy_repairs_the_hooks(box, file, gone):
    wire(box, file, gone, f"{box.root}/old{gone}")
    follow(box, only(box, "fail", f"{box.root}/old{gone}"))
    assert problems(box, "wiring") == []


def test_the_remedy_does_not_name_an_older_zenify_on_path(box):
    box.write(box.root / "bin/zenify", "#!/bin/sh\n").chmod(0o755)
    assert ZENIFY in only(box, "warn", "no zenify", env={"PATH": f"{box.root}/bin:{SYSTEM_PATH}"})["remedy"]
    assert only(box, "warn", "no zenify", env=ON_PATH)["remedy"] == "Run `zenify install`."


def test_hooks_that_start_and_stay_silent_fail(box):
    wire(box, old=LAUNCHER, new=str(box.write(box.root / "old/zenify/launch.py", "")))
    only(box, "fail", "read-guard did not answer")


def test_plain_commands_need_zenify_on_path(box):
    wire(box, ".claude/settings.json", plain=True)
    assert str(Path(ZENIFY).parent) in only(box, "fail", "not on PATH")["remedy"]
    assert problems(box, "wiring", env=ON_PATH) == []


@pytest.mark.parametrize("file", [".claude/settings.json", ".claude/settings.local.json", "~/.claude/settings.json"])
def test_a_command_that_only_looks_like_ours_is_not_run(box, file):
    box.write("tools/zenify", f"#!/bin/sh\ntouch {box.root}/ran\n").chmod(0o755)
    program = "tools/zenify" if file.startswith("~") else f"{box.workspace}/tools/zenify"
    wire(box, file, '"zenify ', f'"{program} ', plain=True)
    only(box, "warn", "was not tried")
    assert not (box.root / "ran").exists()


def test_other_peoples_commands_are_not_run(box):
    theirs = {"type": "command", "command": f"touch {box.root}/ran"}
    build(box, {"~/.claude/settings.json": {"statusLine": theirs, "hooks": {"SessionStart": [{"hooks": [theirs]}]}}})
    box.zenify("install")
    follow(box, only(box, "warn", "without zenify's segments"))
    (box.root / "ran").unlink(missing_ok=True)
    assert problems(box, "wiring") == []
    assert not (box.root / "ran").exists()


@pytest.mark.parametrize("command", ["echo $(zenify observe statusline --segment)", 'bash "$HOME/my line.sh"'])
def test_a_users_statusline_that_calls_the_segment_is_wired(box, command):
    build(box, {"~/my line.sh": 'printf %s "$input" | zenify observe statusline --segment'})
    wire(box, statusLine={"type": "command", "command": command})
    assert problems(box, "wiring") == []


def test_a_hook_with_the_wrong_matcher_is_missing(box):
    wire(box, old='"Read"', new='"Write"')
    only(box, "warn", "lacks read-guard on PreToolUse")


@pytest.mark.parametrize("overridden", [False, True])
def test_disable_all_hooks_fails_exactly_when_the_host_runs_none(box, host, overridden):
    wire(box, disableAllHooks=True)
    build(box, {".claude/settings.local.json": {"disableAllHooks": False} if overridden else {}})
    host.run([[("Bash", {"command": "echo hi"})]])
    assert (box.state / "sessions").exists() == overridden
    assert check(box, "wiring")["status"] == ("ok" if overridden else "fail")


def test_managed_settings_can_silence_the_hooks(box, monkeypatch):
    monkeypatch.setattr(setup, "MANAGED_FOLDERS", {sys.platform: str(box.root / "etc")})
    wire(box)
    build(box, {"../etc/managed-settings.d/10-hooks.json": {"allowManagedHooksOnly": True}})
    (finding,) = wiring_check.check(Workspace(box.workspace)).findings
    assert (finding.level, finding.path.name) == ("fail", "10-hooks.json")


@pytest.mark.parametrize(
    ("content", "words"),
    [('{\n"a": 1,\n}', "not valid JSON at line"), ("{}".encode("utf-16"), "UTF-8"), ({"env": []}, "`env`")],
)
def test_a_settings_file_that_the_host_ignores(box, content, words):
    wire(box)
    build(box, {".claude/settings.json": content})
    assert only(box, "fail", words)["path"] == str(box.workspace / ".claude/settings.json")


@pytest.mark.parametrize("key", setup.KEY_TYPES)
def test_the_host_ignores_a_file_for_one_wrong_type(box, host, key):
    build(box, {"CLAUDE.md": "c", ".claude/settings.json": {"claudeMdExcludes": ["**/CLAUDE.md"], key: []}})
    assert loaded_by_host(host)


def test_a_bad_configuration_is_a_finding(box):
    wire(box)
    build(box, {".zenify.toml": '[doctor]\ntotal_bytes = "big"'})
    assert only(box, "fail", "doctor.total_bytes must be")["path"] == str(box.workspace / ".zenify.toml")
    assert len(box.json("doctor", code=1)["checks"]) == len(CHECKS)


def test_a_hook_switched_off_and_a_missing_pdftoppm(box):
    wire(box)
    only(box, "warn", "guard.enabled is false", env={"ZENIFY_GUARD_ENABLED": "0"})
    only(box, "warn", "pdftoppm", env={"PATH": str(box.tmp)})


def test_recent_hook_errors_are_reported(box):
    wire(box)
    box.write(box.state / "errors.jsonl", json.dumps({"time": int(time.time()) - 8 * 86_400, "error": "old"}))
    assert problems(box, "wiring") == []
    for _ in range(2):
        box.hook("meter", b"{not json", may_log=True)
    assert only(box, "warn", "hook meter")["value"] == 2 == len(box.errors()) - 1


def test_a_damaged_store_and_a_clock_put_back(box):
    wire(box)
    box.meter()
    with Store("from-the-future") as session:
        session.updated = 2**52
    box.write(box.state / "sessions/torn" / SESSION_FILE, b'{"id": "to\xff')
    assert "just now" in box.zenify("doctor", "--strict").stdout
    (box.state / "sessions/odd" / SESSION_FILE).mkdir(parents=True)
    only(box, "warn", "unreadable")
    assert check(box, "sessions")["summary"] == "could not finish"
    shutil.rmtree(box.state)
    box.write(box.state, "a file")
    only(box, "warn", "cannot keep their counts")


def test_the_sandboxs_stand_in_for_a_missing_settings_file_is_no_failure(box):
    box.zenify("install")
    (box.workspace / ".claude").mkdir()
    (box.workspace / ".claude/settings.json").symlink_to("/dev/null")
    assert "settings.json" not in box.zenify("doctor", "wiring").stdout


def test_an_install_from_before_precompact_is_a_warning_whose_remedy_adds_it(box):
    wire(
        box, hooks={event: groups for event, groups in wiring.settings(False)["hooks"].items() if event != "PreCompact"}
    )
    follow(box, only(box, "warn", "lacks session on PreCompact"))
    assert problems(box, "wiring") == []


@pytest.mark.parametrize(
    "spelling", ["$HOME/bin", '"${HOME}/bin"', "~/bin", "'{root}/$HOME'", "'$HOME/bin'", '"~/bin"']
)
def test_a_variable_in_our_command_is_expanded_only_where_a_shell_would(box, spelling):
    for folder in (box.home / "bin", box.root / "$HOME"):
        box.write(folder / "zenify", f'#!/bin/sh\nexec {ZENIFY} "$@"\n').chmod(0o755)
    program = spelling.replace("{root}", str(box.root)) + "/zenify"
    wire(box, old='"zenify ', new=json.dumps(f"{program} ")[:-1], plain=True)
    runs = box.run("sh", "-c", f"{program} --version").returncode == 0
    assert check(box, "wiring")["status"] == ("ok" if runs else "fail")
