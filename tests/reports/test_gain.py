"""`zenify gain` on made-up transcripts. The model's prices are in tests/support/chat.py."""

import json
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import history
from tests.support.chat import START, Chat, bash, edit, read
from zenify.auto import switch

READ, WRITE, OUTPUT = 0.2e-6, 5e-6, 20e-6
NOTE = "znf session: background from before /clear"
DIGEST_TOKENS = 1_000


def boundary(chat, before, trigger="auto", seconds=0.4):
    about = {"trigger": trigger, "preTokens": before, "durationMs": seconds * 1000}
    return chat.add({"type": "system", "subtype": "compact_boundary", "compactMetadata": about})


def fold(chat, before=120_000):
    return boundary(chat, before).add(history.prompt("znf fold:".ljust(2_200), origin=None, rowSource="hook"))


def summarise(chat, before=120_000, trigger="auto"):
    """With a summary of 2,000 tokens."""
    return boundary(chat, before, trigger, 60).add(history.prompt("s" * 4_400, isCompactSummary=True))


def told(chat, words):
    """With 1,000 tokens of a hook's text."""
    said = {"type": "hook_additional_context", "content": [words]}
    return chat.add({"type": "attachment", "attachment": said, "rendered": [{"content": "x" * 2_200}]})


def full(box, **options):
    return Chat(box, **options).prompt().reply(0, write=20_000).reply(120_000)


def steps(chat, count, **options):
    """The first request after a restart writes 10k to the cache, beside the fixed 20k."""
    chat.reply(20_000, write=10_000, **options)
    for _ in range(count - 1):
        chat.reply(30_000, **options)
    return chat


def gain(box, *arguments):
    return box.json("gain", "--since", "all", *arguments)


def only(box, *arguments):
    (restart,) = gain(box, *arguments)["restarts"]
    return restart


def test_a_fold_saves_what_it_dropped_less_writing_the_new_context(box):
    steps(fold(full(box)), 10)
    restart = only(box)
    measured = [restart[key] for key in gain(box)["measured"]]
    assert (restart["kind"], measured, restart["own_tokens"]) == (
        "fold",
        [120_000, 30_000, 0.4, 10, 0, 0],
        DIGEST_TOKENS,
    )
    assert restart["saved_tokens"] == 10 * 90_000
    assert restart["saved_usd"] == pytest.approx(10 * 90_000 * READ - 10_000 * (WRITE - READ))
    assert gain(box)["net"] == {
        "count": 1,
        "tokens": 900_000,
        "usd": pytest.approx(restart["saved_usd"]),
        "unpriced": 0,
    }
    shown = box.zenify("gain").stdout
    assert "saved 900k carried tokens (67.2%) and $0.13" in shown
    assert "* assumes that the work took the same steps" in shown


def test_a_fold_pays_for_its_own_requests(box):
    steps(fold(full(box).fold_request("notes", 120_000, output=700).reply(120_000)).fold_request("restore", 16_000), 10)
    restart, usd = only(box), 136_000 * READ + 700 * OUTPUT
    assert (restart["own_requests"], restart["own_requests_usd"]) == (2, pytest.approx(usd))
    assert restart["saved_tokens"] == gain(box)["net"]["tokens"] == 10 * 90_000 - 136_000
    assert restart["saved_usd"] == pytest.approx(10 * 90_000 * READ - 10_000 * (WRITE - READ) - usd)


def test_notes_that_no_fold_used_are_a_loss(box):
    chat = full(box).fold_request("notes", 120_000, output=700).prompt().reply(120_000)
    steps(fold(chat.fold_request("notes", 121_000)), 2).fold_request("notes", 30_000)
    report = gain(box)
    unused = {"count": 2, "tokens": -150_000, "usd": pytest.approx(-150_000 * READ - 700 * OUTPUT), "unpriced": 0}
    assert (report["other_notes"], report["net"]["tokens"]) == (unused, 2 * 90_000 - 121_000 - 150_000)
    assert "2 requests for unused notes" in box.zenify("gain").stdout


