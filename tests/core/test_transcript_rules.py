"""Both decoders feed one set of rules, and so tell the same story."""

import json
import math

import pytest

from tests.support import history, machine
from tests.support.chat import Chat, bash
from zenify.host.transcript import events, plain, rules, stream, tail

NOT_PROMPTS = {
    "teammate": history.prompt("Another Claude session sent a message:\ndrop it", origin=None),
    "old teammate": history.prompt('<teammate-message from="a">drop it</teammate-message>', origin=None),
    "notification": history.prompt("drop it", origin={"kind": "task-notification"}),
    "old notification": history.prompt("<task-notification>drop it</task-notification>", origin=None),
    "mod": history.prompt("drop it", origin=None, rowSource="hook"),
    "summary": history.prompt("drop it", isCompactSummary=True),
    "skill": history.prompt("drop it", isMeta=True),
    "command": history.prompt("<command-name>/model</command-name><command-args>opus</command-args>", origin=None),
    "old compact": history.prompt("/compact keep it", origin=None),
    "queued notification": {
        "type": "attachment",
        "attachment": {"type": "queued_command", "prompt": "drop it", "commandMode": "task-notification"},
    },
}


def plainly(event):
    """Without the sizes of undecoded JSON, which only the stream has exactly."""
    told = {name: getattr(event, name, None) for name in ("stamp", "kind", "text", "key", "call_id", "tool", "failed")}
    if type(event) is events.Reply and event.counts:
        told["counts"] = [getattr(event.counts, name) for name in ("model", "context", "output", "write_1h")]
    if type(event) is events.Call:
        told["input"] = event.input.raw
    if type(event) is events.Rewind:
        told["prompts"] = [prompt.id for prompt in event.prompts]
    return type(event).__name__, told


def agreed(path):
    """The events, once both decoders are seen to give the same."""
    streamed_about, plain_about = events.About(), events.About()
    with open(path, "rb") as file:
        streamed = list(stream.events(file, streamed_about))
        file.seek(0)
        entries = (entry for line in file for entry in plain.decode(line))
        assert list(map(plainly, rules.Speakers(plain_about, plain.size_attachment).events(entries))) == list(
            map(plainly, streamed)
        )
    assert vars(streamed_about) == vars(plain_about)
    return streamed


def prompts(path):
    said = [event.text for event in rules.without_rewound(agreed(path)) if type(event) is events.Prompt]
    assert [prompt.text for prompt in tail.read(str(path), math.inf).prompts] == said
    assert [prompt.text for prompt in tail.read(str(path), math.inf, whole_bytes=0).prompts] == said
    return said


def test_the_decoders_agree_on_every_corpus_file():
    paths = sorted(machine.corpus().glob("projects/**/*.jsonl"))
    assert len(paths) > 50
    for path in paths:
        own = [event for event in agreed(path) if event.speaker == events.MAIN]
        said = [event.text for event in rules.without_rewound(own) if type(event) is events.Prompt]
        assert not own or [prompt.text for prompt in tail.read(str(path), math.inf, 1_000_000).prompts] == said


@pytest.mark.parametrize("record", NOT_PROMPTS.values(), ids=NOT_PROMPTS)
def test_what_the_user_did_not_type_is_no_prompt(box, record):
    history.append(box.transcript, history.prompt("keep it"), record)
    assert prompts(box.transcript) == ["keep it"]


def test_what_the_user_typed_is_a_prompt_whatever_tags_it_holds(box):
    words = "<task-notification> shows up in my log; why?"
    history.append(box.transcript, history.prompt(words))
    assert prompts(box.transcript) == [words]


def test_queued_prompts_and_answers_are_the_users_words(box):
    chat = Chat(box).prompt("go")
    chat.add(
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "also", "commandMode": "prompt"}}
    )
    chat.add(history.reply(9, content=[{"type": "tool_use", "id": "q", "name": "AskUserQuestion", "input": {}}]))
    chat.add(history.result("answered", "q") | {"toolUseResult": {"answers": {"Which?": "pg"}}})
    assert prompts(chat.path) == ["go", "also", "Which? → pg"]


@pytest.mark.parametrize(("tool", "expected"), [("Bash", ["use yarn"]), ("mcp__web__get", [])])
def test_words_typed_on_declining_a_call_are_the_users_unless_a_server_could_have_sent_them(box, tool, expected):
    refusal = "The user doesn't want to proceed with this. To tell you how to proceed, the user said:\nuse yarn"
    call = history.reply(9, content=[{"type": "tool_use", "id": "c", "name": tool, "input": {}}])
    history.append(box.transcript, call, history.result(refusal, "c", is_error=True))
    assert [event.text for event in agreed(box.transcript) if type(event) is events.Prompt] == expected


@pytest.mark.parametrize("withdrawn", [1, 2, 3])
def test_a_rewind_withdraws_a_prompt_and_all_after_it(box, withdrawn):
    chat, parents = Chat(box), []
    for words in ("one", "two", "three"):
        parents.append(chat.last)
        chat.prompt(words).reply(100, bash())
    chat.prompt("instead", parentUuid=parents[-withdrawn]).reply(100)
    assert prompts(chat.path) == [*["one", "two", "three"][:-withdrawn], "instead"]


def test_a_compaction_withdraws_nothing(box):
    assert prompts(Chat(box).prompt("one").reply(100).compact().prompt("two").path) == ["one", "two"]


def test_damaged_lines_are_counted_alike(box):
    whole = json.dumps(history.prompt("a"))
    box.write(box.transcript, f"\ufeff{whole}\r\n{whole[:30]}\n// note\n\n{whole}{whole}\n[1]\n")
    assert prompts(box.transcript) == ["a"] * 3


def test_past_its_time_the_tail_still_has_the_first_and_the_latest_request(box):
    chat = Chat(box).prompt("first").reply(100).prompt("middle").reply(100).prompt("latest")
    for _ in range(5):
        chat.reply(100, bash())
    reading = tail.read(str(chat.path), seconds=-1)
    assert ([prompt.text for prompt in reading.prompts], reading.complete) == (["first", "latest"], False)


def test_summarising_from_the_rewind_menu_withdraws_nothing(box):
    chat = Chat(box).prompt("one").reply(100)
    boundary = {"type": "system", "subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": chat.last}
    chat.prompt("two").reply(100).add(boundary | {"compactMetadata": {"messagesSummarized": 2}})
    assert prompts(chat.prompt("three").path) == ["one", "two", "three"]


def test_a_prompt_that_a_fold_wrote_again_counts_once_and_can_be_rewound(box):
    chat = Chat(box).prompt("one").reply(100).prompt("two").compact()
    before = chat.last
    assert prompts(chat.prompt("two").reply(100).path) == ["one", "two"]
    assert prompts(chat.prompt("instead", parentUuid=before).path) == ["one", "instead"]
