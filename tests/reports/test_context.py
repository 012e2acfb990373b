import base64
import io
import json
import os
import sys

import pytest
from PIL import Image

from tests.support import history, machine, realhost, script
from tests.support.chat import Chat, bash, read
from zenify.history import reader
from zenify.host import paths
from zenify.host.transcript import calls
from zenify.reports import context


def at_end(chat):
    found = context.at_end(reader.read(str(chat.path)).unpack()[0], top=10)
    assert sum(found.families.values()) + found.base == found.final_context
    return found


def resident(chat):
    return {result.target: result.tokens for result in at_end(chat).largest}


def test_families_and_base(box):
    chat = Chat(box).prompt().reply(10_000, read("/a", 3_000), bash(chars=600), output=100)
    others = [(name, {}, "x" * 900) for name in ("Grep", "Glob", "Task", "mcp__my_db__ask", "mcp__web__get", "Skill")]
    chat.reply(11_300, *others, output=100).reply(13_200, read("/not-sent-yet", 9_000))
    (found,) = box.json("context", chat.path)["sessions"]
    assert found["families"] == {
        "Read": 1_000,
        "Bash": 200,
        "search": 600,
        **dict.fromkeys(("subagents", "mcp:my_db", "mcp:web", "other"), 300),
    }
    expected = {"final_context": 13_200, "fixed": 10_000, "base": 10_200, "chars_per_token": 3, "error": None}
    assert found.items() >= {**expected, "compactions": 0, "timeline": [10_000, 11_300, 13_200]}.items()


@pytest.mark.parametrize(("chars", "prompt_chars", "clean"), [(500, 0, 0), (501, 0, 1), (800, 200, 1), (799, 201, 0)])
def test_only_large_gaps_of_mostly_results_calibrate(box, chars, prompt_chars, clean):
    chat = Chat(box).reply(10_000, bash(chars=chars), output=50).prompt("p" * prompt_chars).reply(10_300)
    found = at_end(chat)
    assert (found.calibration_gaps, found.chars_per_token) == (clean, (chars + prompt_chars) / 250 if clean else 2.2)


def test_without_a_gap_it_says_that_the_ratio_is_the_usual_one(box):
    Chat(box).reply(10_000, model="claude-opus-4-5")
    assert "2.80 characters a token: the model's usual ratio" in box.zenify("context", "s1").stdout


@pytest.mark.parametrize(("version", "ratio"), [("2.1.90", 3_000 / 1_000), ("2.1.89", (3_000 + 16) / 1_500)])
def test_the_replys_output_is_netted_only_where_it_is_counted(box, version, ratio):
    chat = Chat(box, version=version).reply(10_000, bash("ls", 3_000), output=500).reply(11_500)
    assert at_end(chat).chars_per_token == pytest.approx(ratio, abs=0.001)


def test_outliers_are_dropped_and_the_error_is_a_median(box):
    chat, context = Chat(box), 100_000
    for added in (1_000, 1_250, 750, 600):  # 3, 2.4, 4 and 5 characters a token; the median is 3.5
        chat.reply(context, bash(chars=3_000), output=10)
        context += added + 10
    chat.reply(context, bash(chars=3_000), output=10).reply(context + 110)  # 30 characters a token moves it to 4
    found = at_end(chat)
    assert (found.calibration_gaps, found.chars_per_token) == (4, round(12_000 / 3_600, 3))
    assert found.error == 0.28  # of 10%, 28%, 20%, 50% and 800%


def two_results(box):
    return Chat(box).reply(17_000, read("/old", 3_000), output=5).reply(18_005, read("/new", 6_000), output=5)


@pytest.mark.parametrize(("context", "left"), [(19_010, ["/new", "/old"]), (19_005, ["/new"]), (17_100, [])])
def test_a_shortfall_evicts_the_oldest_first(box, context, left):
    assert list(resident(two_results(box).reply(20_010).reply(context))) == left


