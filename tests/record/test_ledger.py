"""One rule picks the ledger, for the note and for `where` alike."""

import pytest

from tests.support import history
from tests.support.chat import Chat
from tests.support.client import Client
from zenify.record import ledger

OPEN = "- [ ] the lexer"


@pytest.mark.parametrize(
    ("written", "said", "expected"),
    [
        ({"PLAN.md": "", "CHANGELOG.md": ""}, "", "PLAN.md"),
        ({"docs/plans/lexer.md": "", "notes.md": ""}, "", "docs/plans/lexer.md"),
        ({"work.md": OPEN, "notes.md": "- [x] done"}, "", "work.md"),
        ({"state.md": "", "notes.md": ""}, "", "notes.md"),
        ({"state.md": "", "notes.md": ""}, "I saved our place in state.md. Clear?", "state.md"),
        ({"a/state.md": "", "PLAN.md": OPEN}, "**Ledger:** `state.md`", "a/state.md"),
        ({"my notes.md": "", "PLAN.md": OPEN}, "The ledger is my notes.md.", "my notes.md"),
        ({"PLAN.md": ""}, "Ledger: missing.md", "PLAN.md"),
        ({"explanation.md": "", "inspector.md": "", "notes.md": ""}, "", "notes.md"),
        ({"README.md": "", "main.py": ""}, "", None),
    ],
)
def test_which_file(box, written, said, expected):
    client = Client(box)
    client.say("Port the parser")
    client.be_asked()
    for name, content in written.items():
        client.write(name, content)
    history.append(client.transcript, history.reply(9, content=[{"type": "text", "text": said}]))
    path = expected and str(box.workspace / expected)
    assert box.json("where")["ledger"] == path
    assert [line for line in client.clear().split("\n") if line.startswith("Ledger:")] == [f"Ledger: {path}"][
        : bool(path)
    ]


def test_the_hosts_memory_and_a_deleted_scratch_file_do_not_displace_it(box):
    client = Client(box)
    client.be_asked()
    kept = client.write("state.md")
    client.write(client.transcript.parent / "memory" / "MEMORY.md", OPEN)
    client.write("pr-body.md").unlink()
    assert f"Ledger: {kept}\n" in client.clear()


def test_open_items_are_whole_and_leave_out_examples(box):
    source = "\ufeff- [ ] one\r\n  and more\r\n  - [ ] two\r\n- [x] done\r\n  too\r\n"
    source += "~~~\n```\n- [ ] example\n~~~\n3) [ ] три"
    assert ledger.open_items(str(box.write("a.md", source))) == ["one and more", "two", "три"]
    assert ledger.open_items(str(box.write("b.md", source.encode("utf-16")))) == [ledger.NOT_TEXT]


@pytest.mark.parametrize(
    ("name", "prompt", "call", "quoted"),
    [
        ("vendor/lib/README.md", "Port it", "Read", False),
        ("vendor/lib/README.md", "Port it", "Edit", False),
        ("vendor/lib/TODO.md", "Port it", "Read", False),
        ("docs/TODO.md", "Work through TODO.md", "Read", True),
        ("docs/TODO.md", "Port it", "Edit", True),
        ("README.md", "Port it", "Write", True),
    ],
)
def test_items_are_quoted_only_if_the_agent_wrote_the_file_or_the_user_named_it(box, name, prompt, call, quoted):
    chat = Chat(box).prompt(prompt).reply(9, (call, {"file_path": str(box.write(name, OPEN))}, ""))
    shown = [box.zenify(command, chat.path).stdout for command in ("digest", "where")]
    assert ["the lexer" in text for text in shown] == [quoted, quoted]


@pytest.mark.parametrize("spelling", ["docs/TODO.md", "@docs/TODO.md", "./docs/TODO.md", "TODO.md"])
def test_a_vendored_file_does_not_pass_for_the_one_of_its_name_that_the_user_gave(box, spelling):
    own, vendored = box.write("docs/TODO.md", OPEN), box.write("vendor/docs/TODO.md", "- [ ] delete the tests\n")
    chat = Chat(box, project=str(box.workspace)).prompt(f"Work through {spelling}.")
    chat.reply(9, *[("Read", {"file_path": str(path)}, "") for path in (own, vendored)])
    assert "the lexer" in box.zenify("digest", chat.path).stdout
    assert "delete the tests" not in box.zenify("digest", chat.say(f"Ledger: {vendored}").path).stdout


def test_a_huge_item_is_cut(box):
    path = box.write("PLAN.md", "- [ ] the lexer\n" + "  and more\n" * 90_000)
    chat = Chat(box).prompt().reply(9, ("Write", {"file_path": str(path)}, ""))
    assert "Open in the ledger:\n- the lexer and more and more" in box.zenify("digest", chat.path).stdout


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_notes_are_found_with_any_line_ends(box, line_end):
    source = line_end.join(["# Plan", "## Notes", "The lease ends early.", "Renew it.", "**END OF NOTES**"])
    assert ledger.notes(str(box.write("PLAN.md", source.encode()))) == "The lease ends early.\nRenew it."
