"""A new kind of change takes one module and one name in the table. These tests add one, and use it as a user would."""

import json
from dataclasses import dataclass

import pytest

from tests.support import tuning
from zenify.cli import app
from zenify.reports.simulation.sweep import BeforeAfter
from zenify.reports.tune import proposals
from zenify.reports.tune.proposal import Proposal

MODULE = """
from dataclasses import dataclass

from zenify.host.settings.edits import SettingsEdit
from zenify.reports.tune.proposal import Proposal
from zenify.reports.tune import tuned


@dataclass
class HalfProposal(Proposal):
    setting: str

    def adjust(self, scenario):
        return halved(scenario)

    def apply(self, dry_run):
        return tuned.change_settings([SettingsEdit((self.setting,), "half")], "Halved the work", dry_run)

    def details(self):
        return ["Every other session goes."]


def halved(scenario):
    return scenario._replace(works=scenario.works[::2])


def propose(tuner):
    figures = tuner.compare(halved(tuner.present))
    return HalfProposal("half", *figures, "do half the work", "half is undone", "rest", True, "workload")


def obstacles(tuner):
    return ["Someone may notice."]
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


def test_it_is_listed_ranked_and_combined_with_the_others(tune):
    assert "auto, prefix, guard, cache, half." in tune("--help")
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


def test_a_kind_that_cannot_apply_itself_is_refused():
    @dataclass
    class Unfinished(Proposal):
        def adjust(self, scenario):
            return scenario

    with pytest.raises(TypeError, match="apply"):
        Unfinished("unfinished", BeforeAfter(2, 1), BeforeAfter(2, 1), "", "", "", True)
