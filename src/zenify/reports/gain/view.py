"""The gain report as sentences and tables, and as JSON."""

import math
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec import to_builtins

from zenify.core import text
from zenify.core.config import Config
from zenify.history.model import COMPACTION, FOLD, HANDOFF
from zenify.history.selection import History
from zenify.host.settings.setup import Setup
from zenify.reports import wording
from zenify.reports.gain import KINDS, Gain, Saving
from zenify.reports.gain.installation import RECORD
from zenify.reports.gain.outcomes import MARKS, RestartOutcome
from zenify.reports.page import ID_CHARS, Block, Grid, NextStep
from zenify.reports.simulation.scenarios import BUDGET
from zenify.reports.tune.outlook import Outlook

HALF_A_CENT = 0.005
TUNE = "zenify tune", "to see what zenify would save"
TUNE_AGAIN = "zenify tune", "to see what else would save"
NOUNS = {FOLD: "fold", HANDOFF: "hand-off", COMPACTION: "compaction"}
SAME_STEPS = "* assumes that the work took the same steps as it would have without the restart."
LEGEND = (
    "Sizes, times and requests are measured, by Claude Code. ~ is real text, in tokens estimated from its length.\n"
    + SAME_STEPS
)
ASSUMPTIONS = [
    "Without a restart, every request up to the next one would have carried what it dropped. That ends sooner where "
    "Claude Code would have compacted by itself: at the model's default, or where your history shows that it does.",
    "Reading back in is Read of a file that was read or changed before, and zenify's recall, where and digest. "
    "A request that did nothing else is charged whole. Reading through other shell commands is not seen.",
    "A restart pays for writing the new context to the cache, with zenify's record. A fold also pays for "
    "its recorded requests, a compaction for the request that wrote its summary, and a hand-off for the meter's "
    "question: two requests, and a ledger.",
    "A fold that was undone saves until then, and pays for writing the old conversation to the cache again.",
    "Renewals, and notes that no fold used, are a cost, less the rewriting that they spared after a break.",
    "A compaction is credited to zenify only if `zenify auto`, at its budget of that time, brought it forward.",
    "Not priced: what a restart forgot, a question that was answered no, the read-guard's denials, and the lighter "
    "start, since a transcript does not record the sizes of tools that were left out.",
]


def as_json(gain: Gain) -> dict[str, object]:
    return {**to_builtins(gain), **MARKS, "assumptions": ASSUMPTIONS}


def page(gain: Gain, history: History, config: Config, from_install: bool, last: int, details: bool) -> Iterator[Block]:
    filters = wording.filters(history.selection._replace(since=-math.inf) if from_install else history.selection)
    if not (filters or (from_install and gain.installed)):
        filters = ["in all of your history"]
    opening = ", ".join([start(gain), *filters] if from_install else filters)
    answer = f"{happened(gain)}. {verdict(gain)}" if history.works else "no request."
    sums, listed = totals(gain), gain.restarts[-last:]
    yield from (f"{opening[0].upper()}{opening[1:]}: {answer}", sums)
    if details:
        shown = {restart.session for restart in listed}
        yield from (_restarts(listed), LEGEND if listed else "")
        yield wording.sessions(session for session in gain.sessions if session.id in shown)
        yield from ("\n".join(_caveats(gain)), "\n- ".join(["Assumptions", *ASSUMPTIONS]) if listed else "")
    else:
        yield from (restarts_in_brief(listed), " ".join([*([SAME_STEPS] if listed else []), *_caveats(gain)]))
    outlook, *step = ("", *TUNE_AGAIN) if gain.net.count else _outlook(gain, config)
    more = [f"`--last {len(gain.restarts)}` lists every restart."] if len(listed) < len(gain.restarts) else []
    more += ["`--details` has the method."] if listed and not details else []
    yield from (outlook, NextStep(" ".join(more), *step))


def _outlook(gain: Gain, config: Config) -> tuple[str, str, str]:
    """Why there is nothing to credit yet, the command that would change that, and its purpose."""
    setup = Outlook(Setup(Path.cwd()), config)
    if setup.silenced:
        return f"zenify's hooks do not run: {setup.silenced}.", "zenify doctor", "for the remedy"
    if setup.auto and setup.overridden:
        return f"Auto is on, but {setup.overridden}.", "zenify auto", "for the remedy"
    row = setup.automatic if setup.auto else setup.question
    if not row:
        return f"zenify {'restarts no context' if setup.hooks_run else 'is not installed'} here.", *TUNE
    kind, budget = row
    if kind == BUDGET and not budget:
        return "The meter has no token budget, and auto is off.", *TUNE
    largest = f" The largest context was {text.tokens(gain.largest_context)}." if gain.largest_context else ""
    if kind != BUDGET:
        size = (
            text.tokens(budget)
            if budget
            else f"its own budget by cost, about {text.tokens(setup.survey.now.tokens)} here"
        )
        return f"Auto restarts a context at {size}.{largest}", *TUNE_AGAIN
    asks = f"The meter asks at {text.tokens(budget)}, and a /clear after its question is a hand-off.{largest}"
    return asks, "zenify auto on", "to have a context restart by itself"


def _minute(time: str) -> str:
    return time[: len("2026-01-31T12:00")].replace("T", " ")


def start(gain: Gain) -> str:
    if not gain.installed:
        return "With no record of an install"
    if gain.installed_by == RECORD:
        return f"Since the install on {_minute(gain.installed)}"
    return f"Since {_minute(gain.installed)}, when zenify first appears in your transcripts"


