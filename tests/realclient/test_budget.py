"""When the mod folds, and how the user steers it, in the real client."""

import json
import re
import threading
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import folding, managed, realhost, script, waiting
from tests.support.folding import FOLD, NOTE, OVER, REQUEST, command, edit_mod, growing, passing, transcript, work
from tests.support.realhost import END
from tests.support.script import bash, context_of, delegate

pytestmark = pytest.mark.since("2.1.339")


@pytest.fixture(autouse=True)
def auto(box, host, installed):
    box.zenify("auto", "on", "--budget", "120k")
    host.summary = "we worked"


def test_by_cost_each_agent_gets_its_own_budget_with_no_setting_and_no_process_for_a_request(box, host):
    box.zenify("auto", "on", "--budget", "auto")
    edit_mod(
        "const COMMAND = [", f'const COMMAND = ["/bin/sh", "-c", "echo >> {box.root}/asked; exec \\"$@\\"", "sh", '
    )
    inside = [*growing(host, 10, 50, 80, 150), context_of(host, None, "the report")]
    turns = [*growing(host, 90, *range(100, 180, 5)), delegate("Find the bug"), *inside, *growing(host, 290, 95)]
    run = host.run(turns, prompt=REQUEST)
    assert run.restarts == [22, 24]
    assert "autoCompactWindow" not in box.settings.read_text()
    assert len((box.root / "asked").read_text()) <= 14  # near the budget, a plan for each 10k; the notes; the fold


@pytest.mark.parametrize(
    ("settings", "variables", "sizes"),
    [
        ({}, {"DISABLE_AUTO_COMPACT": "1"}, (300, None)),
        ({"autoCompactEnabled": False}, {}, (300, None)),
        ({"autoCompactWindow": 110_000}, {}, (75, 79)),
        ({"autoCompactWindow": 300_000}, {}, (260, 270)),
        ({}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000"}, (260, 270)),
    ],
)
def test_the_users_own_windows_and_switches_keep_their_meaning(box, host, settings, variables, sizes):
    box.write(".claude/settings.json", json.dumps(settings))
    host.env |= variables
    run = host.run([bash("true"), *growing(host, *filter(None, sizes)), context_of(host, None, "done")])
    folds = 1 if sizes[1] else 0
    assert (run.restarts, run.seen.count(FOLD), len(host.note_requests)) == ([3] * folds, folds, folds)


def test_a_projects_budget_comes_first_and_the_users_variables_are_put_back(box, host):
    box.write(".zenify.toml", '[fold]\nbudget = "80k"\n')
    host.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "400000"
    shows = bash("echo $CLAUDE_CODE_AUTO_COMPACT_WINDOW:$CLAUDE_AUTOCOMPACT_PCT_OVERRIDE.")
    run = host.run([bash("true"), *growing(host, 79, 89), context_of(host, None, shows), "done"])
    assert (run.restarts, realhost.text_of(run.results[-1])) == ([3], "400000:.")


def test_a_budget_that_leaves_no_room_is_raised_and_one_line_says_so(box, host):
    with host.terminal() as terminal:
        run = terminal.send(REQUEST, [*growing(host, 124, 140, 180), "done"])
        terminal.wait(lambda: re.search(r"180k/2\d\dk budget", terminal.screen()))
        said = re.findall(r"this session's budget is 2\d\dk, raised from 120k", terminal.text())
    assert (run.restarts, len(said)) == ([], 1)


@pytest.mark.parametrize("tokens", [121_000, OVER], ids=["the run ends first", "the wait ends first"])
def test_notes_that_never_come_hold_up_neither_the_end_of_a_run_nor_a_context_far_past_its_budget(box, host, tokens):
    edit_mod("NOTES_TIMEOUT_MS = 120_000", f"NOTES_TIMEOUT_MS = {1000 if tokens == OVER else 120_000}")
    over = threading.Event()
    host.notes = lambda _: over.wait(120) and "Too late."
    done = lambda _: waiting.until(lambda: host.note_requests) or "done"  # noqa: E731
    run = host.run([*work(box), *passing(host, bash("true"), done, tokens=tokens)], prompt=REQUEST, timeout=60)
    over.set()
    assert (json.loads(run.process.stdout)["result"], len(host.note_requests)) == ("done", 1 + (tokens == OVER))
    assert len(box.errors()) == 2 * (tokens == OVER)
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen) == (tokens == OVER, tokens == OVER, False)


