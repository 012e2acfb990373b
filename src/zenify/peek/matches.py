"""Where terms occur in a file of any size: one pass, which keeps the first and last matches of each quality."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice, product
from typing import NamedTuple
from unicodedata import normalize

from zenify.peek.excerpt import alternate, from_both_ends
from zenify.peek.source import STEP_BYTES, Source, last_line, may_hold
from zenify.peek.terms import Query

NEAR_BYTES = 300  # in a long line, terms this close count as being together
COMMON_MATCHES = 10_000  # after this many of a term, each further block is only sampled for it
SAMPLED_MATCHES = 10
_WORD = re.compile(rb"[\w\x80-\xff]")
_KEYWORDS = (b"function ", b"class ", b"def ", b"func ", b"fn ", b"const ", b"let ", b"var ", b"table ", b"table `")
_ASSIGNS = rb"\"\s?:|\s?[=:]\s?(?:async\b|function\b|class\b|\([\w, ]{0,99}\)\s?=>)"


class Match(NamedTuple):
    offset: int
    line: int


class Quality(NamedTuple):
    """How good a match is. Two are compared field by field, and the greater is better."""

    phrase: bool
    terms: int
    declared: bool
    whole_word: bool


Class = tuple[Quality, str]  # a class of matches: their quality and their term


class Needle(NamedTuple):
    """One spelling of a term, in one block."""

    text: bytes
    term: str
    matches: int
    quota: int  # how many of them to examine from each end


class SearchHits(NamedTuple):
    matches: list[Match]  # best first
    counts: dict[str, int]
    lines: int


def search(source: Source, query: Query, keep: int) -> SearchHits:
    """`keep` is how many matches are kept from each end of the file, for each term and quality."""
    needles = {needle: term for term in (query.phrase, *query.terms) for needle in _spellings(term)}
    overhang = max(map(len, needles))  # a match may start in one block and end in the next
    counts: Counter[str] = Counter()
    earliest: dict[Class, list[Match]] = defaultdict(list)
    latest: dict[Class, deque[Match]] = defaultdict(lambda: deque(maxlen=keep))
    for start, first_line, block in source.blocks():
        size = len(block)
        folded = (block + source.read(start + size, start + size + overhang)).lower()
        here = []
        for needle, term in needles.items():
            if may_hold(folded, needle) and (count := folded.count(needle, 0, size + len(needle) - 1)):
                here.append(Needle(needle, term, count, keep if counts[term] < COMMON_MATCHES else SAMPLED_MATCHES))
                counts[term] += count
        line, counted = first_line, 0
        for offset, found in sorted({*_examined(folded, size, here), *_together(folded, size, here, query)}):
            line, counted = line + block.count(b"\n", counted, offset), offset
            key = _quality(folded, offset, found, here, query), found.term
            (earliest if len(earliest[key]) < keep else latest)[key].append(Match(start + offset, line))
    kept = {key: [*matches, *latest[key]] for key, matches in earliest.items()}
    return SearchHits(_ranked(kept, counts), {term: counts[term] for term in query.terms}, last_line(first_line, block))


def _ranked(kept: dict[Class, list[Match]], counts: Counter[str]) -> list[Match]:
    """The best match, then the best of each term, then the rest. Among equals, rare terms go first."""
    keys = sorted(kept, key=lambda key: (key[0], -counts[key[1]]), reverse=True)
    ranked: list[Match] = []
    for _, equals in groupby(keys, key=lambda key: key[0]):
        ranked += alternate(*(from_both_ends(kept[key]) for key in equals))
    best_of_each_term = {term: kept[quality, term][0] for quality, term in reversed(keys)}
    return list(dict.fromkeys([*ranked[:1], *best_of_each_term.values(), *ranked]))


def _spellings(term: str) -> set[bytes]:
    """The byte strings to search for, given a term.

    Lowering bytes affects only ASCII, so other scripts are sought in their usual cases, with accents composed or not.
    """
    cases = (term, term.lower(), term.upper(), term.capitalize())
    composed = [normalize(form, case) for case in cases if len(case) == len(term) for form in ("NFC", "NFD")]
    return {spelling.encode(errors="surrogateescape").lower() for spelling in (term, *composed)}


@cache
def _declaration(needle: bytes) -> re.Pattern[bytes]:
    """A pattern for a needle where it is being defined. This serves minified code, and files too large to outline."""
    name = re.escape(needle)
    return re.compile(name + b"(?:" + b"".join(rb"(?<=%b%b)\b|" % (word, name) for word in _KEYWORDS) + _ASSIGNS + b")")


def _examined(block: bytes, size: int, here: list[Needle]) -> Iterator[tuple[int, Needle]]:
    """Each needle's first and last matches, and until it proves common, its declarations between them."""
    for needle, backwards in product(here, (False, True)):
        yield from ((offset, needle) for offset in islice(_offsets(block, size, needle.text, backwards), needle.quota))
    for needle in here:
        if needle.matches > 2 * needle.quota and needle.quota != SAMPLED_MATCHES:
            declarations = islice(_declaration(needle.text).finditer(block), needle.quota)
            yield from ((found.start(), needle) for found in declarations if found.start() < size)


def _together(block: bytes, size: int, here: list[Needle], query: Query) -> Iterator[tuple[int, Needle]]:
    """Matches on lines that hold all of the common terms, which have too many matches to be examined singly."""
    common = [needle for needle in here if needle.matches > 2 * needle.quota and needle.term in query.terms]
    if len(common) > 1:
        offset = 0
        for line in islice(_lines_with_all(block, size, common), common[0].quota):
            offset = block.find(line, offset)
            yield offset + line.find(common[0].text), common[0]


def _lines_with_all(block: bytes, size: int, needles: list[Needle]) -> Iterator[bytes]:
    """The block is split a step at a time, because the first few such lines are all that is wanted.

    Latin-1 gives each byte a character, and `in` is several times as fast on a short `str` as on `bytes`.
    """
    words = [needle.text.decode("latin-1") for needle in sorted(needles, key=lambda needle: needle.matches)]
    start = 0
    while start < size:
        end = block.find(b"\n", start + STEP_BYTES, size) + 1 or size
        lines = block[start:end].decode("latin-1").split("\n")
        for word in words:
            lines = [line for line in lines if word in line]
        yield from (line.encode("latin-1") for line in lines)
        start = end


def _offsets(block: bytes, size: int, needle: bytes, backwards: bool) -> Iterator[int]:
    start, end = 0, size + len(needle) - 1
    while (offset := (block.rfind if backwards else block.find)(needle, start, end)) >= 0:
        yield offset
        start, end = (start, offset) if backwards else (offset + len(needle), end)


def _quality(block: bytes, offset: int, needle: Needle, here: list[Needle], query: Query) -> Quality:
    end = offset + len(needle.text)
    before = block[max(offset - NEAR_BYTES, 0) : offset].rpartition(b"\n")[2]
    after = block[end : end + NEAR_BYTES].partition(b"\n")[0]
    near = before + needle.text + after
    terms = {other.term for other in here if other.text in near}
    whole_word = not (_WORD.match(before[-1:]) or _WORD.match(after))
    declared = whole_word and bool(_declaration(needle.text).match(block, offset))
    return Quality(query.phrase in terms, len(terms), declared, whole_word)
