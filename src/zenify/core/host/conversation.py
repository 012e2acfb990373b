"""What the user asked for and which files the agent changed, from transcript records."""

import re
import time
from collections.abc import Iterator

from zenify.core.fields import Fields
from zenify.core.host import tools, transcript

# The host writes these as `user` records too.
HOST_TEXT = (
    "<local-command-",
    "<bash-",
    "<task-notification>",
    "<teammate-message",
    "<system-reminder>",
    "<ide_",
    "[Request interrupted",
)
PROMPTING_COMMANDS = ("/plan", "/goal")  # the built-in commands whose argument is a request
PASTE_MARK = re.compile(r'</?pasted_content id="\w*">')


def prompt_text(record: Fields) -> str:
    """The words of a prompt that opens a turn of the main agent; empty for any other record."""
    if record.text("type") != "user" or any(map(record.flag, ("isSidechain", "isMeta", "isCompactSummary"))):
        return ""
    return _words(record.child("message"), "content")


def _words(holder: Fields, key: str) -> str:
    blocks = holder.children(key)
    if any(block.text("type") == "tool_result" for block in blocks):
        return ""
    parts = [holder.text(key), *("[image]" if b.text("type") == "image" else b.text("text") for b in blocks)]
    return " ".join(filter(None, map(_users_part, parts)))


def _users_part(part: str) -> str:
    part = part.strip()
    if part.startswith(("<command-message>", "<command-name>")):
        name, arguments = _tagged(part, "command-name"), _tagged(part, "command-args").strip()
        is_skill = part.startswith("<command-message>")
        return f"{name} {arguments}".strip() if is_skill or (arguments and name in PROMPTING_COMMANDS) else ""
    if part.startswith(HOST_TEXT):
        return ""
    pieces = PASTE_MARK.split(part)
    typed, pasted = pieces[::2], pieces[1::2]  # in this order, so that a paste does not crowd out the user's words
    return " ".join(filter(None, map(str.strip, typed + pasted)))


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _typed(line: bytes) -> tuple[str, str] | None:
    """The id and words of a prompt that the user typed, between turns or during one."""
    if b'"tool_result"' in line or not (b'"user"' in line or b'"queued_command"' in line):
        return None
    record = Fields.parse(line)
    queued = record.child("attachment")
    if queued.text("type") == "queued_command" and queued.text("commandMode") == "prompt":
        origin, words = queued.child("origin"), _words(queued, "prompt")
    else:
        origin, words = record.child("origin"), prompt_text(record)
    return (record.text("promptId"), words) if words and origin.text("kind") in ("", "human") else None


def requests(path: str) -> Iterator[str]:
    """The user's first requests, in order."""
    return (prompt[1] for prompt in map(_typed, transcript.lines_forward(path)) if prompt)


def latest_requests(path: str, seconds: float, after: int = 0, without_id: str = "") -> Iterator[str]:
    """The user's requests past the offset `after`, newest first, as far back as `seconds` of reading get."""
    for prompt in map(_typed, _newest_lines(path, seconds, after)):
        if prompt and not (without_id and prompt[0] == without_id):
            yield prompt[1]


def changed_files(path: str, seconds: float) -> Iterator[str]:
    """The path in each edit that did not fail, newest first, as far back as `seconds` of reading get."""
    failed: set[str] = set()
    for line in _newest_lines(path, seconds):
        if b'"is_error":true' in line:
            failed.update(block.text("tool_use_id") for block in _blocks(line) if block.flag("is_error"))
        elif b'"tool_use"' in line and (b'Edit"' in line or b'"Write"' in line):
            for block in reversed(_blocks(line)):
                changed = tools.changed_path(block.text("name"), block.child("input"))
                if changed and block.text("id") not in failed:
                    yield changed


def _blocks(line: bytes) -> list[Fields]:
    record = Fields.parse(line)
    return record.child("message").children("content") if record.text("type") in ("user", "assistant") else []


def _newest_lines(path: str, seconds: float, after: int = 0) -> Iterator[bytes]:
    deadline = time.process_time() + seconds  # processor time, so that a busy machine gives the same answer
    unchecked_bytes = 0
    for line in transcript.lines_backward(path, after):
        yield line
        unchecked_bytes += len(line) + 1
        if unchecked_bytes > transcript.LAST_BLOCK_BYTES:
            if time.process_time() > deadline:
                return
            unchecked_bytes = 0
