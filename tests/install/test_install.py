import json
import os
import resource
import stat
import sys
import time
from pathlib import Path

import pytest

from tests.support import faults, machine
from zenify.core.fields import Fields
from zenify.install import wiring

THEIRS = {"type": "command", "command": "other-tool --check"}
ORIGINAL = (
    '\ufeff{\r\n\t"zeta": 1.50,\r\n\t"name": "Zoë \\u00e9",\r\n\t"permissions": {"allow": ["a", "b"]},\r\n'
    '\t"hooks": {\r\n\t\t"PreToolUse": [\r\n'
    f"\t\t\t{json.dumps({'matcher': 'Read', 'hooks': [THEIRS]})}\r\n\t\t]\r\n\t}}\r\n}}"
)


def load(path):
    return json.loads(path.read_text(encoding="utf-8-sig"))


def tree(*folders):
    return {path: path.is_file() and path.read_bytes() for folder in folders for path in folder.rglob("*")}


def statusline(box, path=None):
    command = load(path or box.settings)["statusLine"]["command"]
    return box.run("sh", "-c", command, stdin={"model": {"display_name": "Opus"}}).stdout


def test_install_wires_everything_names_one_next_step_and_leaves_no_session(box):
    shown = box.zenify("install").stdout
    assert load(box.settings) == wiring.settings(plain=False)
    assert shown.splitlines() == [
        f"Wired zenify into {box.settings}",
        "On: the read-guard, the meter, the statusline and the hand-off across /clear. Every hook answered.",
        f"Auto is off. Next: `{wiring.command_line('auto', 'on')}` keeps every session small without asking.",
    ]
    assert box.json("observe", "report")["sessions"] == []
    assert list(box.tmp.iterdir()) == []
    box.zenify("uninstall")
    assert not box.settings.parent.exists()


def test_uninstall_names_all_that_it_leaves_behind(box):
    box.zenify("install", "--auto")
    box.write(box.config, "[fold]\nnotes = false\n")
    left = box.zenify("uninstall").stdout.partition("Left behind:\n")[2].splitlines()
    named = [line.strip().partition(": ")[0] for line in left]
    assert named == [str(box.state), str(box.config), sys.prefix]
    assert ["safe to delete" in line for line in left] == [True, False, False]
    assert [file for file in box.home.rglob("*") if file.is_file() and not str(file).startswith(tuple(named))] == []


def test_the_example_is_the_plain_form():
    assert load(machine.ROOT / "settings.example.json") == wiring.settings(plain=True)


def test_layout_mode_and_links_survive_and_uninstall_restores_every_byte(box):
    real = box.write(box.home / "dotfiles" / "claude.json", ORIGINAL)
    real.chmod(0o640)
    box.settings.parent.mkdir()
    (box.home / "middle").symlink_to("dotfiles/claude.json")
    box.settings.symlink_to("../middle")
    box.zenify("install")
    text = real.read_bytes().decode()
    assert text.startswith(ORIGINAL[: ORIGINAL.index("\r\n\t\t]")] + ',\r\n\t\t\t{\r\n\t\t\t\t"matcher": "Read",\r\n')
    assert text.count("\n") == text.count("\r\n")
    assert (box.settings.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)
    assert [path.read_bytes().decode() for path in (box.state / "backups").iterdir()] == [ORIGINAL]
    before = tree(box.home), real.stat().st_mtime_ns
    assert "up to date" in box.zenify("install").stdout
    assert (tree(box.home), real.stat().st_mtime_ns) == before
    box.zenify("uninstall")
    assert box.settings.read_bytes().decode() == ORIGINAL


@pytest.mark.parametrize("record", ["kept", "damaged"])
def test_uninstall_keeps_edits_made_since(box, record):
    box.write(box.settings, '{"model": "opus"}')
    box.zenify("install")
    edited = load(box.settings) | {"theme": "dark"}
    edited["hooks"]["PreToolUse"][0]["hooks"].append(THEIRS)
    box.write(box.settings, json.dumps(edited))
    box.zenify("install")
    if record == "damaged":
        next((box.state / "installs").iterdir()).write_text("{")
    box.zenify("uninstall")
    hooks = {"PreToolUse": [{"matcher": "Read", "hooks": [THEIRS]}]}
    assert load(box.settings) == {"model": "opus", "hooks": hooks, "theme": "dark"}


