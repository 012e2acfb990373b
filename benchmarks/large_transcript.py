"""Records and recall on large transcripts: seconds, as a multiple of an empty interpreter's too, and memory.

The transcripts are the corpus's sessions end to end, with fresh ids, so their lines are as the host really writes them.
"""

import json
import os
import re
import sys

from benchmarks import timing
from tests.support import machine
from tests.support.asking import HOST, calling, said
from tests.support.client import Client
from tests.support.sandbox import ZENIFY
from zenify.fold.protocol import PROTOCOL
from zenify.install import wiring

ROUNDS = 5
LATEST = "And do NOT push"
IDS = re.compile(rb'("(?:uuid|parentUuid|id|tool_use_id)":"[\w-]+)\w\w"')


def grow(client, megabytes):
    sessions = sorted(machine.corpus().glob("projects/*/*-*-*.jsonl"), key=lambda path: path.stat().st_size)
    client.transcript.parent.mkdir(parents=True, exist_ok=True)
    with client.transcript.open("wb") as file:
        for number, path in enumerate(sessions[::-1] * 9):
            # Each root would withdraw the session before it, as a rewind of the first prompt does.
            lines = path.read_bytes().replace(b'"parentUuid":null,', b"")
            file.write(IDS.sub(rb'\g<1>%02x"' % (number % 256), lines))
            if file.tell() > megabytes * 1e6:
                break
    client.say(LATEST)


def peak_megabytes(box, argv, stdin):
    """Measured from a small parent, since a child starts with its parent's figure."""
    parent = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    return int(box.run(sys.executable, "-c", parent, *argv, stdin=stdin).stdout.split()[-1]) / 1000


def cases(box):
    large, small = Client(box, "100"), Client(box, "200")
    grow(large, 100)
    grow(small, 20)

    def hook(name, client, event, **fields):
        given = box.event(event, session_id=client.session, transcript_path=str(client.transcript), **fields)
        return [*wiring.fast_program(), "hook", name], lambda: large.say(LATEST) or json.dumps(given).encode()

    asked = HOST | {"protocol": PROTOCOL, "ask": "fold", "notes": "My notes."}
    asked["messages"] = [said(LATEST), calling(text="Understood.")]
    return {
        "The record after a summary, 100 MB": (*hook("session", large, "SessionStart", source="compact"), LATEST),
        "Recall, 100 MB, a rare phrase": ([ZENIFY, "recall", "NOT push", "--session", large.session], bytes, LATEST),
        "Recall, 100 MB, a term on most lines": ([ZENIFY, "recall", "tes", "--session", large.session], bytes, "tes"),
        "The fold's record, 20 MB": (*hook("fold", small, "Fold", **asked), "znf fold: the"),
    }


if __name__ == "__main__":
    with timing.sandbox() as box:
        os.environ.update(box.env)
        chosen = cases(box)

        def runner(argv, stdin, expected):
            def run():
                assert expected in box.run(*argv, stdin=stdin(), timeout=None).stdout

            return run

        runs = {name: runner(*case) for name, case in chosen.items()}
        empty = runner([sys.executable, "-I", "-S", "-c", "pass"], bytes, "")
        seconds = timing.medians({"empty": empty, **runs}, ROUNDS)
        for name, (argv, stdin, _) in chosen.items():
            memory = peak_megabytes(box, argv, stdin())
            print(f"{name:<38}{seconds[name]:5.2f} s  {seconds[name] / seconds['empty']:4.0f}x  {memory:4.0f} MB")
        assert not box.errors()
