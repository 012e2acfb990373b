"""The host is the oracle: after a fold, the model must be sent all that it is sent after the host's own summary."""

import base64
import io
import json
import re
from collections import Counter

import pytest
from PIL import Image

from tests.support import realhost, script
from tests.support.folding import FOLD, OVER, SDK_FLAGS, passing
from tests.support.script import bash, context_of, read, saying, write

pytestmark = pytest.mark.since("2.1.339")

SUMMARY = "THE SUMMARY"
TOOLS = "Skill,Bash,Read,Write,ToolSearch,Agent,TaskCreate,EnterPlanMode"
CHANGING = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|toolu_\w+|\b[ab][0-9a-z]{8,16}\b|plans/[\w-]+\.md|\d+ ?ms|\d\d:\d\d")
NUDGE = re.compile(r"The task tools haven't been used.*?\[pending\][^\n]*", re.DOTALL)  # it comes every tenth reply


def settle_in(box, host):
    """Everything that the host restores, in one session, twice over."""
    box.write(".claude/settings.json", json.dumps({"language": "French", "outputStyle": "Explanatory"}))
    box.write(".claude/skills/deploy/SKILL.md", "---\ndescription: ship it\n---\nAlways deploy blue.")
    box.write(".claude/rules/py.md", "---\npaths:\n  - '**/*.py'\n---\nEvery function has type hints.")
    box.write("sub/CLAUDE.md", "Never edit gen.py by hand.")
    turns = [
        read(box.write("sub/a.py", "x = 1\n")),
        [("Skill", {"skill": "deploy"})],
        [("ToolSearch", {"query": "select:WebFetch,TaskCreate"})],
        [("TaskCreate", {"subject": "The lexer", "description": "Port it"})],
        *[bash("true")] * 6,
    ]
    large = saying("Reading.", read(box.write("big.txt", "".join(f"line {n} of the file\n" for n in range(1_500)))))
    again = [bash("true")] * 6
    turns += [*passing(host, large, bash("true"), *again), *passing(host, bash("ls"), "done")]
    return host.run(turns, allow=TOOLS), [
        "Always deploy blue.",
        "Never edit gen.py",
        "French",
        "line 750 of",
        "The lexer",
    ]


def plan_and_background_task(box, host):
    def write_the_plan(request):
        return write(re.findall(r"/\S+/plans/\S+?\.md", script.words(request))[-1], "First the lexer.")

    turns = [
        [("ToolSearch", {"query": "select:EnterPlanMode"})],
        bash("sleep 60", run_in_background=True),
        [("EnterPlanMode", {})],
        write_the_plan,
        *passing(host, bash("ls"), "done"),
    ]
    with host.terminal(allow=TOOLS) as terminal:
        return terminal.send("Plan it", turns), ["First the lexer.", "Plan mode is active", "still running"]


def stop_hook(box, host):
    (box.workspace / "once").unlink(missing_ok=True)
    hook = {"type": "command", "command": "test -e once || { touch once; echo two tests fail >&2; exit 2; }"}
    box.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    return host.run([bash("true"), *passing(host, saying("Finished."), "done")]), ["two tests fail"]


def goal(box, host):
    verdicts = iter([False])
    host.aside = lambda request: json.dumps(
        {"ok": "all green" not in script.words(request) or next(verdicts, True), "reason": "lint is still red"}
    )
    turns = [bash("true"), *passing(host, "Finished.", "done")]
    return host.run(turns, prompt="/goal all green"), ["lint is still red"]


def output_limit(box, host):
    turns = [bash("true"), *passing(host, realhost.CutShort("The first half"), "done")]
    return host.run(turns), ["The first half", "limit"]


