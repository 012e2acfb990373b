"""The cost report as sentences and tables, as JSON, and as CSV."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from msgspec import structs, to_builtins

from zenify.core import prices, text
from zenify.history import projects
from zenify.history.parts import FIXED, UNEXPLAINED
from zenify.reports import spend, wording
from zenify.reports.cost import TOP_ROWS, Cost
from zenify.reports.cost.carry import Carry
from zenify.reports.cost.comparison import Comparison, Growth
from zenify.reports.page import ID_CHARS, Block, Grid, NextStep
from zenify.reports.sessions import SessionSummary
from zenify.reports.spend import KINDS, Totals
from zenify.reports.windows import BlockUse
from zenify.reports.wording import price, share, usd

PERIODS = ("day", "week", "month", "block")
BRIEF_PARTS, BRIEF_ROWS = 4, 3
TITLE_CHARS, PROJECT_CHARS = 34, 16  # so that a session takes one line of 80 columns
KIND_NAMES = {"cache_read": "cache reads", "cache_write": "cache writes", "output": "output", "input": "input"}
SESSION_FIELDS = tuple(name for name in SessionSummary.__struct_fields__ if name not in ("id", "totals"))
MORE_FIELDS = {"session": SESSION_FIELDS, "block": BlockUse.__struct_fields__}
FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet would run such a cell
BLOCK_NOTE = "A block with a share is the plan's own window, as last seen. The others are guessed from your requests."
REGIONAL = "A regional endpoint costs a tenth more. That is in these dollars, and not in Claude Code's own figure."
NEXT = "zenify tune", "to see what would lower it"


def brief(cost: Cost, by: str | None, top: int | None) -> Iterator[Block]:
    """The total, where most of it went, and whatever makes it wrong."""
    compared = [_comparison(cost, cost.previous)] if cost.previous else []
    yield "\n".join([*_only_session(cost), _total(cost), *compared])
    if by:
        yield from _breakdown(cost, by, top)
    else:
        yield from (_usual_context(cost), _carried_most(cost))
        if cost.previous and cost.previous.grew:
            most = sorted(cost.previous.grew, key=lambda growth: growth.before - growth.after)
            yield _growth(most[:BRIEF_ROWS], cost.previous.unit)
        elif cost.sessions > 1:
            yield _dearest(cost.dearest[:BRIEF_ROWS])
    yield " ".join([*wording.unpriced(cost.unpriced_models), *missing(cost), *wording.damage(cost.damaged_lines)])
    yield NextStep("`--details` has every table.", *NEXT)


def details(cost: Cost, by: str | None, top: int | None) -> Iterator[Block]:
    yield from ("\n".join([scope(cost), *_only_session(cost)]), kinds(cost))
    yield "\n".join([price_list(cost), *wording.unpriced(cost.unpriced_models), *missing(cost)])
    if cost.previous:
        yield from (_comparison(cost, cost.previous), _growth(cost.previous.grew, cost.previous.unit))
    if by:
        yield from _breakdown(cost, by, top)
    else:
        yield wording.sessions(cost.dearest if cost.sessions > 1 else ())
        yield from (habits(cost), parts(cost, top or TOP_ROWS), carry("tool", cost.tools[: top or TOP_ROWS], cost))
        yield from (carry("file", cost.files, cost), carry("command", cost.commands, cost), _carry_note(cost))
    yield from wording.damage(cost.damaged_lines)
    yield NextStep("", *NEXT)


def as_json(cost: Cost, by: str, top: int | None) -> Any:
    fields = {name: value for name, value in structs.asdict(cost).items() if name not in ("cells", "blocks", "dearest")}
    return to_builtins({**fields, "by": by, "rows": _rows(cost, by, top)})


def as_csv(cost: Cost, by: str, top: int | None) -> list[list[object]]:
    columns = Carry.__struct_fields__[1:] if by in ("tool", "part") else Totals.__struct_fields__
    rows = [list(map(_cell, row.values())) for row in _rows(cost, by, top)]
    return [[by, *columns, *MORE_FIELDS.get(by, ())], *rows]


def _rows(cost: Cost, by: str, top: int | None) -> list[dict[str, object]]:
    fields = structs.asdict
    if by in ("tool", "part"):
        return [fields(item) for item in (cost.tools if by == "tool" else cost.parts)[:top]]
    if by == "session":
        return [
            {"name": session.id, **fields(session.totals), **{name: getattr(session, name) for name in SESSION_FIELDS}}
            for session in cost.dearest
        ]
    return [
        {"name": name, **fields(totals), **(fields(cost.blocks[name]) if by == "block" else {})}
        for name, totals in _groups(cost, by, top)
    ]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if value.lstrip().startswith(FORMULA_STARTS) else "") + text.printable(value)
    return f"{value:.6f}" if isinstance(value, float) else value


def _groups(cost: Cost, by: str, top: int | None) -> list[tuple[str, Totals]]:
    """The `top` dearest periods, projects or models. Periods are in the calendar's order."""
    dearest = list(spend.grouped(cost.cells, attrgetter(by)).items())[:top]
    return sorted(dearest) if by in PERIODS else dearest


