"""Workspaces written from a table, and what the doctor and the real host each make of them."""

import json
import re
from typing import NamedTuple

MEMORY = "<memory>"  # as a name in a table: the workspace's MEMORY.md
_HEADING = re.compile(r"\n\nContents of ([/<].*?) \((?:project instructions|user's|organization)[^()\n]*\):\n\n")


class Link(NamedTuple):
    target: str


def build(box, table):
    """Names start from the workspace, or from `~`. In text and JSON, `$ROOT` is the folder that holds both."""
    for name, content in table.items():
        path = memory_index(box) if name == MEMORY else box.workspace / name.replace("~", str(box.home))
        if isinstance(content, Link):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(content.target)
        elif isinstance(content, bytes):
            box.write(path, content)
        else:
            box.write(
                path, (content if isinstance(content, str) else json.dumps(content)).replace("$ROOT", str(box.root))
            )


def memory_index(box):
    return box.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(box.workspace)) / "memory/MEMORY.md"


def texts(request):
    contents = [message["content"] for message in request["messages"]]
    return [block.get("text", "") for content in contents if isinstance(content, list) for block in content] + [
        content for content in contents if isinstance(content, str)
    ]


def loaded_by_host(host):
    """The path and text of each file in the host's first request."""
    found = []
    for block in texts(host.run([]).requests[0]):
        _, *parts = _HEADING.split(block.removesuffix("\n</system-reminder>").partition("\n# currentDate\n")[0])
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            quoted = """leading "> " was added here""" in text  # older hosts give it as any other file
            found.append((path, _unquoted(text) if quoted else text.partition("\n\n> WARNING: MEMORY.md")[0]))
    return sorted(found)


def _unquoted(memory):
    quoted = memory.partition("\n\n")[2].partition("\n> \n> WARNING: MEMORY.md")[0]
    return re.sub(r"(?m)^> ?", "", quoted)


def check(box, name, **options):
    """One check's JSON, once its exit code is seen to agree with its status."""
    done = box.command("doctor", name, "--json", **options)
    assert done.stderr == ""
    (result,) = json.loads(done.stdout)["checks"]
    assert done.returncode == (result["status"] == "fail")
    return result


def problems(box, name, **options):
    return [finding for finding in check(box, name, **options)["findings"] if finding["level"] != "info"]
