"""What the fixed prefix holds that this user never uses, and the settings that turn it off."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from zenify.core import text
from zenify.history.selection import CountedWork, History
from zenify.host import prefix
from zenify.host.instructions import mentions, skill_listing
from zenify.host.settings.edits import SettingsEdit
from zenify.host.settings.setup import MANAGED, Setup
from zenify.reports.simulation import sizes
from zenify.reports.simulation.sizes import SERVER, SKILL, Key, Unused

MIN_SESSIONS = 20  # a thing is called unused only if this many sessions loaded it
BRIEF_KEY = "fold.brief_skills"


class Findings(NamedTuple):
    unused: list[Unused]  # things that a setting of the user's can turn off, or whose description the mod can cut
    in_plugins: list[Unused]  # unused skills of plugins, where there is no mod to cut them
    notes: list[str]


def find(history: History, setup: Setup, deferred: list[str], brief: list[str] | None) -> Findings:
    """The mod already keeps the `deferred` tools out of the prefix, and cuts the `brief` skills; None if it cannot."""
    sessions = sizes.main_sessions(history.works)
    if len(sessions) < MIN_SESSIONS:
        have = text.plural(len(sessions), "session")
        return Findings([], [], [f"Too little history to call anything unused: {have}, and it takes {MIN_SESSIONS}."])
    used = _used(history)
    needed = _with_features(used | prefix.EVERYDAY) | set(deferred)
    idle = [thing for thing in _loaded(sessions) if thing.name not in needed and not _is_off(thing, setup)]
    if prefix.RESOURCE_TOOL in used:
        idle = [thing for thing in idle if thing.kind != SERVER]
    named = _with_features(_named(idle, setup, {work.project for work in sessions})) if idle else set()
    idle = [thing for thing in idle if thing.name not in named]
    notes = [*_unrecorded(sessions), *sorted({why for thing in idle if (why := _overridden(thing, setup))})]
    in_plugins = [thing for thing in idle if thing.kind == SKILL and ":" in thing.name]  # no override reaches these
    unused = [thing for thing in idle if thing not in in_plugins and not _overridden(thing, setup)]
    if prefix.WORKFLOW_TOOL not in {*(thing.name for thing in unused), *_denied(setup)}:
        unused = [thing for thing in unused if thing.name != prefix.WORKFLOW_SKILL]
    if brief is None:
        return Findings(unused, in_plugins, notes)
    long = {name for work in sessions[-MIN_SESSIONS:] for name in work.thread.skill_tails} - set(brief)
    staying = [thing for thing in idle if thing.kind == SKILL and thing.name in long and thing not in unused]
    cut = [structs.replace(thing, is_cut=True) for thing in staying if not _overridden(thing, setup)]
    return Findings([*unused, *cut], [], notes)


def _loaded(sessions: list[CountedWork]) -> list[Unused]:
    """The things that enough sessions loaded, and that are still loaded.

    A thing is still loaded if the latest session of a recently used project had it.
    """
    found: dict[Key, Unused] = {}
    for work in sessions:
        for key, chars in sizes.recorded(work.thread).items():
            thing = found.setdefault(key, Unused(*key, 0, 0))
            thing.sessions, thing.chars = thing.sessions + 1, chars
        for server in work.thread.mcp_instructions:
            found[SERVER, sizes.server_key(server)].server = server
    latest = {work.project: work.thread for work in sessions[-MIN_SESSIONS:]}
    current = {key for thread in latest.values() for key in sizes.recorded(thread)}
    often = (thing for key, thing in found.items() if key in current and thing.sessions >= MIN_SESSIONS)
    return sorted(often, key=lambda thing: -thing.chars)


def _used(history: History) -> set[str]:
    """The tools, skills and servers that were ever used.

    Every project and date counts, whatever the report covers, since the settings apply to them all.
    """
    names: set[str] = set()
    for thread in history.all_threads:
        names.update([result.tool for result in thread.results], thread.used_skills)
    return set(map(prefix.server_of, names))


def _with_features(names: set[str]) -> set[str]:
    return names.union(*(feature for feature in prefix.FEATURES if feature & names))


def _named(idle: list[Unused], setup: Setup, projects: Iterable[str]) -> set[str]:
    wanted = {f"{thing.name}__" if thing.kind == SERVER else thing.name: thing.name for thing in idle}
    wanted |= {name: name for feature in prefix.FEATURES for name in feature}
    folders = [Path(project) for project in projects if Path(project).is_absolute() and os.path.isdir(project)]
    setups = [setup, *(Setup(folder) for folder in folders if folder != setup.folder)]
    return {wanted[name] for searched in setups for name in mentions.named(searched, wanted)}


def _denied(setup: Setup) -> list[object]:
    group, key = prefix.DENIED_TOOLS_KEY
    return [rule for layer in setup.layers for rule in layer.values.child(group).items(key)]


def _is_off(thing: Unused, setup: Setup) -> bool:
    if thing.kind == SKILL:  # a skill that the user has set to "on" is left alone too
        return thing.name in _own_overrides(setup) or skill_listing.overrides(setup).get(thing.name, "on") != "on"
    servers = [entry for layer in setup.layers for entry in layer.values.children(prefix.DENIED_SERVERS_KEY)]
    return thing.name in [*_denied(setup), *(sizes.server_key(entry.text("serverName")) for entry in servers)]


def _own_overrides(setup: Setup) -> dict[str, object]:
    return setup.layers[0].values.child(prefix.SKILLS_KEY).raw


def _overridden(thing: Unused, setup: Setup) -> str:
    """Why the user's settings cannot turn it off; empty if they can."""
    if thing.kind == SKILL and _own_overrides(setup).keys() - skill_listing.overrides(setup).keys():
        return f"No skill is turned off: an unknown value in {setup.layers[0].path} voids its {prefix.SKILLS_KEY}."
    for layer in reversed(setup.layers[1:]):
        if thing.kind == SKILL and thing.name in layer.values.child(prefix.SKILLS_KEY).raw:
            return f"The skill {thing.name} is left alone: {layer.path} sets it, which overrides your settings."
        if thing.kind != SKILL and layer.scope == MANAGED and layer.values.flag(prefix.MANAGED_RULES_ONLY_KEY):
            return f"No tool or MCP server is turned off: {layer.path} sets {prefix.MANAGED_RULES_ONLY_KEY}."
    return ""


def _unrecorded(sessions: list[CountedWork]) -> list[str]:
    recorded = sum(bool(work.thread.loaded_tools) for work in sessions)
    if recorded >= MIN_SESSIONS:
        return []
    where = f"only {recorded} of these {len(sessions)} sessions" if recorded else "none of these sessions"
    return [
        f"Claude Code recorded the sizes of its tools in {where}, so no built-in tool is judged. "
        f"It takes {MIN_SESSIONS} on a version that records them, such as {prefix.SIZES_RECORDED_BY}."
    ]


def edits(unused: list[Unused]) -> list[SettingsEdit]:
    skills = [SettingsEdit((prefix.SKILLS_KEY, thing.name), prefix.UNLISTED) for thing in unused if thing.kind == SKILL]
    entry = partial(SettingsEdit, is_entry=True)
    rules = [entry(prefix.DENIED_TOOLS_KEY, thing.name) for thing in unused if thing.kind != SKILL]
    servers = [entry((prefix.DENIED_SERVERS_KEY,), {"serverName": thing.server}) for thing in unused if thing.server]
    return [*rules, *servers, *skills]
