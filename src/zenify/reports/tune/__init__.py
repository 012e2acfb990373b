"""The tune report and the one recommendation. The report's field names are the keys of `zenify tune --json`."""

from msgspec import Struct, structs

from zenify.core import text
from zenify.reports.simulation import wording
from zenify.reports.simulation.scenarios import TOKENS, USD, Figures
from zenify.reports.simulation.sweep import NEGLIGIBLE_SHARE
from zenify.reports.tune import advice, proposals
from zenify.reports.tune.advice import Advice
from zenify.reports.tune.proposal import Proposal, Recommendation
from zenify.reports.tune.tuner import Tuner

IN_TOKENS = "Most of this use has no price, so savings are given in tokens."


class Tune(Struct):
    sessions: int
    measure: str
    changes: list[Proposal]
    combined: Figures
    advice: list[Advice]
    notes: list[str]
    recommendation: Recommendation
    priced_as: str
    price_list: str  # a sentence that says why the prices are that model's
    baseline_usd: float  # what the history comes to at those prices with no zenify


def report(tuner: Tuner) -> Tune:
    found = advice.find(tuner.works, tuner.setup, tuner.findings.in_plugins)
    changes, obstacles = proposals.find(tuner)
    return Tune(
        sessions=tuner.sessions,
        measure=tuner.measure,
        changes=changes,
        combined=proposals.combined(tuner, changes),
        advice=sorted(found, key=lambda item: -(item.usd if tuner.measure == USD else item.tokens)),
        notes=[*obstacles, *tuner.findings.notes],
        recommendation=recommendation(tuner, (changes, obstacles)),
        priced_as=tuner.priced_as,
        price_list=tuner.price_list,
        baseline_usd=tuner.simulation.figures(tuner.simulation.baseline, tuner.present)[1].before,
    )


def recommendation(tuner: Tuner, offered: tuple[list[Proposal], list[str]] | None = None) -> Recommendation:
    """The one thing to do, which `replay`, `tune`, the dashboard and the doctor all give."""
    changes, obstacles = offered or proposals.find(tuner)
    if not tuner.works:
        return Recommendation(text="There is no history to judge by yet.", measure=tuner.measure)
    best = next((found for found in changes if found.figures.saving(tuner.measure) >= NEGLIGIBLE_SHARE), None)
    found = _of_change(tuner, best) if best else _no_change(tuner)
    caveats = [*found.caveats, *obstacles, *([IN_TOKENS] if tuner.measure == TOKENS else [])]
    words = " ".join([found.text, tuner.price_list, *caveats])
    return structs.replace(found, text=words, measure=tuner.measure, priced_as=tuner.priced_as, caveats=caveats)


def _of_change(tuner: Tuner, best: Proposal) -> Recommendation:
    effect = _effect(best.figures, tuner.measure) + " than with your present setup," * bool(tuner.outlook.automatic)
    return structs.replace(
        best.recommendation,
        name=best.name,
        command=best.command,
        text=f"{best.change[0].upper()}{best.change[1:]}: {effect} over {text.plural(tuner.sessions, 'session')}.",
        saved_share=best.figures.saving(tuner.measure),
    )


def _no_change(tuner: Tuner) -> Recommendation:
    kept, least = tuner.in_force, f"{NEGLIGIBLE_SHARE:.0%}"
    if not kept or kept.saving(tuner.measure) < NEGLIGIBLE_SHARE:
        return Recommendation(text=f"Change nothing: no change that is open to you saves {least} on this history.")
    words = f"Keep {wording.name(kept)} ({_effect(kept, tuner.measure)}): no change saves another {least}."
    return Recommendation(kept, text=words, saved_share=kept.saving(tuner.measure))


def _effect(figures: Figures, measure: str) -> str:
    if measure == USD:
        return f"an estimated {wording.change(figures.usd)} cost"
    return f"an estimated {wording.change(figures.carried_tokens).replace('less', 'fewer')} carried tokens"
