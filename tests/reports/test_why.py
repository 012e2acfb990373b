"""`zenify why`, and the plan's windows in `cost --by block`, at a fixed moment."""

import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import history
from tests.support.chat import START, Chat
from zenify.core.fields import Fields
from zenify.fold import protocol
from zenify.host import plan_limits

MILLION = 10**6  # of cache reads cost $0.20


def at(hours):
    """So many hours after noon on a Monday."""
    return int(START.timestamp() + hours * 3600)


@pytest.fixture(autouse=True)
def clock(box, monkeypatch):
    box.env["TZ"] = "UTC"

    def set_to(hours):
        monkeypatch.setattr(time, "time", lambda: at(hours))

    set_to(2)
    return set_to


def report_shares(**limits):
    """Each limit is its percentage, and the hour of its reset."""
    sent = {kind: {"used_percentage": used, "resets_at": at(resets)} for kind, (used, resets) in limits.items()}
    plan_limits.keep(Fields(sent))


def session(box, title, hours=0, project="/work/app"):
    return Chat(box, title[:4], project, START + timedelta(hours=hours)).add({"type": "ai-title", "aiTitle": title})


def refused(chat, kind, resets):
    limit = {"status": "rejected", "rateLimitType": kind, "resetsAt": at(resets)}
    return chat.add(history.reply(0, "<synthetic>") | {"apiError": "usage_limit_reached", "quotaLimits": limit})


def why(box):
    return [line.strip() for line in box.zenify("why", env={"COLUMNS": "80"}).stdout.splitlines()]


def work(box):
    """$0.50 in all. A quarter of it is the $0.12 that writing 25k tokens again cost above reading them."""
    session(box, "Before the window", -3).reply(5_000, output=50_000)
    session(box, "Port the parser").reply(25_000).wait(hours=1).reply(0, write=25_000, output=11_000)
    return session(box, "Fix the basket", 1, "/work/shop").reply(0, output=30_000, model="claude-haiku-4-5")


def test_on_a_plan_it_gives_the_pace_and_what_took_the_window(box):
    work(box)
    report_shares(five_hour=(75, 4), seven_day=(31, 48))
    assert why(box) == [
        "5-hour limit: 75% at 14:00; runs out 15:00 at this pace; resets 16:00.",
        "Weekly limit: 31% at 14:00; resets Wed 12:00.",
        "",
        "2 sessions since 11:00   project   share   cache rebuilds",
        "─" * 57,
        "Port the parser          app         70%           1, 24%",
        "Fix the basket           shop        30%                -",
        "",
        "Models: opus-5-6 70%, haiku-4-5 30%.",
        "1 cache rebuild, where a break had let the cache expire, took 24%.",
        "Would help most (about 24%): /compact or /clear before a long break.",
        "Shares are estimated from API prices. Other devices and claude.ai are not seen.",
    ]


def test_on_an_api_key_it_gives_todays_dollars(box):
    work(box)
    session(box, "Yesterday", -13).reply(MILLION)
    shown = why(box)
    assert shown[0] == "Today: $1.50 at API list prices, for 146k tokens."
    assert shown[4:6] == [
        "Before the window   app       $1.00                -",
        "Port the parser     app       $0.35         1, $0.12",
    ]


@pytest.mark.parametrize(("hour", "reset"), [(2, "resets 16:00"), (20, "was reset Mon 16:00")])
def test_a_refusal_is_enough_even_the_morning_after_and_once_its_transcript_is_gone(box, clock, hour, reset):
    chat = refused(work(box), "five_hour", 4)
    box.zenify("cost")
    chat.path.unlink()
    clock(hour)
    shown = why(box)
    assert shown[0].startswith("5-hour limit: reached at ")
    assert shown[0].endswith(f"13:00; {reset}.")
    assert shown[2].startswith("2 sessions since")


def test_the_more_pressing_limit_is_the_one_explained(box):
    refused(work(box), "seven_day_opus", 48)
    report_shares(five_hour=(20, 4), seven_day=(31, 48))
    shown = why(box)
    assert shown[:2] == [
        "Weekly opus limit: reached at 13:00; resets Wed 12:00.",
        "5-hour limit: 20% at 14:00; resets 16:00.",
    ]
    assert shown[3].startswith("2 sessions since Feb 25 12:00")
    assert "Models: opus-5-6 100%." in shown, "no other model counts against that limit"


