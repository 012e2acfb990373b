import pytest

from tests.support import history
from tests.support.client import Client

LEDGER = "- [x] lexer\n- [ ] parser\n  1. [ ] ошибки\n\n```\n- [ ] only an example\n```\n* [ ] docs"


@pytest.fixture
def client(box):
    box.git("init", "-b", "port")
    working = Client(box)
    working.say("Port the parser", "Now the lexer")
    working.be_asked()
    working.write("PLAN.md", LEDGER)
    return working


def test_from_a_plain_terminal_it_shows_the_workspaces_latest_session(box, client):
    assert box.zenify("where", cwd=box.write("src/deep/.keep", "").parent).stdout == (
        f"Session: s100-1 in {box.workspace}\n"
        "Goal: Port the parser\n"
        "Latest requests:\n  Now the lexer\n"
        f"Ledger: {box.workspace}/PLAN.md\n"
        "Unticked:\n  [ ] parser\n  [ ] ошибки\n  [ ] docs\n"
        "Files changed:\n  PLAN.md\n"
        f"Branch: port\nWorktree: {box.workspace}\n"
        "Uncommitted:\n  ?? PLAN.md\n  ?? src/\n"
    )


def test_inside_a_session_it_shows_that_one(box, client):
    other = Client(box, "200")
    other.say("Fix the docs")
    assert box.json("where", env=client.env)["goal"] == "Port the parser"
    assert box.json("where", env=other.env)["goal"] == "Fix the docs"


def test_a_fresh_session_shows_the_one_just_cleared(box, client):
    assert client.clear()
    assert client.clear() is None
    assert box.json("where")["session"] == "s100-1"
    client.say("where were we?")
    assert box.json("where", env=client.env)["session"] == "s100-1"
    client.write("new.py")
    assert box.json("where", env=client.env)["session"] == "s100-3"


def test_a_session_is_named_by_the_start_of_its_id(box, client):
    assert box.json("where", "s10", cwd=box.tmp)["unticked"] == ["parser", "ошибки", "docs"]
    assert "nope is neither a file nor a session" in box.zenify("where", "nope", code=1).stderr


def test_a_session_from_before_the_install_is_read_without_writing(box):
    client = Client(box)
    plan = box.write("TODO.md", b"\xef\xbb\xbf- [ ] ship\r\n")
    history.append(client.transcript, history.prompt("Ship \x1b[2J it", cwd=str(box.workspace)), history.edit(plan))
    for found in (box.json("where"), box.json("where", "s100", cwd=box.tmp)):
        assert (found["unticked"], found["worktree"], found["workspace"]) == (["ship"], None, str(box.workspace))
    assert "Goal: Ship \\x1b[2J it" in box.zenify("where").stdout
    assert not box.state.exists()


def test_a_linked_worktree_is_shown_as_itself(box):
    main = box.root / "main"
    box.git("init", str(main))
    box.git("commit", "--allow-empty", "-m", "start", cwd=main)
    box.git("worktree", "add", "-b", "side", str(box.workspace), cwd=main)
    Client(box).say("Try it")
    (box.workspace / ".bashrc").symlink_to("/dev/null")  # as in the host's sandbox
    assert box.zenify("where").stdout.endswith(f"Branch: side\nWorktree: {box.workspace}\nUncommitted: nothing\n")


def test_with_no_session_it_says_where_it_looked(box):
    assert f"no session has run in {box.workspace}" in box.zenify("where", code=1).stderr


def test_a_new_terminal_shows_the_last_work_and_an_answered_request_shows_itself(box, client):
    assert box.json("where", env=Client(box, "200").env)["session"] == "s100-1"
    client.clear()
    client.say("Explain monads")
    answer = history.reply(20_000)
    answer["message"]["stop_reason"] = "end_turn"
    history.append(client.transcript, answer)
    assert box.json("where", env=client.env)["session"] == "s100-2"


def test_in_a_workspace_of_repositories_the_one_worked_in_is_shown(box):
    box.git("init", "-b", "fix", "api")
    Client(box).write("api/server.py")
    for folder in (box.workspace, box.workspace / "api"):
        found = box.json("where", cwd=folder)
        assert (found["branch"], found["uncommitted"]) == ("fix", ["?? server.py"])
