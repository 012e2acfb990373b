"""The tune report and the one recommendation. The report's field names are the keys of `zenify tune --json`."""

import json
import os
from pathlib import Path

from msgspec import Struct

from zenify.core import folders, text
from zenify.core.config import Config
from zenify.core.host import limits
from zenify.history.selection import History
from zenify.reports.replay import Recommendation, wording
from zenify.reports.replay.sweep import (
    AUTO_COMPACT,
    BUDGET,
    BUDGET_KEY,
    NEGLIGIBLE_SHARE,
    TOKENS,
    USD,
    BeforeAfter,
    Option,
)
from zenify.reports.tune import advice, budget
from zenify.reports.tune.advice import Advice
from zenify.reports.tune.proposals import Proposal
from zenify.reports.tune.tuner import Tuner
from zenify.wiring import auto

IN_TOKENS = "Most of this use has no price, so it is judged by tokens."


class Combined(Struct):
    carried_tokens: BeforeAfter
    usd: BeforeAfter


class Tune(Struct):
    sessions: int
    measure: str
    changes: list[Proposal]
    combined: Combined
    advice: list[Advice]
    notes: list[str]
    recommendation: Recommendation


def report(tuner: Tuner) -> Tune:
    found = advice.find(tuner.works, tuner.setup, tuner.findings.in_plugins)
    return Tune(
        sessions=tuner.sessions,
        measure=tuner.measure,
        changes=tuner.proposals,
        combined=Combined(*tuner.combined(tuner.proposals)),
        advice=sorted(found, key=lambda one: -(one.usd if tuner.measure == USD else one.tokens)),
        notes=[*tuner.obstacles(), *tuner.findings.notes],
        recommendation=recommendation(tuner),
    )


def recommend(history: History, config: Config, folder: Path | None = None) -> Recommendation:
    """The one thing to do, which `replay`, `tune`, the dashboard and the doctor all give."""
    return recommendation(Tuner(history, config, folder or Path.cwd()))


def recommendation(tuner: Tuner) -> Recommendation:
    if not tuner.works:
        return Recommendation(None, None, [], text="There is no history to judge by yet.", measure=tuner.measure)
    context = [*tuner.obstacles(), *[IN_TOKENS] * (tuner.measure == TOKENS)]
    best = next((one for one in tuner.proposals if one.saving(tuner.measure) >= NEGLIGIBLE_SHARE), None)
    if best is None:
        return _no_change(tuner, context)
    effect = _effect(best, tuner.measure) + (" than with your present setup," if tuner.automatic else "")
    sentence = f"{best.change[0].upper()}{best.change[1:]}: {effect} over {text.plural(tuner.sessions, 'session')}."
    if best.option and not (tuner.standing.hooks_run or tuner.standing.silenced):
        context.insert(0, "zenify is not installed here yet.")
    if best.option and best.option.kind == AUTO_COMPACT:
        context.insert(0, f"That is with Claude Code's summary, since {tuner.standing.no_fold}.")
    file, lines = _setting(best.option, budget.overriding(tuner.config, BUDGET_KEY))
    words = " ".join([sentence, *context])
    return Recommendation(
        best.option, file, lines, best.name, best.command, words, tuner.measure, best.saving(tuner.measure)
    )


def _no_change(tuner: Tuner, context: list[str]) -> Recommendation:
    kept, least = tuner.in_force, f"{NEGLIGIBLE_SHARE:.0%}"
    if not kept or tuner.saving(kept) < NEGLIGIBLE_SHARE:
        words = " ".join([f"Change nothing: no change that is open to you saves {least} on this history.", *context])
        return Recommendation(None, None, [], text=words, measure=tuner.measure)
    sentence = f"Keep {wording.name(kept)} ({_effect(kept, tuner.measure)}): no change saves another {least}."
    words = " ".join([sentence, *context])
    return Recommendation(kept, None, [], text=words, measure=tuner.measure, saved_share=tuner.saving(kept))


def _effect(figures: Proposal | Option, measure: str) -> str:
    if measure == USD:
        return f"an estimated {wording.change(figures.usd)} cost"
    return f"an estimated {wording.change(figures.carried_tokens).replace('less', 'fewer')} carried tokens"


def _setting(option: Option | None, source: str) -> tuple[str | None, list[str]]:
    if option is None:
        return None, []
    if option.kind == BUDGET and source in os.environ:
        return "your environment", [f"export {source}={option.size}"]
    if option.kind == BUDGET:
        return folders.config_file(), ["[meter]", f"context_tokens = {option.size}"]
    return str(auto.settings_file()), json.dumps(limits.compact_at(option.size), indent=2).splitlines()
