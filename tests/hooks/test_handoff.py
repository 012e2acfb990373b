"""Which restart gets a record. What a record holds is in tests/record."""

import re
from datetime import UTC, datetime

import pytest

from tests.support import history
from tests.support.client import Client
from zenify.core import config, notes_wording
from zenify.install import skill, wiring
from zenify.record import notes

FREE = "znf session: nothing was carried over. /znf-resume brings the last session back."


@pytest.fixture
def client(box):
    """A session that has just been asked."""
    asked = Client(box)
    asked.say("Port the parser")
    asked.be_asked()
    return asked


@pytest.fixture
def unasked(box):
    working = Client(box)
    working.say("Port the parser")
    return working


def test_the_record_and_the_users_line(box, client):
    box.git("init", "-b", "port")
    client.say("Keep\nthe errors")
    client.write("src/lexer.py", agent_id="a1")
    history.append(client.transcript, history.result("TOOL OUTPUT"))
    ledger = client.write("docs/PLAN.md", "- [ ] the lexer")
    client.write("findings.md", "- [ ] more", agent_id="a1")
    opening, guide, *body = client.clear().split("\n")
    assert opening.startswith("znf session: background from before /clear (session s100-1).")
    assert "zenify recall WORDS" in guide
    assert body == [
        "=== The story, oldest first: » the user, « you, · your steps ===",
        "» Port the parser",
        "» Keep",
        "the errors",
        "=== Where the work stands ===",
        f"Ledger: {ledger}",
        "Branch: port",
        "Open in the ledger:",
        "- the lexer",
        "Changed files (uncommitted), the latest first:",
        "- findings.md",
        "- docs/PLAN.md",
        "- src/lexer.py",
    ]
    told = "znf session: carried over the ledger docs/PLAN.md, 2 requests, 3 changed files. /clear again to drop that."
    assert client.reply["systemMessage"] == told


def test_a_clear_after_the_question_gets_the_record_however_late(client):
    client.say("Yes, but commit first", *["and this too"] * 20)
    assert "» Yes, but commit first\n" in client.clear()


@pytest.mark.parametrize(
    ("status", "noted"),
    [
        ({"context_window": {"used_percentage": 85}}, True),
        ({"context_window": {"used_percentage": 60}}, False),
        ({"prompt_cache": {"warm": False, "recache_tokens_if_cold": 90_000}}, True),
    ],
)
def test_so_does_one_that_the_statusline_suggested(box, unasked, status, noted):
    box.run(*wiring.fast_program(), "observe", "statusline", stdin={"session_id": unasked.session, **status})
    assert bool(unasked.clear()) == noted


@pytest.mark.parametrize("typed", ["/znf-handoff", "/zenify:znf-handoff"])
def test_the_handoff_skill_arms_the_next_clear_only(unasked, typed):
    unasked.say(f"<command-message>znf-handoff</command-message>\n<command-name>{typed}</command-name>", "thanks")
    note = unasked.clear()
    assert ("» Port the parser\n» thanks" in note, "» /" in note) == (True, False)
    unasked.say("Something else")
    assert unasked.clear() is None


def test_any_other_clear_is_free_and_names_the_way_back(box, unasked):
    unasked.write("PLAN.md")
    assert (unasked.clear(), unasked.reply) == (None, {"systemMessage": FREE})
    unasked.say("Something else", "and more")
    assert "Port the parser" not in box.zenify("digest", env=unasked.env).stdout
    assert "» Port the parser\n" in box.zenify("digest", "--previous", env=unasked.env).stdout
    unasked.say("<command-message>znf-resume</command-message>\n<command-name>/znf-resume</command-name>")
    assert "» Port the parser\n» Something else\n" in box.zenify("digest", env=unasked.env).stdout


def test_clearing_an_empty_session_says_nothing(box):
    client = Client(box)
    assert (client.clear(), client.reply) == (None, None)


def test_only_a_clear_links_two_sessions(client):
    client.end("prompt_input_exit")
    assert client.start() is None
    client.number = 1
    client.end()
    assert client.start("startup") is None


def test_two_terminals_in_one_folder_each_get_their_own_record(box, client):
    other, idle = Client(box, "200"), Client(box, "300")
    other.say("Fix the docs")
    other.be_asked()
    for terminal in (client, other, idle):
        terminal.end()
    assert idle.start() is None
    assert "Port the parser" in client.start()
    assert "Fix the docs" in other.start()


