"""The installed guard, meter and statusline, as multiples of `python -I -S -c pass`; then the slow paths.

Each is run as the host runs it, through `/bin/sh -c`. The baseline is started directly, so the shell counts against us.
"""

import json
import os
import resource
import sys
import uuid

from benchmarks import timing
from tests.support import guarded_files, history
from tests.support.asking import HOST
from zenify.core.store import Store
from zenify.fold.protocol import PROTOCOL

ROUNDS = 200
EMPTY = (sys.executable, "-I", "-S", "-c", "pass")


def grow(transcript, megabytes):
    """Turns of about 2 KB, every fifth an edit, between one prompt at the start and a request at the end."""
    history.append(transcript, history.prompt("Port the parser"))
    turns = [history.reply(30_000), history.result("word " * 400)] * 4 + [
        history.edit("/src/a.py"),
        history.result("ok"),
    ]
    while transcript.stat().st_size < megabytes * 1e6:
        history.append(transcript, *turns * 10)
    history.append(transcript, history.reply(30_000))


def usual_path(box, transcript):
    settings = json.loads(box.settings.read_text())
    guard, meter = (settings["hooks"][name][0]["hooks"][0]["command"] for name in ("PreToolUse", "PostToolUse"))
    source = box.write("code.py", "value = 1\n" * 800)
    arguments, response = {"file_path": str(source)}, {"type": "text", "file": {"content": source.read_text()}}
    fields = {"session_id": transcript.stem, "transcript_path": str(transcript)}
    window = {"used_percentage": 47, "current_usage": {"input_tokens": 30_000}}

    def run(command, event):
        return box.run("/bin/sh", "-c", command, stdin=event, timeout=None)  # with a timeout, the wait polls

    def count():
        history.append(transcript, history.reply(30_000))
        run(meter, box.tool_event("PostToolUse", "Read", arguments, tool_response=response, **fields))

    return {
        "guard": lambda: run(guard, box.tool_event("PreToolUse", "Read", arguments, **fields)),
        "meter": count,
        "statusline": lambda: run(settings["statusLine"]["command"], box.event("", context_window=window, **fields)),
    }


def install(box):
    box.zenify("install")
    box.write(box.config, "[meter]\nsession_bytes = 9_000_000\n")


def with_auto_on(box, *options):
    install(box)
    box.zenify("auto", "on", "--budget", "120k", *options)
    grow(box.transcript, 0)
    box.hook("session", box.event("SessionStart", session_id=box.transcript.stem, source="startup"))
    asked = HOST | {"protocol": PROTOCOL, "ask": "plan", "gets_events": True, "session_id": box.transcript.stem}
    box.hook("fold", box.event("Fold", **asked))
    cases = usual_path(box, box.transcript)
    assert "/120k" in cases["statusline"]().stdout
    return cases


def ratios(box):
    install(box)
    transcripts = {name: box.root / f"{name}.jsonl" for name in ("new", "50-MB-transcript", "after-10000-calls")}
    for name, transcript in transcripts.items():
        grow(transcript, 50 if "MB" in name else 0)
    os.environ.update(box.env)
    for number in range(10_000):
        with (store := Store("after-10000-calls")) as session:
            session.mark_seen(uuid.uuid4().hex)
            session.add(f"tool-{number % 20}", 100)
            store.add_changed(f"/src/{number}.py")
    cases = {(name, hook): case for name, path in transcripts.items() for hook, case in usual_path(box, path).items()}
    with timing.sandbox() as folding, timing.sandbox() as summing:
        cases |= {("auto-on", hook): case for hook, case in with_auto_on(folding).items()}
        cases |= {("auto-summary", hook): case for hook, case in with_auto_on(summing, "--summary").items()}
        seconds = timing.medians({"empty": lambda: box.run(*EMPTY, timeout=None), **cases}, ROUNDS)
        assert not box.errors() + folding.errors() + summing.errors()
    assert box.report("new")["tool_calls"] == ROUNDS
    print(f"Python {sys.version.split()[0]}: an empty interpreter takes {seconds['empty'] * 1000:.1f} ms")
    for name in (*transcripts, "auto-on", "auto-summary"):
        row = (f"{hook} {seconds[name, hook] / seconds['empty']:.2f}x" for hook in ("guard", "meter", "statusline"))
        print(f"{name:<18}", *row, sep="  ")


def huge_log(box):
    log = guarded_files.log(box.workspace / "huge.log", lines=100_000)
    block = log.read_bytes()
    with log.open("ab") as file:
        file.writelines([block] * 999)
    reads = {"whole": {}, "limit past the end": {"limit": 10**9}, "middle": {"offset": 5 * 10**7, "limit": 10**7}}
    for name, arguments in reads.items():
        event = box.tool_event("PreToolUse", "Read", {"file_path": str(log), **arguments})

        def judge(event=event):
            assert box.hook(
                "read-guard", event, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (30_000_000,) * 2)
            )

        print(f"5 GB log, {name}: denied in {timing.medians({name: judge}, 5)[name]:.2f} s, within 30 MB of memory")


if __name__ == "__main__":
    for part in (ratios, huge_log)[: 1 if "--ratios" in sys.argv else None]:
        with timing.sandbox() as sandbox:
            part(sandbox)
