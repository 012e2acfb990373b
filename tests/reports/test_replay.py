"""Sessions small enough to work out by hand. A token costs 0.2 to read, 5 to write and 20 as output, per million."""

import json
import os

import pytest
from PIL import Image

from tests.support import history, machine, realhost, script
from tests.support.chat import Chat, bash, edit, read
from zenify.history import parallel
from zenify.host import limits
from zenify.reports.simulation import cuts, scenarios

READ, WRITE, OUTPUT = 0.2e-6, 5e-6, 20e-6
PREFIX = 20_000
STILL_CACHED = 16_000  # of the prefix, after a restart
HANDED_OVER = round(8_000 / 2.2) + 1_500  # the longest note, and the ledger


def added(figures):
    return figures["after"] - figures["before"]


def option(report, kind, size):
    return next(option for option in report["sweep"] if (option["kind"], option["size"]) == (kind, size))


def heavy(box, context=160_000, **fields):
    """A first turn that calls a tool at `context`, and ends."""
    return Chat(box, **fields).prompt().reply(PREFIX).reply(context, bash()).reply(context)


def test_a_question_without_a_clear_is_a_loss(box):
    heavy(box)
    report = box.json("replay")
    ledger, question, last = 160_200, 161_700, 161_800
    assert (report["questions"], report["clears"], report["extra_requests"]) == (1, 0, 2)
    assert report["carried_tokens"] == {"before": 340_000, "after": PREFIX + 160_000 + ledger + question + last}
    assert added(report["usd"]) == pytest.approx(
        (ledger + question + 1_800) * READ + 1_800 * (WRITE - READ) + 1_600 * OUTPUT
    )
    shown = box.zenify("replay", "--details").stdout
    assert "95.2% more" in shown


def test_a_clear_net_of_everything(box):
    chat = heavy(box)
    asked = box.json("replay")
    chat.prompt()
    for _ in range(10):
        chat.reply(160_050)
    report = box.json("replay")
    reentry = PREFIX + HANDED_OVER + 50
    fresh = reentry + 100 + 20_000
    assert (report["clears"], report["extra_requests"]) == (1, 3)
    assert report["carried_tokens"]["after"] == asked["carried_tokens"]["after"] + reentry + 10 * fresh
    assert report["usd"]["after"] - asked["usd"]["after"] == pytest.approx(
        (reentry + 10 * fresh) * READ + (fresh - STILL_CACHED) * (WRITE - READ) + 100 * OUTPUT
    )


def test_workers_give_the_sweep_that_one_process_gives(box, monkeypatch):
    for number in range(3):
        heavy(box, name=f"s{number}").prompt().reply(260_000 + number, edit("/a")).reply(260_100)
    alone = box.json("replay")["sweep"]
    monkeypatch.setattr(scenarios, "WORKER_REQUESTS", 1)
    monkeypatch.setattr(parallel, "cores", lambda: 4)
    monkeypatch.setattr(parallel, "START_METHOD", "fork")
    workers, find = box.root / "workers", cuts.find
    monkeypatch.setattr(cuts, "find", lambda *given: box.write(workers / str(os.getpid()), "") and find(*given))
    assert box.json("replay")["sweep"] == alone
    assert len(list(workers.iterdir())) == 2 * 3, "a worker for each thread: for the advice, and the rest"


@pytest.mark.parametrize(("context", "clears"), [(150_000, 0), (150_001, 1)])
def test_both_sides_of_the_budget(box, context, clears):
    heavy(box, context).prompt().reply(context)
    assert box.json("replay")["clears"] == clears


def test_only_a_users_prompt_clears_and_only_a_tool_asks(box):
    heavy(box).add(history.prompt("<task-notification>done</task-notification>")).reply(160_000)
    Chat(box, "talk").prompt().reply(160_000).prompt().reply(170_000)
    Chat(box, path="s1/subagents/a.jsonl", isSidechain=True).reply(160_000, bash()).prompt().reply(170_000)
    report = box.json("replay")
    assert (report["questions"], report["clears"]) == (1, 0)


def test_the_new_session_is_asked_again_at_its_own_size(box):
    chat = heavy(box).prompt().reply(160_000).reply(260_000, bash()).prompt().reply(260_000)
    assert box.json("replay")["clears"] == 1
    chat.reply(270_000, bash()).prompt().reply(270_000)
    assert box.json("replay")["clears"] == 2


