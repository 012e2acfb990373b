"""The fold, in the real client. The scripted API refuses what the real one does, and that fails any test."""

import json
import random
import re
import shutil
import threading

import pytest

from tests.support import realhost, releases, script
from tests.support.folding import FOLD, NOTE, OVER, RECALL, REQUEST, folded, inputs, passing, transcript, work
from tests.support.realhost import END
from tests.support.sandbox import ZENIFY
from tests.support.script import bash, context_of, delegate, read, saying, write
from zenify.install import mod

pytestmark = pytest.mark.since("2.1.339")
any_mod = pytest.mark.since("2.1.287")


@pytest.fixture(autouse=True)
def auto(box, host, installed):
    box.zenify("auto", "on", "--budget", "120k")
    host.summary = "we worked"


def test_the_api_refuses_each_fault():
    opening = {"role": "user", "content": "go"}
    thinking = {"type": "thinking", "thinking": "hm", "signature": realhost.signature([opening])}
    call = {"role": "assistant", "content": [thinking, {"type": "tool_use", "id": "a"}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a"}]}
    assert realhost.fault({"messages": [opening, call, result]}) == ""
    assert "has changed" in realhost.fault({"messages": [opening | {"content": "digest"}, call, result]})
    assert "not paired" in realhost.fault({"messages": [opening, call]})
    assert "not paired" in realhost.fault({"messages": [opening, result]})
    assert "must end with" in realhost.fault({"messages": [opening, {"role": "assistant", "content": "Done."}]})
    assert "whitespace" in realhost.fault({"messages": [opening | {"content": [{"type": "text", "text": "\n"}]}]})


def test_mid_turn_it_keeps_the_story_the_notes_and_the_last_round_and_survives_a_resume_and_a_fork(box, host):
    host.notes = "The cause is the tab width." + END
    last = [("text", "\n\n"), *saying("Checking.", bash("echo LAST") + read(box.workspace / "PLAN.md"))]
    run = host.run([*work(box), *passing(host, last, bash("true"), "done")], prompt=REQUEST)
    request = folded(run)
    words = script.words(request)
    assert f"» {REQUEST}\n« Starting.\n" in words
    assert "- the lexer\n" in words
    assert "just before the story's last steps ===\nThe cause is the tab width.\n" in words
    assert inputs(request) == [call[1] for call in last[3:]]
    assert ("EARLY-42" in run.seen, "Folded." in run.seen, words.count("Checking.")) == (False, False, 1)
    assert (host.summaries, NOTE in run.seen, realhost.blocks(request, "thinking")) == ([], False, [])
    (asked,), (small,) = host.note_requests, host.restorings
    assert ("EARLY-42" in script.messages(asked), "EARLY-42" in script.messages(small)) == (True, False)

    for flags in (["--continue"], ["--continue", "--fork-session"]):
        seen = host.run(["ok"], *flags, prompt="go on").seen
        assert (seen.count(FOLD), seen.count("# Environment"), "EARLY-42" in seen) == (1, 1, False)
    host.notes = "Still the tab width." + END
    again = host.run([bash("true"), *passing(host, bash("true"), "done")], "--continue", prompt="Now the docs")
    assert script.requests_in(script.words(again.requests[-1])) == [REQUEST, "go on", "go on", "Now the docs"]
    assert "The cause is the tab width." in script.words(host.note_requests[-1]), "so the model can carry it on"
    assert "The cause is" not in again.seen
    assert "earlier fold; the story has gone on since ===\nStill the tab width.\n" in box.zenify("digest").stdout


def test_the_agent_works_on_while_its_notes_are_written_and_the_record_holds_every_step_since(box, host):
    written = threading.Event()
    host.notes = lambda _: written.wait(60) and "Slow notes." + END
    meanwhile = [bash(f"ls step{number}") for number in range(3)]
    waits = lambda _: written.set() or bash(f"until grep -q usage.*notes {transcript(box)}; do sleep 0.1; done")  # noqa: E731
    run = host.run([*work(box), context_of(host, 121_000, bash("true")), *meanwhile, waits, "done"], prompt=REQUEST)
    assert (run.restarts, len(host.note_requests)) == ([7], 1)
    assert re.search(r"ls step0.*ls step1.*ls step2.*Slow notes\.", script.words(run.requests[-1]), re.DOTALL)


def test_ten_folds_keep_the_first_request_and_do_not_grow(box, host):
    turns = []
    for fold in range(10):
        steps = [
            saying(f"Step {fold}.{n}. " + "More words. " * 90, write(box.workspace / "m.py", "")) for n in range(4)
        ]
        turns += [context_of(host, None, steps[0]), *steps[1:], context_of(host, OVER, bash("true"))]
    run = host.run([*turns, context_of(host, None, "done")], prompt=REQUEST)
    record = re.search(rf"(?s){FOLD}.*End of your notes\.\)", script.words(run.requests[-1]))[0]
    assert f"» {REQUEST}\n" in record
    assert 15_000 < len(record) <= 16_000 + len(f"» {REQUEST}\n")
    assert (len(host.restorings), host.summaries, run.seen.count(FOLD)) == (10, [], 1)
    assert run.seen.count("# Environment") == 1


def refuse(_request):
    raise realhost.RejectedError("no")


@pytest.mark.parametrize(
    "notes",
    [refuse, bash("ls"), "I can't write those.", realhost.CutShort("The cause is"), END.strip()],
    ids=["an error", "no text", "a refusal", "cut short", "empty"],
)
def test_without_its_notes_it_is_the_hosts_summary_with_our_note(box, host, notes):
    host.notes = notes
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen) == (1, 1, False)
    assert len(host.note_requests) == 2
    assert ["notes failed" in error for error in box.errors()] == [True, True]


def test_the_screen_says_why_it_was_left_to_the_summary(box, host):
    host.notes = "I can't write those."
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), *passing(host, bash("true"), "done")])
        terminal.wait(lambda: "since the request for notes failed" in " ".join(terminal.screen().split()))
    assert len(box.errors()) == 2


