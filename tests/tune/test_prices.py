"""Whose prices replay and tune go by, and the one-hour cache."""

import json
from datetime import timedelta

import pytest

from tests.support import tuning
from tests.support.chat import START, Chat
from tests.support.tuning import change, long_turn

OLD, FABLE = "claude-opus-4-8", "claude-fable-5-2"
LATER = START + timedelta(days=9)


@pytest.mark.parametrize("name", [FABLE, "fable-5-2", "Fable 5.2", "fable", "us.anthropic.claude-fable-5-2-v1"])
def test_replay_prices_a_history_as_another_model(box, name):
    Chat(box).prompt().reply(20_000, write=1_000, output=100, model=OLD).reply(30_000, model="new-model")
    report = box.json("replay", "--as", name)
    assert report["usd"]["before"] == pytest.approx((50_000 * 0.2 + 1_000 * 10 + 100 * 40) / 1e6)
    assert (report["priced_as"], report["recommendation"]["priced_as"], report["unpriced_models"]) == (FABLE, FABLE, [])


@pytest.mark.parametrize("name", ["opus-9", "", "claude"])
def test_a_model_with_no_price_gets_one_line_that_names_those_with_one(box, name):
    box.write(box.config, "[prices.mine]\ninput = 1\nwrite_5m = 1\nwrite_1h = 1\ncache_read = 1\noutput = 1\n")
    (line,) = box.zenify("replay", "--as", name, code=2).stderr.splitlines()
    assert ("opus-5-6," in line, "mine" in line) == (True, True)


def test_advice_is_at_the_prices_of_the_model_that_ran_last(box):
    long_turn(Chat(box), model=OLD)
    before = box.json("tune")
    Chat(box, "today", start=LATER).prompt().reply(20_000, model=FABLE)
    Chat(box, "script", start=LATER + timedelta(hours=1), entrypoint="sdk-cli").prompt().reply(9, model=OLD)
    report, replayed = box.json("tune", "--since", "all"), box.json("replay")
    assert (before["priced_as"], report["priced_as"], replayed["priced_as"]) == (OLD, FABLE, None)
    assert report["recommendation"]["saved_share"] < before["recommendation"]["saved_share"]
    assert report["combined"]["usd"]["before"] == pytest.approx(box.json("replay", "--as", FABLE)["usd"]["before"])
    assert replayed["usd"]["before"] == pytest.approx(box.json("cost")["totals"]["usd"])
    assert replayed["recommendation"] == report["recommendation"]
    for command in ("tune", "replay"):
        assert f"{FABLE}, which you run now" in box.zenify(command).stdout
    assert box.json("replay", "--until", "2026-03-03")["recommendation"]["priced_as"] == FABLE


def test_a_subagent_on_a_model_of_its_own_keeps_that_price(box):
    Chat(box).prompt().reply(100_000, model=OLD)
    for name, model in (("a", OLD), ("b", "claude-haiku-4-5")):
        Chat(box, path=f"s1/subagents/{name}.jsonl", isSidechain=True, agentId=name).reply(100_000, model=model)
    Chat(box, "today", start=LATER).prompt().reply(100_000)
    assert box.json("tune")["combined"]["usd"]["before"] == pytest.approx(100_000 * (3 * 0.2 + 0.1) / 1e6)


def test_an_unpriced_model_gets_the_budget_that_the_default_models_prices_give(box):
    chat = long_turn(Chat(box, version="2.1.213"))
    priced = box.json("tune")["recommendation"]["option"]["size"]
    chat.path.write_text(chat.path.read_text().replace("claude-opus-5-6", "new-model"))
    found = box.json("tune")["recommendation"]
    assert (found["option"]["size"], "You run new-model, which has no price" in found["text"]) == (priced, True)


def with_breaks(box, minutes=50, **fields):
    """A session of 50k that writes all of it again after each of five breaks."""
    chat = Chat(box, **fields).prompt().reply(0, write=50_000)
    for _ in range(5):
        chat.wait(minutes=minutes).prompt().reply(0, write=50_000)
    return chat