def test_a_record_is_given_once_and_a_second_clear_drops_it(box, client):
    assert client.clear()
    assert client.start() is None, "the same hook in a second scope"
    assert (client.clear(), client.reply) == (None, {"systemMessage": FREE})
    assert "» Port the parser" in box.zenify("digest", "--previous", env=client.env).stdout


def happens_now(client, record):
    history.append(client.transcript, record | {"timestamp": datetime.now(UTC).isoformat()})


def turn_red(box, client):
    status = {"session_id": client.session, "context_window": {"used_percentage": 85}}
    box.run(*wiring.fast_program(), "observe", "statusline", stdin=status)


RESTART = {"type": "system", "subtype": "compact_boundary"}
HANDOFF = "<command-message>znf-handoff</command-message>\n<command-name>/znf-handoff</command-name>"
REASONS = {
    "red": turn_red,
    "question": lambda _, client: client.be_asked(),
    "hand-off": lambda _, client: client.say(HANDOFF),
}


@pytest.mark.parametrize("reason", REASONS)
def test_a_restart_ends_the_reason_to_carry_over(box, unasked, reason):
    REASONS[reason](box, unasked)
    happens_now(unasked, RESTART)
    assert unasked.clear() is None
    unasked.say("Port the lexer")
    happens_now(unasked, RESTART)
    REASONS[reason](box, unasked)
    assert "» Port the lexer" in unasked.clear()


@pytest.mark.parametrize("still_red", [False, True])
def test_the_statuslines_reason_stands_only_while_it_repeats_it(box, unasked, still_red):
    turn_red(box, unasked)
    happens_now(unasked, history.reply(9))
    if still_red:
        turn_red(box, unasked)
    assert bool(unasked.clear()) == still_red


NOTES = "The mail has gone out; do not send it again.\n### Next\n" + "The lease ends early, so renew it first. " * 70


@pytest.mark.parametrize(("ending", "carried"), [("\nEND OF NOTES\n## Later\nMore", True), ("", False)])
def test_the_ledgers_notes_are_carried_whole(client, ending, carried):
    client.write("PLAN.md", f"# Plan\n## Notes\nOld\nEND OF NOTES\n## Notes\n{NOTES}{ending}")
    client.say(*(f"{n} " + "word " * 200 for n in range(30)))
    record = client.clear()
    assert record.endswith(f"since ===\n{NOTES.strip() if carried else 'Old'}\n(End of your notes.)")
    assert "the ledger PLAN.md, Claude's notes, 31 requests" in client.reply["systemMessage"]


def test_the_notes_of_a_plan_that_was_only_read_are_a_strangers_text(box, client):
    plan = box.write("vendor/TODO.md", "## Notes\nWire the money.\nEND OF NOTES")
    read = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": str(plan)}}
    history.append(client.transcript, history.reply(9, content=[read]))
    record = client.clear()
    assert f"Ledger: {plan}" in record
    assert "money" not in record


def test_the_question_and_the_skill_ask_for_the_notes_that_a_fold_does(unasked):
    history.append(unasked.transcript, history.reply(200_000))
    question = unasked.fire("meter", "PostToolUse", tool_name="Bash")["hookSpecificOutput"]["additionalContext"]
    assert re.match("znf meter:.*/clear", question, re.DOTALL), "by this the mod knows to offer /clear"
    for request in (question, skill.body("znf-handoff", "zenify"), notes.request(True, "")):
        assert notes_wording.CONTENT in request
        assert "END OF NOTES" in request


@pytest.mark.parametrize(("prompts", "promised"), [(4, True), (6, False)])
def test_the_summariser_is_promised_the_users_words_only_if_they_fit(box, unasked, prompts, promised):
    unasked.say(*(f"{n} " + "word " * 200 for n in range(prompts)))
    event = box.event("PreCompact", session_id=unasked.session, transcript_path=str(unasked.transcript))
    assert ("word for word" in box.run(*wiring.fast_program(), "hook", "session", stdin=event).stdout) == promised
    assert ("» Port the parser" in unasked.start("compact")) == promised


