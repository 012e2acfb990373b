"""The cost and context reports as sentences and rows of text, the same in the terminal and on the dashboard."""

from collections.abc import Iterable
from typing import NamedTuple

from zenify.core import folders, prices, text
from zenify.history import projects
from zenify.history.parts import UNEXPLAINED
from zenify.reports.context.window import ID_CHARS, Window
from zenify.reports.cost import Cost
from zenify.reports.cost.carry import Carry
from zenify.reports.cost.comparison import Comparison
from zenify.reports.sessions import SessionSummary
from zenify.reports.spend import KINDS, Totals

TITLE_CHARS = 60


class Grid(NamedTuple):
    headings: tuple[str, ...]  # one that starts with `>` is aligned to the right
    rows: list[tuple[str, ...]]


def usd(amount: float) -> str:
    return f"${amount:,.2f}"


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def price(totals: Totals, unrecorded_agents: int = 0) -> str:
    """A cost as text: the dollars that are known, and what they leave out."""
    counts = {"unpriced": totals.unpriced_requests, "unrecorded": unrecorded_agents}
    missing = [word for word, count in counts.items() if count]
    known = totals.usd or totals.unpriced_requests < totals.requests or not missing
    return " + ".join([usd(totals.usd), *missing] if known else missing)


def days(first: str | None, last: str | None) -> str:
    return f"{first}" if first == last else f"{first} to {last}"


def session(summary: SessionSummary) -> str:
    """`1284c080 "Fix the parser" · app (main) · 2026-03-02 to 2026-03-03 · $12.40`, on one printable line."""
    name = (
        f'{summary.id[:ID_CHARS]} "{text.shorten(summary.title, TITLE_CHARS)}"'
        if summary.title
        else summary.id[:ID_CHARS]
    )
    facts = (
        name,
        place(summary),
        days(summary.first_day, summary.last_day),
        price(summary.totals, summary.unrecorded_agents),
    )
    return text.printable(" · ".join(filter(None, facts)))


def place(summary: SessionSummary) -> str:
    return projects.name(summary.project) + (f" ({summary.branch})" if summary.branch else "")


def sessions(listed: Iterable[SessionSummary]) -> Grid:
    def row(summary: SessionSummary) -> tuple[str, ...]:
        about = text.shorten(summary.title, TITLE_CHARS), place(summary), days(summary.first_day, summary.last_day)
        return summary.id[:ID_CHARS], *about, price(summary.totals, summary.unrecorded_agents)

    return Grid(("session", "title", "project", "days", ">cost"), list(map(row, listed)))


def scope(cost: Cost) -> str:
    counts = f"{text.plural(cost.totals.requests, 'request')} in {text.plural(cost.sessions, 'session')}"
    return f"{counts}, {days(cost.first_day, cost.last_day)}"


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


def pricing(cost: Cost) -> list[str]:
    lines = [
        f"API list prices of {cost.prices_date}. With no cache, the same work would cost {usd(cost.uncached_usd)}."
    ]
    return lines + unpriced(cost.unpriced_models) + missing(cost)


def missing(cost: Cost) -> list[str]:
    """Why the totals are too low, where that is known."""
    lines = []
    if count := cost.unrecorded_agents:
        lines.append(f"No usage is recorded for {text.plural(count, 'subagent call')}, so the totals are too low.")
    if count := cost.context.estimated_requests:
        lines.append(
            f"A gateway reported no input for {text.plural(count, 'request')}, so the totals are too low; "
            "the context there is an estimate."
        )
    if count := cost.uncounted_replies:
        lines.append(
            f"A gateway reported no tokens at all for {text.plural(count, 'response')}, which no total counts."
        )
    return lines


def unpriced(models: list[str]) -> list[str]:
    remedy = f"Add [prices.MODEL] to {folders.config_file()}."
    return [f"Unpriced, so left out of the dollars: {', '.join(models)}. {remedy}"] if models else []


