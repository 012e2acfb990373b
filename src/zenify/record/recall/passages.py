"""Which part of an item answers a query, and how well."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from zenify.record.recall.items import Item

MAX_TERMS = 12
TRIED_PLACES = 200  # the most occurrences of a term that are scored in one item
ALL_PLACES = 20_000  # a term that is everywhere gets ever fewer tries in each item, down to LEAST_PLACES
PLACES_SHARE = 50
LEAST_PLACES = 2
MANY_MATCHES = 300
RECENT_BYTES = 6_000_000  # this near a transcript's end, every mention counts however many there are
LEAD_SHARE = 0.25  # the part of a passage that comes before the match
DEFINED_WITHIN_CHARS = 120

DEFINERS = (
    *("def", "class", "fn", "func", "function", "struct", "enum", "trait", "interface", "type", "impl", "const", "let"),
    *("mut", "var", "val", "module", "namespace", "#define", "record", "object", "fun", "sub", "table", "alias"),
    "export",
)
_DECLARED = re.compile(r"\bfunc \([^)]*\) $|\b(?:public|private|protected|static|internal) [\w<>\[\],.?* ]*[ *]$")
_LINE_START = re.compile(r"^(?:\w+: |\s*\d+[\t→:-])?[\s+\"'-]*(?:self\.|this\.)?$")
_ASSIGNMENT = re.compile(r"[\"']?\s*(?::=|=(?!=)|:\s)")


class Passage(NamedTuple):
    rank: tuple[float, ...]
    words: str


class RecallQuery:
    def __init__(self, terms: list[str], every_word: bool) -> None:
        """An argument with spaces is a phrase, whose words also count by themselves."""
        given = [unicodedata.normalize("NFC", term.strip()) for term in terms if term.strip()]
        words = list(dict.fromkeys([word for term in given for word in term.split()]))[:MAX_TERMS]
        self.terms = list(dict.fromkeys(given + words))
        self.lowered = [term.lower() for term in self.terms]
        self.patterns = [re.compile(re.escape(term), re.IGNORECASE) for term in self.terms]
        self.needles, self.enough = list(map(_on_disk, words)), all if every_word else any
        self.places_left, self.matches = ALL_PLACES, 0
        name = re.escape(min(self.needles[0], key=len))
        after_definer = b"|".join([b"(?<=%b %b)" % (re.escape(word.encode()), name) for word in (*DEFINERS, ")")])
        self.definition = re.compile(rb"%b(?![a-z])(?: ?:?=|: |%b)" % (name, after_definer))

    @property
    def is_everywhere(self) -> bool:
        return len(self.needles) == 1 and self.matches >= MANY_MATCHES

    def may_be_on(self, line: bytes, bytes_after: int) -> bool:
        """Whether a transcript's line is worth decoding.

        Far from the end, a very common word can outrank its newer mentions only as a definition, so only those are
        wanted.
        """
        lowered = line.lower()
        if self.is_everywhere and bytes_after > RECENT_BYTES:
            return bool(self.definition.search(lowered))
        return self.enough(any(map(lowered.__contains__, spellings)) for spellings in self.needles)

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
        self.matches += 1
        merit, place = max(found)
        return Passage((len(present), *merit, item.is_own, item.time), _around(item.text, -place, characters))

    def _matches(self, words: str, lowered: str, index: int) -> Iterator[re.Match[str]]:
        start = lowered.find(self.lowered[index]) if len(lowered) == len(words) else 0
        return self.patterns[index].finditer(words, start)

    def _merit(self, words: str, match: re.Match[str], term: str, reach: int, present: list[int]) -> tuple[int, ...]:
        """Score a match: how many of the terms are near it, how exact it is, and whether it defines the word."""
        start, end = match.span()
        near = words[max(start - int(reach * LEAD_SHARE), 0) : end + reach // 2].lower() if present[1:] else ""
        before = words[max(start - DEFINED_WITHIN_CHARS, 0) : start].rpartition("\n")[2]
        whole = not (_is_word(before[-1:]) or _is_word(words[end : end + 1]))
        is_assigned = bool(whole and _ASSIGNMENT.match(words, end) and _LINE_START.match(before))
        defined = 2 if whole and _is_declared(before) else is_assigned
        return sum([self.lowered[index] in near for index in present]), whole + (match[0] == term), defined


def _on_disk(word: str) -> set[bytes]:
    """The ways that a transcript's line can spell a word, once its ASCII letters are in lower case."""
    cased = {change(word) for change in (str, str.lower, str.upper, str.capitalize)}
    spellings = cased | {unicodedata.normalize("NFD", spelling) for spelling in cased}
    escaped = {json.dumps(spelling, ensure_ascii=flag)[1:-1] for spelling in spellings for flag in (True, False)}
    return {spelling.encode(errors="replace").lower() for spelling in escaped}


def _is_declared(before: str) -> bool:
    last_word = "".join(before.replace("→", " ").split()[-1:])  # an arrow follows a line's number
    return before.endswith((" ", "*")) and bool(last_word.lstrip("+-").lower() in DEFINERS or _DECLARED.search(before))


def _is_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _around(words: str, place: int, characters: int) -> str:
    """About `characters` of the text around `place`, cut at the ends of lines where possible."""
    if len(words) <= characters:
        return words.strip("\n")
    start = max(place - int(characters * LEAD_SHARE), 0)
    start = (words.find("\n", start, place) + 1 or start) if start else 0
    end = start + characters
    if end < len(words) and (line_end := words.rfind("\n", place, end)) > 0:
        end = line_end
    return ("…" if start else "") + words[start:end] + ("…" if end < len(words) else "")
