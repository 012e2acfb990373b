"""Turns for the scripted model, and what it was sent."""

import json
import re
import uuid

from tests.support import realhost

QUESTION = "put one question to the user"


def read(path, **arguments):
    return [("Read", {"file_path": str(path), **arguments})]


def bash(command, **arguments):
    return [("Bash", {"command": command, **arguments})]


def once_recorded(command="true"):
    """A call that waits until the transcript holds it, so that the hooks after it can read its reply's usage."""
    return bash(f"until grep -rqs {uuid.uuid4().hex[:8]} ~/.claude/projects; do sleep 0.03; done; {command}")


def write(path, content):
    return [("Write", {"file_path": str(path), "content": content})]


def delegate(task, kind="general-purpose", background=False):
    return [
        ("Agent", {"description": "a task", "prompt": task, "subagent_type": kind, "run_in_background": background})
    ]


def context_of(host, tokens, turn):
    """A turn whose reply, like those after it, reports this much context; None goes back to counting."""

    def play(request):
        host.usage = {"cache_read_input_tokens": tokens} if tokens else {}
        return turn(request) if callable(turn) else turn

    return play


def last_result(request):
    return realhost.blocks(request, "tool_result")[-1]


def messages(request):
    return json.dumps(request["messages"], ensure_ascii=False)


def words(request):
    """All the text in a request's messages."""
    parts = (message["content"] for message in request["messages"])
    return "".join(realhost.text_of({"content": content}) for content in parts)


def saying(words, calls=()):
    """A turn as a real model takes it: thinking, then words, then calls."""
    return [("thinking", f"So: {words}"), ("text", words), *calls]


def requests_in(text):
    """The first line of each request that a record quotes."""
    return re.findall("^» (.*)", text, re.MULTILINE)
