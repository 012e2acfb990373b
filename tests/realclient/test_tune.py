"""Each size that `zenify tune` claims, against the first request of the real client."""

import json
import sys

import pytest
from PIL import Image

from tests.support import machine, managed, realhost, script, tuning
from tests.tune.test_prices import with_breaks
from zenify.auto.budget import MID_TURN_SHARE, OVERRUN_SHARE
from zenify.cli import app

recorded = pytest.mark.since(realhost.PINNED)  # an older host records no tool sizes
EVERYDAY = {"Read", "Edit", "Write", "Glob", "Grep", "Bash", "Agent", "Skill"}


@pytest.fixture(autouse=True)
def whole_schemas(monkeypatch):
    """The scripted model counts only a request's strings, and a tool's schema is much else: keys and punctuation."""
    count = realhost.tokens

    def counted(node):
        is_tool = isinstance(node, dict) and "input_schema" in node
        return count(json.dumps(node, separators=(",", ":"), ensure_ascii=False) if is_tool else node)

    monkeypatch.setattr(realhost, "tokens", counted)


def first_request(host, interactive=False):
    turns = [script.bash("true"), "done"]
    if not interactive:
        return host.run(turns).requests[0]
    with host.terminal() as terminal:
        return terminal.send("go", turns).requests[0]


def tokens(request):
    return realhost.tokens([request[key] for key in ("system", "tools", "messages")])


def chars(request):
    return len(script.words(request)) + len(json.dumps(request["tools"], separators=(",", ":"), ensure_ascii=False))


def tools(request):
    return {tool["name"] for tool in request["tools"]}


def tuned(box, host, interactive=False):
    """The first request before and after `--apply prefix`, and what tune had said."""
    before = first_request(host, interactive)
    tuning.repeat_sessions(box)
    claim = tuning.change(box.json("tune", "--apply", "prefix", "--yes"), "prefix")
    after = first_request(host, interactive)
    print(f"{tokens(before)} -> {tokens(after)} tokens; said {claim['first_request']}")
    print(f"{chars(before) - chars(after)} characters fewer; said {claim['first_request_chars_saved']}")
    return before, after, claim


def assert_as_claimed(before, after, claim):
    assert claim["first_request_chars_saved"] == pytest.approx(chars(before) - chars(after), rel=0.1)
    saved = claim["first_request"]["before"] - claim["first_request"]["after"]
    # With no tool sizes recorded, tune takes the model's usual ratio of characters to tokens, and not the script's.
    assert saved == pytest.approx(
        tokens(before) - tokens(after), rel=0.1 if realhost.VERSION == realhost.PINNED else 0.2
    )


def add_server(box, host, name, **settings):
    server = {
        "command": sys.executable,
        "args": [str(machine.ROOT / "tests/support/mcp_server.py"), "Use it well. " * 60],
    }
    box.write(".mcp.json", json.dumps({"mcpServers": {name: server}}))
    host.write_settings({"enableAllProjectMcpServers": True, **settings})


def name_everything_but(box, host, *kept):
    """An agent of the user's names all else that could go, so that one kind of change is measured alone."""
    first_request(host)
    tuning.repeat_sessions(box)
    names = tuning.unused(box) - set(kept)
    box.write(".claude/agents/user.md", f"---\nname: user\ndescription: d\n---\n{' '.join(names)}")
    for file in (box.home / ".claude/projects").glob("*/*.jsonl"):
        file.unlink()
    for file in (box.state / "index").iterdir():
        file.unlink()


@recorded
@pytest.mark.parametrize("interactive", [False, True])
def test_after_only_bash_the_first_request_is_15_percent_smaller(box, host, interactive):
    before, after, claim = tuned(box, host, interactive)
    assert_as_claimed(before, after, claim)
    assert tokens(after) < 0.85 * tokens(before)
    assert tools(after) >= EVERYDAY | {"ToolSearch"} | tools(before) & {"AskUserQuestion"}
    box.zenify("tune", "--undo")
    assert tokens(first_request(host, interactive)) == pytest.approx(tokens(before), rel=0.005)


@recorded
def test_the_lighter_start_is_as_replay_and_context_count_it(box, host):
    before = first_request(host, interactive=True)
    (row,) = [option for option in box.json("replay")["sweep"] if option["kind"] == "fold_by_cost"]
    shown = box.json("context")["sessions"][0]["parts"]["fixed: tools"]
    share = 1 - row["carried_tokens"]["after"] / (row["carried_tokens"]["before"] * (2 + row["renewals"]) / 2)
    box.zenify("install", "--auto")
    saved = tokens(before) - tokens(first_request(host, interactive=True))
    assert share == pytest.approx(saved / tokens(before), rel=0.05)
    assert shown - box.json("context")["sessions"][0]["parts"]["fixed: tools"] == pytest.approx(saved, rel=0.05)


@recorded
def test_with_tool_search_off(box, host):
    add_server(box, host, "notes", env={"ENABLE_TOOL_SEARCH": "false"})
    before, after, claim = tuned(box, host)
    assert_as_claimed(before, after, claim)
    assert (tools(after) >= EVERYDAY, "mcp__notes" in json.dumps(after)) == (True, False)


def test_skills_alone_while_workflows_stay(box, host):
    """Hiding the workflow skill would make the request far larger."""
    box.write(".claude/agents/user.md", "---\nname: user\ndescription: d\n---\nWorkflow ScheduleWakeup ListAgents")
    box.write("CLAUDE.md", "Use ReportFindings.")
    box.write(".claude/skills/deploy/SKILL.md", f"---\ndescription: {'Ships it. ' * 40}\n---\nThe deploy steps.")
    before, after, claim = tuned(box, host)
    assert_as_claimed(before, after, claim)
    assert ({unused["kind"] for unused in claim["unused"]}, after["tools"]) == ({"skill"}, before["tools"])
    assert "The deploy steps." in host.run(["done"], prompt="/deploy").seen


