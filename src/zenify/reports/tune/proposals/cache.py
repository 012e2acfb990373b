"""Proposes the one-hour cache, where rewriting after breaks has cost more than its dearer writes would.

Keeping the five-minute cache warm spares the same rewriting, so the cheaper of the two is advised.
"""

from functools import partial
from itertools import compress

from zenify.core import text
from zenify.host import limits
from zenify.host.settings.edits import SettingsEdit
from zenify.host.transcript import recent
from zenify.install import mod, wiring
from zenify.reports import wording
from zenify.reports.simulation import caching
from zenify.reports.simulation.scenarios import KEEP_WARM, BeforeAfter, Scenario
from zenify.reports.simulation.sweep import NEGLIGIBLE_SHARE
from zenify.reports.tune import tuned
from zenify.reports.tune.proposal import Offer, Proposal
from zenify.reports.tune.proposals import auto
from zenify.reports.tune.tuner import Tuner

NAME = "cache"
_for_an_hour = partial(Scenario.changed_by, change=caching.for_an_hour)


def propose(tuner: Tuner) -> Offer:
    has_it = tuner.setup.value(limits.CACHE_LIFE_KEY) == limits.LONG_CACHE_LIFE and not _variable_against(tuner)
    if has_it or (tuner.latest and tuner.latest.caches_for_an_hour()):
        return Offer()
    spared = 0
    for work in tuner.simulation.works:
        pairs = zip(caching.for_an_hour(work).thread.requests, work.thread.requests, strict=True)
        spared += sum([hour.cache_read > real.cache_read for hour, real in compress(pairs, work.rates)])
    if not spared or (figures := tuner.compare(_for_an_hour(tuner.present))).usd.saved_share < NEGLIGIBLE_SHARE:
        return Offer()
    by_auto = _with_auto(tuner)
    if by_auto and by_auto.saved_share < NEGLIGIBLE_SHARE:
        return Offer(None, [f"A one-hour cache would help, but auto does as well or better: {_both(by_auto)}."])
    if cause := _in_the_way(tuner):
        return Offer(None, [f"A one-hour cache would help, but {cause}."])
    edit = SettingsEdit((limits.CACHE_LIFE_KEY,), limits.LONG_CACHE_LIFE)
    proposal = Proposal(
        NAME,
        figures,
        change=f"keep the cache for an hour, which would have outlasted {text.plural(spared, 'break')}",
        inconvenience="each write to the cache costs more, which is a loss on a day without breaks",
        command=f"{wiring.command_line()} tune --apply {NAME} --yes",
        adjust=_for_an_hour,
        apply=partial(tuned.change_settings, [edit], f"Set {limits.CACHE_LIFE_KEY} to {limits.LONG_CACHE_LIFE}"),
        details=[f"With auto on, the history costs {_both(by_auto)}."] if by_auto else [],
    )
    return Offer(proposal)


def _with_auto(tuner: Tuner) -> BeforeAfter | None:
    """The dollars with the cache kept warm, and with the one-hour cache instead. None if auto cannot keep it warm."""
    outlook, warm = tuner.outlook, tuner.present
    if not (outlook.auto or outlook.overridden):
        warm = auto.following(tuner.options[outlook.default], outlook)(warm)
    return tuner.simulation.figures(warm, _for_an_hour(warm))[1] if KEEP_WARM in warm.savings else None


def _both(usd: BeforeAfter) -> str:
    warm, hour = wording.usd(usd.before), wording.usd(usd.after)
    return f"{warm} with the five-minute cache kept warm, and {hour} with an hour's"


def _in_the_way(tuner: Tuner) -> str:
    if cause := _variable_against(tuner):
        return cause
    if tuner.setup.value(limits.CACHE_LIFE_KEY) is not None:
        return f"{tuner.setup.deciding(limits.CACHE_LIFE_KEY).path} sets {limits.CACHE_LIFE_KEY}"
    if () < recent.host_version() < limits.CACHE_LIFE_SINCE:
        return f"it needs Claude Code {mod.dotted(limits.CACHE_LIFE_SINCE)}"
    return ""


def _variable_against(tuner: Tuner) -> str:
    setup = tuner.setup
    names = [name for name in limits.SHORT_CACHE_SWITCHES if setup.is_on(name)]
    names += [limits.CACHE_LIFE_VARIABLE] if setup.variable(limits.CACHE_LIFE_VARIABLE)[0] == "5m" else []
    return f"{setup.variable(names[0])[1] or 'your environment'} sets {names[0]}" if names else ""