def _breakdown(cost: Cost, by: str, top: int | None) -> list[Block]:
    if by in ("tool", "part"):
        return [carry("tool", cost.tools[:top], cost) if by == "tool" else parts(cost, top), _carry_note(cost)]
    if by == "session":
        return [wording.sessions(cost.dearest)]
    groups = _groups(cost, by, top)
    if by == "block" and any(cost.blocks[name] != BlockUse() for name, _ in groups):
        marked = [
            (name, f"{group.requests:,}", text.tokens(group.tokens), price(group), _plan_used(cost.blocks[name]))
            for name, group in groups
        ]
        return [Grid((by, ">requests", ">tokens", ">cost", "plan used"), list(marked)), BLOCK_NOTE]
    rows = [
        (name, f"{group.requests:,}", *(text.tokens(getattr(group, kind)) for kind in KINDS), price(group))
        for name, group in groups
    ]
    return [Grid((by, ">requests", *(f">{kind.replace('_', ' ')}" for kind in KINDS), ">cost"), rows)]


def _plan_used(block: BlockUse) -> str:
    used = [] if block.used_percent is None else [f"{block.used_percent:.0f}%"]
    return ", ".join([*used, f"hit the {block.limit_reached}"] if block.limit_reached else used)


def _only_session(cost: Cost) -> list[str]:
    return [wording.session(cost.dearest[0])] if cost.sessions == 1 else []


def _total(cost: Cost) -> str:
    whole = cost.totals
    tokens = f"{text.tokens(whole.tokens)} tokens"
    if not whole.usd:
        return f"{tokens}: {scope(cost)}."
    ranked = sorted(KIND_NAMES, key=lambda kind: -cost.usd_by_kind[kind])
    shares = [(KIND_NAMES[kind], cost.usd_by_kind[kind] / whole.usd) for kind in ranked]
    spent = ", ".join(f"{name} {part:.0%}" for name, part in shares if round(part, 2))
    subagents = f" Subagents cost {usd(cost.subagents.usd)}." if cost.subagents.usd else ""
    paid = f"{price(whole)} at API list prices"
    return f"{paid}, for {tokens}: {scope(cost)}. Of the cost: {spent}.{subagents}"


def _usual_context(cost: Cost) -> str:
    seen = cost.context
    first = f", and a session's first {text.tokens(seen.first_request)}" if seen.first_request else ""
    said = f"The median request carried {text.tokens(seen.median)} tokens{first}."
    if seen.cache_rebuild_usd:
        rebuilds = text.plural(seen.cache_rebuilds, "cache rebuild")
        said += f" {rebuilds} after a break cost {usd(seen.cache_rebuild_usd)} extra."
    if seen.renewals:
        said += f" {text.plural(seen.renewals, 'renewal')} of the cache cost {usd(seen.renewal_usd)}."
    return said


def _carried_most(cost: Cost) -> Grid:
    """The parts that were carried most. The shares are of all carried tokens, and the rest is left out."""
    names = {FIXED: f"{FIXED}: what sessions start with"}
    rows = [(names.get(name, name), *figures) for name, *figures in parts(cost).rows if name != UNEXPLAINED]
    return Grid(("carried most, estimated", ">tokens", ">of all", ">cost"), rows[:BRIEF_PARTS])


def _dearest(listed: list[SessionSummary]) -> Grid:
    def row(session: SessionSummary) -> tuple[str, ...]:
        about = text.shorten(session.title, TITLE_CHARS), text.shorten(projects.name(session.project), PROJECT_CHARS)
        return session.id[:ID_CHARS], *about, price(session.totals)

    return Grid(("session", "title", "project", ">cost"), list(map(row, listed)))


def scope(cost: Cost) -> str:
    counts = f"{text.plural(cost.totals.requests, 'request')} in {text.plural(cost.sessions, 'session')}"
    return f"{counts}, {wording.days(cost.first_day, cost.last_day)}"


def kinds(cost: Cost) -> Grid:
    whole = cost.totals

    def row(name: str, tokens: int, amount: float, priced: str = "") -> tuple[str, ...]:
        priced = priced or (usd(amount) if whole.unpriced_requests < whole.requests else "unpriced")
        return name, f"{tokens:,}", share(tokens, whole.tokens), priced, share(amount, whole.usd)

    rows = [row(kind.replace("_", " "), getattr(whole, kind), cost.usd_by_kind[kind]) for kind in KINDS]
    if whole.web_searches:
        fees = whole.web_searches * prices.WEB_SEARCH_USD
        rows.append((f"web searches: {whole.web_searches:,}", "", "", usd(fees), share(fees, whole.usd)))
    lacking = cost.unrecorded_agents
    sums = ("total", whole, lacking), ("  main agent", cost.main, 0), ("  subagents", cost.subagents, lacking)
    rows += [row(name, part.tokens, part.usd, price(part, unrecorded)) for name, part, unrecorded in sums]
    return Grid(("", ">tokens", ">share", ">cost", ">share"), rows)


