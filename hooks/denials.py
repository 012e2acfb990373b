"""What a denial says: the size, the cost, and a next step that works on this machine for this agent.

The guard runs before the user's permission prompt, so a denial gives sizes and counts, never content.
"""

import os
import shlex

from zenify import wiring
from zenify.core import media, programs, text, tokens
from zenify.core.config import Config
from zenify.core.host import tools
from zenify.core.host.events import Event
from zenify.hooks import line_slices

OFFERED_PAGES = 5


def of_text(path: str, selection: line_slices.Selection, event: Event, config: Config) -> str:
    limit = config.number("guard.text_bytes")
    size = ("" if selection.exact else "about ") + text.size(selection.size)
    cost = text.tokens(tokens.of_text(selection.size, event.model))
    facts = f"this read is {size} (~{cost} tokens), over the {text.size(limit)} limit"
    # No token is shorter than a byte, so this many bytes fit the host's cap whatever they hold.
    lines = line_slices.lines_within(path, selection, min(tools.read_cap_tokens(), limit))
    if not lines:
        step = f"run `{_peek(path)}` (add --find TERMS to search it)"
        return _line(f"{facts}, and line {selection.first_line} alone is too long for Read", [step])
    steps = [
        f"retry with offset={selection.first_line} limit={lines}",
        f"run `{_peek(path)}` for an outline (--find TERMS to search)",
    ]
    return _line(facts, steps + _delegate(event, "summarise it"))


def of_pdf(path: str, size: int, event: Event) -> str | None:
    with open(path, "rb") as file:
        if b"%PDF-" not in file.read(1024):
            return None
        pages = media.pdf_pages(file)
    if pages:
        cost = f"{text.plural(pages, 'page')}, ~{text.tokens(pages * tokens.PDF_PAGE_TOKENS)} tokens"
    else:
        cost = f"page count unknown, ~{text.tokens(tokens.PDF_PAGE_TOKENS)} tokens a page"
    facts = f"this PDF is {text.size(size)} ({cost})"
    last = min(pages or OFFERED_PAGES, OFFERED_PAGES)
    span = f"1-{last}" if last > 1 else "1"
    peek = f"run `{_peek(path)} --pages {span}` for the text (--find TERMS to search)"
    if programs.find("pdftoppm"):
        return _line(facts, [f'retry with pages="{span}"', peek, *_delegate(event, "summarise it")])
    if pages and pages > tools.WHOLE_PDF_PAGES:
        return _line(f"{facts}, and Read cannot take part of it without pdftoppm", [peek])
    return None


def of_image(path: str, size: int, event: Event, config: Config) -> str:
    with open(path, "rb") as file:
        dimensions = media.image_dimensions(file)
    shape = "{}x{}, ".format(*dimensions) if dimensions else "up to "
    cost = f"{shape}~{text.tokens(tokens.of_image(dimensions, event.model))} tokens"
    facts = f"this image is {text.size(size)} ({cost}), over the {text.size(config.number('guard.image_bytes'))} limit"
    steps = [*_delegate(event, "read it and return a verdict"), f"run `{_peek(path)}` for a smaller copy"]
    return _line(facts, steps)


def _peek(path: str) -> str:
    quoted = shlex.quote(path)
    if text.printable(path) != path:  # the line can hold only escapes, which this form of quoting undoes
        quoted = "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(path)) + "'"
    return f"{wiring.program()} peek {quoted}"


def _delegate(event: Event, task: str) -> list[str]:
    return [] if event.agent_id else [f"have a subagent {task}"]


def _line(facts: str, steps: list[str]) -> str:
    choices = ", or ".join(steps)
    return text.printable(f"znf read-guard: {facts}. {choices[0].upper()}{choices[1:]}.")
