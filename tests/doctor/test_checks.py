"""The checks that read the workspace: both sides of each limit."""

import os

import pytest

from tests.support.chat import Chat
from tests.support.workspaces import MEMORY, Link, build, check, loaded_by_host, problems, texts
from zenify.core.store import Store

RULES = ".claude/rules/"


def measured(box, name, **options):
    found = problems(box, name, **options)
    assert all(finding["remedy"] for finding in found)
    return [(os.path.relpath(finding["path"], box.workspace), finding["value"], finding["limit"]) for finding in found]


def strays(box):
    return [path for path, _, _ in measured(box, "workspace-root")]


@pytest.mark.parametrize("extra", [0, 1])
def test_the_total_and_the_workspaces_file(box, extra):
    build(box, {"CLAUDE.md": "x" * (8192 + extra), "~/.claude/CLAUDE.md": "é" * 8192, RULES + "a.md": "y" * 8192})
    build(box, {RULES + "scoped.md": "---\npaths: a\n---\n" + "z" * 50_000})
    assert measured(box, "context-budget") == ([(".", 32_769, 32_768), ("CLAUDE.md", 8193, 8192)] if extra else [])


def test_limits_are_configuration_keys(box):
    build(box, {"CLAUDE.md": "a\nb\nc\n", ".zenify.toml": "[doctor]\nworkspace_bytes = 4\nrepo_lines = 2"})
    found = measured(box, "context-budget", env={"ZENIFY_DOCTOR_TOTAL_BYTES": "3"})
    assert found == [(".", 5, 3), ("CLAUDE.md", 5, 4), ("CLAUDE.md", 3, 2)]


def test_each_repos_file_is_measured(box):
    repos = {"api": "x\n" * 200, "long": "x\r\n" * 201, "repos/big": "x" * 8193, "repos/tree": "a\n├── b\n└── c"}
    for repo, content in repos.items():
        build(box, {f"{repo}/.git/HEAD": "", f"{repo}/CLAUDE.md": content})
    build(box, {"not-a-repo/CLAUDE.md": "x" * 9000})
    assert measured(box, "context-budget") == [
        ("long/CLAUDE.md", 201, 200),
        ("repos/big/CLAUDE.md", 8193, 8192),
        ("repos/tree/CLAUDE.md", 2, 0),
    ]
    assert "api/CLAUDE.md has 399 bytes, 200 lines" in box.zenify("doctor", "context-budget").stdout


def test_the_manifest_names_the_repos_from_any_folder(box):
    build(box, {".zenify.toml": '[workspace]\nrepos = ["a", "b", "gone"]', "c/.git/HEAD": ""})
    build(box, dict.fromkeys(("a/CLAUDE.md", "repos/b/CLAUDE.md", "c/CLAUDE.md"), "x\n" * 201))
    found = measured(box, "context-budget", cwd=box.workspace / "c")
    assert [path for path, _, _ in found] == ["a/CLAUDE.md", "repos/b/CLAUDE.md", "gone"]


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("---\nglobs: *.ts\n---\n", "not `globs:`"),
        ("---\nPaths: a\n---\n", "not `Paths:`"),
        ("---\napplyTo: a\n---\n", "not `applyTo:`"),
        ("---\npaths: []\n---\n", "is empty"),
        ("---\npaths:\n  - **/*.ts\n---\n", "not valid YAML"),
        ("\n---\npaths: a\n---\n", "first line"),
        ("---\rpaths: a\r---\r", "line ends"),
        ("---\nglobs:\nalwaysApply: true\n---\n", None),
        ("---\ndescription: a\n---\n", None),
    ],
)
def test_rules_that_look_scoped(box, start, cause):
    build(box, {RULES + "r.md": start + "Rule"})
    assert [cause in finding["message"] for finding in problems(box, "context-budget")] == ([True] if cause else [])


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"CLAUDE.md": "@a.md", "a.md": "@CLAUDE.md"}, "import cycle"),
        ({"CLAUDE.md": Link("CLAUDE.md")}, "symlink loop"),
        ({RULES + "up": Link(".")}, "symlink loop"),
        ({RULES + "a.md": Link("gone")}, "link to nothing"),
        ({"CLAUDE.md/x": ""}, "not a regular file"),
        ({"CLAUDE.md": "Rules".encode("utf-16")}, "UTF-8"),
        ({"CLAUDE.md": "@1.md"} | {f"{n}.md": f"@{n + 1}.md" for n in range(1, 6)}, "5 hops"),
        ({"CLAUDE.md": "@.claude/rules/a.md", RULES + "a.md": "---\npaths: a\n---\nA"}, "CLAUDE.md imports it"),
    ],
)
def test_a_file_that_misbehaves_is_one_finding(box, table, words):
    build(box, table)
    (finding,) = problems(box, "context-budget")
    assert words in finding["message"]


