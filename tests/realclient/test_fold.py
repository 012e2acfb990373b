"""The fold, in the real client. The scripted API refuses stale thinking and unpaired calls, which fails any test."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image

from tests.support import managed, realhost, script
from tests.support.sandbox import ZENIFY
from tests.support.script import bash, context_of, read, saying, write
from zenify.wiring import mod

pytestmark = pytest.mark.since("2.1.287")

FOLD, NOTE = "znf fold: the conversation", "znf session: what the summary"
OVER = 125_000
REQUEST = "Port the parser, and do NOT push"
TOOLS = "Skill,Bash,Read,Write,ToolSearch,Agent"


@pytest.fixture(autouse=True)
def auto(box, host, installed):
    box.zenify("auto", "on")
    host.summary = "we worked"


def work(box):
    return [saying("Starting.", bash("echo EARLY-$((6*7))")), write(box.workspace / "PLAN.md", "- [ ] the lexer\n")]


def passing(host, last_round, *after):
    """A round that passes the budget, and the turns after it."""
    return [context_of(host, OVER, last_round), context_of(host, None, after[0]), *after[1:]]


def folded(run):
    return next(request for request in run.requests if FOLD in script.words(request))


def inputs(request):
    return [call["input"] for call in realhost.blocks(request, "tool_use")]


def transcript(box):
    return max((box.home / ".claude/projects").glob("*/*.jsonl"), key=lambda path: path.stat().st_mtime)


def test_the_api_refuses_both_faults():
    opening = {"role": "user", "content": "go"}
    thinking = {"type": "thinking", "thinking": "hm", "signature": realhost.signature([opening])}
    call = {"role": "assistant", "content": [thinking, {"type": "tool_use", "id": "a"}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a"}]}
    assert realhost.fault({"messages": [opening, call, result]}) == ""
    assert "has changed" in realhost.fault({"messages": [opening | {"content": "digest"}, call, result]})
    assert "not paired" in realhost.fault({"messages": [opening, call]})
    assert "not paired" in realhost.fault({"messages": [opening, result]})


def test_mid_turn_it_keeps_the_request_and_the_last_round_and_survives_a_resume_and_a_fork(box, host):
    last = saying("Checking.", bash("echo LAST") + read(box.workspace / "PLAN.md"))
    run = host.run([*work(box), *passing(host, last, bash("true"), "done")], prompt=REQUEST)
    request = folded(run)
    words = script.words(request)
    assert f"» {REQUEST}\n" in words
    assert "- the lexer" in words
    assert inputs(request) == [call[1] for call in last[2:]]
    assert "EARLY-42" not in json.dumps(request["messages"])
    assert (host.summaries, NOTE in run.seen, realhost.blocks(request, "thinking")) == ([], False, [])

    for flags in (["--continue"], ["--continue", "--fork-session"]):
        seen = host.run(["ok"], *flags, prompt="go on").seen
        assert (seen.count(FOLD), "echo EARLY" in seen.partition("Checking.")[2]) == (1, False)
    steps = [write(box.workspace / f"{n}.py", "") for n in range(10)]
    again = host.run([*steps, *passing(host, bash("true"), "done")], "--continue", prompt="Now the docs")
    assert script.requests_in(script.words(again.requests[-1])) == [REQUEST, "go on", "go on", "Now the docs"]

    sessions = box.json("cost")
    assert sessions["totals"]["requests"] == len(run.requests) + 2 + len(again.requests)


def test_ten_folds_keep_the_first_request_and_do_not_grow(box, host):
    turns = []
    for fold in range(10):
        steps = [
            saying(f"Step {fold}.{n}: " + "words " * 90, write(box.workspace / f"m{fold}.py", "")) for n in range(10)
        ]
        turns += [context_of(host, None, steps[0]), *steps[1:], context_of(host, OVER, bash("true"))]
    run = host.run([*turns, context_of(host, None, "done")], prompt=REQUEST)
    (digest,) = [block["text"] for block in realhost.blocks(run.requests[-1], "text") if FOLD in block["text"]]
    assert f"» {REQUEST}\n" in digest
    assert 12_000 < len(digest.strip()) <= 16_000
    assert transcript(box).read_text().count('"subtype":"compact_boundary"') == 10
    assert (host.summaries, run.seen.count(FOLD), run.seen.count("# Environment")) == ([], 1, 1)


@pytest.mark.parametrize("folds", [True, False], ids=["fold", "summary"])
def test_what_the_host_restores_survives_either_way(box, host, folds):
    box.write(box.settings.parent / "skills/deploy/SKILL.md", "---\ndescription: ship it\n---\nAlways deploy blue.")
    if not folds:
        box.zenify("auto", "on", "--summary")

    def write_the_plan(request):
        return write(re.search(r"/\S+/plans/\S+?\.md", script.words(request))[0], "First the lexer.")

    turns = [
        [("Skill", {"skill": "deploy"})],
        [("ToolSearch", {"query": "select:WebFetch,EnterPlanMode"})],
        bash("sleep 60", run_in_background=True),
        [("EnterPlanMode", {})],
        write_the_plan,
        *passing(host, bash("ls"), bash("ls"), "done"),
    ]
    with host.terminal(allow=f"{TOOLS},EnterPlanMode") as terminal:
        run = terminal.send(REQUEST, turns)
    first, second = run.requests[-2:]
    assert (FOLD in script.words(first), NOTE in script.words(first)) == (folds, not folds)
    task = re.search(r"with ID: (\w+)", script.messages(run.requests[3]))[1]
    assert re.search(f"{task}.*still running", script.words(first))
    assert "WebFetch" in [tool["name"] for tool in first["tools"]]
    restored = ["Always deploy blue.", "First the lexer.", "# Environment", "- deploy: ship it"]
    for words in [*restored, "- general-purpose:"]:
        assert (words, words in script.words(first)) == (words, True)
        assert script.words(second).count(words) == script.words(first).count(words), "the host's copy is dropped"
    assert "CronCreate" in script.words(first)
    assert "Plan mode is active" in script.words(first)


def test_an_image_stays_and_an_oversized_result_is_cut_and_recalled(box, host):
    Image.new("RGB", (40, 40)).save(image := box.workspace / "shot.png")
    big = box.write("big.txt", "".join(f"line {n} of the long file\n" for n in range(1_500)))

    def recall_the_rest(request):
        return bash("zenify recall " + re.search(r"in all \[(r:\w+)\]", script.messages(request))[1] + " --page 2")

    host.env["PATH"] += f":{Path(ZENIFY).parent}"
    turns = [context_of(host, OVER, read(image) + read(big)), context_of(host, None, recall_the_rest), "done"]
    run = host.run([*work(box), *turns])
    contents = [result["content"] for result in realhost.blocks(folded(run), "tool_result")]
    assert [content[0]["type"] for content in contents if isinstance(content, list)] == ["image"]
    (cut,) = [content for content in contents if isinstance(content, str)]
    assert ("line 0 of" in cut, "line 750 of" in cut, "line 1499 of" in cut) == (True, False, True)
    assert "line 750 of" in realhost.text_of(run.results[-1])


def test_a_subagent_is_folded_with_its_brief_whole(box, host):
    brief = " ".join(f"Rule {n}: keep the error messages." for n in range(600))
    inside = [*work(box), *passing(host, bash("echo LAST"), "the report")]
    run = host.run([script.delegate(brief), *inside, "done"], prompt=REQUEST)
    words = script.words(folded(run))
    assert len(brief) > 16_000
    assert (brief in words, REQUEST in words, NOTE in words, host.summaries) == (True, False, False, [])
    assert FOLD not in run.seen, "the main agent is untouched"


def test_a_plain_compact_folds_in_one_line_and_instructions_get_the_summary(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, 90_000, "Shall I go on?")])
        host.usage = {}
        terminal.send("/compact")
        terminal.wait(lambda: re.search(r"znf fold: 90k → \d\dk in \d+\.\ds", terminal.screen()))
        assert "What the user said" not in terminal.screen()
        run = terminal.send("yes", ["ok"])
        terminal.wait(lambda: "/120k · 1 fold" in terminal.screen())
        assert (run.seen.count("Shall I go on?"), run.seen.count("# Environment"), NOTE in run.seen) == (1, 1, False)
        assert host.summaries == []
        terminal.send("/compact keep the lexer")
        terminal.wait(lambda: "Compacted" in terminal.screen() and host.summaries)
        seen = terminal.send("go on", ["ok"]).seen
    assert (seen.count(NOTE), FOLD in seen, "» yes\\n" in seen) == (1, False, True)


def test_a_prompt_that_passes_the_budget_and_one_queued_at_the_fold_arrive_once(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), context_of(host, OVER, "Done.")])
        steps = [write(box.workspace / f"{n}.py", "") for n in range(10)]
        run = terminal.send("Now the docs", [context_of(host, None, steps[0]), *steps[1:], "ok"])
        assert script.words(run.requests[0]).count(FOLD) == 1
        assert "Now the docs" in script.words({"messages": run.requests[0]["messages"][1:]})
        terminal.send("And the tests", [context_of(host, OVER, bash("sleep 6"))])
        run = terminal.send("but skip the slow ones", [context_of(host, None, "ok")])
    assert "but skip the slow ones" in script.words({"messages": run.requests[0]["messages"][1:]})
    said = [REQUEST, "Now the docs", "And the tests", "(mid-turn) but skip the slow ones"]
    assert (script.requests_in(box.zenify("digest").stdout), host.summaries) == (said, [])


def test_findings_that_exist_only_in_results_get_the_summary_and_the_note(box, host):
    run = host.run([bash("ls"), bash("ls"), *passing(host, bash("ls"), "done")], prompt=REQUEST)
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen) == (1, 1, False)


@pytest.mark.parametrize(
    ("instead", "logged"),
    [
        ("exit 3", "exit code 3"),
        ("echo nonsense", "JSON"),
        ('echo \'{"messages":[{"role":1}]}\'', None),
        ("sleep 30", ""),
    ],
    ids=["crash", "not JSON", "a shape that the host refuses", "time-out"],
)
def test_any_failure_gives_the_hosts_summary_and_an_entry_in_the_log(box, host, instead, logged):
    relay = mod.folder() / mod.RELAY
    command = json.loads(re.search(r"const COMMAND = (.*);", relay.read_text())[1])
    broken = f'event=$(cat); case "$event" in *\'"ask":"compact"\'*) printf %s "$event" | "$@" >/dev/null; {instead};; '
    broken += '*) printf %s "$event" | "$@";; esac'
    line = f"const COMMAND = {json.dumps(['/bin/sh', '-c', broken, 'sh', *command])};"
    relay.write_text(re.sub(r"const COMMAND = .*", lambda _: line, relay.read_text()))
    run = host.run([*work(box), *passing(host, bash("true"), "done")], prompt=REQUEST)
    assert (len(host.summaries), run.seen.count(NOTE), FOLD in run.seen) == (1, 1, False)
    assert ("did not take up the fold" if logged is None else logged) in box.errors()[0]


def test_a_notification_survives_the_cutting_of_its_result_and_a_clear_gets_the_listings(box, host):
    last = bash("sleep 4; seq 5800")
    turns = [*work(box), bash("sleep 2; exit 7", run_in_background=True), *passing(host, last, "done")]
    with host.terminal() as terminal:
        seen = script.messages(folded(terminal.send(REQUEST, turns)))
        assert ("characters in all" in seen, seen.count("<task-notification>\\n<task-id>")) == (True, 1)
        terminal.send("/clear")
        assert terminal.send("go on", ["ok"]).seen.count("# Environment") == 1


def test_a_prompt_rewound_just_before_a_compact_stays_out(box, host):
    with host.terminal() as terminal:
        terminal.send(REQUEST, [*work(box), "ok"])
        terminal.send("drop the users table", [bash("true"), "Dropped."])
        terminal.rewind("drop the users table")
        terminal.send("/compact")
        terminal.wait(lambda: "znf fold:" in terminal.screen())
        seen = terminal.send("go on", ["ok"]).seen
    assert (REQUEST in seen, "users table" in seen, "users table" in box.zenify("digest").stdout) == (
        True,
        False,
        False,
    )


def test_a_skill_that_passes_the_budget_is_sent_once(box, host):
    box.write(box.settings.parent / "skills/deploy/SKILL.md", "---\ndescription: ship it\n---\nAlways deploy blue.")
    run = host.run([*work(box), *passing(host, [("Skill", {"skill": "deploy"})], "done")], allow=TOOLS)
    assert script.messages(folded(run)).count("Always deploy blue.") == 1


def leave_overnight(box, host):
    host.run([*work(box), context_of(host, 90_000, "Done for today.")], prompt=REQUEST)
    host.usage, path = {}, transcript(box)
    yesterday = (datetime.now(UTC) - timedelta(days=1)).strftime("%Y-%m-%d")
    path.write_text(re.sub(r'(?<="timestamp":")[\d-]{10}', yesterday, path.read_text()))
    return ("--resume", path.stem)


def test_a_resume_on_a_cold_cache_folds_and_leaves_typing_alone(box, host):
    with host.terminal(flags=leave_overnight(box, host)) as terminal:
        terminal.tmux("send-keys", "-l", "half typ")
        terminal.wait(lambda: "znf fold: 90k" in terminal.screen())
        assert "cache cold: next prompt rewrites 90k (" not in terminal.screen()
        seen = terminal.send("ed", ["ok"]).seen
    assert (FOLD in seen, "half typed" in seen, host.summaries) == (True, True, [])


@pytest.mark.parametrize("reason", ["the key", "auto off", "managed settings"])
def test_where_it_would_not_fold_a_cold_resume_warns_and_a_clear_carries_over(box, host, monkeypatch, reason):
    flags = leave_overnight(box, host)
    if reason == "managed settings":
        box.write(managed.folder(box, host, monkeypatch) / "managed-settings.json", '{"cleanupPeriodDays": 20}')
    else:
        box.zenify(*(["auto", "off"] if reason == "auto off" else ["config", "set", "fold.cold_cache", "false"]))
    with host.terminal(flags=flags) as terminal:
        terminal.wait(lambda: "znf session: cache cold: next prompt rewrites 90k (about $" in terminal.screen())
        terminal.send("/clear")
        assert REQUEST in terminal.send("go on", ["ok"]).seen
    assert host.summaries == []
    assert not any("compact_boundary" in path.read_text() for path in transcript(box).parent.glob("*.jsonl"))