def test_the_hour_cache_is_offered_applied_and_undone(box):
    with_breaks(box)
    box.write(box.settings, '{"model": "opus"}\n')
    found = change(box.json("tune"), "cache")
    assert found["usd"] == pytest.approx({"before": 6 * 50_000 * 5e-6, "after": 50_000 * (8 + 5 * 0.2) * 1e-6})
    assert "5 breaks" in found["change"]
    assert next(row["usd"] for row in box.json("replay")["sweep"] if row["kind"] == "hour_cache") == pytest.approx(
        found["usd"]
    )
    tuning.follow(box, found["command"])
    assert json.loads(box.settings.read_text()) == {"model": "opus", "promptCacheTtl": "1h"}
    after = box.json("tune")
    assert (change(after, "cache"), "one-hour" in after["recommendation"]["text"]) == (None, False)
    box.zenify("tune", "--undo")
    assert box.settings.read_text() == '{"model": "opus"}\n'


@pytest.mark.parametrize("session", [{"minutes": 4}, {"minutes": 61}, {"isSidechain": True}])
def test_it_is_not_offered_where_it_would_not_have_paid(box, session):
    with_breaks(box, **session)
    assert change(box.json("tune"), "cache") is None


@pytest.mark.parametrize("auto", ["on", "off"])
def test_the_cheaper_of_it_and_a_warm_cache_is_advised(box, auto):
    box.zenify("install", *(["--auto"] if auto == "on" else []))
    path = with_breaks(box, minutes=8).path
    report = box.json("tune")
    assert change(report, "cache") is None
    if auto == "off":
        assert "12 renewals" in change(report, "auto")["inconvenience"]
        assert (
            "$0.42 with the five-minute cache kept warm, and $0.45 with an hour's" in report["recommendation"]["text"]
        )
    assert bool(change(box.json("tune", env={"ZENIFY_FOLD_KEEP_WARM": "0"}), "cache"))
    path.unlink()
    with_breaks(box, minutes=30)
    assert "kept warm, and $0.45 with an hour's" in box.zenify("tune", "--details").stdout


def test_where_it_may_not_fold_auto_is_still_advised_for_its_warm_cache(box):
    with_breaks(box, minutes=8)
    box.write(box.home / ".claude.json", '{"oauthAccount": {"organizationType": "claude_team"}}')
    found = change(box.json("tune"), "auto")
    assert (found["option"]["kind"], found["inconvenience"].partition(",")[0]) == (
        "auto_compact",
        "12 renewals of the cache",
    )
    tuning.follow(box, found["command"])
    assert change(box.json("tune"), "auto") is None


def test_it_is_not_offered_to_someone_who_has_it_now(box):
    with_breaks(box)
    Chat(box, "today", start=LATER).prompt().reply(0, write=9, cache_creation={"ephemeral_1h_input_tokens": 9})
    assert change(box.json("tune"), "cache") is None


@pytest.mark.parametrize(
    ("env", "settings", "version", "cause"),
    [
        ({"FORCE_PROMPT_CACHING_5M": "1"}, {}, "2.1.358", "your environment sets FORCE_PROMPT_CACHING_5M"),
        ({}, {"env": {"CLAUDE_CODE_PROMPT_CACHE_TTL": "5m"}}, "2.1.358", "json sets CLAUDE_CODE_PROMPT_CACHE_TTL"),
        ({}, {"promptCacheTtl": "5m"}, "2.1.358", "settings.json sets promptCacheTtl"),
        ({}, {}, "2.1.241", "it needs Claude Code 2.1.242"),
    ],
)
def test_what_stands_in_its_way_is_named(box, env, settings, version, cause):
    with_breaks(box, version=version)
    box.write(box.settings, json.dumps(settings))
    report = box.json("tune", env=env)
    assert (change(report, "cache"), cause in report["recommendation"]["text"]) == (None, True)