@pytest.mark.parametrize(("cached", "spared"), [(120_000, 100_000), (0, 0)])
def test_notes_that_kept_the_cache_warm_through_a_break_spared_a_rewrite(box, cached, spared):
    chat = full(box).wait(minutes=4).fold_request("notes", 120_000).wait(minutes=4)
    chat.prompt().reply(cached, write=120_000 - cached)
    assert gain(box)["net"]["usd"] == pytest.approx(spared * (WRITE - READ) - 120_000 * READ)


def test_renewals_are_counted_with_the_rewriting_that_they_spared(box):
    chat = full(box)
    for _ in range(2):
        chat.wait(minutes=4).fold_request("warm", 120_000)
    chat.wait(minutes=4).prompt().reply(120_000).wait(minutes=4).fold_request("warm", 120_000)
    steps(fold(chat), 1)
    report, usd = gain(box), 100_000 * (WRITE - READ) - 360_000 * READ
    assert report["renewals"] == {"count": 3, "tokens": -360_000, "usd": pytest.approx(usd), "unpriced": 0}
    assert report["net"]["usd"] == pytest.approx(report["by_kind"]["fold"]["usd"] + usd)
    assert (only(box)["own_requests"], report["other_notes"]["count"]) == (0, 0)
    assert "3 renewals of the cache" in box.zenify("gain").stdout
    cost = box.json("cost")
    assert [cost["context"][key] for key in ("renewals", "fold_requests")] == [3, 0]
    assert {part["name"]: part["carried_tokens"] for part in cost["parts"]}["renewals of the cache"] == 360_000
    assert "3 renewals of the cache cost $0.07" in box.zenify("cost").stdout


@pytest.mark.parametrize(("tool", "tokens"), [("mcp__zenify__recall", 1_000), ("mcp__other__recall", 0)])
def test_the_recall_tool_is_reading_back_in(box, tool, tokens):
    fold(full(box)).reply(30_000, (tool, {"query": "parser"}, "x" * 2_200)).reply(31_000)
    assert only(box)["read_back_tokens"] == pytest.approx(tokens, abs=20)


def test_a_fold_that_was_undone_saves_until_then_and_pays_for_the_way_back(box):
    chat = boundary(steps(fold(full(box)), 3), 30_000, "manual")
    for words in ("znf undo: the conversation is back", "znf fold: an earlier record, which comes back too"):
        chat.add(history.prompt(words, origin=None, rowSource="hook"))
    chat.reply(20_000, write=100_000).reply(120_000).reply(120_000)
    restart = only(box)
    assert (restart["undone"], restart["requests"], restart["saved_tokens"]) == (True, 3, 3 * 90_000)
    assert restart["saved_usd"] == pytest.approx(3 * 90_000 * READ - 110_000 * (WRITE - READ))
    assert (gain(box)["not_credited"]["count"], "fold (undone)" in box.zenify("gain").stdout) == (0, True)
    assert [box.json("cost")["context"][key] for key in ("compactions", "folds")] == [1, 1]


def test_the_restoring_request_of_an_undo_is_charged_to_its_fold(box):
    chat = boundary(steps(fold(full(box)), 3).fold_request("restore", 16_000), 30_000, "manual")
    chat.add(history.prompt("znf undo: the conversation is back", origin=None, rowSource="hook")).reply(120_000)
    assert (only(box)["own_requests"], gain(box)["other_notes"]["count"]) == (1, 0)


def test_a_fold_has_the_conversations_size_though_the_host_measured_a_few_rows(box):
    steps(fold(full(box).reply(120_000, bash(chars=2_200), output=50), before=26), 2)
    assert only(box)["before"] == 121_050


