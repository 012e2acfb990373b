"""What a record keeps, and what recall finds, at each point where a corpus session passes the budget.

A needed name is a distinctive literal (an identifier, a file name or a hash) that the agent uses in a tool input within
30 requests of that point, and that had appeared only before it. The extractor here is not the record's own.
"""

import re
import statistics

from benchmarks import timing
from tests.support import machine
from zenify.core.config_keys import DEFAULTS
from zenify.host import session_finder
from zenify.host.transcript import events, plain, tail
from zenify.record import chain, compose, recall
from zenify.record.work import Work

BUDGETS = (6_000, 8_000, 16_000)
HORIZON_REQUESTS = 30
SHORT_PROMPT_CHARS = 1_000
RECALL_CHARS = 4_000
LITERAL = re.compile(r"[A-Za-z_][\w-]*\.[a-z]{1,4}\b(?![.(\w])|\b[0-9a-f]{7,40}\b|[A-Za-z_]\w*", re.ASCII)
DISTINCTIVE = re.compile(r"\w_\w|[a-z][A-Z]|\.|^(?=.*\d)(?=.*[a-f])[0-9a-f]+$")


def literals(event):
    words = " ".join(value for _, value in event.fields) if type(event) is events.Call else getattr(event, "text", "")
    return {word for word in LITERAL.findall(words) if len(word) >= 6 and DISTINCTIVE.search(word)}


def points(path):
    """The lines before each request that passes the budget, and the events that follow."""
    lines = path.read_bytes().splitlines(keepends=True)
    was_over = False
    for index, line in enumerate(lines):
        for reply in tail.Reading(plain.decode(line)).events:
            if type(reply) is events.Reply and reply.speaker == events.MAIN and reply.counts and reply.counts.context:
                is_over = reply.counts.context > DEFAULTS["meter.context_tokens"]
                if is_over and not was_over:
                    yield (
                        lines[:index],
                        tail.Reading(entry for later in lines[index:] for entry in plain.decode(later)).events,
                    )
                was_over = is_over


def needed(before, after):
    old, seen, found, requests = set().union(*map(literals, before)), set(), set(), set()
    for event in after:
        if type(event) is events.Reply:
            requests.add(event.key)
        if len(requests) > HORIZON_REQUESTS or type(event) is events.Compaction:
            break
        if type(event) is events.Call:
            found |= (literals(event) & old) - seen
        elif type(event) is not events.Reply:
            seen |= literals(event)
    return found


def recalled(found, names):
    return sum(name in recall.search([found], [name], RECALL_CHARS).partition("\n")[2] for name in names)


def measure(box, lines, after):
    found = session_finder.of_file(box.write("session.jsonl", b"".join(lines)))
    work = Work(chain.read(found, seconds=60))
    names = needed(work.events, after)
    short = [prompt.text for prompt in work.requests if len(prompt.text) <= SHORT_PROMPT_CHARS]
    row = {"names": len(names), "prompts": len(short), "recall": recalled(found, names)}
    for budget in BUDGETS:
        text = compose.build(work, budget)
        assert len(text) <= budget
        row[budget] = sum(name in text for name in names), sum(words in text for words in short), len(text)
    return row


if __name__ == "__main__":
    with timing.sandbox() as box:
        paths = sorted(machine.corpus().glob("projects/*/*.jsonl"))
        rows = [measure(box, *point) for path in paths for point in points(path)]
    names, prompts = (sum(row[key] for row in rows) for key in ("names", "prompts"))
    print(f"{len(rows)} points, {names} needed names, {prompts} prompts of up to {SHORT_PROMPT_CHARS:,} characters")
    for budget in BUDGETS:
        kept, verbatim, sizes = zip(*(row[budget] for row in rows), strict=True)
        print(
            f"{budget:>6,} characters: names {sum(kept) / names:.0%}, prompts verbatim {sum(verbatim) / prompts:.0%}, "
            f"median size {statistics.median(sizes):,.0f}"
        )
    print(f"recall, in {RECALL_CHARS:,} characters: {sum(row['recall'] for row in rows) / names:.0%} of the names")