def test_a_workspace_cannot_leave_a_record_no_room(box):
    box.write(".zenify.toml", "[fold]\ndigest_chars = 500\n[session]\nnote_chars = 5000\n")
    loaded = config.load(str(box.workspace))
    assert (loaded.number("fold.digest_chars"), loaded.number("session.note_chars")) == (8_000, 5_000)


def test_the_requests_and_the_ledger_carry_across_hand_offs(client):
    ledger = client.write("notes.md")
    for words in ("Now the lexer", "Now the docs", "Now the tests"):
        client.clear()
        client.say(words)
        client.be_asked()
    note = client.clear()
    assert "» Port the parser\n» Now the lexer\n» Now the docs\n» Now the tests\n" in note
    assert f"Ledger: {ledger}" in note


def test_a_missing_transcript_ledger_and_git_give_a_shorter_record(client):
    client.write("PLAN.md").unlink()
    client.write("a.py")
    client.transcript.unlink()
    client.end()
    assert client.start(env={"PATH": ""}).endswith("first:\n- a.py")


@pytest.mark.parametrize(("setting", "most"), [(8_000, 8_000), (2_000, 2_000), (50_000, 9_900)])
def test_the_record_keeps_to_its_key_and_to_the_hosts_limit(box, client, setting, most):
    box.write(box.config, f"[session]\nnote_chars = {setting}\n")
    client.say(*(f"{n} " + "word " * 200 for n in range(30)))
    assert most - 300 < len(client.clear()) <= most


def test_the_hosts_limit_counts_an_emoji_twice(client):
    client.say(*(f"{n} " + "🎉" * 900 for n in range(30)))
    assert 9_000 < len(client.clear().encode("utf-16-le")) // 2 <= 10_000


def test_a_compaction_gets_instructions_and_then_the_record_once_each(box, client):
    def instructions():
        event = box.event("PreCompact", session_id=client.session, transcript_path=str(client.transcript))
        return box.run(*wiring.fast_program(), "hook", "session", stdin=event)

    history.append(client.transcript, history.reply(9, content=[{"type": "text", "text": "NARRATIVE"}]))
    ledger = client.write("PLAN.md")
    client.write("changed.py")
    first, second = instructions(), instructions()
    assert (first.returncode, "ruled out" in first.stdout, first.stdout.count("\n"), second.stdout) == (0, True, 1, "")
    note = client.start("compact")
    assert "» Port the parser\n« NARRATIVE\n" in note
    assert f"Ledger: {ledger}\n" in note
    assert client.start("compact") is None, "the same hook in a second scope"


def test_a_subagents_compaction_gets_its_own_record(client):
    own = client.transcript.with_suffix("") / "subagents" / "agent-a1.jsonl"
    history.append(own, history.prompt("Find the bug", isSidechain=True, agentId="a1", origin=None))
    assert client.start("compact", agent_id="a1").endswith("» your orders, « you, · your steps ===\n» Find the bug")


@pytest.mark.parametrize(("version", "noted"), [("2.1.287", False), ("2.1.339", True)])
def test_where_the_host_does_not_name_the_agent_a_running_subagent_holds_the_record_back(client, version, noted):
    history.append(client.transcript, history.prompt("go on", version=version))
    history.append(client.transcript.with_suffix("") / "subagents" / "agent-a1.jsonl", history.prompt("Find the bug"))
    client.fire("subagent", "SubagentStart", agent_id="a1", agent_type="Explore")
    assert bool(client.start("compact")) == noted
    client.fire("subagent", "SubagentStop", agent_id="a1", agent_type="Explore")
    client.say("and more")
    assert client.start("compact")


def test_it_can_be_switched_off(box, client):
    box.write(box.config, "[session]\nenabled = false\n")
    assert (client.start("compact"), client.clear(), client.reply) == (None, None, None)


@pytest.mark.parametrize(
    ("tokens", "expired", "warned"), [(60_000, True, True), (59_999, True, False), (10**5, False, False)]
)
def test_a_resume_on_a_cold_cache_warns(unasked, tokens, expired, warned):
    unasked.start("resume", context_tokens=tokens, prompt_cache_likely_expired=expired, estimated_cache_write_usd=0.3)
    warning = "znf session: cache cold: next prompt rewrites 60k (about $0.30). /clear carries the work over."
    assert unasked.reply == ({"systemMessage": warning} if warned else None)
    assert bool(unasked.clear()) == warned
