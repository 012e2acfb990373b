"""The sizes at which the mod is told to act, and `/znf`. tests/realclient/test_budget.py has the host's side."""

import json

import pytest

from tests.support import history
from tests.support.asking import answering, ask, calling, said, use
from tests.support.chat import Chat, bash
from zenify.auto import stored, survey
from zenify.core.store import Store
from zenify.install import mod


def started(box, prefix=30_000, name="s1"):
    return Chat(box, name).prompt("Port the parser").reply(prefix, bash("echo EARLY"))


@pytest.fixture
def chat(box):
    box.zenify("auto", "on")
    return started(box)


def plan(box, chat, **fields):
    return ask(box, chat, "plan", **fields)


def typed(box, chat, words, **fields):
    return ask(box, chat, "command", words=words, **{"tokens": 90_000} | fields)


def test_by_cost_a_larger_prefix_or_a_dearer_write_gives_a_later_fold(box, chat):
    usual = plan(box, chat)["fold_at"]
    assert 115_000 < usual < plan(box, chat, hour=True)["fold_at"] < 180_000
    assert plan(box, started(box, 124_000, "s2"))["fold_at"] > usual + 94_000
    assert plan(box, chat, start=57_000)["fold_at"] > usual + 20_000
    assert plan(box, chat, model="a-model-with-no-price")["fold_at"] == usual


def test_by_cost_it_folds_at_a_break_before_the_budget_and_mid_turn_only_well_past_it(box, chat):
    answer, budget = plan(box, chat), Store("s1").session().budget
    assert answer["break_at"] == int(budget * 0.85)
    assert answer["fold_at"] == int(budget * 1.25)


@pytest.mark.parametrize("pace", [{"growth": 46_000}, {"catch_up": 50_000}])
def test_a_chosen_budget_is_raised_for_an_agent_that_it_leaves_no_room(box, chat, pace):
    box.zenify("auto", "on", "--budget", "80k")
    assert plan(box, chat)["fold_at"] == 80_000
    answer = plan(box, chat, tokens=75_000, **pace)
    assert answer["break_at"] > 100_000
    assert "raised from 80k" in answer["line"]


def test_an_agent_that_is_slower_than_the_defaults_is_given_them(box, chat):
    assert plan(box, chat, growth=10, catch_up=10) == plan(box, chat)


def test_a_long_first_prompt_is_no_part_of_the_prefix(box, chat):
    pasted = Chat(box, "s2").prompt("Read this log. " + "An ordinary line of it. " * 6_000).reply(75_000, bash())
    assert plan(box, pasted)["fold_at"] < plan(box, started(box, 75_000, "s3"))["fold_at"] - 30_000


def test_the_notes_are_asked_for_at_the_budget_and_awaited_a_tenth_past_it(box, chat):
    box.zenify("auto", "on", "--budget", "200k")
    answer = plan(box, chat)
    assert [answer[key] for key in ("notes_at", "fold_at", "wait_at")] == [200_000, 200_000, 220_000]
    assert answer["break_at"] == 170_000
    assert "line" not in answer
    assert (Store("s1").session().budget, 50_000 < answer["cold_at"] < 90_000) == (200_000, True)


def test_the_narrowest_choice_counts(box, chat):
    box.zenify("auto", "on", "--budget", "200k")
    box.write(".claude/settings.json", '{"autoCompactWindow": 333000}')
    assert "Budget: 300k, set by your autoCompactWindow" in typed(box, chat, "", ceiling=300_000)["text"]
    box.write(".zenify.toml", '[fold]\nbudget = "150k"\n')
    assert plan(box, chat)["fold_at"] == 150_000
    assert "Budget: 400k, set by /znf budget" in typed(box, chat, "budget 400K")["text"]
    assert (plan(box, chat)["fold_at"], plan(box, started(box, name="s2"))["fold_at"]) == (400_000, 150_000)


def test_a_budget_with_too_little_room_is_raised_with_a_line(box, chat):
    box.zenify("auto", "on", "--budget", "120k")
    answer = plan(box, started(box, 91_000, "s2"), tokens=110_000)
    assert (answer["fold_at"] > 150_000, "raised from 120k" in answer["line"]) == (True, True)


def test_at_the_end_of_a_small_window_the_host_compacts_and_the_notes_come_in_time(box, chat):
    box.zenify("auto", "on", "--budget", "300k")
    answer = plan(box, chat, ceiling=167_000)
    assert ("fold_at" in answer, 150_000 < answer["notes_at"] < 160_000) == (False, True)
    assert answer["skip_below"] < 167_000


def test_where_the_variables_are_denied_only_the_notes_are_planned_for_the_hosts_own_limit(box, chat):
    answer = plan(box, chat, is_denied=True, ceiling=367_000)
    assert "fold_at" not in answer
    assert 330_000 < answer["notes_at"] < 367_000


