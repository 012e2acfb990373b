import json
import re

import pytest

from tests.support import realhost, script
from tests.support.chat import Chat
from zenify.core import config, prices, tokens
from zenify.core.prices import Prices


def input_rates(box, *models):
    table = Prices(config.load(str(box.workspace)))
    return [(rates := table.rates(model)) and rates.input for model in models]


@pytest.mark.parametrize(
    ("model", "tokens", "fast", "input_rate"),
    [
        ("us.anthropic.claude-opus-4-5-20251101-v1:0", 0, False, 5),
        ("claude-opus-5-6[1m]", 0, True, 8),
        ("claude-haiku-5-5", 100_000, False, 0.1),
        ("claude-haiku-5-5", 100_001, False, 0.5),
        ("claude-sonnet-4@20250514", 0, False, 3),
    ],
)
def test_rates(box, model, tokens, fast, input_rate):
    assert Prices(config.load(str(box.workspace))).rates(model, tokens, fast).input == pytest.approx(input_rate)


@pytest.mark.parametrize(
    ("spelling", "model", "is_old"),
    [
        ("anthropic/claude-opus-4.6", "claude-opus-4-6", True),
        ("anthropic/claude-4.6-opus-20260205", "claude-opus-4-6", True),
        ("anthropic/claude-opus-4.7", "claude-opus-4-7", False),
        ("anthropic/claude-3.7-sonnet:thinking", "claude-3-7-sonnet", True),
        ("claude-opus-4-0", "claude-opus-4", True),
        ("claude-sonnet-4@20250514", "claude-sonnet-4", True),
        ("claude-opus-4-7@20260416", "claude-opus-4-7", False),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet", True),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku", True),
        ("Claude-Sonnet-4-5-2025-09-29", "claude-sonnet-4-5", True),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-v1:0", "claude-opus-5", False),
        ("claude-opus-5-6-1", "claude-opus-5-6-1", False),
        ("us.anthropic.claude-mythos-preview-v1:0", "claude-mythos-preview", False),
        ("vendor/Other-5-20260101", "vendor/other-5", False),
    ],
)
def test_a_spelling_names_its_model_and_its_tokenizer(spelling, model, is_old):
    assert (prices.canonical(spelling), tokens.chars_per_token(spelling)) == (model, 2.8 if is_old else 2.2)


def test_a_price_for_one_region_or_provider_leaves_the_others(box):
    europe, america = (f"{region}.anthropic.claude-opus-4-5-20251101-v1:0" for region in ("eu", "us"))
    spellings = europe, f"arn:aws:bedrock:eu-west-1:1:inference-profile/{europe}", america
    spellings += "claude-opus-4-5@20251101", "claude-opus-4-5-20251101"
    regional = f'[prices."{europe}"]\ninput = 5.5\n[prices."claude-opus-4-5@20251101"]\ninput = 6\n'
    box.write(box.config, regional)
    assert input_rates(box, *spellings) == [5.5, 5.5, 5, 6, 5]
    box.write(box.config, regional + "[prices.claude-opus-4-5]\ninput = 1")
    assert input_rates(box, *spellings) == [5.5, 5.5, 1, 6, 1]


BEDROCK, VERTEX = {"CLAUDE_CODE_USE_BEDROCK": "1"}, {"CLAUDE_CODE_USE_VERTEX": "1"}


@pytest.mark.parametrize(
    ("model", "response", "env", "usd"),
    [
        ("eu.anthropic.claude-opus-5-6-v1", "msg_1", {}, 0.22),
        ("global.anthropic.claude-opus-5-6-v1", "msg_bdrk_1", BEDROCK, 0.2),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", "msg_bdrk_1", BEDROCK, 0.3),  # from before the surcharge
        ("claude-opus-5-6", "msg_bdrk_1", BEDROCK, 0.22),
        ("claude-opus-5-6", "msg_bdrk_1", BEDROCK | {"ANTHROPIC_BEDROCK_REGION_PREFIX": "global"}, 0.2),
        ("claude-opus-5-6", "msg_bdrk_1", BEDROCK | {"ANTHROPIC_MODEL": "global.anthropic.claude-opus-5-6-v1"}, 0.2),
        ("claude-opus-5-6", "msg_vrtx_1", VERTEX | {"CLOUD_ML_REGION": "europe-west1"}, 0.22),
        ("claude-opus-5-6", "msg_vrtx_1", VERTEX | {"CLOUD_ML_REGION": "global"}, 0.2),
        ("claude-opus-5-6", "msg_1", VERTEX, 0.2),
    ],
)
def test_a_regional_endpoint_costs_a_tenth_more_and_the_report_says_so(box, model, response, env, usd):
    Chat(box).reply(1_000_000, model=model, id=response)
    assert box.json("cost", env=env)["totals"]["usd"] == pytest.approx(usd)
    assert ("not in Claude Code's own figure" in box.zenify("cost", env=env).stdout) == (usd == 0.22)
    box.write(box.config, "[prices.claude-opus-5-6]\ncache_read = 0.3")
    assert box.json("cost", env=env)["totals"]["usd"] == pytest.approx(0.3)


