import io
import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.support import guarded_files, path_variants
from tests.support.sandbox import SYSTEM_PATH, ZENIFY
from zenify.core import image_header
from zenify.hooks import line_slices
from zenify.install import wiring


@pytest.fixture
def log(box):
    return guarded_files.log(box.workspace / "big.log")


@pytest.fixture
def poppler():
    return {"PATH": path_variants.with_pdftoppm()}


@pytest.mark.parametrize(("size", "denied"), [(200_000, False), (200_001, True)])
def test_text_is_denied_only_over_the_limit(box, size, denied):
    assert bool(box.guard(box.write("a.txt", (b"word\n" * 50_000)[:size]))) == denied


@pytest.mark.parametrize(
    ("arguments", "denied"),
    [
        ({"limit": 4000}, False),
        ({"limit": 4001}, True),
        ({"limit": 999_999}, True),
        ({"allow_large": True}, True),
        ({"offset": 6001}, False),
        ({"offset": 6000}, True),
        ({"offset": 0, "limit": 4000}, False),
        ({"offset": 5000, "limit": 10}, False),
        ({"offset": 10**9}, False),
        ({"offset": None, "limit": "many"}, True),
    ],
)
def test_the_selected_lines_are_what_is_judged(box, log, arguments, denied):
    assert bool(box.guard(log, **arguments)) == denied


def test_a_text_denial_is_one_line_with_size_cost_and_a_retry_from_the_same_place(box, log):
    assert box.guard(log, offset=1000) == (
        "znf read-guard: this read is 450KB (~205k tokens), over the 200KB limit. Retry with offset=1000 limit=454, "
        f"or run `{ZENIFY} peek {log}` for an outline (--find TERMS to search), or have a subagent summarise it."
    )


def test_the_retry_fits_lowered_limits(box, log):
    for env in ({"ZENIFY_GUARD_TEXT_BYTES": "1000"}, {"CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS": "1000"}):
        assert "offset=1 limit=19," in box.guard(log, env=env)


def test_zenify_is_named_plainly_when_it_is_on_the_path(box, log):
    assert "`zenify peek " in box.guard(log, env={"PATH": f"{Path(ZENIFY).parent}:{SYSTEM_PATH}"})


@pytest.mark.parametrize("name", ["it's a $log.txt", "журнал `x`.txt", "two\nlines.txt", "it's\x1b[0m\\.txt"])
def test_an_awkward_name_reaches_peek_intact(box, name):
    path = guarded_files.log(box.workspace / name)
    reason = box.guard(path)
    assert reason.isprintable()
    argument = re.search(r" peek (.*)` for an outline", reason)[1]
    assert box.run("bash", "-c", f"printf %s {argument}").stdout == str(path)


@pytest.mark.parametrize("separator", [b" ", b"\r"])
def test_one_huge_line_is_sent_to_peek(box, separator):
    reason = box.guard(box.write("app.min.js", (b"SECRET" + separator) * 50_000), limit=1)
    assert "line 1 alone is too long" in reason
    assert "limit=" not in reason
    assert "SECRET" not in reason


def test_a_subagent_is_never_told_to_delegate_and_may_read_images(box, log, poppler):
    assert "subagent" not in box.guard(log, agent_id="a1")
    assert "subagent" not in box.guard(guarded_files.pdf(box.workspace / "a.pdf", 3), env=poppler, agent_id="a1")
    assert box.guard(guarded_files.noise(box.workspace / "a.png"), agent_id="a1") is None


def test_notebooks_pass(box):
    assert box.guard(box.write("plots.ipynb", "x" * 500_000)) is None


@pytest.mark.parametrize(("pages", "retry"), [(1, '"1"'), (3, '"1-3"'), (30, '"1-5"')])
def test_a_pdf_needs_pages(box, poppler, pages, retry):
    path = guarded_files.pdf(box.workspace / "a.PDF", pages)
    reason = box.guard(path, env=poppler)
    assert f"({pages} page" in reason
    assert f"pages={retry}" in reason
    assert box.guard(path, env=poppler, pages="1") is None


def test_without_pdftoppm_a_short_pdf_passes_and_a_long_one_is_denied(box):
    env = {"PATH": str(box.tmp)}
    assert box.guard(guarded_files.pdf(box.workspace / "a.pdf", 10), env=env) is None
    reason = box.guard(guarded_files.pdf(box.workspace / "b.pdf", 11), env=env)
    assert " peek " in reason
    assert "pages=" not in reason


def test_a_damaged_or_encrypted_pdf_is_denied_without_a_count(box, poppler):
    for path in (box.write("a.pdf", b"%PDF-1.4 junk"), guarded_files.pdf(box.workspace / "b.pdf", 2, "secret")):
        assert "page count unknown" in box.guard(path, env=poppler)
    assert box.guard(box.write("empty.pdf", b""), env=poppler) is None
    assert box.errors() == []


