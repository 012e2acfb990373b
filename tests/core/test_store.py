import json
import os
import stat
import time
import uuid
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import faults, history
from tests.support.sandbox import SESSION
from zenify.core import stored_sessions
from zenify.core.store import Store


@pytest.fixture
def file(box):
    box.meter()
    return box.state / "sessions" / SESSION / "session.jsonl"


@given(st.text(min_size=1), st.lists(st.tuples(st.text(max_size=3), st.integers(0, 10**9)), max_size=8))
def test_what_is_added_is_read_back_under_any_id(box, name, calls):
    session_id, expected = f"{name}{uuid.uuid4()}", Counter()
    for tool, size in calls:
        with Store(session_id) as session:
            session.add(tool, size)
        expected[tool] += size
    assert {tool: counts["bytes"] for tool, counts in Store(session_id).session().tools.items()} == dict(expected)
    assert os.path.dirname(Store(session_id).folder) == str(box.state / "sessions")


@pytest.mark.parametrize("name", ["../../escape", "/etc/x", "..", "a" * 5000])
def test_an_id_is_never_a_path(box, name):
    box.meter(session_id=name, agent_id=name)
    assert box.report(name)["agents"][0]["id"] == name
    assert {path.parent.parent for path in box.root.rglob("*") if path.is_file()} == {box.state / "sessions"}


def test_the_store_is_private_and_holds_no_output(box):
    box.meter({"stdout": "SECRET"}, "Bash", {"command": "SECRET"})
    box.meter({"content": "SECRET"}, "Write", {"file_path": "/a.py", "content": "SECRET"})
    for path in (box.state, *box.state.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)
        assert path.is_dir() or b"SECRET" not in path.read_bytes()


def test_a_session_file_does_not_grow_with_the_calls(file):
    for _ in range(1000):
        with Store(SESSION) as session:
            assert session.mark_seen(uuid.uuid4().hex)
            session.add("Bash", 1)
        assert file.stat().st_size < 70_000


def test_a_torn_write_loses_that_call_alone(box, file):
    box.meter()
    file.write_bytes(file.read_bytes()[:-9])
    box.meter()
    assert (box.report()["tool_calls"], box.errors()) == (2, [])


@pytest.mark.parametrize(
    "damage", ["", "\0" * 99, "[]", '{"version": 1, "tools": 5, "updated": "x"}', '{"tool_calls": 1}']
)
def test_a_damaged_file_restarts_the_counts_but_never_asks_again(box, file, damage):
    history.append(box.transcript, history.reply(200_000))
    assert box.meter()
    file.write_text(damage)
    box.zenify("observe", "report")
    assert box.meter(may_log=True) is None
    assert (box.report()["tool_calls"], box.report()["asked"]) == (1, True)
    assert "was damaged" in box.errors()[0]


def test_a_newer_format_is_left_alone(box, file):
    file.write_text(newer := json.dumps({"version": 2, "id": SESSION}))
    box.meter(may_log=True)
    assert file.read_text() == newer
    assert "newer zenify" in box.errors()[0]


def test_a_kill_at_any_step_loses_that_call_at_most(box, file):
    history.append(box.transcript, history.reply(200_000))
    box.write(box.config, "[meter]\nresult_bytes = 9999\n")

    def event():
        return box.tool_event("PostToolUse", "Write", {"file_path": "/a.py"})

    for _ in faults.killed_at_each_step(box, "hook", "meter", stdin=event):
        assert Store(SESSION).session().tools["mcp__notes__find"] == {"calls": 1, "bytes": 2}
    box.meter()
    assert (box.report()["tools"]["mcp__notes__find"]["calls"], Store(SESSION).changed(), box.errors()) == (
        2,
        ["/a.py"],
        [],
    )


@pytest.mark.parametrize(("days", "kept"), [(29, True), (31, False), (-400, True)])
def test_sessions_are_pruned_after_30_days_and_survive_a_clock_set_back(box, file, days, kept):
    then = time.time() - days * 86_400
    os.utime(file.parent, (0, 0))
    for path in file.parent.iterdir():
        os.utime(path, (then, then))
    box.meter(session_id="another")
    assert file.exists(), "the meter never waits for pruning"
    for _ in range(3):  # on a busy machine a start can run out of time, and the next carries on
        box.hook("session", box.event("SessionStart", session_id="another", source="startup"))
    assert file.exists() == kept


def test_pruning_stops_at_its_time_and_the_next_start_carries_on(box):
    for number in range(50):
        old = box.write(box.state / "links" / str(number), "{}")
        os.utime(old, (0, 0))
    stored_sessions.prune(seconds=-1)
    assert len(os.listdir(old.parent)) == 50
    stored_sessions.prune(seconds=60)
    assert os.listdir(old.parent) == []


def test_the_report_names_tools_and_agents_as_text(box):
    box.meter("x" * 2000, "mcp__[red]\x1b[2J")
    box.meter(agent_id="a1", agent_type="Explore")
    shown = box.zenify("observe", "report", "sess").stdout
    assert "2KB/1" in shown
    assert "mcp__[red]\\x1b[2J" in shown
    assert "inside Explore a1" in shown
