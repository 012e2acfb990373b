"""The skills and agents that the doctor counts, against the lists in the real host's first request."""

import re

import pytest

from tests.support.workspaces import build, check, texts
from zenify.host.instructions import extensions, mentions
from zenify.host.settings.setup import Setup

SETTINGS = ".claude/settings.json"


def skill(description, more=""):
    return f"---\ndescription: {description}\n{more}---\nBody"


def listed_by_host(host):
    lines = re.findall(r"(?m)^- zz.*", "\n".join(texts(host.run([]).requests[0])))
    return sorted(line.removesuffix(" (Tools: All tools)") + "\n" for line in lines)


def listed_by_us(box):
    return sorted(description.line for description in extensions.descriptions(Setup(box.workspace)))


@pytest.mark.since("2.1.358")
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"model": "claude-sonnet-4-5"},
        {"model": "claude-opus-4-6[1m]"},
        {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}},
        {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "12000"}, "skillListingBudgetFraction": 0.02},
        {"skillListingBudgetFraction": 0.02},
        {"skillListingMaxDescChars": 700},
        {"disableBundledSkills": True},
        {"skillOverrides": {"dataviz": "off", "claude-api": "name-only"}},
    ],
    ids=str,
)
def test_the_cap_on_the_whole_list(box, host, settings):
    build(box, {f".claude/skills/zz{number:02}/SKILL.md": skill("Q" * 1190) for number in range(40)})
    build(box, {SETTINGS: settings, "~/.claude.json": {"skillUsage": {"zz39": {"usageCount": 5, "lastUsedAt": 0}}}})
    ours, theirs = listed_by_us(box), listed_by_host(host)
    # The host's own skills differ a little with the model, which can let one more description in.
    assert len(ours) == len(theirs)
    assert len(set(ours) - set(theirs)) <= ("model" in settings)


@pytest.mark.since("2.1.358")
@pytest.mark.parametrize(
    "settings",
    [
        {"skillOverrides": {"zza": "off", "zzb": "name-only", "zzc": "user-invocable-only", "zzd": "off"}},
        {"skillOverrides": {"zzg:push": "off", "zzkit:s": "off", "zzalias": "off", "zzagent": "off"}},
        {"skillOverrides": {"zza": "off", "zzb": False}},
        {"permissions": {"deny": ["Skill(zza)", "Agent(zzagent)"]}, "enabledPlugins": {"zzkit@skills-dir": False}},
        {"permissions": {"deny": ["Skill", "Agent"]}},
    ],
    ids=str,
)
def test_overrides_and_denials(box, host, settings):
    build(box, {f".claude/skills/zz{name}/SKILL.md": skill("Qé") for name in "abcd"})
    table = {
        ".claude/skills/zzrenamed/SKILL.md": skill("Q", "name: zzalias\n"),
        ".claude/commands/zzg/push.md": "Q",
        ".claude/agents/a.md": skill("Q", "name: zzagent\n"),
        "~/.claude/skills/zzkit/.claude-plugin/plugin.json": {"name": "zzkit"},
        "~/.claude/skills/zzkit/skills/s/SKILL.md": skill("Q"),
        ".claude/settings.local.json": {"skillOverrides": {"zzd": "on"}},
    }
    build(box, table | {"~/.claude/settings.json": settings})
    assert listed_by_us(box) == listed_by_host(host)


def test_the_doctor_says_how_many_descriptions_had_no_room(box):
    build(box, {f".claude/skills/zz{number:02}/SKILL.md": skill("Q" * 1190) for number in range(40)})
    result = check(box, "overhead")
    assert "22,928 bytes" in result["summary"]
    assert [finding["value"] for finding in result["findings"] if finding["unit"] == "skills"] == [21]


def test_the_tools_that_a_users_own_files_name(box):
    hooks = {"PreToolUse": [{"matcher": "Notebook.*|mcp__db__.*", "hooks": []}, {"matcher": ".*", "hooks": []}]}
    table = {
        SETTINGS: {"hooks": hooks},
        ".claude/skills/deploy/SKILL.md": skill("deploy", "allowed-tools: WebFetch(x), mcp__ci__run\n") + " /loop",
        "~/.claude/agents/a.md": "---\ntools:\n  - Monitor\n  - mcp__notes\n---\n**Cron** workflows",
        "CLAUDE.md": "Use LSP.",
    }
    build(box, table)
    named = ["NotebookEdit", "mcp__db__", "WebFetch", "mcp__ci__", "loop", "Monitor", "mcp__notes__", "LSP"]
    found = mentions.named(Setup(box.workspace), [*named, "Workflow", "CronList", "deploy", "mcp__d__"])
    assert sorted(found) == sorted(named)
    assert found["LSP"] == box.workspace / "CLAUDE.md"
