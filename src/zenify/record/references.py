"""The short name by which `zenify recall` finds an item again: a letter for its kind, and the end of its id."""

import re

from zenify.host.transcript.events import Call, Event, Prompt, Reply, Result

ID_CHARS = 7  # the end of an id is its random part
LETTERS: dict[type[Event], str] = {Prompt: "u", Reply: "a", Call: "i", Result: "r"}
HOST_LETTER = "h"
PATTERN = re.compile(r"\[?([uairh]:[\w-]{1,7})\]?", re.ASCII)


def of(event: Event) -> str:
    """An event's reference. It is empty if the event's entry has no id."""
    identifier = event.call_id if isinstance(event, Call | Result) else event.id
    end = re.search(r"[\w-]*\Z", identifier[-ID_CHARS:], re.ASCII)
    return f"{LETTERS.get(type(event), HOST_LETTER)}:{end[0]}" if end and end[0] else ""


def mark(reference: str) -> str:
    return f" [{reference}]" if reference else ""
