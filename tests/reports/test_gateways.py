"""Totals behind relays and gateways, and what is said where a transcript lacks the counts."""

import pytest

from tests.support import history
from tests.support.chat import Chat, bash, read

MILLION = 1_000_000


def totals(box):
    found = box.json("cost")["totals"]
    return found["requests"], found["cache_read"], found["output"]


def test_one_id_for_every_reply_across_prompts_sessions_and_a_fork(box):
    for name in ("s1", "s2"):
        chat = Chat(box, name).wait(hours=len(name) * int(name[1]))
        chat.prompt().reply(100, output=1, id="relay").prompt().reply(100, output=1, id="relay")
    assert totals(box) == (4, 400, 4)
    fork = Chat(box, "fork").wait(days=1).add({"type": "queue-operation"})
    with fork.path.open("a") as file:
        file.write(chat.path.read_text().replace('"sessionId":"s2"', '"sessionId":"fork"'))
    fork.prompt().reply(7, output=1, id="relay")
    assert totals(box) == (5, 407, 5)


def test_one_id_within_a_turn_and_in_sessions_of_one_request(box):
    chat = Chat(box).reply(100, bash(), output=1, id="relay").reply(100, bash(), output=5, id="relay")
    chat.reply(200, output=2, id="relay")
    Chat(box, "s2").reply(3_000, id="relay")
    Chat(box, "s3").reply(40_000, id="relay")
    assert totals(box) == (4, 43_300, 7)


def test_input_that_arrives_only_with_a_responses_last_line(box):
    Chat(box).reply(0, bash(), output=1, id="a").reply(500, output=1, id="a")
    assert (totals(box), box.json("cost")["context"]["estimated_requests"]) == ((1, 500, 1), 0)


def test_a_gateway_that_stops_reporting_input(box):
    chat = Chat(box).reply(19_000, read("/a", 220_000), output=5).reply(0, read("/b", 176_000), output=5)
    chat.reply(0, output=5)
    (found,) = box.json("context", "s1")["sessions"]
    assert (found["final_context"], found["final_context_estimated"]) == (pytest.approx(199_000, abs=50), True)
    assert found["families"]["Read"] == 180_000
    assert totals(box) == (3, 19_000, 15)
    assert "reported no input for 2 requests, so the totals are too low" in box.zenify("cost").stdout


def test_a_gateway_that_reports_nothing(box):
    Chat(box).prompt().reply(0).reply(0)
    assert "no tokens at all for 2 responses" in box.zenify("cost").stderr


def delegate(chat, agent, **fields):
    call = {"type": "tool_use", "id": f"call-{agent}", "name": "Agent", "input": {}}
    chat.add(history.reply(0, content=[call], usage={"cache_read_input_tokens": 5 * MILLION, "output_tokens": 0}))
    chat.add({**history.result("report", call["id"], **fields), "toolUseResult": {"agentId": agent}})


def test_a_subagent_with_no_recorded_usage_is_not_free(box):
    chat = Chat(box)
    delegate(chat, "refused", is_error=True)
    delegate(chat, "a")
    (row,) = [
        line.split() for line in box.zenify("cost", "--details").stdout.splitlines() if line.startswith("  subagents")
    ]
    assert row == ["subagents", "0", "0.0%", "unrecorded", "0.0%"]
    assert "$2.00 + unrecorded" in box.zenify("cost", "--by", "session").stdout
    assert "No usage is recorded for 1 subagent call" in box.zenify("cost", "--csv").stderr
    Chat(box, "after-clear", path="x/subagents/agent-a.jsonl", isSidechain=True, agentId="a").reply(1)
    assert box.json("cost")["unrecorded_agents"] == 0


def test_an_old_host_does_not_name_the_subagent(box):
    delegate(chat := Chat(box), "")
    assert box.json("cost")["unrecorded_agents"] == 1
    chat.add(history.reply(10, isSidechain=True))
    assert box.json("cost")["unrecorded_agents"] == 0


def test_a_relay_that_reuses_call_ids(box):
    chat = Chat(box).reply(9_000, read("/a", 3_000), output=5).reply(10_005, bash("ls", 6_000), output=5).reply(12_010)
    chat.path.write_text(chat.path.read_text().replace("toolu_s1_1", "toolu_s1_0"))
    assert {tool["name"]: tool["tokens"] for tool in box.json("cost")["tools"]} == {"Read": 1_000, "Bash": 2_000}
