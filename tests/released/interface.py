"""What a release offers on its command line, one line for each command, flag, JSON key and configuration key.

python -m tests.released.interface ITS_PYTHON > tests/released/COMMIT-interface.list
"""

import json
import sys
import tempfile

from tests.support import history, tuning
from tests.support.chat import Chat, bash, read
from tests.support.sandbox import Sandbox

FLAGS = """
import click
from zenify.cli.app import zenify
def walk(command, path):
    print("command", *path)
    for option in command.params:
        for choice in getattr(option.type, "choices", ()):
            print("choice", *path, choice)
        if isinstance(option, click.Option):
            for name in option.opts + option.secondary_opts:
                print("flag", *path, name)
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        walk(command.get_command(None, name), [*path, name])
walk(zenify, ["zenify"])
"""
REPORTS = (
    "config",
    "observe report",
    "where long",
    "digest long",
    "context long",
    "cost",
    "cost --by session",
    "cost --since 2000-01-01 --until 2100-01-01",
    "replay",
    "gain --since all",
    "tune",
    "tune --undo --dry-run",
    "doctor",
    "auto",
    "auto on --summary --budget 120k",
    "auto off --dry-run",
)


def fill(box):
    """A history that gives every list in every report a row."""
    for chat in tuning.sessions(box)[:2]:
        tuning.long_turn(chat, start=tuning.PREFIX)
    tuning.denied_image(Chat(box, "image"), 50_000).reply(50_000, bash()).reply(50_000)
    chat = Chat(box, "long").prompt().reply(0, read("/a.py", 9000), write=20_000).reply(120_000, bash())
    chat.add({"type": "system", "subtype": "compact_boundary", "compactMetadata": {"preTokens": 120_000}})
    chat.add(history.prompt("znf fold:".ljust(2_200), origin=None, rowSource="hook")).reply(20_000, write=10_000)
    box.write("CLAUDE.md", "# Rules\n" + "Keep it short.\n" * 1000)


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{path}[]")


def lines(box, python, run):
    """`run` takes a command's words, and gives the finished process."""
    fill(box)
    run("install")
    for name, fields in (("SubagentStart", {"agent_id": "a1"}), ("PostToolUse", {"tool_name": "Bash"})):
        hook = "subagent" if "agent_id" in fields else "meter"
        box.run(python, "-m", "zenify", "hook", hook, stdin=box.event(name, **fields))
    found = set(box.run(python, "-c", FLAGS).stdout.splitlines())
    for report in REPORTS:
        found.update(keys(json.loads(run(*report.split(), "--json").stdout), f"json {report}: "))
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        own, its_python = Sandbox(root), sys.argv[1]
        offered = lines(own, its_python, lambda *words: own.run(its_python, "-m", "zenify", *words))
    print(*sorted(offered), sep="\n")
