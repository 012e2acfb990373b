"""Where the modules and names of earlier releases are now. Each still imports from its old path."""

import importlib
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old path below `zenify`, with its new one. An entry for `module:name` overrides the entry for its module.
MOVED = {
    "cli.diagnosis": "cli.doctor_view",
    "cli.installer": "wiring",
    "cli.installer.apply": "wiring.apply",
    "cli.installer.json_edit": "core.host.settings.json_edit",
    "cli.installer.merge": "wiring.merge",
    "cli.installer.options": "cli.install_options",
    "cli.installer.plan": "wiring.plan",
    "cli.installer.record": "wiring.record",
    "cli.installer.record:forget": "retired.install_record",
    "cli.installer.record:load": "retired.install_record",
    "cli.installer.record:save": "retired.install_record",
    "cli.installer.skill": "wiring.skill",
    "cli.session_choice": "retired.place",
    "cli.standing": "handoff.where",
    "cli.standing:LEDGER_BYTES": "handoff.ledger",
    "cli.standing:describe": "retired.place",
    "core.host.calls": "core.host.transcript.calls",
    "core.host.conversation": "retired.conversation",
    "core.host.conversation:PASTE_MARK": "core.host.transcript.authorship",
    "core.host.conversation:PROMPTING_COMMANDS": "core.host.transcript.authorship",
    "core.host.entries": "core.host.transcript.stream",
    "core.host.extensions": "core.host.instructions.extensions",
    "core.host.extensions:MAX_SKILL_DESCRIPTION_CHARS": "core.host.instructions.skill_listing:MAX_DESCRIPTION_CHARS",
    "core.host.front_matter": "core.host.instructions.front_matter",
    "core.host.loading": "core.host.instructions.loading",
    "core.host.loading:GLOB_FLAGS": "core.globs:FLAGS",
    "core.host.markdown": "core.host.instructions.markdown",
    "core.host.meanings": "retired.meanings",
    "core.host.meanings:FULL_OUTPUT_COUNTS_SINCE": "core.host.transcript.counting",
    "core.host.meanings:LAST_SECOND": "core.host.transcript.events",
    "core.host.meanings:SHOWN_ATTACHMENTS": "core.host.transcript.rules",
    "core.host.meanings:advisor_passes": "core.host.transcript.counting",
    "core.host.meanings:context_of_passes": "core.host.transcript.counting",
    "core.host.meanings:counts_all_output": "core.host.transcript.counting",
    "core.host.meanings:is_agent_report": "core.host.transcript.authorship",
    "core.host.meanings:media_tokens": "core.host.transcript.stream",
    "core.host.memory": "core.host.instructions.memory",
    "core.host.setup": "core.host.settings.setup",
    "core.sessions": "core.stored_sessions",
    "core.trial": "wiring.smoke_test",
    "core.wiring": "wiring",
    "handoff.fold.last_round": "handoff.first_fold.last_round",
    "handoff.fold.restored": "handoff.first_fold.restored",
    "hooks.handoff": "retired.place",
    "hooks.handoff:READ_SECONDS": "hooks.notes",
    "hooks.handoff:start": "hooks.notes:after_clear",
    "hooks.place": "retired.place",
    "hooks.place:GIT_SECONDS": "handoff.work",
    "hooks.place:MAX_FILES": "handoff.where",
    "hooks.place:WHERE_SKILL": "wiring.skill",
    "reports.calibration": "history.calibration",
    "reports.carry": "reports.cost.carry",
    "reports.charts": "reports.dashboard.charts",
    "reports.charts:MOST_CALENDAR_DAYS": "reports.dashboard.periods:MOST_BARS",
    "reports.draft": "retired.draft",
    "reports.draft:MEDIA": "core.host.transcript.rules",
    "reports.draft:UNKNOWN": "history.request_list",
    "reports.habits": "reports.cost.habits",
    "reports.history": "history.selection",
    "reports.index": "history.index",
    "reports.library": "history.loader",
    "reports.markup": "reports.dashboard.markup",
    "reports.model": "history.model",
    "reports.reader": "history.reader",
    "reports.replay.course": "reports.simulation.course",
    "reports.replay.replica": "reports.simulation.replica",
    "reports.replay.restarts": "reports.simulation.restarts",
    "reports.replay.restarts:folding": "reports.simulation.folding",
    "reports.replay.scenarios": "reports.simulation.scenarios",
    "reports.replay.sweep": "reports.simulation.sweep",
    "reports.replay_wording": "reports.replay.wording",
    "reports.replica": "reports.simulation.replica",
    "reports.residency": "history.residency",
    "reports.scenarios": "reports.simulation.scenarios",
    "reports.scenarios:Course": "reports.simulation.course",
    "reports.scenarios:HOOK_LINE_TOKENS": "reports.simulation.restarts",
    "reports.scenarios:LEDGER_TOKENS": "reports.simulation.restarts",
    "reports.scenarios:NOTE_TOKENS": "retired.place",
    "reports.scenarios:Step": "reports.simulation.course",
    "reports.scenarios:UNKNOWN_WINDOW": "reports.simulation.restarts",
    "reports.scenarios:course": "reports.simulation.course",
    "reports.scenarios:may_be_asked": "reports.simulation.restarts",
    "reports.tune.budget": "reports.tune.proposals.auto",
    "reports.tune.guard": "reports.tune.proposals.guard",
    "reports.tune.prefix": "reports.tune.disuse",
    "reports.window": "reports.context.window",
    "reports.workers": "history.workers",
}


def find_spec(name: str) -> ModuleSpec | None:
    old = name.removeprefix("zenify.")
    return ModuleSpec(name, _Forwarder(), is_package=_holds_modules(old)) if old in MOVED else None


def find(module: str, name: str) -> object:
    """The object that `module` used to have under `name`."""
    old = module.removeprefix("zenify.")
    if name.startswith("__") or f"{old}.{name}" in MOVED:  # the import system must look these up itself
        raise AttributeError(name)
    home, _, new_name = (MOVED.get(f"{old}:{name}") or MOVED[old]).partition(":")
    return getattr(importlib.import_module(f"zenify.{home}"), new_name or name)


def _holds_modules(old: str) -> bool:
    return any(other.startswith(f"{old}.") for other in MOVED)


class _Forwarder(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = lambda name: find(module.__name__, name)
