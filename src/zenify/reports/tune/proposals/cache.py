"""Proposes the one-hour cache, where rewriting after breaks has cost more than its dearer writes would."""

from dataclasses import dataclass

from zenify.core import text
from zenify.host import limits
from zenify.host.settings.edits import SettingsEdit
from zenify.host.transcript import recent
from zenify.install import wiring
from zenify.reports.simulation import pricing
from zenify.reports.simulation.sweep import NEGLIGIBLE_SHARE
from zenify.reports.tune import tuned
from zenify.reports.tune.proposal import Proposal
from zenify.reports.tune.tuner import Scenario, Tuner

NAME = "cache"


@dataclass
class CacheProposal(Proposal):
    def adjust(self, scenario: Scenario) -> Scenario:
        return _for_an_hour(scenario)

    def apply(self, dry_run: bool) -> list[str]:
        edit = SettingsEdit((limits.CACHE_LIFE_KEY,), limits.LONG_CACHE_LIFE)
        return tuned.change_settings([edit], f"Set {limits.CACHE_LIFE_KEY} to {limits.LONG_CACHE_LIFE}", dry_run)


def propose(tuner: Tuner) -> Proposal | None:
    return None if _in_the_way(tuner) else _if_it_pays(tuner)


def obstacles(tuner: Tuner) -> list[str]:
    cause = _in_the_way(tuner)
    return [f"A one-hour cache would help, but {cause}."] if cause and _if_it_pays(tuner) else []


def _if_it_pays(tuner: Tuner) -> Proposal | None:
    latest = tuner.latest.requests if tuner.latest else []
    has_it = tuner.setup.value(limits.CACHE_LIFE_KEY) == limits.LONG_CACHE_LIFE and not _variable_against(tuner)
    if has_it or any(request.write_1h for request in latest):
        return None
    scenario = _for_an_hour(tuner.present)
    spared = sum(
        hour.cache_read > real.cache_read
        for after, before in zip(scenario.works, tuner.works, strict=True)
        if after is not before
        for hour, real, rates in zip(after.thread.requests, before.thread.requests, before.rates, strict=True)
        if rates
    )
    if not spared or (figures := tuner.compare(scenario))[1].saved_share < NEGLIGIBLE_SHARE:
        return None
    return CacheProposal(
        NAME,
        *figures,
        change=f"keep the cache for an hour, which would have outlasted {text.plural(spared, 'break')}",
        inconvenience="each write to the cache costs more, which is a loss on a day without breaks",
        command=f"{wiring.program()} tune --apply {NAME} --yes",
        applicable=True,
    )


def _for_an_hour(scenario: Scenario) -> Scenario:
    return scenario.with_each(pricing.with_hour_cache)


def _in_the_way(tuner: Tuner) -> str:
    if cause := _variable_against(tuner):
        return cause
    if tuner.setup.value(limits.CACHE_LIFE_KEY) is not None:
        return f"{tuner.setup.deciding(limits.CACHE_LIFE_KEY).path} sets {limits.CACHE_LIFE_KEY}"
    if () < recent.host_version() < limits.CACHE_LIFE_SINCE:
        return f"it needs Claude Code {'.'.join(map(str, limits.CACHE_LIFE_SINCE))}"
    return ""


def _variable_against(tuner: Tuner) -> str:
    setup = tuner.setup
    names = [name for name in limits.SHORT_CACHE_SWITCHES if setup.is_on(name)]
    names += [limits.CACHE_LIFE_VARIABLE] if setup.variable(limits.CACHE_LIFE_VARIABLE)[0] == "5m" else []
    return f"{setup.variable(names[0])[1] or 'your environment'} sets {names[0]}" if names else ""
