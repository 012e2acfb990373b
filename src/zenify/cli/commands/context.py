import os
from pathlib import Path

import click

from zenify.cli import output, reporting
from zenify.core.errors import ZenifyError
from zenify.core.host import paths, transcript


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
    path = Path(name) if os.path.exists(name) else paths.transcript_of(name)
    if path is None:
        raise ZenifyError(f"{name} is neither a file nor a session in {paths.projects_folder()}")
    return path


def _default() -> Path:
    """A session's transcript does not exist before its first request."""
    if current := paths.transcript_of(paths.current_session()):
        return current
    here = Path.cwd()
    for folder in (here, *here.parents):
        if candidates := paths.transcripts(folder):
            return next((path for path in candidates if transcript.first_reply(str(path)).raw), candidates[0])
    raise ZenifyError(f"no transcripts in {paths.project_folder(here)}; name a session or a file")
