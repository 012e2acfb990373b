"""A session that the host gave no title goes by the start of its first real prompt."""

import csv
import html
import re

import pytest

from tests.reports.test_gain import fold, steps
from tests.support.chat import Chat
from zenify.history import first_prompts

ID = "0a1b2c3d-0000-4000-8000-000000000001"
COMMAND = "<command-name>/model</command-name>\n<command-args>opus</command-args>"
SKILL = "<command-message>review</command-message>\n<command-name>/review</command-name><command-args>12</command-args>"


def titles(box, *arguments):
    return [row["title"] for row in box.json("cost", "--by", "session", *arguments)["rows"]]


@pytest.mark.parametrize(
    "command",
    [
        "cost",
        "cost --by day",
        "cost --by session",
        "cost --by session --csv",
        "cost --by session --json",
        f"context {ID}",
        f"context {ID} --json",
        "gain --since all --json",
        "dashboard -o -",
    ],
)
def test_every_report_names_it_and_the_index_does_not(box, command):
    steps(fold(Chat(box, ID).prompt("Port the\n  parser").reply(0, write=20_000).prompt("then test").reply(120_000)), 3)
    assert "Port the parser" in box.zenify(*command.split()).stdout
    (index,) = box.root.rglob("*.sqlite3")
    assert b"parser" not in index.read_bytes()


@pytest.mark.parametrize(
    ("first", "name"),
    [
        (SKILL, "/review 12"),
        ([{"type": "image", "source": {}}, {"type": "text", "text": "Why is it blank?"}], "Why is it blank?"),
        ("word " * 9_000, "word " * 23 + "word…"),
    ],
    ids=["skill", "image", "long"],
)
def test_the_hosts_own_messages_are_passed_over(box, first, name):
    chat = Chat(box, ID).prompt("Caveat: the messages below", isMeta=True, origin=None).prompt(COMMAND, origin=None)
    chat.prompt("<local-command-stdout>Set</local-command-stdout>", origin=None).prompt("Warmup", isSidechain=True)
    chat.prompt(first).reply(1_000)
    assert titles(box) == [name]


def test_a_title_is_kept(box):
    Chat(box, ID).prompt("Port the parser").add({"type": "ai-title", "aiTitle": "Parser port"}).reply(1_000)
    assert titles(box) == ["Parser port"]


def test_a_session_whose_transcript_is_gone_keeps_its_figures(box):
    path = Chat(box, ID).prompt("Port the parser").reply(1_000).path
    assert titles(box) == ["Port the parser"]
    path.unlink()
    assert titles(box) == [""]
    assert "<h3>Untitled session</h3>" in box.zenify("dashboard", "-o", "-").stdout


def test_a_renamed_transcript_is_found_in_another_folder_or_by_its_path(box):
    path = Chat(box, ID).prompt("Port the parser").reply(1_000).path
    moved = box.write("saved/[march]/parser.jsonl", path.read_text())
    path.unlink()
    assert titles(box, "--folder", "saved") == titles(box, "--session", moved) == ["Port the parser"]
    assert box.json("context", moved)["sessions"][0]["title"] == "Port the parser"


def test_only_the_sessions_that_are_shown_are_read(box, monkeypatch):
    for number in range(1, 9):
        Chat(box, f"{ID[:-1]}{number}").prompt(f"job {number}").reply(number * 1_000)
    opened, matching = [], first_prompts.tail.matching

    def watched(path, *arguments, **options):
        opened.append(path)
        return matching(path, *arguments, **options)

    monkeypatch.setattr(first_prompts.tail, "matching", watched)
    assert titles(box, "--top", "2") == ["job 8", "job 7"]
    assert len(opened) == 2


def test_a_prompt_stays_text(box):
    Chat(box, ID).prompt('=1+1,"x"\r\n\x1b[2J[red]<b>\u202e').reply(1_000)
    shown = '=1+1,"x" \\x1b[2J[red]<b>\\u202e'
    assert shown in box.zenify("cost", "--by", "session").stdout
    (row,) = csv.DictReader(box.zenify("cost", "--by", "session", "--csv").stdout.splitlines())
    assert row["title"] == f"'{shown}"
    page = re.sub(r'<span class="(word|long)">|</span>|<wbr>', "", box.zenify("dashboard", "-o", "-").stdout)
    assert f"<h3>{html.escape(shown, quote=False)}</h3>" in page
