"""Histories for `zenify tune`: sessions that record their fixed prefix as the host does, and long ones."""

import json
import os
import pty
import subprocess
import uuid
from datetime import timedelta

from tests.support import history
from tests.support.chat import START, Chat, bash, edit
from tests.support.sandbox import ZENIFY
from zenify.host import paths

TOOLS = {"Bash": 4_000, "Read": 2_000, "AskUserQuestion": 4_000, "Workflow": 6_000, "ListAgents": 2_000}
SKILLS = {"dataviz": 1_400, "deploy": 600, "workflow-authoring": 250}
PREFIX = 10_000  # tokens


def attach(chat, kind, **fields):
    return chat.add({"type": "attachment", "attachment": {"type": kind, **fields}})


def session(box, number, tools=TOOLS, skills=SKILLS, servers=("notes",), **fields):
    """It loads these, each with a description of so many characters, and calls only Bash."""
    chat = Chat(box, f"s{number}", start=START + timedelta(hours=number), **fields).prompt()
    entries = [f"- {name}: {'It does. '.ljust(chars, 'd')}" if chars else f"- {name}" for name, chars in skills.items()]
    attach(chat, "skill_listing", names=list(skills), content="\n".join(entries))
    deferred = ["CronCreate", *(f"mcp__{server.replace(' ', '_')}__find" for server in servers)]
    attach(chat, "deferred_tools_delta", addedNames=deferred, addedLines=deferred)
    attach(chat, "mcp_instructions_delta", addedNames=list(servers), addedBlocks=["i" * 500] * len(servers))
    if tools:
        described = [{"name": name, "description": "d" * chars} for name, chars in tools.items()]
        shape = {"type": "api-request-shape", "shape": {"system": [{"text": "s" * 5_000}], "tools": described}}
        with chat.path.open("a") as file:
            file.write(json.dumps(shape, separators=(",", ":")) + "\n")
    return chat.reply(PREFIX, bash()).reply(PREFIX)


def sessions(box, count=20, **loaded):
    return [session(box, number, **loaded) for number in range(count)]


def long_turn(chat, start=20_000, requests=200, **usage):
    """One turn that edits its way to 400k tokens above its start."""
    chat.prompt()
    for number in range(requests):
        chat.reply(start + 2_000 * number, edit("/a.py"), **usage)
    return chat


def denied_image(chat, context, shape="1120x840"):
    """A request whose Read the guard denied."""
    read = {"type": "tool_use", "id": "denied", "name": "Read", "input": {"file_path": "/a.png"}}
    denial = f"znf read-guard: this image is 900KB ({shape}, ~1k tokens), over the 300KB limit."
    return chat.add(history.reply(context, content=[read])).add(history.result(denial, "denied", is_error=True))


def change(report, name):
    return next((proposal for proposal in report["changes"] if proposal["name"] == name), None)


def unused(box, *arguments, **options):
    found = change(box.json("tune", *arguments, **options), "prefix")
    return {extension["name"] for extension in found["unused"]} if found else set()


def follow(box, command):
    """Paste a recommended command into a shell."""
    done = box.run("sh", "-c", command)
    assert done.returncode == 0, done.stdout + done.stderr


def on_terminal(box, typed, *arguments):
    """The screen after running zenify on a terminal, with these keys typed ahead."""
    ours, its = pty.openpty()
    os.write(ours, typed.encode())
    with subprocess.Popen([ZENIFY, *arguments], stdin=its, stdout=its, stderr=its, env=box.env, cwd=box.workspace):
        os.close(its)
        screen = b""
        try:
            while data := os.read(ours, 65_536):
                screen += data
        except OSError:  # how Linux reports that the other side has closed
            pass
    os.close(ours)
    return screen.decode()


def repeat_sessions(box, times=19):
    """Copy the host's one real session under new ids."""
    (original,) = paths.projects_folder().glob("*/*.jsonl")
    for _ in range(times):
        name = str(uuid.uuid4())
        text = original.read_text().replace(original.stem, name).replace('"msg_', f'"msg_{name}')
        original.with_stem(name).write_text(text)
