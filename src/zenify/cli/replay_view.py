"""The replay report as text and JSON."""

import msgspec

from zenify.cli import output, reporting
from zenify.reports.replay import Replay
from zenify.reports.replay import wording as words


def print_json(report: Replay) -> None:
    output.print_json({**msgspec.to_builtins(report), "assumptions": [*words.ASSUMPTIONS, words.FOLD_NOTE]})


def print_text(report: Replay, details: bool) -> None:
    notes = "\n".join(words.notes(report))
    if details:
        assumptions = "\n- ".join(["Assumptions", *words.ASSUMPTIONS])
        tables = words.sweep(report), words.FOLD_NOTE, words.caps(report), words.scope(report), words.outcome(report)
        reporting.show(words.covered(report), *tables, notes, assumptions, words.recommendation(report))
    else:
        reporting.show(words.covered(report), words.best_of_each(report), notes, words.recommendation(report))
    more = "" if details else "`--details` has every size, and the assumptions."
    if report.recommendation.command:
        reporting.end(f"{more} `zenify tune` ranks your other changes.", report.recommendation.command)
    else:
        reporting.end(more, "zenify tune", "to weigh your other changes")
