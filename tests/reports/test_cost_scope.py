"""Which work `cost` covers, and how it groups it."""

import shutil
import sys
import unicodedata

import pytest

from tests.support.chat import START, Chat, read
from zenify.history import projects

MILLION = 1_000_000


def rows(box, by, *flags, **options):
    return {row["name"]: row["cache_read"] for row in box.json("cost", "--by", by, *flags, **options)["rows"]}


def test_weeks_start_on_monday_and_months_are_in_order(box):
    Chat(box, start=START.replace(month=2, day=28)).reply(1).wait(days=1).reply(20).wait(days=1).reply(300)
    assert list(rows(box, "week").items()) == [("2026-02-23", 21), ("2026-03-02", 300)]
    assert list(rows(box, "month").items()) == [("2026-02", 1), ("2026-03", 320)]


def test_a_block_is_five_hours_from_the_hour_of_the_accounts_first_request(box):
    Chat(box, "other", "/work/other", START.replace(hour=9, minute=40)).reply(1)
    Chat(box, start=START.replace(hour=13, minute=59)).reply(20).wait(minutes=1).reply(300).wait(hours=12).reply(4_000)
    expected = {"2026-03-02 09:00": 20, "2026-03-02 14:00": 300, "2026-03-03 02:00": 4_000}
    assert rows(box, "block", "--project", "app") == expected
    assert rows(box, "block", env={"TZ": "IST-5:30"})["2026-03-02 14:30"] == 21


def test_the_period_before_shows_what_grew(box):
    Chat(box, "too-early").wait(days=-8).reply(90 * MILLION)
    Chat(box, "a").wait(days=-7).reply(5 * MILLION)
    Chat(box, "b").reply(5 * MILLION)
    Chat(box, "c", "/work/api").wait(days=6).reply(MILLION, read("/a", 22_000_000)).reply(11 * MILLION)
    week = "--since", "2026-03-02", "--until", "2026-03-08"
    previous = box.json("cost", *week)["previous"]
    assert (previous["first_day"], previous["last_day"], previous["totals"]["usd"]) == ("2026-02-23", "2026-03-01", 1)
    grew = {row["name"]: row["after"] - row["before"] for row in previous["grew"]}
    assert grew == pytest.approx({"/work/api": 2.4, "cache read": 2.4, "results: Read": 2, "fixed": 0.4})
    assert "(2026-02-23 to 2026-03-01): $1.00 to $3.40 (+240%), 1 to 3 requests" in box.zenify("cost", *week).stdout
    assert (previous["history_starts"], box.json("cost")["previous"]) == (None, None)
    longer = "--since", "2026-03-01", "--until", "2026-03-31"
    assert "starts on 2026-02-22, so that period may be incomplete" in box.zenify("cost", *longer).stdout
    assert "no requests in the period before" in box.zenify("cost", "--since", "2026-01-01").stdout


def test_without_a_price_growth_is_in_tokens(box):
    Chat(box).wait(days=-1).reply(100).wait(days=1).reply(900, model="other")
    previous = box.json("cost", "--since", "2026-03-02", "--until", "2026-03-02")["previous"]
    assert previous["unit"] == "tokens"
    assert {"kind": "model", "name": "other", "before": 0, "after": 900} in previous["grew"]


@pytest.fixture
def three_folders(box):
    desktop = {"darwin": "Library/Application Support"}.get(sys.platform, ".config")
    session = box.home / desktop / "Claude/local-agent-mode-sessions/account/team/local_1"
    Chat(box, "a").reply(1, id="copied")
    Chat(box, "b", path=box.home / ".config/claude/projects/p/b.jsonl").wait(hours=1).reply(1, id="copied").reply(20)
    Chat(box, "c", path=session / ".claude/projects/p/c.jsonl").reply(300)
    Chat(box, "no-transcript", path=session / "outputs/data.jsonl").reply(4_000)
    return session


def test_other_history_folders_are_mentioned_and_can_be_added(box, three_folders):
    assert (rows(box, "session"), "add `--folder all`" in box.zenify("cost").stderr) == ({"a": 1}, True)
    assert rows(box, "session", "--folder", "all") == {"a": 1, "b": 20, "c": 300}
    assert rows(box, "session", "--folder", "~/.config/claude", "--folder", "~/.claude") == {"a": 1, "b": 20}
    box.write(box.config, f'[history]\nfolders = ["{three_folders.parents[3]}", "/unplugged"]')
    assert rows(box, "session") == {"a": 1, "c": 300}
    assert box.zenify("cost").stderr == "zenify: /unplugged, in history.folders, is not a folder, and is not counted\n"
    shutil.rmtree(three_folders.parents[3])
    assert rows(box, "session") == {"a": 1, "c": 300}
    assert "nowhere is not a folder" in box.zenify("cost", "--folder", "nowhere", code=2).stderr


