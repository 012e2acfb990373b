"""What lets reports take a long history: lists that stay packed, and work that is shared among forks."""

import os
import tracemalloc

import pytest

from tests.support.chat import Chat, read
from zenify.cli import reporting
from zenify.core.config import Config
from zenify.history import loader, parallel, sources

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


def peak_bytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("command", ["replay", "dashboard"])
def test_a_report_never_holds_the_whole_history_unpacked(box, monkeypatch, command):
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    chat = Chat(box, "s0").prompt()
    for number in range(150):
        chat.reply(20_000 + 100 * number, read(f"/work/app/{number}.py", 200))
    for number in range(1, 60):
        chat.path.with_stem(f"s{number}").write_text(chat.path.read_text().replace("s0", f"s{number}"))
    box.zenify(command)  # so that its modules are loaded and its index is written
    stored = loader.load_all(sources.chosen(Config()), pytest.fail, reporting.progress)
    assert peak_bytes(lambda: box.zenify(command)) < 0.7 * peak_bytes(lambda: list(stored))


def test_a_packed_request_keeps_the_counts_of_its_fullest_copy(box):
    Chat(box, "original").reply(1_000, output=5, id="shared")
    Chat(box, "fork").wait(hours=1).reply(1_000, output=500, id="shared")
    for number in range(20):  # more threads than stay unpacked
        Chat(box, f"later{number}").wait(hours=2).reply(1_000)
    totals = box.json("cost")["totals"]
    assert totals["output"] == 500
    assert box.json("replay")["usd"]["before"] == pytest.approx(totals["usd"])


@needs_fork
def test_each_item_but_the_first_has_a_fork_and_outcomes_keep_their_order():
    outcomes = parallel.forked_map(lambda item: (item * 100_000, os.getpid()), "abc")
    assert [words for words, _ in outcomes] == ["a" * 100_000, "b" * 100_000, "c" * 100_000]
    assert (outcomes[0][1], len({process for _, process in outcomes})) == (os.getpid(), 3)


@needs_fork
def test_forks_that_die_or_cannot_start_cost_only_time(monkeypatch):
    here = os.getpid()
    assert parallel.forked_map(lambda item: -item if os.getpid() == here else os._exit(1), [1, 2, 3]) == [-1, -2, -3]
    assert parallel.forked_map(lambda item: -item if os.getpid() == here else 1 / 0, [1, 2]) == [-1, -2]
    monkeypatch.setattr(os, "fork", lambda: os.close(-1))
    assert parallel.forked_map(str, [1, 2]) == ["1", "2"]
