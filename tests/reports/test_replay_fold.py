"""Folds small enough to work out by hand. A token costs 0.2 to read, 5 to write and 20 as output, per million."""

import pytest

from tests.support import history, machine, realhost, script, sessions, tuning
from tests.support.chat import MODEL, Chat, bash, edit, read
from zenify.core import policy
from zenify.host import limits

READ, WRITE, OUTPUT = 0.2e-6, 5e-6, 20e-6
PREFIX = 20_000
STILL_CACHED = 16_000  # of the prefix, after a restart
RESTORING = 3_000  # what the small request sends beside that
DIGEST = round(16_000 / 2.2)
CATCH_UP = 100 + 20_000
FLOOR = PREFIX + DIGEST + 20_000
NO_NOTES, NOT_WARM = {"ZENIFY_FOLD_NOTES": "0"}, {"ZENIFY_FOLD_KEEP_WARM": "0"}
UNATTENDED = {"entrypoint": "sdk-cli"}  # so that nothing is sent once it has ended
SUBAGENT = {"path": "s1/subagents/a.jsonl", "isSidechain": True}


def row(box, kind="fold", size=120_000, *arguments, **options):
    sweep = box.json("replay", *arguments, **options)["sweep"]
    return next(option for option in sweep if (option["kind"], option["size"]) == (kind, size))


def added(figures):
    return figures["after"] - figures["before"]


def worked(box, prefix=PREFIX, model=MODEL, **fields):
    """A turn that has changed a file, so that a fold needs no notes."""
    return Chat(box, **fields).prompt().reply(prefix, edit("/a.py"), model=model)


def folded_once(box, **usage):
    """Its second response is so far past 120k that the fold waits for its notes."""
    chat = Chat(box, **UNATTENDED).prompt().reply(PREFIX, edit("/a.py"), **usage)
    for _ in range(11):
        chat.reply(140_000, bash())


def test_a_fold_net_of_everything(box):
    folded_once(box)
    fold, reentry = row(box), PREFIX + DIGEST
    assert [fold[key] for key in ("restarts", "summaries", "notes", "extra_requests")] == [1, 0, 1, 3]
    own_requests = 140_000 + STILL_CACHED + RESTORING
    assert fold["carried_tokens"]["after"] == PREFIX + 140_000 + own_requests + reentry + 10 * (reentry + CATCH_UP)
    written = RESTORING + reentry + CATCH_UP - STILL_CACHED
    assert fold["usd"]["after"] == pytest.approx(
        fold["carried_tokens"]["after"] * READ + written * (WRITE - READ) + (700 + 100) * OUTPUT
    )
    smaller = row(box, env={"ZENIFY_FOLD_DIGEST_CHARS": "2200"})["carried_tokens"]["after"]
    assert fold["carried_tokens"]["after"] - smaller == 11 * (DIGEST - 1_000)
    assert fold["usd"]["after"] - row(box, env=NO_NOTES)["usd"]["after"] == pytest.approx(140_000 * READ + 700 * OUTPUT)


@pytest.mark.parametrize(
    ("env", "usage"),
    [
        ({"CLAUDE_CODE_USE_BEDROCK": "1"}, {}),
        ({"ANTHROPIC_BASE_URL": "http://gateway"}, {}),
        ({}, {"id": "msg_vrtx_1"}),
    ],
)
def test_a_route_that_loses_the_prefix_writes_it_for_the_restoring_request_and_again_after_it(box, env, usage):
    folded_once(box)
    direct = row(box)["usd"]["after"]
    (box.home / ".claude/projects/app/s1.jsonl").unlink()
    folded_once(box, **usage)
    assert row(box, env=env)["usd"]["after"] - direct == pytest.approx(2 * STILL_CACHED * (WRITE - READ))