@pytest.mark.parametrize("when", ["after the fold", "before it, and sent again", "after /compact", "after a hand-off"])
def test_a_pasted_prompt_is_not_charged_to_the_restart(box, when):
    chat, log = full(box), "x" * 220_000
    if when == "before it, and sent again":
        fold(chat.prompt(log), before=26)
    elif when == "after a hand-off":
        chat = told(Chat(box, "next", start=chat.now + timedelta(seconds=9)), f"{NOTE} (session s1).")
    elif when == "after /compact":
        boundary(chat, 120_000, "manual").add(history.prompt("znf fold:".ljust(2_200), origin=None, rowSource="hook"))
    else:
        fold(chat)
    chat.prompt(log).reply(20_000, write=110_000).reply(130_000)
    assert only(box)["saved_tokens"] == 2 * 90_000
    assert only(box)["saved_usd"] == pytest.approx(2 * 90_000 * READ - 10_000 * (WRITE - READ))


@pytest.mark.parametrize(("returns", "verdict"), [(False, "cost $0.01."), (True, "saved $0.05.")])
def test_with_no_restart_renewals_get_no_share_and_no_footnote(box, returns, verdict):
    chat = Chat(box).prompt().reply(0, write=20_000).reply(20_000, write=12_000)
    chat.wait(minutes=4).fold_request("warm", 32_000).wait(minutes=4).fold_request("warm", 32_000)
    if returns:
        chat.wait(minutes=1).prompt().reply(33_000)
    shown = box.zenify("gain", "--since", "all").stdout
    assert f"zenify has restarted no context. Net, it {verdict}" in shown
    assert "%" not in shown
    assert "*" not in shown


def test_a_loss_is_a_loss(box):
    steps(fold(full(box)), 1)
    assert only(box)["saved_usd"] == pytest.approx(90_000 * READ - 10_000 * (WRITE - READ))
    shown = box.zenify("gain").stdout
    assert "saved 90k carried tokens (34.6%), but lost $0.03" in shown
    assert shown.count("lost $0.03") == 4
    Chat(box, "other").wait(hours=1).reply(900, model="new-model")
    assert "but lost $0.03" in box.zenify("gain").stdout, "other use that has no price does not hide it"


@pytest.mark.parametrize(("minutes", "cold"), [(4, False), (6, True)])
def test_a_fold_on_a_cold_cache_also_spares_rewriting_it(box, minutes, cold):
    steps(fold(full(box).wait(minutes=minutes)), 1)
    warm_usd = 90_000 * READ - 10_000 * (WRITE - READ)
    assert only(box)["saved_usd"] == pytest.approx(90_000 * WRITE if cold else warm_usd)


def test_reading_back_in_is_charged_and_new_reading_is_not(box):
    chat = Chat(box).prompt().reply(0, read("/old.py", 22_000), edit("/changed.py"), write=20_000).reply(30_000)
    fold(chat.reply(120_000))
    chat.reply(20_000, read("/old.py", 22_000), write=10_000, output=0)  # a request for nothing else
    chat.reply(30_000, read("/changed.py", 2_200), read("/new.py", 4_400), write=10_000)
    chat.reply(40_000, read("/old.py", 2_200), bash("zenify recall parser", 2_200), write=3_000)
    chat.reply(43_000, write=2_000)
    restart = only(box)
    assert restart["read_back_tokens"] == pytest.approx(10_000 + 1_000 + 1_000, abs=100), "a file is got back once"
    assert restart["saved_tokens"] == pytest.approx(-30_000 + 80_000 + 79_000 + 78_000, abs=200)


def test_a_saving_ends_at_the_next_restart(box):
    chat = steps(fold(full(box)), 3).reply(120_000)
    steps(fold(chat), 2)
    assert [restart["saved_tokens"] for restart in gain(box)["restarts"]] == [4 * 90_000, 2 * 90_000]
    assert box.zenify("gain", "--last", "1").stdout.count("120k → 30k") == 1


def test_two_restarts_in_a_row_count_what_was_dropped_once(box):
    steps(fold(fold(full(box)), 25_000), 2)
    assert [(restart["after"], restart["saved_tokens"]) for restart in gain(box)["restarts"]] == [
        (None, 0),
        (30_000, 180_000),
    ]


def test_it_ends_where_the_host_would_have_compacted_by_itself(box):
    steps(fold(full(box)), 2).reply(80_000).reply(90_000)
    assert only(box)["saved_tokens"] == 4 * 90_000
    summarise(Chat(box, "old", start=START - timedelta(days=9)).reply(166_000), 167_000)
    assert gain(box)["net"]["tokens"] == 2 * 90_000


