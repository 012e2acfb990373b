"""Carry cost: a result's tokens times the requests that it stayed for, and its share of those requests' prompt cost."""

from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct

from zenify.core.host import calls
from zenify.history.selection import Work, prompt_usd


class Carry(Struct, gc=False):
    name: str = ""
    results: int = 0
    tokens: int = 0
    carried_tokens: int = 0
    usd: float = 0


class Carried(NamedTuple):
    """Each list has the most carried tokens first."""

    tools: list[Carry]
    files: list[Carry]
    commands: list[Carry]


def measure(works: list[Work]) -> Carried:
    found: dict[tuple[str, str], Carry] = defaultdict(Carry)
    for work in works:
        _add(work, found)
    return Carried(
        _merged([(tool, carry) for (tool, _), carry in found.items()]),
        _merged([(path, carry) for (tool, path), carry in found.items() if path and tool in calls.FILE_TOOLS]),
        _merged([(name, carry) for (tool, name), carry in found.items() if name and tool in calls.SHELL_TOOLS]),
    )


def _add(work: Work, found: dict[tuple[str, str], Carry]) -> None:
    priced = zip(work.thread.requests, work.rates, strict=True)
    token_usd = [prompt_usd(request, rates) / (request.context or 1) if rates else 0 for request, rates in priced]
    usd_before = list(accumulate(token_usd, initial=0.0))
    requests_before = list(accumulate(map(bool, work.rates), initial=0))
    for result in work.thread.results:
        entered, left = result.entered, result.left
        stayed = requests_before[left] - requests_before[entered]
        made_here = entered and work.rates[entered - 1]
        if stayed or made_here:
            carry = found[result.tool, result.target]
            carry.carried_tokens += result.tokens * stayed
            carry.usd += result.tokens * (usd_before[left] - usd_before[entered])
            if made_here:
                carry.results += 1
                carry.tokens += result.tokens


def _merged(named: list[tuple[str, Carry]]) -> list[Carry]:
    merged: dict[str, Carry] = {}
    for name, part in named:
        whole = merged.get(name) or merged.setdefault(name, Carry(name))
        whole.results += part.results
        whole.tokens += part.tokens
        whole.carried_tokens += part.carried_tokens
        whole.usd += part.usd
    return sorted(merged.values(), key=lambda carry: (-carry.carried_tokens, carry.name))
