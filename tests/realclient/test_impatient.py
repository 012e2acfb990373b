"""Auto under a user who changes their mind, and an API that fails or is slow, in the real client."""

import json
import re
import threading
import time

import pytest

from tests.support import folding, realhost, script
from tests.support.folding import FOLD, OVER, REQUEST, command, edit_mod, growing, passing, transcript, work
from tests.support.realhost import END
from tests.support.script import bash, context_of, read

pytestmark = pytest.mark.since("2.1.339")
SMALL_WINDOW = ("--model", "claude-haiku-4-5")


@pytest.fixture(autouse=True)
def auto(box, host, installed):
    box.zenify("auto", "on", "--budget", "120k")
    host.summary = "we worked"


def held_notes(host):
    go = threading.Event()
    host.notes = lambda _: go.wait(60) and f"my notes{END}"
    return go


def refuse(_request):
    raise realhost.RejectedError("down")


def refusing(host, condition):
    answer = host.next_turn
    host.next_turn = lambda request: (refuse if condition(json.dumps(request["messages"][-2:])) else answer)(request)


def result(run):
    return json.loads(run.process.stdout)["result"]


def test_an_undo_with_a_prompt_queued_behind_it_is_not_followed_by_a_summary(host, box):
    go = threading.Event()
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), *passing(host, bash("true"), "Started.")])
        host.script = [lambda _: go.wait(60) and "Thought.", "Second."]
        terminal.enter("think")
        terminal.wait(lambda: len(host.script) == 1)
        command(terminal, "/znf undo", "Bringing back")
        terminal.enter("and then this")
        terminal.wait(lambda: not terminal.typed().startswith("and"))
        go.set()
        terminal.wait(lambda: not host.script and b"znf undo:" in transcript(box).read_bytes())
        assert "EARLY-42" in terminal.send("go on", ["ok"]).seen
    assert host.summaries == []


def test_an_undo_that_is_typed_during_a_fold_takes_that_fold_back(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), *passing(host, bash("true"), context_of(host, 90_000, "Started."))])
        go = held_notes(host)
        command(terminal, "/znf fold", "Folding")
        terminal.wait(lambda: len(host.note_requests) == 2)
        terminal.enter("/znf undo")
        terminal.wait(lambda: '"hold"' in next(box.state.glob("sessions/*/session.jsonl")).read_text())
        go.set()
        terminal.wait(lambda: b"znf undo:" in transcript(box).read_bytes())
        assert terminal.send("go on", ["ok"]).seen.count(FOLD) == 1
    assert host.summaries == []


@pytest.mark.parametrize(("second", "shown"), [("/znf hold", "on hold"), ("/znf off", "Auto is off")])
def test_a_change_of_mind_takes_back_a_fold(box, host, second, shown):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), bash("until [ -e go ]; do sleep 0.1; done")])
        host.script = [bash("true"), "done"]
        command(terminal, "/znf fold", "Folding after this round")
        command(terminal, second, shown)
        box.write("go", "")
        terminal.wait(lambda: not host.script)
    assert host.restorings + host.summaries == []


def test_a_wait_for_notes_is_explained_and_a_hold_ends_it(box, host):
    go = held_notes(host)
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, OVER, bash("true"))])
        host.script = ["done"]
        terminal.wait(lambda: "waiting for the agent's notes" in terminal.text())
        command(terminal, "/znf hold", "on hold")
        terminal.wait(lambda: not host.script)
        go.set()
    assert host.restorings + host.summaries == []


@pytest.mark.parametrize("wait_ms", [1000, 500_000], ids=["the mod's own wait", "the hook's time budget"])
def test_slow_notes_do_not_hold_up_a_prompt(box, host, wait_ms):
    edit_mod("NOTES_WAIT_MS = 30_000", f"NOTES_WAIT_MS = {wait_ms}")
    go = held_notes(host)
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 110_000, "Started.")])
        assert terminal.send("A quick question", ["ok"]).restarts == []
        go.set()


