"""What `zenify auto on` has set, where the meter and the statusline can afford to look."""

import os

from zenify.core import files, folders
from zenify.core.fields import Fields
from zenify.core.host.events import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from zenify.core.records import Session

BY_MOD, BY_WINDOW = "mod", "window"  # as `Session.budget_by`
HOLD = "hold"  # as `Session.budget_choice`
_PRIME = 2**64 - 59  # a path modulo this prime serves as its hash, since hashlib is a slow import
_known: dict[HookEvent, tuple[int, int]] = {}  # a cache: two segments ask, and the answer reads five files


def _config_folder() -> str:
    return os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def path() -> str:
    """Each of the host's config folders has its own settings, and so its own file here."""
    name = int.from_bytes(os.fsencode(os.path.realpath(_config_folder()))) % _PRIME
    return folders.state("auto", f"{name:016x}.json")


def stored() -> Fields:
    ever_on = os.path.isdir(folders.state("auto"))  # cheaper to ask than `path`, which resolves links
    return _read(path()) if ever_on else Fields(None)


def window_budget(choice: Fields) -> int:
    """The budget that auto has written into the host's settings as a window, or 0. Version 1 always wrote one."""
    return choice.count("window" if choice.count("version") > 1 else "budget")


def budget_tokens(event: HookEvent | None = None, context_tokens: int = 0, session: "Session | None" = None) -> int:
    """The context size at which this session restarts by itself, or 0 if auto is off or will not act in time.

    The mod records its budget in the session. A window is read from the settings, but a hook cannot see managed ones
    or `--autocompact`, whose effect is noticed only once `context_tokens` has passed the whole window.
    """
    if session and session.budget_by == BY_MOD:
        return session.budget
    budget, tokens = _known[event] if event in _known else _budget_and_trigger(event)
    if event:
        _known[event] = budget, tokens
    if session and session.budget_by == BY_WINDOW and session.budget != budget:  # the host reads it only at its start
        budget = tokens = session.budget
    if not budget:
        return 0
    from zenify.core.host import limits

    if context_tokens > budget + limits.COMPACT_MARGIN_TOKENS:
        return 0
    if event and event.window_tokens > max(context_tokens, limits.COMPACT_MARGIN_TOKENS):
        tokens = min(tokens, event.window_tokens - limits.COMPACT_MARGIN_TOKENS)
    return tokens if tokens <= budget else 0


def is_held(session: "Session") -> bool:
    return session.budget_by == BY_MOD and session.budget_choice == HOLD


def awaits_restart(session: "Session") -> bool:
    """Whether auto was changed after this session began, in a way that cannot reach it."""
    if session.budget_by != BY_WINDOW or not (choice := stored()).raw:
        return False
    is_newer = choice.count("since") >= session.budget_since
    return is_newer and (not session.budget or session.budget != window_budget(choice))


def _budget_and_trigger(event: HookEvent | None) -> tuple[int, int]:
    """The budget that auto wrote as a window, and where the host's settings now make it compact."""
    if not (budget := window_budget(stored())):
        return 0, 0
    from zenify.core.host import compaction

    workspace = event.workspace if event else os.environ.get("CLAUDE_PROJECT_DIR", "")
    model = event.model or event.child("model").text("id") if event else ""
    return budget, compaction.trigger(_settings(workspace), lambda name: (os.environ.get(name, ""), ""), model).tokens


def _settings(workspace: str) -> list[tuple[str, Fields]]:
    names = [os.path.join(_config_folder(), "settings.json")]
    if workspace:
        names += [os.path.join(workspace, ".claude", name) for name in ("settings.json", "settings.local.json")]
    # The host's own state can be megabytes, too much to parse for one switch.
    state = os.path.join(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~"), ".claude.json")
    switch = Fields({"autoCompactEnabled": b'"autoCompactEnabled": false' not in _bytes(state)})
    return [(state, switch), *[(name, _read(name)) for name in names]]


def _read(file: str) -> Fields:
    return Fields.parse(_bytes(file) or b"{}")


def _bytes(file: str) -> bytes:
    try:
        return files.read_if_present(file) or b""
    except (OSError, ValueError):  # the host does without a file that it cannot read, too
        return b""
