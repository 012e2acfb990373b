"""What lets reports take a long history: threads that stay packed until they are needed."""

import tracemalloc

import pytest

from tests.support.chat import Chat, read
from zenify.core.config import Config
from zenify.history import loader, parallel


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_cost_never_holds_the_whole_history_unpacked(box, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    chat = Chat(box, "s0").prompt()
    for number in range(150):
        chat.reply(20_000 + 100 * number, read(f"/work/app/{number}.py", 200))
    for number in range(1, 60):
        chat.path.with_stem(f"s{number}").write_text(chat.path.read_text().replace("s0", f"s{number}"))
    box.zenify("cost")  # so that its modules are loaded and its index is written
    stored = loader.history(Config(), warn=pytest.fail).catalogue.transcripts
    unpacked_bytes = peak_bytes(lambda: [transcript.unpack() for transcript in stored])
    assert peak_bytes(lambda: box.zenify("cost")) < 0.7 * unpacked_bytes


def test_a_packed_request_keeps_the_counts_of_its_fullest_copy(box):
    Chat(box, "original").reply(1_000, output=5, id="shared")
    Chat(box, "fork").wait(hours=1).reply(1_000, output=500, id="shared")
    totals = box.json("cost")["totals"]
    assert totals["output"] == 500
    assert box.json("replay")["usd"]["before"] == pytest.approx(totals["usd"])
