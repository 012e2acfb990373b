"""The cost report in a few lines. `reports.wording` has the whole tables."""

from zenify.core import text
from zenify.history import projects
from zenify.history.parts import FIXED, UNEXPLAINED
from zenify.reports import wording
from zenify.reports.context.window import ID_CHARS
from zenify.reports.cost import Cost
from zenify.reports.cost.comparison import Comparison
from zenify.reports.sessions import SessionSummary
from zenify.reports.wording import Grid

PARTS, ROWS = 4, 3
TITLE_CHARS, PROJECT_CHARS = 34, 16  # so that a session takes one line of 80 columns
KINDS = {"cache_read": "cache reads", "cache_write": "cache writes", "output": "output", "input": "input"}


def total(cost: Cost) -> str:
    whole = cost.totals
    tokens = f"{text.tokens(whole.tokens)} tokens"
    if not whole.usd:
        return f"{tokens}: {wording.scope(cost)}."
    kinds = sorted(KINDS, key=lambda kind: -cost.usd_by_kind[kind])
    shares = [(KINDS[kind], cost.usd_by_kind[kind] / whole.usd) for kind in kinds]
    spent = ", ".join(f"{name} {share:.0%}" for name, share in shares if round(share, 2))
    subagents = f" Subagents cost {wording.usd(cost.subagents.usd)}." if cost.subagents.usd else ""
    paid = f"{wording.price(whole)} at API list prices"
    return f"{paid}, for {tokens}: {wording.scope(cost)}. Of the cost: {spent}.{subagents}"


def context(cost: Cost) -> str:
    seen = cost.context
    first = f", and a session's first {text.tokens(seen.first_request)}" if seen.first_request else ""
    said = f"The median request carried {text.tokens(seen.median)} tokens{first}."
    if seen.cache_rebuild_usd:
        rebuilds = text.plural(seen.cache_rebuilds, "cache rebuild")
        said += f" {rebuilds} after a break cost {wording.usd(seen.cache_rebuild_usd)} extra."
    return said


def parts(cost: Cost) -> Grid:
    """The parts that were carried most. The shares are of all carried tokens, and the rest is left out."""
    names = {FIXED: f"{FIXED}: what sessions start with"}
    rows = [(names.get(name, name), *figures) for name, *figures in wording.parts(cost).rows if name != UNEXPLAINED]
    return Grid(("carried most, estimated", ">tokens", ">of all", ">cost"), rows[:PARTS])


def dearest(listed: list[SessionSummary]) -> Grid:
    def row(session: SessionSummary) -> tuple[str, ...]:
        about = text.shorten(session.title, TITLE_CHARS), text.shorten(projects.name(session.project), PROJECT_CHARS)
        return session.id[:ID_CHARS], *about, wording.price(session.totals)

    return Grid(("session", "title", "project", ">cost"), list(map(row, listed[:ROWS])))


def growth(earlier: Comparison) -> Grid:
    """What grew most, of any kind."""
    whole = wording.growth(earlier)
    ranked = sorted(zip(earlier.grew, whole.rows, strict=True), key=lambda pair: pair[0].before - pair[0].after)
    return whole._replace(rows=[row for _, row in ranked[:ROWS]])
