"""How many bytes of a tool's result the model sees.

A hook is given the host's internal object, which can be far larger than the text made from it: an Edit carries the
whole file, and the model gets one sentence. Fixed wording is counted by its measured length.
"""

from __future__ import annotations

from zenify.core import fastjson
from zenify.core.fields import Fields
from zenify.host import tools
from zenify.host.events import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A longer result is saved to a file, and the model gets a preview. Bash says so itself, and Read is exempt.
PERSISTED_OVER_CHARS = 50_000
GREP_PERSISTED_OVER_CHARS = 20_000
PREVIEW_CHARS = 2_000
PREVIEW_FRAME_BYTES = 115  # without the saved file's path
SAVED_NAME_BYTES = 52  # what that path adds to the transcript's

NO_OUTPUT_BYTES = 31
BACKGROUND_COMMAND_BYTES = 162  # without the output file's path
READ_NOTICE_BYTES = 110  # an empty or unchanged file, or an offset past the end
EDITED_BYTES = 40  # without the path
CREATED_BYTES = 30
REPLACED_ALL_BYTES = 32
STATE_IS_CURRENT_BYTES = 68
NOTEBOOK_EDITED_BYTES = 21  # without the new source, which the host repeats
NO_MATCH_BYTES = 14
MATCH_TOTAL_BYTES = 45
PAGINATION_BYTES = 48
AGENT_LAUNCHED_BYTES = 930  # without the output file's path
AGENT_REPORT_FRAME_BYTES = 674
AGENT_REPORT_INDENT_BYTES = 2


def utf8_size(text: str) -> int:
    return len(text.encode(errors="replace"))


def seen_bytes(event: HookEvent) -> int:
    """The bytes of a tool's result that the model sees, apart from a subagent's report, which `agent_report` gives."""
    if event.name == "PostToolUseFailure":
        return utf8_size(event.text("error"))
    response = event.raw.get("tool_response")
    if isinstance(response, dict) and (measure := _MEASURES.get(event.tool)):
        return measure(Fields(response), event)
    return _any_tool(response, event)


def agent_report(event: HookEvent) -> tuple[str, str]:
    """The subagent's id in an Agent call's result, and its report if it ran in the foreground."""
    response = event.child("tool_response")
    return response.text("agentId"), "\n".join([block.text("text") for block in response.children("content")])


def _any_tool(response: object, event: HookEvent) -> int:
    blocks = response.get("content") if isinstance(response, dict) else response
    if isinstance(blocks, list) and blocks and all(Fields(block).text("type") for block in blocks):
        parts = list(map(Fields, blocks))
        words = "".join([part.text("text") or part.child("resource").text("text") for part in parts])
        if images := [part for part in parts if part.text("type") == "image"]:
            encoded = [image.text("data") or image.child("source").text("data") for image in images]
            return utf8_size(words) + sum([_encoded_image(data, event) for data in encoded])
    elif isinstance(response, str):
        words = response
    else:
        shown = next(filter(None, map(Fields(response).text, ("result", "content", "message"))), "")
        words = "" if response is None else shown or fastjson.dumps(response).decode()
    return _capped(words, PERSISTED_OVER_CHARS, event)


def _capped(words: str, most_chars: int, event: HookEvent) -> int:
    return utf8_size(words) if len(words) <= most_chars else _preview(words, event)


def _preview(words: str, event: HookEvent, saved_path: str = "") -> int:
    head = words[:PREVIEW_CHARS]
    line_end = head.rfind("\n")
    path_bytes = utf8_size(saved_path) or utf8_size(event.transcript) + SAVED_NAME_BYTES
    return PREVIEW_FRAME_BYTES + path_bytes + utf8_size(head[:line_end] if line_end > PREVIEW_CHARS / 2 else head)


def _bash(response: Fields, event: HookEvent) -> int:
    stdout, stderr = response.text("stdout"), response.text("stderr")
    if response.flag("isImage"):
        return _encoded_image(stdout.partition(",")[2], event)
    if saved := response.text("persistedOutputPath"):
        return _preview(stdout, event, saved)
    size = utf8_size(stdout) + utf8_size(stderr)
    if response.text("backgroundTaskId"):
        return size + BACKGROUND_COMMAND_BYTES + utf8_size(response.text("backgroundOutputPath"))
    return size or NO_OUTPUT_BYTES


