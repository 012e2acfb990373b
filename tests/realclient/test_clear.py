"""The hand-off, in the interactive client."""

import pytest

from tests.support import script
from tests.support.script import QUESTION, bash

NOTE = "znf session: background"


def work_until_asked(host, terminal, goal, ledger, also=()):
    turns = [
        bash("echo TOOL-$((6*7))"),
        *also,
        script.context_of(host, 186_000, bash("sleep 0.5")),
        bash("echo more"),
        script.write(ledger, "- [x] lexer\n- [ ] parser\n"),
        script.context_of(host, None, "Clear, or carry on?"),
    ]
    run = terminal.send(goal, turns)
    assert run.seen.count(QUESTION) == 1
    return run


def next_request(terminal):
    return terminal.send("go on", ["ok"]).requests[0]


def test_a_clear_after_the_question_carries_the_place_and_little_else(box, host):
    ledger = box.workspace / "PLAN.md"
    enough_to_fill_the_note = [
        call for n in range(60) for call in script.write(box.workspace / f"a_long_name_for_file_{n}.py", "")
    ]
    with host.terminal() as terminal:
        before = work_until_asked(host, terminal, "Port the parser", ledger, [enough_to_fill_the_note])
        assert "pays for itself after about" in " ".join(terminal.screen().split())
        terminal.send("/clear")
        terminal.wait(lambda: "carried over the ledger PLAN.md" in terminal.screen())
        after = next_request(terminal)
    assert f"Ledger: {ledger}\nFirst request: Port the parser" in script.words(after)
    assert "TOOL-42" in before.seen
    assert "TOOL-42" not in script.messages(after)
    growth = len(script.words(after)) - len(script.words(before.requests[0]))
    print(f"the request after the clear is {growth} characters longer than a fresh session's")
    assert growth <= 2000
    assert box.errors() == []


def test_two_clears_keep_the_note_and_a_later_one_is_free(box, host):
    with host.terminal() as terminal:
        work_until_asked(host, terminal, "Port the parser", box.workspace / "PLAN.md")
        terminal.send("/clear")
        terminal.send("/clear")
        assert script.words(next_request(terminal)).count(NOTE) == 1
        terminal.send("/clear")
        assert "znf" not in script.words(next_request(terminal))


def test_a_clear_long_after_carry_on_gets_no_note_but_where_finds_the_place(box, host):
    with host.terminal() as terminal:
        run = work_until_asked(host, terminal, "Port the parser", box.workspace / "PLAN.md")
        assert "znf-where" not in str(run.requests[0]), "the skill costs no always-loaded tokens"
        for words in ("carry on", "next", "and next"):
            terminal.send(words, ["ok"])
        terminal.send("/clear")
        seen = script.words(terminal.send("/znf-where", ["ok"]).requests[0])
    assert NOTE not in seen
    assert "Goal: Port the parser" in seen
    assert "[ ] parser" in seen


def test_two_terminals_in_one_folder_never_get_each_others_note(box, host):
    with host.terminal() as first, host.terminal() as second:
        work_until_asked(host, first, "Port the parser", box.workspace / "PARSER.md")
        second.send("Say hello", ["hello"])
        second.send("/clear")
        assert NOTE not in script.words(next_request(second))
        work_until_asked(host, second, "Fix the docs", box.workspace / "DOCS.md")
        first.send("/clear")
        second.send("/clear")
        seen = [script.words(next_request(terminal)) for terminal in (first, second)]
    assert [("PARSER.md" in words, "DOCS.md" in words) for words in seen] == [(True, False), (False, True)]


def test_after_a_compaction_the_ledger_is_named_and_the_question_stays_spent(box, host):
    ledger = box.workspace / "PLAN.md"
    with host.terminal() as terminal:
        work_until_asked(host, terminal, "Port the parser", ledger)
        terminal.send("/compact", ["<summary>we worked</summary>"])
        run = terminal.send("go on", [script.context_of(host, 186_000, bash("sleep 0.5")), bash("echo a"), "ok"])
    assert script.words(run.requests[0]).count(f"the ledger for this work is {ledger}") == 1
    assert QUESTION not in run.seen
    assert box.json("observe", "report")["sessions"][0]["returns"] == 0


@pytest.mark.since("2.1.358")
def test_the_note_follows_the_session_into_a_worktree(box, host):
    box.git("init", "-b", "main")
    box.git("commit", "--allow-empty", "-m", "start")
    ledger = box.workspace / ".claude/worktrees/feat/PLAN.md"
    with host.terminal(allow="Bash,Write,EnterWorktree") as terminal:
        work_until_asked(host, terminal, "Port the parser", ledger, [[("EnterWorktree", {"name": "feat"})]])
        assert box.json("where")["worktree"] == str(ledger.parent)
        terminal.send("/clear")
        assert "Branch: worktree-feat\nFiles changed: PLAN.md" in script.words(next_request(terminal))