@any_mod
@pytest.mark.parametrize("progress", [True, False])
def test_with_notes_off_none_are_asked_for_and_findings_only_in_results_get_the_summary(box, host, progress):
    box.zenify("config", "set", "fold.notes", "false")
    steps = work(box) if progress else [bash("ls"), write(box.workspace / "scratch.txt", "")]
    run = host.run([*steps, *passing(host, bash("ls"), "done")], prompt=REQUEST)
    assert (host.note_requests, FOLD in run.seen, NOTE in run.seen) == ([], progress, not progress)
    assert run.seen.count("# Environment") == 1


@any_mod
def test_what_is_reported_to_be_in_force_is_what_this_host_does(box, host):
    run = host.run([*work(box), *passing(host, bash("ls"), "done")], prompt=REQUEST)
    status = box.json("auto")
    has_notes = realhost.is_at_least("2.1.339")
    assert ("notes" in status["capabilities"], FOLD in run.seen, NOTE in run.seen) == (
        has_notes,
        has_notes,
        not has_notes,
    )
    assert status["in_force"]["mode"] == ("fold" if has_notes else "summary")
    assert ("recall" in status["capabilities"], RECALL in json.dumps(run.requests[0]["tools"])) == (True, True)


def test_a_subagent_is_folded_with_its_brief_whole_and_its_own_notes(box, host):
    brief = " ".join(f"Rule {n}: keep the error messages." for n in range(600))
    inside = [*work(box), *passing(host, bash("echo LAST"), "the report")]
    run = host.run([delegate(brief), *inside, "done"], prompt=REQUEST)
    words = script.words(folded(run))
    assert len(brief) > 16_000
    assert (brief in words, "my notes" in words, REQUEST in words, NOTE in words) == (True, True, False, False)
    assert (host.summaries, REQUEST in script.words(host.note_requests[0])) == ([], False)
    assert FOLD not in run.seen, "the main agent is untouched"


def test_a_workflows_agent_is_folded(box, host):
    source = "export const meta = {name: 'w', description: 'd'}\nawait agent('Find the bug')"
    inside = [*work(box), *passing(host, bash("echo LAST"), "the report")]
    lead = [[("Workflow", {"script": source})], bash("until [ -e finished ]; do sleep 0.1; done")]

    def route(request):
        turns = lead if REQUEST in script.words({"messages": request["messages"][:1]})[:900] else inside
        turn = turns.pop(0) if turns else "ok"
        if not inside:
            box.write("finished", "")
        return turn(request) if callable(turn) else turn

    run = host.run([route] * 12, prompt=REQUEST, allow="Bash,Write,Workflow")
    assert "Find the bug" in script.words(folded(run))


