"""The reports on what the real client wrote with zenify at work."""

import json
import time

import pytest

from tests.support import folding, realhost
from tests.support.script import bash, context_of, saying, write


@pytest.mark.since(realhost.PINNED)
@pytest.mark.usefixtures("installed")
def test_a_folded_session_counts_as_the_host_counts_it(box, host):
    box.zenify("auto", "on", "--budget", "120k")
    start = saying("Starting.", write(box.workspace / "a.py", "pass"))
    kept = context_of(host, folding.OVER, saying("Checking.", bash("seq 1000")))
    run = host.run([start, kept, context_of(host, None, bash("true")), "done"], prompt="Port the parser")

    report, hosts = box.json("cost"), json.loads(run.process.stdout)
    assert (report["totals"]["requests"], report["context"]["folds"]) == (len(run.requests) + 2, 1)
    assert report["totals"]["usd"] == pytest.approx(hosts["total_cost_usd"])
    assert report["totals"]["output"] == sum(model["outputTokens"] for model in hosts["modelUsage"].values())
    assert {tool["name"]: tool["results"] for tool in report["tools"]} == {"Write": 1, "Bash": 2}

    (found,) = box.json("context")["sessions"]
    sent = realhost.tokens([run.requests[-1][key] for key in ("system", "tools", "messages")])
    assert (found["final_context"], found["folds"], found["compacted_before"]) == (sent, 1, [3])
    assert found["parts"]["round kept by a restart"] == pytest.approx(3_893 / realhost.CHARS_PER_TOKEN, rel=0.2)
    assert 100 < found["parts"]["zenify"] < 1_000 < found["parts"]["fixed: skill listing"]
    assert found["parts"]["unexplained"] < sent * 0.05


@pytest.mark.since("2.1.339")
@pytest.mark.parametrize("auto", ["on", "off"])
def test_reports_in_the_session_reach_no_request(box, host, auto):
    box.zenify("auto", auto)
    with host.terminal() as terminal:
        folding.show_reports(terminal)


@pytest.mark.since(realhost.PINNED)
def test_why_has_the_plans_shares_even_under_a_statusline_of_the_users_own(box, host):
    line = {"statusLine": {"type": "command", "command": "echo mine"}}
    host.write_settings(json.loads(box.settings.read_text()) | line)
    host.subscribe(62, 31, int(time.time()) + 600)
    with host.terminal() as terminal:
        terminal.send("Port the parser", ["ok"])
        folding.command(terminal, "/znf why", "Other devices")
        assert "5-hour limit: 62% at" in terminal.text()
        assert "Weekly limit: 31% at" in terminal.text()


@pytest.mark.since(realhost.PINNED)
def test_the_statusline_keeps_the_shares_and_the_transcript_the_refusal(box, host):
    resets = int(time.time()) + 600
    host.subscribe(62, 31, resets)
    with host.terminal() as terminal:
        terminal.send("Port the parser", ["ok"])
        terminal.wait(lambda: "5h 62%" in terminal.screen())
    assert box.zenify("why").stdout.startswith("5-hour limit: 62% at")

    host.subscribe(100, 35, resets)
    host.run([])
    (block,) = box.json("cost", "--by", "block")["rows"]
    assert block["name"] == time.strftime("%Y-%m-%d %H:%M", time.localtime(resets - 5 * 3600))
    assert (block["used_percent"], block["limit_reached"]) == (100, "5-hour limit")