def damage(lines: int) -> list[str]:
    return [f"Skipped {text.plural(lines, 'damaged line')}."] if lines else []


def habits(cost: Cost) -> Grid:
    seen, size = cost.context, text.tokens
    extra = "" if cost.unpriced_models else f", {usd(seen.cache_rebuild_usd)} extra"
    rebuilt = f", {size(seen.cache_rebuild_tokens)} tokens{extra}"
    rows = [
        ("per request", f"median {size(seen.median)}, p90 {size(seen.p90)}, p99 {size(seen.p99)}"),
        ("fixed: the first request", f"median {size(seen.first_request)}" if seen.first_request else "not recorded"),
        ("growth per step", f"median {seen.growth_median:,}, mean {seen.growth_mean:,}"),
        (
            "compactions",
            f"{seen.compactions:,}" + (f", of which {text.plural(seen.folds, 'fold')}" if seen.folds else ""),
        ),
        *([("requests for folds", f"{seen.fold_requests:,}, in no line above")] if seen.fold_requests else []),
        ("cache rebuilds after idling", f"{seen.cache_rebuilds:,}{rebuilt if seen.cache_rebuilds else ''}"),
        (
            "only updated the task list",
            f"{text.plural(seen.task_list_requests, 'request')}, {seen.task_list_share:.1%}",
        ),
    ]
    return Grid(("context, in tokens", ""), list(rows))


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


def carry_note(cost: Cost) -> str:
    everything, results = cost.context.carried_tokens, sum(tool.carried_tokens for tool in cost.tools)
    return (
        f"Carried is tokens times the requests they stayed for, estimated. Tool results are "
        f"{share(results, everything)} of all {text.tokens(everything)} carried tokens."
    )


def comparison(cost: Cost, earlier: Comparison) -> str:
    period = f"the period before ({days(earlier.first_day, earlier.last_day)})"
    if not earlier.totals.requests:
        return f"There are no requests in {period} to compare with."
    before, after = earlier.totals, cost.totals
    then, now = (before.usd, after.usd) if earlier.unit == "usd" else (before.tokens, after.tokens)
    amounts = (
        f"{usd(then)} to {usd(now)}" if earlier.unit == "usd" else f"{text.tokens(then)} to {text.tokens(now)} tokens"
    )
    change = f" ({now / then - 1:+.0%})" if then else ""
    partly = f" The history starts on {earlier.history_starts}, so that period may be incomplete."
    return (
        f"Against {period}: {amounts}{change}, {before.requests:,} to {text.plural(after.requests, 'request')}, "
        f"median context {text.tokens(earlier.median_context)} to {text.tokens(cost.context.median)}."
        f"{partly if earlier.history_starts else ''}"
    )


def growth(earlier: Comparison) -> Grid:
    size = usd if earlier.unit == "usd" else text.tokens
    rows = [
        (change.name, change.kind, size(change.before), size(change.after), f"+{size(change.after - change.before)}")
        for change in earlier.grew
    ]
    return Grid(("what grew", "kind", ">before", ">now", ">change"), list(rows))


def groups(noun: str, totals: dict[str, Totals]) -> Grid:
    rows = [
        (name, f"{group.requests:,}", *(text.tokens(getattr(group, kind)) for kind in KINDS), price(group))
        for name, group in totals.items()
    ]
    return Grid((noun, ">requests", *(f">{kind.replace('_', ' ')}" for kind in KINDS), ">cost"), rows)


def accuracy(window: Window) -> str:
    ratio = f"{window.chars_per_token:.2f} characters a token"
    if not window.calibration_gaps:
        return f"{ratio}: the model's usual ratio, as no gap between requests could calibrate it"
    error = "no error bar" if window.error is None else f"median error {window.error:.1%}"
    return f"{ratio}, measured on {text.plural(window.calibration_gaps, 'gap')}; {error}"