def test_a_share_that_fell_is_believed(box, clock):
    """A larger plan, bought at the limit."""
    report_shares(five_hour=(100, 4))
    clock(3)
    report_shares(five_hour=(25, 4))
    assert why(box)[:2] == [
        "5-hour limit: 25% at 15:00; resets 16:00.",
        "This machine has made no request since 11:00.",
    ]


def test_a_spend_limit_comes_with_todays_dollars(box):
    work(box)
    report_shares(spend_limit=(62, 30 * 24))
    assert why(box)[:2] == [
        "Spend limit: 62% at 14:00; resets Apr 01 12:00.",
        "Today: $1.50 at API list prices, for 146k tokens.",
    ]


def heavy_day(box):
    for number in range(6):
        chat = session(box, f"{number} \x1b[2J" + "long " * 40, project="/work/" + "long" * 20)
        for step in range(120):
            chat.prompt().reply(20_000 + step * 2_500, write=2_500)
        chat.wait(minutes=20).reply(0, write=320_000)


def test_a_heavy_day_fits_15_lines_and_names_what_tune_recommends(box):
    heavy_day(box)
    report_shares(five_hour=(75, 4), seven_day=(95, 48))
    shown = why(box)
    assert len(shown) <= 15
    assert "\x1b" not in "".join(shown)
    assert "let long sessions restart at about" in shown[-3]
    assert shown[-2] == box.json("tune")["recommendation"]["command"]


def typed(box, words, **fields):
    asked = box.event("Fold", protocol=protocol.PROTOCOL, ask="command", words=words, gets_events=True, **fields)
    return box.hook("fold", asked)["text"].splitlines()


def test_in_the_session_a_report_fits_the_terminal_and_names_its_step_as_it_is_typed_there(box):
    box.zenify("install")
    heavy_day(box)
    Chat(box, "today", start=datetime.now(UTC)).prompt().reply(20_000)
    assert "  /znf on 150000" in typed(box, "why")
    assert "  /znf doctor" in typed(box, "gain")
    shown = typed(box, "cost", columns=60)
    assert max(len(line) for line in shown if not line.startswith("  ! ")) <= 60
    assert re.fullmatch(r"  ! \S*zenify tune", shown[-2])
    assert "is not an age" in typed(box, "cost --since x")[2]


@pytest.mark.parametrize(("version", "folds"), [("2.1.358", True), ("2.1.300", False)])
def test_znf_lists_the_reports_always_and_the_folds_commands_only_where_they_work(box, version, folds):
    listed = {line.split()[1] for line in typed(box, "", version=version) if line.startswith("  /znf")}
    assert {"why", "cost", "context", "gain", "doctor"} <= listed
    assert bool(listed & {"fold", "hold", "budget", "undo"}) == folds


def test_blocks_are_the_plans_windows_where_known_and_guessed_around_them(box, clock):
    for minutes, tokens in [(-60, 1), (19, 20), (21, 300), (319, 4_000), (321, 50_000), (900, 600_000)]:
        chat = session(box, str(minutes), minutes / 60).reply(tokens)
    report_shares(five_hour=(62, 5 + 1 / 3))
    refused(chat, "seven_day", 48)
    rows = box.json("cost", "--by", "block")["rows"]
    assert [(row["name"][8:], row["cache_read"], row["used_percent"], row["limit_reached"]) for row in rows] == [
        ("02 11:00", 21, None, ""),
        ("02 12:20", 4_300, 62, ""),
        ("02 17:20", 50_000, None, ""),
        ("03 03:00", 600_000, None, "weekly limit"),
    ]
    assert "hit the weekly limit" in box.zenify("cost", "--by", "block").stdout
    heading, _, known, *_ = box.zenify("cost", "--by", "block", "--csv").stdout.splitlines()
    assert (heading.split(",")[-2:], known.split(",")[-2:]) == (["used_percent", "limit_reached"], ["62", ""])
