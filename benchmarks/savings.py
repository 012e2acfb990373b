"""What replay says of the corpus, against Claude Code alone: auto for each life of the cache, and then each policy."""

from collections import Counter
from itertools import pairwise

from msgspec import structs

from benchmarks import timing
from tests.support import machine
from zenify.auto.budget import BY_COST
from zenify.core import prices
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import reader, selection
from zenify.history.catalogue import Catalogue
from zenify.host import limits
from zenify.reports.simulation import baseline, caching
from zenify.reports.simulation.scenarios import (
    AUTO_COMPACT,
    FOLD_BY_COST,
    KEEP_WARM,
    LIGHT_START,
    Figures,
    Scenario,
    Simulation,
)

PRICE_LISTS = {"Opus 5.6": prices.DEFAULT_MODEL, "Fable 5.2": "claude-fable-5-2", "paid": ""}
SHOWN_SIZES = (0, 10_000, 100_000, 120_000, 150_000, 200_000)
SHORT_TOKENS = 200_000  # a session's largest context
# Their sizes in an interactive first request of Claude Code 2.1.358. The corpus is older, and records none.
TODAYS_TOOLS = {
    "Workflow": 5815,
    "ScheduleWakeup": 4763,
    "ReportFindings": 2520,
    "ListAgents": 1988,
    "ToolSearch": 1450,
}
TOOL_CHARS_PER_TOKEN = 3  # a schema takes fewer tokens than a tool's result does


def by_policy(box):
    for name, model in PRICE_LISTS.items():
        report = box.json(
            "replay", *(["--as", model] if model else []), env={"CLAUDE_CONFIG_DIR": str(machine.corpus())}
        )
        print(f"{name}: ${report['usd']['before']:,.2f}")
        for row in report["sweep"]:
            if row["size"] in SHOWN_SIZES:
                tokens, usd = (1 - row[key]["after"] / row[key]["before"] for key in ("carried_tokens", "usd"))
                policy_name = f"{row['kind']:<13}{row['size']:>8,}"
                print(f"  {policy_name}  tokens {tokens:6.1%}  dollars {usd:6.1%}  {row['restarts']:>3} restarts")


def for_five_minutes(work):
    """A thread with the short cache. After a longer pause it keeps what its first request found there."""
    real, life = work.thread.requests, limits.CACHE_SECONDS
    if not work.thread.caches_for_an_hour():
        return work
    cold = [caching.from_cold(b, real[0].cache_read, life) if b.time - a.time > life else b for a, b in pairwise(real)]
    return work.with_requests(
        [structs.replace(sent, write_1h=0, write_5m=sent.write_5m + sent.write_1h) for sent in (real[0], *cold)]
    )


def with_todays_tools(work):
    """A session as if its first request held the tools that the lighter start defers."""
    if work.thread.subagent:
        return work
    chars = work.thread.requests[0].context * TOOL_CHARS_PER_TOKEN
    return work._replace(thread=structs.replace(work.thread, loaded_tools=TODAYS_TOOLS, prefix_chars=chars))


def priced_as(model):
    table = Prices(Config())
    transcripts = [reader.read(str(path)) for path in sorted(machine.corpus().glob("projects/**/*.jsonl"))]
    history = selection.History(Catalogue(transcripts), table)
    ceilings = baseline.Ceilings(history.all_threads)
    for work in history.works:
        pairs = zip(work.rates, selection.rates_of(work.thread.requests, table, model), strict=True)
        yield work._replace(rates=[paid and rates for paid, rates in pairs], ceiling=ceilings.of(work.thread, model))


def by_cache_life(price_list):
    config, works, peaks = Config(), list(priced_as(PRICE_LISTS[price_list])), Counter()
    for work in works:
        peaks[work.session] = max(peaks[work.session], *(request.context for request in work.thread.requests))
    short = [work for work in works if peaks[work.session] <= SHORT_TOKENS]
    count = len({work.session for work in short})
    print(f"Dollars saved by auto on {price_list}: in all {len(peaks)} sessions, and in the {count} up to 200k")
    fold = (FOLD_BY_COST, BY_COST)
    rows = {
        "the fold": (fold, (), False),
        "and a warm cache: all that the corpus records": (fold, (KEEP_WARM,), False),
        "and a lighter start, with today's tools supposed": (fold, (KEEP_WARM, LIGHT_START), True),
        "the host's summary at 150k, and a warm cache": ((AUTO_COMPACT, 150_000), (KEEP_WARM,), False),
    }
    for life, change in (("five minutes", for_five_minutes), ("one hour", caching.for_an_hour), ("as recorded", None)):
        print(life)
        for name, (policy, savings, supposed) in rows.items():
            cells = []
            for among in (works, short):
                changed = map(change, among) if change else among
                simulation = Simulation(list(map(with_todays_tools, changed) if supposed else changed), config)
                auto = Scenario(config, policy=policy, savings=savings)
                figures = Figures(*simulation.figures(simulation.baseline, auto))
                cells.append(f"{figures.saving():6.1%} of ${figures.usd.before:6.2f}")
            print(f"  {name:<50}", *cells, sep="   ")


if __name__ == "__main__":
    by_cache_life("Opus 5.6")
    by_cache_life("Fable 5.2")
    with timing.sandbox() as sandbox:
        by_policy(sandbox)
