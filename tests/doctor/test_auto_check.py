"""The doctor reports what the mod and the latest session really met with, and not only what was chosen."""

import json

import pytest

from tests.support import asking, history
from tests.support.chat import Chat
from tests.support.workspaces import build, check

HOOKS = {"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}}
PLUGIN = {
    ".claude/settings.json": {"enabledPlugins": {"keeper@shop": True}},
    "~/.claude/plugins/installed_plugins.json": {"plugins": {"keeper@shop": [{"installPath": "$ROOT/workspace/p"}]}},
}


@pytest.fixture
def chat(box):
    box.zenify("install", "--auto")
    return Chat(box, "s", str(box.workspace)).prompt().reply(20_000)


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({".claude/settings.json": HOOKS}, [".claude/settings.json"]),
        (PLUGIN | {"p/hooks/hooks.json": HOOKS}, ["p/hooks/hooks.json"]),
        (PLUGIN | {"p/.claude-plugin/plugin.json": {"hooks": "./own.json"}, "p/own.json": HOOKS}, ["p/own.json"]),
    ],
)
def test_a_blocked_fold_is_said_once_with_the_files_that_may_be_the_cause(box, chat, files, named):
    build(box, files)
    assert check(box, "auto")["findings"] == [], "most such hooks block nothing"
    asking.ask(box, chat, "report", why="blocked")
    assert len(box.errors()) == 1
    warning, *suspects = check(box, "auto")["findings"]
    assert (warning["level"], warning["value"]) == ("warn", 1)
    assert [finding["path"] for finding in suspects] == [str(box.workspace / name) for name in named]
    assert box.zenify("doctor").stdout.count("blocked") == 1

    assert box.json("doctor", "auto", cwd=box.home)["checks"][0]["findings"] == [], "no such hook applies there"
    (box.workspace / named[0]).unlink()
    assert check(box, "auto")["findings"] == []


def offer(chat, *tools):
    history.append(chat.path, {"type": "api-request-shape", "shape": {"tools": list(tools)}})


def test_a_tool_behind_tool_search_is_not_counted(box, chat):
    workflow = {"name": "Workflow", "description": "w" * 22_000}
    offer(chat, {"name": "ToolSearch", "description": "t" * 2_170}, workflow | {"defer_loading": True})
    assert check(box, "overhead")["summary"].endswith("was sent 1 tool in full, ~1k tokens")
    assert "a lighter start" in check(box, "auto")["summary"]

    offer(chat, workflow)
    assert check(box, "overhead")["summary"].endswith("was sent 1 tool in full, ~10k tokens")
    result = check(box, "auto")
    assert "a lighter start" not in result["summary"]
    assert "had no tool search" in json.dumps(result["findings"])
