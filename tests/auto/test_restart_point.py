"""The one rule for when to restart."""

import pytest

from zenify.auto.budget import Pace, restart_point
from zenify.core.config import Config
from zenify.core.prices import Prices

FLOOR = 30_000 + 7_273 + 20_000  # the prefix, the record and the catch-up


def point(model="claude-opus-5-6", prefix=30_000, values=None, chosen=0, ceiling=0, **given):
    config = Config()
    config.values.update(values or {})
    return restart_point(
        config, Pace(Prices(config).ratios(model), prefix, **{"for_an_hour": True} | given), chosen, ceiling
    )


@pytest.mark.parametrize(
    ("given", "budget"),
    [
        ({}, 123_000),
        ({"model": "claude-opus-4-8"}, 104_000),
        ({"model": "claude-fable-5-2"}, 150_000),
        ({"model": "an-unpriced-model"}, 123_000),
        ({"prefix": 90_000}, 193_000),
        ({"for_an_hour": False}, 110_000),
        ({"restored_tokens": 10_000}, 141_000),
        ({"values": {"fold.notes": False}}, 120_000),
    ],
)
def test_the_budget_by_cost_follows_the_prices_the_prefix_and_the_caches_life(given, budget):
    assert (point(**given).budget, point(**given).why) == (budget, "cost")


@pytest.mark.parametrize(
    ("chosen", "budget", "why"),
    [(FLOOR + 10_000, FLOOR + 10_000, "chosen"), (FLOOR + 9_999, 123_000, "raised"), (400_000, 400_000, "chosen")],
)
def test_a_chosen_budget_stands_if_it_leaves_room(chosen, budget, why):
    assert (point(chosen=chosen).budget, point(chosen=chosen).why) == (budget, why)


def test_an_agent_that_grows_or_catches_up_faster_gets_room_and_a_slower_one_loses_none():
    assert point(growth_tokens=1, catch_up_tokens=1) == point()
    assert point(catch_up_tokens=45_000).floor == FLOOR + 25_000
    assert point(chosen=FLOOR + 7 * 44_000, growth_tokens=44_000).why == "chosen"
    assert point(chosen=FLOOR + 7 * 44_000 - 1, growth_tokens=44_000).why == "raised"
    assert point(chosen=120_000, growth_tokens=16_000).mid_turn == round(FLOOR + 7 * 16_000, -3)


def test_a_route_that_loses_the_cached_prefix_folds_later():
    assert point(keeps_prefix=False).budget > point().budget


def test_a_fold_comes_early_at_a_break_and_only_a_budget_by_cost_waits_for_one():
    assert (point().break_from, point().mid_turn) == (104_550, 153_750)
    assert (point(chosen=100_000).break_from, point(chosen=100_000).mid_turn) == (85_000, 100_000)
    assert point(chosen=70_000).break_from == FLOOR + 10_000


@pytest.mark.parametrize(("ceiling", "budget"), [(90_000, 90_000), (123_001, 123_000)])
def test_a_smaller_window_comes_first(ceiling, budget):
    assert point(ceiling=ceiling).budget == budget


def test_a_cold_cache_pays_for_a_fold_from_a_quarter_above_the_floor():
    assert (point().floor, point().cold_from) == (FLOOR, 71_591)
    assert point(values={"fold.cold_cache": False}).cold_from == 0
