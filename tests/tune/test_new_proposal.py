"""A new kind of change takes one module and one name in the table. These tests add one, and use it as a user would."""

import json

import pytest

from tests.support import tuning
from zenify.cli import app
from zenify.reports.tune import proposals

MODULE = """
from functools import partial

from zenify.host.settings.edits import SettingsEdit
from zenify.reports.tune import tuned
from zenify.reports.tune.proposal import Offer, Proposal


def propose(tuner):
    dropped = {work.session for work in tuner.works[::2]}

    def undone(work):
        return work._replace(rates=[None] * len(work.rates)) if work.session in dropped else work

    def halved(scenario):
        return scenario.changed_by(undone)

    apply = partial(tuned.change_settings, [SettingsEdit(("workload",), "half")], "Halved the work")
    words = "do half the work", "half is undone", "rest"
    extras = {"setting": "workload"}, ["Every other session goes."]
    proposal = Proposal("half", tuner.compare(halved(tuner.present)), *words, halved, apply, *extras)
    return Offer(proposal, ["Someone may notice."])
"""


@pytest.fixture
def tune(box, tmp_path, monkeypatch, capsys):
    (tmp_path / "half.py").write_text(MODULE)
    monkeypatch.setattr(proposals, "__path__", [*proposals.__path__, str(tmp_path)])
    monkeypatch.setattr(proposals, "NAMES", (*proposals.NAMES, "half"))
    tuning.sessions(box)

    def run(*arguments):
        assert app.run(["tune", *arguments]) == 0
        return capsys.readouterr().out

    return run


def test_the_help_names_every_change(box):
    assert f"{', '.join(proposals.NAMES)}." in box.zenify("tune", "--help").stdout


def test_it_is_listed_ranked_and_combined_with_the_others(tune):
    assert "half: do half the work.\n  Every other session goes.\n  The catch: half is undone." in tune("--details")
    report = json.loads(tune("--json"))
    half, prefix = report["changes"]
    assert (half["name"], half["setting"], half["image_tokens"], prefix["name"]) == ("half", "workload", 0, "prefix")
    assert half["carried_tokens"]["after"] == half["carried_tokens"]["before"] / 2
    assert report["combined"]["carried_tokens"]["after"] == prefix["carried_tokens"]["after"] / 2
    assert (report["recommendation"]["command"], report["notes"]) == ("rest", ["Someone may notice."])


def test_it_changes_only_its_own_setting_and_is_undone(box, tune):
    box.write(box.settings, '{"model": "opus"}\n')
    assert f"Halved the work in {box.settings}" in tune("--apply", "half", "--yes")
    assert json.loads(box.settings.read_text()) == {"model": "opus", "workload": "half"}
    assert not box.config.exists()
    assert tune("--undo") == f"Put workload back in {box.settings}, from the next start of Claude Code.\n"
    assert box.settings.read_text() == '{"model": "opus"}\n'