def test_a_second_run_repairs_moved_doubled_and_pasted_entries(box):
    stale = {
        "type": "command",
        "command": "'/old env/python' -I -S /old/zenify/launch.py hook read-guard",
        "timeout": 3,
    }
    pasted = wiring.settings(plain=True)
    pasted["hooks"]["PreToolUse"].append({"matcher": "Read", "hooks": [THEIRS, stale]})
    pasted["hooks"]["Stop"] = [{"hooks": [{"type": "command", "command": "zenify", "args": ["hook", "meter"]}]}]
    box.write(box.settings, json.dumps(pasted))
    box.zenify("install")
    expected = wiring.settings(plain=False)
    repaired = stale | {"command": wiring.command("read-guard", plain=False)}
    expected["hooks"]["PreToolUse"] = [{"matcher": "Read", "hooks": [THEIRS, repaired]}]
    assert load(box.settings) == expected


@pytest.mark.parametrize(
    "command",
    [
        "zenify hook meter && notify",
        "my-zenify hook meter",
        "echo zenify hook meter",
        "zenify observe statusline --segment",
        "zenify observe statusline | lolcat",
        "zenify 'hook",
    ],
)
def test_a_users_command_that_mentions_zenify_is_theirs(command):
    assert wiring.recognise(Fields({"command": command})) is None


def test_a_dry_run_shows_the_diff_and_changes_nothing(box):
    box.write(box.settings, ORIGINAL)
    for command, sign in (("install", "+"), ("uninstall", "-")):
        before = tree(box.home)
        lines = box.zenify(command, "--dry-run").stdout.splitlines()
        assert any(line.startswith(sign) and "hook meter" in line for line in lines)
        assert tree(box.home) == before
        box.zenify(command)


def test_scopes_and_the_config_folder(box):
    elsewhere = box.root / "it's a földer"
    box.zenify("install", env={"CLAUDE_CONFIG_DIR": str(elsewhere)})
    box.zenify("install", "--scope", "local")
    box.git("init")
    assert box.git("status", "--short", "-uall") == "?? .claude/settings.local.json\n"
    assert "needs `zenify` on their PATH" in box.zenify("install", "--scope", "project").stdout
    assert load(elsewhere / "settings.json") == load(box.workspace / ".claude/settings.local.json")
    assert load(box.workspace / ".claude/settings.json") == wiring.settings(plain=True)
    skill = box.workspace / ".claude/skills/znf-where/SKILL.md"
    assert "!`zenify where`" in skill.read_text()
    assert not box.settings.exists()
    assert "still in the local settings" in box.zenify("uninstall", "--scope", "project").stdout
    assert "/zenify where`" in skill.read_text()
    box.zenify("uninstall", "--scope", "local")
    assert not (box.workspace / ".claude").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n  "a": 1\n  // why\n}', "line 3, column 3"),
        ('{"a": [1,]}', "line 1, column"),
        ('{"a": NaN}', "line 1, column 7"),
        ("[]", "must hold a JSON object"),
        ('{"statusLine": "mine.sh"}', '"statusLine" must be an object'),
        ('{"hooks": []}', '"hooks" must be an object'),
        ('{"hooks": {"PreToolUse": {}}}', '"hooks.PreToolUse" must be a list'),
        ("{}".encode("utf-16"), "is not UTF-8"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_file_that_cannot_be_merged_is_left_alone(box, content, message):
    box.write(box.settings, content)
    before = tree(box.home)
    (error,) = box.zenify("install", code=1).stderr.splitlines()
    assert message in error
    assert tree(box.home) == before


@pytest.mark.parametrize("content", ["", " \n", "{ }", '{"statusLine": null}', '{"hooks": 1, "hooks": {}}'])
def test_odd_but_usable_files(box, content):
    box.write(box.settings, content)
    box.zenify("install")
    assert load(box.settings) == wiring.settings(plain=False)
    box.zenify("uninstall")
    assert box.settings.read_text() == content


@pytest.mark.parametrize("fault", ["read-only", "full disk"])
def test_a_file_that_cannot_be_written_gets_a_snippet_to_paste(box, fault):
    box.write(box.settings, "{}").chmod(0o444 if fault == "read-only" else 0o644)
    done = box.zenify("install", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900)))
    assert json.loads(done.stdout) == wiring.settings(plain=False)
    assert {"read-only": "Read-only file", "full disk": "File too large"}[fault] in done.stderr
    assert tree(box.settings.parent) == {box.settings: b"{}"}


