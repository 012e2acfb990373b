"""Install and the doctor fail exactly where the real host runs none of our hooks."""

import json

import pytest

from tests.support import history, managed, realhost
from tests.support.workspaces import build, check, problems
from zenify.doctor.checks import wiring as wiring_check
from zenify.doctor.workspace import Workspace
from zenify.install import wiring

TRUE = {"type": "command", "command": "true"}


def group(hook=TRUE, **more):
    return [{"hooks": [hook], **more}]


# Another tool's hooks, and the entry to name; None where the host takes them.
SHAPES = {
    "odd but valid": (
        {"PreToolUse": group(TRUE | {"x": 1}, matcher="("), "Bogus": [1], "PermissionRequest": None},
        None,
    ),
    "other types": ({"PreToolUse": group({"type": "mcp_tool", "server": "a", "tool": "b"}, matcher="X")}, None),
    "matcher": ({"PreToolUse": group(matcher={"tool": "Bash"})}, "hooks.PreToolUse[0].matcher"),
    "no group": ({"PreToolUse": [TRUE]}, "hooks.PreToolUse[0]"),
    "no type": ({"PermissionRequest": group({"command": "true"})}, "hooks.PermissionRequest[0].hooks[0]"),
    "no command": ({"PreToolUse": group({"type": "command"})}, "hooks.PreToolUse[0].hooks[0].command"),
    "timeout": ({"PreToolUse": group(TRUE | {"timeout": "5"})}, "hooks.PreToolUse[0].hooks[0].timeout"),
    "url": ({"PreToolUse": group({"type": "http", "url": "none"})}, "hooks.PreToolUse[0].hooks[0].url"),
    "nested": ({"hooks": {"PreToolUse": group()}}, "hooks.hooks.PreToolUse"),
}


def beside_ours(box, theirs):
    settings = wiring.settings(plain=False)
    for event, groups in theirs.items():
        settings["hooks"][event] = groups + settings["hooks"][event] if event in settings["hooks"] else groups
    build(box, {"~/.claude/settings.json": settings})


def hooks_ran(box, host):
    host.run(["ok"])
    return (box.state / "sessions").exists()


@pytest.mark.parametrize("shape", SHAPES)
def test_another_tools_malformed_hook(box, host, shape):
    theirs, entry = SHAPES[shape]
    beside_ours(box, theirs)
    if shape != "nested" or realhost.is_at_least("2.1.358"):
        assert hooks_ran(box, host) == (entry is None)
    before, result = box.settings.read_bytes(), check(box, "wiring")
    done = box.zenify("install", code=1 if entry else 0)
    assert (result["status"] == "fail") == bool(entry) == ("Every hook answered" not in done.stdout)
    assert not entry or (f"`{entry}` must be" in done.stderr and f"`{entry}` must be" in str(result))
    assert box.settings.read_bytes() == before


def test_a_malformed_hook_of_another_event_stops_only_an_old_host(box, host):
    beside_ours(box, {"Stop": [TRUE]})
    ran = hooks_ran(box, host)
    (finding,) = [found for found in problems(box, "wiring") if "`hooks.Stop[0]`" in found["message"]]
    assert finding["level"] == ("warn" if ran else "fail")
    box.zenify("install", code=0 if ran else 1)


def test_the_old_host_is_known_from_its_transcript(box):
    beside_ours(box, {"Stop": [TRUE]})
    history.append(box.home / ".claude/projects/p/1.jsonl", history.reply(20_000) | {"version": "2.1.213"})
    assert "your version of Claude Code ignores the whole file" in box.zenify("install", code=1).stderr


@pytest.mark.parametrize(
    ("policy", "stops"),
    [
        ({"allowManagedHooksOnly": True}, True),
        ({"strictPluginOnlyCustomization": True}, True),
        ({"strictPluginOnlyCustomization": ["hooks"]}, True),
        ({"strictPluginOnlyCustomization": ["agents"]}, False),
    ],
)
def test_managed_policy(box, host, monkeypatch, policy, stops):
    file = box.write(managed.folder(box, host, monkeypatch) / "managed-settings.json", json.dumps(policy))
    said, (key,) = box.zenify("install", code=int(stops)), policy
    assert hooks_ran(box, host) != stops
    assert (f"{file} sets {key}" in said.stderr) == stops
    assert ("Every hook answered" in said.stdout) != stops
    failures = [found.path for found in wiring_check.check(Workspace(box.workspace)).findings if found.level == "fail"]
    assert failures == ([file] if stops else [])


def test_those_keys_count_only_in_managed_settings(box, host):
    build(box, {"~/.claude/settings.json": {"allowManagedHooksOnly": True, "strictPluginOnlyCustomization": True}})
    box.zenify("install")
    assert hooks_ran(box, host)


def test_cached_remote_settings_count_unless_the_api_is_elsewhere(box, host):
    remote = box.write(box.settings.with_name("remote-settings.json"), '{"allowManagedHooksOnly": true}')
    assert f"{remote} sets allowManagedHooksOnly" in box.zenify("install", code=1).stderr
    assert check(box, "wiring")["status"] == "fail"
    assert check(box, "wiring", env={"ANTHROPIC_BASE_URL": host.env["ANTHROPIC_BASE_URL"]})["status"] != "fail"
    assert hooks_ran(box, host)


def test_safe_mode(box, host):
    safe = {"CLAUDE_CODE_SAFE_MODE": "1"}
    host.env |= safe
    assert "your environment sets CLAUDE_CODE_SAFE_MODE" in box.zenify("install", env=safe, code=1).stderr
    assert not hooks_ran(box, host)
