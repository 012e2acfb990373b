"""What the mod of version 2 asks and stores is still understood. Add a folder for a new format; never edit this one.

The session was folded once in the real client, and `/znf undo` then took that fold back.
"""

from pathlib import Path

import pytest

from tests.support import script
from zenify.core.host import paths

V2 = Path(__file__).with_name("fold-v2")


def stored(box, name):
    return (V2 / name).read_text(encoding="utf-8").replace("/ROOT", str(box.root))


@pytest.fixture
def rows(box):
    return stored(box, "s.jsonl").splitlines(keepends=True)


def until(rows, words):
    return "".join(rows[: next(place for place, row in enumerate(rows) if words in row)])


def test_the_installed_mod_gets_its_plan_its_record_and_its_undo(box, rows):
    box.zenify("auto", "on", "--budget", "120k")
    plan, fold, undo = (line.encode() for line in stored(box, "questions.jsonl").splitlines())
    box.write(box.root / "s.jsonl", until(rows, "compact_boundary"))
    assert box.hook("fold", plan).items() >= {"acts": True, "fold_at": 120_000, "wait_at": 132_000}.items()
    answer = box.hook("fold", fold)
    assert answer.keys() >= {"record", "instructions", "restore", "keep", "restored", "mark", "line"}
    assert "» Port the parser, and do NOT push\n" in answer["record"]
    assert "The cause is the tab width." in answer["record"]
    box.write(box.root / "s.jsonl", until(rows, '"trigger":"manual"'))
    assert box.hook("fold", undo).items() >= {"why": "undo", "choice": "hold"}.items()


def test_the_record_the_usage_rows_and_the_undo_are_read_from_the_transcript(box, rows):
    path = box.write(paths.project_folder(box.workspace) / "s.jsonl", "".join(rows))
    digest = box.zenify("digest", path).stdout
    assert script.requests_in(digest) == ["Port the parser, and do NOT push"]
    assert "The cause is the tab width." in digest
    assert box.json("cost")["context"]["fold_requests"] == 2
    (restart,) = box.json("gain")["restarts"]
    assert (restart["kind"], restart["own_requests"], restart["undone"]) == ("fold", 2, True)


def test_the_session_store_keeps_the_hold_and_the_last_fold(box, rows):
    box.zenify("auto", "on")
    box.write(box.root / "s.jsonl", "".join(rows))
    box.write(box.state / "sessions/s/session.jsonl", stored(box, "session.jsonl"))
    status = stored(box, "questions.jsonl").splitlines()[-1].replace('"words":"undo"', '"words":""')
    assert box.hook("fold", status.encode())["text"].startswith("On hold")
    assert "Last fold: 140k → 21k" in box.hook("fold", status.encode())["text"]
