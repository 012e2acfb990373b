import json
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support import machine, realhost, script
from tests.support.sandbox import SYSTEM_PATH, ZENIFY
from tests.support.script import QUESTION, bash

ALLOW = "Read,Bash,Edit,Write,Grep,Glob,mcp__notes__say"


@pytest.fixture
def asking(host):
    host.env["ZENIFY_METER_ASK_UNATTENDED"] = "1"


def report(box):
    return box.json("observe", "report")["sessions"][0]


def heavy(host, turn):
    return script.context_of(host, 200_000, turn)


def test_the_total_is_within_3_percent_of_what_the_model_saw(box, host):
    source = box.write("src/code.py", "".join(f"value_{n} = 'é' * {n}\n" for n in range(1500)))
    for number in range(40):
        box.write(f"src/part_{number}.txt", "needle in a file\n" * 30)
    server = {"command": sys.executable, "args": [str(machine.ROOT / "tests/support/mcp_server.py")]}
    turns = [
        script.read(source),
        script.read(source, offset=995, limit=20),
        *map(bash, ["echo hi; echo oh >&2", "true", "seq 30000", "seq 500; exit 3", "seq 30000; exit 1"]),
        [("Edit", {"file_path": str(source), "old_string": "value_7 =", "new_string": "seven ="})],
        script.write(box.workspace / "new.txt", "x" * 40_000),
        [("Grep", {"pattern": "needle"})],
        [("Grep", {"pattern": "value_1", "output_mode": "content"})],
        [("Grep", {"pattern": "needle", "output_mode": "content", "head_limit": 0})],
        [("Grep", {"pattern": "needle", "output_mode": "count"})],
        [("Glob", {"pattern": "**/*.txt"})],
        [("mcp__notes__say", {"words": 2000})],
        [("mcp__notes__say", {"words": 10_500})],
    ]
    run = host.run(turns, "--mcp-config", json.dumps({"mcpServers": {"notes": server}}), allow=ALLOW)
    seen = Counter()
    for ((tool, _),), result in zip(turns, run.results, strict=True):
        seen[tool] += len(realhost.text_of(result).encode())
    counted = report(box)
    print(f"counted {counted['tool_bytes']} bytes; the model saw {seen.total()}")
    assert counted["tool_calls"] == len(turns)
    assert counted["tool_bytes"] == pytest.approx(seen.total(), rel=0.03)
    if realhost.is_at_least(realhost.PINNED):  # the wording of short results differs from version to version
        assert {tool: counts["bytes"] for tool, counts in counted["tools"].items()} == pytest.approx(seen, rel=0.03)


@pytest.mark.parametrize("trigger", ["bytes", "tokens"])
def test_the_question_is_asked_once_among_30_parallel_calls_and_after_a_resume(box, host, asking, trigger):
    many = [call for n in range(30) for call in script.read(box.write(f"{n}.txt", "word\n" * 200))]
    first = script.once_recorded()
    if trigger == "bytes":
        host.env["ZENIFY_METER_SESSION_BYTES"] = "5000"
    else:
        many = heavy(host, many)
        first = script.context_of(host, 149_000, first)
    run = host.run([first, many, script.once_recorded(), bash("echo a")])
    assert QUESTION not in script.messages(run.requests[1])
    assert run.seen.count(QUESTION) == 1
    assert (report(box)["tool_calls"], report(box)["asked"]) == (33, True)
    resumed = host.run([bash("echo again")], "--resume", report(box)["id"])
    assert resumed.seen.count(QUESTION) <= 1
    assert QUESTION not in json.dumps(resumed.requests[-1]["messages"][len(resumed.requests[0]["messages"]) :])


def test_30_parallel_calls_that_all_find_the_context_over_budget_ask_once(box, host, asking):
    many = [call for n in range(30) for call in script.read(box.write(f"{n}.txt", "word"))]
    host.run([heavy(host, "a long answer")])
    assert host.run([many], "--continue").seen.count(QUESTION) == 1


def test_an_unattended_run_is_not_asked(box, host):
    assert QUESTION not in host.run([heavy(host, script.once_recorded()), bash("echo a")]).seen
    assert (report(box)["context_tokens"], report(box)["asked"]) == (200_003, False)


