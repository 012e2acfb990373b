import os

import pytest

from tests.support import history
from tests.support.client import Client
from zenify.core.errors import ZenifyError
from zenify.host import paths, session_finder


def session(folder, name, started_in, age=0):
    path = folder / f"{name}.jsonl"
    history.append(path, history.prompt("go", cwd=str(started_in)), history.reply(9_000))
    os.utime(path, (1e9 - age, 1e9 - age))
    return str(path)


def test_by_id_prefix_file_current_and_latest(box, monkeypatch):
    folder = paths.project_folder(box.workspace)
    old, new = session(folder, "abc-1", box.workspace, age=9), session(folder, "abd-2", box.workspace)
    assert [session_finder.find(name).transcript for name in ("abc-1", "abc", old, None)] == [old, old, old, new]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "abc-1")
    assert session_finder.find().transcript == old
    with pytest.raises(ZenifyError, match="2 sessions start with ab"):
        session_finder.find("ab")


@pytest.mark.parametrize("stored", [True, False])
def test_a_session_that_entered_a_worktree_is_found_from_both_folders(box, monkeypatch, stored):
    client, worktree = Client(box), box.write(".claude/worktrees/feat/a", "").parent
    if stored:
        client.write("a.py")
    session(paths.project_folder(box.workspace), "older", box.workspace, age=9)
    moved = session(paths.project_folder(worktree), client.session, box.workspace)
    assert session_finder.find().transcript == session_finder.find(client.session).transcript == moved
    monkeypatch.chdir(worktree)
    assert session_finder.find().transcript == moved


def test_under_a_chosen_folder_name_each_workspace_finds_its_own(box, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(box.home / "config"))
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "shared")
    own = session(box.home / "config/projects/shared", "own", box.workspace, age=9)
    session(box.home / "config/projects/shared", "other", box.tmp)
    assert session_finder.find().transcript == own
