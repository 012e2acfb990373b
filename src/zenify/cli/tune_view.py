"""`zenify tune` in the terminal: the ranking, each change, and the advice."""

from zenify.cli import output, reporting
from zenify.core import text
from zenify.reports import wording
from zenify.reports.simulation import wording as sweep_wording
from zenify.reports.simulation.sweep import USD
from zenify.reports.tune import Combined, Tune, headed
from zenify.reports.tune.proposal import Proposal
from zenify.reports.wording import Grid


def show(report: Tune) -> None:
    scope = (
        f"What each change would have saved on your {text.plural(report.sessions, 'session')}, net of its costs. "
        "These are estimates: the work is taken to go the same way."
    )
    remedies = dict.fromkeys(f"- {advice.remedy}" for advice in report.advice)
    said = report.recommendation.text
    reporting.show(
        scope if report.changes else "",
        _ranking(report),
        *map(describe, report.changes),
        *(proposal.footnote() for proposal in report.changes),
        _advice(report),
        "\n".join(remedies),
        "\n".join(note for note in report.notes if note not in said),
        headed(said),
    )
    if report.recommendation.command:
        output.say(f"\n  {report.recommendation.command}")


def _ranking(report: Tune) -> Grid:
    def row(name: str, figures: Proposal | Combined) -> tuple[str, ...]:
        dollars = sweep_wording.change(figures.usd), wording.usd(figures.usd.before - figures.usd.after)
        return name, sweep_wording.change(figures.carried_tokens), *(dollars if report.measure == USD else ())

    rows = [row(proposal.name, proposal) for proposal in report.changes]
    if len(rows) > 1:
        rows.append(row("together", report.combined))
    return Grid(("change", ">carried tokens", *((">cost", ">saved") if report.measure == USD else ())), rows)


def describe(proposal: Proposal) -> str:
    lines = [*proposal.details(), f"The catch: {proposal.inconvenience}."]
    return "\n  ".join([f"{proposal.name}: {proposal.change}.", *lines])


def _advice(report: Tune) -> Grid:
    headings = ("what only you can change, and the most it saves", ">tokens", ">cost")
    rows = [(advice.subject, text.tokens(advice.tokens), wording.usd(advice.usd)) for advice in report.advice]
    columns = 3 if report.measure == USD else 2
    return Grid(headings[:columns], [row[:columns] for row in rows])
