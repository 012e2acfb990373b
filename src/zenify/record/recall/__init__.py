"""Recall finds anything from before a restart in the transcripts, by words or by reference. It stores nothing."""

import heapq
import re

from zenify.core.errors import ZenifyError
from zenify.core.text import plural
from zenify.host.session_finder import FoundSession
from zenify.record import quoting
from zenify.record.recall import items, passages
from zenify.record.recall.items import OPENING, Item

BUDGET_CHARS = 4_000
PAGE_BUDGET_CHARS = 12_000  # well under the size at which the host would move our output to a file
LEAST_BUDGET_CHARS = 300
PASSAGE_CHARS = 700
SHOWN_PASSAGES = 12
PAGE_LINE_CHARS = 130  # the most that the line about the next page takes, without the program's name

Ranked = tuple[tuple[float, ...], int, Item, str]  # its rank, its place among the matches, the item and the passage


def search(sessions: list[FoundSession], terms: list[str], budget: int) -> str:
    """List the passages that hold all the terms, or else the most of them. Definitions come first, then the newest."""
    best = _best(sessions, query := passages.RecallQuery(terms, every_word=True), budget)
    if query.needles[1:] and not any(rank[0] >= len(query.needles) for rank, *_ in best):
        best = _best(sessions, query := passages.RecallQuery(terms, every_word=False), budget)
    if not best:
        asked = quoting.one_line(" ".join(terms), 80)
        raise ZenifyError(f"nothing in {plural(len(sessions), 'session')} holds {asked!r}; try fewer words")
    shown: dict[str, str] = {}
    for _, _, item, words in sorted(best, reverse=True):
        shown.setdefault(" ".join(words.split()), f"--- {item.label(len(sessions) > 1)}\n{_inert(words)}")
    advice = "Give a reference for the whole item."
    kept = quoting.fitting(list(shown.values())[:SHOWN_PASSAGES], budget - len(OPENING) - len(advice) - 40)
    head = f"{OPENING} {len(kept)} of {'over ' if query.is_everywhere else ''}{query.matches:,} items. {advice}"
    return "\n".join([head, *kept] if kept else [head, *shown.values()])[:budget]


def _best(sessions: list[FoundSession], query: passages.RecallQuery, budget: int) -> list[Ranked]:
    best: list[Ranked] = []
    for item in items.every(sessions, query.may_be_on):
        if found := query.best_in(item, min(PASSAGE_CHARS, budget // 3)):
            entry = (found.rank, query.matches, item._replace(text=""), found.words)
            (heapq.heappush if len(best) < SHOWN_PASSAGES * 4 else heapq.heappushpop)(best, entry)
    return best


def fetch(sessions: list[FoundSession], reference: str, page: int, budget: int, page_option: str = "--page") -> str:
    item = items.named(sessions, reference)
    if item is None:
        raise ZenifyError(f"{plural(len(sessions), 'session')} searched, and no item is {reference}")
    head = f"{OPENING}\n--- {item.label(len(sessions) > 1)}"
    pages = _pages(_inert(item.text) or "(no text)", max(budget - len(head) - PAGE_LINE_CHARS, 1))
    if page > len(pages):
        raise ZenifyError(f"{reference} has {plural(len(pages), 'page')}")
    end = [f"Page {page} of {len(pages)}."] if pages[1:] else []
    if page < len(pages):
        end += [f"For the next, add {page_option} {page + 1}."]
    elif following := items.prompt_after(item):
        end += [f"The user's next message is {following}."]
    return "\n".join([head, pages[page - 1], *([f"({' '.join(end)})"] if end else [])])[:budget]


def _inert(words: str) -> str:
    return re.sub(r"(?m)^(?=--- \[)", "> ", quoting.inert(words))


def _pages(words: str, characters: int) -> list[str]:
    """Split a text into pages. A page ends at the end of a line, if there is one in its second half."""
    pages, start = [], 0
    while start < len(words):
        end = start + characters
        if end < len(words):
            end = words.rfind("\n", start + characters // 2, end) + 1 or end
        pages.append(words[start:end])
        start = end
    return pages
