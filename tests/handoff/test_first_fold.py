"""The fold's decisions, asked as the mod of release 0.2 asks them."""

from pathlib import Path

import pytest

from tests.support import history
from tests.support.asking import answering, calling, use
from tests.support.chat import Chat, bash, edit
from zenify.core import policy
from zenify.wiring import mod


@pytest.fixture
def chat(box):
    return Chat(box).prompt("Port the parser").reply(20_000, edit("/a.py"))


def fold(box, chat, *rows, **fields):
    asked = {"ask": "compact", "trigger": "auto", "tokens": 121_000, "messages": list(rows) or [calling(text="ok")]}
    return box.hook("fold", box.event("Fold", transcript_path=str(chat.path), **asked | fields))


def test_the_round_that_the_transcript_lacks_is_in_the_digest(box, chat):
    reply = fold(box, chat, calling(use("c1", command="make test")), answering("c1", isError=True))
    assert "· make test → failed [r:c1]" in reply["messages"][0]["text"]
    assert reply["line"] == "znf fold: 121k → 20k"


def test_the_agents_rows_lose_their_handle_and_results_keep_theirs(box, chat):
    rows = [calling(use("c1"), text="Two."), answering("c1"), calling(use("c2")), answering("c2")]
    rows[1], rows[2] = rows[2], rows[1]
    _, calls, *results = fold(box, chat, *rows)["messages"]
    assert calls == {"role": "assistant", "text": "Two.", "toolUses": [use("c1"), use("c2")]}
    assert results == [{"handle": "h-c1"}, {"handle": "h-c2"}]


def test_a_call_too_large_to_keep_goes_with_its_result_and_is_never_shortened(box, chat):
    large = use("c1", "Write", file_path="/b.py", content="x" * policy.KEPT_ROUND_CHARS)
    _, notice, calls, result = fold(box, chat, calling(large, use("c2")), answering("c1"), answering("c2"))["messages"]
    assert "Write call was made, and is left out for its size; its result is [r:c1]" in notice["text"]
    assert (calls["toolUses"], result) == ([use("c2")], {"handle": "h-c2"})


def test_what_was_attached_to_a_cut_result_follows_it(box, chat):
    attached = [{"role": "system", "content": "The user sent a new message: stop"}]
    *_, cut, last = fold(box, chat, calling(use("c1")), answering("c1", "x" * 90_000), unanswered=attached)["messages"]
    assert len(cut["toolResults"][0]["text"]) <= policy.KEPT_ROUND_CHARS
    assert last["text"] == attached[0]["content"]


def test_a_few_images_stay_and_a_pdf_does_not(box, chat):
    uses = [use(f"c{n}", "Read", file_path="/a.png") for n in range(4)] + [use("c4", "Read", file_path="/a.pdf")]
    results = [answering(f"c{n}", "", result={"type": "image"}) for n in range(4)] + [answering("c4")]
    kept = fold(box, chat, calling(*uses), *results)["messages"][2:]
    assert ["handle" in row for row in kept] == [True, True, True, False, False]
    assert all("Make the call again" in row["toolResults"][0]["text"] for row in kept[3:])


@pytest.mark.parametrize(("chars", "folds"), [(policy.FOLD_SAID_CHARS, True), (policy.FOLD_SAID_CHARS - 1, False)])
def test_an_agent_that_changed_nothing_must_have_said_something_since_the_last_restart(box, chat, chars, folds):
    chat.compact().reply(9, bash()).say("x" * chars)
    assert ("messages" in fold(box, chat, calling(text="x" * chars), trigger="manual")) == folds


@pytest.mark.parametrize(("requests", "folds"), [(10, True), (9, False)])
def test_a_fold_soon_after_another_gives_way_to_the_summary(box, chat, requests, folds):
    chat.add({"type": "system", "subtype": "compact_boundary"})
    chat.add(history.prompt("znf fold: the record", origin=None, rowSource="hook"))
    for _ in range(requests):
        chat.reply(9, edit("/a.py"))
    reply = fold(box, chat, calling(use("c1")), answering("c1"))
    assert ("messages" in reply, "under 10 requests ago" in reply["line"]) == (folds, not folds)


def test_instructions_and_a_session_without_a_transcript_get_the_summary(box, chat):
    assert fold(box, chat, instructions="keep the lexer") == {}
    chat.path.unlink()
    assert "keeps no transcript" in fold(box, chat)["line"]


@pytest.mark.parametrize("rows", [[], [{"role": "tool", "text": ""}], [calling({"id": "c1"})], [7]])
def test_an_unknown_shape_is_logged_and_left_to_the_host(box, chat, rows):
    event = box.event("Fold", transcript_path=str(chat.path), ask="compact", messages=rows)
    assert box.hook("fold", event, may_log=True) is None
    assert "the mod was given" in box.errors()[0]


@pytest.mark.parametrize(("tokens", "folds"), [(80_001, True), (80_000, False)])
def test_a_cold_cache_is_folded_over_80k(box, chat, tokens, folds):
    box.zenify("install", "--auto")
    box.write(mod.folder() / mod.RELAY, (Path(__file__).parents[1] / "stored/fold-v1/register.js").read_text())
    assert fold(box, chat, ask="cold", tokens=tokens) == {"fold": folds}
    assert fold(box, chat.compact(), ask="cold", tokens=tokens) == {"fold": False}, "it would get a summary"