def test_a_worktree_of_the_hosts_belongs_to_its_repository_though_it_is_gone(box):
    Chat(box, "a").reply(1)
    Chat(box, "b", "/work/app/.claude/worktrees/calm-otter").reply(20)
    Chat(box, "c", "C:\\app\\.claude\\worktrees\\x").reply(300)
    assert rows(box, "project", "--project", "app") == {"/work/app": 21, "C:\\app": 300}
    assert rows(box, "project", "--project", "calm-otter") == {"/work/app": 20}


def test_a_worktree_in_the_usual_folder_belongs_to_its_repository_though_it_is_gone(box):
    Chat(box, "a", "/work/app/.worktrees/1").reply(1)
    Chat(box, "b", "/work/app/.worktrees/fix/the-parser").reply(20)
    Chat(box, "c", "C:\\app\\.worktrees\\1").reply(300)
    Chat(box, "d", shared := f"{box.home}/.worktrees/site").reply(4_000)
    assert rows(box, "project") == {"/work/app": 21, "C:\\app": 300, shared: 4_000}


def test_any_linked_worktree_belongs_to_its_repository(box):
    box.git("init")
    box.git("commit", "--allow-empty", "-m", "first")
    box.git("worktree", "add", linked := box.root / "fix")
    Chat(box, "a", str(box.workspace)).reply(1)
    Chat(box, "b", str(linked)).reply(20)
    assert rows(box, "project", "--project", cwd=linked) == {str(box.workspace): 21}
    box.git("worktree", "remove", linked)
    Chat(box, "b", str(linked)).reply(300, id="later")
    assert rows(box, "project") == {str(box.workspace): 321}


@pytest.mark.parametrize(
    ("folder", "wanted", "case_blind", "matches"),
    [
        ("/work/App", "app", False, False),
        ("/work/App", "app", True, True),
        ("/work/App/src", "/WORK/app/", True, True),
        ("C:\\Code\\App", "c:/code", False, True),
        ("C:\\Code2\\App", "c:\\code", False, False),
        (unicodedata.normalize("NFD", "/work/café"), "café", False, True),
    ],
)
def test_a_project_ignores_case_where_the_system_does(monkeypatch, folder, wanted, case_blind, matches):
    monkeypatch.setattr(projects, "CASE_BLIND", case_blind)
    assert projects.matcher(wanted)(folder) is matches


def test_one_session_with_its_subagents_however_it_is_named(box):
    chat = Chat(box, "abc-1", str(box.workspace)).reply(1)
    Chat(box, "abc-1", path="abc-1/subagents/agent-a.jsonl", isSidechain=True, agentId="a").reply(20)
    Chat(box, "abc-2").reply(300)
    for name in (["abc-1"], [chat.path], []):
        assert rows(box, "session", "--session", *name) == {"abc-1": 21}
    assert rows(box, "session", "--session", env={"CLAUDE_CODE_SESSION_ID": "abc-2"}) == {"abc-2": 300}
    assert "2 sessions start with abc" in box.zenify("cost", "--session", "abc", code=1).stderr
    assert "xyz is neither a file nor a session" in box.zenify("cost", "--session", "xyz", code=1).stderr
    assert "No such file" in box.zenify("cost", "--session", "xyz.jsonl", code=1).stderr
    assert "no requests of session abc-2" in box.zenify("cost", "--session", "abc-2", "--since", "1h").stderr

    moved = chat.path.parent.rename(box.root / "moved")
    assert rows(box, "session", "--session", "abc-1") == {"abc-1": 21}, "the index alone knows it"
    shutil.rmtree(box.state)
    assert rows(box, "session", "--session", moved / "abc-1.jsonl") == {"abc-1": 21}
    assert rows(box, "session") == {}


def test_a_session_is_listed_as_people_know_it(box):
    chat = Chat(box, "1284c080-full", gitBranch="fix").reply(5 * MILLION).add({"type": "ai-title", "aiTitle": "Old"})
    chat.wait(days=1).reply(5 * MILLION).add({"type": "ai-title", "aiTitle": "Fix\x1b the\nparser"})
    Chat(box, chat.name, "/tmp", path="x/subagents/agent-a.jsonl", isSidechain=True, agentId="a").reply(15 * MILLION)
    line = '1284c080 "Fix\\x1b the parser" · app (fix) · 2026-03-02 to 2026-03-03 · $5.00'
    assert line in box.zenify("cost", "--session", "1284").stdout
    assert line in box.zenify("context", "1284").stdout
    expected = {"project": "/work/app", "branch": "fix", "last_day": "2026-03-03", "subagent_usd": 3}
    assert box.json("cost", "--by", "session")["rows"][0].items() >= expected.items()
    assert box.json("context", "1284")["sessions"][0].items() >= expected.items()
    chat.add({"type": "custom-title", "customTitle": "=Mine"}).add({"type": "ai-title", "aiTitle": "Newer"})
    assert ",'=Mine,/work/app,fix," in box.zenify("cost", "--by", "session", "--csv").stdout