def test_after_esc_a_context_past_its_budget_is_still_folded_and_not_summarised(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, OVER, bash("touch begun; sleep 60"))])
        terminal.wait((box.workspace / "begun").exists)
        terminal.tmux("send-keys", "Escape")
        terminal.wait(lambda: "Interrupted" in terminal.screen())
        turns = [lambda request: "ok" if FOLD in script.words(request) else bash("true"), context_of(host, None, "ok")]
        host.script = turns
        terminal.enter("No, the docs")
        terminal.wait(lambda: host.restorings or host.summaries)
    assert host.summaries == []
    assert [error for error in box.errors() if "notes failed" not in error] == []


def test_notes_that_failed_in_an_outage_are_asked_for_again(box, host):
    host.notes = refuse
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 125_000, "Started.")])
        terminal.wait(lambda: len(box.errors()) == 2)
        host.notes = f"my notes{END}"
        assert FOLD in terminal.send("go on", [context_of(host, None, "ok")]).seen


def test_near_the_real_limit_a_fold_at_a_commit_is_not_skipped_for_want_of_notes(box, host):
    box.zenify("auto", "on", "--budget", "160k")
    lines = "".join(f"def f{n}(a, b): return a * {n} + b  # the helper of {n}\n" for n in range(950))
    reads = [call for number in range(6) for call in read(box.write(f"m{number}.py", lines))]
    host.notes = "I'll continue with the next file."
    turns = [bash("true"), *passing(host, bash("echo git commit") + reads, "done", tokens=155_000)]
    assert result(host.run(turns, *SMALL_WINDOW, prompt=REQUEST)) == "done"
    assert len(box.errors()) == 2


def test_near_the_real_limit_slow_notes_do_not_end_the_run(box, host):
    box.zenify("auto", "on", "--budget", "150k")
    edit_mod("NOTES_WAIT_MS = 30_000", "NOTES_WAIT_MS = 1000")
    host.notes = lambda _: time.sleep(8 * (len(host.note_requests) == 1)) or f"my notes{END}"
    turns = [bash("true"), *growing(host, 151, 198), context_of(host, None, "done")]
    assert result(host.run(turns, *SMALL_WINDOW, prompt=REQUEST)) == "done"


def test_folds_that_fail_do_not_use_up_the_hosts_own_tries(box, host):
    host.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "200000"
    box.write(".zenify.toml", '[fold]\nbudget = "100k"\n')
    refusing(host, lambda latest: "TEXT ONLY" in latest and len(host.current.requests) < 12)
    turns = [bash("true"), *growing(host, *range(133, 143), 150, 170), context_of(host, None, "done")]
    assert host.run(turns, *SMALL_WINDOW, prompt=REQUEST).restarts == [13]
    assert len(box.errors()) == 1


def test_a_switch_back_to_the_model_of_the_last_fold_is_announced(box, host):
    first = [*work(box)[:1], *passing(host, bash("true"), bash("true"), "done")]
    switches = [
        step for name in ("sonnet", "opus") for step in ((f"/model {name}", []), ("go on", [bash("true"), "ok"]))
    ]
    run = folding.through_the_sdk(host, (REQUEST, first), *switches)
    assert re.findall(r"powered by the model named (\w+)", run.seen) == ["Opus", "Sonnet", "Opus"]


def test_turning_auto_on_leaves_the_tools_of_an_open_session_alone(box, host):
    host.env["ENABLE_TOOL_SEARCH"] = "false"
    box.zenify("auto", "off")
    with host.terminal() as terminal:
        before = terminal.send(REQUEST, [*work(box), "ok"]).requests[-1]
        command(terminal, "/znf on 120k", "Auto is on")
        run = terminal.send("go on", passing(host, bash("true"), bash("true"), "ok"))
    assert run.requests[0]["tools"] == before["tools"]
    assert "in the shell searches" in run.seen
