"""The mod: a module that the host runs in its own process, and that asks `zenify hook fold` what to do.

The plugin carries it. Any other install writes it into the user's skills folder, and that copy comes first.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import zenify
from zenify.core import files, plugin_home
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.findings import Finding
from zenify.host import paths
from zenify.host.settings.setup import Setup
from zenify.install import blockers, plugin, smoke_test, wiring
from zenify.install.skill import SHARED_FILE

NAME, HOOK = "zenify-fold", "fold"
SINCE = (2, 1, 287)  # an older host ignores a mod
CAPABILITIES = {"fold": SINCE, "recall": SINCE, "commands": SINCE, "notes": (2, 1, 339), "idle": (2, 1, 339)}
CAPABILITIES |= {"light_start": SINCE, "keep_warm": CAPABILITIES["idle"]}
# The manifest is written last and removed first, so the host never loads half a mod.
MODULES = ("hooks/protocol.js", "hooks/machine.js", "hooks/statusline.js", "hooks/register.js")
RELAY, HOOKS_FILE, MANIFEST = MODULES[-1], "hooks/hooks.json", ".claude-plugin/plugin.json"
FILES = (*MODULES, HOOKS_FILE, MANIFEST)
_COMMAND_LINE = re.compile(r"^const COMMAND = (.*?);?\r?$", re.MULTILINE)


def folder() -> Path:
    return paths.config_folder() / "skills" / NAME


def contents() -> dict[str, bytes]:
    """The mod's files, as this installation would write them."""
    sources = {name: Path(zenify.__file__).with_name("mod").joinpath(Path(name).name).read_bytes() for name in MODULES}
    relay = sources[RELAY].decode()
    line = f"const COMMAND = {json.dumps([*wiring.fast_program(), 'hook', HOOK])};"
    about = "Folds a full context into its record. `zenify uninstall` removes it."
    manifest = {"name": NAME, "version": zenify.__version__, "description": about}
    return sources | {
        RELAY: _COMMAND_LINE.sub(lambda _: line, relay, count=1).replace('"zenify.usage"', f'"{NAME}.usage"').encode(),
        HOOKS_FILE: b'{"modules": ["./register.js"]}\n',
        MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode(),
    }


def _held(name: str) -> bytes | None:
    return files.read_if_present(str(folder() / name))


def is_installed() -> bool:
    return all((folder() / name).is_file() for name in (RELAY, HOOKS_FILE, MANIFEST))


def is_wanted(fold: bool) -> bool:
    """Whether the copy in the skills folder is needed: to fold, or for `/znf` beside zenify's hooks."""
    return not plugin_home.checkout() and (fold or bool(blockers.wired_scopes(Setup(Path.cwd()))))


def speaks(protocol: int) -> bool:
    """Whether the installed copy can be answered."""
    return b"const PROTOCOL = %d;" % protocol in (_held(MODULES[0]) or b"")


def is_present(setup: Setup) -> bool:
    return is_installed() or bool(plugin.enabled_folder(setup))


def capabilities(version: tuple[int, ...]) -> list[str]:
    """Those of a version of the host. An unknown one is taken to be recent."""
    return [name for name, since in CAPABILITIES.items() if not () < version < since]


def obstacles(setup: Setup, version: tuple[int, ...]) -> Iterator[Finding]:
    """What keeps the mod from folding. None is worse than a warning, since the host's summary takes its place."""
    for problem in blockers.of_mod(setup, "" if plugin_home.checkout() and not is_installed() else NAME):
        yield problem._replace(level="warn") if problem.level == "fail" else problem
    if () < version < SINCE:
        message = f"your latest session ran Claude Code {dotted(version)}, which cannot fold and writes its summary"
        remedy = f"Update it: the fold starts with {dotted(SINCE)}, and its notes with {dotted(CAPABILITIES['notes'])}."
        yield Finding("info", message, None, remedy)


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def is_current() -> bool:
    return all(_held(name) == data for name, data in contents().items())


def ping() -> None:
    """Run what the installed relay runs. A ZenifyError says why it did not answer."""
    found = _COMMAND_LINE.search((_held(RELAY) or b"").decode(errors="replace"))
    words = Fields.parse(f'{{"words": {found[1] if found else "[]"}}}'.encode()).items("words")
    ours = wiring.recognise(Fields({"command": words[0], "args": words[1:]})) if words else None
    if not ours or ours.name != HOOK:
        raise ZenifyError(f"{RELAY} does not run `zenify hook {HOOK}`")
    smoke_test.answer(HOOK, ours.argv)


def _is_someone_elses() -> bool:
    return Fields.parse(_held(MANIFEST) or b"{}").text("name") not in ("", NAME)


def match(fold: bool) -> None:
    """Bring the copy in the skills folder up to date, or remove it if it is not needed."""
    if not is_wanted(fold):
        return remove()
    if _is_someone_elses():
        raise ZenifyError(f"{folder()} holds another plugin")
    for name, data in contents().items():
        if _held(name) != data:
            (folder() / name).parent.mkdir(parents=True, exist_ok=True)
            files.write_atomic(str(folder() / name), data, SHARED_FILE)
    return None


def remove() -> None:
    """Any other file in its folder stays."""
    if not folder().is_dir() or _is_someone_elses():
        return
    ours = [folder() / name for name in reversed(FILES)]
    for file in ours:
        file.unlink(missing_ok=True)
        files.remove_leftovers(str(file))
    for holder in (*(file.parent for file in ours), folder(), folder().parent):
        with suppress(OSError):  # it holds something else
            holder.rmdir()
