"""The plugin as the host has it: whether it is on, since when, and whether its hooks answer."""

import os
import tempfile
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path

from zenify.core import plugin_home
from zenify.core.fields import Fields
from zenify.host import shell
from zenify.host.settings.setup import Setup, installed_plugins
from zenify.install import smoke_test

SETUP_SKILL = "znf-setup"
REMOVE = f"/plugin uninstall {plugin_home.NAME}"
LEFT_BEHIND = f"Removing the plugin would leave that setting behind, so type `/{SETUP_SKILL} remove` first."


def hook_command(name: str) -> str:
    """One line for sh and PowerShell. The parentheses keep sh from exiting 2 if the file is gone."""
    return f'set -- hook {name} ; ( . "${{CLAUDE_PLUGIN_ROOT}}/plugin/hook.ps1" ) ; exit 0'


def _installs() -> dict[str, list[Fields]]:
    """The host's records of the plugin's installs, by id, from any marketplace."""
    plugins = installed_plugins()
    return {key: plugins.children(key) for key in plugins.raw if key.startswith(f"{plugin_home.NAME}@")}


def enabled_folder(setup: Setup) -> Path | None:
    """The plugin's checkout, if a session in this folder loads it."""
    for key, installs in _installs().items():
        if setup.plugin_switches().get(key) and installs:
            return Path(plugin_home.checkout() or installs[0].text("installPath"))
    return None


def first_time() -> float | None:
    times = []
    for install in chain.from_iterable(_installs().values()):
        with suppress(ValueError):
            times.append(datetime.fromisoformat(install.text("installedAt")).timestamp())
    return min(times, default=None)


def answer(name: str, folder: Path) -> None:
    """Run the plugin's hook on its sample, as the host runs it. A ZenifyError says why it did not answer."""
    line = hook_command(name)
    if shell.is_powershell():
        line = line.replace("${", "${env:")  # as the host does
    with tempfile.TemporaryDirectory(prefix="zenify-") as scratch:
        variables = {"CLAUDE_PLUGIN_ROOT": os.fspath(folder), "CLAUDE_PLUGIN_DATA": scratch}
        smoke_test.answer(name, shell.argv(line), variables=variables | {"CLAUDE_CONFIG_DIR": scratch})
