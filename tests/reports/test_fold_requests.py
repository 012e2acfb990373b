"""The requests that folds make are counted like any other, and are no step of the conversation."""

from datetime import timedelta

import pytest

from tests.support.chat import Chat, read

NOTES_USD = (3 * 4 + 120_000 * 0.2 + 700 * 20) / 1e6


def session(box, asks, **fields):
    """Its notes come between a result and the request that reads it, during a break."""
    chat = Chat(box, **fields).prompt().reply(0, write=20_000).reply(120_000, read("/a.py", 9_000)).wait(minutes=4)
    chat.fold_request("notes", 120_000, 700, input_tokens=3) if asks else chat.wait(seconds=1)
    return chat.wait(minutes=20).reply(0, write=123_000)


@pytest.mark.parametrize(
    ("fields", "agent"),
    [({}, "main"), ({"path": "s1/subagents/agent-a.jsonl", "isSidechain": True, "agentId": "a"}, "subagents")],
)
def test_they_count_for_the_agent_that_made_them_and_change_no_other_figure(box, fields, agent):
    path = session(box, False, **fields).path
    without, window = box.json("cost"), box.json("context", path)["sessions"][0]
    path.unlink()
    session(box, True, **fields)
    report = box.json("cost")
    assert (report[agent], report[agent]["requests"]) == (report["totals"], 4)
    assert report["totals"]["usd"] == pytest.approx(without["totals"]["usd"] + NOTES_USD)
    assert without["context"]["cache_rebuilds"] == 1
    assert report["context"] == without["context"] | {"fold_requests": 1, "carried_tokens": 263_000 + 120_003}
    parts, before = ({part["name"]: part["carried_tokens"] for part in cost["parts"]} for cost in (report, without))
    assert parts == before | {"requests for folds": 120_003}
    now = box.json("context", path)["sessions"][0]
    assert all(now[key] == window[key] for key in ("timeline", "chars_per_token", "parts", "final_context"))


def test_a_fork_copies_them_and_they_count_once(box):
    parent = session(box, True).fold_request("notes", 123_000)
    fork = Chat(box, "fork", start=parent.now + timedelta(hours=1))
    fork.path.write_text(parent.path.read_text().replace('"sessionId":"s1"', '"sessionId":"fork"'))
    fork.fold_request("restore", 16_000).reply(30_000)
    report = box.json("cost")
    assert (report["totals"]["requests"], report["context"]["fold_requests"]) == (7, 3)


def test_a_request_that_failed_has_no_usage_and_is_not_counted(box):
    Chat(box).reply(20_000).fold_request("notes", 0)
    assert box.json("cost")["totals"]["requests"] == 1