def test_a_size_that_the_responses_do_not_give_comes_from_the_transcript(box, chat):
    chat.reply(71_000)
    assert plan(box, chat, tokens=142_000, is_estimated=True)["tokens"] == 71_000


def test_a_subagent_on_another_model_is_taken_to_have_a_small_window(box, chat):
    box.zenify("auto", "on", "--budget", "300k")
    own = {"agent_id": "a1", "first": 9_000, "tokens": 70_000}
    assert plan(box, chat, model="claude-opus-5-6", **own)["fold_at"] == 300_000
    other = plan(box, chat, model="claude-haiku-4-5", **own)
    assert (other["notes_at"] < 167_000, "cold_at" in other, Store("s1").session().budget) == (True, False, 0)


@pytest.mark.parametrize("fields", [{"never_compacts": True}, {"choice": "hold"}, {"gets_events": False}])
def test_nothing_is_folded_by_itself_when_switched_off_held_or_sent_no_events(box, chat, fields):
    assert not {"notes_at", "fold_at", "cold_at"} & set(plan(box, chat, **fields))


def test_notes_need_the_key_and_a_host_that_has_them_and_a_cold_fold_needs_its_key(box, chat):
    assert [plan(box, chat, version=version)["takes_notes"] for version in ("2.1.338", "2.1.339")] == [False, True]
    box.write(box.config, "[fold]\nnotes = false\ncold_cache = false\n")
    assert not plan(box, chat)["takes_notes"]
    assert "cold_at" not in plan(box, chat)


def test_renewals_stop_at_a_share_of_the_rewrite_that_they_spare_and_need_their_key(box, chat):
    answer = plan(box, chat)  # a write costs 24 reads more than a read
    assert (answer["idle_renewals"], answer["waiting_renewals"]) == (7, 24)
    assert answer["renewal"].startswith("znf warm:")
    box.write(box.config, "[fold]\nkeep_warm = false\n")
    assert "renewal" not in plan(box, chat)


def test_a_new_session_defers_the_tools_that_are_not_in_regular_use(box, chat):
    new = Chat(box, "new")
    started(box, name="s2").reply(9, ("Workflow", {}, "ok"))
    assert plan(box, new)["deferred"] == ["Workflow", "ScheduleWakeup", "ReportFindings", "ListAgents"]
    started(box, name="s3").reply(9, ("Workflow", {}, "ok"))
    assert plan(box, new)["deferred"] == ["ScheduleWakeup", "ReportFindings", "ListAgents"]
    box.write(box.config, "[fold]\nlight_start = false\n")
    assert "deferred" not in plan(box, new)


def test_a_resumed_session_keeps_its_tools_where_they_were(box, chat):
    tools = [{"name": name} for name in ("Bash", "Workflow", "ListAgents")]
    history.append(chat.path, {"type": "api-request-shape", "shape": {"tools": tools}})
    box.zenify("auto", "off")
    assert plan(box, chat)["deferred"] == ["ScheduleWakeup", "ReportFindings"]


def test_turning_auto_off_withdraws_the_budget_and_the_tool(box, chat):
    assert stored.path() in plan(box, chat)["watch"]
    box.zenify("auto", "off")
    answer = plan(box, chat)
    assert (answer["acts"], Store("s1").session().budget) == (False, 0)
    assert not {"tool", "renewal"} & set(answer)
    assert "since auto is off" in typed(box, chat, "")["text"]
    typed(box, chat, "budget 150k")
    assert (plan(box, chat)["fold_at"], survey.chosen()) == (150_000, None)


def test_the_plugins_copy_yields_to_an_installed_mod_and_draws_only_where_there_is_no_statusline(box, chat):
    answer = plan(box, chat, in_plugin=True)
    assert (answer["yields"], answer["draws"], "fold_at" in answer) == (True, True, False)
    box.write(box.settings, json.dumps({"statusLine": {"type": "command", "command": "echo mine"}}))
    assert (plan(box, chat, in_plugin=True)["draws"], plan(box, chat)["draws"]) == (False, False)


def test_znf_alone_gives_the_budget_its_reason_and_the_commands(box, chat):
    lines = typed(box, chat, "")["text"].splitlines()
    assert "the cheapest for a session that starts at 30k, at the prices of claude-opus-5-6. The context" in lines[0]
    assert [line.split()[1] for line in lines[-7:]] == ["show", "fold", "hold", "budget", "undo", "on", "off"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("flod", "There is no /znf flod"),
        ("hold now", "There is no /znf hold now"),
        ("budget", "To change it"),
        ("budget lots", "or a number of tokens"),
        ("budget 20k", "the smallest is"),
        ("budget 0", "the smallest is"),
        ("budget 2000k", "the largest is"),
        ("undo", "no fold to undo"),
        ("show", "no record yet"),
    ],
)
def test_a_command_that_cannot_be_done_gets_one_line_and_changes_nothing(box, chat, words, cause):
    answer = typed(box, chat, words)
    assert (list(answer), cause in answer["text"], "\n" in answer["text"]) == (["text"], True, False)


