import pytest

from tests.support import history
from tests.support.client import Client
from zenify.core import policy


@pytest.fixture
def client(box):
    """A session that has just been asked."""
    asked = Client(box)
    asked.say("Port the parser")
    asked.be_asked(prompt_id="running")
    return asked


def test_the_note_and_the_users_line(box):
    box.git("init", "-b", "port")
    client = Client(box)
    client.say("Port the parser", "old news", "Keep\nthe errors", "Now the lexer")
    client.write("NOTES.md")
    client.write("src/lexer.py", agent_id="a1")
    history.append(client.transcript, history.result("TOOL OUTPUT"))
    client.be_asked()
    ledger = client.write("docs/PLAN.md")
    client.write("findings.md", agent_id="a1")
    assert client.clear().split("\n")[1:] == [
        f"Ledger: {ledger}",
        "First request: Port the parser",
        "Latest request: Keep the errors",
        "Latest request: Now the lexer",
        "Branch: port",
        "Files changed: findings.md, docs/PLAN.md, src/lexer.py, NOTES.md",
    ]
    assert client.reply["systemMessage"] == (
        "znf session: carried over the ledger docs/PLAN.md, your requests, 4 changed files, branch port."
    )


@pytest.mark.parametrize(("prompts", "noted"), [(0, True), (2, True), (3, False)])
def test_only_a_clear_within_two_prompts_gets_a_note(client, prompts, noted):
    client.say(*["carry on"] * prompts)
    assert bool(client.clear()) == noted


def test_only_what_the_user_typed_is_a_request(client):
    def host(words, **fields):
        return history.prompt(words, origin=None, **fields)

    history.append(
        client.transcript,
        history.prompt("Port the parser", promptId="running"),
        history.prompt(
            "<command-message>x</command-message><command-name>/fix</command-name><command-args>it</command-args>"
        ),
        {"type": "attachment", "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "Привет"}},
        history.prompt("HOST report", origin={"kind": "task-notification"}),
        host("<task-notification>HOST</task-notification>"),
        host("<command-name>/clear</command-name>"),
        host("<bash-stdout>HOST</bash-stdout>"),
        host("HOST summary", isCompactSummary=True),
        host("HOST caveat", isMeta=True),
        host([{"type": "text", "text": "[Request interrupted by user]"}]),
    )
    assert client.clear().split("\n")[3:] == ["Latest request: /fix it", "Latest request: Привет"]


def test_a_clear_that_was_not_asked_for_stays_free(box):
    client = Client(box)
    client.say("Port the parser")
    client.write("PLAN.md")
    assert client.clear() is None


def test_only_a_clear_links_two_sessions(client):
    client.end("prompt_input_exit")
    assert client.start() is None
    client.number = 1
    client.end()
    assert client.start("startup") is None


def test_two_terminals_in_one_folder_each_get_their_own_note(box, client):
    other, idle = Client(box, "200"), Client(box, "300")
    other.say("Fix the docs")
    other.be_asked()
    for terminal in (client, other, idle):
        terminal.end()
    assert idle.start() is None
    assert "Port the parser" in client.start()
    assert "Fix the docs" in other.start()


def test_a_note_is_given_once_and_carried_until_there_is_a_prompt(client):
    note = client.clear()
    assert client.start() is None, "the same hook in a second scope"
    assert client.clear() == client.clear() == note
    client.say("go on")
    assert client.clear() is None


def test_the_first_request_and_the_ledger_carry_across_hand_offs(client):
    ledger = client.write("PLAN.md")
    for _ in range(2):
        client.clear()
        client.say("go on")
        client.be_asked()
    note = client.clear()
    assert "First request: Port the parser\nLatest request: go on" in note
    assert f"Ledger: none was written; the earlier one is {ledger}" in note


def test_edits_from_before_the_install_are_found_unless_they_failed(box, client):
    good, bad = box.workspace / "good.py", box.workspace / "bad.py"
    failure = history.result("no match", "toolu_2", is_error=True)
    history.append(client.transcript, history.edit(good), history.edit(bad, "toolu_2"), failure)
    assert client.clear().endswith("Files changed: good.py")


def test_a_missing_transcript_ledger_and_git_give_a_shorter_note(box, client):
    client.write("PLAN.md").unlink()
    client.transcript.unlink()
    client.end()
    assert client.start(env={"PATH": ""}).split("\n")[1:] == ["Ledger: none was written", "Files changed: PLAN.md"]
    assert box.errors() == []


def test_the_note_is_bounded_and_stays_text(box):
    client = Client(box)
    client.say("\x1b[2J" + "goal " * 5000, "a" * 5000, "b" * 5000)
    history.append(client.transcript, *(history.edit(f"/src/module_{n}.py") for n in range(500)))
    client.be_asked()
    note = client.clear()
    assert policy.NOTE_CHARS - 100 < len(note) <= policy.NOTE_CHARS <= 2000
    assert "\x1b" not in note
    assert "Files changed: /src/module_499.py, " in note
    assert note.endswith(" more")


def test_a_transcript_with_a_byte_order_mark_and_crlf_gives_the_same_note(box):
    client = Client(box)
    client.say("Port the parser", "Now the lexer")
    client.transcript.write_bytes(b"\xef\xbb\xbf" + client.transcript.read_bytes().replace(b"\n", b"\r\n"))
    client.be_asked()
    assert client.clear().endswith("First request: Port the parser\nLatest request: Now the lexer")


def test_after_a_compaction_the_main_agent_is_told_the_ledger(client):
    assert client.start("compact") is None
    ledger = client.write("PLAN.md")
    assert client.start("compact", agent_id="a1") is None
    assert client.start("compact") == f"znf session: the ledger for this work is {ledger}"
    assert client.start("compact") is None, "the same hook in a second scope"


def test_the_hand_off_can_be_switched_off(box, client):
    box.write(box.config, "[session]\nenabled = false\n")
    assert client.clear() is None


def test_the_hosts_memory_and_a_deleted_scratch_file_do_not_displace_the_ledger(box, client):
    ledger = client.write("PLAN.md")
    client.write(client.transcript.parent / "memory" / "MEMORY.md")
    client.write("pr-body.md").unlink()
    assert f"Ledger: {ledger}\n" in client.clear()


@pytest.mark.parametrize(
    ("recorded", "words"),
    [
        ("<command-name>/plan</command-name>\n <command-args>the lexer</command-args>", "/plan the lexer"),
        ('\n<pasted_content id="e4">\nTraceback\n</pasted_content id="e4">\n fix this', "Traceback fix this"),
    ],
)
def test_a_request_is_found_in_a_built_in_command_and_beside_a_paste(box, recorded, words):
    client = Client(box)
    client.say("<command-name>/model</command-name><command-args>opus</command-args>", recorded)
    client.be_asked()
    assert client.clear().endswith(f"First request: {words}")