def test_with_no_compaction_to_go_by_it_ends_at_the_models_default(box):
    steps(fold(full(box)), 1).reply(277_000).reply(277_001)
    assert only(box)["saved_tokens"] == 2 * 90_000


def test_the_hosts_own_compaction_is_listed_and_not_credited(box):
    steps(summarise(full(box)), 10)
    report = gain(box)
    paid = 120_000 * READ + 2_000 * OUTPUT + 10_000 * (WRITE - READ)
    assert report["not_credited"] == {
        "count": 1,
        "tokens": 780_000,
        "usd": pytest.approx(900_000 * READ - paid),
        "unpriced": 0,
    }
    assert report["net"] == {"count": 0, "tokens": 0, "usd": 0, "unpriced": 0}


def test_a_compaction_that_auto_brought_forward_is_credited(box):
    box.zenify("install")
    box.zenify("auto", "on", "--summary")
    soon = datetime.now(UTC) + timedelta(minutes=1)
    for name, before, trigger in (("a", 121_000, "auto"), ("b", 121_000, "manual"), ("c", 367_000, "auto")):
        steps(summarise(full(box, name=name, start=soon), before, trigger), 2)
    steps(summarise(full(box, name="earlier")), 2)
    assert credited(box) == {"a"}
    assert "1 early compaction" in box.zenify("gain").stdout


def credited(box):
    return {restart["session"] for restart in gain(box)["restarts"] if restart["credited"]}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("later", ["on --summary", "on --summary --budget 70k", "on --budget 300k", "off"])
def test_what_auto_saved_outlasts_any_later_choice(box, version, later):
    box.zenify("auto", "on", "--summary", "--budget", "120k")
    choice = json.loads(switch.choice_file().read_text()) | {"budget": 120_000, "since": START.timestamp()}
    if version == 1:  # which has only its file's time
        choice = {"version": 1, "budget": 120_000, "fold": False}
    os.utime(box.write(switch.choice_file(), json.dumps(choice)), (START.timestamp(),) * 2)
    steps(summarise(full(box, name="then"), 121_000), 2)
    steps(summarise(full(box, name="afterwards", start=datetime.now(UTC) + timedelta(hours=1)), 150_000), 2)
    is_same = later == "on --summary"
    for _ in range(2):
        box.zenify("auto", *later.split())
        assert credited(box) == {"then", *["afterwards"] * is_same}
    if is_same:
        assert (
            json.loads(switch.choice_file().read_text()).items() >= {"version": 2, "since": START.timestamp()}.items()
        )


@pytest.mark.parametrize("budget", ["auto", "200k"])
def test_a_summary_that_the_mod_fell_back_on_is_credited(box, budget):
    full(box, name="usual")
    reached = box.json("auto", "on", "--budget", budget)["budget"]
    soon = datetime.now(UTC) + timedelta(minutes=1)
    for name, before in (("reached", reached + 3_000), ("a smaller window", 67_000), ("the window's end", 367_000)):
        steps(summarise(full(box, name=name, start=soon), before), 2)
    assert credited(box) == {"reached"}


@pytest.mark.parametrize("note", [f"{NOTE} (session 1284c080).", f"{NOTE}."], ids=["named", "first release"])
def test_a_hand_off_pays_for_the_question_and_its_line(box, note):
    earlier = told(Chat(box, "1284c080").prompt().reply(0, write=20_000), "znf meter: ask").reply(150_000)
    Chat(box, "another-terminal", start=earlier.now).reply(70_000)
    steps(told(Chat(box, "next", start=earlier.now + timedelta(seconds=9)), note).prompt(), 10)
    earlier.wait(days=1).prompt().reply(190_000)  # resumed afterwards
    report = gain(box)
    (restart,) = report["restarts"]
    assert (restart["kind"], restart["before"]) == ("handoff", 150_000)
    assert restart["saved_tokens"] == 10 * 120_002 - 300_000, "the next prompt has two tokens"
    assert (report["own_text"]["tokens"], report["net"]["tokens"]) == pytest.approx((-2_000, 898_000), abs=50)