def test_a_hold_lasts_until_a_budget_is_given_or_auto_is_switched(box, chat):
    for ending in ("budget auto", "on"):
        assert typed(box, chat, "hold")["replan"]
        assert plan(box, chat)["is_held"]
        assert typed(box, chat, "fold")["why"] == "asked"
        typed(box, chat, ending)
        assert "fold_at" in plan(box, chat)


def test_on_and_off_switch_auto_for_every_session(box, chat):
    typed(box, chat, "off")
    assert survey.chosen() is None
    typed(box, chat, "on 200k")
    assert survey.chosen() == (200_000, True)


@pytest.mark.parametrize(("chosen", "noun"), [("hold", "hold"), ("budget 200k", "budget")])
def test_switching_auto_says_that_it_ends_the_sessions_own_choice(box, chat, chosen, noun):
    typed(box, chat, chosen)
    assert typed(box, chat, "on")["text"].startswith(f"This session's own {noun} has ended.\nAuto is on")


def test_znf_off_keeps_znf(box, chat):
    typed(box, chat, "off")
    assert mod.is_installed()


def test_the_words_after_znf_fold_are_its_focus(box, chat):
    assert typed(box, chat, "fold keep the Lexer")["focus"] == "keep the Lexer"


def test_a_window_from_before_the_host_could_fold_is_named_as_the_cap(box):
    Chat(box, "old", version="2.1.213").prompt().reply(30_000)
    box.zenify("config", "set", "fold.budget", "300k")
    assert "fold.budget applies only where the mod folds" in box.zenify("auto", "on").stdout
    chat = started(box)
    assert "which caps every budget" in " ".join(box.zenify("auto").stdout.split())
    assert "/znf on takes it back" in typed(box, chat, "", ceiling=108_000)["text"]
    assert "caps every budget" not in typed(box, chat, "on")["text"]
    assert plan(box, chat)["fold_at"] == 300_000


def fold_in(box, chat, words):
    rows = [said("Port the parser"), calling(use("last")), answering("last")]
    record = ask(box, chat, "fold", why="asked", messages=rows, notes=words)["record"]
    return chat.compact(record + "\n\nContinue the conversation from where it left off.")


def undone(box, chat):
    messages = ask(box, chat, "fold", why="undo", messages=[said("Port the parser")])["keep"]
    chat.add({"type": "system", "subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": chat.last})
    chat.add(history.prompt(messages[0]["text"], origin=None, rowSource="hook"))
    return json.dumps(messages)


def test_show_gives_the_last_record_as_text(box, chat):
    fold_in(box, fold_in(box, chat, "First."), "Second ``` \x1b[2J.")
    shown = typed(box, chat, "show")["text"]
    assert (shown[:6], shown[-26:]) == ("\n````\n", "\n(End of your notes.)\n````")
    assert ("First." in shown, "\x1b" in shown) == (False, False)


def test_undo_brings_back_one_fold_at_a_time_with_what_followed_and_holds(box, chat):
    fold_in(box, chat, "First.").prompt("Now the docs").reply(9, bash("echo MIDDLE"))
    fold_in(box, chat, "Second.").prompt("And the tests").reply(9, bash("echo LATE"))
    answer = typed(box, chat, "undo")
    assert (answer["why"], answer["choice"]) == ("undo", "hold")
    back = undone(box, chat)
    assert [words in back for words in ("First.", "MIDDLE", "LATE", "Second.")] == [True, True, True, False]
    further = undone(box, chat)
    assert [further.count(words) for words in ("echo EARLY", "MIDDLE", "LATE", "First.")] == [1, 1, 1, 0]
    assert "no fold to undo" in typed(box, chat, "undo")["text"]


def test_undo_brings_back_a_failed_call_as_failed(box, chat):
    chat.add(history.edit("/work/app/a.py", "e1")).add(history.result("No match", "e1", is_error=True))
    rows = json.loads(undone(box, fold_in(box, chat, "Notes.")))
    assert [got["isError"] for row in rows for got in row.get("toolResults", [])] == [False, True]


def test_undo_is_refused_if_it_would_not_fit_or_the_last_restart_was_a_summary(box, chat):
    fold_in(box, chat.reply(9, bash("cat log", 400_000)), "Notes.")
    assert "more than Claude Code's window" in typed(box, chat, "undo", ceiling=60_000)["text"]
    assert "no fold to undo" in typed(box, chat.compact(), "undo")["text"]


def test_the_recall_tool_reads_this_session_and_no_other_and_takes_no_options(box, chat):
    started(box, name="s2").prompt("The other secret")
    assert "echo EARLY" in ask(box, chat, "recall", words="EARLY")["text"]
    for query in ("other secret", "--all other secret", "--session s2"):
        assert "The other secret" not in ask(box, chat, "recall", words=query)["text"]
    assert "give some words" in ask(box, chat, "recall", words=" ")["text"]
