"""What replay says of the corpus: each policy at three price lists, and the fold by the size that a session reached."""

import math
from collections import Counter
from itertools import pairwise

from benchmarks import timing
from tests.support import machine
from zenify.auto.budget import BY_COST
from zenify.core import prices
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import reader, selection
from zenify.reports.simulation import pricing
from zenify.reports.simulation.scenarios import FOLD_BY_COST, Scenario, Simulation

PRICE_LISTS = {"Opus 5.6": prices.DEFAULT_MODEL, "Fable 5.2": "claude-fable-5-2", "paid": ""}
SHOWN_SIZES = (0, 10_000, 100_000, 120_000, 150_000, 200_000)
PEAKS = (0, 100_000, 200_000, math.inf)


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


def by_peak():
    config, peaks = Config(), Counter()
    transcripts = [reader.read(str(path)) for path in sorted(machine.corpus().glob("projects/**/*.jsonl"))]
    paid = selection.select(transcripts, selection.Selection(), Prices(config)).works
    works = pricing.as_model(paid, prices.DEFAULT_MODEL, Prices(config))
    for work in works:
        peaks[work.session] = max(peaks[work.session], *(request.context for request in work.thread.requests))
    print("The fold by cost at Opus 5.6's prices, by a session's largest context:")
    for least, most in pairwise(PEAKS):
        among = [work for work in works if least < peaks[work.session] <= most]
        simulation = Simulation(among)
        usd, (change,) = simulation.usd, simulation.play([Scenario(config, policy=(FOLD_BY_COST, BY_COST))])
        sessions, saved = len({work.session for work in among}), -change.usd / usd
        print(f"  over {least:>7,}: {sessions} sessions, ${usd:,.2f}, {saved:.1%} less, {change.restarts} folds")


if __name__ == "__main__":
    with timing.sandbox() as sandbox:
        by_policy(sandbox)
    by_peak()
