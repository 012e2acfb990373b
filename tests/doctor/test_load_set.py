"""The load set against the real host's first request: the same files, with the same text."""

import sys

import pytest

from tests.support import managed, realhost
from tests.support.workspaces import MEMORY, Link, build, loaded_by_host
from zenify.host.instructions import load_set, markdown
from zenify.host.settings.setup import Setup

RULES = ".claude/rules/"
SETTINGS = ".claude/settings.json"
SCOPED = "---\npaths: src/**\n---\n"

# In each, N becomes a name of its own, and files with several names like it exist.
MENTIONS = [
    *("@N.md", "see @./N.md now", "(@N.md)", '"@N.md"', "a@N.md", "\\@N.md", "a\xa0@N.md", "\ufeff@N.md", "a\t@N.md"),
    *(f"@N.md{end}" for end in (*'.,:;!?)]}*"/\\。', ").", "...", "'s", "#part", ".#part", ":12", "<br>", "`x`")),
    *("@N", "@N,", "@./N.", "@N(1)", "@N\\ x.md", '@"N x.md"', "@N_a_b.md", "@N\\_a_b.md", "@éN.md", "@./éN.md"),
    *("@N.py", "@N.MD", "@N.png", "@N.mdc", "@.N.md", "@$ROOT/workspace/N.md", "@../workspace/N.md", "@N/__init__.py"),
    *("**@N.md**", "_@N.md_", "~~@N.md~~", "**b**@N.md", "`c`@N.md", "[@N.md](x)", "[x](@N.md)", "![@N.md](x)"),
    *("# @N.md", "> @N.md", "1. see @N.md.", "- [ ] @N.md", "- **@N.md** x", "| a |\n|---|\n| @N.md |", "[r]: @N.md"),
    *("a `x @N.md y`", "- a `@N.md`", "- a `x @N.md y`", "- a\n\n  b `x @N.md y`", "- > a `x @N.md y`"),
    *("    @N.md", "```\n@N.md\n```", "~~~\n@N.md\n~~~", "- a\n  ```\n  @N.md\n  ```", "```\r\n```\r\n@N.md\r\n"),
    *("<!-- @N.md -->", "<!-- c --> @N.md", "a <!-- @N.md --> b", "- a <!-- @N.md --> b", "- <!-- @N.md -->"),
    *("<div>\n@N.md\n</div>", "<div>\n\n@N.md\n\n</div>", "<important>\n@N.md\n</important>", "<b>@N.md</b>"),
]
TARGETS = ("N", "N,", "N(1)", "N.md", "N x.md", "N_a_b.md", "éN.md", "N.py", "N.MD", "N.png", "N.mdc", ".N.md")

