"""Whatever goes wrong, a hook exits 0 and the tool runs. `box.hook` checks the exit code and standard error."""

import compileall
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import zenify
from tests.support import guarded_files, history
from tests.support.sandbox import SESSION, ZENIFY
from zenify.core import error_log, files
from zenify.core.hook_table import HOOKS
from zenify.host import events, results
from zenify.install import wiring

PAYLOADS = {
    "empty": b"",
    "cut short": b'{"hook_event_name": "PreTool',
    "null": b"null",
    "a list": b"[1]",
    "binary": bytes(range(256)),
    "deep": b"[" * 200_000,
    "long number": b'{"a": ' + b"9" * 100_000 + b"}",
}
FIELDS = "session_id transcript_path cwd tool_name tool_input tool_response agent_id context_window source".split()  # noqa: SIM905


@pytest.mark.parametrize("hook", HOOKS)
def test_bad_payloads_pass_in_silence(box, hook):
    for payload in PAYLOADS.values():
        assert box.hook(hook, payload, may_log=True) is None
    assert len(box.errors()) == len(PAYLOADS) - 2, "null and a list are JSON, and hold no event"


def test_a_hook_that_crashes_fails_the_test(box):
    with pytest.raises(AssertionError, match="JSONDecodeError"):
        box.hook("session", b"{")
    assert len(box.errors()) == 1


def test_a_huge_payload_is_refused_and_logged(box):
    assert box.hook("meter", b" " * (events.MAX_PAYLOAD_BYTES + 1), may_log=True) is None
    assert "payload is over" in box.errors()[0]


@pytest.mark.parametrize("wrong", [None, 7, [], {"a": None}, "nul\0\ud800"])
def test_wrong_types_raise_nothing(box, wrong):
    for hook in HOOKS:
        for name in HOOKS[hook].events:
            for fields in (FIELDS, FIELDS[1:]):
                box.hook(hook, box.event(name, **dict.fromkeys(fields, wrong)))
    assert box.errors() == []


KEYS = st.sampled_from(["type", "file", "content", "stdout", "cells", "outputs", "filenames", "startLine", "text"])
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "text", "notebook", "\ud800"])


@given(
    st.sampled_from(["Read", "Bash", "Edit", "Grep", "Agent", "mcp__a__b"]),
    st.recursive(VALUES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)),
)
def test_any_response_has_a_size(tool, response):
    assert results.seen_bytes(events.HookEvent({"tool_name": tool, "tool_response": response})) >= 0


@pytest.mark.parametrize(
    "arguments", [["hook"], ["hook", "nope"], ["hook", "meter", "-x"], ["observe", "statusline", "--wrap"]]
)
def test_the_plain_commands_exit_0_even_when_misused(box, arguments):
    assert box.run(ZENIFY, *arguments, stdin=b"{}").returncode == 0


def test_a_fifo_as_transcript_or_configuration_does_not_block(box):
    os.mkfifo(box.transcript)
    os.mkfifo(box.workspace / ".zenify.toml")
    box.meter()
    assert box.report()["tool_calls"] == 1


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))


def test_with_no_state_folder_the_guard_still_denies(box):
    box.write(box.state, "a file where the folder should be")
    box.write(box.config, "[guard]\ntext_bytes = 10\n")
    assert box.guard(box.write("a.txt", "word\n" * 3))
    assert box.meter() is None


def test_a_full_disk_loses_that_call_alone(box):
    compileall.compile_dir(zenify.__path__[0], quiet=2)  # under a limit on size, Python would cache torn bytecode
    history.append(box.transcript, history.reply(10))
    box.meter()
    history.append(box.transcript, history.reply(200_000))
    asked = box.hook("meter", box.tool_event("PostToolUse", "Bash", {}), may_log=True, preexec_fn=full_disk)
    assert len(box.errors()) == 1
    assert f"{asked}{box.meter()}".count("one question") == 1
    assert box.report()["tool_calls"] == 2
    assert not list(box.state.rglob("*.tmp"))


def test_a_stopped_lock_holder_does_not_hold_the_tool(box):
    box.meter()
    with files.Lock(str(box.state / "sessions" / SESSION / "lock")):
        assert box.meter(may_log=True) is None
    assert "Locked" in box.errors()[0]


def test_a_host_that_has_gone_away_is_only_logged(box):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([ZENIFY, "observe", "statusline"], input=b"{}", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "BrokenPipeError" in box.errors()[0]


@pytest.mark.parametrize("deleted", ["package", "module", "interpreter"])
def test_the_installed_command_is_silent_once_zenify_is_deleted(box, deleted):
    original = Path(zenify.__file__).parent
    package = shutil.copytree(original, box.root / "zenify")
    python = box.root / "python"
    python.symlink_to(wiring.fast_program()[0])
    command = wiring.command("read-guard", plain=False).replace(str(original), str(package))
    command = command.replace(wiring.fast_program()[0], str(python))
    event = box.tool_event("PreToolUse", "Read", {"file_path": str(guarded_files.log(box.workspace / "a.log"))})
    assert "deny" in box.run("sh", "-c", command, stdin=event).stdout
    shutil.move({"package": package, "module": package / "core", "interpreter": python}[deleted], box.tmp)
    done = box.run("sh", "-c", command, stdin=event)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_error_log_is_bounded(box):
    for number in range(2000):
        error_log.record("hook meter", ValueError(f"{number} " + "x" * 5000))
    assert sum(path.stat().st_size for path in box.state.iterdir()) < 2.1 * error_log.MAX_BYTES
    assert box.errors()[-1] == error_log.entries()[-1].text("error")
    assert box.errors()[-1].startswith("ValueError: 1999 ")