def test_of_two_subagents_at_work_only_the_one_that_is_due_is_folded(box, host):
    waits = bash("until [ -e folded ]; do sleep 0.05; done")
    turns = {
        "Large job": [
            bash("until [ -e begun ]; do sleep 0.05; done"),
            [("text", "Long. " * 55_000), *bash("true")],
            bash("touch folded"),
            "large report",
        ],
        "Small job": [*[bash("touch begun; sleep 0.05")] * 30, waits, "small report"],
        REQUEST: [delegate("Large job") + delegate("Small job"), "done"],
    }

    def route(request):
        opening = script.words({"messages": request["messages"][:1]})
        return next(left.pop(0) for job, left in turns.items() if job in opening)

    run = host.run([route] * sum(map(len, turns.values())), prompt=REQUEST)
    assert ("large report" in run.seen, "small report" in run.seen, host.summaries) == (True, True, [])
    records = [script.words(request) for request in run.requests if FOLD in script.words(request)]
    assert {("Large job" in words, "Small job" in words) for words in records} == {(True, False)}


def test_each_command_in_the_terminal(box, host):
    with host.terminal() as terminal:
        command(terminal, "/znf", "Budget: 120k, set by zenify auto on --budget. Last fold: none")
        command(terminal, "/znf show", "no record yet")
        command(terminal, "/znf fold", "nothing to fold yet")
        command(terminal, "/znf budget lots", "or a number of tokens")
        terminal.send(REQUEST, [*work(box), context_of(host, 90_000, "Started.")])
        command(terminal, "/znf undo", "There is no fold to undo")
        command(terminal, "/znf fold", "znf fold: 90k →")
        command(terminal, "/znf show", "my notes (End of your notes.)")
        command(terminal, "/znf", "Last fold: 90k →")
        seen = terminal.send("Now the docs", [bash("echo LATER-$((6*7))"), "Documented."]).seen
        assert (seen.count(FOLD), "EARLY-42" in seen, "Last fold" in seen) == (1, False, False)

        command(terminal, "/znf undo", "Compacted")
        run = terminal.send("And the tests", [*growing(host, 150, 160), "Tested."])
        assert re.search(f"{REQUEST}.*EARLY-42.*Started.*Now the docs.*LATER-42.*Documented.*And the tests", run.seen)
        assert (FOLD in run.seen, NOTE in run.seen, run.restarts, run.seen.count("# Environment")) == (
            False,
            False,
            [],
            1,
        )
        assert "znf meter" not in run.seen
        terminal.wait(lambda: "160k · folds on hold" in terminal.screen())

        command(terminal, "/znf budget 300k", "Budget: 300k, set by /znf budget")
        assert terminal.send("More", [*growing(host, 200), "ok"]).restarts == []
        terminal.wait(lambda: "200k/300k budget" in terminal.screen())
        command(terminal, "/znf budget auto", "the cheapest for a session that starts at")
        last = terminal.send("Last", [context_of(host, None, "ok")]).requests[-1]
    assert script.requests_in(script.words(last)) == [REQUEST, "Now the docs", "And the tests", "More"]
    assert (len(host.note_requests), host.summaries) == (2, [])


def test_fold_and_undo_can_be_typed_while_the_agent_works(box, host):
    def held(name):
        return bash(f"until [ -e {name} ]; do sleep 0.1; done")

    with host.terminal() as terminal:
        run = terminal.send(REQUEST, [*work(box), held("one")])
        host.script = [held("two"), "done"]
        command(terminal, "/znf fold", "Folding after this round")
        box.write("one", "")
        terminal.wait(lambda: len(run.played) == 4 and b"until [ -e two" in transcript(box).read_bytes())
        command(terminal, "/znf undo", "Bringing back")
        box.write("two", "")
        terminal.wait(lambda: not host.script)
    assert [(FOLD in seen, "EARLY-42" in seen) for seen in map(script.messages, run.requests[-2:])] == [(1, 0), (0, 1)]


