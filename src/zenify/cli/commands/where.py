import click

from zenify.cli import output


@click.command("where")
@click.argument("session", required=False)
@output.json_option
def command(session: str | None, as_json: bool) -> None:
    """Show where a session stands: goal, ledger, files and branch.

    SESSION is an id or its start. The default is the session this runs in, or else the workspace's latest. A session
    that has only just been cleared shows the one before.

    \b
    Example:
      zenify where
    """
    from zenify.cli import session_choice, standing

    found = standing.describe(session_choice.choose(session))
    if as_json:
        output.print_json(found._asdict())
    else:
        output.say("\n".join(standing.lines(found)))