PATHS = [
    *("src/**", "**/*.ts", '"**"', "**", '"**/*"', '"/**"', '"**/**"', '["**", "a"]', "[]", "", '""', '[""]', '","'),
    *("5", "true", "no", "null", "2020-01-01", "[1]", "[[a]]", "{a: b}", "{a,b}/*.ts", "[**/*.ts]", "[a/*.{b,c}]"),
    *('"a", "b"', "**, **", '"{**,**}"', "a # c", "|\n  a", "@a/b", "!a", '"a', '["a",]', "**/*.ts\r\nx: y\r"),
    *("\n  - **/*.ts", "\n  - *.ts", "\n  - a/*.{b,c}", "\n  - {a,b}/*.ts", '\n\t- "a"', "\n- a", "\n  - !a"),
    *('\n  - "a\\.b"', "\n  - a: b", "\n  **/*.ts", '[\n  "a",\n  "b"\n]', '[\n"a",\n"b"\n]', "a\t"),
]
HEADERS = [
    *(f"paths: {value}" for value in PATHS),
    *(f"{line}\npaths: a" for line in ("d: a: b", 'd: "a" b', "d: `x` y", "d: a\n  b: c", "d: 2020-13-45", "junk")),
    *(f"{line}\npaths: a" for line in ("globs: *.ts", "x1: *a", 'd: "x\ny"', "d: a --- b", "d: \x7f", "d: 日本語")),
    *("paths:a", "paths : a", '"paths": a', "  paths: a", "paths:\ta", "Paths: a", "globs: a", "- a", ""),
    *('paths: a\npaths: "**"', 'd: a: b\npaths: ["**"]', "d: a: b\npaths: [a]"),
]
BODIES = [
    *(
        "---\na: b\n---B",
        "--- \na: b\n--- \n\nB",
        "---\n---\nB",
        "---\na: b\n----\nB",
        "---\na: b\n",
        "---\na: b\n---\n",
    ),
    *(
        "\n" + SCOPED + "B",
        "\ufeff" + SCOPED + "B",
        SCOPED.replace("\n", "\r\n") + "B",
        SCOPED.replace("\n", "\r") + "B",
    ),
    *("", "  \n", "\ufeffB", "a\r\nb\r\n", "\x1ca\x85", "規則 🙂", b"caf\xe9 \xe2\x82 x", "a b".encode("utf-16")),
    *("a\r\n<!-- c -->\r\nb\r\n", "a\r\nb <!-- c -->\r\nd", "a\rb\r<!-- c -->\rd", "\ufeff<!-- c -->\nb"),
    *("a\n\n<!-- c -->\n\n\nb", "a\n\n<!-- c\n\nd --> e\nf", "<!-- c --> x <!-- d --> y\n\nb", "a\n\n<!-- open\nb"),
    *("- a\n  <!-- c -->\n- b", "- a\n<!-- c -->\n- b", "> <!-- c -->\n> b", "```\n<!-- c -->\n```", "<!-- only -->"),
    *("<div>\n<!-- c -->\n</div>", "a\n<!-- c -->  \n  \nb", "# h\n<!-- a -->\n<!-- b -->\nx", "<!-->a\n\nb -->"),
]


def mentions():
    table = {"CLAUDE.md": "".join(f"@from{number}.md\n" for number in range(len(MENTIONS)))}
    for number, mention in enumerate(MENTIONS):
        table[f"from{number}.md"] = mention.replace("N", f"to{number}")
        table |= {name.replace("N", f"to{number}"): "x" for name in TARGETS}
    return table


def suffixes():
    names = [f"x.{suffix}" for suffix in (*markdown.TEXT_SUFFIXES.split(), "mdx", "markdown", "tsv", "tf", "pdf")]
    return {"CLAUDE.md": " ".join(f"@{name}" for name in names), **dict.fromkeys(names, "x")}


