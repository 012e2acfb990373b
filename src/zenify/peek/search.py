"""A text file with `--find`: definitions first, then mentions, each as large as the budget allows."""

from collections.abc import Iterator
from itertools import chain, islice

from zenify.core import text
from zenify.peek import logs, matches, overview, patterns, terms
from zenify.peek.document import Document
from zenify.peek.excerpt import ALL, Excerpt, Region, alternate, spread
from zenify.peek.source import SourceRow
from zenify.peek.structure import Definition

HEAD_LINES = 12  # enough for a signature and what the body sets out to do
CONTEXT_LINES = 2  # on each side of a mention
LEAST_WINDOW_CHARS, MOST_WINDOW_CHARS = 360, 1_500  # of a long line, around a match
WHOLE_ENTRIES = 2  # this many of a log's best matches get their whole entry before the rest get a line
MATCH_CHARS = 20  # about the least a match takes to print, which bounds how many are worth keeping
PATTERN_SIGNS = (".*", ".+", "\\", "[", "^", "$")
NAMED, SIMILAR, MENTIONED = range(3)


def view(document: Document, title: str, query: terms.Query, budget: int) -> list[str]:
    most = budget // MATCH_CHARS + 1
    source = document.source
    found = patterns.search(source, query.pattern, most) if query.pattern else matches.search(source, query, most)
    fits = {} if query.pattern else terms.fits(document.definitions, query)
    if not found.matches and not fits:
        notice = f"No match for {text.shorten(query.phrase, 60)}"
        if not query.pattern and any(sign in query.phrase for sign in PATTERN_SIGNS):
            notice += ". For a pattern, use --regex"
        return [notice, *overview.view(document, title, min(budget - len(notice) - 1, budget // 4))]

    counts = ", ".join(f"{term} {count:,}" for term, count in found.counts.items())
    matched = f"; matches: {counts}" if found.matches else ""  # a qualified name such as `Cache.get` has none
    heading = text.shorten(f"{title}, {text.plural(found.lines, 'line')}{matched}", budget // 5 + 1)
    each = budget // (2 * len(found.matches) + 1)
    source.window_chars = min(max(each, LEAST_WINDOW_CHARS), MOST_WINDOW_CHARS, budget // 2)
    best = {term: definition for definition, (_, held) in reversed(fits.items()) for term in held}.values()
    regions = {
        definition: Region(_definition_rows(document, definition), NAMED if fit.named else SIMILAR)
        for rank, (definition, (fit, _)) in enumerate(fits.items())
        if rank < most or definition in best
    }
    leaders = [region for definition, region in regions.items() if definition in best]
    answered = any(fit.named and fit.major for fit, _ in fits.values())
    headers = {definition.first for definition in regions if document.row(definition.first).whole}
    nearby: dict[tuple[int, int], matches.Match] = {}  # the best match's window shows those beside it
    for match in found.matches:
        nearby.setdefault((match.line, match.offset // (source.window_chars // 4 + 1)), match)
    others = [match for match in nearby.values() if match.line not in headers]
    in_log = document.reads_as_log
    mentions = [_mention(document, match, not answered, in_log) for match in others[:most]]
    excerpt = Excerpt(source.size, budget - len(heading) - 1, document.place)
    if in_log and not leaders:
        excerpt.grow(mentions[: len(query.terms) + 1], rows=1, share=1 / 2)
        best_rows = [source.row(match.line, match.offset) for match in others[:WHOLE_ENTRIES]]
        for row in (row for row in best_rows if row.whole):  # one traceback tells more than the first lines of fifty
            excerpt.grow([Region(logs.entry(source, row, document.stamped), MENTIONED)], share=1 / 2)
    _share_out(excerpt, leaders, list(regions.values()), mentions, len(query.terms))
    return [heading, *excerpt.lines()]


def _share_out(
    excerpt: Excerpt, leaders: list[Region], definitions: list[Region], mentions: list[Region], term_count: int
) -> None:
    """The order in which the budget is spent. `leaders` holds the best definition for each term.

    Definitions with the very name come first, and leave a tenth so that the rest can be seen to exist. Similar names
    and mentions then get a line each before any of them grows, and the last pass spends whatever is left.
    """
    named = [region for region in definitions if region.section == NAMED]
    similar = [region for region in definitions if region.section == SIMILAR]
    excerpt.grow(leaders, rows=1)
    excerpt.grow(leaders, rows=HEAD_LINES)
    excerpt.grow(named, rows=1)
    excerpt.grow(mentions[: term_count + 1], rows=1, share=1 / 2)
    excerpt.grow(named, rows=HEAD_LINES, share=0.9)
    excerpt.grow(named, share=0.9)
    excerpt.grow(similar, rows=1, share=1 / 2)
    excerpt.grow(similar[:3], rows=HEAD_LINES, share=1 / 2)
    excerpt.grow(leaders, share=1 / 2)
    excerpt.grow(mentions[:3], rows=1 + 2 * CONTEXT_LINES, share=1 / 4)
    excerpt.grow(mentions, rows=1, share=1 / 2 if definitions else 0.9)
    excerpt.grow(named)
    excerpt.grow(similar, rows=HEAD_LINES, share=1 / 2)
    excerpt.grow(mentions, rows=1)
    excerpt.grow(definitions + mentions)


def _definition_rows(document: Document, definition: Definition) -> Iterator[SourceRow]:
    """A definition's rows, in the order that they are wanted.

    Its head and its comments come first. Its members' first lines come next, so that a large member does not hide the
    others.
    """
    body = range(definition.first, definition.last + 1)
    yield from map(document.row, body[:HEAD_LINES])
    yield from map(document.row, reversed(range(definition.lead, definition.first)))
    yield from map(document.row, body[HEAD_LINES : 2 * HEAD_LINES])
    yield from (document.row(member.first) for member in spread(definition.members) if not member.minor)
    yield from map(document.row, body[2 * HEAD_LINES :])


def _mention(document: Document, match: matches.Match, widen: bool, in_log: bool) -> Region:
    """The match and its surroundings; with `widen`, outwards to the ends of the definition around it.

    In a log, what follows a line is its consequence, and goes on for as long as there is room.
    """
    source = document.source
    row = source.row(match.line, match.offset)
    if not row.whole:
        return Region([row], MENTIONED)
    below = above = CONTEXT_LINES
    if widen and (around := document.around(match.line)):
        below, above = max(around.last - match.line, below), max(match.line - around.first, above)
    below = ALL if in_log else below
    context = alternate(islice(source.lines_after(row), below), islice(source.lines_before(row), above))
    return Region(chain([row], context), MENTIONED)
