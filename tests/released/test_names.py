"""Every function and class of a release keeps its import path and its parameters. Add a list; never edit one."""

import importlib
import inspect
import re
import sys
from functools import reduce
from pathlib import Path

import pytest

LINES = [line for listing in Path(__file__).parent.glob("*.txt") for line in listing.read_text().splitlines()]


def parameters(line):
    module, name, _ = re.split(r"[:(]", line)
    return inspect.signature(reduce(getattr, name.split("."), importlib.import_module(module))).parameters


def breaks(line):
    try:
        now = parameters(line)
    except ValueError:  # an exception class with no signature of its own
        now = {}
    old = re.findall(r"\w+", line.partition("(")[2])
    added = list(now.values())[len(old) :]
    required = [
        new for new in added if new.default is new.empty and new.kind not in (new.VAR_POSITIONAL, new.VAR_KEYWORD)
    ]
    return list(now)[: len(old)] != old or bool(required)


def test_each_released_name_imports_with_its_old_parameters():
    assert len(LINES) > 400
    assert list(filter(breaks, LINES)) == []


def test_a_changed_signature_is_noticed():
    assert breaks("zenify.core.text:plural(count)")
    assert breaks("zenify.core.text:plural(noun, count)")


def test_every_form_of_import_reaches_a_moved_module(box):
    program = (
        "from zenify.cli.installer import json_edit; import zenify.core.wiring; from zenify.reports.draft import Draft;"
        "print(json_edit.add('{}', ('a',), 1).split(), zenify.core.wiring.command('meter', True), Draft.__name__)"
    )
    assert box.run(sys.executable, "-c", program).stdout == "['{', '\"a\":', '1', '}'] zenify hook meter Draft\n"


def test_a_module_that_never_existed_still_fails():
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("zenify.core.nothing")
