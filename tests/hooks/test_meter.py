import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import guarded_files, history
from tests.support.sandbox import SESSION

UNATTENDED = {"CLAUDE_CODE_SESSION_ID": SESSION, "CLAUDE_CODE_SESSION_ATTENDED": "0"}


def said(reply):
    return reply and reply["hookSpecificOutput"]["additionalContext"]


def asks(reply):
    return "/clear" in (said(reply) or "")


def read_of(size):
    """A Read that the model sees as `size` bytes: the line's number and tab are two."""
    return {"tool": "Read", "response": {"type": "text", "file": {"content": "x" * (size - 2), "startLine": 1}}}


def test_bytes_are_counted_per_tool_and_per_agent(box):
    box.meter("é" * 10)
    box.meter({"stdout": "12345"}, "Bash")
    box.hook("meter", box.tool_event("PostToolUseFailure", "Bash", {}, error="Exit code 1"))
    box.meter("x" * 700, agent_id="a1", agent_type="Explore")
    report = box.report()
    assert (report["tool_bytes"], report["tool_calls"]) == (36, 3)
    assert report["tools"]["Bash"] == {"calls": 2, "bytes": 16}
    assert report["agents"][0]["tools"] == {"mcp__notes__find": {"calls": 1, "bytes": 700}}


def test_images_and_pages_count_as_tokens_not_base64(box):
    def encoded(path):
        return base64.b64encode(path.read_bytes()).decode()

    image = encoded(guarded_files.noise(box.workspace / "a.png", 280, 280))
    shown = {"displayWidth": 280, "displayHeight": 280}
    pdf = encoded(guarded_files.pdf(box.workspace / "a.pdf", 3))
    cases = {
        "read": ("Read", {"type": "image", "file": {"base64": image, "dimensions": shown}}, 100),
        "mcp": ("mcp__browser__shot", [{"type": "image", "source": {"data": image}}], 100),
        "bash": ("Bash", {"isImage": True, "stdout": f"data:image/png;base64,{image}"}, 100),
        "pages": ("Read", {"type": "parts", "file": {"count": 2}, "pages": [{"base64": image}]}, 2 * 1260),
        "pdf": ("Read", {"type": "pdf", "file": {"base64": pdf}}, 3 * 1260),
    }
    for name, (tool, response, tokens) in cases.items():
        assert box.meter(response, tool, session_id=name) is None
        assert box.report(name)["tool_bytes"] == round(tokens * 2.2), name


def test_a_result_over_the_limit_draws_one_line(box):
    assert box.meter(**read_of(50_000)) is None
    assert said(box.meter(**read_of(50_001))) == (
        "znf meter: that result was 50KB (~23k tokens) and stays in context. Next time, take a smaller slice."
    )
    assert "to a file" in said(box.meter({"stdout": "x" * 50_001}, "Bash"))


def test_the_byte_trigger_asks_once_and_then_the_meter_only_counts(box):
    assert not asks(box.meter(**read_of(2_000_000)))
    assert asks(box.meter("x"))
    history.append(box.transcript, history.reply(900_000))
    assert box.meter(**read_of(60_000)) is None
    assert (box.report()["tool_bytes"], box.report()["asked"]) == (2_060_001, True)


@pytest.mark.parametrize(("window", "budget"), [(1_000_000, 150_000), (100_000, 75_000), (None, 150_000)])
def test_the_token_trigger_is_the_budget_or_three_quarters_of_the_window(box, window, budget):
    for context in (budget, budget + 1):
        history.append(box.transcript, history.reply(context))
        assert asks(box.meter(context_window={"context_window_size": window})) == (context > budget)


def test_a_budget_of_zero_is_off(box):
    history.append(box.transcript, history.reply(900_000))
    assert box.meter(env={"ZENIFY_METER_CONTEXT_TOKENS": "0"}, context_window={"context_window_size": 1000}) is None


def test_the_question_is_not_spent_in_a_subagent_or_unattended(box):
    history.append(box.transcript, history.reply(200_000))
    assert box.meter(agent_id="a1") is None
    assert box.meter(env=UNATTENDED) is None
    assert asks(box.meter(env=UNATTENDED | {"ZENIFY_METER_ASK_UNATTENDED": "true"}, agent_type="named-main-agent"))


def test_an_outer_sessions_variables_are_not_believed(box):
    history.append(box.transcript, history.reply(200_000))
    assert asks(box.meter(env=UNATTENDED | {"CLAUDE_CODE_SESSION_ID": "outer"}))