def recalling(query, **more):
    return [(RECALL, {"query": query, **more})]


@any_mod
def test_recall_is_a_tool_that_needs_no_permission_and_reads_only_this_session(box, host):
    host.run([bash("echo OTHER-$((6*7))")])
    box.zenify("config", "set", "fold.notes", "false")

    def by_reference(request):
        return recalling(re.search(r"EARLY[^\n]*\[(r:\w+)\]", script.words(request))[1])

    turns = [*work(box), *passing(host, bash("true"), by_reference, recalling("OTHER-42"), recalling("--all"), "done")]
    run = host.run(turns, prompt=REQUEST, allow="Bash(echo *),Bash(true),Write")
    (tool,) = [tool for tool in run.requests[0]["tools"] if tool["name"] == RECALL]
    assert not tool.get("defer_loading")
    early, other, option = map(realhost.text_of, run.results[-3:])
    assert ("\nEARLY-42" in early, "nothing in 1 session" in other, "nothing in 1 session" in option) == (True,) * 3
    assert (f"The tool {RECALL} searches" in run.seen) == realhost.is_at_least("2.1.326")


@pytest.mark.parametrize(
    ("denied", "way"), [([RECALL], "in the shell searches"), ([RECALL, "Bash"], "editing it.\n===")]
)
def test_a_record_names_only_a_way_that_its_agent_has(box, host, denied, way):
    box.write(".claude/settings.json", json.dumps({"permissions": {"deny": denied}}))
    change = write(box.workspace / "a.py", "")
    run = host.run([change, *passing(host, change, recalling("a.py"), "done")], prompt=REQUEST)
    assert way in script.words(folded(run))
    assert (run.results[-1].get("is_error"), "znf recall" in run.seen) == (True, False)


def test_one_allow_rule_covers_the_command_that_a_record_names(box, host):
    host.run(work(box), prompt=REQUEST)
    box.zenify("auto", "off")
    host.run(["ok"], "--continue", prompt="go on")
    named = re.search(r"`(.*) WORDS`", box.zenify("digest").stdout)[1]
    assert named == f"{ZENIFY} recall"
    assert "EARLY-42" in realhost.text_of(
        host.run([bash(f"{named} EARLY")], "--continue", allow=f"Bash({named} *)").results[-1]
    )


def test_the_users_own_compaction_hooks_run_and_can_block(box, host):
    def hook(line):
        return [{"hooks": [{"type": "command", "command": line}]}]

    hooks = {"PreCompact": hook("test -e once || { touch once; exit 2; }"), "PostCompact": hook("cat > kept")}
    box.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    blocked = [context_of(host, OVER, bash("true")), bash("true")]
    run = host.run([*work(box), *blocked, *passing(host, bash("true"), "done", tokens=OVER + 11_000)], prompt=REQUEST)
    assert run.restarts == [5]
    assert "a PreCompact hook blocked the fold" in box.errors()[0]
    assert json.loads((box.workspace / "kept").read_text())["compact_summary"].startswith(FOLD)


def test_a_plain_compact_folds_in_one_line_and_a_rewind_cannot_lose_the_record(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 90_000, "Shall I go on?")])
        terminal.send("drop the users table", [bash("true"), "Dropped."])
        terminal.rewind("drop the users table")
        terminal.send("/compact")
        terminal.wait(lambda: re.search(r"znf fold: 90k → (\d\d)k in \d+\.\ds", terminal.text()))
        claimed = int(re.search(r"→ (\d\d)k", terminal.text())[1])
        assert "The story" not in terminal.text()
        run = terminal.send("yes", ["ok"])
        real = realhost.tokens([run.requests[0][key] for key in ("system", "tools", "messages")])
        assert claimed == pytest.approx(real / 1000, abs=1.5)
        assert (run.seen.count("Shall I go on?"), "users table" in run.seen, NOTE in run.seen) == (1, False, False)
        terminal.wait(lambda: "/120k budget · 1 fold" in terminal.screen())

        terminal.enter("/rewind")
        terminal.wait(lambda: "❯ (current)" in terminal.screen())
        assert not re.search("znf fold|being continued", terminal.screen().partition("Rewind")[2])
        terminal.tmux("send-keys", "Escape")
        terminal.wait(lambda: "❯ (current)" not in terminal.screen())
        terminal.send("/compact keep the lexer")
        seen = terminal.send("go on", ["ok"]).seen
    assert (host.summaries, seen.count(FOLD)) == ([], 1)
    assert ["keep the lexer" in script.messages(asked) for asked in host.note_requests] == [False, True]


