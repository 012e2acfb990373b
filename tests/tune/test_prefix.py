"""What `prefix` turns off, and what it never does."""

import json

import pytest

from tests.support import history, tuning
from tests.support.chat import Chat
from tests.support.tuning import SKILLS, TOOLS, change, sessions, unused

IDLE = {"Workflow", "ListAgents", "dataviz", "deploy", "workflow-authoring", "mcp__notes"}


def notes(box):
    return " ".join(box.json("tune")["notes"])


def test_it_takes_twenty_sessions(box):
    sessions(box, 19)
    assert (unused(box), "Too little history" in notes(box)) == (set(), True)
    assert "19 sessions" in box.zenify("tune", "--apply", "prefix", "--yes").stdout
    assert not box.settings.exists()
    tuning.session(box, 19, skills=SKILLS | {"new": 900})
    assert unused(box) == IDLE


def test_the_figure_is_the_prefix_at_every_request(box):
    sessions(box)
    found = change(box.json("tune"), "prefix")
    assert found["first_request_chars_saved"] == pytest.approx(6_000 + 2_000 + 2_250 + 620, rel=0.02)
    saved = tuning.PREFIX - found["first_request"]["after"]
    assert saved == pytest.approx(tuning.PREFIX * 10_870 / (18_000 + 5_000 + 2_750), rel=0.03)
    assert found["carried_tokens"] == {"before": 40 * tuning.PREFIX, "after": 40 * (tuning.PREFIX - saved)}
    assert found["usd"]["before"] - found["usd"]["after"] == pytest.approx(40 * saved * 0.2e-6)


@pytest.mark.parametrize(
    ("call", "kept"),
    [
        (("ListAgents", {}, ""), {"ListAgents"}),
        (("Workflow", {}, ""), {"Workflow", "workflow-authoring"}),
        (("Skill", {"skill": "deploy"}, ""), {"deploy"}),
        (("mcp__notes__find", {}, ""), {"mcp__notes"}),
        (("ReadMcpResourceTool", {}, ""), {"mcp__notes"}),
    ],
)
def test_one_use_anywhere_keeps_it(box, call, kept):
    sessions(box)
    long_ago = tuning.START.replace(year=2025)
    Chat(box, "old", "/other", long_ago, "old/subagents/a.jsonl", isSidechain=True).reply(5_000, call).reply(5_000)
    assert unused(box) == unused(box, "--since", "2026-01-01") == IDLE - kept


def test_a_typed_skill_is_used_and_so_are_its_tools(box):
    chat = sessions(box, tools=TOOLS | {"ScheduleWakeup": 4_000}, skills=SKILLS | {"loop": 300})[0]
    assert unused(box) == IDLE | {"ScheduleWakeup", "loop"}
    chat.add(history.prompt("<command-message>loop</command-message>\n<command-name>/loop</command-name>"))
    chat.add(history.prompt("The steps of the skill.", isMeta=True, origin=None)).reply(9)
    assert unused(box) == IDLE


def test_what_the_users_own_files_name_stays(box):
    other = box.root / "other"
    sessions(box, project=str(other))
    box.write(box.home / ".claude/skills/ship/SKILL.md", "---\ndescription: d\nallowed-tools: Workflow\n---\nGo.")
    box.write(other / ".claude/agents/scout.md", "---\nname: scout\ndescription: d\ntools: ListAgents\n---\nLook.")
    hook = {"matcher": "mcp__notes__.*", "hooks": [{"type": "command", "command": "true"}]}
    box.write(box.settings, json.dumps({"hooks": {"PreToolUse": [hook]}}))
    assert unused(box) == {"dataviz", "deploy"}


def test_what_no_longer_loads_is_not_offered(box):
    sessions(box)
    tuning.session(box, 20, skills={"dataviz": 1_400}, servers=())
    assert unused(box) == {"Workflow", "ListAgents", "dataviz"}


def test_without_tool_sizes_it_says_so_and_spares_the_workflow_skill(box):
    sessions(box, tools=None)
    assert unused(box) == {"dataviz", "deploy", "mcp__notes"}
    assert "recorded the sizes of its tools in none of these sessions" in notes(box)


def test_with_auto_on_it_offers_only_what_the_lighter_start_has_left(box):
    sessions(box)
    box.zenify("install", "--auto")
    assert unused(box) == {"dataviz", "deploy", "mcp__notes", "workflow-authoring"}
    assert unused(box, env={"ZENIFY_FOLD_LIGHT_START": "0"}) == IDLE


def test_a_plugins_skills_are_advice(box):
    sessions(box, skills={"kit:lint": 900, "kit:fmt": 900})
    report = box.json("tune")
    assert unused(box) == {"Workflow", "ListAgents", "mcp__notes"}
    assert [(tip["name"], tip["subject"]) for tip in report["advice"]] == [("plugin_skills", "2 unused skills of kit")]


def test_with_the_mod_a_plugins_skills_are_shortened_and_that_can_be_undone(box):
    sessions(box, tools=None, servers=(), skills={"kit:lint": 900, "kit:fmt": 900})
    box.zenify("install")
    box.write(box.config, '[fold]\nbrief_skills = ["kit:fmt"]\n')
    before = box.config.read_text(), box.settings.read_text()
    report = box.json("tune", "--apply", "prefix", "--yes")
    found = change(report, "prefix")
    assert ([thing["name"] for thing in found["unused"]], report["advice"]) == (["kit:lint"], [])
    assert found["first_request_chars_saved"] == 900 - len("It does.")
    assert box.json("config")["values"]["fold.brief_skills"]["value"] == ["kit:fmt", "kit:lint"]
    assert unused(box) == set()
    box.zenify("tune", "--undo")
    assert (box.config.read_text(), box.settings.read_text()) == before


def test_a_listing_at_its_cap_promises_only_what_is_certain(box):
    sessions(box, tools=None, servers=(), skills={"a": 1_000, "b": 1_000, "kit:bare": 0})
    assert change(box.json("tune"), "prefix")["first_request_chars_saved"] == 2 * 1_006 - 1_536


def test_other_settings_are_respected(box):
    sessions(box)
    box.write(box.settings, '{"skillOverrides": {"dataviz": "on"}, "permissions": {"deny": ["Workflow"]}}')
    project = box.write(".claude/settings.json", '{"skillOverrides": {"deploy": "on"}}')
    assert unused(box) == {"ListAgents", "workflow-authoring", "mcp__notes"}
    assert f"The skill deploy is left alone: {project} sets it" in notes(box)
    box.write(box.settings, '{"skillOverrides": {"other": "sometimes"}}')
    assert (unused(box), "voids its skillOverrides" in notes(box)) == ({"Workflow", "ListAgents", "mcp__notes"}, True)


def test_it_only_adds_restrictions(box):
    sessions(box, servers=("my notes",))
    box.write(box.settings, '{"permissions": {"allow": ["Bash(ls)"], "deny": ["Read(.env)"]}}')
    box.zenify("tune", "--apply", "prefix", "--yes")
    assert json.loads(box.settings.read_text()) == {
        "permissions": {"allow": ["Bash(ls)"], "deny": ["Read(.env)", "Workflow", "ListAgents", "mcp__my_notes"]},
        "deniedMcpServers": [{"serverName": "my notes"}],
        "skillOverrides": dict.fromkeys(SKILLS, "user-invocable-only"),
    }
    assert unused(box) == set()