@pytest.mark.parametrize(
    ("model", "usage", "ending"),
    [
        # 40k written at $5 is $0.20; each request then reads 146k fewer at $0.20, which is $0.0292.
        ("claude-opus-5-6[1m]", {}, "; /clear pays for itself after about 7 requests, allowing 20k to catch up."),
        (
            "claude-opus-5-6",
            {"cache_creation": {"ephemeral_1h_input_tokens": 5}},
            "; /clear pays for itself after about 11 requests, allowing 20k to catch up.",
        ),
        ("claude-opus-5-9", {}, ". Claude will offer a /clear."),
    ],
)
def test_the_user_sees_the_arithmetic(box, model, usage, ending):
    history.append(box.transcript, history.reply(20_000, model), history.reply(186_000, model, usage=usage))
    assert box.meter(model=model)["systemMessage"] == (
        f"znf meter: context is 186k tokens (budget 150k), tool output is 2B. A fresh start is 20k{ending}"
    )


def test_the_context_is_that_of_the_last_real_request(box):
    passes = [{"type": "message", "input_tokens": 80_000}, {"type": "message", "input_tokens": 90_000}]
    history.append(
        box.transcript,
        history.reply(170_000, usage={"iterations": passes}),
        history.reply(500_000, model="<synthetic>"),
        history.reply(500_000, isSidechain=True),
        history.reply(0),
        {"type": "api-request", "replay": history.reply(500_000)},
        history.result("x" * 13_000_000),
    )
    assert box.meter() is None
    assert box.report()["context_tokens"] == 90_000


def test_a_gateway_that_stops_reporting_input_gets_an_estimate_that_is_marked(box):
    history.append(box.transcript, history.reply(19_000))
    box.meter()
    replies = []
    for _ in range(10):
        history.append(
            box.transcript, history.reply(0, content=[{"type": "text", "text": "ok"}]), history.result("x" * 44_000)
        )
        replies.append(box.meter())
    assert [bool(reply) for reply in replies] == [False] * 6 + [True] + [False] * 3
    assert "context is ~159k tokens, estimated" in replies[6]["systemMessage"]
    assert box.report()["context_tokens"] == pytest.approx(219_000, abs=50)
    line = box.zenify("observe", "statusline", stdin={"session_id": "session-1"}, env={"NO_COLOR": "1"}).stdout
    assert line.startswith("ctx ~219k/150k")
    history.append(box.transcript, history.reply(201_000))
    box.meter()
    assert (box.report()["context_tokens"], box.report()["context_estimated"]) == (201_000, False)


def test_with_auto_on_it_does_not_ask(box):
    box.zenify("auto", "on", "--summary", "--budget", "120k")
    box.write(box.config, "[meter]\ncontext_tokens = 100000\n")
    history.append(box.transcript, history.reply(110_000))
    box.hook("session", box.event("SessionStart", source="startup"))
    assert box.meter() is None
    box.zenify("auto", "off")
    box.hook("session", box.event("SessionStart", source="startup"))
    assert asks(box.meter())


def test_the_last_known_context_is_kept_when_none_is_in_reach(box):
    history.append(box.transcript, history.reply(70_000))
    box.meter()
    history.append(box.transcript, history.reply(80_000), *[history.result("x" * 1_000_000)] * 17)
    box.meter()
    assert box.report()["context_tokens"] == 70_000


def test_a_line_that_was_half_written_is_read_once_it_is_whole(box):
    history.append(box.transcript, history.reply(200_000))
    whole = box.transcript.read_bytes()
    box.transcript.write_bytes(whole[:100])
    assert box.meter() is None
    box.transcript.write_bytes(whole)
    assert asks(box.meter())


@pytest.mark.parametrize("signal", ["hook", "disabled hook", "boundary"])
def test_usage_from_before_a_compaction_is_ignored(box, signal):
    history.append(box.transcript, history.reply(990_000))
    box.meter(env=UNATTENDED)
    if signal == "boundary":
        history.append(box.transcript, history.reply(991_000), {"type": "system", "subtype": "compact_boundary"})
    else:
        env = {"ZENIFY_SESSION_ENABLED": str(signal == "hook")}
        assert box.hook("session", box.event("SessionStart", source="compact"), env=env) is None
    assert box.meter() is None
    history.append(box.transcript, history.reply(160_000))
    assert asks(box.meter())


def test_a_subagents_compaction_leaves_the_main_context_alone(box):
    history.append(box.transcript, history.reply(200_000))
    box.hook("session", box.event("SessionStart", source="compact", agent_id="a1"))
    assert asks(box.meter())


def test_400_processes_40_at_a_time_lose_no_count_and_ask_once(box):
    def call(_):
        return box.meter("x" * 10_000)

    with ThreadPoolExecutor(40) as pool:
        replies = list(pool.map(call, range(400)))
    assert sum(map(asks, replies)) == 1
    assert (box.report()["tool_calls"], box.report()["tool_bytes"]) == (400, 4_000_000)


def test_a_disabled_meter_records_nothing(box):
    assert box.meter(**read_of(3_000_000), env={"ZENIFY_METER_ENABLED": "false"}) is None
    assert not box.state.exists()
