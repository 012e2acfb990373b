"""Folds small enough to work out by hand. A token costs 0.2 to read, 5 to write and 20 as output, per million."""

import pytest

from tests.reports import test_gain
from tests.support import history, machine, realhost, script, sessions
from tests.support.chat import MODEL, Chat, bash, edit
from zenify.core import policy
from zenify.host import limits

INPUT, READ, WRITE, OUTPUT = 4e-6, 0.2e-6, 5e-6, 20e-6
PREFIX = 20_000
STILL_CACHED = 16_000  # of the prefix, after a restart
RESTORING = 8_000  # what the small request sends beside that
DIGEST = round(16_000 / 2.2)
CATCH_UP = 100 + 20_000
FLOOR = PREFIX + DIGEST + 20_000
NO_NOTES = {"ZENIFY_FOLD_NOTES": "0"}
UNATTENDED = {"entrypoint": "sdk-cli"}  # so that it asks for no notes once it has ended


def row(box, kind="fold", size=120_000, *arguments, **options):
    sweep = box.json("replay", *arguments, **options)["sweep"]
    return next(option for option in sweep if (option["kind"], option["size"]) == (kind, size))


def added(figures):
    return figures["after"] - figures["before"]


def worked(box, prefix=PREFIX, model=MODEL, **fields):
    """A turn that has changed a file, so that a fold needs no notes."""
    return Chat(box, **fields).prompt().reply(prefix, edit("/a.py"), model=model)


def test_a_fold_net_of_everything(box):
    chat = worked(box)
    for _ in range(10):
        chat.reply(130_000, bash())
    fold, reentry = row(box), PREFIX + DIGEST
    assert [fold[key] for key in ("restarts", "summaries", "notes", "extra_requests")] == [1, 0, 1, 3]
    own_requests = 130_000 + STILL_CACHED + RESTORING
    assert fold["carried_tokens"]["after"] == PREFIX + own_requests + reentry + 10 * (reentry + CATCH_UP)
    assert fold["usd"]["after"] == pytest.approx(
        fold["carried_tokens"]["after"] * READ
        + RESTORING * (INPUT - READ)
        + (reentry + CATCH_UP - STILL_CACHED) * (WRITE - READ)
        + (700 + 100) * OUTPUT
    )
    smaller = row(box, env={"ZENIFY_FOLD_DIGEST_CHARS": "2200"})["carried_tokens"]["after"]
    assert fold["carried_tokens"]["after"] - smaller == 11 * (DIGEST - 1_000)
    assert fold["usd"]["after"] - row(box, env=NO_NOTES)["usd"]["after"] == pytest.approx(130_000 * READ + 700 * OUTPUT)


@pytest.mark.parametrize(("context", "folds"), [(120_000, 0), (120_001, 1)])
@pytest.mark.parametrize(
    "fields", [{}, {"entrypoint": "sdk-py"}, {"path": "s1/subagents/a.jsonl", "isSidechain": True}]
)
def test_both_sides_of_the_size_in_any_thread(box, context, folds, fields):
    worked(box, **fields).reply(context)
    assert row(box)["restarts"] == folds


@pytest.mark.parametrize(
    ("prefix", "model", "budget"),
    [
        (30_000, MODEL, 112_000),
        (90_000, MODEL, 181_000),
        (30_000, "claude-fable-5-2", 135_000),
        (30_000, "an-unpriced-model", 112_000),
    ],
)
def test_the_budget_by_cost_is_each_threads_own(box, prefix, model, budget):
    chat = worked(box, prefix, model).reply(budget, bash(), model=model)
    assert row(box, "fold_by_cost", 0)["restarts"] == 0
    chat.reply(budget + 1, model=model)
    assert [row(box, "fold_by_cost", 0)[key] for key in ("restarts", "mean_budget")] == [1, budget]


@pytest.mark.parametrize(("prefix", "restarts"), [(120_000 - DIGEST - 30_000, 1), (120_001 - DIGEST - 30_000, 0)])
def test_a_size_that_leaves_too_little_room_is_raised(box, prefix, restarts):
    chat = worked(box, prefix).reply(130_000, bash())
    assert [row(box, kind)["restarts"] for kind in ("fold", "auto_compact")] == [restarts, restarts]
    chat.reply(180_000)
    assert restarts or row(box)["mean_budget"] == row(box, "fold_by_cost", 0)["mean_budget"] > 170_000


