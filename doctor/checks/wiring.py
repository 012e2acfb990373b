"""Whether zenify's hooks and statusline are installed, enabled and answering."""

import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from zenify.core import config, error_log, folders, programs, text
from zenify.core.errors import ZenifyError
from zenify.core.findings import CheckResult, Finding
from zenify.doctor import answers
from zenify.doctor.answers import WiredCommand
from zenify.doctor.checks import auto
from zenify.doctor.usage import DAY_SECONDS
from zenify.doctor.workspace import Workspace
from zenify.host import instructions, shell, tools
from zenify.host.instructions import obstacles
from zenify.host.settings.setup import Layer, Setup
from zenify.host.transcript import recent
from zenify.install import blockers, plugin, wiring

SHOWN_ERRORS = 3
_SEGMENT_CALL = re.compile(rb"observe\W{1,8}statusline\W{1,8}segment")


def check(workspace: Workspace) -> CheckResult:
    setup = workspace.setup
    hooks = [(layer, wired) for layer in setup.layers for wired in wiring.wired_hooks(layer.values)]
    entries = [WiredCommand(layer, wired.command) for layer, wired in hooks]
    status_layer = setup.deciding("statusLine")
    if statusline := wiring.recognise(status_layer.values.child("statusLine")):
        entries.append(WiredCommand(status_layer, statusline))

    checkout = plugin.enabled_folder(setup)
    findings = [*_blockers(setup, bool(entries or checkout)), *_configuration(workspace)]
    if checkout:
        findings += _plugin(checkout, [layer for layer, _ in hooks])
        # The plugin's mod draws a statusline where there is no other.
        if not statusline and (status_layer.values.child("statusLine").raw or workspace.survey.obstacles):
            findings += _other_statusline(status_layer, setup.layers[0], f"/{plugin.SETUP_SKILL}")
    elif entries:
        findings += _missing_hooks([wired for _, wired in hooks], entries[0].layer)
        findings += [] if statusline else _other_statusline(status_layer, entries[0].layer)
    elif not any(layer.problem for layer in setup.layers):  # an ignored file may well hold them
        remedy = f"Run `{answers.install_command()}`."
        findings.append(Finding("warn", "has no zenify hooks, nor has any other scope", setup.layers[0].path, remedy))
    findings += [*answers.problems(entries), *_store()] if entries or checkout else []
    last_run, errors = _history(workspace)
    if not programs.find("pdftoppm"):
        message = "pdftoppm is not on PATH, so Read cannot take a range of a PDF's pages"
        findings.append(Finding("warn", message, None, f"Install poppler: `{tools.GET_POPPLER}`."))
    scopes = " and ".join(dict.fromkeys(entry.layer.scope for entry in entries))
    state = f"wired in {scopes} settings" if entries else "not wired"
    if checkout:
        state = f"installed as a plugin, and {state}" if hooks else "installed as a plugin"
    return CheckResult(f"{state}; {last_run}", findings + errors)


def _plugin(checkout: Path, also_in: list[Layer]) -> Iterator[Finding]:
    try:
        for name in wiring.WIRED:
            plugin.answer(name, checkout)
    except ZenifyError as error:
        remedy = f"It needs Python 3.11 or later on PATH. If that is there, `{plugin.REMOVE}` and install it again."
        yield Finding("fail", f"is the plugin, whose {error}", checkout, remedy)
    for layer in dict.fromkeys(also_in):
        scope = "" if layer.scope == "user" else f" --scope {layer.scope}"
        remedy = f"Keep one: `{plugin.REMOVE}`, or `zenify uninstall{scope}` and then `/{plugin.SETUP_SKILL}`."
        yield Finding("warn", "has the plugin's hooks too: each runs twice, but counts once", layer.path, remedy)


def _blockers(setup: Setup, is_wired: bool) -> Iterator[Finding]:
    version = recent.host_version()
    for layer in setup.layers:
        yield from blockers.of_file(layer, version)
    for problem in blockers.of_hooks(setup):
        yield problem._replace(level="fail" if is_wired else "warn")


