"""What the host lists in every session besides instructions: skills, commands, agents and MCP servers."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zenify.core.fields import Fields
from zenify.host import instructions, paths
from zenify.host.instructions import front_matter, loading, skill_listing
from zenify.host.settings.setup import Layer, Setup, installed_plugins, read_layer

MAX_SUMMARY_CHARS = 100  # the host lists this much of the first line when a description is missing
SKILLS, COMMANDS, AGENTS = "skills/*/SKILL.md", "commands/**/*.md", "agents/**/*.md"


class Description(NamedTuple):
    path: Path
    name: str
    text: str  # empty for a skill that is listed by its name alone
    crowded_out: bool = False  # it has a description, for which the host's list had no room

    @property
    def line(self) -> str:
        return f"- {self.name}: {self.text}\n" if self.text else f"- {self.name}\n"

    @property
    def bytes(self) -> int:
        return len(self.line.encode(errors="replace"))


def descriptions(setup: Setup) -> list[Description]:
    """The skills and agents as the host lists them.

    Where two share a name, the user's skill wins over the project's, and the project's agent over the user's.
    """
    skills: dict[str, Description] = {}
    agents: dict[str, Description] = {}
    for prefix, folder in _homes(setup):
        skills |= {name: found for name, found in _skills(folder, prefix, setup) if name not in skills}
        agents |= {found.name: found for found in _agents(folder, prefix)}
    denied = {str(rule) for layer in setup.layers for rule in layer.values.child("permissions").items("deny")}
    offered = [agent for agent in agents.values() if not denied & {"Agent", f"Agent({agent.name})"}]
    return [*([] if "Skill" in denied else _fitted(list(skills.values()), setup)), *offered]


def _fitted(skills: list[Description], setup: Setup) -> list[Description]:
    """Every name is listed, and then each description that still fits. The host tries the most used first."""
    room = skill_listing.room_chars(setup) - sum(len(skill._replace(text="").line) for skill in skills)
    usage = setup.state.values.child("skillUsage")
    fitted = []
    for skill in sorted(skills, key=lambda skill: -usage.child(skill.name).count("usageCount")):
        needed = len(f": {skill.text}") if skill.text else 0
        fits = needed <= max(room, 0)
        room -= needed if fits else 0
        fitted.append(skill if fits else skill._replace(text="", crowded_out=True))
    return fitted


def definitions(setup: Setup) -> list[Path]:
    """The file of every skill, command and agent, listed or not."""
    return [path for _, folder in _homes(setup) for kind in (SKILLS, COMMANDS, AGENTS) for path in _find(folder, kind)]


def _homes(setup: Setup) -> list[tuple[str, Path]]:
    """Each folder that may hold skills, commands and agents, paired with the prefix that their names get."""
    # The host searches from the repository's top down, or else from below the home folder.
    top = setup.repository.checkout if setup.repository else Path(setup.folder.anchor)
    below = [folder for folder in loading.project_folders(setup) if folder.is_relative_to(top)]
    own = [paths.config_folder(), *(folder / ".claude" for folder in below if not Path.home().is_relative_to(folder))]
    return [*(("", folder) for folder in own), *plugins(setup)]


def plugins(setup: Setup) -> Iterator[tuple[str, Path]]:
    enabled, installed = setup.plugin_switches(), installed_plugins()
    for name in filter(enabled.get, installed.raw):
        if folder := next((install.text("installPath") for install in installed.children(name)), ""):
            yield name.partition("@")[0] + ":", Path(folder)
    for manifest in _find(paths.config_folder(), "skills/*/.claude-plugin/plugin.json"):
        name = read_layer("user", manifest).values.text("name")
        if name and enabled.get(f"{name}@skills-dir", True):
            yield name + ":", manifest.parent.parent


def hook_files(setup: Setup) -> list[Layer]:
    """The settings, and the files of enabled plugins that can hold hooks."""
    found = []
    for _, folder in plugins(setup):
        manifest = read_layer("user", folder / ".claude-plugin/plugin.json")
        named = ["hooks/hooks.json", manifest.values.text("hooks"), *map(str, manifest.values.items("hooks"))]
        found += [manifest, *(read_layer("user", path) for path in {folder / name for name in named if name})]
    return [*setup.layers, *found]


def _skills(folder: Path, prefix: str, setup: Setup) -> Iterator[tuple[str, Description]]:
    named = [(path, path.parent.name) for path in _find(folder, SKILLS)]
    for path in _find(folder, COMMANDS):
        named.append((path, ":".join(path.relative_to(folder / "commands").with_suffix("").parts)))
    overrides = {} if prefix else skill_listing.overrides(setup)  # they do not reach a plugin's skills
    for path, name in named:
        header, body = _read(path)
        hidden = header.raw.get("disable-model-invocation") in (True, "true") or front_matter.is_scoped(header)
        summary = body.lstrip().partition("\n")[0].lstrip("# ")[:MAX_SUMMARY_CHARS]
        parts = [part.strip() for part in (header.text("description") or summary, header.text("when_to_use")) if part]
        if parts and not hidden and overrides.get(name) not in skill_listing.UNLISTED:
            text = "" if overrides.get(name) == skill_listing.NAME_ONLY else skill_listing.cut(" - ".join(parts), setup)
            is_renamed = not prefix and path.name == "SKILL.md" and header.text("name") not in ("", name)
            alias = f" ({header.text('name')})" if is_renamed else ""
            yield prefix + name, Description(path, prefix + name + alias, text)


def _agents(folder: Path, prefix: str) -> Iterator[Description]:
    for path in _find(folder, AGENTS):
        header, _ = _read(path)
        if header.text("name") and header.text("description"):
            yield Description(path, prefix + header.text("name"), header.text("description"))


def _find(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern)) if os.path.isdir(folder) else []
    except OSError:
        return []


def _read(path: Path) -> tuple[Fields, str]:
    try:
        header, body = front_matter.split(instructions.read_source(path).decode(errors="replace"))
    except OSError:
        return Fields(None), ""
    return front_matter.parse(header), body


def mcp_servers(setup: Setup) -> dict[str, Path]:
    """Each server that is configured and not switched off, with the file that defines it."""
    shared = [read_layer("project", folder / ".mcp.json") for folder in loading.project_folders(setup)]
    refused = [*setup.strings("disabledMcpjsonServers"), *setup.project_state.items("disabledMcpjsonServers")]
    found = dict.fromkeys(setup.state.values.child("mcpServers").raw, setup.state.path)
    found |= {name: file.path for file in shared for name in file.values.child("mcpServers").raw if name not in refused}
    found |= dict.fromkeys(setup.project_state.child("mcpServers").raw, setup.state.path)
    return {name: path for name, path in found.items() if name not in setup.project_state.items("disabledMcpServers")}


def tool_prefix(server: str) -> str:
    return f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', server)}__"
