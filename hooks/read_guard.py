"""PreToolUse on Read. It denies three things, and says nothing otherwise: `allow` would skip the user's prompt."""

from __future__ import annotations

import os

from zenify.core import policy
from zenify.core.config import Config
from zenify.host import tools
from zenify.host.events import HookEvent, HookReply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from zenify.hooks.denials import Denial


def handle(event: HookEvent, config: Config) -> Iterator[HookReply]:
    path = tools.read_target(event.input.text("file_path"))
    if event.tool != "Read" or not config.flag("guard.enabled"):
        return
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return
    if denial := _objection(path, event, config):
        if denial.for_user:  # the host gives the agent one denial, but would show the user every message
            yield event.deny(denial) | ({"systemMessage": denial.for_user} if _count_denial(event) else {})
        else:
            yield event.deny(denial)
            _count_denial(event)


def _objection(path: str, event: HookEvent, config: Config) -> Denial | None:
    """An ordinary read is passed before anything more is imported."""
    kind, size = tools.read_kind(path), os.path.getsize(path)
    if kind == "text" and policy.denies_text(size, config):
        from zenify.hooks import line_slices

        selection = line_slices.select(path, event.input.count("offset"), event.input.count("limit"))
        if policy.denies_text(selection.size, config):
            from zenify.hooks import denials

            return denials.of_text(path, selection, event, config)
    is_whole_pdf = kind == "pdf" and policy.denies_pdf(bool(event.input.raw.get("pages")), config)
    if is_whole_pdf or (kind == "image" and policy.denies_image(size, bool(event.agent_id), config)):
        from zenify.hooks import denials

        return denials.of_pdf(path, size, event) if is_whole_pdf else denials.of_image(path, size, event, config)
    return None


def _count_denial(event: HookEvent) -> bool:
    """Count a denial, and return False if another installation of this hook already has.

    The denial stands even if nothing can be stored.
    """
    from zenify.core.store import Store

    try:
        if event.session_id:
            with Store(event.session_id, event.workspace, event.transcript) as session:
                if not session.mark_seen(event.call_id):
                    return False
                session.denied += 1
    except Exception as error:
        from zenify.core import error_log

        error_log.record("hook read-guard", error)
    return True
