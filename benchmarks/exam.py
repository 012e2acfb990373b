"""The exam's evidence score: the share of the facts that an agent needs at a restart which its record still shows.

    python -m benchmarks.exam TRANSCRIPTS [--exam FOLDER] [--notes FOLDER] [--records FOLDER]

The exam's folder has `points.tsv` and `questions/POINT.json`, and TRANSCRIPTS has a `POINT.jsonl` for each point.
Neither is distributed with the project. `--records` writes each record out, for a model to grade. `--notes` names a
folder with a `POINT.txt` of a model's notes for each point, and makes each record a fold's.
"""

import argparse
import csv
import json
import re
import time
from pathlib import Path
from statistics import mean

from benchmarks import timing
from tests.support import machine
from zenify.host import session_finder
from zenify.record import chain, compose
from zenify.record.notes import Notes
from zenify.record.work import Work

BUDGETS = (8_000, 16_000)


def plain(words):
    return " ".join(re.sub("[*`]", "", words).lower().split())


def evidence(record, questions):
    shown = plain(record)
    return mean(
        mean(any(plain(fragment) in shown for fragment in fact) for fact in question["evidence"])
        for question in questions
    )


def moments(box, transcripts, exam):
    """Each point's name, its work up to that moment, and its questions."""
    with (exam / "points.tsv").open(encoding="utf-8") as table:
        for point in csv.DictReader(table, delimiter="\t"):
            name = point["point"]
            lines = (transcripts / f"{name}.jsonl").read_bytes().split(b"\n")[: int(point["lines"])]
            found = session_finder.of_file(box.write(f"{name}.jsonl", b"\n".join(lines)))
            questions = json.loads((exam / "questions" / f"{name}.json").read_bytes())
            yield name, Work(chain.read(found, seconds=60)), questions


def folded(work, budget, notes):
    return compose.build(
        work, budget, compose.FOLD._replace(notes=Notes(notes.read_text(encoding="utf-8"), time.time()))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    folder = {"type": lambda path: Path(path).absolute(), "metavar": "FOLDER"}
    parser.add_argument("transcripts", **folder)
    parser.add_argument("--exam", default=machine.ROOT.parent / "shared" / "exam", **folder)
    parser.add_argument("--notes", **folder)
    parser.add_argument("--records", **folder)
    given = parser.parse_args()
    scores = {budget: [] for budget in BUDGETS}
    with timing.sandbox() as box:
        for name, work, questions in moments(box, given.transcripts, given.exam):
            for budget in BUDGETS:
                record = (
                    folded(work, budget, given.notes / f"{name}.txt") if given.notes else compose.build(work, budget)
                )
                assert given.notes or len(record) <= budget
                scores[budget].append(evidence(record, questions))
                if given.records:
                    given.records.mkdir(parents=True, exist_ok=True)
                    (given.records / f"{name}-{budget}.txt").write_text(record, encoding="utf-8")
            print(f"{name:<6}" + "".join(f"{scores[budget][-1]:>8.0%}" for budget in BUDGETS))
    for budget in BUDGETS:
        print(f"evidence at {budget:>6,} characters: {mean(scores[budget]):.1%}")


if __name__ == "__main__":
    main()
