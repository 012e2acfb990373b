"""A text file without `--find`: its outline, or its head and tail when definitions say little about it."""

from itertools import chain, pairwise

from zenify.core import text
from zenify.peek import outline
from zenify.peek.budget import characters
from zenify.peek.document import Document
from zenify.peek.excerpt import Excerpt, Region, spread
from zenify.peek.source import Row, Source, last_line
from zenify.peek.structure import Definition

OUTLINED_SHARE = 1 / 3  # if definitions hold less of the file's lines than this, its text is sampled too
SAMPLES = 9  # lines from between head and tail, by which a time in a log becomes a line number
END_LINES = 40  # of the head and of the tail; more says nothing new about a file's form
LEGEND = "first-last (count): Read with offset=first limit=count"


def view(document: Document, title: str, budget: int) -> list[str]:
    source, definitions = document.source, document.definitions
    count, samples = _survey(source)
    lines = [f"{title}, {text.plural(count, 'line')}"]
    outlined = _describes(definitions, count) and source.size / count < source.whole_line_bytes
    if definitions:
        room = budget - characters([*lines, _caption(len(definitions) - 1, len(definitions))])
        if entries := outline.entries(definitions, room if outlined else room // 2, _span):
            lines += [_caption(len(entries), len(definitions)), *entries]
            if outlined:
                return lines
    return lines + _sampled(source, count, samples, budget - characters(lines))


def _describes(definitions: list[Definition], lines: int) -> bool:
    """Whether the main definitions hold a fair share of the file, and none leaves half of it unexplained."""
    held = reached = 0
    for found in definitions:
        if not found.minor and found.first > reached:
            held, reached = held + found.length, found.last
    firsts = [1, *(found.first for found in definitions), lines]
    return held >= lines * OUTLINED_SHARE and all(below - above <= lines / 2 for above, below in pairwise(firsts))


def _caption(shown: int, total: int) -> str:
    return f"Outline, {LEGEND}" + (f". {shown} of {total} entries; --find reaches the rest" if shown < total else "")


def _span(found: Definition) -> str:
    return f"{found.first}-{found.last} ({found.length})"


def _survey(source: Source) -> tuple[int, list[Row]]:
    """The number of lines, and rows at even distances through the file."""
    offsets = [source.size * step // (SAMPLES + 1) for step in range(1, SAMPLES + 1)]
    samples = []
    for start, line, block in source.blocks():
        for offset in offsets:
            if start <= offset < start + len(block):
                line_start = start + block.rfind(b"\n", 0, offset - start) + 1
                samples.append(source.row(line + block.count(b"\n", 0, offset - start), line_start))
    return last_line(line, block), [row for row in samples if row.opens]


def _sampled(source: Source, count: int, samples: list[Row], budget: int) -> list[str]:
    first, last = source.row(1, 0), source.row(count, source.line_start(source.size - 1))
    head, tail = Region(chain([first], source.lines_after(first))), Region(chain([last], source.lines_before(last)))
    excerpt = Excerpt(source.size, budget)
    excerpt.grow([head, tail], rows=2)
    excerpt.grow([Region(spread(samples))], share=1 / 4)
    excerpt.grow([head, tail], rows=END_LINES if source.size > budget else count, share=1 if first.whole else 1 / 2)
    cut_short = sorted(row for row in excerpt.rows.values() if not row.closes)
    excerpt.grow([Region(source.pieces_after(row)) for row in cut_short[:SAMPLES]])
    return excerpt.lines()
