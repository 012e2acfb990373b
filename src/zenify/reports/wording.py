"""The cost and context reports as sentences and rows of text, the same in the terminal and on the dashboard."""

from typing import NamedTuple

from zenify.core import folders, text
from zenify.reports.context.window import Window
from zenify.reports.cost import Cost
from zenify.reports.cost.carry import Carry
from zenify.reports.spend import KINDS, Totals


class Grid(NamedTuple):
    headings: tuple[str, ...]  # one that starts with `>` is aligned to the right
    rows: list[tuple[str, ...]]


def usd(amount: float) -> str:
    return f"${amount:,.2f}"


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def price(totals: Totals) -> str:
    if not totals.unpriced_requests:
        return usd(totals.usd)
    return "unpriced" if totals.unpriced_requests == totals.requests else f"{usd(totals.usd)} + unpriced"


def scope(cost: Cost) -> str:
    days = cost.first_day if cost.first_day == cost.last_day else f"{cost.first_day} to {cost.last_day}"
    return f"{text.plural(cost.totals.requests, 'request')} in {text.plural(cost.sessions, 'session')}, {days}"


def kinds(cost: Cost) -> Grid:
    whole = cost.totals

    def row(name: str, tokens: int, amount: float, priced: str = "") -> tuple[str, ...]:
        priced = priced or (usd(amount) if whole.unpriced_requests < whole.requests else "unpriced")
        return name, f"{tokens:,}", share(tokens, whole.tokens), priced, share(amount, whole.usd)

    rows = [row(kind.replace("_", " "), getattr(whole, kind), cost.usd_by_kind[kind]) for kind in KINDS]
    parts = {"total": whole, "  main agent": cost.main, "  subagents": cost.subagents}
    rows += [row(name, part.tokens, part.usd, price(part)) for name, part in parts.items()]
    return Grid(("", ">tokens", ">share", ">cost", ">share"), rows)


def pricing(cost: Cost) -> list[str]:
    lines = [
        f"API list prices of {cost.prices_date}. With no cache, the same work would cost {usd(cost.uncached_usd)}."
    ]
    return lines + unpriced(cost.unpriced_models)


def unpriced(models: list[str]) -> list[str]:
    remedy = f"Add [prices.MODEL] to {folders.config_file()}."
    return [f"Unpriced, so left out of the dollars: {', '.join(models)}. {remedy}"] if models else []


def damage(lines: int) -> list[str]:
    return [f"Skipped {text.plural(lines, 'damaged line')}."] if lines else []


def habits(cost: Cost) -> Grid:
    seen, size = cost.context, text.tokens
    rebuilt = f", {size(seen.cache_rebuild_tokens)} tokens, {usd(seen.cache_rebuild_usd)} extra"
    rows = [
        ("per request", f"median {size(seen.median)}, p90 {size(seen.p90)}, p99 {size(seen.p99)}"),
        ("fixed: the first request", f"median {size(seen.first_request)}"),
        ("growth per step", f"median {seen.growth_median:,}, mean {seen.growth_mean:,}"),
        ("compactions", f"{seen.compactions:,}"),
        ("cache rebuilds after idling", f"{seen.cache_rebuilds:,}{rebuilt if seen.cache_rebuilds else ''}"),
        (
            "only updated the task list",
            f"{text.plural(seen.task_list_requests, 'request')}, {seen.task_list_share:.1%}",
        ),
    ]
    return Grid(("context, in tokens", ""), list(rows))


def carry(noun: str, carried: list[Carry], cost: Cost) -> Grid:
    def row(one: Carry) -> tuple[str, ...]:
        sizes = text.tokens(one.tokens), text.tokens(one.carried_tokens)
        priced = usd(one.usd) if cost.totals.unpriced_requests < cost.totals.requests else "unpriced"
        return one.name, f"{one.results:,}", *sizes, share(one.carried_tokens, cost.context.carried_tokens), priced

    return Grid((noun, ">results", ">tokens", ">carried", ">share", ">cost"), list(map(row, carried)))


def carry_note(cost: Cost) -> str:
    everything, results = cost.context.carried_tokens, sum(tool.carried_tokens for tool in cost.tools)
    return (
        f"Carried is a result's tokens times the requests it stayed for, estimated. Tool results are "
        f"{share(results, everything)} of all {text.tokens(everything)} carried tokens; the rest is the fixed part, "
        "prompts and the model's own output."
    )


def groups(noun: str, totals: dict[str, Totals]) -> Grid:
    rows = [
        (name, f"{one.requests:,}", *(text.tokens(getattr(one, kind)) for kind in KINDS), price(one))
        for name, one in totals.items()
    ]
    return Grid((noun, ">requests", *(f">{kind.replace('_', ' ')}" for kind in KINDS), ">cost"), rows)


def accuracy(window: Window) -> str:
    ratio = f"{window.chars_per_token:.2f} characters a token"
    if not window.calibration_gaps:
        return f"{ratio}: the model's usual ratio, as no gap between requests could calibrate it"
    error = "no error bar" if window.error is None else f"median error {window.error:.1%}"
    return f"{ratio}, measured on {text.plural(window.calibration_gaps, 'gap')}; {error}"
