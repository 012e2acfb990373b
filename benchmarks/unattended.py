"""One unattended turn of 200 calls in the real client, with `zenify auto` off and on, at three sizes of prefix.

Two subagents make 96 of the calls. The last call needs a value that only the first result held. The model is scripted:
this proves the mechanism, and says nothing of how a model behaves.
"""

import json

from benchmarks import timing
from benchmarks.with_and_without import context, edit, print_rows, source
from tests.support import realhost, script
from tests.support.folding import RECALL
from tests.support.sandbox import ZENIFY
from zenify.core import notes_wording

CALLS = 200
PREFIXES = (25_000, 90_000, 124_000)
ROOM_TOKENS = 80_000  # chosen, since the test's server counts as a gateway, where the budget by cost is far larger
TOKEN = "RELEASE_TOKEN=7f3a-91c4"
RULE = "- Keep each module small, and test it.\n"
NOTES = "A finding, and its cause. " * 70 + f"\n{notes_wording.LAST_LINE}"


def porting(box, numbers):
    """Three calls for each part."""
    for number in numbers:
        module = box.write(f"part{number}.py", source(f"part{number}", 300))
        yield script.saying(f"Part {number}.", script.read(module))
        yield edit(module, "# step 0", "# done")
        yield script.bash("seq -f 'test_%g passed' 100")


def long_turn(box, auto):
    box.write("deploy.env", f"REGION=north\n{TOKEN}\n")
    turns = [script.bash("cat deploy.env; rm deploy.env")]
    for start in (0, 100):
        turns += [*porting(box, range(start, start + 16)), script.bash("true"), script.bash("true")]
        turns += [script.delegate("Port the next parts"), *porting(box, range(start + 50, start + 66)), "Ported."]
    name = TOKEN.partition("=")[0]
    return [*turns, [(RECALL, {"query": name})] if auto else script.bash(f"{ZENIFY} recall {name}"), "Done."]


def pad_prefix(box, host, tokens):
    bare = context(host.run(["ok"], "--no-session-persistence").requests[0])
    box.write("CLAUDE.md", RULE * (max(tokens - bare, 0) * 10 // realhost.tokens(RULE * 10)))


def measure(prefix, auto):
    with timing.sandbox() as box, realhost.Host(box) as host:
        box.zenify("install", *(["--auto", "--budget", str(prefix + ROOM_TOKENS)] if auto else []))
        pad_prefix(box, host, prefix)
        host.summary, host.notes = "The parts are being ported.", NOTES
        run = host.run(long_turn(box, auto), prompt="Port every part, then find the release token.", timeout=1800)
        sizes, own = list(map(context, run.requests)), list(map(context, host.note_requests + host.restorings))
        records = [
            json.loads(line) for path in box.home.glob(".claude/projects/**/*.jsonl") for line in path.open("rb")
        ]
        restarts = [record for record in records if "compactMetadata" in record]
        assert (sum(map(realhost.has_calls, run.played)), box.errors()) == (CALLS, [])
        assert TOKEN in realhost.text_of(run.results[-1]), "the value is recalled"
        if auto:
            assert (host.summaries, host.refused) == ([], [])
            assert TOKEN not in script.messages(run.requests[-2]), "it had left the context"
        return {
            "first request": sizes[0],
            "peak context": max(sizes),
            "tokens sent": sum(sizes) + sum(own),
            "of those, by folds": sum(own),
            "restarts": len(restarts),
            "in subagents": sum(record["isSidechain"] for record in restarts),
            "longest restart, ms": max([record["compactMetadata"]["durationMs"] for record in restarts], default=0),
        }


if __name__ == "__main__":
    print(f"Scripted model, Claude Code {realhost.VERSION}, {realhost.CHARS_PER_TOKEN} characters a token")
    for prefix in PREFIXES:
        off, on = measure(prefix, auto=False), measure(prefix, auto=True)
        print_rows({name: (figure, on[name]) for name, figure in off.items()}, "auto off", "auto on")
