"""Carry cost: a result's tokens times the requests that it stayed for, and its share of those requests' prompt cost."""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import accumulate, compress, repeat
from operator import itemgetter, mul, sub

from msgspec import Struct

from zenify.history import parts
from zenify.history.selection import CountedWork, prompt_usd


class Carry(Struct, gc=False):
    name: str = ""
    results: int = 0
    tokens: int = 0
    carried_tokens: int = 0
    usd: float = 0

    def add(self, other: "Carry") -> None:
        self.results += other.results
        self.tokens += other.tokens
        self.carried_tokens += other.carried_tokens
        self.usd += other.usd


class CarryTally:
    """Its lists have the most carried tokens first."""

    def __init__(self, works: Iterable[CountedWork] = ()) -> None:
        self.results: dict[tuple[str, str], Carry] = defaultdict(Carry)
        self.parts: dict[str, Carry] = defaultdict(Carry)
        self.whole = Carry()
        for work in works:
            self.add(work)

    def merge(self, other: "CarryTally") -> None:
        for key, carry in other.results.items():
            self.results[key].add(carry)
        for name, carry in other.parts.items():
            self.parts[name].add(carry)
        self.whole.add(other.whole)

    def add(self, work: CountedWork) -> None:
        requests, rates = work.thread.requests, work.rates
        usd = [prompt_usd(request, own) if own else 0 for request, own in zip(requests, rates, strict=True)]
        contexts = [request.context for request in requests]
        counted = list(map(bool, rates))
        self.whole.carried_tokens += sum(compress(contexts, counted))
        self.whole.usd += sum(usd)
        # Running totals, so that the carry over any stretch of requests is a difference.
        usd_before = [0, *accumulate([cost / (size or 1) for cost, size in zip(usd, contexts, strict=True)])]
        requests_before = [0, *accumulate(counted)]
        self._add_results(work, requests_before, usd_before)
        self._add_parts(work, requests_before, usd_before)

    def _add_results(self, work: CountedWork, requests_before: list[int], usd_before: list[float]) -> None:
        found, rates = self.results, work.rates
        for result in work.thread.results:
            entered, left, tokens = result.entered, result.left, result.tokens
            stayed = requests_before[left] - requests_before[entered]
            made_here = entered and rates[entered - 1]
            if stayed or made_here:
                carry = found[result.tool, result.target]
                carry.carried_tokens += tokens * stayed
                carry.usd += tokens * (usd_before[left] - usd_before[entered])
                if made_here:
                    carry.results += 1
                    carry.tokens += tokens

    def _add_parts(self, work: CountedWork, requests_before: list[int], usd_before: list[float]) -> None:
        stays: list[int] = []  # for each request, how many requests remain until the next restart
        prices: list[float] = []
        for start, end in parts.stretches(work.thread):
            stays += map(sub, repeat(requests_before[end]), requests_before[start:end])
            prices += map(sub, repeat(usd_before[end]), usd_before[start:end])
        for part in work.thread.parts:
            carry, tokens = self.parts[part.name], part.tokens
            at_places = itemgetter(*part.places, 0)  # the extra 0 makes it return a tuple even for one place
            carry.carried_tokens += sum(map(mul, tokens, at_places(stays)))
            carry.usd += sum(map(mul, at_places(prices), tokens))
            carry.tokens += sum(compress(tokens, at_places(work.rates)))

    def by_tool(self) -> list[Carry]:
        return _merged([(tool, carry) for (tool, _), carry in self.results.items()])

    def by_target(self, tools: Container[str]) -> list[Carry]:
        return _merged([(target, carry) for (tool, target), carry in self.results.items() if target and tool in tools])

    def by_part(self) -> list[Carry]:
        """All of the context, with tool results by family."""
        named = [*self.parts.items(), *((parts.of_results(tool.name), tool) for tool in self.by_tool())]
        rest = Carry(
            carried_tokens=self.whole.carried_tokens - sum([carry.carried_tokens for _, carry in named]),
            usd=max(self.whole.usd - sum([carry.usd for _, carry in named]), 0),
        )
        return [part for part in _merged([*named, (parts.UNEXPLAINED, rest)]) if part.carried_tokens]


def _merged(named: list[tuple[str, Carry]]) -> list[Carry]:
    merged: dict[str, Carry] = {}
    for name, part in named:
        (merged.get(name) or merged.setdefault(name, Carry(name))).add(part)
    return sorted(merged.values(), key=lambda carry: (-carry.carried_tokens, carry.name))
