"""Outlines: the right names and ranges in many languages, from every part of a file."""

import argparse
import inspect
import json
from itertools import pairwise

import pytest

from tests.support import peeking
from zenify.peek import structure
from zenify.peek.code_syntax import CODE

# Each sample's definitions, as `name first-last`.
SAMPLES = {
    "glob.sh": (
        "abs() {\n  case $1 in\n    /*) echo ;;\n  esac\n}\nclean() {\n  ls /* x\n}\nbuild() {\n  make\n}\n",
        "abs 1-5, clean 6-8, build 9-11",
    ),
    "unclosed.py": ('def f():\n    x = """\n    abc\n', "f 1-3"),
    "raw.rs": (
        'impl Db {\n    fn a() {\n        run(r#"\nSELECT 1\n"#);\n    }\n    pub(in crate::db) fn b() {}\n}\n',
        "Db 1-8, a 2-6, b 7-7",
    ),
    "generic.kt": ("fun <T> List<T>.second(): T {\n    return this[1]\n}\n", "second 1-3"),
    "generic.cs": (
        "class A\n{\n    public T Get<T>(int id) where T : class\n    {\n    }\n    public int Two() => 2;\n}\n",
        "A 1-7, Get 3-5, Two 6-6",
    ),
    "generic.cpp": (
        "List<T> Foo<T>::bar(int a) const {\n}\nbool operator==(A a, A b) {\n}\n",
        "Foo::bar 1-2, operator== 3-4",
    ),
    "tildes.md": ("# T\n\n~~~\n# comment\nmake\n~~~\n\n## Use\n", "T 1-8, Use 8-8"),
    "a.py": (
        "LIMIT = 3\n\nclass Cache(Base):\n    @cached\n    async def get(\n        self,\n    ) -> int:\n"
        '        text = """\ndef not_one():\n"""\n# aside\n        return text\n\n    def put(self): ...\n',
        "LIMIT 1-1, Cache 3-14, get 5-12, put 14-14",
    ),
    "a.ts": (
        "export interface Store {\n  get(key: string): number;\n}\nexport default class Disk {\n"
        "  async #load<T>(key = ''): Promise<T> {\n    if (key) {\n      call(function () {\n      });\n    }\n  }\n}\n"
        "export const render = async ({ id }: Props) => {\n  return `\nfunction notOne() {}\n`;\n};\n"
        "describe('the disk', () => {\n  it('loads', () => {\n  });\n});\n",
        "Store 1-3, get 2-2, Disk 4-11, load 5-10, render 12-16, the disk 17-20, loads 18-19",
    ),
    "a.go": (
        "type Server struct {\n\tport int\n}\n\nfunc (s *Server) Start(ctx Context) error {\n\tgo func() {\n\t}()\n}\n"
        "func usage() string {\n\treturn name+`\nfunc no() {\n`\n}\nfunc main() {\n}\n",
        "Server 1-3, Start 5-8, usage 9-13, main 14-15",
    ),
    "a.rs": (
        "pub(crate) struct Lexer<'a> {\n    rest: &'a str,\n}\nimpl<'a> Iterator for Lexer<'a> {\n"
        "    pub async fn next<T>(&mut self) -> T\n    where\n        T: Copy,\n    {\n        todo!()\n    }\n}\n",
        "Lexer 1-3, Lexer 4-11, next 5-10",
    ),
    "a.c": (
        "#define SIZE 4\ntypedef struct {\n  int x;\n} point;\nextern int area (point *p) __THROW;\n"
        "/*\nint no(void) {\n*/\n"
        "static struct node *\nfind (int key,\n      int other)\n{\n#ifdef FAST\n#define STEP 2\n"
        "  skip (key);\n#endif\nout:\n"
        "  return 0;\n}\n",
        "SIZE 1-1, point 2-4, area 5-5, find 10-19",
    ),
    "A.java": (
        "public final class Shop {\n    private static final int MAX = 3;\n"
        "    public Shop(int size) {\n        this(size);\n    }\n"
        "    @Override\n    public <T> Map<String, List<T>> index(T item)\n            throws IOException {\n"
        "        synchronized (this) {\n            return build(item);\n        }\n    }\n"
        "    abstract void close();\n}\n",
        "Shop 1-14, MAX 2-2, Shop 3-5, index 7-12, close 13-13",
    ),
    "a.rb": (
        "module Shop\n  class Cart < Base\n    def self.empty?\n      <<~SQL\nclass No\n      SQL\n    rescue Error\n"
        "      nil\n    end\n  end\nend\n",
        "Shop 1-11, Cart 2-10, self.empty? 3-9",
    ),
    "deploy": (
        "#!/bin/sh\nusage () {\n  cat <<EOF\nno() {\nEOF\n}\nfunction clean-up {\n  rm dist/*\n}\n"
        "main() {\n  usage\n}\n",
        "usage 2-6, clean-up 7-9, main 10-12",
    ),
    "A.pm": ("sub new\n{\n  bless {};\n}\n\n=head1 USE\n\nsub no {\n\n=cut\n\nsub run {\n}\n", "new 1-4, run 12-13"),
    "a.sql": (
        'CREATE TABLE IF NOT EXISTS "users" (\n  id int\n);\ncreate or replace function total() returns int\n'
        "AS $$\nBEGIN\n  RETURN 1;\nEND;\n$$;\n",
        "users 1-3, total 4-9",
    ),
    "a.md": (
        "---\ntitle: x\n---\n# Guide\n\n## Set up\n```sh\n# no\n```\n\nUse\n---\ntext\n# Index\nmore\n",
        "Guide 4-13, Set up 6-9, Use 11-13, Index 14-15",
    ),
    "a.json": (
        json.dumps({"name": "x", "scripts": {"test": "a: b"}, "files": ["a", "b"]}, indent=2),
        "name 2-2, scripts 3-5, test 4-4, files 6-9",
    ),
    "a.yaml": (
        "# note\nsteps:\n- run: a\n  shell: sh\n- run: b\nenv:\n  A: 1\n",
        "steps 2-5, run 3-4, shell 4-4, run 5-5, env 6-7, A 7-7",
    ),
    "a.toml": (
        'title = "x"\n[tool.a]\nlist = [\n  1,\n]\n\n[[bin]]\nname = "b"\n',
        "title 1-1, tool.a 2-5, list 3-5, bin 7-8, name 8-8",
    ),
}
SAVED = {
    "LF": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM, no final newline": lambda text: text.rstrip("\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_names_and_ranges(name, saved):
    source, expected = SAMPLES[name]
    found = peeking.definitions(SAVED[saved](source), name)
    assert ", ".join(f"{each.name} {each.first}-{each.last}" for each in found) == expected


def test_ranges_agree_with_pythons_parser():
    source = inspect.getsource(argparse)
    found = {(each.name, each.first, each.last) for each in structure.definitions(source, CODE)}
    assert found >= set(peeking.python_definitions(source))


def test_an_outline_that_fits_gives_whole_opening_lines():
    source = "class Cache:\n    def get(self, key):\n        return 1\n\n    def put(self, key):\n        pass\n"
    assert peeking.view(source).split("\n") == [
        "sample.py, 6 lines",
        "Outline, first-last (count): Read with offset=first limit=count",
        "1-6 (6) class Cache",
        "  2-3 (2) def get(self, key)",
        "  5-6 (2) def put(self, key)",
        "",
    ]


@pytest.mark.parametrize("budget", [1_500, 8_000])
def test_an_outline_too_long_to_fit_still_covers_the_whole_file(budget):
    source, definitions = peeking.factory_closure(1_500)
    output = peeking.view(source, "store.js", budget=budget)
    entries = peeking.outline(output)
    assert {(label.removeprefix("api."), first, last) for first, last, label in entries} <= set(definitions)
    assert entries[-1][:2] == definitions[-1][1:]
    firsts = [first for first, _, _ in entries] + [source.count("\n")]
    assert max(below - above for above, below in pairwise(firsts)) < firsts[-1] / 10
    assert f"{len(entries)} of 1501 entries" in output


@pytest.mark.parametrize("name", ["app.log", "app.log.1", "rows.csv", "output", "notes.txt"])
def test_logs_and_tables_give_head_tail_and_samples(name):
    source = "# started\n" + "".join(f"time={index} level=info\n" for index in range(5_000))
    lines = peeking.delivered(peeking.view(source, name), source)
    assert {1, 2, 3, 4_999, 5_000, 5_001} <= set(lines)
    assert any(2_000 < line < 3_000 for line in lines)


def test_nesting_past_the_limit_is_text():
    source = "".join(f"{' ' * depth}key{depth}:\n" for depth in range(2_000))
    assert len(peeking.definitions(source.encode(), "deep.yaml")) == structure.MAX_DEPTH
    assert 100 in peeking.delivered(peeking.view(source, "deep.yaml", "key99"), source)