@pytest.mark.parametrize(("context", "left"), [(1_805, ["/a"]), (1_804, [])])
def test_a_shortfall_of_200_tokens_is_noise(box, context, left):
    assert list(resident(Chat(box).reply(1_000, read("/a", 3_000), output=5).reply(2_005).reply(context))) == left


def test_a_compaction_empties_the_resident_set(box):
    chat = two_results(box).compact("s" * 2_200)
    ended = at_end(chat)
    assert (ended.final_context, ended.final_context_estimated, ended.base) == (18_000, True, 18_000)
    chat.reply(30_000, read("/after", 3_000), output=5).reply(31_005)
    assert (resident(chat), at_end(chat).compactions, at_end(chat).compacted_before) == ({"/after": 1_000}, 1, [3])


def test_an_image_is_priced_by_its_pixels(box):
    png = io.BytesIO()
    Image.effect_noise((280, 560), 50).save(png, "PNG")
    image = {"type": "image", "source": {"type": "base64", "data": base64.b64encode(png.getvalue()).decode()}}
    assert resident(Chat(box).reply(9_000, ("Read", {"file_path": "/a.png"}, [image])).reply(9_300)) == {"/a.png": 200}


def test_a_result_may_come_before_its_call(box):
    chat = Chat(box).reply(9_000).reply(10_000, read("/a", 3_000), output=5).reply(11_005)
    first, call, result, last = chat.path.read_text().splitlines(keepends=True)
    chat.path.write_text(first + result + call + last)
    assert [(result.target, result.tokens, result.request) for result in at_end(chat).largest] == [("/a", 1_000, 3)]


def test_a_background_subagents_report_counts_as_one(box):
    report = "<task-notification>\n<result>" + "r" * 2_972
    chat = Chat(box).reply(9_000, output=5).add(history.prompt(report)).reply(10_005, output=5)
    chat.add({"type": "attachment", "attachment": {"type": "queued_command", "prompt": report}}).reply(11_010)
    assert at_end(chat).families["subagents"] == 2_000


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("git diff main", "git diff"),
        ("cd 'my; secret' && TOKEN=\"a b\" /usr/bin/curl -H secret", "curl"),
        ("# secret note\nexport KEY='x; secret'; npm test", "npm test"),
        ("OUT=$(cat secret) && echo", "cat"),
        ("echo secret", "echo"),
        ("sudo timeout 5 ./scripts/run.sh secret|tail", "run.sh"),
        ("KEY='never closed secret", ""),
        ("KEY=secret", ""),
        ("sudo -u bob ls", "ls"),
        ("timeout -k 5 10 make test", "make test"),
        ("env A=1 pytest -q", "pytest"),
        ("git -C app --no-pager log", "git log"),
        ("for f in *.py; do wc $f; done", "wc"),
        ("-secret", ""),
        (" " * 997 + "secret", ""),
    ],
)
def test_a_commands_name_gives_away_no_argument(command, name):
    assert calls.command_name(command) == name


def test_which_session(box):
    folder = paths.project_folder(box.workspace)
    for age, name in enumerate(("empty", "abc-2", "abc-1")):
        chat = Chat(box, name, path=folder / f"{name}.jsonl").prompt()
        os.utime((chat if name == "empty" else chat.reply(1_000)).path, (9 - age, 9 - age))

    def chosen(*names, **options):
        return [session["id"] for session in box.json("context", *names, **options)["sessions"]]

    assert chosen(cwd=box.write("src/a.py", "").parent) == ["abc-2"]
    assert chosen(env={"CLAUDE_CODE_SESSION_ID": "abc-1"}) == ["abc-1"]
    assert chosen("abc-1", folder / "abc-2.jsonl") == ["abc-1", "abc-2"]
    assert box.zenify("context", "abc-1", "abc-2").stdout.split("\n")[0].split() == ["tokens", "abc-1", "abc-2"]
    for name, cause in (
        ("abc", "2 sessions start"),
        ("*", "neither a file"),
        ("empty", "no request"),
        (".", "regular"),
    ):
        assert cause in box.zenify("context", name, code=1).stderr
    assert f"no session has run in {box.tmp}" in box.zenify("context", cwd=box.tmp, code=1).stderr


