def stop(box, agent, report, kind="Explore"):
    event = box.event("SubagentStop", agent_id=agent, agent_type=kind, last_assistant_message=report)
    assert box.hook("subagent", event) is None


def test_each_subagent_is_told_the_rule_once(box):
    event = box.event("SubagentStart", agent_id="a1", agent_type="Explore")
    reply = box.hook("subagent", event, env={"ZENIFY_SUBAGENT_RETURN_LINES": "25"})
    assert "at most 25 lines" in reply["hookSpecificOutput"]["additionalContext"]
    assert box.hook("subagent", event) is None
    assert box.report()["dispatches"] == 1


def test_a_return_counts_once_inside_the_main_total(box):
    stop(box, "a1", "a first attempt")
    stop(box, "a1", "x\n" * 41)
    stop(box, "a2", "y\n" * 40)
    stop(box, "compaction", "a summary", kind="")
    report = box.report()
    assert (report["returns"], report["returns_over"], report["returned_bytes"]) == (2, 1, 162)
    assert report["tool_bytes"] == 162


def test_the_rule_is_given_even_when_nothing_can_be_stored(box):
    box.write(box.state, "a file where the folder should be")
    assert box.hook("subagent", box.event("SubagentStart", agent_id="a1"))


def test_the_rule_can_be_switched_off(box):
    assert box.hook("subagent", box.event("SubagentStart", agent_id="a1"), env={"ZENIFY_SUBAGENT_ENABLED": "0"}) is None


def test_a_resumed_subagents_reports_add_up(box):
    for report in ("x\n" * 41, "done"):
        box.hook("subagent", box.event("SubagentStart", agent_id="a1", agent_type="Explore"))
        stop(box, "a1", report)
    assert [box.report()[key] for key in ("dispatches", "returns", "returns_over", "returned_bytes")] == [1, 1, 1, 86]


def test_a_report_to_another_subagent_is_outside_the_main_total(box):
    stop(box, "inner", "a long report")
    box.meter({"agentId": "inner", "content": [{"type": "text", "text": "a long report"}]}, "Agent", agent_id="outer")
    box.meter({"agentId": "later", "status": "async_launched"}, "Agent", agent_id="outer")
    stop(box, "later", "another")
    stop(box, "outer", "short")
    assert box.report()["tool_bytes"] == 5