def test_a_huge_file_and_a_fifo_are_not_read(box):
    os.truncate(box.write("CLAUDE.md", "x"), 100_000_000)
    os.mkfifo(box.workspace / "CLAUDE.local.md")
    assert measured(box, "context-budget") == [("CLAUDE.md", 100_000_000, 2**22), ("CLAUDE.local.md", None, None)]


def test_a_file_too_long_to_parse_says_so(box):
    build(box, {"CLAUDE.md": "@a.md", "a.md": "- @b\n" * 200_000})
    assert ("a.md", 999_999, 500_000) in measured(box, "context-budget")


def test_a_multi_repo_workspace_allows_its_repos_docs_and_instructions(box):
    names = ("api/.git/HEAD", "repos/web/.git/HEAD", "docs/any.md", "CLAUDE.md", ".env", "notes.txt", "tmp/x")
    build(box, dict.fromkeys(names, ""))
    assert strays(box) == ["notes.txt", "tmp"]
    assert (box.workspace / "notes.txt").exists()


def test_an_ordinary_repo_allows_what_git_tracks_or_ignores(box):
    build(box, {".gitignore": "build\n", "src/a.py": "", "docs/a.md": "", "build/x": ""})
    box.git("init")
    box.git("add", ".")
    build(box, {"src/new.py": "", "CLAUDE.local.md": "", ".claude/settings.local.json": "{}"})
    assert check(box, "workspace-root")["findings"] == []
    build(box, {"docs/draft.md": "", "メモ.txt": ""})
    assert strays(box) == ["docs/draft.md", "メモ.txt"]


def test_a_submodule_leaves_a_repo_ordinary(box):
    box.git("init", box.root / "lib")
    box.git("commit", "--allow-empty", "-m", "Start", cwd=box.root / "lib")
    build(box, {"README.md": "", "CLAUDE.md": "x\n" * 201})
    box.git("init")
    box.git("add", ".")
    box.git("-c", "protocol.file.allow=always", "submodule", "add", box.root / "lib")
    assert strays(box) == []
    assert measured(box, "context-budget") == [("CLAUDE.md", 201, 200)]


def test_a_convention_of_globs(box):
    build(box, {".zenify.toml": '[workspace]\nroot = ["src/", "*.toml"]\ndocs = ["specs/*.md", "adr", "img/**"]'})
    allowed = ("src/x", "a.toml", "docs/specs/a.md", "docs/adr/1/x", "docs/img/a/b.png")
    stray = ("b.txt", "docs/loose.md", "docs/old/a.md", "docs/specs/b.txt")
    build(box, dict.fromkeys(allowed + stray, ""))
    assert strays(box) == ["b.txt", "docs/loose.md", "docs/old", "docs/specs/b.txt"]


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("x\n" * 179, []),
        ("x\n" * 180, [(180, 200)]),
        ("x\n" * 200, [(200, 200)]),
        ("x" * 22_499, []),
        ("x" * 22_500, [(22_500, 25_000)]),
    ],
    ids=len,
)
def test_the_memory_index_warns_from_nine_tenths(box, index, expected):
    build(box, {MEMORY: index})
    found = problems(box, "memory-index")
    assert [(finding["value"], finding["limit"]) for finding in found] == expected
    assert not any("cut" in finding["message"] for finding in found)