TIERED = {
    "input_tokens": 1_234,
    "cache_read_input_tokens": 110_000,
    "cache_creation_input_tokens": 9_000,
    "cache_creation": {"ephemeral_5m_input_tokens": 2_000, "ephemeral_1h_input_tokens": 7_000},
    "output_tokens": 777,
}
ADVISED = [
    {"type": "advisor_message", "model": "claude-opus-4-7", **TIERED, "input_tokens": 50_000},
    {"type": "message", **TIERED},
]


@pytest.mark.parametrize(
    ("model", "usage"),
    [
        ("claude-opus-5-6", {}),
        ("claude-opus-5-6", {"speed": "fast"}),
        ("claude-haiku-5-5", {}),
        ("claude-sonnet-4-6", {"iterations": ADVISED}),
        ("claude-opus-4-6", {"inference_geo": "us", "speed": "fast", "server_tool_use": {"web_search_requests": 5}}),
        ("claude-opus-4-6", {"inference_geo": "global"}),
        ("claude-mythos-5-2", {"speed": "fast"}),
        ("claude-mythos-5-1", {}),
        ("claude-mythos-5", {}),
        ("claude-sonnet-4-0", {}),
        ("anthropic/claude-3.7-sonnet:thinking", {}),
        ("claude-3-5-sonnet-v2@20241022", {}),
        ("claude-3-5-haiku-latest", {}),
    ],
)
@pytest.mark.since(realhost.PINNED)  # an older host does not know these models
def test_dollars_equal_the_hosts_own(box, host, model, usage):
    host.usage = TIERED | usage
    run = host.run([script.bash("echo 1"), script.delegate("look"), "seen", "done"], "--model", model)
    report = box.json("cost")
    assert report["totals"]["usd"] == pytest.approx(json.loads(run.process.stdout)["total_cost_usd"])
    assert (report["main"]["requests"], report["damaged_lines"]) == (3, 0)


@pytest.mark.since(realhost.PINNED)
def test_a_relay_that_gives_every_reply_one_id(box, host, monkeypatch):
    answer = realhost.Api.answer

    def relayed(api, request):
        body, kind = answer(api, request)
        return re.sub(r"msg_\w+", "relay", body), kind

    monkeypatch.setattr(realhost.Api, "answer", relayed)
    host.usage = TIERED
    runs = [host.run([script.bash("echo 1") + script.bash("echo 2"), script.bash("echo 3"), "done"]) for _ in range(2)]
    totals = box.json("cost")["totals"]
    assert totals["requests"] == 6
    assert totals["usd"] == pytest.approx(sum(json.loads(run.process.stdout)["total_cost_usd"] for run in runs))


@pytest.mark.since(realhost.PINNED)
def test_the_fee_for_a_search_that_the_host_makes_in_a_request_of_its_own(box, host, monkeypatch):
    answer = realhost.Api.answer

    def searching(api, request):
        if [tool["name"] for tool in request.get("tools", [])] != ["web_search"]:
            return answer(api, request)
        usage = {"input_tokens": 0, "output_tokens": 0, "server_tool_use": {"web_search_requests": 1}}
        message = {"id": "msg_side", "role": "assistant", "model": request["model"], "content": [], "usage": usage}
        blocks = [
            {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},
            {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
        ]
        events = [{"type": "message_start", "message": message}]
        for index, block in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_stop", "index": index})
        events += [{"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}]
        events += [{"type": "message_stop"}]
        return "".join(
            f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events
        ), "text/event-stream"

    monkeypatch.setattr(realhost.Api, "answer", searching)
    run = host.run(
        [[("ToolSearch", {"query": "select:WebSearch"})], [("WebSearch", {"query": "x y"})]], allow="WebSearch"
    )
    totals = box.json("cost")["totals"]
    assert (totals["web_searches"], totals["usd"]) == (
        1,
        pytest.approx(json.loads(run.process.stdout)["total_cost_usd"]),
    )
