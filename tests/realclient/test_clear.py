"""The hand-off, in the interactive client."""

from pathlib import Path

import pytest

from tests.support import machine, realhost, script
from tests.support.sandbox import ZENIFY
from tests.support.script import QUESTION, bash, write

NOTE, SUMMARY_NOTE = "znf session: background", "znf session: what the summary"


def work_until_asked(host, terminal, goal, ledger, also=(), then=()):
    turns = [
        bash("echo TOOL $((6*7))"),
        *also,
        script.context_of(host, 186_000, script.once_recorded()),
        bash("echo more"),
        write(ledger, "- [x] lexer\n- [ ] parser\n"),
        *then,
        script.context_of(host, None, "Clear, or carry on?"),
    ]
    run = terminal.send(goal, turns)
    assert run.seen.count(QUESTION) == 1
    return run


def after_a_clear(terminal):
    terminal.send("/clear")
    return script.words(terminal.send("go on", ["ok"]).requests[0])


@realhost.shows_the_line_after_a_clear
def test_a_late_clear_carries_the_whole_job_and_the_plan_and_no_output(box, host):
    ledger, job = box.workspace / "PLAN.md", "Rename the module and its tests. " * 14 + "Commit, but do NOT push"
    with host.terminal() as terminal:
        terminal.send("what does this repo do?", ["It parses."])
        work_until_asked(host, terminal, job, ledger, then=[write(box.workspace / "CHANGELOG.md", "Renamed.")])
        assert "pays for itself after about" in " ".join(terminal.screen().split())
        for words in ("Yes, but commit first", "and tag it", "thanks"):
            terminal.send(words, ["ok"])
        seen = after_a_clear(terminal)
        assert "carried over the ledger PLAN.md, 5 requests" in terminal.screen()
    assert script.requests_in(seen) == ["what does this repo do?", job, "Yes, but commit first", "and tag it", "thanks"]
    assert f"Ledger: {ledger}\nOpen in the ledger:\n- parser\n" in seen
    assert "TOOL 42" not in seen


def test_a_clear_because_the_statusline_was_red_gets_the_note(box, host):
    with host.terminal() as terminal:
        terminal.send("Explain the parser", [script.context_of(host, 160_000, "It descends.")])
        terminal.wait(lambda: "160k/150k" in terminal.screen())
        host.usage = {}
        assert "» Explain the parser\n" in after_a_clear(terminal)


def test_a_rewound_prompt_is_not_carried(box, host):
    with host.terminal() as terminal:
        terminal.send("Look at the schema", ["Seen."])
        terminal.send("drop the users table", [bash("echo dropped"), "Dropped."])
        terminal.rewind("drop the users table")
        work_until_asked(host, terminal, "Add an index", box.workspace / "PLAN.md")
        seen = after_a_clear(terminal)
    assert ("» Look at the schema\n« Seen.\n» Add an index\n" in seen, "users table" in seen, "Dropped" in seen) == (
        True,
        False,
        False,
    )


@realhost.shows_the_line_after_a_clear
def test_a_second_clear_drops_what_the_first_carried_over(box, host):
    with host.terminal() as terminal:
        work_until_asked(host, terminal, "Port the parser", box.workspace / "PLAN.md")
        terminal.send("/clear")
        terminal.wait(lambda: "/clear again to drop that" in " ".join(terminal.screen().split()))
        assert NOTE not in after_a_clear(terminal)
        assert "znf" not in after_a_clear(terminal)


@realhost.shows_the_line_after_a_clear
def test_after_a_free_clear_the_skills_bring_the_work_back_and_arm_the_next(box, host):
    with host.terminal() as terminal:
        run = terminal.send("Port the parser", [write(box.workspace / "PLAN.md", "- [ ] parser"), "ok"])
        assert "znf-" not in str(run.requests[0]), "the skills cost no always-loaded tokens"
        terminal.send("/clear")
        terminal.wait(lambda: "/znf-resume brings the last session back" in terminal.screen())
        seen = script.words(terminal.send("/znf-where", ["ok"]).requests[0])
        assert (NOTE in seen, "Goal: Port the parser" in seen, "[ ] parser" in seen) == (False, True, True)
        terminal.send("What time is it?", [bash("date"), "Late."])
        assert "» Port the parser\n" in script.words(terminal.send("/znf-resume then the docs", ["ok"]).requests[0])
        terminal.send("/znf-handoff", [write(box.workspace / "state.md", "Next: docs"), "Ledger: state.md"])
        seen = after_a_clear(terminal)
    assert script.requests_in(seen) == ["Port the parser", "What time is it?", "/znf-resume then the docs"]
    assert f"Ledger: {box.workspace}/state.md" in seen


