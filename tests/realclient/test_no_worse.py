"""What a session does without zenify it still does with auto on, in the real client."""

import json
import random
import re
import time

import pytest

from tests.support import folding, realhost, script
from tests.support.folding import (
    FOLD,
    OVER,
    REQUEST,
    command,
    folded,
    growing,
    passing,
    through_the_sdk,
    transcript,
    work,
)
from tests.support.script import bash, context_of, delegate, read, saying, write
from zenify.install import mod

pytestmark = pytest.mark.since("2.1.339")
SHOWS = 'echo "[$CLAUDE_CODE_AUTO_COMPACT_WINDOW$CLAUDE_AUTOCOMPACT_PCT_OVERRIDE$ZENIFY_OWN_COMPACTION]"'


@pytest.fixture
def auto(box, host, installed):
    box.zenify("auto", "on", "--budget", "120k")
    host.summary = "we worked"


def module(box, number, lines=950):
    return box.write(
        f"m{number}.py", "".join(f"def f{number}_{n}(a, b): return a * {n} + b  # helper {n}\n" for n in range(lines))
    )


def hooks(box, **lines):
    listed = {event: [{"hooks": [{"type": "command", "command": line}]}] for event, line in lines.items()}
    box.write(".claude/settings.json", json.dumps({"hooks": listed}))


def random_job(box, chance):
    """Rounds from tiny to two reads of 20k tokens, some of them inside a subagent."""

    def one():
        lines = chance.choice([5, 100, 200, 300, 950])
        reads = [
            call for _ in range(chance.randint(1, 2)) for call in read(module(box, chance.randrange(10**6), lines))
        ]
        return chance.choice(
            [reads, saying("Reading.", reads), bash("exit 3"), write(box.workspace / f"{chance.random()}", "")]
        )

    inside = [delegate("Review the rest"), *(one() for _ in range(chance.randint(4, 10))), "the report"]
    before, after = ([one() for _ in range(chance.randint(20, 26))] for _ in range(2))
    return [*before, *inside, *after, "finished"]


@pytest.mark.parametrize(("seed", "budget"), [(0, "67k"), (1, "auto"), (2, "120k")])
def test_a_random_job_that_finishes_without_zenify_finishes_with_it(box, host, seed, budget):
    host.summary, host.checks_thinking = "we worked", False  # the host keeps stale thinking after its own summary
    plain = host.run(random_job(box, random.Random(seed)), prompt=REQUEST)
    assert json.loads(plain.process.stdout)["result"] == "finished"
    for made in box.workspace.glob("0.*"):
        made.unlink()
    box.zenify("install", "--auto", "--budget", budget)
    run = host.run(random_job(box, random.Random(seed)), prompt=REQUEST)
    assert json.loads(run.process.stdout)["result"] == "finished"
    assert len(run.played) == len(plain.played)
    assert host.restorings


@pytest.mark.parametrize("in_subagent", [False, True])
def test_two_large_reads_a_round_get_room(box, host, auto, in_subagent):
    rounds = [read(module(box, number)) + read(module(box, -number)) for number in range(1, 13)]
    run = host.run([delegate("Review"), *rounds, "the report", "done"] if in_subagent else [*rounds, "done"])
    assert host.script == []
    assert 0 < len(run.restarts) <= 2


def test_an_agent_that_reads_the_same_files_after_each_fold_gets_room_to_work(box, host, auto):
    box.zenify("auto", "on", "--budget", "67k")
    files, edits = [module(box, number, 1100) for number in range(2)], []

    def agent(request):
        """It needs both files in view for each edit."""
        if unread := [path for path in files if f"def f{path.stem[1:]}_7(" not in script.messages(request)]:
            return read(unread[0])
        edits.append(len(edits))
        return bash(f"seq 600; echo {len(edits)}")

    run = host.run([agent] * 24, prompt=REQUEST)
    assert len(edits) >= 18
    assert len(run.restarts) <= 2


@pytest.mark.parametrize(("made", "folds"), [("git commit --allow-empty -m x", True), ("git commit -m x", False)])
def test_near_the_budget_a_commit_is_a_break_unless_it_failed(box, host, auto, made, folds):
    box.git("init")
    box.git("config", "user.name", "t")
    box.git("config", "user.email", "t@example.com")
    run = host.run([bash("true"), *passing(host, bash(made), "done", tokens=105_000)], prompt=REQUEST)
    assert run.restarts == [2] * folds


def test_near_the_budget_a_new_prompt_is_a_break_under_the_sdk_too(host, auto):
    first = [bash("true"), context_of(host, 105_000, "Ported.")]
    run = through_the_sdk(host, (REQUEST, first), ("Now the docs", [context_of(host, None, "ok")]))
    assert run.restarts == [2]
    assert "my notes" in script.words(run.requests[-1])


