"""Every command, flag, JSON key and configuration key of a release is still there. Add a list; never edit one."""

import sys
from pathlib import Path

from tests.released import interface


def test_nothing_that_was_released_is_gone(box):
    listings = Path(__file__).parent.glob("*-interface.list")
    released = {line for listing in listings for line in listing.read_text().splitlines()}
    assert {"flag zenify auto --summary", "json config: .values.fold.cold_cache"} < released
    assert sorted(released - interface.lines(box, sys.executable, box.command)) == []
