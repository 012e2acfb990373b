"""The command on text files as people save them, and on bad input."""

import gzip
import os
import sys

import pytest

from tests.support import peeking
from tests.support.sandbox import ZENIFY
from zenify.peek.document import OUTLINED_BYTES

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
        "a\\x1b.log: 27B with bytes that are not UTF-8, 2 lines; matches: needle 1",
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
        ("a.gz", 1, "is binary"),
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
    box.write("a.gz", gzip.compress(b"text"))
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
