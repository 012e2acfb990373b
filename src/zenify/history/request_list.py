"""A thread's requests, from its replies. One response is written as several, and counts once, at its highest output."""

from zenify.history.model import Request
from zenify.host.transcript.events import Counts, Event, Prompt, Reply, seconds

UNKNOWN = "unknown"


class RequestList:
    def __init__(self, undated: float) -> None:
        self.requests: list[Request] = []
        self.advice: dict[str, Request] = {}
        self.undated = undated
        self.places: dict[str, int] = {}  # the place of the latest request with each key
        self.firsts: list[Reply] = []  # the first reply of each request
        self.entries: dict[str, int] = {}  # the place of each reply, by its id
        self.reused: set[str] = set()
        self.empty: set[str] = set()
        self.answered = 0  # how many requests came before the latest result
        self.prompt: Prompt | None = None  # the latest prompt

    def add(self, reply: Reply) -> int | None:
        """Add a reply, and return the place of its request. A reply without token counts has none."""
        counts, requests = reply.counts, self.requests
        if counts is None:
            return None
        key = reply.key or f"{reply.stamp[1]} {self.undated} {len(requests)}"
        place = self.places.get(key)
        if place is not None:
            place = self._place_of_known(reply, counts, place)
        if place is None:
            if not (counts.context or counts.output):
                self.empty.add(key)
                return None
            place = self.places[key] = len(requests)
            requests.append(from_counts(key, self.time_of(reply), counts))
            self.firsts.append(reply)
        elif counts.output > (old := requests[place]).output or (old.estimated and counts.context):
            requests[place] = from_counts(key, old.time, counts)
            requests[place].output = max(counts.output, old.output)
        self.entries[reply.stamp[0]] = place
        for number, advice in enumerate(reply.advice):
            self.advice[f"{place}/{number}"] = from_counts(f"/{number}", requests[place].time, advice)
        return place

    def time_of(self, event: Event) -> float:
        return seconds(event.stamp[1]) or (self.requests[-1].time if self.requests else self.undated)

    def _place_of_known(self, reply: Reply, counts: Counts, place: int) -> int | None:
        """The place of a reply whose key is known, or None if it is a new response under an old id.

        Some gateways give every response the same id. Results arrive while a response is still being written, so they
        end it only if the prompt's size changed too.
        """
        if reply.stamp[0] and reply.stamp[0] in self.entries:
            return self.entries[reply.stamp[0]]
        first, context = self.firsts[place], self.requests[place].context
        if reply.request_id and first.request_id:
            if reply.request_id == first.request_id and counts.context == context:
                return place
            is_new = reply.request_id != first.request_id
        else:
            is_new = self.prompt is not None and first.time < self.prompt.time <= reply.time
        if is_new or (self.answered > place and context and counts.context not in (0, context)):
            self.reused.add(reply.key)
            return None
        return place

    def finish(self) -> list[Request]:
        """Give each request an id of its own, the same in a fork's copy, and return the advisors' passes."""
        for request, first in zip(self.requests, self.firsts, strict=True) if self.reused else ():
            if request.id in self.reused:
                request.id = f"{request.id} {first.stamp[1] or first.stamp[0]} {request.context}"
        for key, advice in self.advice.items():
            advice.id = self.requests[int(key.partition("/")[0])].id + advice.id
        return list(self.advice.values())

    def uncounted_replies(self) -> int:
        return len(self.empty - self.places.keys())


def from_counts(key: str, time: float, counts: Counts) -> Request:
    tokens = counts.input, counts.write_5m, counts.write_1h, counts.cache_read, counts.output, counts.context
    request = Request(key, time, counts.model or UNKNOWN, counts.fast, *tokens, estimated=not counts.context)
    request.us_only, request.web_searches = counts.us_only, counts.web_searches
    return request