@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.png", "PNG"), ("a.JPG", "JPEG"), ("a.jpeg", "JPEG"), ("a.Gif", "GIF"), ("a.webp", "WEBP"), ("shot", "PNG")],
)
def test_a_large_image_is_denied_with_its_dimensions(box, name, kind):
    reason = box.guard(guarded_files.noise(box.workspace / name, 840, 560, kind), limit=1)
    assert "840x560, ~600 tokens" in reason
    assert "subagent" in reason


@pytest.mark.parametrize(("size", "denied"), [(300_000, False), (300_001, True)])
def test_even_a_corrupt_image_is_judged_by_its_size(box, size, denied):
    assert bool(box.guard(box.write("a.png", b"x" * size))) == denied


def test_a_screenshot_is_found_by_the_spelling_the_host_tries(box):
    real = guarded_files.noise(box.workspace / "Screenshot at 9.41.00\u202fAM.png")
    assert shlex.quote(str(real)) in box.guard(box.workspace / "Screenshot at 9.41.00 AM.png")


def test_what_is_not_a_file_passes(box):
    os.mkfifo(box.workspace / "pipe")
    (box.workspace / "loop").symlink_to("loop")
    for path in ("pipe", "loop", "missing", ".", "/dev/zero", "nul\0byte"):
        assert box.guard(box.workspace / path) is None
    assert box.errors() == []


def test_a_5_gb_log_is_judged_in_bounded_memory(box, log):
    os.truncate(log, 5_000_000_000)

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (100_000_000, 100_000_000))

    event = box.tool_event("PreToolUse", "Read", {"file_path": str(log), "limit": 10**9})
    assert "about 5.0GB" in str(box.hook("read-guard", event, preexec_fn=limit_memory))
    assert box.guard(log, offset=9000, limit=100) is None


def test_denials_are_counted_once_and_outside_the_totals(box, log):
    event = box.tool_event("PreToolUse", "Read", {"file_path": str(log)})
    assert box.hook("read-guard", event) == box.hook("read-guard", event)
    report = box.report()
    assert (report["denied"], report["tool_calls"], report["tool_bytes"]) == (1, 0, 0)
    assert report["tools"] == {"Read:denied": {"calls": 1, "bytes": 0}}


def test_the_guard_can_be_switched_off_but_not_by_a_workspace(box, log):
    box.write(".zenify.toml", "[guard]\nenabled = false\n")
    assert box.guard(log)
    box.write(box.config, "[guard]\nenabled = false\n")
    assert box.guard(log) is None


@given(st.text("ab\r\n", max_size=80), st.integers(0, 12), st.integers(0, 12), st.integers(1, 9), st.integers(0, 60))
def test_slice_arithmetic_agrees_with_splitting_the_file(box, monkeypatch, content, offset, limit, block, budget):
    monkeypatch.setattr(line_slices, "BLOCK_BYTES", block)
    path, first = str(box.write("a.txt", content)), max(offset, 1)
    rest = re.findall(r"[^\n]*\n|[^\n]+", content)[first - 1 :]
    selection = line_slices.select(path, offset, limit)
    assert selection.size == len("".join(rest[: limit or None]))
    numbered = [f"{first + index}\t{line}" for index, line in enumerate(rest) if line.endswith("\n")]
    fitting = max(count for count in range(len(numbered) + 1) if len("".join(numbered[:count])) <= budget)
    assert line_slices.lines_within(path, selection, budget) == fitting


def test_past_what_can_be_counted_the_slice_is_estimated(log, monkeypatch):
    monkeypatch.setattr(line_slices, "COUNTED_BYTES", 100_000)
    selection = line_slices.select(str(log), 8001, 0)
    assert not selection.exact
    assert selection.size == pytest.approx(100_000, rel=0.01)


def test_a_name_in_another_script_is_found_in_an_ascii_locale(box):
    event = box.tool_event("PreToolUse", "Read", {"file_path": str(guarded_files.log(box.workspace / "журнал.log"))})
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "deny" in box.zenify("hook", "read-guard", stdin=event, env=env).stdout


@pytest.fixture
def no_poppler(box):
    return {"PATH": str(box.tmp)}


def test_without_pdftoppm_what_the_api_would_refuse_is_denied(box, no_poppler):
    refused = {
        "needs a password": guarded_files.pdf(box.workspace / "locked.pdf", 2, "secret"),
        "encrypted": guarded_files.pdf(box.workspace / "restricted.pdf", 2, ""),
        "damaged": box.write("damaged.pdf", b"%PDF-1.4 junk"),
        "limit on a request": guarded_files.pdf(box.workspace / "scan.pdf", 2, padding=14_000_000),
    }
    for said, path in refused.items():
        assert said in box.guard(path, env=no_poppler)