def _read(response: Fields, event: HookEvent) -> int:
    file, kind = response.child("file"), response.text("type")
    if kind in ("image", "parts", "pdf"):
        return _read_media(kind, file, event)
    if kind == "notebook":
        return sum([_cell(cell, event) for cell in file.children("cells")])
    content = file.text("content")
    if not content:
        return READ_NOTICE_BYTES
    return utf8_size(content) + _numbering(file.count("startLine") or 1, content.count("\n") + 1)


def _read_media(kind: str, file: Fields, event: HookEvent) -> int:
    from zenify.core import tokens

    if kind == "parts":
        return _as_bytes(file.count("count") * tokens.PDF_PAGE_TOKENS, event)
    if kind == "pdf":
        from zenify.core import media

        return _as_bytes(media.encoded_pdf_tokens(file.text("base64")), event)
    shown = file.child("dimensions")
    dimensions = shown.count("displayWidth"), shown.count("displayHeight")
    if not all(dimensions):
        return _encoded_image(file.text("base64"), event)
    return _as_bytes(tokens.of_image(dimensions, event.model), event)


def _numbering(first: int, lines: int) -> int:
    """The bytes that Read's line numbers add.

    Each line gains a tab, and a digit for every power of ten that its number reaches.
    """
    end = first + lines
    return lines + sum([max(end - max(first, 10**power), 0) for power in range(len(str(end)))])


def _cell(cell: Fields, event: HookEvent) -> int:
    size = utf8_size('<cell id="{0}"></cell id="{0}">\n'.format(cell.text("cell_id")) + cell.text("source"))
    for output in cell.children("outputs"):
        image = output.child("image").text("image_data")
        size += utf8_size(output.text("text")) + 1 + (_encoded_image(image, event) if image else 0)
    return size


def _edit(response: Fields, event: HookEvent) -> int:
    size = CREATED_BYTES if response.text("type") == "create" else EDITED_BYTES
    size += utf8_size(response.text("filePath") or tools.changed_path(event.tool, event.input))
    size += REPLACED_ALL_BYTES if response.flag("replaceAll") else 0
    return size + (0 if response.flag("contentNotInModelContext") else STATE_IS_CURRENT_BYTES)


def _search(response: Fields, event: HookEvent) -> int:
    names = [str(name) for name in response.items("filenames")]
    words = response.text("content") or "\n".join(names)
    if not words:
        return NO_MATCH_BYTES
    mode = response.text("mode")
    if mode == "files_with_matches":
        words = f"Found {len(names)} files\n{words}"
    size = _capped(words, GREP_PERSISTED_OVER_CHARS if event.tool == "Grep" else PERSISTED_OVER_CHARS, event)
    size += MATCH_TOTAL_BYTES if mode == "count" else 0
    return size + (PAGINATION_BYTES if mode == "content" and response.count("appliedLimit") else 0)


def _agent(response: Fields, event: HookEvent) -> int:
    if response.text("status") == "async_launched":
        return AGENT_LAUNCHED_BYTES + utf8_size(response.text("outputFile"))
    return AGENT_REPORT_FRAME_BYTES + AGENT_REPORT_INDENT_BYTES * agent_report(event)[1].count("\n")


def _as_bytes(token_count: int, event: HookEvent) -> int:
    from zenify.core import tokens

    return round(token_count * tokens.chars_per_token(event.model))


def _encoded_image(base64: str, event: HookEvent) -> int:
    from zenify.core import media

    return _as_bytes(media.encoded_image_tokens(base64, event.model), event)


_MEASURES: dict[str, Callable[[Fields, HookEvent], int]] = {
    "Bash": _bash,
    "PowerShell": _bash,
    "Read": _read,
    "Grep": _search,
    "Glob": _search,
    **dict.fromkeys(tools.EDIT_TOOLS, _edit),
    "NotebookEdit": lambda response, _: NOTEBOOK_EDITED_BYTES + utf8_size(response.text("new_source")),
    **dict.fromkeys(tools.AGENT_TOOLS, _agent),
}