def test_undo_brings_back_a_mentioned_file_and_what_the_user_ran(box, host):
    box.write("spec.txt", "SPEC-77\n")
    with host.terminal() as terminal:
        terminal.send("Follow @spec.txt please", [*work(box), "Started."])
        terminal.tmux("send-keys", "-l", "!")
        terminal.wait(lambda: terminal.typed().startswith("!"))
        terminal.enter("echo RAN-$((8*11))")
        terminal.wait(lambda: b"RAN-88" in transcript(box).read_bytes())
        terminal.send("Fix that", [context_of(host, 90_000, "Fixed.")])
        command(terminal, "/znf fold", "znf fold: 90k")
        command(terminal, "/znf undo", "Bringing back")
        terminal.wait(lambda: b"znf undo:" in transcript(box).read_bytes())
        seen = terminal.send("go on", ["ok"]).seen
    assert ("SPEC-77" in seen, "RAN-88" in seen, FOLD in seen) == (True, True, False)


def failing_once(box, words):
    """Once the returned file exists, the next question with these words gets no answer."""
    flag = box.root / "fail"
    line = f'e=$(cat); case $e in *\'{words}\'*) rm {flag} && exit 1;; esac; printf %s "$e" | "$@"'
    edit_mod("const COMMAND = [", f"const COMMAND = {json.dumps(['/bin/sh', '-c', line, 'sh'])[:-1]}, ")
    return flag


def test_a_plan_that_fails_leaves_the_one_before_in_force(box, host):
    failing_once(box, '"first"').touch()
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert (FOLD in run.seen, len(box.errors())) == (True, 1)


def test_an_undo_that_fails_leaves_the_conversation_alone(box, host):
    failing_once(box, '"why":"undo"').touch()
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), *passing(host, bash("echo LAST-$((6*7))"), "Started.")])
        command(terminal, "/znf undo", "the undo failed")
        seen = terminal.send("go on", ["ok"]).seen
    assert ("LAST-42" in seen, host.summaries, len(box.errors())) == (True, [], 1)


def test_if_the_restoring_request_is_refused_it_is_the_hosts_summary_with_our_note(box, host):
    answer = host.next_turn

    def refusing(request):
        if "has been made already" in script.messages(request):
            raise realhost.RejectedError("no")
        return answer(request)

    host.next_turn = refusing
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen, len(box.errors())) == (1, 1, False, 1)


def test_a_turn_that_is_rewound_takes_its_size_and_its_notes_along(box, host):
    host.notes = lambda request: (
        ("I dropped the table." if "drop the table" in script.messages(request) else "Parser.") + END
    )
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 30_000, "Shall I go on?")])
        terminal.send("drop the table", [bash("true"), context_of(host, 125_000, "Dropped.")])
        terminal.wait(lambda: b'"purpose":"notes"' in transcript(box).read_bytes())
        terminal.rewind("drop the table")
        run = terminal.send("No, the docs", passing(host, bash("true"), "done"))
    assert (run.restarts, "the table" in run.seen, "Parser." in run.seen) == ([1], False, True)


def test_a_rewind_just_before_leaving_is_not_undone_by_a_fold_next_time(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), "Shall I go on?"])
        terminal.send("drop the table", [bash("true"), "Dropped."])
        terminal.rewind("drop the table")
        terminal.wait(lambda: b'"purpose":"rewind"' in transcript(box).read_bytes())
    run = host.run([bash("true"), *passing(host, bash("true"), "done")], "--continue", prompt="No, the docs")
    assert FOLD in run.seen
    assert ("the table" in run.seen) == ("the table" in script.messages(run.requests[0]))