def test_the_configured_policy_decides(box):
    heavy(box, entrypoint="sdk-cli").prompt().reply(160_000, bash(chars=5_000)).prompt().reply(160_000)
    assert "1 session run with -p" in box.zenify("replay").stdout

    def clears(**settings):
        env = {f"ZENIFY_METER_{key.upper()}": str(value) for key, value in settings.items()}
        return box.json("replay", env={"ZENIFY_METER_ASK_UNATTENDED": "1", **env})["clears"]

    assert [clears(), clears(ask_unattended=0), clears(enabled=0), clears(context_tokens=0)] == [1, 0, 0, 0]
    assert clears(context_tokens=0, session_bytes=4_999) == 1


@pytest.mark.parametrize(("edited", "beyond"), [("/small.py", 0), ("/unread.py", 0), ("/large.py", 10_000)])
def test_files_that_it_goes_on_to_edit_are_read_again(box, edited, beyond):
    def session(name, call):
        chat = Chat(box, name, f"/{name}").prompt()
        chat.reply(PREFIX, read("/large.py", 90_000), read("/small.py", 3_000), output=50).reply(51_050)
        chat.reply(160_000, bash()).reply(160_000).prompt().reply(160_000, call).reply(160_000, call).reply(160_000)
        return box.json("replay", "--project", name)["carried_tokens"]["after"]

    fresh = PREFIX + HANDED_OVER + 100 + 20_000
    assert session("edits", edit(edited)) - session("looks", bash()) == (beyond and fresh + 2 * (100 + beyond))


def test_a_clear_spares_rebuilding_a_cold_cache(box):
    chat = heavy(box)
    asked = box.json("replay")["usd"]
    chat.wait(hours=2).prompt().reply(0, write=160_000).wait(hours=2).reply(0, write=160_000)
    reentry = PREFIX + HANDED_OVER
    fresh = reentry + 100 + 20_000
    after = box.json("replay")["usd"]["after"]
    assert after - asked["after"] == pytest.approx(reentry * READ + 100 * OUTPUT + 2 * fresh * WRITE)


def test_a_real_compaction_ends_the_saving(box):
    chat = heavy(box).prompt().reply(160_000)
    cleared = added(box.json("replay")["carried_tokens"])
    chat.compact().reply(30_000).reply(35_000)
    assert added(box.json("replay")["carried_tokens"]) == cleared


def test_a_denial_costs_a_retry_and_keeps_the_offered_slice(box):
    Chat(box).reply(PREFIX, read("/big.log", 250_000), output=50).reply(120_050).reply(120_050)
    report = box.json("replay")
    retry = 120_050 - 90_000 + 200  # a tenth of its 100,000 tokens, and the denial
    assert (report["denials"], report["carried_tokens"]["after"]) == (1, PREFIX + retry + 2 * (retry + 100))
    assert box.json("replay", env={"ZENIFY_GUARD_TEXT_BYTES": "250000"})["denials"] == 0


@pytest.mark.since(realhost.PINNED)  # an older host has no `allow_large`
def test_it_denies_what_the_guard_would_in_a_real_session(box, host):
    machine.program("pdftoppm")
    noise = Image.effect_noise((900, 900), 90)
    noise.save(box.workspace / "large.png")
    noise.resize((90, 90)).save(box.workspace / "small.png")
    noise.save(box.workspace / "scan.pdf")
    log = box.write("a.log", "a line of the log\n" * 12_000)
    turns = [script.read(box.workspace / name) for name in ("large.png", "small.png", "scan.pdf")]
    turns += [script.read(box.workspace / "scan.pdf", pages="1"), script.read(log, allow_large=True)]
    host.run(turns)
    foreseen = box.json("replay")["denials"]
    assert len(box.json("context")["sessions"][0]["largest"]) == 5
    box.zenify("install")
    assert host.run(turns).seen.count("znf read-guard:") == foreseen == 3


