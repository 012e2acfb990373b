"""The requests that folds make: for the agent's notes, and the small one with which the host restores its own text.

They get a thread of their own, so that each counts once like any request, and none is a step of the conversation.
"""

from operator import sub

from zenify.history import parts, request_list
from zenify.history.model import MAIN_AGENT, SUBAGENT, ContextPart, FoldLink, Request, Thread
from zenify.host.transcript import events


class FoldRequests:
    def __init__(self, conversation: Thread) -> None:
        self.conversation = conversation
        self.requests: list[Request] = []

    def add(self, event: events.FoldRequest, time: float) -> None:
        if event.counts.context or event.counts.output:
            key = event.id or f"{event.purpose} {time} {len(self.requests)}"
            self.requests.append(request_list.from_counts(key, time, event.counts))
            self.conversation.fold_links.append(FoldLink(key, event.purpose, len(self.conversation.requests)))

    def finish(self) -> list[Thread]:
        if not self.requests:
            return []
        sizes = [request.context for request in self.requests]
        whole = ContextPart(parts.FOLD_REQUESTS, list(range(len(sizes))), list(map(sub, sizes, [0, *sizes])))
        served = SUBAGENT if self.conversation.subagent else MAIN_AGENT
        return [Thread(True, self.conversation.relayed, self.requests, [], parts=[whole], serves=served)]