def test_two_terminals_in_one_folder_never_get_each_others_note(box, host):
    with host.terminal() as first, host.terminal() as second:
        work_until_asked(host, first, "Port the parser", box.workspace / "PARSER.md")
        second.send("Say hello", ["hello"])
        assert NOTE not in after_a_clear(second)
        work_until_asked(host, second, "Fix the docs", box.workspace / "DOCS.md")
        first.send("/clear")
        second.send("/clear")
        seen = [script.words(terminal.send("go on", ["ok"]).requests[0]) for terminal in (first, second)]
    assert [("PARSER.md" in words, "DOCS.md" in words) for words in seen] == [(True, False), (False, True)]


def test_two_compactions_in_a_row_keep_the_first_request_and_the_question_stays_spent(box, host):
    ledger, host.summary = box.workspace / "PLAN.md", "we worked"
    with host.terminal() as terminal:
        work_until_asked(host, terminal, "Port the parser", ledger)
        for count, words in enumerate(("Now the lexer", "go on"), 1):
            terminal.send("/compact")
            terminal.wait(lambda count=count: len(host.summaries) == count and "Compacting" not in terminal.screen())
            run = terminal.send(words, [script.context_of(host, 186_000, script.once_recorded()), bash("echo a"), "ok"])
    assert all(script.words(request).count("tried or ruled out") >= 1 for request in host.summaries)
    seen = script.words(run.requests[0])
    assert seen.count(SUMMARY_NOTE) == 1
    assert (script.requests_in(seen), f"Ledger: {ledger}" in seen) == (["Port the parser", "Now the lexer"], True)
    assert QUESTION not in run.seen
    assert box.json("observe", "report")["sessions"][0]["returns"] == 0


def test_a_subagents_automatic_compaction_gets_instructions_and_its_own_note(box, host):
    host.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"], host.summary = "100000", "we looked"
    inside = [script.once_recorded(), bash("ls"), script.context_of(host, 90_000, bash("ls")), "the report"]
    run = host.run([script.delegate("Find the bug"), *inside, "done"], prompt="Port the parser")
    (summary,) = host.summaries
    assert "tried or ruled out" in script.words(summary)
    seen = script.words(run.requests[-2])
    assert ("your steps ===\n» Find the bug" in seen) == realhost.is_at_least("2.1.339")
    assert "Port the parser" not in seen
    assert SUMMARY_NOTE not in run.seen


@pytest.mark.parametrize("sandboxed", [False, True], ids=["plain", "in the sandbox"])
def test_recall_gets_back_a_result_that_the_clear_dropped_even_one_saved_to_a_file(box, host, sandboxed):
    host.env["PATH"] += f":{Path(ZENIFY).parent}"
    if sandboxed:
        machine.program("bwrap"), machine.program("socat")
        sandbox = '{"sandbox": {"enabled": true, "failIfUnavailable": true, "enableWeakerNestedSandbox": true}}'
        box.write(".claude/settings.local.json", sandbox)
    long_output = bash("seq 20000 | sed 's/^/row /; s/^row 12345$/the port is ''84''13/'")
    with host.terminal() as terminal:
        run = work_until_asked(host, terminal, "Port the parser", box.workspace / "PLAN.md", [long_output])
        assert "port is 8413" not in run.seen
        terminal.send("/clear")
        run = terminal.send("Which port?", [bash('zenify recall "the port is"; touch ~/outside'), "ok"])
    assert "row 12344\nthe port is 8413\n" in realhost.text_of(run.results[-1])
    assert (box.home / "outside").exists() != sandboxed


@pytest.mark.since("2.1.358")
def test_the_note_follows_the_session_into_a_worktree(box, host):
    box.git("init", "-b", "main")
    box.git("commit", "--allow-empty", "-m", "start")
    ledger = box.workspace / ".claude/worktrees/feat/PLAN.md"
    with host.terminal(allow="Bash,Write,EnterWorktree") as terminal:
        work_until_asked(host, terminal, "Port the parser", ledger, [[("EnterWorktree", {"name": "feat"})]])
        assert box.json("where")["worktree"] == str(ledger.parent)
        assert box.json("context")["sessions"][0]["id"] == box.json("digest")["session"]
        seen = after_a_clear(terminal)
    assert ("Branch: worktree-feat\n" in seen, "\n- PLAN.md" in seen) == (True, True)
