"""What the mod of version 2 stores is still understood. Add a folder for a new format; never edit this one.

The session was folded once in the real client, and `/znf undo` then took that fold back.
"""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import asking, script
from zenify.host import paths

V2 = Path(__file__).with_name("fold-v2")


def stored(box, name):
    return (V2 / name).read_text(encoding="utf-8").replace("/ROOT", str(box.root))


@pytest.fixture
def rows(box):
    return stored(box, "s.jsonl").splitlines(keepends=True)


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
    shown = asking.ask(box, SimpleNamespace(name="s", path=box.root / "s.jsonl"), "command", words="")["text"]
    assert "on hold" in shown
    assert "Last fold: 140k → 21k" in shown