def test_stale_usage_after_a_compaction_does_not_ask(box, host):
    with host.terminal() as terminal:
        terminal.send("hello", ["hello"])
        terminal.send("talk", [heavy(host, "a long answer")])
        terminal.send("/compact", [script.context_of(host, None, "<summary>we talked</summary>")])
        assert QUESTION not in terminal.send("work", [bash("echo a"), bash("echo b"), "done"]).seen
        grown = terminal.send("more", [heavy(host, script.once_recorded()), bash("echo c"), "done"])
        assert grown.seen.count(QUESTION) == 1


def test_ours_in_two_scopes_count_and_speak_once(box, host, asking):
    box.zenify("install", "--scope", "project")
    host.env["PATH"] = f"{Path(ZENIFY).parent}:{SYSTEM_PATH}"
    large = box.write("large.txt", "word\n" * 50_000)
    turns = [script.delegate("look"), "found", heavy(host, script.read(large)), script.once_recorded(), bash("echo a")]
    run = host.run(turns)
    assert (script.messages(run.requests[1]).count("znf subagent:"), run.seen.count(QUESTION)) == (1, 1)
    assert [report(box)[key] for key in ("tool_calls", "denied", "dispatches", "returned_bytes")] == [3, 1, 1, 5]


def test_the_statusline_is_on_the_screen(box, host):
    with host.terminal() as terminal:
        terminal.wait(lambda: "ctx --" in terminal.screen())
        terminal.send("work", [script.context_of(host, 130_000, bash("echo hello")), "done"])
        terminal.wait(lambda: "130k/150k budget · out 5B/1 · $" in terminal.screen())
        assert re.search(r"ctx \d+% of window, 130k", terminal.screen())
        assert "33m130k/150k" in terminal.screen(colour=True)


def test_a_wrapped_statusline_is_on_the_screen(box, host):
    host.write_settings({"statusLine": {"type": "command", "command": 'echo "it\'s mine"'}})
    box.zenify("install", "--wrap-statusline")
    with host.terminal() as terminal:
        terminal.wait(lambda: "it's mine · ctx --" in terminal.screen())


@pytest.mark.since("2.1.358")
def test_the_hosts_status_is_enough_to_tell_a_cold_cache(box, host):
    """The cache takes five minutes to go cold, so the host's own status is replayed with its expiry moved back."""
    captured = box.tmp / "status.json"
    host.write_settings(
        {"statusLine": {"type": "command", "command": f"cat > {captured}.new; mv {captured}.new {captured}"}}
    )
    with host.terminal() as terminal:
        terminal.send("talk", [script.context_of(host, 130_000, "a long answer")])
        terminal.wait(lambda: captured.exists() and "recache_tokens_if_cold" in captured.read_text())
    status = json.loads(captured.read_text())
    assert "cold" not in box.zenify("observe", "statusline", stdin=status).stdout
    status["prompt_cache"]["expires_at"] -= 301
    assert "cache cold: next prompt rewrites 130k" in box.zenify("observe", "statusline", stdin=status).stdout


@pytest.mark.since("2.1.358")
def test_a_notebook_is_counted_as_the_model_sees_it(box, host):
    cell = {"cell_type": "code", "id": "a1", "source": ["x = 1\n" * 300], "outputs": [], "metadata": {}}
    path = box.write("n.ipynb", json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}))
    edit = ("NotebookEdit", {"notebook_path": str(path), "cell_id": "a1", "new_source": "y = 2\n" * 900})
    run = host.run([script.read(path), [edit]], allow="Read,NotebookEdit")
    seen = [len(realhost.text_of(result)) for result in run.results]
    assert [report(box)["tools"][tool]["bytes"] for tool in ("Read", "NotebookEdit")] == pytest.approx(seen, rel=0.03)


@pytest.mark.since("2.1.358")
def test_after_the_question_the_prompt_box_offers_the_clear(host):
    with host.terminal() as terminal:
        terminal.send("go", [bash("true"), "ok"])
        assert terminal.typed() != "/clear"
        run = terminal.send("go on", [script.context_of(host, 160_000, script.once_recorded()), "Shall we clear?"])
        assert QUESTION in run.seen
        terminal.wait(lambda: terminal.typed() == "/clear", 20)