def test_with_automatic_compaction_off_a_fold_typed_mid_turn_comes_at_its_end(box, host):
    host.env["DISABLE_AUTO_COMPACT"] = "1"
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), bash("until [ -e go ]; do sleep 0.1; done")])
        host.script = [bash("true"), "done"]
        command(terminal, "/znf fold", "Folding after this round")
        box.write("go", "")
        terminal.wait(lambda: "znf fold: " in terminal.text())
    assert (len(host.restorings), host.summaries) == (1, [])


def test_a_change_to_auto_reaches_an_open_session_by_its_next_prompt(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 100_000, "ok")])
        box.zenify("auto", "on", "--budget", "80k")
        assert terminal.send("go on", [context_of(host, None, "ok")]).restarts == [0]
        terminal.wait(lambda: "/80k budget · 1 fold" in terminal.screen())
        box.zenify("auto", "off")
        assert terminal.send("go on", [*growing(host, 140, 145), "ok"]).restarts == []
        terminal.wait(lambda: "145k/150k budget" in terminal.screen())
        assert "restart" not in terminal.screen()
        box.zenify("auto", "on", "--summary")
        terminal.send("go on", ["ok"])
        terminal.wait(lambda: "/150k budget · auto changes at the next start" in terminal.screen())


def leave_overnight(box, host, turns, stays=False):
    """If the client `stays` open for a while, it takes notes before the cache expires."""
    turns = [*turns, context_of(host, 90_000, "Done for today.")]
    if stays:
        box.zenify("config", "set", "fold.keep_warm", "false")
        folding.shorten_the_cache(seconds=5)
        with host.terminal() as terminal:
            terminal.send(REQUEST, turns)
            terminal.wait(lambda: b'"purpose":"notes"' in transcript(box).read_bytes())
    else:
        host.run(turns, prompt=REQUEST)
    host.usage, path = {}, transcript(box)
    yesterday = (datetime.now(UTC) - timedelta(days=1)).strftime("%Y-%m-%d")
    path.write_text(re.sub(r'(?<="timestamp":")[\d-]{10}', yesterday, path.read_text()))
    return ("--resume", path.stem)


@pytest.mark.parametrize("holds", [False, True])
def test_a_cold_resume_is_folded_with_yesterdays_notes_unless_the_user_says_no(box, host, holds):
    with host.terminal(flags=leave_overnight(box, host, work(box), stays=True)) as terminal:
        terminal.wait(lambda: "your next prompt folds these 90k first" in terminal.text())
        if holds:
            command(terminal, "/znf hold", "on hold")
        seen = terminal.send("Good morning", ["ok"]).seen
    assert (FOLD in seen) == ("my notes" in seen) == (not holds)
    assert (seen.count("Good morning"), host.summaries, len(host.note_requests)) == (1, [], 1)


@pytest.mark.parametrize("reason", ["the key", "auto off", "managed settings", "no notes"])
def test_where_it_would_not_fold_a_cold_resume_warns_and_a_clear_carries_over(box, host, monkeypatch, reason):
    flags = leave_overnight(box, host, work(box), stays=reason != "no notes")
    if reason == "managed settings":
        box.write(managed.folder(box, host, monkeypatch) / "managed-settings.json", '{"cleanupPeriodDays": 20}')
    elif reason != "no notes":
        box.zenify(*(["auto", "off"] if reason == "auto off" else ["config", "set", "fold.cold_cache", "false"]))
    with host.terminal(flags=flags) as terminal:
        terminal.wait(lambda: "znf session: cache cold: next prompt rewrites 90k (about $" in terminal.text())
        terminal.send("/clear")
        assert REQUEST in terminal.send("go on", ["ok"]).seen
    assert (host.summaries, host.restorings) == ([], [])


def test_on_hold_the_hosts_own_limit_still_ends_in_its_summary(box, host):
    host.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "153000"
    host.run(work(box), prompt=REQUEST)
    assert "on hold" in host.run([], "--continue", prompt="/znf hold").process.stdout
    run = host.run([bash("true"), *passing(host, bash("true"), "done", tokens=OVER)], "--continue")
    assert (len(host.summaries), run.seen.count(NOTE), host.note_requests) == (1, 1, [])
