"""What a denial says: the size, the cost, and a next step that works on this machine for this agent.

The guard runs before the user's permission prompt, so a denial gives sizes and counts, never content.
"""

import os

from zenify.core import folders, image_header, policy, programs, text, tokens
from zenify.core.config import Config
from zenify.hooks import line_slices
from zenify.host import shell, tools
from zenify.host.events import HookEvent
from zenify.install import wiring

OFFERED_PAGES = 5


class Denial(str):
    """The line that the agent gets.

    If every step that it offers needs a tool besides Read, which the agent may lack, `for_user` has a line for the user
    too.
    """

    for_user = ""


def of_text(path: str, selection: line_slices.LineSlice, event: HookEvent, config: Config) -> Denial:
    limit = config.number("guard.text_bytes")
    size = ("" if selection.exact else "about ") + text.size(selection.size)
    cost = text.tokens(tokens.of_text(selection.size, event.model))
    facts = f"this read is {size} (~{cost} tokens), over the {text.size(limit)} limit"
    # No token is shorter than a byte, so this many bytes fit the host's cap whatever they hold.
    lines = line_slices.lines_within(path, selection, min(tools.read_cap_tokens(), limit))
    if not lines:
        return _of_long_line(path, selection.first_line, facts, config)
    steps = [
        f"retry with offset={selection.first_line} limit={lines}",
        f"run `{_peek(path)}` for an outline (--find TERMS to search)",
    ]
    return _line(facts, steps + _delegate(event, "summarise it"))


def _of_long_line(path: str, line: int, facts: str, config: Config) -> Denial:
    peek = f"run `{_peek(path)}` (add --find TERMS to search it)"
    size = line_slices.select(path, line, 1).size
    if not policy.denies_text(size, config):  # the host's own cap may still refuse it; allow_large lifts that
        retry = f"retry with offset={line} limit=1 (and allow_large, if Read has it and asks for it)"
        return _line(f"{facts}, and line {line} alone is {text.size(size)}", [peek, retry])
    denial = _line(f"{facts}, and line {line} alone is too long for Read", [peek])
    return _or_ask(denial, path, "Bash", "raise guard.text_bytes", _raising("guard.text_bytes", size, config))


def of_pdf(path: str, size: int, event: HookEvent) -> Denial | None:
    from zenify.core import pdf_facts

    with open(path, "rb") as file:
        if b"%PDF-" not in file.read(1024):
            return None
        found = pdf_facts.of(file)
    if pages := found.pages:
        cost = f"{text.plural(pages, 'page')}, ~{text.tokens(pages * tokens.PDF_PAGE_TOKENS)} tokens"
    else:
        cost = f"page count unknown, ~{text.tokens(tokens.PDF_PAGE_TOKENS)} tokens a page"
    facts = f"this PDF is {text.size(size)} ({cost})"
    if found.locked:
        return _line(f"{facts}, and needs a password, which Read cannot give", ["ask the user for a copy without one"])
    last = min(pages or OFFERED_PAGES, OFFERED_PAGES)
    span = f"1-{last}" if last > 1 else "1"
    peek = f"run `{_peek(path)} --pages {span}` for the text (--find TERMS to search)"
    if programs.find("pdftoppm"):
        return _line(facts, [f'retry with pages="{span}"', peek, *_delegate(event, "summarise it")])
    from zenify.hooks import whole_pdfs

    if not (obstacle := whole_pdfs.admit(found, size, event)):
        return None
    denial = _line(f"{facts}; there is no pdftoppm, and {obstacle}", [peek])
    remedy = f"install poppler (`{tools.GET_POPPLER}`)"
    return _or_ask(denial, path, "Bash, or for scanned pages", "install poppler", remedy)


def of_image(path: str, size: int, event: HookEvent, config: Config) -> Denial | None:
    with open(path, "rb") as file:
        dimensions = image_header.dimensions(file)
    shape = "{}x{}, ".format(*dimensions) if dimensions else "up to "
    cost = tokens.of_image(dimensions, event.model)
    if dimensions and not policy.denies_image(size, False, config, cost):
        return None
    limit = text.size(config.number("guard.image_bytes"))
    facts = f"this image is {text.size(size)} ({shape}~{text.tokens(cost)} tokens), over the {limit} limit"
    steps = [*_delegate(event, "read it and return a verdict"), f"run `{_peek(path)}` for a smaller copy"]
    setting = _raising("guard.image_bytes", size, config)
    return _or_ask(_line(facts, steps), path, "those tools", "raise guard.image_bytes", setting)


def _raising(key: str, least: int, config: Config) -> str:
    """The instruction for raising a limit, in whichever file or variable decides it."""
    value, source = -(-least // 10_000) * 10_000, config.sources[key]
    if source in ("default", folders.config_file()):
        return f"run `{wiring.typed_line('config', 'set', key, str(value))}`"
    return f"set {key} to {value} in {source}" if os.path.isfile(source) else f"set {source}={value}"


def _or_ask(line: Denial, path: str, lacking: str, request: str, remedy: str) -> Denial:
    """Add a last resort to a denial: asking the user. Only the user is given the command, since the limit is theirs."""
    denial = Denial(f"{line} Without {lacking}, ask the user to {request}.")
    name = text.shorten(os.path.basename(path), 60)
    denial.for_user = text.printable(f"znf read-guard: denied {name}. To let Read take it, {remedy}.")
    return denial


def _peek(path: str) -> str:
    if text.printable(path) == path or shell.ON_WINDOWS:
        return wiring.command_line("peek", path)
    # A denial shows control characters as escapes, and the shell's $'...' quoting turns them back.
    return wiring.command_line("peek") + " $'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(path)) + "'"


def _delegate(event: HookEvent, task: str) -> list[str]:
    return [] if event.agent_id else [f"have a subagent {task}"]


def _line(facts: str, steps: list[str]) -> Denial:
    choices = ", or ".join(steps)
    return Denial(text.printable(f"znf read-guard: {facts}. {choices[0].upper()}{choices[1:]}."))
