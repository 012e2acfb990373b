"""Seeded sessions, through replay and through the mod's own machine with the plan that it would be given."""

import json
import random
from pathlib import Path

import pytest

from tests.reports.test_replay_fold import PREFIX, row
from tests.support import asking, machine
from tests.support.chat import Chat, bash

CALLS = {"command": bash(), "commit": bash("git commit -m done"), "question": ("AskUserQuestion", {}, "")}
PAUSES_SECONDS = (280, 400, 1_500, 2_100, 2_300, 9_000)


def session(seed):
    """For each request: what comes before it, how long that takes, and its context."""
    chance, context, steps = random.Random(seed), PREFIX, [("prompt", 1, PREFIX)]
    pauses, breaks = chance.choice((0, 0.1, 0.3)), chance.choice((0, 1, 3))
    while context < 200_000:
        context += chance.randrange(1_000, chance.choice((5_000, 30_000)))
        (after,) = chance.choices(("command", "question", "prompt", "commit"), (10, 1, breaks, breaks / 2))
        steps.append((after, chance.choice(PAUSES_SECONDS) if chance.random() < pauses else 5, context))
    return steps


def written(box, steps):
    chat, requests = Chat(box), []
    chat.path.unlink(missing_ok=True)
    for (after, seconds, context), (following, *_) in zip(steps, [*steps[1:], ("prompt",)], strict=True):
        chat.wait(seconds=seconds)
        if after == "prompt":
            chat.prompt()
        requests.append({"now": (chat.now.timestamp() + 1) * 1000, "context": context, "after": after})
        chat.reply(context, *([CALLS[following]] if following in CALLS else []))
    return chat, requests


def by_the_mod(box, steps):
    chat, requests = written(box, steps)
    plan = asking.ask(box, chat, "plan", host={"ceiling": 367_000}, model="claude-opus-5-6")
    given = {"machine": str(machine.ROOT / "src/zenify/mod/machine.js"), "plan": plan, "requests": requests}
    driver = Path(__file__).with_name("play_machine.mjs")
    done = box.run(machine.program("node"), driver, stdin=given)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("seed", range(24))
def test_they_fold_at_the_same_request_after_the_same_renewals_and_notes(box, seed):
    budget, policy = (("auto", ("fold_by_cost", 0)), ("120k", ("fold", 120_000)))[seed % 2]
    box.zenify("auto", "on", "--budget", budget)
    steps = session(seed)
    place = by_the_mod(box, steps)["foldedAt"]
    written(box, steps[: place + 1])
    assert row(box, *policy)["restarts"] == 1
    left, replayed = by_the_mod(box, steps[:place]), row(box, *policy)
    assert [replayed[key] for key in ("restarts", "notes", "renewals")] == [0, left["notes"], left["renewals"]]
