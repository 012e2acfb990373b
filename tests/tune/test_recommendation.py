"""The one recommendation, for each way that a user can be set up."""

import json

import pytest

from tests.support import tuning
from tests.support.chat import Chat, bash, edit
from tests.support.tuning import change, follow, long_turn
from zenify.reports.simulation.sweep import FOLD, USD, BeforeAfter, Option
from zenify.reports.tune.proposals.auto import best


def recommended(box, **options):
    found = box.json("tune", **options)["recommendation"]
    assert box.json("replay", **options)["recommendation"] == found
    return found


def arguments(found):
    return found["command"].partition("zenify ")[2]


def test_following_it_ends_in_keeping_it(box):
    long_turn(Chat(box))
    first = recommended(box)
    size = first["option"]["size"]
    assert (arguments(first), "not installed" in first["text"]) == (f"install --auto --budget {size}", True)
    assert f"\n  {first['command']}\n" in box.zenify("replay", env={"COLUMNS": "40"}).stdout
    assert json.loads("".join(first["lines"])) == {"autoCompactWindow": size + 33_000}
    follow(box, first["command"])
    then = recommended(box)
    assert (then["command"], then["text"].startswith(f"Keep auto at {size // 1000}k")) == ("", True)
    assert f"fold {size // 1000}k *" in box.zenify("replay").stdout


def test_an_installed_user_turns_it_on_and_one_who_has_moves_it(box):
    long_turn(Chat(box))
    box.zenify("install")
    off = recommended(box)
    assert arguments(off) == f"auto on --budget {off['option']['size']}"
    box.zenify("auto", "on", "--summary", "--budget", "333000")
    moved = recommended(box)
    assert (moved["option"]["kind"], arguments(moved)[:18]) == ("auto_compact", "auto on --summary ")
    assert "Move auto from 333k" in moved["text"]
    assert 0 < moved["saved_share"] < off["saved_share"]


def test_the_users_own_window_is_kept_if_it_does_as_well(box):
    long_turn(Chat(box, version="2.1.213"))
    found = recommended(box)
    assert "2.1.213, which cannot fold" in found["text"]
    box.write(box.settings, "".join(found["lines"]))
    assert "Recommendation: keep auto-compact at" in box.zenify("replay").stdout


@pytest.mark.parametrize(
    ("env", "local", "cause"),
    [
        ({"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "900000"}, {}, "your environment sets CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
        ({"DISABLE_AUTO_COMPACT": "1"}, {}, "turns automatic compaction off"),
        ({}, {"autoCompactWindow": 900_000}, "settings.local.json sets autoCompactWindow"),
    ],
)
def test_what_would_be_overridden_is_not_recommended(box, env, local, cause):
    long_turn(Chat(box))
    box.write(".claude/settings.local.json", json.dumps(local))
    found = recommended(box, env=env)
    assert (found["command"], cause in found["text"]) == ("", True)
    assert cause in box.zenify("tune", "--apply", "auto", "--yes", env=env).stdout
    assert not box.settings.exists()


def many_turns(box):
    chat = Chat(box)
    for number in range(100):
        chat.prompt().reply(20_000 + 4_000 * number, bash()).reply(20_000 + 4_000 * number)


def test_a_question_that_is_disabled_is_never_kept(box):
    many_turns(box)
    no_auto = {"DISABLE_AUTO_COMPACT": "1"}
    follow(box, recommended(box, env=no_auto)["command"])
    assert recommended(box, env=no_auto)["text"].startswith("Keep the question at")
    assert recommended(box, env=no_auto | {"ZENIFY_METER_ENABLED": "0"})["text"].startswith("Change nothing")
    box.write(".claude/settings.json", '{"disableAllHooks": true}')
    silenced = recommended(box, env=no_auto)["text"]
    assert (silenced.startswith("Change nothing"), "sets disableAllHooks" in silenced) == (True, True)
    assert arguments(recommended(box)).startswith("auto on --summary")


def test_a_question_that_loses_gets_another_budget(box):
    Chat(box).prompt().reply(20_000).reply(160_000, bash()).reply(160_000)
    assert recommended(box)["option"] is None
    box.zenify("install")
    assert arguments(recommended(box)) == "config set meter.context_tokens 200000"
    variable = {"ZENIFY_METER_CONTEXT_TOKENS": "150000"}
    exported = recommended(box, env=variable)
    assert exported["lines"] == [exported["command"]] == ["export ZENIFY_METER_CONTEXT_TOKENS=200000"]
    assert "Run it yourself" in box.zenify("tune", "--apply", "auto", "--yes", env=variable).stdout
    assert not box.config.exists()
    box.zenify("tune", "--apply", "auto", "--yes")
    assert box.json("replay")["budget"] == 200_000


@pytest.mark.parametrize(("usd_with_fewest", "chosen"), [(50.9, 200_000), (51.1, 150_000)])
def test_of_the_budgets_within_a_point_of_the_best_it_takes_the_one_that_restarts_least(usd_with_fewest, chosen):
    folds = [
        Option(FOLD, size, BeforeAfter(100, 50), BeforeAfter(100, usd), restarts, cuts=0)
        for size, usd, restarts in ((100_000, 50, 9), (150_000, 50.5, 5), (200_000, usd_with_fewest, 2))
    ]
    assert best(folds, None, USD).size == chosen


def test_no_budget_below_what_auto_accepts(box):
    long_turn(Chat(box), start=90_000)
    assert recommended(box)["option"]["size"] >= box.json("auto")["smallest_budget"] > 120_000


def test_with_most_use_unpriced_it_goes_by_tokens(box):
    long_turn(Chat(box), model="new-model")
    Chat(box, "s2").prompt().reply(20_000, edit("/a.py")).reply(20_000)
    found = recommended(box)
    assert (found["measure"], found["name"], "given in tokens" in found["text"]) == ("tokens", "auto", True)
    assert "$" not in box.zenify("tune").stdout


def test_short_sessions_get_the_prefix(box):
    tuning.sessions(box)
    found = recommended(box)
    assert arguments(found) == "tune --apply prefix --yes"
    follow(box, found["command"])
    assert recommended(box)["text"].startswith("Change nothing")


def test_the_combined_figure_is_replayed(box):
    for chat in tuning.sessions(box)[:3]:
        long_turn(chat, start=tuning.PREFIX)
    report = box.json("tune")
    auto, prefix, both = (
        figures["carried_tokens"]["before"] - figures["carried_tokens"]["after"]
        for figures in (change(report, "auto"), change(report, "prefix"), report["combined"])
    )
    assert [proposal["name"] for proposal in report["changes"]] == ["auto", "prefix"]
    assert auto < both < auto + prefix
