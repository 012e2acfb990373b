"""What the mod is told to do at a compaction. tests/realclient/test_fold.py has the host's side."""

import random
import re

import pytest

from tests.support import history, realhost
from tests.support.asking import answering, ask, calling, said, use
from tests.support.chat import MODEL, Chat, bash, edit
from tests.support.folding import RECALL
from zenify.core import policy

REQUEST = "Port the parser"
ROWS = [said(REQUEST), calling(use("c1", command="make test"), text="Testing."), answering("c1", isError=True)]


@pytest.fixture
def chat(box):
    return Chat(box).prompt(REQUEST).reply(20_000, bash("ls"))


def fold(box, chat, rows=ROWS, notes="The cause is the tab width.", **fields):
    given = {"trigger": "auto", "why": "budget", "tokens": 121_000, "messages": rows, "notes": notes}
    return ask(box, chat, "fold", **given | {"model": MODEL, "notes_at": 1} | fields)


def handles(rows):
    return [row.get("handle") for row in rows]


def without_notes(box):
    box.write(box.config, "[fold]\nnotes = false\n")


def test_the_record_ends_in_the_notes_and_leaves_out_the_round_that_follows_it(box, chat):
    answer = fold(box, chat)
    assert answer["record"].endswith("The cause is the tab width.\n(End of your notes.)")
    assert (f"» {REQUEST}" in answer["record"], "make test" in answer["record"]) == (True, False)
    assert handles(answer["keep"]) == ["thinking", "h-c1"]
    assert answer["line"] == "znf fold: 121k → 20k in {seconds}s"


def test_the_lines_second_figure_counts_what_the_host_restores(box, chat):
    skill = "Base directory for this skill: /skills/release\n" + "Follow these steps. " * 900
    chat.add(history.prompt(skill, origin=None, isMeta=True))
    assert int(re.search(r"→ (\d+)k", fold(box, chat)["line"])[1]) > 24


@pytest.mark.parametrize(
    ("version", "cause"), [("2.1.358", "the request for notes failed"), ("2.1.326", "cannot ask for notes")]
)
def test_without_the_notes_that_it_should_have_it_is_left_to_the_summary(box, chat, version, cause):
    answer = fold(box, chat.reply(9, edit("/a.py")), notes=" ", version=version)
    assert (list(answer), cause in answer["line"]) == (["line"], True)


@pytest.mark.parametrize(
    ("path", "folds"), [("/work/app/a.py", True), ("/tmp/probe.py", False), ("/work/app/scratch.txt", False)]
)
def test_with_notes_off_a_scratch_file_is_no_progress(box, chat, path, folds):
    without_notes(box)
    assert ("record" in fold(box, chat.reply(9, edit(path)), notes="")) == folds


def test_with_notes_off_a_failed_edit_is_no_progress(box, chat):
    without_notes(box)
    chat.add(history.edit("/work/app/a.py", "e1")).add(history.result("No match", "e1", is_error=True))
    assert "only in tool results" in fold(box, chat, notes="")["line"]


@pytest.mark.parametrize(
    ("words", "folds"), [("Let me read the next file.", False), ("The lexer drops tabs at line {}.", True)]
)
def test_with_notes_off_an_announcement_is_no_finding(box, chat, words, folds):
    without_notes(box)
    for number in range(30):
        chat.say(words.format(number))
    assert ("record" in fold(box, chat, notes="")) == folds


@pytest.mark.parametrize(("requests", "notes", "folds"), [(5, "", False), (5, "Notes.", True), (10, "", True)])
def test_soon_after_a_fold_only_notes_make_another_worth_it(box, chat, requests, notes, folds):
    without_notes(box)
    chat.compact(fold(box, chat)["record"])
    for _ in range(requests):
        chat.reply(9, edit("/work/app/a.py"))
    assert (requests < policy.FOLD_SPACING_REQUESTS) == (requests == 5)
    assert ("record" in fold(box, chat, notes=notes)) == folds


@pytest.mark.parametrize("why", ["cold", "switch", "break"])
def test_a_fold_that_could_wait_is_skipped_if_it_has_no_notes(box, chat, why):
    assert list(fold(box, chat.reply(9, edit("/work/app/a.py")), notes="", why=why)) == ["skip"]


@pytest.mark.parametrize("why", ["manual", "asked"])
def test_just_after_a_resume_nothing_is_folded_without_notes(box, chat, why):
    assert "no notes before the next reply" in fold(box, chat, notes="", model="", notes_at=0, why=why)["line"]


