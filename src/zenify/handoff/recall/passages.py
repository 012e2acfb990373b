"""Which part of an item answers a query, and how well."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from zenify.handoff.recall.items import Item

MAX_TERMS = 12
TRIED_PLACES = 200  # of a term in one item
ALL_PLACES = 20_000  # a term that is everywhere gets ever fewer tries in each item, down to LEAST_PLACES
PLACES_SHARE = 50
LEAST_PLACES = 2
LEAD_SHARE = 0.25  # of a passage, before the match
DEFINED_WITHIN_CHARS = 120

_DEFINER = re.compile(
    r"[+-]?(?:def|class|fn|func|function\*?|struct|enum|trait|interface|type|impl|const|let|mut|var|val|module|namespace"
    r"|#define|record|object|fun|sub|TABLE|alias|export)"
)
_DECLARED = re.compile(r"\bfunc \([^)]*\) $|\b(?:public|private|protected|static|internal) [\w<>\[\],.?* ]*[ *]$")
_LINE_START = re.compile(r"^(?:\w+: |\s*\d+[\t→:-])?[\s+\"'-]*(?:self\.|this\.)?$")
_ASSIGNMENT = re.compile(r"[\"']?\s*(?::=|=(?!=)|:\s)")


class Passage(NamedTuple):
    rank: tuple[float, ...]
    words: str


class Query:
    def __init__(self, terms: list[str]) -> None:
        """An argument with spaces is a phrase, whose words also count by themselves."""
        given = [unicodedata.normalize("NFC", term.strip()) for term in terms if term.strip()]
        self.terms = list(dict.fromkeys(given + [word for term in given for word in term.split()]))[:MAX_TERMS]
        self.lowered = [term.lower() for term in self.terms]
        self.places_left = ALL_PLACES
        self.patterns = [re.compile(re.escape(term), re.IGNORECASE) for term in self.terms]
        spellings = {form(term) for term in self.terms for form in (str, str.lower, str.upper, str.capitalize)}
        spellings |= {unicodedata.normalize("NFD", term) for term in spellings}
        escaped = {json.dumps(term, ensure_ascii=flag)[1:-1] for term in spellings for flag in (True, False)}
        self.needles = {term.encode(errors="replace").lower() for term in escaped}

    def may_be_on(self, line: bytes) -> bool:
        return any(map(line.lower().__contains__, self.needles))

    def best_in(self, item: Item, characters: int) -> Passage | None:
        item = item._replace(text=unicodedata.normalize("NFC", item.text))
        lowered = item.text.lower()
        present = [index for index, term in enumerate(self.lowered) if term in lowered]
        tried = max(min(TRIED_PLACES, self.places_left // PLACES_SHARE), LEAST_PLACES)
        found = [
            (self._merit(item.text, match, self.terms[index], characters, present), -match.start())
            for index in present
            for match in islice(self._matches(item.text, lowered, index), tried)
        ]
        self.places_left -= len(found)
        if not found:
            return None
        merit, place = max(found)
        return Passage((len(present), *merit, item.is_own, item.time), _around(item.text, -place, characters))

    def _matches(self, words: str, lowered: str, index: int) -> Iterator[re.Match[str]]:
        start = lowered.find(self.lowered[index]) if len(lowered) == len(words) else 0
        return self.patterns[index].finditer(words, start)

    def _merit(self, words: str, match: re.Match[str], term: str, reach: int, present: list[int]) -> tuple[int, ...]:
        """How many of the terms are near, whether it is the very word, and whether it is being defined."""
        start, end = match.span()
        near = words[max(start - int(reach * LEAD_SHARE), 0) : end + reach // 2].lower() if present[1:] else ""
        before = words[max(start - DEFINED_WITHIN_CHARS, 0) : start].rpartition("\n")[2]
        whole = not (_is_word(before[-1:]) or _is_word(words[end : end + 1]))
        defined = whole and (
            2 * _is_declared(before) or bool(_ASSIGNMENT.match(words, end) and _LINE_START.match(before))
        )
        return sum([self.lowered[index] in near for index in present]), whole + (match[0] == term), defined


def _is_declared(before: str) -> bool:
    last_word = "".join(before.replace("→", " ").split()[-1:])  # an arrow follows a line's number
    return before.endswith((" ", "*")) and bool(_DEFINER.fullmatch(last_word) or _DECLARED.search(before))


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _around(words: str, place: int, characters: int) -> str:
    """Whole lines where they fit."""
    if len(words) <= characters:
        return words.strip("\n")
    start = max(place - int(characters * LEAD_SHARE), 0)
    start = (words.find("\n", start, place) + 1 or start) if start else 0
    end = start + characters
    if end < len(words) and (line_end := words.rfind("\n", place, end)) > 0:
        end = line_end
    return ("…" if start else "") + words[start:end] + ("…" if end < len(words) else "")
