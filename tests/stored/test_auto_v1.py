"""What version 1 of `zenify auto on` stored still opens. Add a folder for a new format; never edit this one."""

import hashlib
import os
from pathlib import Path

V1 = Path(__file__).with_name("auto-v1")


def test_the_choice_is_read_and_the_undo_record_restores_the_window(box):
    box.write(box.settings, '{"autoCompactWindow": 133000, "edited": "since"}')
    record = hashlib.sha256(bytes(box.settings)).hexdigest()[:16]
    box.write(box.state / f"installs/{record}.auto.json", (V1 / "record.json").read_bytes())
    choice = int.from_bytes(os.fsencode(box.settings.parent)) % (2**64 - 59)
    box.write(box.state / f"auto/{choice:016x}.json", (V1 / "choice.json").read_bytes())
    assert [box.json("auto")[key] for key in ("budget", "mode")] == [100_000, "summary"]
    box.zenify("auto", "off")
    assert box.settings.read_text() == '{"autoCompactWindow": 3e5, "edited": "since"}'
