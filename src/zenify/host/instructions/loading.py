"""The settings that decide which instruction files load."""

import os
from pathlib import Path

from zenify.core import globs
from zenify.host.settings.setup import MANAGED, Setup

EXCLUDES = "claudeMdExcludes"
MAX_EXCLUDES = 1000  # the most of one file, since each is tried on every path; a large monorepo lists dozens

# The values of the built-in plugin's `instructionFiles` option.
AGENTS_IF_ALONE, AGENTS_TOO, MANAGED_ONLY = "claude-md-or-agents-md", "claude-md-and-agents-md", "managed-only"
AGENTS_PLUGINS = ("agents-md@builtin", "cc-plugin-agents-md@builtin")


def is_off(setup: Setup) -> bool:
    return setup.is_on("CLAUDE_CODE_DISABLE_CLAUDE_MDS")


def mode(setup: Setup) -> str:
    """Which instruction files the host looks for. A project's own settings cannot choose that."""
    configs = [layer.values.child("pluginConfigs") for layer in setup.layers if layer.scope in ("user", MANAGED)]
    options = [config.child(plugin).child("options") for config in reversed(configs) for plugin in AGENTS_PLUGINS]
    return next(filter(None, (option.text("instructionFiles") for option in options)), AGENTS_IF_ALONE)


def exclude_patterns(setup: Setup) -> list[str]:
    """An absolute pattern also applies with the links in its folder resolved."""
    lists = (layer.values.items(EXCLUDES)[:MAX_EXCLUDES] for layer in setup.layers)
    written = [pattern for patterns in lists for pattern in patterns if isinstance(pattern, str)]
    absolute = [Path(pattern) for pattern in written if os.path.isabs(pattern) and pattern.isprintable()]
    return [*written, *(Path(os.path.realpath(path.parent), path.name).as_posix() for path in absolute)]


def is_excluded(path: Path, patterns: list[str], matcher: globs.Matcher) -> bool:
    """Patterns match the absolute path, and one that starts with `!` excludes all that it does not match."""
    for pattern in patterns:
        glob = pattern.removeprefix("!")
        if matcher.matches(path.as_posix(), glob) == (glob == pattern) and glob not in matcher.refused:
            return True
    return False


def project_folders(setup: Setup) -> list[Path]:
    """The folder and its ancestors, outermost first. The file system's root is not searched."""
    return [*reversed(setup.folder.parents), setup.folder][1:]


def own_folders(setup: Setup) -> list[Path]:
    """The project's folders, without those of a main checkout that this worktree is nested in.

    The host skips their checked-in files, which would be second copies of the worktree's.
    """
    checkout, main = setup.repository or (setup.folder, setup.folder)
    return [path for path in project_folders(setup) if not (path.is_relative_to(main) and path in checkout.parents)]
