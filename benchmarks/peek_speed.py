"""Time and memory of `zenify peek` on source files and a log: python -m benchmarks.peek_speed [LOG_MB]"""

import random
import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path

from benchmarks import timing
from tests.support import peeking
from tests.support.sandbox import ZENIFY

MB = 1_000_000
# A child's peak starts at its parent's size, so a small parent takes the measure.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"{used.ru_utime + used.ru_stime:.2f} s of processor time, {peak / 1e6:.0f} MB")
"""


def sources(box):
    python = "".join(path.read_text("utf-8") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))[:MB]
    box.write("1MB.py", python)
    box.write("10MB.py", python * 10)
    box.write("1MB.js", peeking.factory_closure(1_500)[0][:MB])
    cases = {"python -c pass": partial(box.run, sys.executable, "-c", "pass")}
    for words in ("1MB.py", "1MB.py --find close", "1MB.js", "1MB.js --find getUser", "10MB.py"):
        cases[words] = partial(box.zenify, "peek", *words.split())
    seconds = timing.medians(cases, rounds=5)
    for name, median in seconds.items():
        print(f"{name}: {median:.2f} s, {median / seconds['python -c pass']:.0f}x an empty interpreter")


def varied_lines():
    """A log in which every letter occurs, some text is not ASCII, and one line in 200 is an error."""
    messages = [
        "INFO  [http] GET /api/users/{} status=200 took 12ms",
        "INFO  [http] POST /api/orders status=201 city=Zürich id={}",
        "DEBUG [db] SELECT * FROM orders WHERE id={} LIMIT 1",
        "WARN  [cache] miss for key session:{}",
        "INFO  [queue] worker served job {} after a retry",
    ]
    chance = random.Random(0)
    for _ in range(20_000):
        message = chance.choice(messages) if chance.randrange(200) else "ERROR [db] timeout talking to shard {}"
        yield f"2026-01-01T00:00:00Z {message.format(chance.randrange(10**6))}\n"


def logs(box, megabytes):
    block = "".join(
        f"2026-01-01T00:00:00Z INFO worker {index} served /orders/{index * 37}\n" for index in range(20_000)
    )
    contents = {"lines.log": block, "varied.log": "".join(varied_lines()), "one-line.log": block.replace("\n", " ")}
    for name, content in contents.items():
        with open(box.workspace / name, "w", encoding="utf-8") as log:
            log.writelines([content[:MB]] * megabytes + ["FATAL disk full\n"])
        for find in ([], ["--find", "FATAL"], ["--find", "worker served"]):
            command = [sys.executable, "-c", MEASURE, ZENIFY, "peek", name, *find]
            measured = subprocess.check_output(command, env=box.env, cwd=box.workspace, text=True)
            print(f"{megabytes} MB {' '.join([name, *find])}: {measured}", end="")
        (box.workspace / name).unlink()


if __name__ == "__main__":
    with timing.sandbox() as sandbox:
        sources(sandbox)
        logs(sandbox, int(sys.argv[1]) if sys.argv[1:] else 1_000)
