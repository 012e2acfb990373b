"""What the mod stores is still understood, from version 2 on. Add a folder for a new format; never edit one.

Each session was folded once in the real client, and `/znf undo` then took that fold back. In version 3 the cache was
renewed in between, and the undo made a restoring request of its own. The host wrote the renewal's row twice.
"""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import asking, script
from zenify.host import paths


def stored(box, version, name):
    return (Path(__file__).with_name(f"fold-v{version}") / name).read_text("utf-8").replace("/ROOT", str(box.root))


def into_history(box, version):
    return box.write(paths.project_folder(box.workspace) / "s.jsonl", stored(box, version, "s.jsonl"))


@pytest.mark.parametrize(("version", "prompts"), [(2, []), (3, ["go on"])])
def test_the_record_and_its_notes_are_read_across_the_undo(box, version, prompts):
    digest = box.zenify("digest", into_history(box, version)).stdout
    assert script.requests_in(digest) == ["Port the parser, and do NOT push", *prompts]
    assert "The cause is the tab width." in digest


@pytest.mark.parametrize(("version", "replies", "own"), [(2, 4, 2), (3, 5, 4)])
def test_each_of_the_mods_requests_counts_once(box, version, replies, own):
    into_history(box, version)
    assert box.json("cost")["totals"]["requests"] == replies + own


@pytest.mark.parametrize(("version", "own"), [(2, 2), (3, 3)])
def test_gain_lists_one_fold_that_was_undone(box, version, own):
    into_history(box, version)
    (restart,) = box.json("gain")["restarts"]
    assert (restart["kind"], restart["own_requests"], restart["undone"]) == ("fold", own, True)


@pytest.mark.parametrize(("version", "sizes"), [(2, "140k → 21k"), (3, "140k → 16k")])
def test_the_session_store_keeps_the_hold_and_the_last_fold(box, version, sizes):
    box.zenify("auto", "on")
    chat = SimpleNamespace(name="s", path=box.write(box.root / "s.jsonl", stored(box, version, "s.jsonl")))
    box.write(box.state / "sessions/s/session.jsonl", stored(box, version, "session.jsonl"))
    shown = asking.ask(box, chat, "command", words="")["text"]
    assert "on hold" in shown
    assert f"Last fold: {sizes}" in shown
