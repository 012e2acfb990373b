"""Definitions as a list with ranges. When they do not all fit, those shown come from every part of the file."""

from collections.abc import Callable, Iterable
from itertools import groupby

from zenify.core import text
from zenify.peek.excerpt import alternate, spread
from zenify.peek.structure import Definition

LABEL_CHARS = 80
PARTS = 24  # each of this many parts of the file gets an entry before any gets a second


def entries(definitions: list[Definition], budget: int, span: Callable[[Definition], str]) -> list[str]:
    """The lines of an outline.

    Each is a definition's whole opening line, if all the main ones fit. Otherwise it is the name alone, for as many as
    fit.
    """
    wanted = _by_priority(definitions)
    chosen = _fit(wanted, budget, lambda found: _entry(found, span(found), found.header))
    if any(found not in chosen for found in definitions if not found.minor):
        chosen = _fit(wanted, budget, lambda found: _entry(found, span(found), _short_label(found)))
    return [chosen[found] for found in definitions if found in chosen]


def _by_priority(definitions: list[Definition]) -> list[Definition]:
    def importance(found: Definition) -> tuple[bool, int]:
        return found.minor and found.length == 1 and bool(found.parent), len(found.path) + 2 * found.minor

    extent = max(found.last for found in definitions) + 1
    parts = [
        sorted(spread(list(part)), key=lambda found: (importance(found), -found.length.bit_length()))
        for _, part in groupby(definitions, key=lambda found: found.first * PARTS // extent)
    ]
    turns = list(alternate(*spread(parts)))
    main = [found for found in definitions if not found.minor] or definitions
    return [main[0], main[-1], *turns[: len(parts)], *sorted(turns[len(parts) :], key=importance)]


def _fit(wanted: Iterable[Definition], budget: int, entry: Callable[[Definition], str]) -> dict[Definition, str]:
    chosen: dict[Definition, str] = {}
    for found in wanted:
        added = {step: entry(step) for step in found.path if step not in chosen}
        budget -= sum(len(line) + 1 for line in added.values())
        if budget < 0:
            break
        chosen |= added
    return chosen


def _entry(found: Definition, span: str, label: str) -> str:
    return f"{'  ' * (len(found.path) - 1)}{span} {text.shorten(label.rstrip(' {:,'), LABEL_CHARS)}"


def _short_label(found: Definition) -> str:
    """A definition's name, or its header where every item of a list has that name."""
    return found.header if not found.name or found.header.startswith(("-", "[[")) else found.name
