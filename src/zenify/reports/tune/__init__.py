"""The tune report and the one recommendation. The report's field names are the keys of `zenify tune --json`."""

from pathlib import Path

from msgspec import Struct, to_builtins

from zenify.core import text
from zenify.core.config import Config
from zenify.history.selection import History
from zenify.reports.simulation import wording
from zenify.reports.simulation.sweep import (
    NEGLIGIBLE_SHARE,
    TOKENS,
    USD,
    BeforeAfter,
    Option,
)
from zenify.reports.tune import advice, proposals
from zenify.reports.tune.advice import Advice
from zenify.reports.tune.proposal import Proposal, Recommendation
from zenify.reports.tune.tuner import Tuner

IN_TOKENS = "Most of this use has no price, so it is judged by tokens."
# Scripts may expect these keys in every change's JSON, though each belongs to one kind. A new kind adds none here.
KEYS_OF_EVERY_CHANGE: dict[str, object] = {
    "option": None,
    "keeps_summary": False,
    "image_tokens": 0,
    "unused": [],
    "first_request": None,
    "first_request_chars_saved": 0,
}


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
    changes = proposals.find(tuner)
    return Tune(
        sessions=tuner.sessions,
        measure=tuner.measure,
        changes=changes,
        combined=Combined(*proposals.combined(tuner, changes)),
        advice=sorted(found, key=lambda item: -(item.usd if tuner.measure == USD else item.tokens)),
        notes=[*proposals.obstacles(tuner), *tuner.findings.notes],
        recommendation=_recommendation(tuner, changes),
    )


def as_json(tune: Tune) -> dict[str, object]:
    changes = [
        own | {key: empty for key, empty in KEYS_OF_EVERY_CHANGE.items() if key not in own}
        for own in to_builtins(tune.changes)
    ]
    return {**to_builtins(tune), "changes": changes}


def recommend(history: History, config: Config, folder: Path | None = None) -> Recommendation:
    """The one thing to do, which `replay`, `tune`, the dashboard and the doctor all give."""
    return recommendation(Tuner(history, config, folder or Path.cwd()))


def recommendation(tuner: Tuner) -> Recommendation:
    return _recommendation(tuner, proposals.find(tuner))


def _recommendation(tuner: Tuner, changes: list[Proposal]) -> Recommendation:
    if not tuner.works:
        return Recommendation(None, None, [], text="There is no history to judge by yet.", measure=tuner.measure)
    context = proposals.obstacles(tuner)
    if tuner.measure == TOKENS:
        context.append(IN_TOKENS)
    best = next((proposal for proposal in changes if proposal.saving(tuner.measure) >= NEGLIGIBLE_SHARE), None)
    if best is None:
        return _no_change(tuner, context)
    effect = _effect(best, tuner.measure) + (" than with your present setup," if tuner.automatic else "")
    sentence = f"{best.change[0].upper()}{best.change[1:]}: {effect} over {text.plural(tuner.sessions, 'session')}."
    own = best.recommendation(tuner)
    words = " ".join(filter(None, [sentence, own.text, *context]))
    return Recommendation(
        own.option, own.file, own.lines, best.name, best.command, words, tuner.measure, best.saving(tuner.measure)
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


def headed(recommended: str) -> str:
    return f"Recommendation: {recommended[:1].lower()}{recommended[1:]}"