@pytest.mark.parametrize("chars", [4_400, 190_000])
def test_the_last_round_is_kept_whole(box, chars):
    grown = round(chars / 2.2)
    worked(box, **UNATTENDED).reply(121_000 - grown, bash(chars=chars)).reply(121_000)
    after = row(box, env=NO_NOTES)["carried_tokens"]["after"] - PREFIX - (121_000 - grown) - STILL_CACHED - RESTORING
    assert after == pytest.approx(2 * (PREFIX + DIGEST + grown) + CATCH_UP, abs=60)


@pytest.mark.parametrize("kind", ["fold", "auto_compact"])
@pytest.mark.parametrize(("body", "restored"), [(11_000, 11_000), (50_000, limits.RESTORED_SKILL_CHARS)])
def test_invoked_skills_are_sent_again(box, kind, body, restored):
    chat = worked(box).reply(PREFIX, ("Skill", {"skill": "deploy"}, ""))
    chat.add(history.prompt("x" * body, isMeta=True, sourceToolUseID="toolu_s1_1", origin=None))
    chat.reply(60_000, bash()).reply(130_000)
    with_skill = row(box, kind)["carried_tokens"]["after"]
    chat.path.write_text(chat.path.read_text().replace("x" * body, ""))
    assert with_skill - row(box, kind)["carried_tokens"]["after"] == 2 * round(restored / 2.2)


@pytest.mark.parametrize(("said", "summaries"), [(policy.FOLD_SAID_CHARS - 1, 1), (policy.FOLD_SAID_CHARS, 0)])
def test_without_notes_an_agent_that_only_read_gets_the_summary(box, said, summaries):
    Chat(box).prompt().reply(PREFIX, bash(), content=[{"type": "text", "text": "x" * said}]).reply(130_000)
    fold = row(box, env=NO_NOTES)
    reentry = PREFIX + (5_000 + round(policy.SUMMARY_NOTE_CHARS / 2.2) if summaries else DIGEST)
    assert (fold["restarts"], fold["summaries"], row(box)["summaries"]) == (1, summaries, 0)
    request = 130_000 if summaries else STILL_CACHED + RESTORING
    assert fold["carried_tokens"]["after"] == PREFIX + request + 2 * reentry + CATCH_UP


@pytest.mark.parametrize(
    ("name", "failed", "summaries"), [("a.py", True, 1), ("scratch.py", False, 1), ("a.py", False, 0)]
)
def test_a_failed_edit_or_a_scratch_file_is_no_change(box, name, failed, summaries):
    sessions.answered(Chat(box).prompt().reply(PREFIX), "Edit", {"file_path": f"/work/app/{name}"}, "", failed).reply(
        130_000
    )
    assert row(box, env=NO_NOTES)["summaries"] == summaries


@pytest.mark.parametrize(("between", "summaries"), [(9, 1), (10, 0)])
def test_without_notes_a_second_fold_too_soon_is_a_summary(box, between, summaries):
    chat = worked(box)
    for _ in range(between):
        chat.reply(130_000, edit("/a.py"))
    chat.reply(230_000)
    assert [row(box, env=NO_NOTES)[key] for key in ("restarts", "summaries")] == [2, summaries]


def idled(box, context=100_000, minutes=11, **fields):
    return worked(box, **fields).reply(context).wait(minutes=minutes).prompt().reply(0, write=context + 50)


def test_a_cold_cache_is_folded_and_not_written_again(box):
    idled(box)
    fold, reentry = row(box), PREFIX + DIGEST + 50
    assert (fold["restarts"], fold["cold_folds"], fold["notes"], row(box, "auto_compact")["restarts"]) == (1, 1, 1, 0)
    notes, restoring = 100_000 * READ + 700 * OUTPUT, STILL_CACHED * READ + RESTORING * INPUT
    assert fold["usd"]["after"] == pytest.approx(
        (PREFIX + 100_000 + reentry) * READ + notes + restoring + (reentry + CATCH_UP) * WRITE + 100 * OUTPUT
    )
    assert row(box, env={"ZENIFY_FOLD_COLD_CACHE": "0"})["extra_requests"] == 0