def price_list(cost: Cost) -> str:
    return f"API list prices of {cost.prices_date}. With no cache, the same work would cost {usd(cost.uncached_usd)}."


def missing(cost: Cost) -> list[str]:
    """Why the totals are too low, or differ from the host's, where that is known."""
    lines = [REGIONAL] if cost.regional else []
    if count := cost.unrecorded_agents:
        lines.append(f"No usage is recorded for {text.plural(count, 'subagent call')}, so the totals are too low.")
    if count := cost.context.estimated_requests:
        effect = "so the totals are too low; the context there is an estimate"
        lines.append(f"A gateway reported no input for {text.plural(count, 'request')}, {effect}.")
    if count := cost.uncounted_replies:
        lines.append(f"A gateway reported no tokens at all for {text.plural(count, 'response')}, which nothing counts.")
    return lines


def habits(cost: Cost) -> Grid:
    seen, size = cost.context, text.tokens
    extra = "" if cost.unpriced_models else f", {usd(seen.cache_rebuild_usd)} extra"
    rebuilt = f", {size(seen.cache_rebuild_tokens)} tokens{extra}"
    folds = f", of which {text.plural(seen.folds, 'fold')}" if seen.folds else ""
    rows = {
        "per request": f"median {size(seen.median)}, p90 {size(seen.p90)}, p99 {size(seen.p99)}",
        "fixed: the first request": f"median {size(seen.first_request)}" if seen.first_request else "not recorded",
        "growth per step": f"median {seen.growth_median:,}, mean {seen.growth_mean:,}",
        "compactions": f"{seen.compactions:,}{folds}",
        "requests for folds": f"{seen.fold_requests:,}, in no line above" if seen.fold_requests else "",
        "renewals of the cache": f"{seen.renewals:,}, {usd(seen.renewal_usd)}" if seen.renewals else "",
        "cache rebuilds after idling": f"{seen.cache_rebuilds:,}{rebuilt if seen.cache_rebuilds else ''}",
        "only updated the task list": f"{text.plural(seen.task_list_requests, 'request')}, {seen.task_list_share:.1%}",
    }
    return Grid(("context, in tokens", ""), [(name, words) for name, words in rows.items() if words])


def carry(noun: str, carried: list[Carry], cost: Cost) -> Grid:
    rows = [(item.name, f"{item.results:,}", text.tokens(item.tokens), *_carried(item, cost)) for item in carried]
    return Grid((noun, ">results", ">tokens", ">carried", ">share", ">cost"), list(rows))


def parts(cost: Cost, top: int | None = None) -> Grid:
    """All of the context. Past the `top` largest, the named parts share one row."""
    named = [part for part in cost.parts if part.name != UNEXPLAINED]
    shown, rest = named[:top], named[top:] if top else []
    if len(rest) > 1:
        totals = sum([part.carried_tokens for part in rest]), sum([part.usd for part in rest])
        rest = [Carry(f"{len(rest)} smaller parts", 0, 0, *totals)]
    listed = [*shown, *rest, *(part for part in cost.parts if part.name == UNEXPLAINED)]
    rows = [(part.name, *_carried(part, cost)) for part in listed]
    return Grid(("part of the context", ">carried", ">share", ">cost"), list(rows))


def _carried(item: Carry, cost: Cost) -> tuple[str, str, str]:
    priced = usd(item.usd) if cost.totals.unpriced_requests < cost.totals.requests else "unpriced"
    return text.tokens(item.carried_tokens), share(item.carried_tokens, cost.context.carried_tokens), priced


def _carry_note(cost: Cost) -> str:
    everything, results = cost.context.carried_tokens, sum(tool.carried_tokens for tool in cost.tools)
    return (
        f"Carried is tokens times the requests they stayed for, estimated. Tool results are "
        f"{share(results, everything)} of all {text.tokens(everything)} carried tokens."
    )


def _comparison(cost: Cost, earlier: Comparison) -> str:
    period = f"the period before ({wording.days(earlier.first_day, earlier.last_day)})"
    if not earlier.totals.requests:
        return f"There are no requests in {period} to compare with."
    before, after = earlier.totals, cost.totals
    then, now = (before.usd, after.usd) if earlier.unit == "usd" else (before.tokens, after.tokens)
    size, unit = (usd, "") if earlier.unit == "usd" else (text.tokens, " tokens")
    change = f" ({now / then - 1:+.0%})" if then else ""
    partly = f" The history starts on {earlier.history_starts}, so that period may be incomplete."
    return (
        f"Against {period}: {size(then)} to {size(now)}{unit}{change}, "
        f"{before.requests:,} to {text.plural(after.requests, 'request')}, "
        f"median context {text.tokens(earlier.median_context)} to {text.tokens(cost.context.median)}."
        f"{partly if earlier.history_starts else ''}"
    )


def _growth(grew: list[Growth], unit: str) -> Grid:
    size = usd if unit == "usd" else text.tokens
    rows = [
        (change.name, change.kind, size(change.before), size(change.after), f"+{size(change.after - change.before)}")
        for change in grew
    ]
    return Grid(("what grew", "kind", ">before", ">now", ">change"), list(rows))
