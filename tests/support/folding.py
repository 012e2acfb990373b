"""What the real client's tests of the fold share."""

import json
import subprocess

from tests.support import realhost, script
from tests.support.script import bash, context_of, saying, write
from zenify.install import mod

FOLD, NOTE = "znf fold: the conversation", "znf session: what the summary"
REQUEST = "Port the parser, and do NOT push"
OVER = 140_000  # more than a tenth past a budget of 120k, so the fold waits for its notes
RECALL = "mcp__zenify-fold__recall"
SDK_FLAGS = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose")


def work(box):
    return [saying("Starting.", bash("echo EARLY-$((6*7))")), write(box.workspace / "PLAN.md", "- [ ] the lexer\n")]


def passing(host, last_round, *after, tokens=OVER):
    """A round that passes the budget, and the turns after it."""
    return [context_of(host, tokens, last_round), context_of(host, None, after[0]), *after[1:]]


def growing(host, *sizes):
    return [context_of(host, size * 1000, bash("true")) for size in sizes]


def edit_mod(old, new):
    (file,) = [path for path in mod.folder().rglob("*.js") if old in path.read_text()]
    file.write_text(file.read_text().replace(old, new))


def shorten_the_cache(seconds):
    """The mod then takes a five-minute cache to last this long, and acts half-way through."""
    edit_mod("short: 300_000", f"short: {seconds * 1000}")
    edit_mod("BEFORE_EXPIRY_MS = 30_000", f"BEFORE_EXPIRY_MS = {seconds * 500}")
    edit_mod("OVERDUE_MS = 5000", "OVERDUE_MS = 0")
    edit_mod("PAUSE_MS = 3000", f"PAUSE_MS = {seconds * 500}")


def folded(run):
    return next(request for request in run.requests if FOLD in script.words(request))


def inputs(request):
    return [call["input"] for call in realhost.blocks(request, "tool_use")]


def transcript(box):
    return max((box.home / ".claude/projects").glob("*/*.jsonl"), key=lambda path: path.stat().st_mtime)


def through_the_sdk(host, *prompts):
    """Each prompt is its words and its turns."""
    flags = [*SDK_FLAGS, "--allowedTools", "Bash"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([host.binary, *flags], cwd=host.workspace, env=host.env, **pipes) as client:
        for words, turns in prompts:
            host.script = turns
            print(
                json.dumps({"type": "user", "message": {"role": "user", "content": words}}),
                file=client.stdin,
                flush=True,
            )
            next(line for line in client.stdout if json.loads(line)["type"] == "result")
    return host.current


def command(terminal, words, shown):
    """Type a command of the mod's, and wait until the screen shows these words once more than it did."""
    before = terminal.text().count(shown)
    terminal.tmux("send-keys", "-l", "/znf")
    terminal.wait(lambda: "zenify: this session's budget" in terminal.screen())  # the mod has loaded
    terminal.tmux("send-keys", "C-u")
    terminal.wait(lambda: not terminal.typed().startswith("/"))
    terminal.enter(words)
    terminal.wait(lambda: terminal.text().count(shown) > before)


REPORTS = {  # each with words that only its answer has
    "why": "Today: $",
    "cost --by model": "cache write",
    "context": "largest results",
    "gain": "no saving to count",
    "doctor": "context-budget",
}


def show_reports(terminal):
    """Every report is shown, and none makes a request or enters a later one. The host keeps the typed line."""
    terminal.send(REQUEST, [bash("true"), "ok"])
    asked = terminal.host.current
    for words, shown in REPORTS.items():
        command(terminal, f"/znf {words}", shown)
    assert len(asked.requests) == 2
    seen = terminal.send("go on", ["ok"]).seen
    assert not any(shown in seen for shown in REPORTS.values()), seen
