import json
import os
import re

import pytest

from tests.support import guarded_files, path_variants, script
from tests.support.realhost import text_of


def retry_as_told(path):
    def turn(request):
        denial = text_of(script.last_result(request))
        if pages := re.search(r'pages="([\d-]+)"', denial):
            return script.read(path, pages=pages[1])
        offset, limit = re.search(r"offset=(\d+) limit=(\d+)", denial).groups()
        return script.read(path, offset=int(offset), limit=int(limit))

    return turn


def run_the_peek(request):
    return script.bash(re.search(r"`(\S*zenify peek [^`]*)`", text_of(script.last_result(request)))[1])


def results_of(host, turns, subagent):
    """The results of `turns`, as the main agent or a subagent was shown them."""
    if not subagent:
        return host.run(turns).results
    run = host.run([script.delegate("look"), *turns, "a verdict"])
    run.requests.pop()
    return run.results


def kinds(result):
    return [block["type"] for block in result["content"]]


@pytest.fixture(params=[False, True], ids=["main", "subagent"])
def subagent(request):
    return request.param


@pytest.mark.parametrize("poppler", [True, False])
def test_text_is_denied_and_both_retries_work(box, host, subagent, poppler):
    host.env["PATH"] = path_variants.with_pdftoppm() if poppler else path_variants.without_pdftoppm(box)
    log = guarded_files.log(box.workspace / "big.log", lines=5000)
    whole = script.read(log, limit=999_999)
    denied, retried, _, peeked = results_of(host, [whole, retry_as_told(log), whole, run_the_peek], subagent)
    assert "znf read-guard: this read is 250KB" in text_of(denied)
    assert ("subagent" in text_of(denied).replace(str(log), "")) != subagent
    assert text_of(retried).lstrip().startswith("1\t00000000 INFO")
    assert "00004999 INFO" in text_of(peeked)
    assert (box.report(only_session(box))["denied"], box.errors()) == (2, [])


def only_session(box):
    (session,) = box.json("observe", "report")["sessions"]
    return session["id"]


@pytest.mark.since("2.1.358")
def test_the_guard_closes_the_hole_that_allow_large_opens(box, host):
    whole = [script.read(guarded_files.log(box.workspace / "big.log", lines=8000), allow_large=True)]
    assert "znf read-guard" in text_of(host.run(whole).results[0])
    box.zenify("uninstall")
    assert len(text_of(host.run(whole).results[0])) > 400_000


def test_a_pdf_is_denied_and_its_pages_arrive(box, host, subagent):
    host.env["PATH"] = path_variants.with_pdftoppm()
    pdf = guarded_files.pdf(box.workspace / "paper.pdf", 8)
    opening = [script.delegate("look")] if subagent else []
    run = host.run([*opening, script.read(pdf), retry_as_told(pdf)])
    seen = script.messages(run.requests[len(opening) + 2])
    assert "(8 pages, ~10k tokens)" in seen
    assert seen.count('"type": "image"') == 5


def test_without_pdftoppm_a_short_pdf_passes_and_a_long_one_goes_to_peek(box, host, subagent):
    host.env["PATH"] = path_variants.without_pdftoppm(box)
    short, long = (guarded_files.pdf(box.workspace / f"{pages}.pdf", pages) for pages in (10, 11))
    turns = [script.read(short), script.read(long), run_the_peek, script.read(long, pages="1")]
    passed, denied, peeked, paged = results_of(host, turns, subagent)
    assert "PDF file read" in text_of(passed)
    assert "11 pages" in text_of(denied)
    assert not peeked.get("is_error")
    assert "Page 5 of the paper" in text_of(peeked)
    assert paged["is_error"], "the host can now read pages without pdftoppm"


@pytest.mark.parametrize("poppler", [True, False])
def test_an_image_is_denied_and_a_subagent_or_peek_gets_through(box, host, poppler):
    host.env["PATH"] = path_variants.with_pdftoppm() if poppler else path_variants.without_pdftoppm(box)
    image = guarded_files.noise(box.workspace / "shot.png")

    def read_the_copy(request):
        return script.read(re.search(rf"{box.tmp}/\S+\.(png|jpg)", text_of(script.last_result(request)))[0])

    turns = [script.delegate("look"), script.read(image), "a verdict", script.read(image), run_the_peek, read_the_copy]
    run = host.run(turns)
    assert kinds(script.last_result(run.requests[2])) == ["image"]
    _, denied, _, copy = run.results
    assert "640x400" in text_of(denied)
    assert kinds(copy) == ["image"]


def test_the_guard_never_widens_a_permission(box, host):
    outside = box.write(box.root / "outside" / "small.txt", "SECRET")
    large = box.write(box.root / "outside" / "large.txt", "SECRET\n" * 30_000)
    ruled_out = box.write(".env", "SECRET")
    host.write_settings(json.loads(box.settings.read_text()) | {"permissions": {"deny": ["Read(./.env)"]}})
    turns = [script.read(outside), script.read(large), script.read(large, limit=5), script.read(ruled_out)]
    run = host.run(turns, "--permission-mode", "default", allow="")
    assert [result["is_error"] for result in run.results] == [True] * 4
    assert "SECRET" not in run.seen


def test_the_tool_runs_when_zenify_is_gone(box, host):
    box.write(box.settings, box.settings.read_text().replace("/zenify/launch.py", "/deleted/zenify/launch.py"))
    run = host.run([script.read(box.write("a.txt", "hello"))])
    assert "hello" in text_of(run.results[0])
    assert "launch.py" not in run.seen


def test_without_pdftoppm_no_request_holds_a_pdf_that_the_api_would_refuse(box, host):
    host.env["PATH"] = path_variants.without_pdftoppm(box)
    locked = guarded_files.pdf(box.workspace / "locked.pdf", 2, "secret")
    heavy = [guarded_files.pdf(box.workspace / f"{n}.pdf", 2, padding=7_000_000) for n in range(3)]
    run = host.run([script.read(locked), [call for path in heavy for call in script.read(path)]])
    assert run.seen.count('"type": "document"') == 1
    assert sum("znf read-guard" in text_of(result) for result in run.results) == 3


@pytest.mark.since("2.1.358")
def test_for_an_agent_with_only_read_the_user_sees_what_to_set(box, host):
    image, line = guarded_files.noise(box.workspace / "shot.png"), box.write("one.json", "word " * 42_000)
    turns = [script.read(image), script.read(line, allow_large=True)]
    with host.terminal(allow="Read") as terminal:
        terminal.send("look", [*turns, "I cannot"])
        for setting in ("guard.image_bytes 770000", "guard.text_bytes 210000"):
            terminal.wait(lambda setting=setting: setting in " ".join(terminal.screen().split()))
            box.zenify("config", "set", *setting.split())
    seen, read = host.run(turns, allow="Read").results
    assert (kinds(seen), text_of(read).count("word")) == (["image"], 42_000)


def test_one_rule_for_peeks_folder_serves_every_copy(box, host):
    images = [guarded_files.noise(box.workspace / f"{side}.png", side) for side in (640, 650)]
    folder = os.path.dirname(box.zenify("peek", images[0]).stdout.split("\n")[2])

    def read_the_copy(request):
        return script.read(text_of(script.last_result(request)).split("\n")[2])

    turns = [script.read(images[1]), run_the_peek, read_the_copy]
    run = host.run(turns, "--permission-mode", "default", allow=f"Bash,Read(/{folder}/**)")
    assert kinds(run.results[2]) == ["image"]
