"""Each restart that is zenify's doing. Those that lost are in view, with the reason."""

from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.history import parts
from zenify.history.selection import CountedWork
from zenify.reports.dashboard.markup import disclosure, table, tag
from zenify.reports.dashboard.session_cards import spoken, title
from zenify.reports.gain import Gain, outcomes
from zenify.reports.gain import view as gain_view
from zenify.reports.gain.outcomes import RestartOutcome
from zenify.reports.page import Grid

LOSSES, LATEST = 8, 200


def listed(report: Gain, works: list[CountedWork]) -> list[Element]:
    titles = {session.id: title(session) for session in report.sessions}

    def drawn(restarts: list[RestartOutcome]) -> Element:
        rows = [
            (titles[restart.session], when, *rest)
            for restart, (when, _, *rest) in zip(restarts, gain_view.restarts_in_brief(restarts).rows, strict=True)
        ]
        grid = table(Grid(("session", "when", "restart", ">context", ">saved*"), list(rows)))
        for restart, row in zip(restarts, grid.iterfind("table/tbody/tr"), strict=True):
            if reason := " ".join([*_why_it_lost(restart), *_why_it_grew(restart, works)]):
                row[0].append(tag("small.quiet.reason", reason))
        return grid

    ours = [restart for restart in report.restarts if restart.credited]
    losses = sorted([restart for restart in ours if _saved(restart) < 0], key=_saved)
    worst = f", the worst {LOSSES} here" if len(losses) > LOSSES else ""
    shown = [tag("h3", f"{len(losses):,} of {text.plural(len(ours), 'restart')} cost more than was saved{worst}")]
    every = "Every restart" if len(ours) <= LATEST else f"The latest {LATEST} restarts"
    return [*([*shown, drawn(losses[:LOSSES])] if losses else []), disclosure(every, drawn(ours[::-1][:LATEST]))]


def _saved(restart: RestartOutcome) -> float:
    return restart.saved_usd or restart.saved_tokens or 0


def _why_it_lost(restart: RestartOutcome) -> list[str]:
    if _saved(restart) >= 0:
        return []
    if restart.undone:
        return ["You undid it."]
    if not restart.requests:
        return ["No request has followed it."]
    read = f", and {text.tokens(restart.read_back_tokens)} was read back in" if restart.read_back_tokens else ""
    return [f"{text.plural(restart.requests, 'request')} followed, too few to repay it{read}."]


def _why_it_grew(restart: RestartOutcome, works: list[CountedWork]) -> list[str]:
    if not (restart.before and restart.after and restart.after > restart.before):
        return []
    threads = (work.thread for work in works if work.session == restart.session)
    thread, place = next(
        (thread, found.place)
        for thread in threads
        for found in thread.restarts
        if outcomes.local(found.time) == restart.time
    )
    ((name, tokens),) = parts.entering(thread, place).most_common(1)
    return [f"The context grew, since the next request came with {text.tokens(tokens)} of {spoken(name)}."]
