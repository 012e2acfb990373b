"""What to do about instructions that are too large, by where the bytes really are."""

from collections import defaultdict
from pathlib import Path

from zenify.core import text
from zenify.host.instructions import InstructionDocument, weights
from zenify.host.instructions.load_set import Loaded
from zenify.host.settings.setup import MANAGED

NAMED_PARTS = 3
NAMED_SHARE = 0.05  # a section under this share of the heaviest one is not worth moving
HEADING_CHARS = 40
TRIM = "Keep what every task needs; move the rest to a skill, or to a rule scoped with `paths:`."


def for_total(files: list[Loaded], excess_bytes: int) -> str:
    """The remedy when too much loads in all.

    It names the heaviest kinds of file until they hold enough to get under the limit. Managed files come last, since
    the user cannot edit them.
    """
    kinds: dict[str, list[Loaded]] = defaultdict(list)
    for file in files:
        kinds[_kind(file)].append(file)
    said = []
    for kind, held in sorted(kinds.items(), key=lambda pair: (pair[0] == MANAGED, -_bytes(pair[1]))):
        if excess_bytes > 0:
            said.append(f"{_bytes(held):,} bytes are {_advice(kind, held)}")
        excess_bytes -= _bytes(held)
    return " ".join(said)


def for_file(path: Path, document: InstructionDocument) -> str:
    return _heaviest(weights.largest_first(weights.sections(path, document)), with_files=False) + TRIM


def _kind(file: Loaded) -> str:
    if file.scope == MANAGED:
        return MANAGED
    return "imported by rules" if file.importer and file.origin != "instructions" else file.origin


def _advice(kind: str, files: list[Loaded]) -> str:
    largest = _largest(files)
    if kind == "rule":
        return (
            f"in {text.plural(len(files), 'rule')} that always {'load' if files[1:] else 'loads'}: {largest}. "
            'Start a rule with `---`, `paths: ["src/**/*.ts"]` and `---`, and it loads only with those files.'
        )
    if kind == "imported by rules":
        return f"imported by rules: {largest}. An import loads even under `paths:`, so put its text in a scoped rule."
    if kind == "memory":
        return "in MEMORY.md. Keep one short line per entry, and move the detail into topic files beside it."
    if kind == MANAGED:
        return f"managed: {largest}. Only your administrator can shorten them."
    return f"in {largest}. {_heaviest(weights.heaviest_sections(files), with_files=len(files) > 1)}{TRIM}"


def _heaviest(sections: list[weights.InstructionPart], with_files: bool) -> str:
    sections = [part for part in sections[:NAMED_PARTS] if part.bytes >= sections[0].bytes * NAMED_SHARE]
    if not any(part.heading for part in sections):
        return ""
    named = []
    for part in sections:
        title = f'"{text.shorten(part.heading, HEADING_CHARS)}"' if part.heading else "the start"
        named.append(f"{title} ({part.path.name + ' ' if with_files else ''}line {part.line}, {part.bytes:,} bytes)")
    return f"Heaviest: {', '.join(named)}. "


def _largest(files: list[Loaded]) -> str:
    largest = sorted(files, key=lambda file: -file.document.bytes)[:NAMED_PARTS]
    names = ", ".join(f"{_name(file, files)} ({file.document.bytes:,})" for file in largest)
    return names + (f" and {len(files) - NAMED_PARTS:,} more" if files[NAMED_PARTS:] else "")


def _name(file: Loaded, files: list[Loaded]) -> str:
    """A file's name, with its folder if another of `files` has the same name."""
    is_alone = sum(other.path.name == file.path.name for other in files) == 1
    return file.path.name if is_alone else f"{file.path.parent.name}/{file.path.name}"


def _bytes(files: list[Loaded]) -> int:
    return sum(file.document.bytes for file in files)
