"""The one thing to do, as `zenify tune` gives it: with its dollars, its catch, and the prices it was judged at."""

from xml.etree.ElementTree import Element

from zenify.reports import wording
from zenify.reports.dashboard.markup import pasteable, sentence, tag
from zenify.reports.simulation import scenarios
from zenify.reports.tune import Tune

AUTO = "Auto restarts a session's context by itself at a budget, so that later requests stop paying for old text."
MEANINGS = {
    scenarios.FOLD: f"{AUTO} A fold does that with a record of the conversation and the agent's own notes.",
    scenarios.FOLD_BY_COST: f"{AUTO} By cost, each session gets the budget that is cheapest for it. A fold does the "
    "restart, with a record of the conversation and the agent's own notes.",
    scenarios.AUTO_COMPACT: AUTO,
    scenarios.BUDGET: "Past its budget, zenify asks you whether to /clear, and hands a record to the fresh session.",
}


def panel(tuned: Tune) -> Element:
    advice = tuned.recommendation
    change = next((proposal for proposal in tuned.changes if proposal.name == advice.name), None)
    worth: list[Element | str] = []
    if (figures := change.figures if change else advice.option) and advice.measure == scenarios.USD:
        saved, whole = wording.usd(figures.usd.before - figures.usd.after), wording.usd(tuned.baseline_usd)
        further = " more" if change and figures.usd.before < tuned.baseline_usd else ""
        opening = f"At those prices your whole history would cost {whole} with Claude Code alone. This would save "
        worth += opening, tag("b", saved), f"{further}, if the work took the same steps."
    meaning = MEANINGS.get(advice.option.kind, "") if advice.option else ""
    more = "`zenify tune` ranks every change that is open to you, applies it, and can undo it."
    return tag(
        "aside.advice",
        tag("h2", "Recommendation"),
        sentence(advice.text),
        *([tag("p", *worth)] if worth else []),
        *([tag("p", f"The catch: {change.inconvenience}.")] if change else []),
        *([pasteable(advice.command, "The recommended command")] if advice.command else []),
        sentence(f"{meaning} {more}".strip(), "p.quiet"),
    )
