"""What a saving is measured from: Claude Code with no zenify, which compacts by itself."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.reports.test_gain import boundary, fold, gain, summarise
from tests.reports.test_replay_fold import READ, WRITE, by_cost
from tests.support import history
from tests.support.chat import MODEL, Chat, bash, edit, read
from tests.support.tuning import change

OLD, SMALL = "claude-opus-4-8", "claude-opus-4-5"


def grown(box, peak, model=OLD, **fields):
    chat = Chat(box, **fields).prompt()
    for context in (20_000, *range(peak - 60_000, peak + 1, 20_000)):
        chat.reply(context, bash(), model=model)
    return chat


@pytest.mark.parametrize(
    ("peak", "ran", "runs", "compactions"),
    [
        (367_000, OLD, MODEL, 0),
        (367_001, OLD, MODEL, 1),
        (600_000, OLD, OLD, 0),
        (370_000, MODEL, MODEL, 0),  # it really got so far, before the host noticed
        (167_001, OLD, SMALL, 1),
        (300_000, SMALL, SMALL, 0),  # so it ran with the large window
    ],
)
def test_the_host_compacts_where_that_models_window_ends(box, peak, ran, runs, compactions):
    grown(box, peak, ran)
    report = box.json("replay", "--as", runs)
    assert report["host_compactions"] == compactions
    assert len({option["usd"]["before"] for option in report["sweep"]}) == 1
    assert box.json("replay")["usd"]["before"] == pytest.approx(box.json("cost")["totals"]["usd"])


@pytest.mark.parametrize(
    ("settings", "compactions"), [({}, 1), ({"autoCompactWindow": 700_000}, 0), ({"autoCompactEnabled": False}, 0)]
)
def test_advice_is_against_that_or_the_users_own_larger_window(box, settings, compactions):
    grown(box, 600_000, MODEL)
    box.write(box.settings, json.dumps(settings))
    report = box.json("replay", "--as", MODEL)
    assert report["host_compactions"] == compactions
    assert box.json("tune")["baseline_usd"] == pytest.approx(report["usd"]["before"])


def job(chat, restart=None, requests=150):
    """It grows by 2k a request. With a `restart`, that takes it from 120k back to 30k."""
    context = 20_000
    chat.prompt().reply(0, edit("/a.py"), write=context)
    for _ in range(requests):
        if restart and context >= 120_000:
            restart(chat, context + 2_000)
            context = 30_000
            chat.reply(16_000, bash(), write=14_000)
        else:
            chat.reply(context, bash(), write=2_000)
            context += 2_000
    return chat


def with_requests(chat, before):
    fold(chat.fold_request("notes", before, 700), before).fold_request("restore", 16_000)


@pytest.mark.parametrize("requests", [150, 250])
@pytest.mark.parametrize("restart", [with_requests, summarise])
def test_a_history_that_ran_under_auto_is_replayed_as_if_it_had_not(box, restart, requests):
    box.zenify("auto", "on", "--summary")
    soon = datetime.now(UTC) + timedelta(minutes=1)
    path = job(Chat(box, start=soon), requests=requests).path
    alone = box.json("replay", "--as", MODEL)
    path.unlink()
    job(Chat(box, start=soon), restart, requests)
    report = box.json("replay", "--as", MODEL)
    assert report["own_restarts"] == len(gain(box)["restarts"]) > 2
    for option, expected in zip(report["sweep"], alone["sweep"], strict=True):
        assert (option["usd"], option["restarts"]) == (pytest.approx(expected["usd"]), expected["restarts"])


def test_the_whole_history_costs_the_same_under_any_budget(box):
    job(Chat(box), with_requests)
    figures = set()
    for budget in ("auto", "100k", "300k"):
        box.zenify("auto", "on", "--budget", budget)
        figures.add(box.json("tune")["baseline_usd"])
        in_force = box.json("replay")["in_force"]["usd"]
        assert in_force["after"] < in_force["before"]
    assert len(figures) == 1
    assert change(box.json("tune"), "auto")["usd"]["before"] < figures.pop()
    assert "3 restarts of zenify's taken back" in box.zenify("replay").stdout


def test_nothing_is_read_back_and_an_undone_fold_drops_nothing(box):
    chat = Chat(box).prompt().reply(20_000, read("/a.py", 22_000)).reply(30_000).reply(120_000)
    fold(chat).reply(30_000, read("/a.py", 22_000)).reply(40_000, bash())
    assert box.json("replay")["carried_tokens"]["before"] == pytest.approx(170_000 + 120_000, abs=100)
    boundary(chat, 40_000, "manual").add(history.prompt("znf undo: it is back", origin=None, rowSource="hook"))
    chat.reply(130_000)
    assert box.json("replay")["carried_tokens"]["before"] == pytest.approx(170_000 + 120_000 + 130_000, abs=100)


def test_a_cache_that_was_kept_warm_would_have_expired(box):
    chat = Chat(box).prompt().reply(20_000).reply(50_000).wait(minutes=4).fold_request("warm", 50_000)
    chat.wait(minutes=4).prompt().reply(50_000)
    assert by_cost(box)["usd"]["before"] == pytest.approx(90_000 * READ + 30_000 * WRITE)
