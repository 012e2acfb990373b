"""The mod's own tests, and the types that it shares with Python."""

import re
import typing
from pathlib import Path

import pytest

from tests.support import machine
from zenify.fold import protocol

HERE = Path(__file__).parent
TYPES = (HERE / "../../src/zenify/mod/protocol.js").read_text(encoding="utf-8")
IN_JAVASCRIPT = {str: "string", int: "number", bool: "boolean", dict: "object", list: "[]"}


def test_the_state_machine(box):
    done = box.run(machine.program("node"), "--test", HERE / "machine.test.js")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "kind", [protocol.ModQuestion, protocol.Plan, protocol.NotesRequest, protocol.Fold, protocol.Said]
)
def test_both_sides_have_the_same_fields(kind):
    (listed,) = re.findall(rf"@typedef \{{\{{([^{{}}]*)\}}\}} {kind.__name__.removeprefix('Mod')}\b", TYPES)
    theirs = {
        name: "[]" if shape.endswith("[]") else shape for name, shape in re.findall(r"(\w+)\?: ([\w\[\]]+)", listed)
    }
    hints = typing.get_type_hints(kind)
    assert theirs == {name: IN_JAVASCRIPT[typing.get_origin(hint) or hint] for name, hint in hints.items()}


def test_both_sides_speak_the_same_version():
    assert f"export const PROTOCOL = {protocol.PROTOCOL};" in TYPES