def next_prompt_and_queued_prompt(box, host):
    with host.terminal() as terminal:
        terminal.send("Port it", [bash("true"), context_of(host, OVER, saying("Shall I go on?"))])
        first = terminal.send("Now the docs", [context_of(host, None, bash("true")), bash("true"), "ok"])
        waits = bash("until [ -e typed ]; do sleep 0.1; done; rm typed")
        terminal.send("And the tests", [context_of(host, OVER, waits)])
        host.script, run = [context_of(host, None, "ok")], host.current
        terminal.enter("but skip the slow ones")
        terminal.wait(lambda: not terminal.typed().startswith("but"))
        box.write("typed", "")
        terminal.wait(lambda: not host.script)
    restarts = [*first.restarts, *(len(first.requests) + place for place in run.restarts)]
    return realhost.Run(requests=first.requests + run.requests, restarts=restarts), [
        "Now the docs",
        "but skip the slow ones",
    ]


def subagent(box, host):
    box.write("sub/CLAUDE.md", "Never edit gen.py by hand.")
    inside = [read(box.write("sub/a.py", "")), *[bash("true")] * 6, *passing(host, bash("ls"), "report")]
    return host.run([script.delegate("Find the bug"), *inside, "done"]), ["# Environment"]


def image(box, host):
    Image.new("RGB", (60, 60), "red").save(data := io.BytesIO(), "PNG")
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(data.getvalue()).decode()}
    content = [{"type": "text", "text": "Make the page look like this"}, {"type": "image", "source": source}]
    shot = read(box.write("shot.png", data.getvalue()))
    host.current = realhost.Run()
    host.script = [bash("true"), *passing(host, shot, *[bash("true")] * 4), *passing(host, shot, "ok")]
    flags = [*SDK_FLAGS, "--allowedTools", TOOLS]
    prompt = json.dumps({"type": "user", "message": {"role": "user", "content": content}})
    box.run(host.binary, *flags, stdin=f"{prompt}\n".encode(), env=host.env)
    return host.current, ["# Environment"]


SESSIONS = [
    settle_in,
    plan_and_background_task,
    stop_hook,
    goal,
    output_limit,
    next_prompt_and_queued_prompt,
    subagent,
    image,
]


def after_restarts(run):
    return [run.requests[place] for place in run.restarts]


def sent(request):
    """The lines of a request, its images and its tools, without the summary's note and what differs between runs."""
    results = [realhost.text_of(block) for block in realhost.blocks(request, "tool_result")]
    texts = [block["text"] for block in realhost.blocks(request, "text")]
    texts += [message["content"] for message in request["messages"] if isinstance(message["content"], str)]
    without_note = [re.sub(r"(?s)[^\n]*znf session: what the summary.*?(?=\n\n|\Z)", "", text) for text in texts]
    without_note = [NUDGE.sub("", text) for text in without_note]
    lines = CHANGING.sub("_", "\n".join([*without_note, *results])).split("\n")
    found = Counter([line.strip() for line in lines if line.strip() not in ("", SUMMARY, "Summary:")])
    found["(an image)"] = script.messages(request).count('"type": "image"')
    return found + Counter([f"(the tool {tool['name']})" for tool in request["tools"]])


@pytest.mark.parametrize("play", SESSIONS)
def test_a_fold_lacks_nothing_but_the_summary(box, host, play):
    host.summary = SUMMARY
    box.zenify("auto", "on", "--summary", "--budget", "120k")
    host.checks_thinking = False  # the host keeps stale thinking after its own summary
    with_summary, _ = play(box, host)
    host.checks_thinking = True
    box.zenify("auto", "on")
    summaries, host.usage = len(host.summaries), {}
    with_fold, expected = play(box, host)

    theirs, ours = after_restarts(with_summary), after_restarts(with_fold)
    assert len(theirs) == len(ours) == len(host.restorings) == summaries == len(host.summaries) > 0
    for summarised, folded in zip(theirs, ours, strict=True):
        loaded = re.findall(r'"tool_name": "(\w+)"', script.messages(folded))  # the host says to load them again
        lacking = [
            line
            for line in sent(summarised) - sent(folded)
            if not (loaded and (line in loaded or "ToolSearch" in line))
        ]
        assert not lacking, "\n".join(lacking)
        assert [script.words(folded).count(words) for words in (FOLD, "# Environment")] == [1, 1]
        assert play is not image or len(realhost.blocks(folded, "image")) == 1
    assert [words for words in expected if words not in "".join(map(script.messages, ours))] == []
    assert max(len(script.messages(request)) for request in host.restorings) < 25_000
