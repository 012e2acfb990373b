import os
from pathlib import Path

import click

from zenify.cli import output, reporting
from zenify.core.errors import ZenifyError
from zenify.core.host import paths


@click.command("context")
@click.argument("sessions", nargs=-1, metavar="[SESSION|FILE]...")
@click.option("--top", type=click.IntRange(min=1), default=reporting.TOP, metavar="N", help="Largest results to list.")
@output.json_option
def command(sessions: tuple[str, ...], top: int, as_json: bool) -> None:
    """Show what occupies the window at the end of a session.

    SESSION is an id or the start of one. The default is the session that this runs in, or else the workspace's latest.

    \b
    Example:
      zenify context
    """
    from zenify.cli import context_view

    found = [context_view.read(path, top) for path in list(map(_named, sessions)) or [_default()]]
    (context_view.print_json if as_json else context_view.print_text)(found)


def _named(name: str) -> Path:
    if os.path.exists(name):
        return Path(name)
    matches = _sessions_starting(name)
    if not matches:
        raise ZenifyError(f"{name} is neither a file nor a session in {paths.projects_folder()}")
    exact = [path for path in matches if path.stem == name]
    if not exact and len({path.stem for path in matches}) > 1:
        raise ZenifyError(f"{len(matches)} sessions start with {name}; give more of the id")
    return max(exact or matches, key=os.path.getmtime)


def _sessions_starting(name: str) -> list[Path]:
    return [path for path in paths.projects_folder().glob("*/*.jsonl") if name and path.stem.startswith(name)]


def _default() -> Path:
    """A session's transcript does not exist before its first request."""
    here = Path.cwd()
    candidates = _sessions_starting(paths.current_session())
    for folder in (here, *here.parents):
        if candidates := candidates or paths.transcripts(folder):
            return next(filter(_has_request, candidates), candidates[0])
    raise ZenifyError(f"no transcripts in {paths.project_folder(here)}; name a session or a file")


def _has_request(path: Path) -> bool:
    from zenify.core.host import transcript

    return bool(transcript.first_request(str(path)).raw)
