"""Each report answers within 30 lines of a narrow screen, keeps its caveats, and ends in the next command."""

from datetime import timedelta

import pytest

from tests.reports.test_gain import fold, steps, summarise, told
from tests.support import tuning
from tests.support.chat import START, Chat, bash
from tests.tune.test_prices import with_breaks


@pytest.fixture
def heavy_user(box):
    """Every change of tune's is open to them, and every caveat applies."""
    for chat in tuning.sessions(box)[:2]:
        tuning.long_turn(chat, start=tuning.PREFIX).add({"type": "ai-title", "aiTitle": "A long title " * 9})
    tuning.denied_image(Chat(box, "image"), 50_000).reply(50_000, bash()).reply(50_000)
    Chat(box, "script", entrypoint="sdk-cli").prompt().reply(9_000, ("Agent", {}, ""), model="new-model")
    for number in range(4):
        with_breaks(box, name=f"breaks{number}")
    chat = Chat(box, "today", "/work/a-project-with-a-long-name", START + timedelta(days=2)).prompt().reply(20_000)
    for _ in range(8):
        steps(fold(told(chat, "znf meter: a line").reply(120_000).fold_request("notes", 120_000)), 3)
        chat.fold_request("notes", 30_000).wait(minutes=20).prompt().reply(0, write=50_000)
    summarise(chat)
    with chat.path.open("a") as file:
        file.write("{damaged\n")
    box.zenify("install")


@pytest.mark.usefixtures("heavy_user")
@pytest.mark.parametrize(
    ("arguments", "caveat"),
    [
        (["cost"], "Unpriced, so left out of the dollars: new-model"),
        (["cost", "--since", "2026-03-02T13:00"], "Against the period before"),
        (["replay"], "the work takes the same steps"),
        (["tune"], "claude-opus-5-6, which you run now"),
        (["gain", "--since", "all"], "the work took the same steps"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_the_answer_comes_first(box, arguments, caveat):
    lines, whole = (
        box.zenify(*arguments, *more, env={"COLUMNS": "80"}).stdout.splitlines() for more in ([], ["--details"])
    )
    assert len(lines) <= 30 < len(whole), "\n".join(lines)
    assert caveat in " ".join(" ".join(lines).split())
    assert lines[-1] == whole[-1]
    assert box.zenify(*lines[-1].partition("zenify ")[2].split()).stdout


@pytest.mark.usefixtures("heavy_user")
def test_tune_has_all_of_its_changes_in_that_space(box):
    assert sorted(change["name"] for change in box.json("tune")["changes"]) == ["auto", "cache", "guard", "prefix"]
    assert box.zenify("tune").stdout.count("The catch:") == 4
