"""PreToolUse on Read. It denies three things, and says nothing otherwise: `allow` would skip the user's prompt."""

from __future__ import annotations

import os

from zenify.core import policy
from zenify.core.host import tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from zenify.core.config import Config
    from zenify.core.host.events import Event, Reply


def handle(event: Event, config: Config) -> Iterator[Reply]:
    path = tools.read_target(event.input.text("file_path"))
    if event.tool != "Read" or not config.flag("guard.enabled"):
        return
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return
    if reason := _objection(path, event, config):
        yield event.deny(reason)
        _count_denial(event)


def _objection(path: str, event: Event, config: Config) -> str | None:
    kind, size = tools.read_kind(path), os.path.getsize(path)
    if kind == "text" and policy.denies_text(size, config):
        from zenify.hooks import line_slices

        selection = line_slices.select(path, event.input.count("offset"), event.input.count("limit"))
        if policy.denies_text(selection.size, config):
            from zenify.hooks import denials

            return denials.of_text(path, selection, event, config)
    elif kind == "pdf" and policy.denies_pdf(bool(event.input.raw.get("pages")), config):
        from zenify.hooks import denials

        return denials.of_pdf(path, size, event)
    elif kind == "image" and policy.denies_image(size, bool(event.agent_id), config):
        from zenify.hooks import denials

        return denials.of_image(path, size, event, config)
    return None


def _count_denial(event: Event) -> None:
    from zenify.core.store import Store

    if event.session_id:
        with Store(event.session_id, event.workspace, event.transcript) as session:
            if session.is_new(event.call_id):
                session.denied += 1
