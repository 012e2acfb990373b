"""A text file without `--find`: its outline, or its head and tail when definitions say little about it."""

from itertools import chain, islice, starmap

from zenify.core import text
from zenify.peek import json_shape, logs, outline
from zenify.peek.budget import characters
from zenify.peek.document import Document
from zenify.peek.excerpt import Excerpt, Region, spread
from zenify.peek.source import Source, last_line

SAMPLES = 9  # lines from between head and tail, by which a time in a log becomes a line number
ALERTS = 30  # a log's rarest FATAL and ERROR messages
END_LINES = 40  # the most lines of the head and of the tail; more says nothing new about a file's form
WINDOWS = 24  # the most long lines that share a view
LABEL_CHARS = 60  # the most that a window takes beside its text
LEGEND = "first-last (count): Read with offset=first limit=count"
_SPAN = "{0.first}-{0.last} ({0.length})".format

Samples = list[tuple[int, int]]  # each line's number and offset


def view(document: Document, title: str, budget: int) -> list[str]:
    source, definitions = document.source, document.definitions
    alerts = logs.Alerts()
    may_alert = document.reads_as_log or document.suffix in (".jsonl", ".ndjson")
    count, samples = _survey(source, alerts if may_alert else None)
    lines = [f"{title}, {text.plural(count, 'line')}"]
    minified = source.size / count >= source.whole_line_bytes
    if minified and (shape := json_shape.view(source, (budget - characters(lines)) * 3 // 4)):
        lines += shape
    elif definitions:
        outlined = document.is_outlined and not minified
        room = budget - characters([*lines, _caption(document, len(definitions) - 1)])
        if entries := outline.entries(definitions, room if outlined else room // 2, _SPAN):
            lines += [_caption(document, len(entries)), *entries]
            if outlined:
                return lines
    if characters(caption := alerts.caption()) <= (budget - characters(lines)) // 4 and source.size > budget:
        lines += caption
    return lines + _sampled(document, count, samples, alerts, budget - characters(lines))


def _caption(document: Document, shown: int) -> str:
    legend, total = LEGEND if document.readable else "first-last (count) of its lines", len(document.definitions)
    return f"Outline, {legend}" + (f". {shown} of {total} entries; --find reaches the rest" if shown < total else "")


def _survey(source: Source, alerts: logs.Alerts | None) -> tuple[int, Samples]:
    """The number of lines, and the starts of lines at even distances through the file."""
    offsets = [source.size * step // (SAMPLES + 1) for step in range(1, SAMPLES + 1)]
    samples = []
    for start, line, block in source.blocks():
        if alerts:
            alerts.add(start, line, block)
        for offset in offsets:
            if start <= offset < start + len(block) and (above := block.rfind(b"\n", 0, offset - start) + 1):
                samples.append((line + block.count(b"\n", 0, above), start + above))
    return last_line(line, block), samples


def _sampled(document: Document, count: int, samples: Samples, alerts: logs.Alerts, budget: int) -> list[str]:
    source = document.source
    source.window_chars = budget // min(count, WINDOWS) - LABEL_CHARS
    first, last = source.row(1, 0), source.row(count, source.line_start(source.size - 1))
    head, tail = Region(chain([first], source.lines_after(first))), Region(chain([last], source.lines_before(last)))
    excerpt = Excerpt(source.size, budget)
    excerpt.grow([head, tail], rows=2)
    rare = list(islice(alerts.rows(source), ALERTS))
    excerpt.grow([Region([row]) for row in rare], rows=1, share=1 / 2)
    excerpt.grow([Region(logs.entry(source, row, document.stamped)) for row in rare[:3]], share=1 / 3)
    excerpt.grow([Region(starmap(source.row, spread(samples)))], share=1 / 4)
    excerpt.grow([head, tail], rows=END_LINES if source.size > budget else count)
    return excerpt.lines()
