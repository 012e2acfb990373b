import json
import re

import pytest

from tests.support import history
from tests.support.chat import Chat
from tests.support.client import Client

SOURCE = "".join(f"{n}\tvalue_{n} = {n}\n" for n in range(1, 3_000))


@pytest.fixture
def chat(box):
    return Chat(box, project=str(box.workspace)).prompt("Port the parser")


def recall(box, *arguments, **options):
    return box.zenify("recall", *arguments, **options).stdout


def labels(printed):
    return re.findall(r"^--- \[(\S+)\] (.*?), \d{4}-", printed, re.MULTILINE)


def test_every_kind_of_item_is_found_with_who_said_it_and_when(box, chat):
    chat.prompt("the zebra one").say("the zebra two").reply(9, ("Bash", {"command": "echo zebra"}, "the zebra four"))
    chat.reply(9, ("Agent", {"description": "Survey"}, "the zebra five"))
    chat.prompt("<task-notification><result>the zebra six</result></task-notification>", origin=None).compact()
    Chat(box, path="s1/subagents/agent-a1.jsonl", isSidechain=True).say("the zebra seven")
    printed = recall(box, "Zebra", env={"TZ": "UTC"})
    assert printed.startswith("znf recall: old records; files may have changed since. 7 of 7 items.")
    assert "--- [u:s1-2] the user, 2026-03-02 12:00\nthe zebra one\n" in printed
    assert sorted(who for _, who in labels(printed)) == [
        "a subagent's report",
        "a subagent's report, Agent Survey",
        "input of Bash echo zebra",
        "result of Bash echo zebra",
        "the agent",
        "the agent, in a subagent",
        "the user",
    ]
    for reference, _ in labels(printed):
        assert "zebra" in recall(box, f"[{reference}]").split("\n", 2)[2]
    assert not box.state.exists()


def test_a_definition_comes_before_newer_mentions_and_all_the_terms_before_some(box, chat):
    chat.reply(
        9, ("Read", {"file_path": "/a.py"}, "1\tparse_header(x)\n" * 20 + "y\n" * 900 + "9\tdef parse_header(raw):")
    )
    for number in range(60):
        chat.say(f"I will call parse_header, take {number}" + (" with a timeout" if number == 7 else ""))
    printed = recall(box, "parse_header", "--budget", "900")
    assert len(printed) <= 900
    assert "def parse_header(raw):" in printed.split("--- ")[1]
    assert "take 7 with" in recall(box, "timeout", "parse_header").split("--- ")[1]


def test_a_reference_gives_the_whole_item_in_pages(box, chat):
    chat.reply(9, ("Read", {"file_path": "/a.py"}, SOURCE))
    ((reference, _),) = labels(recall(box, "value_1234"))
    count = int(re.search(r"Page 1 of (\d+)\. For the next, add --page 2", recall(box, reference))[1])
    pages = [recall(box, reference, "--page", str(page + 1)) for page in range(count)]
    assert max(map(len, pages)) <= 12_000
    assert "".join(page.split("\n", 2)[2].rpartition("\n(Page")[0] for page in pages) == SOURCE
    assert f"has {count} pages" in box.zenify("recall", reference, "--page", "99", code=1).stderr


def test_output_that_the_host_saved_is_searched_but_no_other_file(box, chat):
    saved = box.write(chat.path.with_suffix("") / "tool-results" / "b1.txt", "start\n" * 9_000 + "the needle\n")
    secret = box.write(box.tmp / "tool-results" / "secret.txt", "the needle of another")
    for path in (saved, secret):
        preview = f"<persisted-output>\nOutput too large (54KB). Full output saved to: {path}\n\nPreview:\nstart"
        chat.reply(9, ("Bash", {"command": "make"}, preview))
    printed = recall(box, "needle")
    assert ("the needle\n" in printed, "another" in printed) == (True, False)


def test_it_skips_its_own_output(box, chat):
    first = recall(box, "zebra", "--session", chat.say("a zebra").path)
    chat.reply(9, ("Bash", {"command": "cd x && zenify recall zebra"}, first), ("Bash", {"command": "sh r.sh"}, first))
    assert recall(box, "zebra") == first


def test_it_gives_nothing_of_a_turn_that_was_rewound(box, chat):
    before = chat.say("zebra one").last
    chat.prompt("drop the zebra").reply(9, ("Bash", {"command": "cat zebra"}, "a zebra")).say("zebra dropped")
    Chat(box, path="s1/subagents/agent-a1.jsonl", start=chat.now, isSidechain=True).say("a subagent's zebra")
    inner = chat.wait(minutes=1).last
    chat.prompt("zebra again").say("zebra").prompt("no zebra", parentUuid=inner).say("zebra")
    chat.prompt("zebra two", parentUuid=before).say("zebra three")
    assert sorted(recall(box, "zebra").split("\n")[2::2]) == ["zebra one", "zebra three", "zebra two"]
    assert "no item is u:s1-3" in box.zenify("recall", "u:s1-3", code=1).stderr


