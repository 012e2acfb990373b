"""The way through a denial: the command it prints runs as printed, and leads to a Read that passes."""

import re

import pytest

from tests.support import machine, peeking, realhost
from zenify.install import wiring

SOURCE, DEFINITIONS = peeking.factory_closure(600)
BOOK = peeking.pdf([[f"The text of sheet {page}"] for page in range(1, 31)])


def named_command(denial):
    return re.search(r"run `(.+?)`", denial, re.IGNORECASE)[1]


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("it's $HOME & co.js", SOURCE, "createStore"),
        ("one line.json", '{"a": "' + "b" * 300_000 + '"}', "line 1, bytes 0-"),
        ("windows.log", ("started\r\n" * 20_000).encode("utf-16"), "20000\tstarted"),
        ("Böök.PDF", BOOK, "The text of sheet 5"),
        ("no-suffix", peeking.noise_png(), "Read this copy"),
        ("Screenshot 2026-01-01 at 9.41.00\u202fAM.png", peeking.noise_png(), "Read this copy"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_the_command_in_a_denial_runs_as_printed(box, name, content, shown):
    path = str(box.write(name, content)).replace("\u202f", " ")
    done = box.run("sh", "-c", named_command(box.guard(path)))
    assert done.returncode == 0, done.stderr
    assert shown in done.stdout
    assert shown in box.zenify("peek", path).stdout


def last_result(request):
    return realhost.text_of(realhost.blocks(request, "tool_result")[-1])


def through(host, path, retry):
    """Read, run the peek that the denial names, and Read again with what `retry` takes from the view."""
    host.write_settings({"hooks": {"PreToolUse": wiring.settings(plain=False)["hooks"]["PreToolUse"]}})
    script = [
        [("Read", {"file_path": str(path)})],
        lambda request: [("Bash", {"command": named_command(last_result(request))})],
        lambda request: [("Read", {"file_path": str(path), **retry(last_result(request))})],
    ]
    run = host.run(script)
    assert [bool(result.get("is_error")) for result in run.results] == [True, False, False], run.seen
    assert "znf read-guard:" in realhost.text_of(run.results[0])
    return run


def test_real_client_text(box, host):
    def last_entry(view):
        first, count = re.findall(r"(\d+)-\d+ \((\d+)\)", view)[-1]
        return {"offset": int(first), "limit": int(count)}

    source = SOURCE.replace("{};", "{}; // a\x0cb\u2028c\rd", 1)  # none of which ends a line for the host
    run = through(host, box.write("store.js", source), last_entry)
    first, last, name = peeking.outline(realhost.text_of(run.results[1]))[-1]
    assert (name, first, last) in DEFINITIONS
    assert peeking.delivered(realhost.text_of(run.results[2]), source) == list(range(first, last + 1))


def test_real_client_pdf(box, host):
    machine.program("pdftoppm")
    run = through(host, box.write("book.pdf", BOOK), lambda view: {"pages": re.findall(r"--- page (\d+)", view)[-1]})
    assert "The text of sheet 5" in realhost.text_of(run.results[1])
    assert '"type": "image"' in run.seen


def test_real_client_image(box, host):
    run = through(host, box.write("shot.png", peeking.noise_png()), lambda view: {"file_path": view.split("\n")[2]})
    assert [block["type"] for block in run.results[2]["content"]] == ["image"]