@recorded
def test_a_plugins_skill_is_cut_to_its_first_sentence_and_still_runs(box, host):
    kit = box.home / ".claude/skills/kit"
    box.write(kit / ".claude-plugin/plugin.json", '{"name": "kit"}')
    box.write(
        kit / "skills/lint/SKILL.md", f"---\ndescription: Lints v1.2 code. {'More words. ' * 90}\n---\nThe steps."
    )
    box.zenify("install")
    name_everything_but(box, host, "kit:lint")
    before, after, claim = tuned(box, host)
    assert_as_claimed(before, after, claim)
    assert "- kit:lint: Lints v1.2 code.\n" in script.words(after)
    listed = [box.json("context", path)["sessions"][0]["parts"]["fixed: skill listing"] for path in transcripts(box)]
    assert listed[0] - listed[-1] == pytest.approx(tokens(before) - tokens(after), rel=0.15)
    assert "The steps." in host.run([[("Skill", {"skill": "kit:lint"})], "done"], allow="Skill").seen


def transcripts(box):
    found = sorted((box.home / ".claude/projects").glob("*/*.jsonl"), key=lambda path: path.stat().st_mtime)
    return found[0], found[-1]


@recorded
def test_a_server_alone(box, host):
    add_server(box, host, "my.odd notes")
    name_everything_but(box, host, "mcp__my_odd_notes")
    before, after, claim = tuned(box, host)
    assert_as_claimed(before, after, claim)
    assert [unused["server"] for unused in claim["unused"]] == ["my.odd notes"]


@recorded
def test_a_listing_at_its_cap(box, host):
    for number in range(80):
        box.write(f".claude/skills/s{number}/SKILL.md", f"---\ndescription: {'Some words. ' * 40}\n---\nBody.")
    assert_as_claimed(*tuned(box, host))


@recorded
def test_managed_rules_override_ours_and_it_says_so(box, host, monkeypatch, capsys):
    policy = managed.folder(box, host, monkeypatch) / "managed-settings.json"
    box.write(policy, '{"allowManagedPermissionRulesOnly": true, "permissions": {"allow": ["Bash"]}}')
    host.write_settings({"permissions": {"deny": ["ReportFindings"]}})
    before = first_request(host)
    assert "ReportFindings" in tools(before)
    tuning.repeat_sessions(box)
    assert app.run(["tune", "--apply", "prefix", "--yes", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert f"{policy} sets allowManagedPermissionRulesOnly" in " ".join(report["notes"])
    assert_as_claimed(before, first_request(host), tuning.change(report, "prefix"))


@pytest.mark.since("2.1.242")
@pytest.mark.parametrize(
    "env",
    [{}, {"FORCE_PROMPT_CACHING_5M": "1"}, {"DISABLE_PROMPT_CACHING": "1"}, {"CLAUDE_CODE_PROMPT_CACHE_TTL": "5m"}],
    ids=str,
)
def test_the_hour_cache_reaches_the_main_agent_alone_unless_a_variable_forbids_it(box, host, env):
    def for_an_hour():
        requests = host.run([script.delegate("look"), "seen", "done"]).requests
        return ['"ttl": "1h"' in json.dumps(request) for request in requests]

    with_breaks(box)
    assert bool(tuning.change(box.json("tune", env=env), "cache")) == (not env)
    assert box.json("tune", "--apply", "cache", "--yes")["applied"] == ["cache"]
    host.env |= env
    assert for_an_hour() == [not env, False, not env]
    box.zenify("tune", "--undo")
    assert for_an_hour() == [False] * 3


def test_a_denied_image_passes_after_guard(box, host):
    Image.effect_noise((900, 900), 90).save(box.workspace / "shot.png")
    turns = [script.read(box.workspace / "shot.png"), script.bash("true"), "done"]
    box.zenify("install")
    assert "znf read-guard" in host.run(turns).seen
    assert box.json("tune", "--apply", "guard", "--yes")["applied"] == ["guard"]
    assert host.run(turns).results[0]["content"][0]["type"] == "image"


@pytest.mark.since("2.1.339")
def test_auto_saves_what_was_claimed_though_a_script_never_catches_up(box, host):
    def contexts():
        rounds = (script.write(box.workspace / f"{n}.txt", "x") + script.bash("seq 1000") for n in range(120))
        return [tokens(request) for request in host.run([*rounds, "done"]).requests]

    without = contexts()
    claim = tuning.change(box.json("tune", "--apply", "auto", "--yes"), "auto")
    with_auto, claimed = contexts(), claim["carried_tokens"]["before"] - claim["carried_tokens"]["after"]
    saved = sum(without) - sum(with_auto) - sum(map(tokens, [*host.note_requests, *host.restorings]))
    print(f"{saved} of {sum(without)} carried tokens saved; said {claimed}; peak {max(with_auto)}; {claim['option']}")
    budget = claim["option"]["mean_budget"]
    assert (claim["by_cost"], "autoCompactWindow" in box.settings.read_text()) == (True, False)
    latest = budget * MID_TURN_SHARE * OVERRUN_SHARE  # a script is faster than its notes, so the fold waits for them
    assert budget * MID_TURN_SHARE < max(with_auto) < 1.05 * latest < max(without)
    assert saved >= 0.9 * claimed > 0
    assert box.json("tune")["recommendation"]["text"].startswith("Keep auto at the cheapest size")
