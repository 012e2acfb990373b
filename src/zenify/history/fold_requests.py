"""The requests that the mod makes: for a fold's notes, for the host's restoring, and to keep the cache warm.

They get threads of their own, so that each counts once like any request, and none is a step of the conversation.
"""

from operator import sub

from zenify.history import parts, request_list
from zenify.history.model import MAIN_AGENT, SUBAGENT, WARM, ContextPart, FoldLink, Request, Thread
from zenify.host.transcript import events


class FoldRequests:
    def __init__(self, conversation: Thread) -> None:
        self.conversation = conversation
        self.requests: dict[bool, list[Request]] = {}  # by whether they only renew the cache

    def add(self, event: events.FoldRequest, time: float) -> None:
        if event.counts.context or event.counts.output:
            key = event.id or f"{event.purpose} {time} {len(self.conversation.fold_links)}"
            self.requests.setdefault(event.purpose == WARM, []).append(
                request_list.from_counts(key, time, event.counts)
            )
            self.conversation.fold_links.append(FoldLink(key, event.purpose, len(self.conversation.requests)))

    def finish(self) -> list[Thread]:
        return [self._thread(requests, renews) for renews, requests in self.requests.items()]

    def _thread(self, requests: list[Request], renews: bool) -> Thread:
        sizes, name = [request.context for request in requests], parts.RENEWALS if renews else parts.FOLD_REQUESTS
        whole = ContextPart(name, list(range(len(sizes))), list(map(sub, sizes, [0, *sizes])))
        served = SUBAGENT if self.conversation.subagent else MAIN_AGENT
        return Thread(True, self.conversation.relayed, requests, [], parts=[whole], serves=served, renews=renews)
