"""How many definitions `zenify peek --find NAME` delivers: python -m benchmarks.peek_delivery [PER_FILE]

The files are the largest of the standard library, outside its tests, and a JavaScript factory closure. Where several
definitions share a name, each one counts.
"""

import sys
import sysconfig
from pathlib import Path

from tests.support import peeking
from zenify.peek.search import HEAD_LINES

BUDGET_CHARS = 6_000
FILES = 20


def probe(name, source, definitions, sample):
    """For each sampled definition, whether its first line, its head and all its lines were delivered."""
    for wanted, first, last in definitions[:: -(-len(definitions) // sample)]:
        output = peeking.view(source, name, wanted, BUDGET_CHARS)
        assert len(output) <= BUDGET_CHARS
        lines, body = set(peeking.delivered(output, source)), range(first, last + 1)
        yield first in lines, lines.issuperset(body[:HEAD_LINES]), lines.issuperset(body)


def report(label, results):
    first, head, whole = (sum(column) / len(results) for column in zip(*results, strict=True))
    print(
        f"{label}: {len(results)} definitions; first line {first:.1%}, {HEAD_LINES} lines {head:.1%}, all {whole:.1%}"
    )


def main(sample=40):
    root = Path(sysconfig.get_path("stdlib"))
    paths = (
        path for path in root.rglob("*.py") if not {"test", "tests", "site-packages"} & {*path.relative_to(root).parts}
    )
    results = []
    for path in sorted(paths, key=lambda path: (-path.stat().st_size, path))[:FILES]:
        source = path.read_bytes().decode()
        if definitions := peeking.python_definitions(source):
            results += probe(path.name, source, definitions, sample)
    report("Python", results)
    report("JavaScript", list(probe("store.js", *peeking.factory_closure(), 3 * sample)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
