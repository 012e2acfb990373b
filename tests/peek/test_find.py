"""`--find` on text: what is delivered, in what order, and how the budget is shared."""

import argparse
import inspect
import json

import pytest

from tests.support import peeking
from zenify.peek import source as sources


def function(name, lines, statement="total += step({})", indent=""):
    return f"{indent}def {name}(total):\n" + "".join(f"{indent}    {statement.format(n)}\n" for n in range(lines))


def found(source, terms, name="sample.py", budget=6_000):
    return peeking.delivered(peeking.view(source, name, terms, budget), source)


def test_definitions_print_before_mentions_with_gaps_marked():
    source = (
        "import os\nimport re\n\nx = area(2)\n" + "pass\n" * 20 + "# Of a square.\ndef area(side):\n    return side\n"
    )
    assert peeking.view(source, find="area").split("\n") == [
        "sample.py, 27 lines; matches: area 2",
        "... area 26-27",
        "25\t# Of a square.",
        "26\tdef area(side):",
        "27\t    return side",
        "...",
        "2\timport re",
        "3\t",
        "4\tx = area(2)",
        "5\tpass",
        "6\tpass",
        "...",
        "",
    ]


def test_a_class_that_spans_the_file_does_not_hide_its_members():
    source = "class Store:\n" + "".join(function(f"member{index}", 30, indent="    ") for index in range(100))
    body = set(range(2 + 31 * 90, 2 + 31 * 91))
    for terms in ("member90", "Store member90", "Store.member90", "def member90", "member90()"):
        assert body <= set(found(source, terms)), terms
    assert {1, 2 + 31 * 99} <= set(found(source, "Store"))


def test_a_factory_that_spans_the_file_does_not_hide_its_members():
    source, definitions = peeking.factory_closure(120)
    for name, first, last in definitions[::5]:
        assert set(range(first, last + 1)[:12]) <= set(found(source, name, "store.js")), name


@pytest.mark.parametrize("trivial", ["retry = 1\n", "def retry(): pass\n", "# retry\n" * 3, "retry_a = 1\n" * 400])
def test_a_trivial_match_does_not_take_the_place_of_a_large_one(trivial):
    source = trivial + "pass\n" * 9 + function("retry_with_backoff", 900)
    output = peeking.view(source, find="retry", budget=6_000)
    start = trivial.count("\n") + 10
    assert set(range(start, start + 40)) <= set(peeking.delivered(output, source))
    assert len(output) > 5_800


def test_a_mention_in_a_large_function_grows_to_fill_the_budget():
    source = "# needle\n" + function("large", 500) + "    use(needle)\n" + "    more()\n" * 500
    assert set(range(450, 550)) <= set(found(source, "needle"))


@pytest.mark.parametrize(("budget", "lines"), [(6_000, 150), (520, 12), (200, 2)])
def test_an_oversized_member_gives_its_head(budget, lines):
    source = "class Big:\n" + function("huge", 2_000, indent="    ") + "huge()\n" * 300
    assert set(range(2, 2 + lines)) <= set(found(source, "huge", budget=budget))


def test_every_definition_of_a_shared_name_is_delivered():
    source = inspect.getsource(argparse)
    firsts = {first for name, first, _ in peeking.python_definitions(source) if name == "__init__"}
    assert len(firsts) > 15
    assert firsts <= set(found(source, "__init__"))


def test_real_definitions_are_delivered_by_name():
    source = inspect.getsource(argparse)
    assert all(first in found(source, name) for name, first, _ in peeking.python_definitions(source)[::4])


def test_a_qualified_name_chooses_among_namesakes():
    source = "".join(f"class C{index}:\n" + function("close", 5, indent="    ") for index in range(200))
    assert found(source, "C150.close") == list(range(150 * 7 + 2, 150 * 7 + 8))


def test_in_a_log_the_rare_the_joint_and_the_latest_matches_are_shown(monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 50_000)
    lines = [f"ERROR job {index}" if index % 2 else f"timeout set {index}" for index in range(30_000)]
    lines[14_000], lines[21_000] = "timeout caused an error", "Segfault"
    source = "\n".join(lines)
    assert 14_001 in found(source, "error timeout", "app.log")
    assert {2, 21_001, 30_000} <= set(found(source, "error|segfault", "app.log"))


@pytest.mark.parametrize("terms", ["ошибка", "ОШИБКА", "数据", "Café", "a[0]*(", "|"])
def test_terms_are_plain_text_in_any_script_and_case(terms):
    source = "x\n" * 50 + "Ошибка 数据库 cafe\u0301 a[0]*(b|c)\n" + "x\n" * 50
    assert 51 in found(source, terms, "a.log")


def test_no_match_says_so_and_shows_what_is_there():
    output = peeking.view(function("first", 3) + function("second", 3), find="third")
    assert output.startswith("No match for third\n")
    assert "5-8 (4) def second(total)" in output


def test_one_huge_line_gives_its_head_or_windows_at_true_offsets():
    data = json.dumps({f"clé{index}": {"名": index} for index in range(30_000)}, ensure_ascii=False).encode()
    [(line, start, end, text)] = peeking.windows(peeking.view(data, "a.json"))
    assert (line, start, text) == (1, 0, data[:end].decode())
    assert len(text) > 7_000
    windows = peeking.windows(peeking.view(data, "a.json", "clé2999"))
    assert all(data[start:end].decode() == text for _, start, end, text in windows)
    assert '"clé2999": {"名": 2999}' in windows[0][3]
    assert '"clé29995"' in windows[1][3]


def test_in_minified_code_the_definition_wins_over_calls():
    calls = "".join(f"a{index}=parse(b);{'c();' * 200}" for index in range(60))
    assert "function parse(x){return x}" in peeking.view(
        f"{calls}function parse(x){{return x}}{calls}", "a.js", "parse", 900
    )


def test_a_match_across_two_blocks_is_found_once(monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_BYTES", 5_000)
    output = peeking.view("x" * 4_997 + "needle" + "x" * 9_000, "a.log", "needle")
    assert "matches: needle 1\n" in output
    assert "xneedlex" in output
