"""`zenify gain` on restarts that the real client made."""

from itertools import pairwise

import pytest

from tests.realclient.test_clear import work_until_asked
from tests.support import folding, realhost, script
from tests.support.script import bash, read, saying


def carried(run):
    return sum(map(size, run.requests))


def size(request):
    return realhost.tokens([request.get(key) for key in ("system", "tools", "messages")])


def long_job(box, reading_back=()):
    """It passes 80k on its own, and then takes twelve small steps."""
    files = [box.write(f"part{n}.txt", f"line of part {n}, long enough to count\n" * 900) for n in range(5)]
    calm = [bash(f"echo start {n}") for n in range(25)]  # at the pace of the reads alone, the budget would be raised
    start = [saying("Starting.", script.write(box.workspace / "notes.md", "notes")), *calm, *map(read, files)]
    return [*start, script.once_recorded(), *reading_back, *(bash(f"echo step {n}") for n in range(12)), "done"]


@pytest.mark.parametrize("kind", [pytest.param("fold", marks=pytest.mark.since("2.1.339")), "compaction"])
def test_the_saving_is_the_difference_from_the_same_job_without_auto(box, host, kind):
    host.summary = "we read the parts"
    without = host.run(long_job(box))
    assert box.json("gain")["restarts"] == []
    (box.workspace / "notes.md").unlink()

    box.zenify("config", "set", "fold.light_start", "false")  # gain cannot see what that saves
    box.zenify("auto", "on", "--budget", "80000", *(["--summary"] if kind == "compaction" else []))
    run = host.run(long_job(box, [read(box.workspace / "part0.txt")]))
    report = box.json("gain")
    (restart,) = report["restarts"]
    sizes = list(map(size, run.requests))
    place = next(n for n in range(1, len(sizes)) if sizes[n] < sizes[n - 1])
    assert (restart["kind"], restart["credited"], restart["requests"]) == (kind, True, len(sizes) - place)
    assert restart["after"] == sizes[place]
    assert restart["before"] == pytest.approx(sizes[place - 1] + 8_000, abs=8_000), "the host estimates the last round"
    assert restart["own_tokens"] > 0
    assert restart["seconds"] or not realhost.is_at_least(realhost.PINNED)
    assert restart["read_back_tokens"] == pytest.approx(max(b - a for a, b in pairwise(sizes[place:])), rel=0.05)
    own_requests = [*host.note_requests, *host.restorings]
    assert restart["own_requests"] == len(own_requests) == (2 if kind == "fold" else 0)
    counted = box.json("cost", "--session", restart["session"])["context"]
    assert (counted["fold_requests"], counted["carried_tokens"]) == (
        len(own_requests),
        carried(run) + sum(map(size, own_requests)),
    )
    really = carried(without) - carried(run) - sum(map(size, [*host.summaries, *own_requests]))
    print(f"{kind}: reported {report['net']['tokens']:,} carried tokens saved; the two runs differ by {really:,}")
    assert report["net"]["tokens"] == pytest.approx(really, rel=0.05)
    unfolded = box.json("replay")["carried_tokens"]["before"] - carried(without)
    assert unfolded == pytest.approx(carried(without), rel=0.03), "replay takes the restart back"


@pytest.mark.since("2.1.339")
def test_a_subagents_fold_is_charged_to_it(box, host):
    box.zenify("auto", "on", "--budget", "120000")
    inside = [*folding.work(box), *folding.passing(host, bash("true"), bash("true"), "Reported.")]
    run = host.run([script.delegate("look"), *inside, "done"])
    report, (restart,) = box.json("cost"), box.json("gain")["restarts"]
    assert (report["main"]["requests"], report["subagents"]["requests"]) == (2, len(run.requests) - 2 + 2)
    assert [restart[key] for key in ("kind", "subagent", "own_requests")] == ["fold", True, 2]
    assert restart["before"] == pytest.approx(folding.OVER, rel=0.01)


@pytest.mark.since("2.1.339")
def test_a_fold_that_is_undone_is_credited_until_then(box, host):
    box.zenify("auto", "on", "--budget", "120000")
    with host.terminal() as terminal:
        terminal.send(folding.REQUEST, [*folding.work(box), script.context_of(host, 90_000, "Started.")])
        folding.command(terminal, "/znf fold", "znf fold: 90k")
        terminal.send("Now the docs", [bash("true"), "Documented."])
        folding.command(terminal, "/znf undo", "Bringing back")
        terminal.wait(lambda: "znf undo: " in folding.transcript(box).read_text())
        terminal.send("And the tests", [bash("true"), bash("true"), "Tested."])
        terminal.wait(lambda: "Tested." in folding.transcript(box).read_text())
    (restart,) = box.json("gain")["restarts"]
    assert [restart[key] for key in ("kind", "undone", "requests", "own_requests")] == ["fold", True, 2, 3]
    assert restart["before"] == pytest.approx(90_000, rel=0.01)
    assert box.json("cost")["totals"]["requests"] == 3 + 2 + 3 + 3, "the rows that an undo writes again are no requests"


def test_a_hand_off_and_a_compaction_that_the_user_asked_for(box, host):
    ledger = box.workspace / "PLAN.md"
    host.summary = "we worked"
    with host.terminal() as terminal:
        last = script.context_of(host, 190_000, "Clear, or carry on?")
        work_until_asked(host, terminal, "Port the parser", ledger)
        terminal.send("one more thing", [last])
        terminal.send("/clear")
        after = terminal.send("go on", [script.context_of(host, None, read(ledger)), bash("true"), "ok"])
        terminal.send("/compact")
        terminal.wait(lambda: "Compacted" in terminal.screen())
    report = box.json("gain")
    handoff, compaction = report["restarts"]
    assert (handoff["kind"], handoff["after"], handoff["requests"]) == ("handoff", size(after.requests[0]), 3)
    assert handoff["before"] == pytest.approx(190_000, abs=100)
    assert handoff["read_back_tokens"] > 0
    assert handoff["own_tokens"] > 0
    assert handoff["seconds"] > 0
    assert (compaction["manual"], compaction["credited"], compaction["after"]) == (True, False, None)
    assert compaction["saved_tokens"] == -compaction["before"], "it paid for a summary, and nothing followed"
    assert report["own_text"]["tokens"] < 0, "the meter's question"
    assert report["net"]["tokens"] == handoff["saved_tokens"] + report["own_text"]["tokens"]
