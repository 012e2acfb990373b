"""One job in the real client, with zenify and without. The model is scripted: this proves the mechanism, and says
nothing of how a model behaves.

Each turn reads a module, edits it and a shared file, and runs the tests. One turn also reads a large log. The script
does what zenify's lines suggest, and its user answers the question with /clear.
"""

import json
import re
from typing import NamedTuple

from benchmarks import timing
from tests.support import realhost, script

TURNS = 9
LOG_TURN = 8
OUR_WORDS = re.compile(r"^.*\bznf [\w-]+:.*(?:\n(?!</system-reminder>).+)*", re.MULTILINE)  # with the host's label
ASK = {"ZENIFY_METER_ASK_UNATTENDED": "1"}
STREAM = ("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-hook-events")


class Arm(NamedTuple):
    turn_contexts: list[int]
    figures: dict[str, int]
    replayed_tokens: int


def source(name, lines):
    return "# step 0\n" + "".join(f"{name}_value_{number} = compute({number}, limit)\n" for number in range(lines))


def edit(path, old, new):
    return [("Edit", {"file_path": str(path), "old_string": old, "new_string": new})]


class Agent:
    """The scripted model, as a generator that is sent each request and yields each reply."""

    def __init__(self, box):
        self.box, self.asked = box, False
        self.shared = box.write("shared.py", source("shared", 1_200))
        self.log = box.write("server.log", "12:00:00 INFO request served in 12 ms from the primary store\n" * 3_500)
        self.ledger = box.workspace / "LEDGER.md"

    def turn(self, number, fresh):
        module = self.box.write(f"part{number}.py", source(f"part{number}", 900))
        yield
        if self.asked:
            yield script.read(self.ledger)
        if fresh:
            yield script.read(self.shared)
        if number == LOG_TURN:
            answer = realhost.text_of(script.last_result((yield script.read(self.log, allow_large=True))))
            if offer := re.search(r"retry with offset=(\d+) limit=(\d+)", answer, re.IGNORECASE):
                yield script.read(self.log, offset=int(offer[1]), limit=int(offer[2]))
        yield script.read(module)
        yield edit(module, "# step 0", "# done")
        yield edit(self.shared, f"# step {number - 1}\n", f"# step {number}\n")
        request = yield script.bash("seq -f 'test_%g passed' 600")
        self.asked = script.QUESTION in script.messages(request)
        if self.asked:
            yield script.write(self.ledger, f"- [x] parts 1 to {number}\n" + "- a decision, and the reason\n" * 130)
        yield "/clear and re-enter by LEDGER.md, or carry on?" if self.asked else "Done."


def play(box, host, turn, prompts, session):
    """One process of the client. A /clear and the prompt after it share one, as they do in a terminal."""
    next(turn)
    host.script, host.current = [turn.send] * 20, realhost.Run()
    lines = "".join(json.dumps({"type": "user", "message": {"role": "user", "content": p}}) + "\n" for p in prompts)
    flags = ["--allowedTools", "Read,Bash,Edit,Write", *(["--resume", session] if session else [])]
    done = box.run(host.binary, *STREAM, *flags, stdin=lines.encode(), env=host.env)
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], host.current.requests


def strings(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)


def our_words(request):
    return [found for words in strings(request["messages"]) for found in OUR_WORDS.findall(words)]


def context(request):
    return realhost.tokens([request.get(key) for key in ("system", "tools", "messages")])


def run(box, host, with_zenify):
    if with_zenify:
        box.zenify("install")
    host.env |= ASK
    agent, events, turns = Agent(box), [], []
    for number in range(1, TURNS + 1):
        prompts = [*(["/clear"] if agent.asked else []), f"Port part {number}."]
        turn = agent.turn(number, fresh=agent.asked or number == 1)
        printed, requests = play(box, host, turn, prompts, events[-1]["session_id"] if events else "")
        events += printed
        turns.append(requests)
    assert agent.shared.read_text().startswith(f"# step {TURNS}\n"), "the job was not finished"
    requests = [request for turn in turns for request in turn]
    hooks = sum(event.get("subtype") == "hook_started" for event in events)
    injected = {words for request in requests for words in our_words(request)}
    assert bool(hooks) == bool(injected) == box.state.exists() == with_zenify, "hooks run only where they are installed"
    report = box.json("cost")
    assert report["context"]["carried_tokens"] == sum(map(context, requests)), "the transcripts and the API agree"
    figures = {
        "residual context": context(requests[-1]),
        "peak context": max(map(context, requests)),
        "carried tokens": report["context"]["carried_tokens"],
        "injected tokens": realhost.tokens(list(injected)),
        "injected, carried": sum(realhost.tokens(our_words(request)) for request in requests),
        "requests": len(requests),
        "clears": report["sessions"] - 1,
        "hand-off notes": sum("znf session:" in words for words in injected),
        "denials": sum("znf read-guard:" in words for words in injected),
        "hook runs": hooks,
    }
    replayed = box.json("replay", env=ASK)["carried_tokens"]["after"]
    return Arm([context(turn[-1]) for turn in turns], figures, replayed)


def arm(with_zenify):
    with timing.sandbox() as box, realhost.Host(box) as host:
        return run(box, host, with_zenify)


def print_rows(rows, *headings):
    print(f"{'':<20}{headings[0]:>12}{headings[1]:>12}{'change':>9}")
    for name, (before, after) in rows.items():
        print(f"{name:<20}{before:>12,}{after:>12,}{f'{after / before - 1:+.0%}' if before else '':>9}")


if __name__ == "__main__":
    without, including = arm(with_zenify=False), arm(with_zenify=True)
    print(f"Scripted model, Claude Code {realhost.VERSION}, {realhost.CHARS_PER_TOKEN} characters a token")
    rows = {name: (figure, including.figures[name]) for name, figure in without.figures.items()}
    pairs = zip(without.turn_contexts, including.turn_contexts, strict=True)
    rows |= {f"after turn {number}": pair for number, pair in enumerate(pairs, 1)}
    print_rows(rows, "without", "with")
    print(f"From the run without, `zenify replay` estimates {without.replayed_tokens:,} carried tokens with.")