def test_a_hand_off_from_a_session_that_is_gone_only_costs(box):
    steps(told(Chat(box), f"{NOTE} (session 1284c080).").prompt(), 3)
    assert (only(box)["saved_tokens"], gain(box)["net"]["tokens"]) == (None, pytest.approx(-3_000, abs=50))
    assert "The context before 1 restart is in no transcript" in box.zenify("gain").stdout


def test_a_fork_does_not_count_its_parents_fold_again(box):
    parent = fold(full(box))
    fork = Chat(box, "fork", start=parent.now + timedelta(seconds=5))
    fork.path.write_text(parent.path.read_text().replace('"sessionId":"s1"', '"sessionId":"fork"'))
    steps(fork, 2)
    assert (only(box)["session"], only(box)["saved_tokens"]) == ("fork", 180_000)


def test_a_subagents_fold_and_a_model_with_no_price(box):
    chat = full(box, path="s1/subagents/agent-a.jsonl", isSidechain=True, agentId="a")
    steps(fold(chat), 2, model="new-model")
    assert [only(box)[key] for key in ("subagent", "saved_tokens", "saved_usd")] == [True, 180_000, None]
    shown = box.zenify("gain").stdout
    assert ("fold (subagent)" in shown, "saved 180k carried tokens (47.4%), if" in shown) == (True, True)
    assert "$0.00" not in shown


def test_the_filters(box):
    steps(fold(full(box)), 2).wait(days=2).reply(30_000)
    steps(fold(full(box, name="s2", project="/work/billing", start=START + timedelta(days=5))), 1)
    assert only(box, "--project", "billing")["session"] == "s2"
    assert only(box, "--until", "2026-03-02")["saved_tokens"] == 2 * 90_000
    later = box.json("gain", "--since", "2026-03-04", "--until", "2026-03-05")
    assert (later["restarts"], later["net"]["tokens"]) == ([], 0), "neither the earlier fold's saving nor its digest"
    shown = box.zenify("gain", "--since", "2026-03-04", "--project", "billing").stdout
    assert shown.startswith("In project billing, from 2026-03-04: 1 fold, in 1 session.")


def test_it_starts_at_the_install_which_later_changes_do_not_move(box):
    steps(summarise(full(box)), 2)
    box.zenify("install")
    report = box.json("gain")
    assert (report["installed_by"], report["restarts"]) == ("record", [])
    assert "no request." in box.zenify("gain").stdout

    (record,) = (box.state / "installs").iterdir()
    (change,) = json.loads(record.read_text())["changes"]
    record.write_text(json.dumps(change | {"version": 1, "time": None}))
    os.utime(record, (START.timestamp(),) * 2)  # as the first release left it
    box.zenify("auto", "on")
    shown = box.zenify("gain").stdout
    assert shown.startswith("Since the install on 2026-03-02 12:00: 1 compaction")
    assert "The largest context was 120k." in shown


def test_with_no_record_it_starts_where_zenify_first_spoke(box):
    steps(summarise(full(box, name="old", start=START - timedelta(days=3))), 2)
    assert box.zenify("gain").stdout.startswith("With no record of an install, in all of your history: 1 compaction")
    steps(fold(full(box)), 2)
    report = box.json("gain")
    assert (report["installed_by"], [restart["kind"] for restart in report["restarts"]]) == ("transcripts", ["fold"])


def test_with_no_history_it_points_to_the_doctor(box):
    done = box.zenify("gain")
    assert "no transcripts in" in done.stderr
    assert done.stdout.endswith("  zenify doctor\n")
    assert box.json("gain")["net"] == {"count": 0, "tokens": 0, "usd": 0, "unpriced": 0}


def test_it_outlives_the_transcripts(box):
    steps(fold(full(box).add({"type": "ai-title", "aiTitle": "Port the parser"})), 2)
    before = gain(box)
    shutil.rmtree(box.home / ".claude/projects/app")
    assert gain(box) == before
