"""The hooks' copy gives the folders that commands get from platformdirs, on each system."""

import ntpath
import os
import posixpath
import sys
from types import SimpleNamespace

import platformdirs
import pytest
from platformdirs import macos, unix, windows

from zenify.core import folders

XDG = ("XDG_STATE_HOME", "XDG_CONFIG_HOME")


@pytest.mark.parametrize("chosen", [None, "", "relative", "/chosen"])
@pytest.mark.parametrize(
    ("system", "library", "state"),
    [
        ("linux", unix.Unix, "/home/é/.local/state/zenify"),
        ("darwin", macos.MacOS, "/home/é/Library/Application Support/zenify"),
        ("win32", windows.Windows, r"D:\Local é\zenify"),
    ],
)
def test_hooks_and_commands_agree(monkeypatch, system, library, state, chosen):
    environment = {"HOME": "/home/é", "LOCALAPPDATA": "D:\\Local é\\"} | (
        {} if chosen is None else dict.fromkeys(XDG, chosen)
    )
    paths = ntpath if system == "win32" else posixpath
    if system == "win32":
        environment |= {"HOME": r"C:\Users\é"} | (dict.fromkeys(XDG, "C:/chosen") if chosen == "/chosen" else {})
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environment)
        patch.setattr(sys, "platform", system)
        patch.setattr(platformdirs, "PlatformDirs", library)
        patch.setattr(folders, "_from_platformdirs", {})
        for module in (folders, windows):
            patch.setattr(module, "os", SimpleNamespace(path=paths, environ=environment))
        of_hooks = folders.state(), folders.config_file()
        folders.ask_platformdirs()
        of_commands = folders.state(), folders.config_file()
    assert of_commands == of_hooks
    assert of_hooks[0] == (paths.join(environment[XDG[0]], "zenify") if chosen == "/chosen" else state)


def test_commands_really_ask_the_library(box):
    script = (
        "import platformdirs, zenify.entry\n"
        "platformdirs.PlatformDirs = type('', (platformdirs.PlatformDirs,), {'user_config_dir': '/elsewhere'})\n"
        "zenify.entry.main()"
    )
    done = box.run(sys.executable, "-c", script, "config", env={"XDG_CONFIG_HOME": ""})
    assert "/elsewhere/config.toml" in done.stdout