@pytest.mark.parametrize(("context", "notes"), [(119_999, 0), (120_000, 1)])
@pytest.mark.parametrize("fields", [UNATTENDED, SUBAGENT])
def test_in_mid_turn_the_notes_are_written_while_the_agent_works_on(box, context, notes, fields):
    chat = worked(box, **fields).reply(context, bash()).reply(context, bash())
    assert [row(box)[key] for key in ("notes", "restarts")] == [notes, 0]
    chat.reply(context)
    assert [row(box)[key] for key in ("notes", "restarts")] == [notes, notes]


@pytest.mark.parametrize(("context", "folds"), [(101_999, 0), (102_000, 1)])
@pytest.mark.parametrize("moment", ["a prompt", "git add . && git commit -m done", "git log"])
def test_a_natural_break_near_the_budget_is_taken(box, context, folds, moment):
    chat = worked(box)
    (chat.reply(context).prompt() if moment == "a prompt" else chat.reply(context, bash(moment))).reply(context)
    assert row(box)["restarts"] == (0 if moment == "git log" else folds)


def by_cost(box):
    return row(box, "fold_by_cost", 0)


@pytest.mark.parametrize(
    ("prefix", "model", "budget"),
    [
        (30_000, MODEL, 110_000),
        (90_000, MODEL, 179_000),
        (30_000, "claude-fable-5-2", 132_000),
        (30_000, "an-unpriced-model", 110_000),
    ],
)
def test_the_budget_by_cost_is_each_threads_own_and_waits_for_a_break(box, prefix, model, budget):
    chat = worked(box, prefix, model)
    for _ in range(3):
        chat.reply(int(budget * 1.25) - 1, bash(), model=model)
    assert by_cost(box)["restarts"] == 0
    chat.prompt().reply(int(budget * 1.25), model=model)
    assert [by_cost(box)[key] for key in ("restarts", "mean_budget")] == [1, budget]


def test_an_agent_that_grows_fast_gets_room(box):
    chat = worked(box, **UNATTENDED)
    for number in range(1, 8):
        chat.reply(20_000 * number, output=20_000)
    assert (row(box)["notes"], by_cost(box)["notes"]) == (0, 0)
    assert row(box, "auto_compact")["restarts"] == 1, "the host's window does not give way"


@pytest.mark.parametrize(("target", "folds"), [("/large.py", 1), ("/other.py", 2)])
def test_an_agent_that_reads_much_again_gets_room(box, target, folds):
    """It is folded to 47k, and then reads 90k: a file that it had, or a new one."""
    chat = Chat(box, **UNATTENDED).prompt().reply(PREFIX, read("/large.py", 198_000))
    for _ in range(70):  # so that neither reading looks like its usual growth
        chat.reply(110_000, bash())
    chat.reply(140_000, bash()).reply(140_000, read(target, 198_000))
    for _ in range(100):
        chat.reply(230_000, bash())
    assert row(box, env={"ZENIFY_GUARD_ENABLED": "0"})["restarts"] == folds


@pytest.mark.parametrize(
    ("prefix", "is_raised"), [(120_000 - DIGEST - 30_000, False), (120_001 - DIGEST - 30_000, True)]
)
def test_a_size_that_leaves_too_little_room_is_raised(box, prefix, is_raised):
    worked(box, prefix).reply(180_000).prompt().reply(180_000)
    assert row(box)["mean_budget"] == (by_cost(box)["mean_budget"] if is_raised else 120_000)


def test_a_smaller_window_never_compacts_less_for_leaving_no_room(box):
    chat = worked(box, 70_000)
    for number in range(100):
        chat.reply(70_000 + 2_000 * number, bash())
    counts = [option["restarts"] for option in box.json("replay")["sweep"] if option["kind"] == "auto_compact"]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > counts[2] > 0


