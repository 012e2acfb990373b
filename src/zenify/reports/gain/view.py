"""The gain report as sentences and tables, and as JSON."""

import math
from collections.abc import Iterator
from datetime import datetime

from msgspec import to_builtins

from zenify.core import text
from zenify.history.model import COMPACTION, FOLD, HANDOFF
from zenify.history.selection import History
from zenify.reports import wording
from zenify.reports.gain import KINDS, Gain, Saving
from zenify.reports.gain.installation import RECORD
from zenify.reports.gain.outcomes import MARKS, RestartOutcome
from zenify.reports.page import ID_CHARS, Block, Grid, NextStep

HALF_A_CENT = 0.005
TUNE = "zenify tune", "to see what else would save"
DOCTOR = "zenify doctor", "to see whether zenify is running, and when it restarts a context"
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


def page(gain: Gain, history: History, from_install: bool, last: int, details: bool) -> Iterator[Block]:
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
    more = [f"`--last {len(gain.restarts)}` lists every restart."] if len(listed) < len(gain.restarts) else []
    more += ["`--details` has the method."] if listed and not details else []
    if gain.largest_context and not gain.net.count:
        more.insert(0, f"The largest context was {text.tokens(gain.largest_context)}.")
    yield NextStep(" ".join(more), *(TUNE if gain.net.count else DOCTOR))


def start(gain: Gain) -> str:
    if not gain.installed:
        return "With no record of an install"
    minute = f"{datetime.fromisoformat(gain.installed):%Y-%m-%d %H:%M}"
    if gain.installed_by == RECORD:
        return f"Since the install on {minute}"
    return f"Since {minute}, when zenify first appears in your transcripts"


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
    tokens = f"{text.tokens(abs(net.tokens))} carried tokens{_share(net.tokens, gain.carried_tokens)}"
    clause = f"{'lost' if net.tokens < 0 else 'saved'} {tokens}"
    if net.usd and (net.unpriced < net.count or not net.unpriced):
        link = " and" if (net.usd < 0) == (net.tokens < 0) else ", but lost" if net.usd < 0 else ", but saved"
        clause += f"{link} {_usd(abs(net.usd))}{_share(net.usd, gain.usd)}"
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
    counted = [(names[kind], "", saving) for kind, saving in gain.by_kind.items()]
    counted += [("request", " for unused notes", gain.other_notes), ("renewal", " of the cache", gain.renewals)]
    rows = [row(text.plural(saving.count, noun) + rest, saving) for noun, rest, saving in counted if saving.count]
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
        lines.append(f"The context before {text.plural(count, 'restart')} is in no transcript, so no saving is known.")
    if count := sum([restart.after is None for restart in gain.restarts]):
        lines.append(f"No request has followed {text.plural(count, 'restart')}, which can save nothing until one does.")
    return [*lines, *wording.unpriced(gain.unpriced_models), *wording.damage(gain.damaged_lines)]