def test_notes_taken_before_a_break_are_used_until_a_reply_has_followed_them(box, chat):
    chat.fold_request("notes", 20_000, notes="Yesterday's findings.")
    answer = fold(box, chat, notes="", why="cold")
    assert "Yesterday's findings." in answer["record"]
    assert "since the cache had expired" in answer["line"]
    assert ask(box, chat, "plan", choice="auto", tokens=90_000)["has_notes"]
    assert "record" not in fold(box, chat.say("More."), notes="", why="cold")


def test_the_users_words_go_to_the_writer_of_the_notes_or_else_to_the_summary(box, chat):
    request = ask(box, chat, "notes", focus="keep the lexer")
    assert "keep the lexer" in request["prompt"]
    assert request["ending"] in request["prompt"]
    chat.fold_request("notes", 20_000, notes="Written without those words.")
    assert "record" not in fold(box, chat, notes="", why="asked", focus="keep the lexer")
    without_notes(box)
    assert "only a summary can take your words" in fold(box, chat, notes="", why="asked", focus="the lexer")["line"]


def test_it_is_left_to_the_summary_if_there_is_nothing_to_recall_from(box, chat):
    earlier = said("This session is being continued from a previous conversation that ran out of context.")
    assert "lost the start" in fold(box, chat, [earlier, *ROWS[1:]])["line"]
    assert "yet to answer" in fold(box, chat, ROWS[:1])["line"]
    chat.path.unlink()
    assert "keeps no transcript" in fold(box, chat)["line"]


def test_a_prompt_that_only_the_live_conversation_has_is_in_the_record(box, chat):
    rows = [ROWS[0], calling(text="Which one?", handle="a"), said("The YAML one, and never push", "b"), *ROWS[1:]]
    assert "» The YAML one, and never push" in fold(box, chat, rows)["record"]


def test_the_running_requests_picture_is_kept_and_a_finished_ones_is_not(box, chat):
    def with_picture(words):
        image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
        chat.prompt([image, {"type": "text", "text": words}])
        return said(words, handle=words[:3])

    rows = [ROWS[0]]
    for words in ("Old: " + "make the header look like this mock-up. " * 9, "New: " + "now the footer, as here. " * 12):
        rows += [with_picture(words.strip()), calling(text="Looking.", handle=f"{words[:3]}!")]
    rows += [said("", "gap"), *ROWS[1:]]
    assert handles(fold(box, chat, rows, in_turn=True)["keep"]) == ["New", "thinking", "h-c1"]
    assert handles(fold(box, chat, rows)["keep"]) == ["thinking", "h-c1"]


def test_every_step_since_the_notes_were_asked_for_outlasts_older_findings(box, chat):
    for number in range(200):
        chat.say(f"Finding {number}: the lexer drops a tab, because the width is read too early.").prompt("And then?")
    asked_at = chat.wait(seconds=5).now.timestamp() * 1000
    for number in range(12):
        chat.reply(9, bash(f"ls step{number}/"))
    box.write(box.config, "[fold]\ndigest_chars = 8000\n")
    record = fold(box, chat, notes_at=int(asked_at))["record"]
    assert len(re.findall(r"step\d+/", record)) == 12


@pytest.mark.parametrize(
    ("tools", "way"), [(["Read"], ""), (["Bash"], "in the shell"), (["Bash", RECALL], f"The tool {RECALL}")]
)
def test_the_record_names_only_a_way_to_recall_that_its_agent_has(box, chat, tools, way):
    history.append(chat.path, {"type": "api-request-shape", "shape": {"tools": [{"name": name} for name in tools]}})
    guide = fold(box, chat)["record"].splitlines()[1]
    assert (way in guide, "recall" in guide) == (True, bool(way))


def test_a_prompt_that_was_just_rewound_is_left_out(box, chat):
    rows = [ROWS[0], calling(text="Shall I go on?", handle=chat.say("Shall I go on?").last)]
    chat.prompt("drop the users table").say("Dropped.")
    assert "users table" not in fold(box, chat, rows)["record"]


def test_a_subagents_brief_stays_whole_beyond_the_budget(box, chat):
    brief = " ".join(f"Rule {number}: keep the error messages." for number in range(600))
    agent = Chat(box, path="s1/subagents/agent-a1.jsonl", isSidechain=True, agentId="a1")
    agent.prompt(brief, origin=None).reply(20_000, bash("ls"))
    assert brief in fold(box, chat, [said(brief), *ROWS[1:]], agent_id="a1")["record"]


def test_an_empty_last_row_is_kept_since_it_carries_what_opens_the_next_turn(box, chat):
    rows = [ROWS[0], calling(handle="thought"), calling(text="Done.", handle="said"), calling(handle="carrier")]
    assert handles(fold(box, chat, rows)["keep"]) == ["said", "carrier"]


