"""The view of a PDF: its outline, the text of some pages, or the pages that match."""

import re

from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.peek import outline, patterns
from zenify.peek.budget import characters, printed
from zenify.peek.excerpt import alternate, spread
from zenify.peek.inputs import Input
from zenify.peek.pdf_file import Pdf
from zenify.peek.structure import Definition
from zenify.peek.terms import Query

SAMPLED_PAGES = 40  # without bookmarks, the first words of this many pages are shown
PROBED_PAGES = 5  # if none of these has text, a PDF with bookmarks is taken to be scanned
SNIPPET_CHARS = 160
SCANNED = "No text found: the pages are scanned or drawn. Read shows them as images; searching them takes OCR."


def view(given: Input, query: Query | None, ranges: list[range] | None, budget: int) -> list[str]:
    pdf = Pdf(given.file, given.name)
    heading = f"{given.title}, PDF, {text.plural(pdf.count, 'page')}{', encrypted' * pdf.reader.is_encrypted}"
    numbers = [number for number in range(1, pdf.count + 1) if not ranges or any(number in span for span in ranges)]
    if not numbers:
        raise ZenifyError(f"{pdf.path} has only {text.plural(pdf.count, 'page')}; choose --pages within 1-{pdf.count}")
    room = budget - len(heading) - 1
    if query:
        return [heading, *_matching(pdf, numbers, query, room)]
    return [heading, *(_text(pdf, numbers, room) if ranges else _outline(pdf, numbers, room))]


def _outline(pdf: Pdf, numbers: list[int], budget: int) -> list[str]:
    bookmarks = pdf.bookmarks()
    sample = dict(pdf.pages(spread(numbers)[: PROBED_PAGES if bookmarks else SAMPLED_PAGES]))
    openings = [(number, " ".join(lines[:3])) for number, lines in sorted(sample.items()) if lines]
    marks = bookmarks or [Definition("", "group", words, number, number, number) for number, words in openings]
    caption = f"{'Bookmarks' if bookmarks else 'First words'} by page. Add --pages for the text, or --find to search."
    lines = [caption if openings else _without_text(pdf)]
    if marks:
        lines += outline.entries(marks, budget - characters(lines), lambda mark: _span(mark.first, mark.last))
    return lines


def _without_text(pdf: Pdf) -> str:
    if pdf.failures:
        number, reason = min(pdf.failures.items())
        raise ZenifyError(f"{pdf.path}: page {number} cannot be read: {reason}")
    return SCANNED


def _text(pdf: Pdf, numbers: list[int], budget: int) -> list[str]:
    """The text of the pages in order. Where the budget ends, a line says how to go on."""
    lines: list[str] = []
    for done, (number, page) in enumerate(pdf.pages(numbers), 1):
        remark = "" if page else f": {pdf.failures.get(number, 'no text, perhaps scanned')}"
        page = [f"--- page {number}{remark}", *page]
        onward = [f"... go on with --pages {_spans(numbers[done:])}"] if numbers[done:] else []
        if characters(lines + page + onward) > budget:
            notice = f"... page {number} is cut short; go on with --pages {_spans(numbers[done - 1 :])}"
            notice += "" if lines else f" --budget {characters(page + onward) + 200}"
            return [*printed(lines + page, max(budget - len(notice) - 2, 0)).splitlines(), notice]
        lines += page
    return lines + onward if pdf.has_text else [_without_text(pdf)]


def _matching(pdf: Pdf, numbers: list[int], query: Query, budget: int) -> list[str]:
    """The pages that match, and the lines that do. Each page gets its best line before any gets a second."""
    terms = {term.lower() for term in (*query.terms, query.phrase)}
    needles = [query.pattern] if query.pattern else [re.compile(re.escape(term), re.IGNORECASE) for term in terms]
    searched = {number: _snippets(page, needles) for number, page in pdf.pages(numbers)}
    if not pdf.has_text:
        return [_without_text(pdf)]
    hits = {number: snippets for number, snippets in searched.items() if snippets}
    listed = f"Matches on {text.plural(len(hits), 'page')}: {_spans(list(hits))}"
    lines = [text.shorten(listed if hits else f"No match for {query.phrase}", max(budget // 3, 1))]
    if rest := numbers[len(searched) :]:
        lines.append(f"Out of time; search the rest with --pages {_spans(rest)}")
    if pdf.failures:
        lines.append(text.shorten(f"Unreadable pages: {_spans(list(pdf.failures))}", SNIPPET_CHARS))
    best_first = sorted(hits, key=lambda number: (hits[number][0][0], -len(hits[number])))
    lines += alternate(*([f"page {number}: {snippet}" for _, snippet in hits[number]] for number in best_first))
    return printed(lines, budget).splitlines()


def _snippets(page: list[str], needles: list[re.Pattern[str]]) -> list[tuple[int, str]]:
    """The matching lines, best first: how many terms each lacks, and its text."""
    found = []
    with patterns.time_limit(needles[0]):
        for line in page:
            if offsets := [match.start() for needle in needles if (match := needle.search(line))]:
                start = max(min(offsets) - SNIPPET_CHARS // 2, 0) if len(line) > SNIPPET_CHARS else 0
                snippet = text.shorten(f"…{line[start:]}" if start else line, SNIPPET_CHARS)
                found.append((len(needles) - len(offsets), snippet))
    return sorted(found, key=lambda snippet: snippet[0])


def _span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def _spans(numbers: list[int]) -> str:
    """Ascending pages as `--pages` takes them: 1-3,7."""
    present = set(numbers)
    firsts = [number for number in numbers if number - 1 not in present]
    lasts = [number for number in numbers if number + 1 not in present]
    return ",".join(map(_span, firsts, lasts))
