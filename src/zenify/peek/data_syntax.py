"""Keys, sections and headings: what stands for definitions in data and prose."""

import re

from zenify.peek.structure import BODY, HEADER_CHARS, IN_STRING, Opening, Syntax, indentation

# Nested keys: JSON and YAML

_KEY = re.compile(r"""\s*(?:- +)?(?:"(?P<quoted>(?:[^"\\]|\\.)*+)"\s*:|(?P<bare>[^\s"#{\[]\S*?(?: \w+)*):(?:\s|$))""")


def _key_depths(text: str) -> list[int | None]:
    """A YAML list may be indented no further than its key."""
    return [
        None if (start := line.lstrip()[:2]).startswith("#") or not start else indentation(line) + (start == "- ")
        for line in text.split("\n")
    ]


def _key_opening(lines: list[str], index: int, last: int) -> Opening | None:
    if key := _KEY.match(lines[index], 0, HEADER_CHARS):
        return Opening(key["quoted"] or key["bare"] or "", "group" if last > index else "value")
    return Opening("", "group") if last > index and lines[index][:1].isspace() else None


KEYS = Syntax(_key_depths, _key_opening, re.compile(r"[\]}]"))

# Sections of keys: TOML and INI

_SECTION = re.compile(r"\[\[?(?P<section>[^\[\],]+)\]\]?\s*(?:[#;]|$)|(?P<key>[\w.\"-]+)\s*=")


def _section_depths(text: str) -> list[int | None]:
    return [
        (0 if found["section"] else 1) if (found := _SECTION.match(line)) else _filler(line)
        for line in text.split("\n")
    ]


def _filler(line: str) -> int | None:
    return None if line.lstrip()[:1] in "#;" else BODY


def _section_opening(lines: list[str], index: int, last: int) -> Opening | None:
    found = _SECTION.match(lines[index])
    return found and Opening(found["section"] or found["key"], "group" if found["section"] else "value")


SECTIONS = Syntax(_section_depths, _section_opening)

# Headings: Markdown and reStructuredText

_FENCED = re.compile(
    r"""^\ {0,3} (`{3,}+(?!.*`) | ~{3,}+(?=\ *\w) | (?:(?<=\n\n)|(?<=\n\r\n))~~~(?=\r?$))
        .* (?s:.*?) (?:^\ *\1|\Z) | \A---\r?\n (?s:.*?) ^---""",
    re.MULTILINE | re.VERBOSE,
)
_HASHES = re.compile(r"#{1,6}(?=\s)")
_UNDERLINE = re.compile(r"([=~^*-])\1{2,}+\s*$")


def _heading_depths(text: str) -> list[int | None]:
    lines = _FENCED.sub(lambda fenced: IN_STRING + f"\n{IN_STRING}" * fenced[0].count("\n"), text).split("\n")
    depths: list[int | None] = []
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        if hashes := _HASHES.match(line):
            depths.append(hashes.end())
        elif _UNDERLINE.match(below) and line[:1].strip(f" \t\r{IN_STRING}=~^*|-"):
            depths.append("*=-~^".index(below[0]))
        else:
            depths.append(BODY if line.strip() else None)
    return depths


HEADINGS = Syntax(_heading_depths, lambda lines, index, last: Opening(lines[index].strip("# \t\r"), "group"))