def _configuration(workspace: Workspace) -> Iterator[Finding]:
    for source, message in workspace.config.faults:
        remedy = "Correct it: until then hooks use the default. `zenify config` shows every value."
        in_file = not source.startswith(config.VARIABLE_PREFIX)
        yield Finding("fail", message if in_file else f"{source}: {message}", Path(source) if in_file else None, remedy)
    for key, source in workspace.config.sources.items():
        if key.endswith(".enabled") and not workspace.config.flag(key):
            yield Finding("warn", f"{key} is false in {source}", None, "Remove it to turn that hook back on.")


def _missing_hooks(found: list[wiring.Wired], layer: Layer) -> Iterator[Finding]:
    def covers(wired: wiring.Wired, name: str, event: str, matcher: str) -> bool:
        in_place = (wired.command.name, wired.event) == (name, event)
        return in_place and (wired.matcher in ("", "*", ".*") or matcher in wired.matcher.split("|"))

    wanted = wiring.PLACES
    missing = [f"{want[0]} on {want[1]}" for want in wanted if not any(covers(wired, *want) for wired in found)]
    if missing:
        remedy = f"Run `{answers.install_command(layer)}`."
        message = f"lacks {', '.join(missing)}"
        yield Finding("warn", message, layer.path, remedy, len(wanted) - len(missing), len(wanted), "hooks")


def _other_statusline(layer: Layer, hooks_layer: Layer, adding: str = "") -> list[Finding]:
    command = layer.values.child("statusLine").text("command")
    if not command:
        remedy = f"Run `{adding or answers.install_command(hooks_layer)}`."
        return [Finding("warn", "has no statusline", hooks_layer.path, remedy)]
    if any(map(_SEGMENT_CALL.search, (command.encode(errors="replace"), *_scripts(command)))):
        return []
    wrap = f"{answers.install_command(layer)} --wrap-statusline"
    remedy = f"Call `zenify observe statusline --segment` from it, or run `{wrap}`."
    return [Finding("warn", "has a statusline without zenify's segments", layer.path, remedy)]


def _scripts(command: str) -> Iterator[bytes]:
    """The files that a command names. They are read, never run."""
    command = re.sub(r"\$\{?CLAUDE_PROJECT_DIR\}?", ".", command)
    try:
        for word in shlex.split(command[: shell.MAX_COMMAND_CHARS]):
            with suppress(OSError):
                yield instructions.read_source(Path(os.path.expanduser(os.path.expandvars(word))))
    except ValueError:
        return


def _store() -> Iterator[Finding]:
    """Warn if the session store is not writable. Hooks then count nothing, and cannot log that either."""
    store = Path(folders.state("sessions"))
    nearest = next(path for path in (store, *store.parents) if os.path.lexists(path))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        remedy = "Make it a writable folder. Inside Claude Code's sandbox this is expected: hooks run outside it."
        yield Finding("warn", "is not a writable folder, so hooks cannot keep their counts", nearest, remedy)


def _history(workspace: Workspace) -> tuple[str, list[Finding]]:
    try:
        stored, errors = workspace.stored_sessions, list(_errors(workspace))
    except OSError as error:
        return "the session store is unreadable", [obstacles.unreadable(Path(error.filename or folders.state()), error)]
    return f"a hook last ran {_ago(stored[0].updated)}" if stored else "no hook has run yet", errors


def _errors(workspace: Workspace) -> Iterator[Finding]:
    logged = [(error, moment) for error, moment in workspace.recent_errors if not auto.is_blocked_fold(error)]
    for error, count in list(Counter(error for error, _ in logged).items())[:SHOWN_ERRORS]:
        when = _ago(max(moment for other, moment in logged if other == error))
        message = f"has {text.plural(count, 'hook error')}, the latest {when}: {error}"
        remedy = "The tool ran regardless. Once the cause is fixed, delete this log."
        yield Finding("warn", message, Path(error_log.path()), remedy, count, 0, "errors")


def _ago(moment: int) -> str:
    """A moment in the future means that the clock was put back."""
    seconds = int(time.time()) - moment
    for unit, length in (("day", DAY_SECONDS), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{text.plural(seconds // length, unit)} ago"
    return "just now"