def agents_mode(mode):
    return {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": mode}}}}


EVERY_PLACE = {
    f"{folder}{name}": f"{folder}{name}"
    for folder in ("../", "", "sub/")
    for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", RULES + "r.md", RULES + "a/b/r.md")
} | {"~/.claude/CLAUDE.md": "u", "~/.claude/rules/r.md": "u", MEMORY: "m", RULES + "a.txt": "t", RULES + "b.MD": "t"}

WORKSPACES = {
    "every place": EVERY_PLACE,
    "mentions": mentions(),
    "suffixes": suffixes(),
    "headers": {f"{RULES}{number}.md": f"---\n{header}\n---\nB" for number, header in enumerate(HEADERS)},
    "bodies": {f"{RULES}{number}.md": body for number, body in enumerate(BODIES)},
    "hops and cycles": {"CLAUDE.md": "@1.md @4.md @6.md @CLAUDE.md"}
    | {f"{n}.md": f"@{n + 1}.md @1.md" for n in range(12)},
    "imports of scoped files": {
        "CLAUDE.md": SCOPED + "@i.md",
        "i.md": SCOPED + "i",
        RULES + "scoped.md": SCOPED + "@../../j.md",
        "j.md": "j",
        RULES + "plain.md": "@../../k.md",
        "k.md": SCOPED + "@l.md",
        "l.md": "l",
        "CLAUDE.local.md": "@k.md @.claude/rules/scoped.md",
    },
    "imports from outside": {
        "../CLAUDE.md": "@o.md @workspace/in.md",
        "CLAUDE.local.md": "@~/l.md @out.md @../back.md",
        "~/.claude/CLAUDE.md": "@~/u.md @$ROOT/v.md",
        "out.md": Link("../o.md"),
        "../back.md": Link("workspace/g.md"),
        **dict.fromkeys(("../o.md", "in.md", "~/l.md", "~/u.md", "../v.md", "g.md"), "x"),
    },
    "approved imports": {
        "~/.claude.json": {"projects": {"$ROOT/workspace": {"hasClaudeMdExternalIncludesApproved": True}}},
        "CLAUDE.md": "@../o.md",
        RULES + "p.md": Link("../../../p.md"),
        **dict.fromkeys(("../o.md", "../p.md"), "x"),
    },
    "links": {
        "CLAUDE.md": Link("d/real.md"),
        "d/real.md": "@n.md @../e2.md @../f/a.md",
        ".claude/CLAUDE.md": Link("../CLAUDE.md"),
        "CLAUDE.local.md": Link("../o.md"),
        "e2.md": Link("e.md"),
        "f": Link("shared"),
        RULES + "in.md": Link("../../e.md"),
        RULES + "out.md": Link("../../../p.md"),
        RULES + "inside": Link("../../shared"),
        RULES + "outside": Link("../../../far"),
        RULES + "loop": Link("."),
        RULES + "self.md": Link("self.md"),
        RULES + "gone.md": Link("nothing"),
        RULES + "text.md": Link("../../t.txt"),
        RULES + "name.txt": Link("../../u.md"),
        "~/.claude/rules": Link("../../mine"),
        **dict.fromkeys(("d/n.md", "n.md", "e.md", "t.txt", "u.md", "shared/a.md", "shared/b.md", "../o.md"), "x"),
        **dict.fromkeys(("../p.md", "../far/a.md", "../mine/a.md", RULES + ".h/.h.md", RULES + "d.md/x.md"), "x"),
    },
    "a linked .claude": {".claude": Link("../c"), "../c/CLAUDE.md": "c", "../c/rules/a.md": "a"},
    "excludes": {
        SETTINGS: {"claudeMdExcludes": ["a.md", RULES + "b.md", "**/{c,d}.md", "$ROOT/workspace/.claude/rules/e.md"]},
        ".claude/settings.local.json": {
            "claudeMdExcludes": ["**/F.md", "**/*h.md", "**/sub", "**/@(i|z).md", "*/j.md"]
        },
        "~/.claude/settings.json": {"claudeMdExcludes": ["**/u.md", "**/imported.md", "**/t1.md", "**/l2.md"]},
        "CLAUDE.md": "@imported.md",
        RULES + "l1.md": Link("../../t1.md"),
        RULES + "l2.md": Link("../../t2.md"),
        **dict.fromkeys(("imported.md", "t1.md", "t2.md", "~/.claude/rules/u.md"), "x"),
        **{f"{RULES}{name}.md": name for name in (*"abcdefij", ".h", "sub/y")},
    },
    "a negated exclude": {SETTINGS: {"claudeMdExcludes": ["!**/a.md"]}, RULES + "a.md": "a", RULES + "b.md": "b"},
    "settings the host ignores": {
        SETTINGS: '{"claudeMdExcludes": ["**/a.md"],}',
        ".claude/settings.local.json": {"claudeMdExcludes": ["**/a.md"], "statusLine": "echo"},
        RULES + "a.md": "a",
    },
    "the size limit": {RULES + "a.md": "a" * 2**22, RULES + "b.md": "b" * (2**22 + 1)},
    "AGENTS.md alone": {
        "AGENTS.md": SCOPED + "@x.md @.claude/rules/s.md\n<!-- c -->",
        "CLAUDE.md": "<!-- nothing yet -->",
        RULES + "r.md": "@../../x.md",
        RULES + "s.md": SCOPED + "s",
        **dict.fromkeys(("x.md", ".claude/AGENTS.md", "../AGENTS.md", "AGENTS.local.md", "sub/CLAUDE.md"), "x"),
        **dict.fromkeys(("~/.claude/CLAUDE.md", "~/.claude/AGENTS.md"), "u"),
    },
    "AGENTS.md copied": {"AGENTS.md": "a @i.md", RULES + "r.md": "a @i.md", "i.md": "i", "~/.claude/CLAUDE.md": "i"},
    "AGENTS.md as the personal file": {"AGENTS.md": "a", "~/.claude/CLAUDE.md": Link("../../workspace/AGENTS.md")},
    "AGENTS.md linked to the personal file": {
        "AGENTS.md": Link("../home/.claude/CLAUDE.md"),
        "~/.claude/CLAUDE.md": "u",
    },
    "AGENTS.md beside a local file": {"AGENTS.md": "a", "CLAUDE.local.md": "c"},
    "AGENTS.md below a CLAUDE.md": {"AGENTS.md": "a", "../CLAUDE.md": "c"},
    "AGENTS.md beside a rule named CLAUDE.md": {"AGENTS.md": "a", RULES + "CLAUDE.md": "c"},
    "AGENTS.md linked": {"AGENTS.md": "a", "CLAUDE.md": Link("AGENTS.md"), ".claude/AGENTS.md": "b"},
    "AGENTS.md too": EVERY_PLACE | {"~/.claude/settings.json": agents_mode("claude-md-and-agents-md")},
    "AGENTS.md never": {"AGENTS.md": "a", RULES + "r.md": "r", "~/.claude/settings.json": agents_mode("claude-md")},
    "managed only": EVERY_PLACE | {"~/.claude/settings.json": agents_mode("managed-only")},
    "memory over its lines": {
        MEMORY: "---\na: b\n---\n<!-- c -->\n@$ROOT/workspace/a.md\r\n" + "x\n" * 250,
        "a.md": "a",
    },
    "memory over its size": {MEMORY: ("é🙂" * 66 + "\n") * 150},
    "memory in one line": {MEMORY: "x" * 30_000},
    "memory moved": {SETTINGS: {"autoMemoryDirectory": "~/notes"}, "~/notes/MEMORY.md": "moved", MEMORY: "m"},
    "memory off": {SETTINGS: {"autoMemoryEnabled": False}, MEMORY: "m", "CLAUDE.md": "c"},
    "memory turned back on": {
        SETTINGS: {"autoMemoryEnabled": False, "env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}},
        MEMORY: "m",
    },
    "memory off by a variable": {
        SETTINGS: {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": 1}},
        MEMORY: "m",
        "CLAUDE.md": "c",
    },
}


def agree(host, folder):
    host.workspace = folder
    theirs = loaded_by_host(host)
    ours = sorted((str(file.path), file.document.text) for file in load_set.find(Setup(folder)).files)
    assert theirs
    assert [path for path, _ in ours] == [path for path, _ in theirs]
    assert ours == theirs


# The oldest supported host has no AGENTS.md, and differs on links, outside imports and odd Markdown.
CHANGED_SINCE_OLDEST = {
    *("AGENTS.md alone", "AGENTS.md copied", "AGENTS.md as the personal file", "AGENTS.md too", "managed only"),
    *("links", "a linked .claude", "imports from outside", "excludes", "sub"),
    *("headers", "bodies", "mentions"),
}


def cases(names):
    pinned = pytest.mark.since("2.1.358")
    return [pytest.param(name, marks=[pinned] if name in CHANGED_SINCE_OLDEST else []) for name in names]


@pytest.mark.parametrize("name", cases(WORKSPACES))
def test_the_load_set_is_the_hosts(box, host, name):
    if (name, realhost.VERSION) == ("the size limit", "2.1.287"):
        pytest.skip("this host sends no request with so large a rule")
    build(box, WORKSPACES[name])
    agree(host, box.workspace)


@pytest.mark.parametrize("start", cases(["sub", ".claude/worktrees/nested", "../beside", "../home/sp ace 日本語"]))
def test_from_other_folders_of_a_repository(box, host, start):
    build(
        box, EVERY_PLACE | {"CLAUDE.md": "@x.md", "x.md": "x", RULES + "l.md": Link("../../x.md"), RULES + "e.md": "e"}
    )
    box.git("init")
    box.git("add", ".")
    box.git("commit", "-m", "Start")
    box.git("worktree", "add", ".claude/worktrees/nested")
    box.git("worktree", "add", "../beside")
    build(
        box,
        {SETTINGS: {"claudeMdExcludes": ["**/r.md"]}, ".claude/settings.local.json": {"claudeMdExcludes": ["**/e.md"]}},
    )
    (box.workspace / start).mkdir(exist_ok=True)
    agree(host, (box.workspace / start).resolve())


def test_a_moved_config_folder_and_the_commands_json(box, host):
    build(
        box,
        {"~/.claude/CLAUDE.md": "old", "~/moved/CLAUDE.md": "né\n", "CLAUDE.md": "@a.md\n<!-- c -->\n", "a.md": "a"},
    )
    moved = {"CLAUDE_CONFIG_DIR": str(box.home / "moved")}
    host.env |= moved
    loaded = box.json("doctor", "shadow", env=moved)["loaded"]
    expected = [(path, len(text.encode())) for path, text in loaded_by_host(host)]
    assert sorted((file["path"], file["bytes"]) for file in loaded) == expected
    assert [file["reason"] for file in loaded] == ["instructions", "instructions", "import"]


def test_a_variable_turns_every_file_off(box, host):
    build(box, EVERY_PLACE | {SETTINGS: {"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}})
    assert loaded_by_host(host) == load_set.find(Setup(box.workspace)).files == []


def test_managed_files_load_and_cannot_be_excluded(box, monkeypatch):
    monkeypatch.setattr("zenify.host.settings.setup.MANAGED_FOLDERS", {sys.platform: str(box.root / "etc")})
    build(
        box, {"../etc/CLAUDE.md": "m", "CLAUDE.md": "c", "../etc/managed-settings.json": {"claudeMdExcludes": ["**"]}}
    )
    assert [file.scope for file in load_set.find(Setup(box.workspace)).files] == ["managed"]


@pytest.mark.parametrize("later", [{}, {"claudeMd": "A later file wins"}])
def test_the_managed_setting_loads_as_written(box, host, monkeypatch, later):
    folder = managed.folder(box, host, monkeypatch)
    written = {"claudeMd": "---\na: b\n---\né @$ROOT/workspace/a.md\n\n<!-- c -->\n", "claudeMdExcludes": ["**"]}
    build(box, {f"{folder}/managed-settings.json": written, f"{folder}/managed-settings.d/a.json": later})
    build(box, {"a.md": "a", SETTINGS: {"claudeMd": "Only managed settings can"}})
    (file,) = load_set.find(Setup(box.workspace)).files
    assert loaded_by_host(host) == [("<managed-settings>", file.document.text)]
    assert (file.scope, file.reason) == ("managed", "setting")


@pytest.mark.since("2.1.358")
def test_a_renamed_project_folder_holds_the_memory(box, host, monkeypatch):
    for name, value in {"CLAUDE_CONFIG_DIR": str(box.home / ".claude"), "CLAUDE_CODE_PROJECT_DIR_NAME": "work"}.items():
        host.env[name] = value
        monkeypatch.setenv(name, value)
    build(box, {MEMORY: "old", "~/.claude/projects/work/memory/MEMORY.md": "renamed"})
    agree(host, box.workspace)
