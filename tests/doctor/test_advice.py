"""What the user reads: each thing once, with its lines and its cost."""

from datetime import timedelta

import pytest

from tests.support.chat import START, Chat
from tests.support.workspaces import build, check

SECTION = "# Testing\n" + "x" * 21_989 + "\n"  # 10,000 tokens


def test_a_file_over_three_limits_gets_its_advice_once(box):
    tree = "## Layout\n├── src\n└── tests\n"
    box.write("CLAUDE.md", "## Testing\n" + ("t" * 99 + "\n") * 250 + tree + "## Style\n" + ("s" * 99 + "\n") * 120)
    box.zenify("install")
    lines = [line.strip() for line in box.zenify("doctor").stdout.splitlines()]
    start = next(at for at, line in enumerate(lines) if line.startswith("warn  context-budget"))
    assert lines[start : start + 8] == [
        "warn  context-budget  ~17k tokens a request, ~$3.37 per 1,000 requests on claude-opus-5-6"
        " (too little history here to judge a month)",
        "this folder starts every session with 37,059 bytes, over the limit of 32,768",
        "CLAUDE.md is 37,059 bytes, over the limit of 8,192, and is 375 lines, over the limit of 200",
        'CLAUDE.md lines 1-251 "Testing": 25,011 bytes, ~$2.27 per 1,000 requests',
        'CLAUDE.md lines 255-375 "Style": 12,008 bytes, ~$1.09 per 1,000 requests',
        "Type /znf-trim in Claude Code: it moves what only some tasks need into skills, and rules scoped by path.",
        "CLAUDE.md draws a directory tree at line 253: 2 lines, under a cent per 1,000 requests",
        "Delete it: it goes stale, and the agent can list the folders itself.",
    ]
    assert "ok    workspace-root, memory-index, shadow, overhead, sessions, tune" in lines


def test_a_second_title_does_not_hide_the_sections_under_the_first(box):
    parts = "".join(f"## {name}\n" + ("x" * 99 + "\n") * 90 for name in "ABC")
    box.write("CLAUDE.md", f"# Shop\n{parts}# Reminders\nBe brief.\n")
    sections = [one["message"].partition(":")[0] for one in check(box, "context-budget")["findings"][2:]]
    assert sections == ['lines 2-92 "A"', 'lines 93-183 "B"', 'lines 184-274 "C"']


def test_a_check_that_is_named_or_could_not_run_has_its_own_line(box):
    assert "0 duplicates among 0 rules" in box.zenify("doctor", "shadow").stdout
    box.write(".git", "gitdir: nowhere")
    assert "git gave no answer here" in box.zenify("doctor").stdout


def work(box, day, project=None, requests=50, **options):
    """A session in which a prefix of 10,000 tokens costs 10 cents."""
    chat = Chat(box, f"s{day}{project}".replace("/", ""), project or str(box.workspace), START + timedelta(days=day))
    for _ in range(requests):
        chat.reply(30_000, **options)


def cost(box):
    (section,) = (finding for finding in check(box, "context-budget")["findings"] if "Testing" in finding["message"])
    return section["message"].rpartition(" bytes, ")[2]


@pytest.mark.parametrize(
    ("days", "said"),
    [
        ([0, 5], "~$2.00 per 1,000 requests"),
        ([0, 6], "~$0.86 a month"),
        ([0, 14], "~$0.40 a month"),
        ([0, 50, 60, 70], "~$0.30 a month"),
    ],
    ids=str,
)
def test_the_cost_is_that_of_the_last_month_and_a_short_history_is_not_stretched(box, days, said):
    box.write("CLAUDE.md", SECTION)
    for day in days:
        work(box, day)
    assert cost(box) == said


@pytest.mark.parametrize(("file", "said"), [("CLAUDE.md", "~$0.10 a month"), ("~/.claude/CLAUDE.md", "~$0.20 a month")])
def test_only_the_sessions_that_load_a_file_pay_for_it(box, file, said):
    build(box, {file: SECTION, ".zenify.toml": "[doctor]\ntotal_bytes = 9"})
    work(box, 0)
    work(box, 29, "/work/other")
    assert cost(box) == said


def test_a_worktree_goes_by_its_repositorys_sessions(box):
    box.write("CLAUDE.md", SECTION)
    for words in ("init", "add .", "commit -m Start", "worktree add ../beside"):
        box.git(*words.split())
    work(box, 0)
    work(box, 29)
    assert "~$0.20 a month" in check(box, "context-budget", cwd=box.root / "beside")["summary"]


def test_a_model_without_a_price_is_not_taken_for_free_and_the_users_price_counts(box):
    box.write("CLAUDE.md", SECTION)
    for day in (0, 29):
        work(box, day, model="local")
    assert cost(box) == "~$2.00 per 1,000 requests"
    box.write(box.config, "[prices.local]\ninput = 1\nwrite_5m = 1\nwrite_1h = 1\ncache_read = 1\noutput = 1")
    assert cost(box) == "~$1.00 a month"