def test_a_period_pays_for_the_restarts_that_it_gains_from(box):
    chat = heavy(box).prompt().reply(160_000, read("/big.log", 250_000)).reply(260_000).wait(days=2).reply(260_000)
    report = box.json("replay", "--since", "2026-03-04")
    assert (report["clears"], report["denials"], added(report["carried_tokens"])) == (0, 0, 0)
    assert [option(report, kind, 150_000)["restarts"] for kind in ("fold", "auto_compact")] == [1, 1]
    chat.reply(260_000, bash()).prompt().reply(260_000)
    report = box.json("replay", "--since", "2026-03-04")
    assert (report["questions"], report["clears"]) == (1, 1)


def test_the_hosts_caps(box):
    chat = Chat(box).reply(PREFIX, bash(chars=30_000), bash(chars=10_000), read("/a", 30_000), output=50)
    chat.reply(55_050).reply(55_050)
    report = box.json("replay")
    for kind, cut_tokens in (("bash_cap", 10_000), ("read_cap", 5_000)):
        cap, retry = option(report, kind, 10_000), 55_050 - cut_tokens + 200
        assert (cap["cuts"], cap["carried_tokens"]["after"]) == (1, PREFIX + retry + 2 * (retry + 100))


def test_the_host_compacts_within_one_long_turn(box):
    chat = Chat(box).prompt().reply(PREFIX)
    for _ in range(100):
        chat.reply(160_000, bash())
    report = box.json("replay")
    compact, reentry, fresh = option(report, "auto_compact", 150_000), PREFIX + 5_000, PREFIX + 5_000 + 20_100
    assert (compact["restarts"], compact["carried_tokens"]["after"]) == (1, PREFIX + 160_000 + reentry + 100 * fresh)
    assert compact["usd"]["after"] == pytest.approx(
        compact["carried_tokens"]["after"] * READ + (fresh - STILL_CACHED) * (WRITE - READ) + 5_100 * OUTPUT
    )
    assert not box.settings.exists()


def test_sdk_runs_are_not_asked(box):
    heavy(box, entrypoint="sdk-py").prompt().reply(160_000, bash()).prompt().reply(160_000)
    report = box.json("replay")
    assert (report["questions"], report["clears"], report["unattended_sessions"]) == (0, 0, 1)
    assert added(report["usd"]) == 0


def test_until_charges_only_what_is_in_range(box):
    chat = heavy(box)
    asked = box.json("replay")
    chat.wait(days=2).prompt().reply(160_000)
    report = box.json("replay", "--until", "2026-03-03")
    assert (report["clears"], report["carried_tokens"]) == (0, asked["carried_tokens"])


def test_when_nothing_helps(box):
    Chat(box).reply(PREFIX, model="new-model")
    printed = box.zenify("replay").stdout
    assert all(words in printed for words in ("change nothing", "every question is answered yes", "Unpriced"))


def test_with_no_transcripts_it_says_where_it_looked(box):
    done = box.zenify("replay", "--json")
    assert (f"{box.home}/.claude/projects" in done.stderr, json.loads(done.stdout)["clears"]) == (True, 0)


def test_on_the_corpus_dollars_fall_less_than_tokens(box):
    report = box.json("replay", env={"CLAUDE_CONFIG_DIR": str(machine.corpus())})
    tokens, usd = (added(report[key]) / report[key]["before"] for key in ("carried_tokens", "usd"))
    assert -0.41 < tokens < usd < 0


@pytest.mark.parametrize(("context", "compactions"), [(99_000, 0), (101_000, 1)])
def test_the_host_compacts_at_the_size_that_we_say(box, host, context, compactions):
    host.write_settings(limits.compact_at(100_000))
    at_size = script.context_of(host, context, script.bash("true"))
    host.run([*[script.bash("seq 3000")] * 4, at_size, script.context_of(host, None, "summary")])
    assert box.json("cost")["context"]["compactions"] == compactions


@pytest.mark.since(realhost.PINNED)  # an older host ignores `bashOutputMaxChars`
def test_the_host_takes_the_caps_as_we_write_them(box, host):
    host.write_settings({"bashOutputMaxChars": 10_000, "env": {"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS": "10000"}})
    run = host.run([script.bash("seq 3000") + script.read(box.write("a.txt", "a line of text\n" * 2_000))])
    output, page = sorted(len(realhost.text_of(result)) for result in run.results)
    assert (output < 10_000, 10_000 < page < 30_000) == (True, True)
