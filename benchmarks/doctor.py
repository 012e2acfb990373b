"""The doctor's time on an ordinary workspace, beside a huge node_modules, and at ten times the size.

python -m benchmarks.doctor
"""

import sys
from contextlib import ExitStack
from functools import partial

from benchmarks import timing
from tests.support.workspaces import MEMORY, build

ROUNDS = 7
PACKAGES = 10_000  # of five files each
PROSE = "- Run `make test` before a commit, and keep **each** change small; ask @owner first.\n" * 40


def furnish(box, scale=1, packages=0):
    table = {"CLAUDE.md": f"<!-- note -->\n@docs/guide.md\n\n{PROSE * scale}", "docs/guide.md": PROSE, MEMORY: PROSE}
    for number in range(10 * scale):
        scope = "---\npaths: src/**\n---\n" if number % 2 else ""
        table[f".claude/rules/{number}.md"] = f"{scope}# {number}\n{PROSE[:1500]}"
        table[f".claude/skills/{number}/SKILL.md"] = f"---\nname: s{number}\ndescription: Does one job.\n---\n{PROSE}"
        box.meter(session_id=f"session-{number}")
    build(box, table)
    box.git("init")
    box.git("add", ".")
    box.zenify("install")
    for number in range(packages):
        build(box, {f"node_modules/p{number}/{name}": "" for name in ("CLAUDE.md", "a.js", "b.js", "c.js", "d.js")})
    return box


def main():
    with ExitStack() as stack:
        sizes = {"ordinary": {}, f"with {PACKAGES * 5:,} files in node_modules": {"packages": PACKAGES}}
        sizes |= {"ten times the size": {"scale": 10}}
        boxes = {name: furnish(stack.enter_context(timing.sandbox()), **size) for name, size in sizes.items()}
        cases = {name: partial(box.zenify, "doctor") for name, box in boxes.items()}
        cases["an empty interpreter"] = partial(boxes["ordinary"].run, sys.executable, "-c", "")
        seconds = timing.medians(cases, ROUNDS)
    for name, median in seconds.items():
        print(f"{name:<36}{median:6.3f} s {median / seconds['ordinary']:6.2f}x")


if __name__ == "__main__":
    main()
