"""The tune report and the one recommendation. The report's field names are the keys of `zenify tune --json`."""

from pathlib import Path

from msgspec import Struct, structs, to_builtins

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

IN_TOKENS = "Most of this use has no price, so savings are given in tokens."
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
    priced_as: str = ""
    price_list: str = ""  # a sentence that says why the prices are that model's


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
        priced_as=tuner.priced_as,
        price_list=tuner.price_list,
    )


def as_json(tune: Tune) -> dict[str, object]:
    changes = [
        own | {key: empty for key, empty in KEYS_OF_EVERY_CHANGE.items() if key not in own}
        for own in to_builtins(tune.changes)
    ]
    return {**to_builtins(tune), "changes": changes}


def recommend(history: History, config: Config, folder: Path | None = None) -> Recommendation:
    """The one thing to do, which `replay`, `tune`, the dashboard and the doctor all give."""
    return recommendation(Tuner(history, config, folder or Path.cwd(), advice_only=True))


def recommendation(tuner: Tuner) -> Recommendation:
    return _recommendation(tuner, proposals.find(tuner))


def _recommendation(tuner: Tuner, changes: list[Proposal]) -> Recommendation:
    if not tuner.works:
        return Recommendation(None, None, [], text="There is no history to judge by yet.", measure=tuner.measure)
    best = next((proposal for proposal in changes if proposal.saving(tuner.measure) >= NEGLIGIBLE_SHARE), None)
    found = _of_change(tuner, best) if best else _no_change(tuner)
    caveats = [*found.caveats, *proposals.obstacles(tuner), *([IN_TOKENS] if tuner.measure == TOKENS else [])]
    words = " ".join([found.text, tuner.price_list, *caveats])
    return structs.replace(found, text=words, measure=tuner.measure, priced_as=tuner.priced_as, caveats=caveats)


def _of_change(tuner: Tuner, best: Proposal) -> Recommendation:
    effect = _effect(best, tuner.measure) + (" than with your present setup," if tuner.automatic else "")
    own = best.recommendation(tuner)
    return structs.replace(
        own,
        name=best.name,
        command=best.command,
        text=f"{best.change[0].upper()}{best.change[1:]}: {effect} over {text.plural(tuner.sessions, 'session')}.",
        saved_share=best.saving(tuner.measure),
        caveats=[own.text] if own.text else [],
    )


def _no_change(tuner: Tuner) -> Recommendation:
    kept, least = tuner.in_force, f"{NEGLIGIBLE_SHARE:.0%}"
    if not kept or tuner.saving(kept) < NEGLIGIBLE_SHARE:
        words = f"Change nothing: no change that is open to you saves {least} on this history."
        return Recommendation(None, None, [], text=words)
    words = f"Keep {wording.name(kept)} ({_effect(kept, tuner.measure)}): no change saves another {least}."
    return Recommendation(kept, None, [], text=words, saved_share=tuner.saving(kept))


def _effect(figures: Proposal | Option, measure: str) -> str:
    if measure == USD:
        return f"an estimated {wording.change(figures.usd)} cost"
    return f"an estimated {wording.change(figures.carried_tokens).replace('less', 'fewer')} carried tokens"


def headed(recommended: str) -> str:
    return f"Recommendation: {recommended[:1].lower()}{recommended[1:]}"
