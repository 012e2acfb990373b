"""All of the context by name, the restarts, and what is recorded of the fixed prefix."""

import json
import statistics
from operator import attrgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import guarded_files, history, machine, realhost, script
from tests.support.chat import Chat, bash, read
from zenify.core import config, tokens
from zenify.core.prices import Prices
from zenify.history import reader, selection
from zenify.history.catalogue import Catalogue
from zenify.host import paths
from zenify.reports.context import at_end
from zenify.reports.cost import carry

NOTE = "znf session: background from before /clear (session 1284c080)."


def thread(chat):
    return reader.read(str(chat.path)).unpack()[0]


def parts(agent_thread):
    found = at_end(agent_thread, top=0)
    assert (sum(found.parts.values()), min(found.parts.values()) >= 0) == (found.final_context, True)
    return found.parts


def attachment(kind, shown_chars=0, **data):
    rendered = {"rendered": [{"content": "x" * (shown_chars - len('[{"content":""}]'))}]} if shown_chars else {}
    return {"type": "attachment", "attachment": {"type": kind, **data}, **rendered}


def says(context, output, *blocks):
    return history.reply(context, content=blocks, usage={"output_tokens": output})


def words(chars):
    return {"type": "text", "text": "x" * chars}


HIDDEN_THINKING = {"type": "thinking", "thinking": "", "signature": "s" * 900}


def test_each_kind_of_text_has_its_name_and_the_rest_is_unexplained(box):
    chat = Chat(box).add(attachment("skill_listing", 2_200)).prompt("p" * 220)
    chat.add(says(10_000, 1_000, HIDDEN_THINKING, words(440)))
    chat.add(attachment("edited_text_file", 660)).add(history.prompt("s" * 880, isMeta=True, sourceToolUseID="t"))
    chat.add(attachment("hook_additional_context", 440, content=["znf meter: big", "o" * 42]))
    chat.add(attachment("hook_success", content="", stdout="never shown"))
    chat.reply(12_000, ("Edit", {"new_string": "x" * 999}, ""), output=500).reply(12_500)
    assert parts(thread(chat)) == {
        "fixed": 8_900,
        "fixed: skill listing": 1_000,
        "thinking": 800,
        "inputs: Edit": 500,
        "skills": 400,
        "host: edited_text_file": 300,
        "replies": 200,
        "other hooks": 150,
        "prompts": 100,
        "zenify": 50,
        "unexplained": 100,
    }
    carried = {part["name"]: part for part in box.json("cost")["parts"]}
    assert (carried["thinking"]["carried_tokens"], carried["inputs: Edit"]["carried_tokens"]) == (1_600, 500)
    assert sum(part["carried_tokens"] for part in carried.values()) == 34_500
    assert sum(part["usd"] for part in carried.values()) == pytest.approx((33_500 * 0.2 + 1_000 * 4) / 1e6)


def test_thinking_that_a_model_drops_at_the_next_prompt_leaves(box):
    chat = Chat(box).add(says(10_000, 5_200, HIDDEN_THINKING, words(440))).prompt("p" * 10).reply(10_202)
    assert parts(thread(chat)) == {"fixed": 10_000, "replies": 200, "prompts": 2, "unexplained": 0}


STEPS = st.tuples(st.integers(0, 60_000), st.integers(0, 9_000), st.integers(0, 30_000), st.sampled_from("prtc"))


@given(st.lists(STEPS, min_size=1, max_size=8))
@settings(max_examples=150)
def test_the_parts_never_exceed_any_context(box, steps):
    chat = Chat(box).reply(9_000)
    for context, output, chars, kind in steps:
        if kind == "t":
            chat.add(says(context, output, HIDDEN_THINKING, words(chars)))
        else:
            chat.reply(context, read("/a", chars), output=output)
        if kind in "pc":
            (chat.prompt if kind == "p" else chat.compact)("p" * chars)
    transcript = reader.read(str(chat.path))
    chat.path.unlink()
    parts(transcript.unpack()[0])
    for request in transcript.unpack()[0].requests:
        moment = selection.Selection(request.time, request.time + 0.5)
        carried = carry.CarryTally(
            selection.History(Catalogue([transcript]), Prices(config.Config()), selection=moment).works
        ).by_part()
        assert sum(part.carried_tokens for part in carried) == request.context
        assert all(part.carried_tokens > 0 for part in carried)


def test_little_of_the_corpus_is_unexplained():
    transcripts = [reader.read(str(path)) for path in machine.corpus().glob("projects/*/*.jsonl")]
    sessions = [parts(thread) for transcript in transcripts for thread in transcript.unpack() if not thread.subagent]
    shares = [session["unexplained"] / sum(session.values()) for session in sessions]
    assert (len(shares) > 40, statistics.median(shares) < 0.1) == (True, True)


def test_a_rewind_takes_out_the_newest_turns_and_keeps_the_oldest(box):
    chat = Chat(box).prompt("p" * 220).reply(10_000, read("/a.py", 22_000)).add(says(20_000, 100, words(220)))
    before = chat.last
    chat.prompt("w" * 2_200).reply(21_100, bash(chars=44_000)).add(says(41_100, 500, words(1_100)))
    chat.prompt("n" * 440, parentUuid=before).reply(20_300)
    assert parts(thread(chat)) == {
        "fixed": 9_900,
        "prompts": 300,
        "inputs: Read": 10,
        "results: Read": 9_990,
        "replies": 100,
        "unexplained": 0,
    }