@pytest.mark.parametrize(("pages", "padding", "passing"), [(2, 5_000_000, 2), (10, 0, 10)])
def test_without_pdftoppm_the_pdfs_of_one_agent_add_up(box, no_poppler, pages, padding, passing):
    path = guarded_files.pdf(box.workspace / "a.pdf", pages, padding=padding)
    event = box.tool_event("PreToolUse", "Read", {"file_path": str(path)})
    assert [box.hook("read-guard", event, env=no_poppler) for _ in range(2)] == [None] * 2  # installed in two scopes
    assert [box.guard(path, env=no_poppler) for _ in range(passing - 1)] == [None] * (passing - 1)
    assert "with the PDFs already read" in box.guard(path, env=no_poppler)
    assert box.guard(path, env=no_poppler, agent_id="a1") is None


def test_a_locked_pdf_is_not_offered_pages_that_would_fail(box, poppler):
    reason = box.guard(guarded_files.pdf(box.workspace / "a.pdf", 2, "secret"), env=poppler)
    assert reason.endswith("Ask the user for a copy without one.")


def told_to_user(box, path, **options):
    event = box.tool_event("PreToolUse", "Read", {"file_path": str(path)})
    return box.hook("read-guard", event, **options).get("systemMessage")


@pytest.mark.parametrize("name", ["a.png", "one-line.json"])
def test_where_read_alone_has_no_step_the_user_is_shown_a_command_that_works(box, name):
    path = box.write(name, b"x" * 412_345)
    assert "ask the user to raise guard." in box.guard(path)
    assert "config set" not in box.guard(path)
    assert box.run("sh", "-c", re.search("`(.+)`", told_to_user(box, path))[1]).returncode == 0
    assert box.guard(path) is None


def test_the_user_is_sent_to_where_the_limit_is_set_and_only_when_needed(box, log, no_poppler):
    image, own = box.write("a.png", b"x" * 412_345), box.write(".zenify.toml", "guard.image_bytes = 9")
    assert told_to_user(box, image).endswith(f"set guard.image_bytes to 420000 in {own}.")
    assert told_to_user(box, image, env={"ZENIFY_GUARD_IMAGE_BYTES": "9"}).endswith("IMAGE_BYTES=420000.")
    assert "install poppler" in told_to_user(box, guarded_files.pdf(box.workspace / "a.pdf", 11), env=no_poppler)
    assert told_to_user(box, log) is None


def test_a_long_line_within_the_limit_is_offered_alone(box):
    path = box.write("rows.jsonl", ("x" * 30_000 + "\n") * 10)
    assert "retry with offset=2 limit=1 " in box.guard(path, offset=2)
    assert box.guard(path, offset=2, limit=1) is None


@pytest.mark.parametrize(("allowed", "denied"), [(0, True), (599, True), (600, False)])
def test_a_cheap_image_passes_at_any_file_size(box, allowed, denied):
    path = guarded_files.noise(box.workspace / "a.png", 840, 560)
    assert bool(box.guard(path, env={"ZENIFY_GUARD_IMAGE_TOKENS": str(allowed)})) == denied


def test_an_image_of_unknown_cost_is_not_cheap(box):
    assert box.guard(box.write("a.png", b"x" * 400_000), env={"ZENIFY_GUARD_IMAGE_TOKENS": "9999"})


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("PNG", "RGB", {}),
        ("GIF", "P", {}),
        ("JPEG", "CMYK", {"progressive": True}),
        ("JPEG", "RGB", {"icc_profile": b"\xff\xc0\x00\x11\x08\x00\x01\x00\x01" * 20_000}),
        ("WEBP", "RGB", {}),
        ("WEBP", "RGB", {"lossless": True}),
        ("WEBP", "RGBA", {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value),
)
def test_a_header_gives_the_size_or_none(kind, mode, options):
    Image.new(mode, (1301, 258)).save(saved := io.BytesIO(), kind, **options)
    assert image_header.dimensions(saved) == (1301, 258)
    cut_short = {image_header.dimensions(io.BytesIO(saved.getvalue()[:end])) for end in range(400)}
    assert cut_short <= {None, (1301, 258)}


def test_the_guard_needs_no_library(box, no_poppler):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", box.root / "bare"], check=True)
    shutil.copytree(Path(wiring.fast_program()[-1]).parent, box.root / "plugin" / "zenify")
    program = [box.root / "bare/bin/python", "-I", "-S", box.root / "plugin/zenify/launch.py", "hook", "read-guard"]

    def judged(path):
        event = box.tool_event("PreToolUse", "Read", {"file_path": str(path)})
        return box.run(*program, stdin=event, env=no_poppler).stdout

    assert "840x560, ~600 tokens" in judged(guarded_files.noise(box.workspace / "a.png", 840, 560))
    assert "(11 pages" in judged(guarded_files.pdf(box.workspace / "long.pdf", 11))
    assert "encrypted" in judged(guarded_files.pdf(box.workspace / "locked.pdf", 1, "secret"))
    assert judged(guarded_files.pdf(box.workspace / "short.pdf", 10)) == ""
