"""What an install, `auto on --budget 380k` and three of tune's changes stored still undoes, byte for byte.

undo-v1 was written by release 0.2.0, with the fold. undo-v2 has the summary, and holds the undo record's version 2,
the choice's version 2 and the periods' version 1. Add a folder for a new format; never edit these.
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.support import faults
from zenify.auto import periods, survey, switch
from zenify.install import mod

SETTINGS, CONFIG = '{ "autoCompactWindow" : 4e5, "permissions": {"deny": [ ]} }\n', "# mine\n"


def lay_out(box, name):
    """Files are named after the digests of paths, so those are placeholders."""

    def digest(path):
        return hashlib.sha256(bytes(path)).hexdigest()

    stored, folder = Path(__file__).with_name(name), f"{int.from_bytes(bytes(box.settings.parent)) % (2**64 - 59):016x}"
    paths = {"SETTINGS": box.settings, "CONFIG": box.config, "CHOICE": box.state / f"auto/{folder}.json"}
    stems = {"FOLDER": folder} | {word: digest(path)[:16] for word, path in paths.items()}
    box.write(box.settings, (stored / "installed-settings.json").read_text())
    box.write(box.config, (stored / "config.toml").read_text())
    for file in (stored / "state").rglob("*.json*"):
        stem, rest = file.name.split(".", 1)
        target = box.state / file.relative_to(stored / "state").with_name(f"{stems.get(stem, stem)}.{rest}")
        box.write(target, file.read_text().replace("SETTINGS_DIGEST", digest(box.settings)))


@pytest.mark.parametrize("name", ["undo-v1", "undo-v2"])
@pytest.mark.parametrize("first", [[], ["auto off", "tune --undo"], ["tune --undo", "auto off"], ["install"]])
def test_every_byte_comes_back(box, name, first):
    lay_out(box, name)
    for line in (*first, "uninstall"):
        box.zenify(*line.split())
    assert (box.settings.read_text(), box.config.read_text(), survey.chosen()) == (SETTINGS, CONFIG, None)
    assert not [*box.state.glob("installs/*"), *box.state.glob("tune.json")]


@pytest.mark.parametrize(("name", "fold"), [("undo-v1", True), ("undo-v2", False)])
def test_tunes_changes_are_undone_alone(box, name, fold):
    lay_out(box, name)
    box.zenify("tune", "--undo")
    settings = json.loads(box.settings.read_text())
    assert settings.keys() == {"autoCompactWindow", "permissions", "hooks", "statusLine"}
    assert (settings["autoCompactWindow"], settings["permissions"]) == (413_000, {"deny": []})
    assert (survey.chosen(), box.config.read_text()) == ((380_000, fold), CONFIG)


def test_an_upgrade_takes_back_the_window_and_keeps_the_budget_and_its_period(box):
    lay_out(box, "undo-v1")
    os.utime(switch.choice_file(), (1_000, 1_000))
    for name in mod.FILES:
        box.write(mod.folder() / name, "{}")
    box.zenify("install")
    assert '"autoCompactWindow" : 4e5' in box.settings.read_text()
    assert (survey.chosen(), mod.is_current()) == ((100_000, True), True)
    earlier, present = periods.load()
    assert (earlier.since, earlier.window, present.budget, present.window) == (1_000, 100_000, 100_000, 0)


def test_a_kill_during_an_upgrade_loses_nothing(box):
    box.write(box.settings, SETTINGS)
    box.write(box.config, CONFIG)
    original = faults.disk(box.home)
    lay_out(box, "undo-v1")
    faults.assert_undone_after_any_kill(box, ["auto", "on"], ["uninstall"], original)


def test_the_choice_and_its_periods_are_read(box):
    lay_out(box, "undo-v2")
    assert survey.chosen() == (0, False)
    assert [(period.budget, period.window) for period in periods.load()] == [(380_000, 380_000), (0, 89_000)]
