import csv
import io
import json
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from rich.cells import cell_len

from tests.support import history, machine
from tests.support.chat import START, Chat, bash, read

COUNTS = ("requests", "input", "cache_write", "cache_read", "output")
MILLION = 1_000_000


def counts(totals):
    return [totals[key] for key in COUNTS]


def requests_by(box, by, *flags, **options):
    return {row["name"]: row["requests"] for row in box.json("cost", "--by", by, *flags, **options)["rows"]}


def test_the_corpus_to_the_token(box):
    totals = box.json("cost", env={"CLAUDE_CONFIG_DIR": str(machine.corpus())})["totals"]
    assert counts(totals) == [4_856, 365_782, 16_118_493, 834_105_978, 2_608_233]
    assert totals["usd"] == pytest.approx(689.54, abs=0.01)


def test_each_kind_has_its_price(box):
    tiers = {"ephemeral_5m_input_tokens": MILLION, "ephemeral_1h_input_tokens": 2 * MILLION}
    Chat(box).reply(10 * MILLION, write=3 * MILLION, output=MILLION, input_tokens=MILLION, cache_creation=tiers)
    report = box.json("cost")
    assert report["usd_by_kind"] == pytest.approx({"input": 4, "cache_write": 5 + 16, "cache_read": 2, "output": 20})
    assert (report["totals"]["usd"], report["uncached_usd"]) == pytest.approx((47, 14 * 4 + 20))


def test_an_unknown_model_is_unpriced_until_the_user_prices_it(box):
    Chat(box).reply(MILLION).reply(MILLION, model="claude-opus-5-7")
    report = box.json("cost")
    assert (report["totals"]["usd"], report["unpriced_models"]) == (pytest.approx(0.2), ["claude-opus-5-7"])
    assert "$0.20 + unpriced" in box.zenify("cost").stdout
    rates = "input = 1\nwrite_5m = 1\nwrite_1h = 1\ncache_read = 3\noutput = 1"
    box.write(box.config, f"[prices.claude-opus-5-7]\n{rates}\n[prices.claude-opus-5-6]\ncache_read = 1")
    assert box.json("cost")["totals"]["usd"] == pytest.approx(4)


def test_a_response_counts_once_at_its_highest_output(box):
    Chat(box).reply(100, output=2, id="a").reply(100, output=50, id="a").reply(100, output=9, id="a").reply(7, id="b")
    Chat(box, "s2").wait(hours=1).reply(7, output=30, id="b")
    assert counts(box.json("cost")["totals"]) == [2, 0, 0, 107, 80]


def test_what_is_not_a_request(box):
    chat = Chat(box).reply(100).reply(0).reply(500, model="<synthetic>")
    chat.add({**history.reply(900), "type": "api-request-blob"}).add({"type": "new-kind", "message": [1], "data": 2})
    report = box.json("cost")
    assert (counts(report["totals"]), report["damaged_lines"]) == ([1, 0, 0, 100, 0], 0)


def test_a_fork_pays_only_for_its_own_requests(box):
    original = Chat(box, "z-original").prompt().reply(1_000, read("/a.py", 2_000), output=5).reply(2_005)
    fork = Chat(box, "fork").wait(hours=1).add({"type": "queue-operation"})
    with fork.path.open("a") as file:
        file.write(original.path.read_text().replace('"sessionId":"z-original"', '"sessionId":"fork"'))
    fork.prompt().reply(2_010)
    assert requests_by(box, "session") == {"z-original": 2, "fork": 1}
    (file,) = box.json("cost")["files"]
    assert (file["results"], file["tokens"], file["carried_tokens"]) == (1, 1_000, 2_000)


def test_subagents_in_every_layout(box):
    main = Chat(box).reply(1)
    Chat(box, path="s1/subagents/deep/agent-a.jsonl", project="/elsewhere", isSidechain=True).reply(10, id="both")
    Chat(box, path="agent-b.jsonl", isSidechain=True, agentId="b").reply(100)
    main.add(history.reply(1_000, isSidechain=True))
    for name, tokens in (("both", 10), ("relayed", 10_000)):
        inner = history.reply(tokens, usage={"output_tokens": 0})
        inner["message"]["id"] = name
        main.add({"type": "progress", "data": {"agentId": name, "message": inner, "normalizedMessages": [inner]}})
    report = box.json("cost", "--by", "project")
    assert (report["main"]["requests"], report["subagents"]["requests"], report["sessions"]) == (1, 4, 1)
    assert report["context"]["carried_tokens"] == 11_111
    assert [row["name"] for row in report["rows"]] == ["/work/app"]


def test_dates_are_local_and_inclusive(box):
    late = START.replace(hour=23)
    Chat(box, start=late).reply(1).wait(days=1).reply(1).wait(days=1).reply(1)
    assert requests_by(box, "day", "--since", "2026-03-03") == {"2026-03-03": 1, "2026-03-04": 1}
    assert requests_by(box, "day", "--until", "2026-03-03") == {"2026-03-02": 1, "2026-03-03": 1}
    assert requests_by(box, "day", "--until", "2026-03-03", env={"TZ": "NPT-5:45"}) == {"2026-03-03": 1}


def test_since_an_age(box):
    Chat(box, start=datetime.now(UTC) - timedelta(days=31)).reply(1).wait(days=2).reply(20)
    assert [box.json("cost", "--since", age)["totals"]["cache_read"] for age in ("30d", "5w", "all")] == [20, 21, 21]


def test_a_project_by_name_or_folder(box):
    Chat(box, "a", str(box.workspace / "api")).reply(1)
    Chat(box, "b", f"{box.workspace}-old").reply(1)
    Chat(box, "c", "C:\\code\\api").reply(1)
    assert set(requests_by(box, "session", "--project", "api")) == {"a", "c"}
    assert set(requests_by(box, "session", "--project")) == {"a"}
    assert "no requests for these dates and projects" in box.zenify("cost", "--project", "other").stderr


