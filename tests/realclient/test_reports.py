"""The reports on what the real client wrote with zenify at work."""

import json

import pytest

from tests.support import realhost
from tests.support.script import bash, context_of, saying, write


@pytest.mark.since(realhost.PINNED)
@pytest.mark.usefixtures("installed")
def test_a_folded_session_counts_as_the_host_counts_it(box, host):
    box.zenify("auto", "on")
    start = saying("Starting.", write(box.workspace / "a.py", "pass"))
    kept = context_of(host, 125_000, saying("Checking.", bash("seq 1000")))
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
