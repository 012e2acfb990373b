"""The one recommendation, for each way that a user can be set up."""

import json

import pytest

from tests.support import tuning
from tests.support.chat import Chat, bash, edit
from tests.support.tuning import change, follow, long_turn
from zenify.reports.simulation.scenarios import FOLD, BeforeAfter
from zenify.reports.simulation.sweep import Option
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
    assert (arguments(first), "not installed" in first["text"]) == ("install --auto", True)
    assert (first["option"]["kind"], first["file"], first["lines"]) == ("fold_by_cost", None, [])
    assert f"\n  {first['command']}\n" in box.zenify("replay", env={"COLUMNS": "40"}).stdout
    follow(box, first["command"])
    then = recommended(box)
    assert (then["command"], then["text"].startswith("Keep auto at the cheapest size")) == ("", True)
    assert "fold by cost *" in box.zenify("replay").stdout


def test_an_installed_user_turns_it_on_and_one_who_has_moves_it(box):
    long_turn(Chat(box))
    box.zenify("install")
    off = recommended(box)
    assert arguments(off) == "auto on"
    box.zenify("auto", "on", "--budget", "333000")
    assert arguments(recommended(box)) == "auto on --budget auto"
    box.zenify("auto", "on", "--summary")
    moved = recommended(box)
    assert (moved["option"]["kind"], arguments(moved)) == ("auto_compact", "auto on --summary --budget auto")
    assert json.loads("".join(moved["lines"])) == {"autoCompactWindow": moved["option"]["size"] + 33_000}
    assert "instead of at 333k" in moved["text"]
    assert 0 < moved["saved_share"] < off["saved_share"]
    follow(box, moved["command"])
    assert recommended(box)["text"].startswith("Keep auto-compact at")


def test_a_fixed_size_is_offered_only_where_it_is_clearly_better(box):
    chat = Chat(box).prompt()
    for number in range(200):  # it comes to grow fast, by text that the mod does not measure
        chat.reply(20_000 + 4_000 * number + 12_000 * max(number - 70, 0), edit("/a.py"))
        if number == 70:
            assert arguments(recommended(box)) == "install --auto", "a few folds say too little"
    found, sweep = recommended(box), box.json("replay", "--as", "opus-5-6")["sweep"]
    (by_cost,) = [row["usd"] for row in sweep if row["kind"] == "fold_by_cost"]
    assert arguments(found) == f"install --auto --budget {found['option']['size']}"
    assert found["saved_share"] > 1 - by_cost["after"] / by_cost["before"] + 0.02
    follow(box, found["command"])
    assert recommended(box)["text"].startswith(f"Keep auto at {found['option']['size'] // 1000}k")


@pytest.mark.parametrize("by", ["the user's window", "fold.budget"])
def test_a_budget_that_something_else_decides_is_not_offered_for_ever(box, by):
    long_turn(Chat(box), start=50_000)
    if by == "fold.budget":
        box.zenify("config", "set", "fold.budget", "300000")
    else:
        box.write(box.settings, '{"autoCompactWindow": 153000}')
    found = recommended(box)
    assert found["option"]["size"] == (300_000 if by == "fold.budget" else 120_000)
    follow(box, found["command"] or "true")
    assert recommended(box)["text"].startswith("Keep auto")


def test_a_host_that_cannot_ask_for_notes_is_judged_by_its_summary(box):
    long_turn(Chat(box, version="2.1.330"))
    found = recommended(box)
    assert (found["option"]["kind"], "cannot ask for a fold's notes" in found["text"]) == ("auto_compact", True)
    assert recommended(box, env={"ZENIFY_FOLD_NOTES": "0"})["option"]["kind"] == "fold_by_cost"
    follow(box, found["command"])
    assert recommended(box)["command"] == ""


def test_why_there_is_no_fold_is_said_once(box):
    long_turn(Chat(box, version="2.1.213"))
    box.zenify("install", "--auto", "--budget", "333000")
    found = recommended(box)
    assert arguments(found) == "auto on --budget auto"
    assert found["text"].count("which cannot fold") == 1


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
        Option(BeforeAfter(100, 50), BeforeAfter(100, usd), FOLD, size, restarts, cuts=0)
        for size, usd, restarts in ((100_000, 50, 9), (150_000, 50.5, 5), (200_000, usd_with_fewest, 2))
    ]
    assert best(folds).size == chosen


def test_no_budget_that_would_be_raised(box):
    long_turn(Chat(box), start=90_000)
    assert recommended(box)["option"]["mean_budget"] >= box.json("auto")["smallest_budget"] > 120_000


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
    assert max(auto, prefix) < both != auto + prefix