@pytest.mark.parametrize(
    ("instead", "logged"), [("exit 3", "exit code 3"), ("echo nonsense", "JSON")], ids=["crash", "not JSON"]
)
def test_any_failure_gives_the_hosts_summary_and_an_entry_in_the_log(box, host, instead, logged):
    relay = mod.folder() / mod.RELAY
    command = json.loads(re.search(r"const COMMAND = (.*);", relay.read_text())[1])
    broken = f'event=$(cat); case "$event" in *\'"ask":"fold"\'*) {instead};; *) printf %s "$event" | "$@";; esac'
    line = f"const COMMAND = {json.dumps(['/bin/sh', '-c', broken, 'sh', *command])};"
    relay.write_text(re.sub(r"const COMMAND = .*", lambda _: line, relay.read_text()))
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen) == (1, 1, False)
    assert logged in box.errors()[0]


@pytest.mark.parametrize("folds", [True, False], ids=["fold", "summary"])
def test_with_no_place_to_keep_counts_there_is_still_a_fold_or_a_note(box, host, folds):
    if not folds:
        box.zenify("auto", "on", "--summary")
    shutil.rmtree(box.state / "sessions", ignore_errors=True)
    box.write(box.state / "sessions", "a file")
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert (run.seen.count(FOLD), run.seen.count(NOTE)) == (folds, not folds)
    assert box.errors()
    assert "is not a writable folder" in box.command("doctor").stdout


def test_a_prompt_that_the_transcript_has_lost_is_in_the_record(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), "ok"])
        whole = transcript(box).read_bytes()
        terminal.send("Keep the old names", ["They stay."])
        transcript(box).write_bytes(whole)
        run = terminal.send("Now the docs", [bash("true"), *passing(host, bash("true"), "done")])
    assert script.requests_in(script.words(folded(run))) == [REQUEST, "Keep the old names", "Now the docs"]


@pytest.mark.parametrize("commit", ["d4e1dc2", "c77830f"])
def test_a_mod_of_another_version_leaves_it_to_the_host_and_says_how_to_renew_it(box, host, commit):
    earlier = (releases.unpack(box, commit, box.root / "old") / "src/zenify/handoff/register.js").read_text()
    relay = mod.folder() / mod.RELAY
    command = re.search(r"const COMMAND = .*", relay.read_text())[0]
    relay.write_text(re.sub(r"const COMMAND = .*", lambda _: command, earlier))
    host.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "153000"
    with host.terminal() as terminal:
        run = terminal.send(REQUEST, [*work(box), *passing(host, bash("true"), "done")])
    assert transcript(box).read_text().count("install` renews it") == 1
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen) == (1, 1, False)
    assert "by another version" in box.command("doctor", "auto").stdout


@pytest.mark.parametrize("seed", range(2))
def test_the_api_takes_every_fold_of_a_random_session(box, host, seed):
    chance, plan = random.Random(seed), box.write("PLAN.md", "- [ ] the lexer\n")
    calls = [
        bash("true"),
        bash("exit 3"),
        bash("seq 9000"),
        read(plan),
        read(box.workspace / "gone"),
        [("Nothing", {})],
    ]
    words = [("text", "\n"), ("text", "Looking."), ("thinking", "Hm.")]
    turns = []
    for _ in range(6):
        for tokens in (None, None, OVER):
            made = [call for some in chance.choices(calls, k=chance.randint(1, 3)) for call in some]
            turns.append(context_of(host, tokens, [*chance.sample(words, chance.randint(0, 3)), *made]))
    run = host.run([*turns, context_of(host, None, "done")], prompt=REQUEST)
    assert (host.refused, len(host.restorings), host.summaries, run.seen.count(REQUEST)) == ([], 6, [], 1)