def loading():
    rows = [ROWS[0]]
    for number, tool in enumerate(["Bash", "ToolSearch", "Bash", "Bash"]):
        rows += [calling(use(f"c{number}", tool), handle=f"a{number}"), answering(f"c{number}")]
    return rows


def test_a_call_that_loaded_a_tool_is_kept_and_the_host_is_given_no_other_old_row(box, chat):
    answer = fold(box, chat, loading())
    assert handles(answer["keep"]) == ["a1", "h-c1", "a3", "h-c3"]
    assert list(filter(None, handles(answer["restore"]))) == ["h-c1", "h-c3"]


def test_an_older_host_is_given_every_call_whose_result_is_kept(box, chat):
    answer = fold(box, chat, loading(), version="2.1.339")
    assert handles(answer["keep"]) == handles(answer["restore"][-2:]) == ["a3", "h-c3"]


def test_between_turns_the_host_is_given_the_last_round_to_keep_and_no_more_is_kept(box, chat):
    answer = fold(box, chat, loading(), trigger="manual")
    assert handles(answer["keep"]) == handles(answer["restore"][-2:]) == ["a3", "h-c3"]


def test_a_folders_rules_are_restated_once_as_they_last_stood(box, chat):
    def rules(words):
        attachment = {"type": "nested_memory", "path": "/work/app/api/CLAUDE.md", "content": {"content": words}}
        return chat.add({"type": "attachment", "attachment": attachment, "rendered": [{"content": words}]})

    rules("Old rules.").compact()
    rules("New rules.")
    assert fold(box, chat)["restated"] == "New rules."


@pytest.mark.parametrize(("model", "is_kept"), [("claude-sonnet-4-5", True), (MODEL, False)])
def test_the_last_rounds_thinking_is_kept_on_the_models_that_need_it(box, chat, model, is_kept):
    thought = chat.reply(9, content=[{"type": "thinking", "thinking": "Hm."}]).last
    rows = [ROWS[0], calling(handle=thought), calling(use("c1"), handle="call"), answering("c1")]
    assert (thought in handles(fold(box, chat, rows, model=model)["keep"])) == is_kept


def random_rows(chance):
    """A conversation in the host's rows: one for each block of a response, and results in any order."""
    rows = [said(REQUEST)]
    for turn in range(chance.randint(1, 8)):
        calls = [f"c{turn}-{number}" for number in range(chance.choice([0, 1, 1, 3]))]
        for words in chance.sample(["", " \n", "Looking."], chance.randint(0, 3)) + ([] if calls else ["Done."]):
            rows.append(calling(text=words, handle=f"r{len(rows)}"))
        pending = []
        for call in calls:
            rows.append(calling(use(call, chance.choice(["Bash", "ToolSearch", "Read"])), handle=call))
            pending.append(answering(call, chance.choice(["", "ok", "x" * 30_000])))
            if call != calls[-1] and chance.random() < 0.3 and len(pending) > 1:  # a quick call ends before the next
                rows.append(pending.pop(0))
        rows += chance.sample(pending, len(pending)) if calls else [said(f"Go on {turn}", f"p{turn}")]
    return rows


def as_request(rows):
    """As the host sends them: the rows of one response in one message, and their results in the next."""
    messages, awaited = [], set()
    for row in rows:
        blocks = [{"type": "tool_use", "id": call["tool_use_id"]} for call in row["toolUses"]]
        blocks += [{"type": "tool_result", "tool_use_id": got["tool_use_id"]} for got in row.get("toolResults", [])]
        blocks += [] if blocks else [{"type": "text", "text": row["text"]}]
        if row["role"] == "assistant" and awaited and messages[-1]["role"] == "user":
            messages[-2]["content"] += blocks
        elif messages and messages[-1]["role"] == row["role"]:
            messages[-1]["content"] += blocks
        else:
            messages.append({"role": row["role"], "content": blocks})
        awaited = (awaited | {b["id"] for b in blocks if "id" in b}) - {b.get("tool_use_id") for b in blocks}
    return {"messages": messages}


def test_every_fold_of_a_random_conversation_is_one_that_the_api_takes(box, chat):
    for seed in range(150):
        rows = random_rows(random.Random(seed))
        answer, by_handle = fold(box, chat, rows), {row["handle"]: row for row in rows}
        kept = [by_handle[handle] for handle in handles(answer["keep"])]
        assert realhost.fault(as_request([said(answer["record"]), *kept])) == "", seed
        assert kept[-1] is rows[-1], seed