def happened(gain: Gain) -> str:
    counts = {kind: sum([restart.kind == kind for restart in gain.restarts]) for kind in KINDS}
    listed = [text.plural(count, NOUNS[kind]) for kind, count in counts.items() if count]
    if not listed:
        return "no fold, hand-off or compaction"
    return f"{', '.join(listed)}, in {text.plural(len(gain.sessions), 'session')}"


def verdict(gain: Gain) -> str:
    net = gain.net
    if not (net.count or net.tokens):
        return "zenify has restarted no context, so there is no saving to count."
    if not net.count:  # a share of a total in which nothing was restarted would say nothing
        amount = _usd(abs(net.usd)) if net.usd else f"{text.tokens(-net.tokens)} carried tokens"
        return f"zenify has restarted no context. Net, it {'saved' if net.usd > 0 else 'cost'} {amount}."
    figures: list[tuple[float, str]] = [
        (net.tokens, f"{text.tokens(abs(net.tokens))} carried tokens{_share(net.tokens, gain.carried_tokens)}")
    ]
    if net.usd and (net.unpriced < net.count or not net.unpriced):
        figures.append((net.usd, f"{_usd(abs(net.usd))}{_share(net.usd, gain.usd)}"))
    verbs = ["lost" if amount < 0 else "saved" for amount, _ in figures]
    sizes = [size for _, size in figures]
    if len(set(verbs)) == 1:
        clause = f"{verbs[0]} {' and '.join(sizes)}"
    else:
        clause = ", but ".join(f"{verb} {size}" for verb, size in zip(verbs, sizes, strict=True))
    return f"Net, zenify {clause}, if the work took the same steps."


def _share(saved: float, real: float) -> str:
    """A saving as a share of what the total would have been without it."""
    return f" ({wording.share(abs(saved), real + saved)})" if real + saved > 0 else ""


def _usd(amount: float) -> str:
    return "under $0.01" if 0 < amount < HALF_A_CENT else wording.usd(amount)


def _net(tokens: int | None, usd: float | None) -> tuple[str, str]:
    if tokens is None:
        return "unknown", "unknown"
    carried = f"lost {text.tokens(-tokens)}" if tokens < 0 else text.tokens(tokens)
    if usd is None:
        return carried, "unpriced"
    dollars = _usd(abs(usd)).replace("under ", "<")
    return carried, f"lost {dollars}" if usd < 0 else dollars


def totals(gain: Gain) -> Grid:
    def row(name: str, saving: Saving) -> tuple[str, ...]:
        carried, usd = _net(saving.tokens, saving.usd if saving.usd or not saving.tokens else None)
        return name, carried, f"{usd} + unpriced" if saving.usd and saving.unpriced else usd

    names = NOUNS | {COMPACTION: "early compaction"}
    rows = [
        row(text.plural(saving.count, names[kind]), saving) for kind, saving in gain.by_kind.items() if saving.count
    ]
    if count := gain.other_notes.count:
        rows.append(row(f"{text.plural(count, 'request')} for unused notes", gain.other_notes))
    if count := gain.renewals.count:
        rows.append(row(f"{text.plural(count, 'renewal')} of the cache", gain.renewals))
    if gain.own_text.tokens:
        rows.append(row("zenify's other text", gain.own_text))
    if rows:
        rows.append(row("net", gain.net))
    if count := gain.not_credited.count:
        rows.append(row(f"not counted: Claude Code's own {text.plural(count, 'compaction')}", gain.not_credited))
    footnote = "*" if gain.restarts else ""
    return Grid(("", f">tokens saved{footnote}", f">cost saved{footnote}"), rows)


def _restarts(listed: list[RestartOutcome]) -> Grid:
    def size(tokens: int | None) -> str:
        return "-" if tokens is None else text.tokens(tokens)

    def row(restart: RestartOutcome) -> tuple[str, ...]:
        noun = "early compaction" if restart.kind == COMPACTION and restart.credited else NOUNS[restart.kind]
        if restart.subagent or restart.undone:
            noun += " (undone)" if restart.undone else " (subagent)"
        when = f"{datetime.fromisoformat(restart.time):%b %d %H:%M}"
        took = "-" if restart.seconds is None else f"{restart.seconds:.1f}s"
        seen = size(restart.before), size(restart.after), took, f"{restart.requests:,}"
        spent = size(restart.read_back_tokens), size(restart.own_tokens)
        return when, restart.session[:ID_CHARS], noun, *seen, *spent, *_net(restart.saved_tokens, restart.saved_usd)

    seen = ">before", ">after", ">took", ">requests\nafter"
    derived = ">read\nback~", ">zenify's\ntext~", ">tokens\nsaved*", ">cost\nsaved*"
    return Grid(("when", "session", "restart", *seen, *derived), list(map(row, listed)))


def restarts_in_brief(listed: list[RestartOutcome]) -> Grid:
    """The columns that fit a narrow screen."""
    rows = [
        (when, session, noun, f"{before} → {after}", usd if usd != "unpriced" else f"{tokens} tokens")
        for when, session, noun, before, after, *_, tokens, usd in _restarts(listed).rows
    ]
    return Grid(("latest", "session", "restart", ">context", ">saved*"), list(rows))


def _caveats(gain: Gain) -> list[str]:
    lines = []
    if count := sum([restart.before is None for restart in gain.restarts]):
        lines.append(
            f"The context before {text.plural(count, 'restart')} is in no transcript, so no saving is counted."
        )
    if count := sum([restart.after is None for restart in gain.restarts]):
        lines.append(f"No request has followed {text.plural(count, 'restart')}, which can save nothing until one does.")
    return [*lines, *wording.unpriced(gain.unpriced_models), *wording.damage(gain.damaged_lines)]