@pytest.mark.parametrize("width", [10, 200])
def test_the_first_cut_line_is_the_one_the_host_leaves_out(box, host, width):
    lines = ["---", "a: b", "---", "<!-- c -->", *(f"entry-{number} ".ljust(width, "x") for number in range(300))]
    build(box, {MEMORY: "\r\n".join(lines)})
    ((_, loaded),) = loaded_by_host(host)
    cut = lines.index(loaded.splitlines()[-1]) + 1
    (finding,) = problems(box, "memory-index")
    assert f'line {cut + 1}: "{lines[cut][:9]}' in finding["message"]


def test_shadows_by_name_and_by_content(box):
    build(box, {"~/.claude/rules/style.md": "mine", RULES + "style.md": "ours", RULES + "a.md": "Be\nbrief."})
    build(box, {RULES + "b.md": "Be\r\nbrief.\r\n", "~/.claude/rules/git.md": "same", RULES + "git.md": "same"})
    found = [path for path, _, _ in measured(box, "shadow")]
    assert found == ["../home/.claude/rules/git.md", "../home/.claude/rules/style.md", RULES + "b.md"]


def test_links_and_skills_are_not_shadows(box):
    build(box, {RULES + "a.md": "a", "~/.claude/rules/a.md": Link(str(box.workspace / RULES / "a.md"))})
    build(box, dict.fromkeys(("~/.claude/skills/s/SKILL.md", ".claude/skills/s/SKILL.md"), "same"))
    assert problems(box, "shadow") == []


