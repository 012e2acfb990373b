"""The YAML at the top of a rule, skill or agent, read as forgivingly as the host reads it."""

import re
from itertools import accumulate, chain, islice

import yaml

from zenify.core.fields import Fields

MAX_CHARS = 64_000  # a long agent description is 4,000; past this the header is stripped but not parsed
MAX_ITEMS = 100  # the most that is read of one list; aliases can make a short header stand for millions
MAX_DEPTH = 32  # the most brackets open at once; the parser's time for each character grows with it

_HEADER = re.compile(r"\ufeff?---[^\S\n]*\n(.*?)---\s*", re.DOTALL)  # the closing dashes may be anywhere
_ENTRY = re.compile(r"^([A-Za-z_-]+):[ \t]+([^\r\n]+)", re.MULTILINE)
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_UNPRINTABLE = re.compile(r"[\x7f-\x9f]")
_NOT_TEXT = re.compile(r"|~|null|true|false|[-+]?\d+(\.\d*)?", re.IGNORECASE)


def split(source: str) -> tuple[str, str]:
    """The header, which may be empty, and the rest."""
    found = _HEADER.match(source)
    return (found[1], source[found.end() :]) if found else ("", source)


def parse(header: str) -> Fields:
    """Parse a header into texts, lists of texts and flags. One that is not YAML, even once repaired, gives no keys."""
    if not 0 < len(header) <= MAX_CHARS:
        return Fields(None)
    header = _UNPRINTABLE.sub("_", header).replace("\t", "  ")  # the host's parser takes these, and PyYAML does not
    root = _compose(header) or _compose(_ENTRY.sub(_quoted, header))
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return Fields({key.value: _value(node) for key, node in pairs if isinstance(key, yaml.ScalarNode)})


def is_scoped(header: Fields) -> bool:
    """Whether a file waits until a matching path is read."""
    values = set(header.items("paths")) or [header.text("paths")]
    patterns = {piece.strip().removesuffix("/**") for value in values for piece in re.split("[,{}]", str(value))}
    return bool(patterns - {"", "**"})


def _compose(header: str) -> yaml.Node | None:
    """Parse YAML into nodes. Building values could fail on an odd date or tag, or multiply an alias."""
    steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", header))
    if max(accumulate(steps, lambda depth, step: max(depth + step, 0)), default=0) > MAX_DEPTH:
        return None
    try:
        root: yaml.Node | None = yaml.compose(header, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
    if isinstance(root, yaml.MappingNode) and any(_runs_on_unindented(node, header) for _, node in root.value):
        return None
    return root


def _runs_on_unindented(node: yaml.Node, header: str) -> bool:
    """Whether a quoted or bracketed value continues at the margin. PyYAML allows that, but YAML and the host do not."""
    written = header[node.start_mark.index : node.end_mark.index]
    return written.startswith(('"', "'", "[", "{")) and bool(re.search(r"\n[^\s\]}]", written))


def _quoted(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    is_quoted = value[0] == value[-1] and value[0] in "\"'"
    is_list = value[0] + value[-1] == "[]" and _compose(value)
    if is_quoted or is_list or not _NEEDS_QUOTES.search(value):
        return entry[0]
    return "{}: '{}'".format(key, value.replace("'", "''"))


def _value(node: yaml.Node) -> object:
    if isinstance(node, yaml.SequenceNode):
        items = chain.from_iterable(one.value if isinstance(one, yaml.SequenceNode) else [one] for one in node.value)
        return [text for text in map(_scalar, islice(items, MAX_ITEMS)) if isinstance(text, str)]
    return _scalar(node)


def _scalar(node: yaml.Node) -> str | bool | None:
    if not isinstance(node, yaml.ScalarNode):
        return None
    text: str = node.value
    return text.lower() == "true" if node.style is None and _NOT_TEXT.fullmatch(text) else text
