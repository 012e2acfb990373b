"""What the host lists in every session besides instructions: skills, commands, agents and MCP servers."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zenify.core.fields import Fields
from zenify.core.host import instructions, paths
from zenify.core.host.instructions import front_matter, loading
from zenify.core.host.settings.setup import Setup, read_layer

MAX_SKILL_DESCRIPTION_CHARS = 1536  # the host cuts a longer one
MAX_SUMMARY_CHARS = 100  # of the first line, which stands in for a missing description


class Description(NamedTuple):
    path: Path
    name: str
    text: str

    @property
    def bytes(self) -> int:
        return len(f"- {self.name}: {self.text}\n".encode(errors="replace"))


def descriptions(setup: Setup) -> list[Description]:
    """Of two with one name, the user's skill wins, and the project's agent."""
    own = [("", paths.config_folder()), *(("", folder / ".claude") for folder in _searched_folders(setup))]
    skills: dict[str, Description] = {}
    agents: dict[str, Description] = {}
    for prefix, folder in [*own, *_plugins(setup)]:
        skills = {found.name: found for found in _skills(folder, prefix)} | skills
        agents |= {found.name: found for found in _agents(folder, prefix)}
    return [*skills.values(), *agents.values()]


def _searched_folders(setup: Setup) -> list[Path]:
    """From the top of the repository down; outside one, from below the home folder."""
    top = setup.repository.checkout if setup.repository else Path(setup.folder.anchor)
    folders = loading.project_folders(setup)
    return [folder for folder in folders if folder.is_relative_to(top) and not Path.home().is_relative_to(folder)]


def _plugins(setup: Setup) -> Iterator[tuple[str, Path]]:
    enabled = {name: on for layer in setup.layers for name, on in layer.values.child("enabledPlugins").raw.items()}
    installed = read_layer("user", paths.config_folder() / "plugins/installed_plugins.json").values.child("plugins")
    for name in filter(enabled.get, installed.raw):
        if folder := next((install.text("installPath") for install in installed.children(name)), ""):
            yield name.partition("@")[0] + ":", Path(folder)


def _skills(folder: Path, prefix: str) -> Iterator[Description]:
    named = [(path, path.parent.name) for path in _find(folder / "skills", "*/SKILL.md")]
    for path in _find(folder / "commands", "**/*.md"):
        named.append((path, ":".join(path.relative_to(folder / "commands").with_suffix("").parts)))
    for path, name in named:
        header, body = _read(path)
        hidden = header.raw.get("disable-model-invocation") in (True, "true") or front_matter.is_scoped(header)
        summary = body.lstrip().partition("\n")[0].lstrip("# ")[:MAX_SUMMARY_CHARS]
        parts = [part.strip() for part in (header.text("description") or summary, header.text("when_to_use")) if part]
        if parts and not hidden:
            yield Description(path, prefix + name, " - ".join(parts)[:MAX_SKILL_DESCRIPTION_CHARS])


def _agents(folder: Path, prefix: str) -> Iterator[Description]:
    for path in _find(folder / "agents", "**/*.md"):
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
