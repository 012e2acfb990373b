"""At the point where each corpus session first passes the budget: the note's size, and how well it names the files.

A file counts if the session had changed it by then and went on to read or change it again.
"""

import statistics

from benchmarks import timing
from tests.support import machine
from tests.support.client import Client
from zenify.core.config_keys import DEFAULTS
from zenify.core.fields import Fields
from zenify.core.host import tools, transcript
from zenify.hooks import place

# The corpus replaces every word by a made-up one, and this is what became of `"kind": "human"`.
SCRAMBLED_HUMAN = b'"kind":"lwhne"'


def calls(records):
    blocks = [block for record in records for block in record.child("message").children("content")]
    failed = {block.text("tool_use_id") for block in blocks if block.flag("is_error")}
    return [block for block in blocks if block.text("type") == "tool_use" and block.text("id") not in failed]


def note_after(lines, workspace):
    with timing.sandbox() as box:
        client = Client(box)
        box.write(client.transcript, b"".join(lines).replace(SCRAMBLED_HUMAN, b'"kind":"human"'))
        client.be_asked()
        client.end()
        return client.start(cwd=workspace)


def measure(path):
    lines = path.read_bytes().splitlines(keepends=True)
    records = [Fields(None) if record.flag("isSidechain") else record for record in map(Fields.parse, lines)]
    contexts = (transcript.context_tokens(record.child("message").child("usage")) for record in records)
    point = next((index for index, size in enumerate(contexts) if size > DEFAULTS["meter.context_tokens"]), None)
    if point is None:
        return None
    changed = {tools.changed_path(call.text("name"), call.child("input")) for call in calls(records[:point])} - {""}
    again = changed & {call.child("input").text("file_path") for call in calls(records[point:])}
    workspace = transcript.workspace(str(path))
    note = note_after(lines[:point], workspace)
    listed = note.partition("\nFiles changed: ")[2].split(", ")
    return len(note), len(changed), len(again), sum(place.relative(file, workspace) in listed for file in again)


if __name__ == "__main__":
    rows = {path: row for path in sorted(machine.corpus().glob("projects/*/*.jsonl")) if (row := measure(path))}
    print("session   note  changed  again  named")
    for path, row in rows.items():
        print("{:.8}  {:>4}  {:>7}  {:>5}  {:>5}".format(path.stem, *row))
    sizes, _, again, named = zip(*rows.values(), strict=True)
    print(f"{len(rows)} sessions; note: median {statistics.median(sizes):.0f} characters, largest {max(sizes)}")
    print(f"named {sum(named)} of {sum(again)} files touched again ({sum(named) / sum(again):.0%})")