def test_notes_keep_the_cache_for_one_more_life_and_are_paid_for_though_no_fold_follows(box):
    idled(box, minutes=9)
    fold = row(box)
    assert (fold["restarts"], fold["notes"]) == (0, 2), "in the break, and after the last request"
    assert added(fold["usd"]) == pytest.approx(200_050 * READ + 2 * 700 * OUTPUT - 100_000 * (WRITE - READ))
    assert [row(box, env=NO_NOTES)[key] for key in ("cold_folds", "notes")] == [1, 0]


@pytest.mark.parametrize(
    ("session", "folds"),
    [
        ({"context": int(FLOOR * 1.25)}, 1),
        ({"context": int(FLOOR * 1.25) - 1}, 0),
        ({"minutes": 4}, 0),
        (UNATTENDED, 0),
    ],
)
def test_a_small_warm_or_unattended_session_is_left(box, session, folds):
    idled(box, **session)
    assert row(box)["restarts"] == folds


def test_a_slow_tool_is_not_idling_and_an_hours_cache_lasts(box):
    worked(box).reply(100_000, bash()).wait(minutes=30).reply(0, write=100_000)
    hour = {"write": 10, "cache_creation": {"ephemeral_1h_input_tokens": 10}}
    chat = worked(box, name="s2").reply(100_000, **hour).wait(minutes=119).prompt().reply(100_000)
    assert row(box)["restarts"] == 0
    chat.wait(minutes=121).prompt().reply(0, write=100_000)
    assert row(box)["cold_folds"] == 1


def test_a_history_that_ran_under_auto_is_not_charged_for_it_again(box):
    chat = worked(box).reply(100_000).wait(minutes=4).fold_request("notes", 100_000).wait(minutes=4).prompt()
    chat.reply(121_000, bash()).fold_request("notes", 121_000).reply(125_000, bash())
    test_gain.fold(chat, 125_000).fold_request("restore", 16_000).reply(30_000)
    assert (row(box)["extra_requests"], added(row(box)["usd"])) == (0, 0)
    assert row(box, size=100_000)["restarts"] == 1, "a smaller budget would have folded sooner"


def test_it_says_what_a_fold_is_worth(box):
    idled(box)
    printed = box.zenify("replay", "--details").stdout
    assert all(words in printed for words in ("only a little more", "no wait", "1 fold (1 after a break)"))


@pytest.mark.parametrize("prices", [(), ("--as", "opus-5-6"), ("--as", "fable-5-2")], ids=["paid", "opus", "fable"])
def test_on_the_corpus_the_budget_by_cost_is_within_two_points_of_the_best_size(box, prices):
    sweep = box.json("replay", *prices, env={"CLAUDE_CONFIG_DIR": str(machine.corpus())})["sweep"]
    by_cost, fixed, summary = (
        min(option["usd"]["after"] / option["usd"]["before"] for option in sweep if option["kind"] == kind)
        for kind in ("fold_by_cost", "fold", "auto_compact")
    )
    assert by_cost < min(fixed + 0.02, summary)


@pytest.mark.since(realhost.PINNED)
def test_the_host_restores_as_much_of_each_skill_as_we_charge(box, host):
    names = [f"s{number}" for number in range(7)]
    for name in names:
        box.write(f".claude/skills/{name}/SKILL.md", f"---\ndescription: d\n---\n{f'{name}zz ' * 6_000}")
    host.write_settings(limits.compact_at(300_000))
    compaction = [script.context_of(host, 310_000, script.bash("true")), script.context_of(host, None, "summary")]
    turns = [*([("Skill", {"skill": name})] for name in names), script.bash("true"), *compaction, "done"]
    seen = host.run(turns, allow="Skill,Bash").seen
    sizes = [seen.count(f"{name}zz ") * 5 for name in names]
    assert max(sizes) == pytest.approx(limits.RESTORED_SKILL_CHARS, rel=0.05)
    assert sum(sizes) == pytest.approx(limits.RESTORED_SKILLS_CHARS, rel=0.05)
