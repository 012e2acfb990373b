"""What the usual path imports is what it costs. A new name here needs a run of benchmarks/hooks.py."""

import pytest

from tests.support import history
from zenify.install import wiring

STANDARD = {"__future__", "_json", "gc"}  # at most, besides what `os` brings, which differs with the version


def imported(box, *argv, stdin=b""):
    python, *arguments = argv
    log = box.run(python, "-X", "importtime", *arguments, stdin=stdin).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "event", "own_modules"),
    [
        (["hook", "read-guard"], "PreToolUse", 19),
        (["hook", "meter"], "PostToolUse", 23),
        (["observe", "statusline"], "", 23),
    ],
)
def test_the_usual_path_imports_almost_nothing(box, arguments, event, own_modules):
    box.write(box.config, "[meter]\nresult_bytes = 60000\n")
    box.write(".zenify.toml", "[guard]\ntext_bytes = 100\n")
    history.append(box.transcript, history.reply(20_000))
    box.meter()
    payload = box.tool_event(event, "Read", {"file_path": str(box.write("a.py", "pass\n" * 99)), "limit": 5})
    payload["rate_limits"] = {"five_hour": {"used_percentage": 60, "resets_at": 4_102_444_800}}
    program = wiring.fast_program()
    modules = imported(box, *program, *arguments, stdin=payload) - imported(box, *program[:3], "-c", "import os")
    own = {name for name in modules if name.startswith("zenify")}
    assert modules - own <= STANDARD
    assert len(own) <= own_modules, sorted(own)
    assert box.errors() == []
