"""What a transcript records of the fixed prefix, and of the text that hooks add. Sizes are in characters."""

import re
from itertools import pairwise

from zenify.core import fastjson
from zenify.core.fields import Fields
from zenify.host.transcript.events import Attachment, Call, Shape, opened

_AFTER_FIRST_SENTENCE = re.compile(r"\.(\s.*)", re.DOTALL)


def shape(event: Shape) -> tuple[int, dict[str, int]]:
    """The size of the system prompt, and the size of each tool whose whole schema is sent."""
    data = opened(event.data)
    system = sum([len(block.text("text")) for block in data.children("system")])
    return system, sent_tools(data.children("tools"))


def sent_tools(offered: list[Fields]) -> dict[str, int]:
    return {tool.text("name"): len(fastjson.dumps(tool.raw)) for tool in offered if not tool.flag("defer_loading")}


def added(attachment: Attachment) -> dict[str, int]:
    """The deferred tools, or the MCP servers' instructions, that it announces, each with its line breaks."""
    key, breaks = ("addedLines", 1) if attachment.kind == "deferred_tools_delta" else ("addedBlocks", 2)
    pairs = zip(*map(attachment.data.items, ("addedNames", key)), strict=False)
    return {str(name): len(str(words)) + breaks for name, words in pairs}


def instruction_files(attachment: Attachment) -> dict[str, int]:
    return {file.text("path"): len(file.text("content")) for file in attachment.data.children("files")}


def listed_skills(attachment: Attachment) -> dict[str, int]:
    return {name: len(entry) for name, entry in _skill_entries(attachment).items()}


def skill_tails(attachment: Attachment) -> dict[str, int]:
    """What the mod would cut from each skill's entry: all after its first sentence, up to any list."""
    entries = _skill_entries(attachment).items()
    tails = {name: _AFTER_FIRST_SENTENCE.search(entry[1:].partition("\n- ")[0]) for name, entry in entries}
    return {name: len(tail[1]) for name, tail in tails.items() if tail}


def _skill_entries(attachment: Attachment) -> dict[str, str]:
    """Each skill's entry in the listing, after the line break that leads to it.

    A description can hold lines that look like entries, so each entry ends where the next listed name starts.
    """
    data = attachment.data
    listing, starts, place = f"\n{data.text('content')}\n", {}, 0
    for name in map(str, data.items("names")):
        opening = f"\n- {name}"
        start = listing.find(opening, place)
        while start >= 0 and not listing.startswith((": ", "\n"), start + len(opening)):
            start = listing.find(opening, start + 1)
        if start >= 0:
            starts[name] = place = start
    entries = [listing[start:end] for start, end in pairwise([*starts.values(), len(listing) - 1])]
    return dict(zip(starts, entries, strict=True))


def hook_texts(attachment: Attachment) -> list[str]:
    """The text of each hook that added context."""
    data = attachment.data
    return [data.text("content")] if data.text("content") else [str(words) for words in data.items("content")]


def used_skills(event: Call | Attachment) -> list[str]:
    """The one that a call of Skill names, or those that the host restored."""
    if isinstance(event, Call):
        return [event.input.text("skill").removeprefix("/")]
    return [skill.text("name") for skill in event.data.children("skills")]
