"""Hook entries that the host cannot load, whoever wrote them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from zenify.core.fields import Fields

# A hook of these events may guard the permissions beside it, so the host ignores a whole file in which one is broken.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
# The host skips a broken entry of any other event, but up to this version it ignores the whole file for that too.
STRICT_UNTIL = (2, 1, 213)
OTHER_EVENTS = (
    "Notification", "PostCompact", "PostToolUse", "PostToolUseFailure", "PreCompact", "SessionEnd", "SessionStart",
    "Stop", "SubagentStart", "SubagentStop", "UserPromptSubmit",
)  # fmt: skip

# A hook's types, and the strings that each needs.
REQUIRED = {
    "command": ("command",),
    "prompt": ("prompt",),
    "agent": ("prompt",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
}
_Rule = tuple[Callable[[object], bool], str]
_STRING: _Rule = (lambda value: isinstance(value, str), "a string")
_FLAG: _Rule = (lambda value: isinstance(value, bool), "true or false")
_ANY_TYPE: dict[str, _Rule] = {
    "timeout": (lambda value: type(value) in (int, float) and value > 0, "a number above 0"),  # type: ignore[operator]
    "if": _STRING,
    "statusMessage": _STRING,
    "once": _FLAG,
}
_BY_TYPE: dict[str, dict[str, _Rule]] = {
    "command": {
        "async": _FLAG,
        "asyncRewake": _FLAG,
        "shell": (lambda value: value in ("bash", "powershell"), '"bash" or "powershell"'),
        "args": (lambda value: isinstance(value, list) and all(map(_STRING[0], value)), "a list of strings"),
    },
    "http": {"url": (lambda value: ":" in str(value), "a URL")},
}


class Fault(NamedTuple):
    entry: str  # such as hooks.PreToolUse[0].matcher
    expected: str
    stops_file: bool

    def __str__(self) -> str:
        return f"`{self.entry}` must be {self.expected}"


def faults(file: Fields) -> Iterator[Fault]:
    yield from _misplaced(file.raw, "")
    for event, groups in file.child("hooks").raw.items():
        place = f"hooks.{event}"
        yield from _misplaced(groups, f"{place}.")
        for index, group in enumerate(groups if isinstance(groups, list) else []):
            yield from _misplaced(group, f"{place}[{index}].")
        if groups is not None and event in GUARD_EVENTS + OTHER_EVENTS:
            yield from (Fault(*found, event in GUARD_EVENTS) for found in _in_groups(groups, place))


def _misplaced(holder: object, place: str) -> Iterator[Fault]:
    for event in GUARD_EVENTS:
        if Fields(holder).items(event):
            yield Fault(place + event, "directly under the file's `hooks`", stops_file=True)


def _in_groups(groups: object, place: str) -> Iterator[tuple[str, str]]:
    if not isinstance(groups, list):
        yield place, "a list"
        return
    for index, group in enumerate(map(Fields, groups)):
        if not isinstance(group.raw.get("matcher", ""), str):
            yield f"{place}[{index}].matcher", "a string"
        if not isinstance(group.raw.get("hooks"), list):
            yield f"{place}[{index}]", 'an object with a list of "hooks"'
        for position, hook in enumerate(group.children("hooks")):
            yield from _in_hook(hook, f"{place}[{index}].hooks[{position}]")


def _in_hook(hook: Fields, place: str) -> Iterator[tuple[str, str]]:
    kind = hook.text("type")
    if kind not in REQUIRED:
        yield place, f'an object whose "type" is one of {", ".join(REQUIRED)}'
        return
    yield from ((f"{place}.{key}", "a string") for key in REQUIRED[kind] if not isinstance(hook.raw.get(key), str))
    for key, (is_valid, expected) in (_ANY_TYPE | _BY_TYPE.get(kind, {})).items():
        if key in hook.raw and not is_valid(hook.raw[key]):
            yield f"{place}.{key}", expected
