"""The mod: a plugin in the user's skills folder, which the host asks to compact and which asks `zenify hook fold`."""

import json
import re
from contextlib import suppress
from pathlib import Path

import zenify
from zenify import wiring
from zenify.core import files
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.host import paths
from zenify.wiring import smoke_test
from zenify.wiring.skill import SHARED_FILE

NAME, HOOK = "zenify-fold", "fold"
SINCE = (2, 1, 287)  # an older host ignores a mod
# The manifest is written last and removed first, so the host never loads half a mod.
RELAY, HOOKS_FILE, MANIFEST = FILES = ("hooks/register.js", "hooks/hooks.json", ".claude-plugin/plugin.json")
_COMMAND_LINE = re.compile(r"^const COMMAND = (.*?);?\r?$", re.MULTILINE)


def folder() -> Path:
    return paths.config_folder() / "skills" / NAME


def contents() -> dict[str, bytes]:
    """The mod's files, as this installation would write them."""
    relay = (Path(zenify.__file__).parent / "handoff" / "register.js").read_text(encoding="utf-8")
    line = f"const COMMAND = {json.dumps([*wiring.fast_program(), 'hook', HOOK])};"
    manifest = {
        "name": NAME,
        "version": zenify.__version__,
        "description": "Folds a full context into its digest. `zenify auto off` removes it.",
    }
    return {
        RELAY: _COMMAND_LINE.sub(lambda _: line, relay, count=1).encode(),
        HOOKS_FILE: b'{"modules": ["./register.js"]}\n',
        MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode(),
    }


def _held(name: str) -> bytes | None:
    return files.read_if_present(str(folder() / name))


def is_installed() -> bool:
    return all((folder() / name).is_file() for name in FILES)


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


def write() -> bool:
    """Write the mod, and return whether anything changed."""
    if _is_someone_elses():
        raise ZenifyError(f"{folder()} holds another plugin")
    stale = {folder() / name: data for name, data in contents().items() if _held(name) != data}
    for file, data in stale.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomic(str(file), data, SHARED_FILE)
    return bool(stale)


def remove() -> bool:
    """Remove the mod, and return whether it was there. Any other file in its folder stays."""
    if not folder().is_dir() or _is_someone_elses():
        return False
    ours = [folder() / name for name in reversed(FILES)]
    was_there = any(map(Path.exists, ours))
    for file in ours:
        file.unlink(missing_ok=True)
        files.remove_leftovers(str(file))
    for holder in (*(file.parent for file in ours), folder(), folder().parent):
        with suppress(OSError):  # it holds something else
            holder.rmdir()
    return was_there