def test_the_timeline_marks_compactions(box):
    Chat(box).reply(20_000).reply(50_000).compact().reply(10_000)
    chart = "   50k  █\n        █\n        █\n       ██\n     0 ███\n         ^\n       context over 3 requests;"
    assert chart in box.zenify("context", "s1").stdout


def test_every_corpus_session_adds_up():
    for path in machine.corpus().glob("projects/**/*.jsonl"):
        for thread in reader.read(str(path)).unpack():
            found = context.at_end(thread, top=1)
            assert 0 < found.fixed <= found.base <= found.final_context, path
            assert 1.5 < found.chars_per_token < 4.5, path


def truth(request):
    """The tokens that the scripted model counted for each family's results in a request."""
    names = {block["id"]: block["name"] for block in realhost.blocks(request, "tool_use")}
    families = dict.fromkeys(context.USUAL_FAMILIES, 0)
    for result in realhost.blocks(request, "tool_result"):
        family = calls.family(names[result["tool_use_id"]])
        families[family] = families.get(family, 0) + realhost.tokens(result["content"])
    return families


def test_against_real_sessions_fresh_resumed_and_compacted(box, host):
    server = {"command": sys.executable, "args": [str(machine.ROOT / "tests/support/mcp_server.py")]}
    flags = ["--mcp-config", json.dumps({"mcpServers": {"notes": server}})]
    source = box.write("a.py", "".join(f"value_{number} = compute({number})\n" for number in range(900)))

    def check(turns, compactions):
        run = host.run([*turns, "done"], *flags, allow="Read,Bash,Grep,Agent,mcp__notes")
        (found,), last = box.json("context")["sessions"], run.requests[-1]
        assert found["final_context"] == realhost.tokens([last.get(key) for key in ("system", "tools", "messages")])
        assert found["families"] == pytest.approx(truth(last), rel=0.05)
        assert found["chars_per_token"] == pytest.approx(realhost.CHARS_PER_TOKEN, rel=0.05)
        assert (found["compactions"], found["error"] < 0.05) == (compactions, True)
        return found

    grep, say = ("Grep", {"pattern": "value_1", "output_mode": "content"}), ("mcp__notes__say", {"words": 2_000})
    turns = [script.read(source), script.bash("seq 4000"), [grep], [say], script.delegate("look"), "found " * 1_500]
    fresh = check(turns, 0)
    assert all(fresh["families"][name] > 1_000 for name in ("Read", "Bash", "search", "subagents", "mcp:notes"))
    flags += ["--resume", fresh["id"]]
    resumed = check([script.bash("seq 3000")], 0)
    assert (resumed["fixed"], resumed["families"]["Bash"] > fresh["families"]["Bash"]) == (fresh["timeline"][0], True)
    host.run(["a summary"], *flags, prompt="/compact")
    assert check([script.bash("seq 2000")], 1)["families"]["Read"] == 0


def test_a_sparse_result_in_a_growing_context_evicts_nothing(box):
    chat = Chat(box).reply(20_000, read("/a", 2_200), output=5).reply(21_005, read("/b", 2_200), output=5)
    chat.reply(22_010, read("/indented", 60_000), output=5).reply(37_015)
    assert resident(chat) == {"/indented": 15_005, "/a": 1_000, "/b": 1_000}


@pytest.mark.since("2.1.358")
def test_a_skills_text_belongs_to_its_call(box, host):
    box.write(".claude/skills/big/SKILL.md", "---\ndescription: big\n---\n" + "skill words here\n" * 2000)
    host.run([[("Skill", {"skill": "big"})]], allow="Skill")
    (found,) = box.json("context")["sessions"]
    assert found["families"]["other"] == pytest.approx(34_000 / realhost.CHARS_PER_TOKEN, rel=0.03)