def test_a_kill_at_any_step_leaves_the_old_file_or_the_new(box):
    box.write(box.settings, ORIGINAL)
    box.zenify("install")
    installed = box.settings.read_bytes()
    for command in ("uninstall", "install"):
        for _ in faults.killed_at_each_step(box, command):
            assert box.settings.read_bytes() in (ORIGINAL.encode(), installed)
    box.zenify("uninstall")
    assert tree(box.settings.parent) == {box.settings: ORIGINAL.encode()}, "no temporary file is left"


OWN = {"type": "command", "command": """echo "it's $(grep -o Opus)" # mine""", "padding": 2}


def test_an_existing_statusline_is_kept_or_wrapped(box):
    box.write(box.settings, json.dumps({"statusLine": OWN}))
    assert "observe statusline --segment" in box.zenify("install").stdout
    assert load(box.settings)["statusLine"] == OWN
    box.zenify("install", "--wrap-statusline")
    assert "up to date" in box.zenify("install").stdout
    assert statusline(box) == "it's Opus · ctx --\n"
    box.write(box.settings, box.settings.read_text().replace(wiring.fast_program()[0], "/deleted/python"))
    assert statusline(box) == "it's Opus\n"
    box.zenify("uninstall")
    assert load(box.settings) == {"statusLine": OWN}


def test_a_narrower_scope_does_not_hide_or_publish_the_users_statusline(box):
    box.write(box.settings, json.dumps({"statusLine": OWN}))
    assert "--scope local --wrap" in box.zenify("install", "--scope", "project", "--wrap-statusline").stdout
    assert "statusLine" not in load(box.workspace / ".claude/settings.json")
    box.zenify("install", "--scope", "local", "--wrap-statusline")
    local = box.workspace / ".claude/settings.local.json"
    assert statusline(box, local) == "it's Opus · ctx --\n"
    box.write(local, json.dumps(load(local) | {"a": 1}))
    box.zenify("uninstall", "--scope", "local")
    assert load(local) == {"a": 1}


@pytest.mark.parametrize("edited_ours", [False, True])
def test_a_users_own_skill_is_never_overwritten_or_removed(box, edited_ours):
    skill = box.settings.parent / "skills/znf-where/SKILL.md"
    if edited_ours:
        box.zenify("install")
    own = (skill.read_text() if edited_ours else "") + "My own words.\n"
    box.write(skill, own)
    assert "Kept your own" in box.zenify("install").stdout
    box.zenify("uninstall")
    assert skill.read_text() == own


def test_a_command_wrapped_by_hand_survives_uninstall(box):
    box.zenify("install")
    by_hand = {"type": "command", "command": "zenify observe statusline --wrap 'my-line.sh --fancy'"}
    box.write(box.settings, json.dumps(load(box.settings) | {"statusLine": by_hand}))
    box.zenify("uninstall")
    assert load(box.settings) == {"statusLine": {"type": "command", "command": "my-line.sh --fancy"}}


def test_project_scope_in_the_home_folder_is_refused(box):
    assert "your own settings file" in box.zenify("install", "--scope", "project", cwd=box.home, code=1).stderr
    assert not box.settings.exists()


def test_install_says_when_hooks_are_disabled(box):
    box.write(box.settings, '{"disableAllHooks": true}')
    assert "sets disableAllHooks" in box.zenify("install").stdout


def test_each_name_of_the_interpreter_installs_the_same_commands(box):
    box.zenify("install")
    for name in ("python", "python3"):
        assert "up to date" in box.run(Path(sys.executable).with_name(name), "-m", "zenify", "install").stdout


@pytest.mark.parametrize(("days_old", "left"), [(31, 19), (29, 25)])
def test_backups_go_once_they_are_old_and_not_among_the_latest(box, days_old, left):
    earlier = [box.write(box.state / "backups" / f"settings-{number:012x}.json", "{}") for number in range(25)]
    own = box.write(box.state / "backups" / "settings-mine.json", "{}")
    for number, file in enumerate([own, *earlier]):
        os.utime(file, (time.time() - days_old * 86_400 + number,) * 2)
    box.write(box.settings, ORIGINAL)
    box.zenify("install")
    assert [file for file in [own, *earlier] if file.exists()] == [own, *earlier[-left:]]
    assert len(list(own.parent.iterdir())) == left + 2