def test_a_session_that_began_with_the_note(box):
    chat = Chat(box).add(attachment("hook_additional_context", 2_200, content=[NOTE])).prompt().reply(20_000)
    (restart,) = thread(chat).restarts
    assert (restart.kind, restart.place, restart.before, restart.after) == ("handoff", 0, None, 20_000)
    assert (restart.previous, restart.own_tokens) == ("1284c080", 1_000)


def test_a_fold_and_a_compaction_that_ends_the_session(box):
    boundary = {"type": "system", "subtype": "compact_boundary"}
    chat = Chat(box).reply(10_000).reply(120_000, bash(chars=440), output=1)
    chat.add({**boundary, "compactMetadata": {"trigger": "auto", "preTokens": 120_200, "durationMs": 400}})
    chat.add(history.prompt("znf fold:".ljust(2_200), origin=None, rowSource="hook"))
    chat.reply(500, model="<synthetic>").add(history.result("x" * 440, "toolu_s1_0")).reply(11_250)
    assert parts(thread(chat)) == {"fixed": 10_000, "zenify": 1_000, "round kept by a restart": 200, "unexplained": 50}
    report = box.json("cost")
    assert (report["totals"]["requests"], report["context"]["folds"], report["tools"][0]["results"]) == (3, 1, 1)

    chat.add({**boundary, "compactMetadata": {"trigger": "manual"}})
    chat.add(history.prompt("s" * 4_400, isCompactSummary=True))
    told = attrgetter("kind", "place", "seconds", "before", "after", "own_tokens", "summary_tokens", "manual")
    assert [told(restart) for restart in thread(chat).restarts] == [
        ("fold", 2, 0.4, 120_200, 11_250, 1_000, 0, False),
        ("compaction", 3, None, 11_250, None, 0, 2_000, True),
    ]
    assert parts(thread(chat)) == {"fixed": 10_000, "summary": 2_000, "unexplained": 0}


def test_a_skills_description_may_look_like_the_listing(box):
    entries = {"a": "- a: one\n- ab: is no skill", "bare": "- bare", "b": "- b: two - b: again"}
    chat = Chat(box).add(attachment("skill_listing", content="\n".join(entries.values()), names=list(entries)))
    chat.add(attachment("skill_listing", content="- a: shorter", names=["a"])).reply(9_000)
    assert thread(chat).listed_skills == {name: len(entry) + 1 for name, entry in entries.items()}


def test_a_prompt_that_starts_with_a_path_is_no_skill(box):
    assert thread(Chat(box).prompt("/secret/path is slow").reply(9_000)).used_skills == []


def only_thread():
    (path,) = paths.projects_folder().glob("*/*.jsonl")
    return reader.read(str(path)).unpack()[0]


@pytest.mark.since(realhost.PINNED)
def test_the_prefix_is_what_the_real_client_sent(box, host):
    for name in ("called", "typed", "unused"):
        box.write(f".claude/skills/{name}/SKILL.md", f"---\ndescription: {name * 9}\n---\n" + "body " * 400)
    rules = box.write("CLAUDE.md", "rule " * 200 + "end")
    run = host.run([[("Skill", {"skill": "called"})], "x" * 77], prompt="/typed now", allow="Skill")
    found, first = only_thread(), run.requests[0]
    sent = {tool["name"]: tool for tool in first["tools"] if not tool.get("defer_loading")}
    sizes = {name: len(json.dumps(tool, separators=(",", ":"))) for name, tool in sent.items()}
    assert found.loaded_tools == pytest.approx(sizes, rel=0.02, abs=50)
    assert found.listed_skills["unused"] == len(f"- unused: {'unused' * 9}\n")
    assert (found.instruction_files, found.used_skills) == ({str(rules): 1_003}, ["typed", "called"])
    assert ("WebFetch" in found.deferred_tools, [request.said_chars for request in found.requests]) == (True, [0, 77])
    assert [request.skill_chars for request in found.requests] == pytest.approx([2_100, 2_100], abs=100)
    named = parts(found)
    assert named["fixed: tools"] == pytest.approx(realhost.tokens(list(sent.values())), rel=0.1)
    assert named["fixed: system prompt"] == pytest.approx(realhost.tokens(first["system"]), rel=0.15)
    assert "fixed" not in named


def test_the_real_clients_summary_is_a_restart(box, host):
    host.write_settings({"autoCompactWindow": 100_000})
    summary = script.context_of(host, None, f"<summary>{'word ' * 900}</summary>")
    host.run([script.bash("echo 1"), script.context_of(host, 90_000, script.bash("echo 2")), summary, "done"])
    (restart,) = (found := only_thread()).restarts
    assert (restart.kind, restart.after, restart.seconds > 0) == ("compaction", found.requests[-1].context, True)
    assert (restart.before, restart.summary_tokens) == (pytest.approx(90_000, abs=500), pytest.approx(2_000, rel=0.3))


def test_a_denied_image_keeps_its_size(box):
    denial = box.guard(guarded_files.noise(box.workspace / "a.png"))
    chat = Chat(box).reply(9_000).add(history.result(f"Hook error: {denial}", is_error=True)).reply(9_100)
    width, height = map(int, denial.partition("(")[2].partition(",")[0].split("x"))
    assert thread(chat).results[0].denied_image_tokens == tokens.of_image((width, height)) > 0
