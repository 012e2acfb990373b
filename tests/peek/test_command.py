"""The command on text files as people save them, and on bad input."""

import gzip
import io
import os
import re
import sys

import pytest

from tests.support import peeking
from tests.support.sandbox import ZENIFY
from zenify.core.errors import ZenifyError
from zenify.peek import inputs, patterns
from zenify.peek.document import OUTLINED_BYTES
from zenify.peek.source import Source

SOURCE = "".join(f"def größe{index}(名):\n\treturn {index}  \n\n" for index in range(900))


def after_heading(done):
    return done.stdout.partition("\n")[2]


@pytest.mark.parametrize(
    "data",
    [SOURCE.replace("\n", "\r\n").encode(), SOURCE.encode("utf-8-sig"), SOURCE.replace("\n", "\r\n").encode("utf-16")],
    ids=["CRLF", "BOM", "UTF-16"],
)
def test_a_file_saved_another_way_gives_the_clean_view(box, data):
    clean, saved = box.write("a.py", SOURCE), box.write("my dir [é] $x/a.py", data)
    for options in (["--budget", "30000"], ["--find", "größe0"]):
        assert after_heading(box.zenify("peek", saved, *options)) == after_heading(box.zenify("peek", clean, *options))


def test_the_default_budget_holds_in_any_locale(box):
    locale = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = box.zenify("peek", box.write("a.py", SOURCE), "--find", "größe", env=locale).stdout
    assert 7_500 < len(output) <= 8_000
    assert 1 in peeking.delivered(output, SOURCE)


def test_only_a_line_feed_ends_a_line_and_controls_are_escaped(box):
    path = box.write("a\x1b.log", "a\rb\x0cc\u2028d\n\x1b[31mneedle caf".encode() + b"\xe9\n")
    assert box.zenify("peek", path, "--find", "needle").stdout.split("\n") == [
        "a\\x1b.log: 27B, 2 lines; matches: needle 1",
        "1\ta\\rb\\x0cc\\u2028d",
        "2\t\\x1b[31mneedle caf\ufffd",
        "",
    ]


@pytest.mark.parametrize(("content", "said"), [("", "the file is empty"), ("a\rb\rc\r", "with CR line ends")])
def test_odd_files_are_named_as_such(box, content, said):
    assert said in box.zenify("peek", box.write("a.txt", content)).stdout


def test_the_smallest_budget_is_not_empty(box):
    assert box.zenify("peek", box.write("a.py", SOURCE), "--budget", "1").stdout == "a"


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("absent.py", 1, "absent.py: No such file"),
        (".", 1, "Not a regular file"),
        ("fifo", 1, "Not a regular file"),
        ("a.bin", 1, "is binary"),
        ("a.gz", 1, "damaged gzip"),
        ("", 2, "Name a FILE"),
        ("a.py --regex", 2, "needs a pattern"),
        ("a.py --regex (", 2, "unterminated subpattern"),
        ("a.py --regex [[:digit:]]", 2, "Python's syntax"),
        ("a.py --pages 1", 2, "--pages does not apply to text"),
        ("a.py --crop 0,0,1,1", 2, "--crop does not apply to text"),
        ("a.py --pages 5-1", 2, "such as 3, 1-5"),
        ("a.py --crop 0,0,0,1", 2, "LEFT,TOP,WIDTH,HEIGHT"),
        ("a.py --budget 0", 2, "--budget"),
        ("a.py --find=", 2, "from 1 to 40 terms"),
    ],
)
def test_bad_input_gets_one_line(box, arguments, code, said):
    box.write("a.py", SOURCE)
    box.write("a.bin", bytes(range(256)) * 9)
    box.write("a.gz", b"\x1f\x8bjunk")
    os.mkfifo(box.workspace / "fifo")
    done = box.zenify("peek", *arguments.split(), code=code)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert said in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