@pytest.mark.parametrize("chars", [4_400, 9_900])
def test_the_last_round_is_kept_whole(box, chars):
    grown = round(chars / 2.2)
    worked(box, **UNATTENDED).reply(121_000, bash(chars=chars)).reply(121_000 + grown)
    after = row(box, env=NO_NOTES)["carried_tokens"]["after"] - PREFIX - 121_000 - STILL_CACHED - RESTORING
    assert after == pytest.approx(2 * (PREFIX + DIGEST + grown) + CATCH_UP, abs=60)


@pytest.mark.parametrize("kind", ["fold", "auto_compact"])
@pytest.mark.parametrize(("body", "restored"), [(11_000, 11_000), (50_000, limits.RESTORED_SKILL_CHARS)])
def test_invoked_skills_are_sent_again(box, kind, body, restored):
    chat = worked(box, **UNATTENDED).reply(PREFIX, ("Skill", {"skill": "deploy"}, ""))
    chat.add(history.prompt("x" * body, isMeta=True, sourceToolUseID="toolu_s1_1", origin=None))
    chat.reply(60_000, bash())
    (chat.reply(140_000, bash()) if kind == "fold" else chat).reply(140_000)
    with_skill = row(box, kind)["carried_tokens"]["after"]
    chat.path.write_text(chat.path.read_text().replace("x" * body, ""))
    assert with_skill - row(box, kind)["carried_tokens"]["after"] == 2 * round(restored / 2.2)


@pytest.mark.parametrize(("said", "summaries"), [(policy.FOLD_SAID_CHARS - 1, 1), (policy.FOLD_SAID_CHARS, 0)])
def test_without_notes_an_agent_that_only_read_gets_the_summary(box, said, summaries):
    chat = Chat(box, **UNATTENDED).prompt().reply(PREFIX, bash(), content=[{"type": "text", "text": "x" * said}])
    chat.reply(140_000, bash()).reply(140_000)
    fold = row(box, env=NO_NOTES)
    reentry = PREFIX + (5_000 + round(policy.SUMMARY_RECORD_CHARS / 2.2) if summaries else DIGEST)
    assert (fold["restarts"], fold["summaries"], row(box)["summaries"]) == (1, summaries, 0)
    request = 140_000 if summaries else STILL_CACHED + RESTORING
    assert fold["carried_tokens"]["after"] == PREFIX + 140_000 + request + 2 * reentry + CATCH_UP


@pytest.mark.parametrize(
    ("name", "failed", "summaries"), [("a.py", True, 1), ("scratch.py", False, 1), ("a.py", False, 0)]
)
def test_a_failed_edit_or_a_scratch_file_is_no_change(box, name, failed, summaries):
    chat = sessions.answered(Chat(box).prompt().reply(PREFIX), "Edit", {"file_path": f"/work/app/{name}"}, "", failed)
    chat.reply(130_000, bash()).reply(130_000)
    assert row(box, env=NO_NOTES)["summaries"] == summaries


@pytest.mark.parametrize(("between", "summaries"), [(9, 1), (10, 0)])
def test_without_notes_a_second_fold_too_soon_is_a_summary(box, between, summaries):
    chat = worked(box)
    for _ in range(between):
        chat.reply(130_000, edit("/a.py"))
    chat.reply(230_000, bash()).reply(230_000)
    assert [row(box, env=NO_NOTES)[key] for key in ("restarts", "summaries")] == [2, summaries]


def idled(box, context=100_000, minutes=40, **fields):
    return worked(box, **fields).reply(context).wait(minutes=minutes).prompt().reply(0, write=context + 50)


def test_a_cold_cache_is_folded_and_not_written_again(box):
    idled(box)
    fold, reentry = row(box, env=NOT_WARM), PREFIX + DIGEST + 50
    assert (fold["restarts"], fold["cold_folds"], fold["notes"], row(box, "auto_compact")["restarts"]) == (1, 1, 1, 0)
    notes = 100_000 * READ + 700 * OUTPUT
    assert fold["usd"]["after"] == pytest.approx(
        (PREFIX + 100_000 + reentry + STILL_CACHED) * READ
        + notes
        + (RESTORING + reentry + CATCH_UP) * WRITE
        + 100 * OUTPUT
    )
    assert row(box, env=NOT_WARM | {"ZENIFY_FOLD_COLD_CACHE": "0"})["extra_requests"] == 0


