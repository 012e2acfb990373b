"""The reports beside ccusage's native binary, on about 500 MB: the corpus, copied with fresh ids.

With --tenfold it goes on to ten times that, which needs 5 GB of disk.
"""

import json
import os
import platform
import shutil
import statistics
import sys
from functools import partial

from benchmarks import timing
from tests.support import machine
from tests.support.sandbox import ZENIFY

CCUSAGE_VERSION = "20.0.24"
COPIES = 9
ROUNDS = 5
FRESH_IDS = (b'"msg_', b'"req_', b'"toolu_', b'"sessionId":"')
SAME_COUNTS = {
    "input": "inputTokens",
    "cache_write": "cacheCreationTokens",
    "cache_read": "cacheReadTokens",
    "output": "outputTokens",
}
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def install_ccusage(box):
    """A copy in the sandbox, since npm delivers the binary without its executable bit."""
    arch = "x64" if platform.machine() == "x86_64" else "arm64"
    package = machine.npm_package(f"@ccusage/ccusage-{sys.platform}-{arch}", CCUSAGE_VERSION)
    binary = box.write(box.root / "ccusage", (package / "bin/ccusage").read_bytes())
    binary.chmod(0o755)
    return [binary, "claude", "daily", "--offline", "--json"]


def copy_corpus(box, numbers):
    source, projects = machine.corpus() / "projects", box.home / ".claude/projects"
    for path in source.rglob("*.jsonl"):
        original = path.read_bytes()
        for number in numbers:
            data = original
            for start in FRESH_IDS:
                data = data.replace(start, b"%s%d-" % (start, number))
            box.write(projects / f"{number}-{path.relative_to(source)}", data)
    return sum(path.stat().st_size for path in projects.rglob("*.jsonl"))


def with_processor_time(case, runs):
    """Run `case`, and add to `runs` the processor time of its processes, which other work on the machine moves less."""
    before = os.times()
    case()
    after = os.times()
    runs.append(after.children_user + after.children_system - before.children_user - before.children_system)


def measure(box, ccusage, size, rounds):
    def first():
        shutil.rmtree(box.state, ignore_errors=True)
        return box.json("cost", timeout=600)["totals"]

    ours, theirs = first(), json.loads(box.run(*ccusage, timeout=600).stdout)["totals"]
    assert all(ours[key] == theirs[name] for key, name in SAME_COUNTS.items()), (ours, theirs)
    print(f"{size / 1e6:,.0f} MB, {ours['requests']:,} requests: the token counts equal ccusage's")
    cases = {
        "ccusage": lambda: box.run(*ccusage, timeout=600),
        "cost, first": first,
        "cost, repeat": lambda: box.json("cost", timeout=600),
        "replay": lambda: box.zenify("replay", timeout=600),
        "dashboard": lambda: box.zenify("dashboard", timeout=600),
    }
    runs = {name: [] for name in cases}
    seconds = timing.medians({name: partial(with_processor_time, cases[name], runs[name]) for name in cases}, rounds)
    processor = {name: statistics.median(runs[name]) for name in cases}
    shutil.rmtree(box.state)
    commands = [ccusage, *([ZENIFY, name] for name in ("cost", "cost", "replay", "dashboard"))]
    print("               seconds  x ccusage  processor  x ccusage  MB, largest process")
    for (name, taken), command in zip(seconds.items(), commands, strict=True):
        peak = int(box.run(sys.executable, "-c", PEAK_MEMORY, *command, timeout=600).stdout)
        figures = (taken / seconds["ccusage"], processor[name], processor[name] / processor["ccusage"])
        print(
            f"{name:<14} {taken:>7.2f}", *(f"{figure:>10.2f}" for figure in figures), f"{peak / 1e6:>6.0f}", flush=True
        )


if __name__ == "__main__":
    with timing.sandbox() as sandbox:
        program = install_ccusage(sandbox)
        measure(sandbox, program, copy_corpus(sandbox, range(COPIES)), ROUNDS)
        if "--tenfold" in sys.argv:
            measure(sandbox, program, copy_corpus(sandbox, range(COPIES, 10 * COPIES)), rounds=1)