@pytest.mark.parametrize("end", ["\n", " "], ids=["many lines", "one line"])
def test_a_file_larger_than_the_memory_allowed_is_streamed(box, end):
    count = 6 * OUTLINED_BYTES // 100
    path = box.write("dump.sql", (b"x" * 99 + end.encode()) * count + b"needle")
    for options in ("", "--find needle"):
        done = box.run("sh", "-c", f'ulimit -v 100000; "$0" peek dump.sql {options}', ZENIFY)
        assert done.returncode == 0, done.stderr
    path.unlink()
    assert (f"{count + 1}\tneedle" if end == "\n" else f"-{count * 100 + 6}: ") in done.stdout


@pytest.mark.parametrize("options", [["--budget", "30000"], ["--find", "größe0"]])
def test_gzip_and_standard_input_give_the_files_view(box, options):
    def entries(done):
        return [line for line in after_heading(done).split("\n") if not line.startswith("Outline")]

    data, packed = SOURCE.encode(), gzip.compress(SOURCE.encode())
    expected = entries(box.zenify("peek", box.write("a.py", SOURCE), *options))
    for name, piped in ((["-"], data), ([], data), (["/dev/stdin"], packed), ([box.write("a.py.gz", packed)], b"")):
        done = box.zenify("peek", *name, *options, stdin=piped)
        assert entries(done) == expected
        assert "Read with" not in done.stdout


def test_a_pdf_an_image_and_utf16_can_be_piped_in(box):
    assert "page 1: heat" in box.zenify("peek", "--find", "heat", stdin=peeking.pdf([["heat pump"]])).stdout
    assert "PNG, 500x400" in box.zenify("peek", stdin=peeking.noise_png()).stdout
    assert "1\tJosé" in box.zenify("peek", stdin="José\r\n".encode("utf-16")).stdout


def test_gzip_that_is_cut_short_or_too_large_gives_its_start_and_says_so(box, monkeypatch):
    packed = gzip.compress(b"".join(b"line %d\n" % number for number in range(300_000)))
    shown = box.zenify("peek", box.write("a.log.1.gz", packed[:50_000])).stdout
    assert "cut short after this" in shown
    assert "1\tline 0" in shown
    monkeypatch.setattr(inputs, "MAX_COPIED_BYTES", 1000)
    with inputs.opened(str(box.write("b.gz", packed))) as given:
        assert "only its start" in given.title
        assert given.file.seek(0, 2) <= 1000 + inputs.STEP_BYTES


@pytest.mark.parametrize("form", ["FILE --regex {}", "FILE --find {} --regex", "--find {} --regex FILE"])
@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_pattern_sees_one_line_at_a_time(box, form, saved):
    box.write("FILE", saved("É 500\n" + "é 200\n" * 50 + "é\n503\né 5030\né 503\n"))
    shown = box.zenify("peek", *form.format(r"^é\s5\d{2}$").split(), "--budget", "400").stdout
    assert shown.partition("\n")[0].endswith(r"matches: ^é\s5\d{2}$ 2")
    assert {1: "É 500", 55: "é 503"}.items() <= peeking.numbered(shown).items()


def test_a_pattern_reaches_into_a_long_line_and_a_pdf(box):
    content = "ü\n" + "é " * 9_000 + "id=4711;" + "é " * 9_000
    ((line, start, end, shown),) = peeking.windows(
        box.zenify("peek", "--regex", r"id=\d+", stdin=content.encode()).stdout
    )
    assert (line, content.encode()[start:end].decode(), "id=4711" in shown) == (2, shown, True)
    book = peeking.pdf([["see table"], ["Table 12"]])
    assert "Matches on 1 page: 2" in box.zenify("peek", "--regex", r"^table \d+", stdin=book).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no alarm")
def test_a_pattern_that_would_never_end_is_given_up(monkeypatch):
    monkeypatch.setattr(patterns, "STEP_SECONDS", 0.05)
    with pytest.raises(ZenifyError, match="too slow"):
        patterns.search(Source(io.BytesIO(b"a" * 99), 1000), re.compile("(a+)+b"), 1)