@pytest.mark.since("2.1.358")
def test_the_size_of_descriptions_is_that_of_the_hosts_lists(box, host):
    def described(words, more=""):
        return f"---\ndescription: {words}\n{more}---\nA body that does not load."

    market = {"name": "market", "owner": {"name": "t"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    table = {
        ".claude/skills/a/SKILL.md": described("Q é", "when_to_use: often\n"),
        ".claude/skills/long/SKILL.md": described("Q" * 3000),
        ".claude/skills/manual/SKILL.md": described("Q", "disable-model-invocation: true\n"),
        ".claude/skills/scoped/SKILL.md": described("Q", "paths: src\n"),
        ".claude/skills/both/SKILL.md": described("Q overridden"),
        "~/.claude/skills/both/SKILL.md": "# Q heading\nBody",
        ".claude/commands/git/push.md": described("Q push: with a colon"),
        ".claude/agents/a.md": described("Q agent", "name: reviewer\n"),
        ".claude/agents/nameless.md": described("Q"),
        "../market/.claude-plugin/marketplace.json": market,
        "../market/kit/.claude-plugin/plugin.json": {"name": "kit"},
        "../market/kit/skills/s/SKILL.md": described("Q plugin"),
    }
    build(box, table)
    box.run(host.binary, "plugin", "marketplace", "add", box.root / "market", env=host.env, check=True)
    box.run(host.binary, "plugin", "install", "kit@market", env=host.env, check=True)
    lines = [line for line in "\n".join(texts(host.run([]).requests[0])).split("\n") if ": Q" in line]
    size = sum(len(line.removesuffix(" (Tools: All tools)").encode()) + 1 for line in lines)
    assert len(lines) == 6
    assert problems(box, "overhead", env={"ZENIFY_DOCTOR_DESCRIPTION_BYTES": str(size)}) == []
    over = measured(box, "overhead", env={"ZENIFY_DOCTOR_DESCRIPTION_BYTES": str(size - 1)})
    assert over == [(".claude/skills/long/SKILL.md", size, size - 1)]


def test_only_the_auto_check_says_where_the_host_compacts(box):
    build(box, {".claude/settings.json": {"autoCompactWindow": 300_000}})
    assert check(box, "auto")["summary"] == "off: Claude Code writes its summary at 267k"
    assert check(box, "overhead")["findings"] == []


def test_task_list_tools_warn(box):
    assert check(box, "overhead", env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "0"})["findings"] == []
    assert check(box, "overhead", env={"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"})["status"] == "warn"
    build(box, {".claude/settings.json": {"env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "true"}}})
    assert measured(box, "overhead") == [(".claude/settings.json", "true", None)]


def test_mcp_servers_that_no_session_called(box):
    project = {"mcpServers": {"idle": {}, "off": {}}, "disabledMcpServers": ["off"]}
    build(box, {"~/.claude.json": {"mcpServers": {"my.notes": {}}, "projects": {"$ROOT/workspace": project}}})
    build(box, {".mcp.json": {"mcpServers": {"db": {}, "my": {"env": {"TOKEN": "hunter2"}}}}})
    assert problems(box, "overhead") == []
    box.meter(tool="mcp__my_notes__find")
    box.meter(tool="mcp__db__query", agent_id="a1")
    found = problems(box, "overhead")
    assert [finding["message"].split(",")[0].split()[-1] for finding in found] == ["my", "idle"]
    assert "/context" in found[0]["remedy"]
    assert "hunter2" not in str(found)


def test_sessions_of_this_workspace(box):
    low = {"ZENIFY_METER_SESSION_BYTES": "1000"}
    box.meter("x" * 1001, env=low)
    box.meter("x" * 1000, env=low, session_id="light")
    box.meter("x" * 5000, env=low, session_id="elsewhere", cwd=str(box.home))
    assert check(box, "sessions", env=low)["summary"] == "2 in the last 7 days: 1 heavy"
    assert measured(box, "sessions", env=low) == [(".", 1001, 1000)]


@pytest.mark.parametrize(("window", "noted"), [(183_000, True), (183_001, False)])
def test_an_auto_compact_window_that_comes_before_the_budget_is_noted(box, window, noted):
    box.write(box.settings, f'{{"autoCompactWindow": {window}}}')
    assert ("/clear is never offered" in str(box.json("doctor", "overhead"))) == noted


def test_an_imported_agents_file_is_held_to_the_repos_limits(box):
    build(box, {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "line\n" * 201})
    (finding,) = problems(box, "context-budget")
    assert (finding["path"], finding["value"]) == (str(box.workspace / "AGENTS.md"), 201)


def test_many_sessions_are_one_warning(box):
    for number in range(1, 6):
        heavy_session(box, f"s{number}", context_tokens=150_000 + number)
    result = check(box, "sessions")
    (heavy,) = result["findings"]
    assert result["summary"].endswith(": 5 heavy")
    assert heavy["value"] == 150_005
    assert "`zenify observe report s5`" in heavy["remedy"]


def heavy_session(box, name, **fields):
    with Store(name, str(box.workspace)) as session:
        vars(session).update({"context_tokens": 160_000, **fields})
    return Store(name)


def test_a_session_that_was_cleared_when_asked_or_folded_is_not_scolded(box):
    heavy_session(box, "obeyed").suggest_clear()
    heavy_session(box, "next", context_tokens=1, previous="obeyed")
    heavy_session(box, "folded", folds=1)
    result = check(box, "sessions")
    assert (result["status"], result["summary"]) == ("ok", "3 in the last 7 days: 0 heavy")
    heavy_session(box, "carried-on").suggest_clear()
    assert "carried-" in problems(box, "sessions")[0]["remedy"]
    heavy_session(box, "carried-on", budget=200_000, budget_by="window")
    assert problems(box, "sessions") == []


def test_a_ledger_is_no_stray(box):
    ledgers = {"PLAN.md": "Steps", "todo.md": "\ufeff- [ ] a\r\n", "docs/plans/x.md": "", "named.md": "", "old.md": ""}
    build(box, ledgers | {"done.md": "- [x] a", "planet.md": "", "list.txt": "- [ ] a", "a/plan.md": "", "a/b.py": ""})
    box.git("init")
    heavy_session(box, "s", written=[str(box.workspace / "named.md")], earlier_ledger=str(box.workspace / "old.md"))
    assert strays(box) == ["a", "done.md", "list.txt", "planet.md"]


SLOW_GLOBS = ["+(a|aa)b", "*(a|??)[!a]", "+(" * 40, "{a,b}" * 11, "{1..99999999}", "[" * 5000]


@pytest.mark.parametrize("glob", SLOW_GLOBS, ids=lambda glob: glob[:12])
def test_a_slow_glob_is_refused(box, glob):
    name = "a" * 80
    build(box, {".zenify.toml": f"[workspace]\nroot = ['{glob}', 'ok']", name: "", f"{RULES}{name}/r.md": "r"})
    build(box, {".claude/settings.json": {"claudeMdExcludes": [f"!**/{glob}/*", "**/b.md"]}, RULES + "b.md": "b"})
    (finding,) = problems(box, "workspace-root", timeout=60)
    assert (finding["path"], finding["unit"]) == (str(box.workspace / ".zenify.toml"), "globs")
    report = box.json("doctor", "context-budget", timeout=60)
    assert [os.path.basename(file["path"]) for file in report["loaded"]] == ["r.md"]
    assert (
        "settings.json"
        in next(finding for finding in report["checks"][0]["findings"] if finding["unit"] == "globs")["path"]
    )


def test_an_honest_group_still_matches(box):
    build(box, {".zenify.toml": "[workspace]\nroot = ['+(a|b).{md,txt}']", "abba.txt": "", "abc.txt": ""})
    assert strays(box) == ["abc.txt"]


def test_aliases_cannot_multiply_a_rules_header(box):
    keys = "".join(f"k{number}: *b\n" for number in range(2000))
    build(box, {RULES + "r.md": f"---\na: &a [{'x,' * 8000}]\nb: &b [{'*a,' * 8000}]\n{keys}paths: *b\n---\nR"})
    assert box.json("doctor", "context-budget", timeout=60)["loaded"] == []


def total_remedy(box):
    return problems(box, "context-budget")[0]["remedy"]


def test_rules_that_always_load_are_for_the_skill_to_trim_too(box):
    build(box, {"CLAUDE.md": "c" * 7000} | {f"{RULES}r{n}.md": str(n % 10) * (6000 + n) for n in range(12)})
    assert total_remedy(box).startswith("Type /znf-trim")


def test_the_sections_that_hold_the_bytes_are_named_with_their_lines_in_the_file(box):
    start = "---\na: b\n---\n# Title\n<!-- c\n-->\n## Small\n```\n## No\n```\n"
    guide = f"{start}{'y' * 4000}\n## Big\n### Inner\n{'x' * 40_000}"
    build(box, {"CLAUDE.md": "@guide.md", "guide.md": guide, RULES + "r.md": "r"})
    findings = check(box, "context-budget")["findings"]
    assert [finding["message"] for finding in findings if finding["path"].endswith("guide.md")] == [
        'lines 13-14 "Inner": 40,010 bytes, ~$3.64 per 1,000 requests',
        'lines 7-11 "Small": 4,024 bytes, ~$0.37 per 1,000 requests',
    ]


def test_the_recommendation_is_that_of_tune(box):
    assert check(box, "tune")["findings"] == []
    chat = Chat(box).prompt()
    for tokens in range(20_000, 380_000, 4000):
        chat.reply(tokens, ("Edit", {"file_path": "/work/app/a.py"}, "ok"), write=4000, output=500)
    best, result = box.json("tune")["recommendation"], check(box, "tune")
    assert result["status"] == "ok"
    assert [(finding["message"], finding["remedy"]) for finding in result["findings"]] == [
        (best["text"], f"Run `{best['command']}`.")
    ]


def test_with_auto_on_its_window_is_not_blamed(box):
    box.zenify("auto", "on", "--summary", "--budget", "150000")
    assert check(box, "overhead")["findings"] == []


def test_deep_brackets_and_a_huge_command_do_not_hang_it(box):
    huge = {"type": "command", "command": "zenify " + "a" * 3_000_000}
    build(box, {".claude/settings.json": {"hooks": {"Stop": [{"hooks": [huge]}]}, "statusLine": huge}})
    build(box, {RULES + "r.md": "---\n" + f"k: {'[' * 1000}]\n" * 60 + "---\nR"})
    box.zenify("install")
    assert len(box.json("doctor", timeout=60)["loaded"]) == 1
