"""Why the host's summary would lose less than a fold. Each function gives an empty string if it would not."""

import os
import re

from zenify.core import policy
from zenify.host import tools
from zenify.host.transcript import authorship
from zenify.host.transcript.events import Call, Compaction, Reply
from zenify.host.transcript.live import Row
from zenify.record import chain, prose
from zenify.record.work import Work, relative

_SCRATCH = re.compile(
    r"(?:^|[/\\])\.?(?:tmp|temp|scratch)[\w-]*(?:[/\\.]|$)|^/(?:private/)?var/folders/|\.(?:tmp|log)$", re.I
)


def to_any_fold(work: Work, rows: list[Row]) -> str:
    if not os.path.isfile(work.chain.sessions[0].transcript):
        return "this session keeps no transcript to recall from"
    if rows and rows[0].text.startswith(authorship.SUMMARY_OPENING) and Compaction not in map(type, work.events):
        return "the transcript has lost the start of this session"
    return "the agent has yet to answer" if rows and all(row.role == "user" for row in rows) else ""


def is_progress(changed_path: str, workspace: str) -> bool:
    return bool(changed_path) and not _SCRATCH.search(relative(changed_path, workspace))


def without_notes(work: Work) -> str:
    own = work.own_events()
    restarts = [index for index, event in enumerate(own) if type(event) is Compaction]
    since = own[restarts[-1] :] if restarts else own
    replies = [event for event in since if type(event) is Reply]
    done = [call for call in since if type(call) is Call and not work.failed(call)]
    changed = any(is_progress(tools.changed_path(call.tool, call.input), work.workspace) for call in done)
    said_chars = sum([len(prose.substance(reply.text)) for reply in replies])
    requests = len({reply.key for reply in replies}) if any(map(chain.is_fold, since)) else None
    return policy.prefers_summary(changed, said_chars, requests)
