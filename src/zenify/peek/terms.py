"""What `--find` asks for, and how well a definition's name answers it."""

import re
from typing import NamedTuple

from zenify.peek.structure import Definition

MAX_TERMS = 40  # each is a pass over the file
_QUALIFIER = re.compile(r"\.|::?|#|->")


class Query(NamedTuple):
    phrase: str
    terms: list[str]
    pattern: re.Pattern[str] | None = None  # with `--regex`, which takes the phrase whole


class Fit(NamedTuple):
    """How well a definition answers a query. Two are compared field by field, and the greater is better."""

    named: bool  # a term is the whole name
    terms: int  # how many terms are in its name, or name something around it
    major: bool
    same_case: bool
    length: int


def parse(phrase: str) -> Query:
    words = re.findall(r"[^\s,|]+", phrase) or phrase.split()
    terms = (word.removesuffix("()") or word for word in words)
    return Query(" ".join(phrase.split()), list({term.lower(): term for term in terms}.values()))


def fits(definitions: list[Definition], query: Query) -> dict[Definition, tuple[Fit, set[str]]]:
    """The definitions whose names hold a term, best first, each with those terms."""
    wanted = {term: _steps(term.casefold()) for term in query.terms}
    found = {}
    for definition in definitions:
        name = definition.name.casefold()
        held = {term for term, steps in wanted.items() if steps[-1] in name}
        if held and (fit := _fit(definition, {term: wanted[term] for term in held}, query)):
            found[definition] = fit
    return dict(sorted(found.items(), key=lambda item: item[1][0], reverse=True))


def _fit(definition: Definition, held: dict[str, list[str]], query: Query) -> tuple[Fit, set[str]] | None:
    name = definition.name.casefold()
    path = [step for around in definition.path for step in _steps(around.name.casefold())]
    around = {*path[:-1], *re.findall(r"\w+", definition.header.partition(definition.name)[0].casefold())}
    terms = {term for term, steps in held.items() if term.casefold() in name or around.issuperset(steps[:-1])}
    if not terms:
        return None
    named = name == query.phrase.casefold() or any(held[term][-1] == path[-1] for term in terms)
    covered = terms | {term for term in query.terms if term.casefold() in around}
    same_case = any(_steps(term)[-1] in definition.name for term in terms)
    return Fit(named, len(covered), not definition.minor, same_case, definition.length), terms


def _steps(name: str) -> list[str]:
    """`Cache.get` and `Cache::get` are `get` inside `Cache`."""
    return [step for step in _QUALIFIER.split(name) if step] or [name]
