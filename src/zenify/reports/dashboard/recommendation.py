"""`zenify tune`'s one thing to do, in plain words: with its dollars, its catch, and what it passed over."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.install import mod
from zenify.reports import wording
from zenify.reports.dashboard.markup import pasteable, sentence, tag
from zenify.reports.simulation import wording as sweep_wording
from zenify.reports.simulation.scenarios import AUTO_COMPACT, BUDGET, FOLD, FOLD_BY_COST, USD
from zenify.reports.simulation.sweep import Option
from zenify.reports.tune import Tune
from zenify.reports.tune.outlook import Outlook

FOLDING = "replaces the conversation with your words and the agent's own notes"
WHY = "Each request pays again for all the text before it."
MEANINGS = {
    FOLD: f"{WHY} At that size, zenify's auto folds: it {FOLDING}.",
    FOLD_BY_COST: f"{WHY} At the size that is cheapest for each session, zenify's auto folds: it {FOLDING}.",
    AUTO_COMPACT: f"{WHY} At that size, zenify's auto has Claude Code summarise the conversation.",
    BUDGET: f"{WHY} At that size, zenify asks you whether to /clear, and hands a record to the fresh session.",
}
CHANCE = "So small a lead, or one over so few restarts, depends on where your sessions happened to end."
SHOWN_SHARE = 0.001  # the table's precision


def panel(tuned: Tune, outlook: Outlook) -> Element:
    advice, option = tuned.recommendation, tuned.recommendation.option
    # Why there is no fold gets a paragraph of its own.
    unsaid = next((caveat for caveat in advice.caveats if outlook.no_fold and outlook.no_fold in caveat), "")
    if not (change := next((proposal for proposal in tuned.changes if proposal.name == advice.name), None)):
        said = [sentence(advice.text.replace(unsaid, ""))]
    else:
        plainly, figures = change.plainly or change.change, change.figures
        meaning = MEANINGS.get(option.kind, "") if option and option.restarts else ""
        saved, whole = f"{advice.saved_share:.1%} of the carried tokens", ""
        if advice.measure == USD:
            more = " more" if figures.usd.before < tuned.baseline_usd else ""
            saved = f"{wording.usd(figures.usd.before - figures.usd.after)}{more} ({advice.saved_share:.1%})"
            whole = f" With Claude Code alone they come to {wording.usd(tuned.baseline_usd)}."
        over = f" over {text.plural(tuned.sessions, 'session')}, if the work took the same steps.{whole}"
        caveats = [caveat for caveat in advice.caveats if caveat != unsaid]
        said = [
            tag("p", tag("b", f"{plainly[0].upper()}{plainly[1:]}. "), meaning),
            tag("p", "That would have saved ", tag("b", saved), f"{over} {tuned.price_list}"),
            sentence(" ".join([f"The catch: {change.inconvenience}.", *caveats])),
            pasteable(advice.command, "The recommended command"),
        ]
    if unsaid:
        said.append(sentence(f"A fold is quicker than a summary, and {FOLDING}. {_to_fold(outlook)}"))
    closing = sentence("`zenify tune` ranks every change that is open to you, applies it, and can undo it. ", "p.quiet")
    closing.extend([tag("a", "Why this size?", href="#budgets")] if option and option.restarts else [])
    return tag("aside.advice", tag("h2", "Recommendation"), *said, closing)


def _to_fold(outlook: Outlook) -> str:
    if "notes" in mod.capabilities(version := outlook.survey.host.version):
        return outlook.no_fold and f"It is not open to you, since {outlook.no_fold}."
    return f"Claude Code {mod.dotted(mod.CAPABILITIES['notes'])} or later would fold; you ran {mod.dotted(version)}."


def passed_over(options: list[Option], advised: Option | None, outlook: Outlook) -> Iterator[str]:
    """For each column whose best cell beats the advised one, why it is not advised."""
    for kind, name in sweep_wording.POLICIES.items():
        column = (option for option in options if option.family == kind)
        best = max(column, key=lambda option: option.usd.saved_share)
        if advised and best.usd.saved_share >= advised.usd.saved_share + SHOWN_SHARE:
            where = f"at {text.tokens(best.size)}" if best.size else "by cost"
            why = CHANCE if kind == advised.kind == BUDGET else _objection(best, kind, outlook)
            yield f"The {name} {where} shows {sweep_wording.change(best.usd)}. {why}"


def _objection(option: Option, kind: str, outlook: Outlook) -> str:
    if kind == BUDGET:
        return "That needs a yes from you at every question, and auto asks none."
    if outlook.overridden:
        return f"Auto's budget would not apply, since {outlook.overridden}."
    if kind != outlook.auto_kind:
        return _to_fold(outlook) or "But each summary takes about a minute, and loses your own words."
    if option.size and option.size not in outlook.budgets:
        return "Auto cannot keep that size here: your sessions' start, your window or fold.budget rules it out."
    return CHANCE
