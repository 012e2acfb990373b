"""Folds small enough to work out by hand. A token costs 0.2 to read, 5 to write and 20 as output, per million."""

import pytest

from tests.support import history, machine, realhost, script
from tests.support.chat import MODEL, Chat, bash, edit
from zenify.core import policy
from zenify.core.host import limits

READ, WRITE, OUTPUT = 0.2e-6, 5e-6, 20e-6
PREFIX = 20_000
DIGEST = round(16_000 / 2.2)
CATCH_UP = 100 + 20_000


def row(box, kind="fold", size=120_000, **options):
    return next(
        option for option in box.json("replay", **options)["sweep"] if (option["kind"], option["size"]) == (kind, size)
    )


def worked(box, **fields):
    """A turn that has changed a file, so that a fold is allowed."""
    return Chat(box, **fields).prompt().reply(PREFIX, edit("/a.py"))


def test_a_fold_net_of_everything(box):
    chat = worked(box)
    for _ in range(10):
        chat.reply(130_000, bash())
    fold, reentry = row(box), PREFIX + DIGEST
    assert (fold["restarts"], fold["summaries"], fold["extra_requests"]) == (1, 0, 1)
    assert fold["carried_tokens"]["after"] == PREFIX + reentry + 10 * (reentry + CATCH_UP)
    assert fold["usd"]["after"] == pytest.approx(
        fold["carried_tokens"]["after"] * READ + (reentry + CATCH_UP) * (WRITE - READ) + 100 * OUTPUT
    )
    smaller = row(box, env={"ZENIFY_FOLD_DIGEST_CHARS": "2200"})["carried_tokens"]["after"]
    assert fold["carried_tokens"]["after"] - smaller == 11 * (DIGEST - 1_000)


@pytest.mark.parametrize(("context", "folds"), [(120_000, 0), (120_001, 1)])
@pytest.mark.parametrize(
    "fields", [{}, {"entrypoint": "sdk-py"}, {"path": "s1/subagents/a.jsonl", "isSidechain": True}]
)
def test_both_sides_of_the_size_in_any_thread(box, context, folds, fields):
    worked(box, **fields).reply(context)
    assert row(box)["restarts"] == folds


@pytest.mark.parametrize(("chars", "kept"), [(4_400, 2_000), (190_000, round(policy.KEPT_ROUND_CHARS / 2.2))])
def test_the_last_round_is_kept_up_to_its_cap(box, chars, kept):
    grown = round(chars / 2.2)
    worked(box).reply(121_000 - grown, bash(chars=chars)).reply(121_000)
    reentry = PREFIX + DIGEST + kept
    after = row(box)["carried_tokens"]["after"] - PREFIX - (121_000 - grown)
    assert after == pytest.approx(2 * reentry + CATCH_UP, abs=60)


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
def test_an_agent_that_only_read_gets_the_summary(box, said, summaries):
    spoke = history.reply(PREFIX, MODEL, [{"type": "text", "text": "x" * said}], {"output_tokens": 0})
    Chat(box).prompt().add(spoke).prompt().reply(130_000)
    fold = row(box)
    reentry = PREFIX + (5_000 + round(policy.SUMMARY_NOTE_CHARS / 2.2) if summaries else DIGEST)
    assert (fold["restarts"], fold["summaries"]) == (1, summaries)
    assert fold["carried_tokens"]["after"] == PREFIX + 130_000 * summaries + 2 * reentry + CATCH_UP


@pytest.mark.parametrize(("between", "summaries"), [(9, 1), (10, 0)])
def test_a_second_fold_too_soon_is_a_summary(box, between, summaries):
    chat = worked(box)
    for _ in range(between):
        chat.reply(130_000, edit("/a.py"))
    chat.reply(230_000)
    assert [row(box)[key] for key in ("restarts", "summaries")] == [2, summaries]


def idled(box, context=100_000, minutes=6, **fields):
    return worked(box, **fields).reply(context).wait(minutes=minutes).prompt().reply(0, write=context + 50)


def test_a_cold_cache_is_folded_and_not_written_again(box):
    idled(box)
    fold, reentry = row(box), PREFIX + DIGEST + 50
    assert (fold["restarts"], fold["cold_folds"], row(box, "auto_compact")["restarts"]) == (1, 1, 0)
    assert fold["usd"]["after"] == pytest.approx(
        (PREFIX + 100_000 + reentry) * READ + (reentry + CATCH_UP) * WRITE + 100 * OUTPUT
    )
    assert row(box, env={"ZENIFY_FOLD_COLD_CACHE": "0"})["restarts"] == 0


@pytest.mark.parametrize("session", [{"context": 80_000}, {"minutes": 4}, {"entrypoint": "sdk-cli"}])
def test_a_small_warm_or_unattended_session_is_left(box, session):
    idled(box, **session)
    assert row(box)["restarts"] == 0


def test_a_slow_tool_is_not_idling_and_an_hours_cache_lasts(box):
    worked(box).reply(100_000, bash()).wait(minutes=30).reply(0, write=100_000)
    hour = {"write": 10, "cache_creation": {"ephemeral_1h_input_tokens": 10}}
    chat = worked(box, name="s2").reply(100_000, **hour).wait(minutes=30).prompt().reply(100_000)
    assert row(box)["restarts"] == 0
    chat.wait(minutes=61).prompt().reply(0, write=100_000)
    assert row(box)["cold_folds"] == 1


def test_it_says_what_a_fold_is_worth(box):
    idled(box)
    printed = box.zenify("replay").stdout
    assert all(words in printed for words in ("only a little more", "no wait", "No real model has been run on a fold"))


def test_on_the_corpus_a_fold_saves_a_little_more_than_a_summary(box):
    env = {"CLAUDE_CONFIG_DIR": str(machine.corpus())}
    fold, summary = (row(box, kind, env=env)["usd"] for kind in ("fold", "auto_compact"))
    assert 0 < (summary["after"] - fold["after"]) / fold["before"] < 0.05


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
