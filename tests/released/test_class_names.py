"""A class's name is used once in the source, and a class that was renamed for that keeps its released name too."""

import ast
import importlib
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RENAMED = {
    "cli.context_view:Found": "MeasuredSession",
    "core.config_edit:Edit": "ConfigEdit",
    "core.host.events:Event": "HookEvent",
    "core.host.events:Reply": "HookReply",
    "core.host.instructions:Document": "InstructionDocument",
    "core.host.instructions.weights:Part": "InstructionPart",
    "core.host.settings.edits:Edit": "SettingsEdit",
    "core.host.settings.json_edit:Entry": "JsonMember",
    "core.host.transcript.live:Use": "ToolUse",
    "core.host.transcript.plain:Entry": "PlainEntry",
    "core.host.transcript.plain:Block": "PlainBlock",
    "core.host.transcript.plain:Message": "PlainMessage",
    "core.host.transcript.plain:Usage": "PlainUsage",
    "core.host.transcript.plain:Progress": "PlainProgress",
    "core.host.transcript.stream:Entry": "TranscriptEntry",
    "core.session_finder:Found": "FoundSession",
    "doctor.answers:Entry": "WiredCommand",
    "doctor.findings:Result": "CheckResult",
    "handoff.recall.passages:Query": "RecallQuery",
    "handoff.where:Standing": "WorkStatus",
    "history.catalogue:Session": "SessionFacts",
    "history.index:Row": "IndexRow",
    "history.model:Part": "ContextPart",
    "history.model:Result": "SizedResult",
    "history.selection:Work": "CountedWork",
    "history.sources:Source": "HistorySource",
    "hooks.line_slices:Selection": "LineSlice",
    "peek.matches:Found": "SearchHits",
    "peek.source:Row": "SourceRow",
    "reports.cost.carry:Tally": "CarryTally",
    "reports.cost.habits:Tally": "HabitsTally",
    "reports.gain.outcomes:Outcome": "RestartOutcome",
    "reports.gain.restarts:Found": "RealRestart",
    "reports.replay.replica:Change": "TotalsChange",
    "reports.replay.restarts:Progress": "ThreadProgress",
    "reports.sessions:Session": "SessionSummary",
    "reports.tune.standing:Standing": "RestartSetup",
    "reports.tune.standing:Row": "SweepRow",
    "wiring.plan:Change": "FileChange",
    "wiring.record:Record": "UndoRecord",
    "wiring.tuned:Record": "TuneRecord",
}


def test_no_two_classes_share_a_name():
    sources = [path for folder in ("src", "hooks", "statusline", "doctor") for path in (ROOT / folder).rglob("*.py")]
    nodes = [node for path in sources for node in ast.walk(ast.parse(path.read_bytes()))]
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert len(counts) > 100
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize(("old", "new"), RENAMED.items())
def test_a_renamed_class_keeps_its_old_name(old, new):
    path, _, name = old.partition(":")
    module = importlib.import_module(f"zenify.{path}")
    assert getattr(module, name) is getattr(module, new)