def test_a_switch_of_model_folds_first_with_the_old_models_notes(host, auto):
    first = [bash("true"), context_of(host, 90_000, "Ported.")]
    run = through_the_sdk(
        host, (REQUEST, first), ("/model sonnet", []), ("Now the docs", [context_of(host, None, "ok")])
    )
    assert run.restarts == [2]
    assert [request["model"] for request in host.note_requests] == [run.requests[0]["model"]]
    assert run.requests[-1]["model"] != run.requests[0]["model"]


def test_the_advisors_passes_are_not_taken_for_the_context_and_its_advice_survives_a_fold(box, host, auto):
    def advised(tokens):
        def turn(_):
            one = {"type": "message", "input_tokens": 3, "cache_read_input_tokens": tokens, "output_tokens": 50}
            host.usage = {
                "cache_read_input_tokens": 2 * tokens,
                "iterations": [one, one | {"type": "advisor_message"}, one],
            }
            return [("advisor", "Mind the tabs."), *script.once_recorded()]

        return turn

    box.write(".claude/settings.json", '{"advisorModel": "opus"}')
    host.env["CLAUDE_CODE_ENABLE_EXPERIMENTAL_ADVISOR_TOOL"] = "1"
    start = context_of(host, 30_000, bash("true"))
    assert host.run([start, advised(71_000), *growing(host, 72, 73), "ok"], prompt=REQUEST).restarts == []
    assert "Mind the tabs." in script.messages(folded(host.run([start, advised(OVER), "ok"], prompt=REQUEST)))


def test_behind_a_gateway_that_reports_no_input_it_goes_by_the_estimate(box, host, auto):
    host.usage = {"input_tokens": 0, "cache_read_input_tokens": 0}
    run = host.run([read(module(box, number, 250)) for number in range(30)], prompt=REQUEST)
    assert 100_000 < realhost.tokens(run.requests[run.restarts[0] - 1]) < 170_000


def test_no_command_of_another_agent_inherits_the_lowered_variables(box, host, auto):
    longer = "await lowering.then(() => $.clock.sleep(1000)).catch("
    folding.edit_mod("await lowering.catch(", longer)
    busy = [lambda _: time.sleep(0.6) or bash(f"{SHOWS} >> shown")] * 10  # so that a reply comes while they are lowered
    large = [turn for _ in range(4) for turn in (*[bash("true")] * 3, [("text", "Long. " * 55_000), *bash("true")])]
    turns = {
        "Large job": [*large, "ok"],
        "Busy job": [*busy, "ok"],
        REQUEST: [delegate("Large job") + delegate("Busy job"), "ok"],
    }

    def route(request):
        opening = script.words({"messages": request["messages"][:1]})
        turn = next(left.pop(0) for job, left in turns.items() if job in opening)
        return turn(request) if callable(turn) else turn

    host.run([route] * sum(map(len, turns.values())), prompt=REQUEST, allow="Bash,Agent")
    assert host.restorings
    assert (box.workspace / "shown").read_text() == "[]\n" * 10


def test_a_prompt_that_a_hook_stops_leaves_no_variable_set(box, host, auto):
    hooks(box, UserPromptSubmit="""grep -q halt && echo '{"continue": false}'; exit 0""")
    with host.terminal() as terminal:
        terminal.send(REQUEST, [bash("true"), context_of(host, OVER, "Ported.")])
        terminal.enter("halt")
        terminal.wait(lambda: "stopped by hook" in terminal.text())
        terminal.tmux("send-keys", "-l", "!")
        terminal.wait(lambda: terminal.typed().startswith("!"))
        terminal.enter(f"{SHOWS} > shown")
        terminal.wait(lambda: (box.workspace / "shown").exists() and (box.workspace / "shown").read_text())
    assert (box.workspace / "shown").read_text() == "[]\n"


def test_a_client_that_inherits_the_variables_puts_them_back(host, auto):
    host.env |= {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "100000", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "1"}
    host.env["ZENIFY_OWN_COMPACTION"] = "[null, null]"
    run = host.run([*[bash(SHOWS)] * 5, "done"])
    assert run.restarts == []
    assert realhost.text_of(run.results[-1]) == "[]"


def test_where_the_variables_are_denied_the_fold_comes_at_the_hosts_own_limit(box, host, auto):
    other = mod.folder().with_name("a-policy")
    box.write(other / ".claude-plugin/plugin.json", '{"name": "a-policy"}')
    box.write(other / "hooks/hooks.json", '{"modules": ["./register.js"]}')
    box.write(other / "hooks/register.js", 'export function register(on) { on("env.set", () => ({ deny: "no" })); }')
    run = host.run([bash("true"), *growing(host, 140, 200, 340), *passing(host, bash("true"), "done", tokens=370_000)])
    assert run.restarts == [5]
    assert FOLD in run.seen
    assert ["refused the variables" in error for error in box.errors()] == [True]


