import click

from zenify.cli import output, reporting
from zenify.host import session_finder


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

    chosen = [session_finder.find(name).existing_transcript() for name in sessions or [""]]
    found = context_view.with_sessions([context_view.read(path, top) for path in chosen])
    (context_view.print_json if as_json else context_view.print_text)(found)