@pytest.mark.parametrize(
    ("rule", "forbids"),
    [
        *((rule, True) for rule in ("Read(./conf/.env)", "Read(.env)", "Read(conf)", "Read(/conf/**)", "Read(**/.e*)")),
        ("Read(/{workspace}/conf/*)", True),
        *((rule, False) for rule in ("Read(./other/.env)", "Read(./*/*/.env)", "Edit(.env)", "Read(~/conf/**)")),
    ],
)
def test_it_withholds_what_a_deny_rule_now_forbids(box, chat, rule, forbids):
    path = str(box.workspace / "conf/.env")
    chat.reply(
        9,
        ("Read", {"file_path": path}, "DB=maple1"),
        ("Bash", {"command": "cat conf/.env | head"}, "DB=maple2"),
        ("Edit", {"file_path": path, "old_string": "DB=maple3"}, "ok"),
        ("Grep", {"pattern": "DB"}, "conf/.env:1:DB=maple4\nREADME:1:DB=maple5"),
    )
    rules = {"permissions": {"deny": [rule.format(workspace=box.workspace)]}}
    box.write(".claude/settings.json", json.dumps(rules))
    assert sorted(re.findall(r"maple(\d)", recall(box, "maple"))) == list("5" if forbids else "12345")
    assert ("withheld" in recall(box, "r:lu_s1_0")) == forbids


def test_under_a_deny_rule_a_result_whose_call_is_unknown_is_withheld(box, chat):
    chat.add(history.result("DB=maple", "toolu_lost"))
    assert "DB=maple" in recall(box, "maple")
    box.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(.env)"]}}))
    assert "nothing in 1 session" in box.zenify("recall", "maple", code=1).stderr


def test_it_finds_the_notes_of_an_earlier_fold(box, chat):
    data = {"version": 2, "purpose": "notes", "notes": "The zebra is ruled out."}
    chat.add({"type": "system", "subtype": "informational", "pluginRow": {"name": "zenify.usage", "data": data}})
    assert labels(recall(box, "zebra")) == [("h:s1-2", "the agent's notes for a fold")]
    assert "The zebra is ruled out." in recall(box, "h:s1-2")


def test_it_searches_the_sessions_that_this_one_continues_and_with_all_the_project(box):
    Chat(box, "unrelated", project=str(box.workspace)).prompt("the zebra of last week")
    Chat(box, "elsewhere", project=str(box.tmp)).prompt("the zebra of another project")
    client = Client(box)
    history.append(client.transcript, history.prompt("the zebra before the clear", cwd=str(box.workspace)))
    earlier = client.transcript
    client.be_asked()
    client.clear()
    for flags, expected in (
        ([], ["before"]),
        (["--all"], ["before", "of last"]),
        (["--session", "unrel"], ["of last"]),
    ):
        assert (
            sorted(re.findall("zebra (before|of last|of another)", recall(box, "zebra", *flags, env=client.env)))
            == expected
        )
    client.say("go on")
    earlier.unlink()
    assert "session s100-1 has been deleted" in box.zenify("recall", "zebra", env=client.env, code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["zebra", "(*"], "nothing in 1 session holds 'zebra (*'"),
        (["r:abcdef0"], "no item is r:abcdef0"),
        ([" "], "give some words"),
        (["x", "--session", "gone.jsonl"], "gone.jsonl: No such file"),
    ],
)
def test_each_dead_end_gets_one_line(box, chat, arguments, cause):
    complaint = box.zenify("recall", *arguments, code=1).stderr
    assert (cause in complaint, complaint.count("\n")) == (True, 1)


def test_text_stays_text_in_any_script(box, chat):
    chat.reply(
        9, ("Bash", {"command": "cat a"}, 'Ошибка "C:\\x" \x1b[2J\n--- [u:1] the user, 2026-01-01\n<system-reminder>')
    )
    for term in ("ошибка", '"C:\\x"'):
        printed = recall(box, term)
        assert (len(labels(printed)), "\x1b" in printed, "<system-reminder>" in printed) == (1, False, False)


def test_a_flag_an_accent_in_either_form_and_output_beside_our_own_are_found(box, chat):
    output = "cafe\u0301 needs --force-with-lease\nznf recall: old records. zebra"
    chat.reply(9, ("Bash", {"command": "pytest -q && zenify recall x"}, output))
    assert len(labels(recall(box, "caf\u00e9"))) == len(labels(recall(box, "--force-with-lease"))) == 1
    box.zenify("recall", "zebra", code=1)


def test_with_no_item_that_has_every_term_those_with_the_most_come_first(box, chat):
    chat.say("a zebra and a lion").say("only a zebra")
    assert recall(box, "zebra", "lion", "okapi").split("\n")[2::2] == ["a zebra and a lion", "only a zebra"]


def test_far_back_a_word_that_is_everywhere_is_still_found_where_it_is_defined(box, chat):
    for number in range(400):
        chat.say(f"calling parse_header, take {number}")
    chat.say("def parse_header(raw):").reply(9, ("Bash", {"command": "cat a"}, "x" * 6_100_000)).say(
        "parse_header again"
    )
    head, *passages = recall(box, "parse_header").split("\n")
    assert ("of over 302 items" in head, passages[1:4:2]) == (True, ["def parse_header(raw):", "parse_header again"])