def test_top_keeps_the_dearest(box):
    Chat(box).reply(1).reply(MILLION, model="claude-opus-4-5-20251101").reply(1, model="claude-opus-4-5")
    assert requests_by(box, "model", "--top", "1") == {"claude-opus-4-5": 2}


@pytest.mark.parametrize(
    "flags",
    [("--since", "soon"), ("--until", "9999-12-31"), ("--since", "1d", "--until", "2d"), ("--json", "--csv")],
)
def test_misuse_is_one_line(box, flags):
    assert box.zenify("cost", *flags, code=2).stderr.count("\n") == 1


def test_context_habits(box):
    todo = ("TaskUpdate", {}, "")
    chat = Chat(box).reply(10_000, todo).reply(11_000, todo, bash()).reply(12_000)
    chat.wait(minutes=6).reply(0, write=16_000).wait(hours=1).compact().reply(0, write=9_000)
    assert box.json("cost")["context"] == {
        "carried_tokens": 58_000,
        "median": 11_000,
        "p90": 16_000,
        "p99": 16_000,
        "first_request": 10_000,
        "growth_median": 1_000,
        "growth_mean": 2_000,
        "compactions": 1,
        "cache_rebuilds": 1,
        "cache_rebuild_tokens": 12_000,
        "cache_rebuild_usd": pytest.approx(12_000 * (5 - 0.2) / MILLION),
        "task_list_requests": 1,
        "task_list_share": 0.2,
        "folds": 0,
        "estimated_requests": 0,
        "fold_requests": 0,
        "renewals": 0,
        "renewal_usd": 0,
    }


def test_carry_cost_is_tokens_times_the_requests_they_stayed_for(box):
    chat = Chat(box).reply(10_000, read("/early.py", 2_000), output=5).reply(11_005).reply(11_005)
    chat.reply(11_005, bash("cd app && git diff main", 6_000), output=5).reply(14_010).compact().reply(10_500)
    report = box.json("cost")
    early = {"name": "/early.py", "results": 1, "tokens": 1_000, "carried_tokens": 4_000}
    assert report["files"] == [{**early, "usd": pytest.approx(4_000 * 0.2 / MILLION)}]
    assert [(command["name"], command["carried_tokens"]) for command in report["commands"]] == [("git diff", 3_000)]
    assert [tool["name"] for tool in report["tools"]] == ["Read", "Bash"]


def test_text_from_transcripts_stays_text(box):
    odd = "[bold]\x1b[2J:smile:\nname"
    Chat(box, project=f"=cmd|{odd}").reply(1_000, read(odd, 2_000), (f"@{odd}", {}, "x")).reply(2_000, model=odd)
    for arguments in (["cost"], ["cost", "--by", "project"], ["context", "s1"]):
        printed = box.zenify(*arguments).stdout
        assert "[bold]\\x1b[2J:smile:\\nname" in printed
        assert "\x1b" not in printed
    for by, start in (("project", "'=cmd|[bold]\\x1b"), ("tool", "'@[bold]\\x1b")):
        rows = list(csv.DictReader(io.StringIO(box.zenify("cost", "--csv", "--by", by).stdout)))
        assert rows[-1][by].startswith(start)


def test_a_locale_that_is_not_utf8(box):
    Chat(box, project="/проект").reply(1_000, read("/файл.py", 2_000)).reply(2_000)
    latin = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for arguments in (["cost"], ["cost", "--csv", "--by", "project"], ["context", "s1"]):
        assert "проект" in box.zenify(*arguments, env=latin).stdout
    assert box.json("cost", env=latin)["files"][0]["name"] == "/файл.py"


def test_with_no_transcripts_it_says_where_it_looked(box):
    done = box.zenify("cost", "--json")
    assert f"no transcripts in {box.home}/.claude/projects" in done.stderr
    assert counts(json.loads(done.stdout)["totals"]) == [0] * 5
    assert not box.state.exists()


def test_totals_outlive_the_transcripts_and_config_folders_do_not_mix(box):
    Chat(box).reply(100)
    other = box.root / "other"
    shutil.copytree(box.home / ".claude", other)
    Chat(box, "s2").reply(20)
    assert box.json("cost")["totals"]["cache_read"] == 120
    shutil.rmtree(box.home / ".claude")
    assert box.json("cost", env={"CLAUDE_CONFIG_DIR": str(other)})["totals"]["cache_read"] == 100
    assert box.json("cost")["totals"]["cache_read"] == 120


@pytest.mark.parametrize("columns", [40, 60, 80])
@pytest.mark.parametrize("by", [(), ("--by", "block"), ("--by", "session")])
def test_tables_fit_the_columns_and_cut_no_digit(box, columns, by):
    Chat(box, project="/work/" + "long" * 30).reply(834_105_978, read("/漢字" * 40, 2_000)).reply(7)
    Chat(box, "s2").reply(100)
    printed = box.zenify("cost", *by, env={"COLUMNS": str(columns)}).stdout
    assert max(map(cell_len, printed.splitlines())) <= columns
    figures = re.compile(r"\$[\d.,]+\d|\d[\d.,]*[%kMB]|\d+,[\d,]+\d")
    assert sorted(figures.findall(printed)) == sorted(figures.findall(box.zenify("cost", *by).stdout))


def test_the_current_project_is_the_whole_repository(box):
    box.git("init")
    Chat(box, project=str(box.workspace)).reply(1_000)
    Chat(box, "s2").reply(1_000)
    assert box.json("cost", "--project", cwd=box.write("src/a", "").parent)["totals"]["requests"] == 1
