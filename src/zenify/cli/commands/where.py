from zenify.cli import output, portable
from zenify.cli.portable import PortableArgument


@portable.command("where", PortableArgument("session"), portable.JSON_OPTION)
def command(session: str | None, as_json: bool) -> None:
    """Show where a session stands: goal, ledger, files and branch.

    SESSION is an id, its start or a file. The default is the session this runs in, or else the workspace's latest.
    One that has only just been cleared shows the one before.

    \b
    Example:
      zenify where
    """
    from zenify.handoff import choice, where

    found = where.describe(choice.at_work(session))
    if as_json:
        output.print_json(found._asdict())
    else:
        output.say("\n".join(where.lines(found)))
