"""The answer in at most 15 lines."""

from collections.abc import Iterator
from datetime import datetime

from zenify.core import text
from zenify.history import projects
from zenify.reports import wording
from zenify.reports.page import ID_CHARS, Block, Grid
from zenify.reports.why import Taker, Why
from zenify.reports.windows import LimitWindow

TITLE_CHARS, PROJECT_CHARS, MODELS = 30, 14, 2  # so that each takes one line of 80 columns
ESTIMATE = "Shares are estimated from API prices. Other devices and claude.ai are not seen."
NO_PLAN = "No plan's limits are known. If you have a plan, type `/znf why` after a reply."


def page(why: Why, now: float) -> Iterator[Block]:
    on_plan = bool(why.limits and why.limits[0].began)
    lines = [_limit(limit, why.runs_out.get(limit.kind), now) for limit in why.limits]
    period = f"since {_when(why.since, now)}" if on_plan else "today"
    if not why.sessions:
        yield "\n".join([*lines, f"This machine has made no request {period}.", ESTIMATE if on_plan else ""]).strip()
        return

    def amount(usd: float) -> str:
        return f"{usd / (why.totals.usd or 1):.0%}" if on_plan else wording.usd(usd)

    def row(taker: Taker) -> tuple[str, ...]:
        session, rebuilds = taker.session, taker.cache_rebuilds
        title = text.shorten(session.title, TITLE_CHARS) or session.id[:ID_CHARS]
        rebuilt = f"{rebuilds}, {amount(taker.cache_rebuild_usd)}" if rebuilds else "-"
        took = f"{taker.share:.0%}" if on_plan else wording.price(session.totals)
        return title, text.shorten(projects.name(session.project), PROJECT_CHARS), took, rebuilt

    if not on_plan:
        lines.append(
            f"Today: {wording.price(why.totals)} at API list prices, for {text.tokens(why.totals.tokens)} tokens."
        )
    heading = f"{text.plural(why.session_count, 'session')} {period}"
    yield "\n".join(lines)
    yield Grid((heading, "project", ">share" if on_plan else ">cost", ">cache rebuilds"), list(map(row, why.sessions)))
    models = ", ".join(
        f"{name.removeprefix('claude-')} {share:.0%}" for name, share in list(why.models.items())[:MODELS]
    )
    lines = [f"Models: {models}." + (f" Subagents: {why.subagent_share:.0%}." if why.subagent_share else "")]
    if why.cache_rebuilds:
        rebuilds = text.plural(why.cache_rebuilds, "cache rebuild")
        lines.append(f"{rebuilds}, where a break had let the cache expire, took {amount(why.cache_rebuild_usd)}.")
    if remedy := why.remedy:
        lines.append(f"Would help most (about {remedy.saved_share:.0%}): {remedy.change}.")
        lines += [f"  {remedy.command}"] if remedy.command else []
    else:
        lines.append("No setting that is open to you would have saved 1%.")
    yield "\n".join([*lines, ESTIMATE if on_plan else "" if why.limits else NO_PLAN]).strip()


def _limit(limit: LimitWindow, runs_out: float | None, now: float) -> str:
    state = f"{int(limit.used_percent)}% at {_when(limit.seen, now)}"
    if limit.reached and limit.used_percent >= 100:
        state = f"reached at {_when(limit.reached, now)}"
    elif runs_out:
        state += f"; runs out {_when(runs_out, now)} at this pace"
    reset = "resets" if now < limit.resets else "was reset"
    return f"{limit.name.capitalize()}: {state}; {reset} {_when(limit.resets, now)}."


def _when(moment: float, now: float) -> str:
    then = datetime.fromtimestamp(moment)
    days = (then.date() - datetime.fromtimestamp(now).date()).days
    return then.strftime("%H:%M" if not days else "%a %H:%M" if -1 <= days < 7 else "%b %d %H:%M")