def test_a_hook_that_blocks_every_compaction_costs_few_requests_for_notes_and_the_doctor_says_why(box, host, auto):
    hooks(box, PreCompact="exit 2")
    host.run([bash("true"), *growing(host, *range(125, 230, 5)), "done"])
    assert len(host.note_requests) == len(box.errors()) == 3
    assert "PreCompact" in box.command("doctor").stdout


def test_a_reply_to_the_restoring_request_never_reaches_the_record(box, host, auto):
    answer = host.next_turn
    quoted = (
        "LEAK\n\nIf you need specific details from before compaction LEAK\nContinue the conversation from where LEAK"
    )
    host.next_turn = lambda request: (
        f"<summary>{quoted}</summary>" if (turn := answer(request)) == "<summary>Folded.</summary>" else turn
    )
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert FOLD in run.seen
    assert "LEAK" not in run.seen


def test_the_restoring_request_is_small_just_after_a_fold_too(box, host, auto):
    box.write("CLAUDE.md", "A standing rule of this project.\n" * 250)
    large = read(module(box, 1))
    host.run(
        [*work(box), *passing(host, large, *[bash("true")] * 3), *passing(host, read(module(box, 2)), "done")],
        prompt=REQUEST,
    )
    assert [len(script.messages(request)) < 10_000 for request in host.restorings] == [True, True]


def test_a_compact_after_a_reply_of_several_parts_still_lands_its_record(box, host, auto):
    with host.terminal(allow="Bash,ToolSearch") as terminal:
        loads, reply = [("ToolSearch", {"query": "select:WebFetch"})], [*saying("One."), ("text", "Two.")]
        terminal.send(REQUEST, [loads, bash("true"), context_of(host, 90_000, reply)])
        terminal.send("/compact")
        run = terminal.send("go on", ["ok"])
    assert FOLD in run.seen
    assert "Folded." not in run.seen
    assert "WebFetch" in [tool["name"] for tool in run.requests[0]["tools"]]


def test_undo_keeps_a_folders_rules_a_skill_and_a_loaded_tool(box, host, auto):
    box.write("sub/CLAUDE.md", "Never edit gen.py by hand.")
    box.write(".claude/skills/deploy/SKILL.md", "---\ndescription: ship it\n---\nAlways deploy blue.")
    turns = [
        read(box.write("sub/a.py", "x = 1\n")),
        [("Skill", {"skill": "deploy"})],
        [("ToolSearch", {"query": "select:WebFetch"})],
    ]
    with host.terminal(allow="Skill,Bash,Read,ToolSearch") as terminal:
        terminal.send(REQUEST, [*turns, *passing(host, bash("true"), "done")])
        command(terminal, "/znf undo", "Compacted")
        run = terminal.send("go on", ["ok"])
    for sent in (run, host.run(["ok"], "--continue")):
        assert FOLD not in sent.seen
        assert [
            words for words in ("Never edit gen.py", "Always deploy blue", "# Environment") if words not in sent.seen
        ] == []
        assert "WebFetch" in [tool["name"] for tool in sent.requests[0]["tools"]]


def test_after_a_clear_undo_neither_drops_what_was_carried_over_nor_brings_back_what_was_cleared(box, host, auto):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), *passing(host, bash("true"), "Ported.")])
        terminal.send("/znf-handoff", [bash("true"), "Ready."])
        terminal.send("/clear")
        terminal.send("go on", [bash("echo LATER-$((6*7))"), context_of(host, 90_000, "ok")])
        command(terminal, "/znf undo", "There is no fold to undo")
        command(terminal, "/znf fold", "znf fold: 90k")
        command(terminal, "/znf undo", "Bringing back")
        terminal.wait(lambda: b"znf undo:" in transcript(box).read_bytes())
        seen = terminal.send("more", [context_of(host, None, "ok")]).seen
    assert "LATER-42" in seen
    assert seen.count(REQUEST) == 1
    assert "EARLY-42" not in seen


def test_with_auto_off_the_mod_adds_nothing_to_a_request_and_makes_none(box, host, installed):
    def sent():
        run = host.run([*growing(host, 30, 90), context_of(host, None, "done")], prompt=REQUEST)
        return re.sub(
            r"toolu_\w+|[0-9a-f-]{36}", "", json.dumps([run.requests[-1][key] for key in ("tools", "messages")])
        )

    assert mod.is_installed()
    with_mod = sent()
    mod.folder().rename(box.root / "elsewhere")
    assert with_mod == sent()
    assert host.note_requests + host.renewals + host.restorings == []