def test_notes_keep_the_cache_for_one_more_life_and_are_paid_for_though_no_fold_follows(box):
    idled(box, minutes=9)
    fold = row(box, env=NOT_WARM)
    assert (fold["restarts"], fold["notes"]) == (0, 2), "in the break, and after the last request"
    assert added(fold["usd"]) == pytest.approx(200_050 * READ + 2 * 700 * OUTPUT - 100_000 * (WRITE - READ))
    assert [row(box, env=NO_NOTES | NOT_WARM)[key] for key in ("cold_folds", "notes")] == [1, 0]


@pytest.mark.parametrize(("minutes", "renewals", "spared"), [(4, 0, 0), (10, 2, 1), (36, 7, 1), (37, 7, 0)])
def test_a_five_minute_cache_is_renewed_seven_times_also_after_the_last_request(box, minutes, renewals, spared):
    idled(box, 40_000, minutes)
    fold = row(box)
    assert (fold["renewals"], fold["restarts"]) == (renewals + 7, 0)
    assert added(fold["usd"]) == pytest.approx(
        (renewals * 40_000 + 7 * 40_050) * READ - spared * 40_000 * (WRITE - READ)
    )


@pytest.mark.parametrize(("call", "renewals"), [(bash(), 13), (("AskUserQuestion", {}, ""), 7)])
@pytest.mark.parametrize("fields", [UNATTENDED, SUBAGENT])
def test_an_agent_that_waits_for_its_own_command_is_kept_warm_for_longer(box, call, renewals, fields):
    worked(box, **fields).reply(40_000, call).wait(hours=1).reply(0, write=40_000)
    assert row(box)["renewals"] == renewals


def test_the_last_renewal_is_the_request_for_notes_if_a_fold_would_be_due(box):
    worked(box).reply(100_000)
    assert [row(box)[key] for key in ("renewals", "notes")] == [6, 1]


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


def test_an_hours_cache_lasts_and_is_never_renewed(box):
    hour = {"write": 10, "cache_creation": {"ephemeral_1h_input_tokens": 10}}
    chat = worked(box).reply(100_000, **hour).wait(minutes=119).prompt().reply(100_000)
    assert (row(box)["restarts"], row(box)["renewals"]) == (0, 0)
    chat.wait(minutes=121).prompt().reply(0, write=100_000)
    assert row(box)["cold_folds"] == 1


def test_a_switch_of_model_is_a_cold_cache(box):
    worked(box).reply(100_000).prompt().reply(0, write=100_000, model="claude-fable-5-2")
    assert row(box)["cold_folds"] == 1


@pytest.mark.parametrize(
    ("tools", "used_in", "env", "chars"),
    [
        ({"ToolSearch": 1_000}, 0, {}, 8_000),
        ({"ToolSearch": 1_000}, 4, {}, 2_000),
        ({"ToolSearch": 1_000}, 0, {"ZENIFY_FOLD_LIGHT_START": "0"}, 0),
        ({}, 0, {}, 0),
        (None, 0, {}, 0),
    ],
    ids=["unused", "one in regular use", "turned off", "no tool search", "no sizes"],
)
def test_the_lighter_start_is_claimed_for_recorded_tools_that_are_rarely_used(box, tools, used_in, env, chars):
    chats = tuning.sessions(box, tools=tools if tools is None else tuning.TOOLS | tools, **UNATTENDED)
    for chat in chats[:used_in]:
        chat.reply(tuning.PREFIX, ("Workflow", {}, ""))
    saved = -added(row(box, env=env)["carried_tokens"]) / (40 + used_in)
    assert saved == pytest.approx(max(chars - 600, 0) / 2.7, rel=0.05)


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
