from argparse import ArgumentParser

from zenify.cli import bare, output


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION|FILE")
    bare.add_json(parser)


def command(session: str | None, as_json: bool) -> None:
    """Show where a session stands: goal, ledger, files and branch.

    SESSION is an id, its start or a file. The default is the session this runs in, or else the workspace's latest.
    One that has only just been cleared shows the one before.

    Example:
      zenify where
    """
    from zenify.record import choice, where

    found = where.describe(choice.at_work(session))
    if as_json:
        output.print_json(found._asdict())
    else:
        output.say("\n".join(where.lines(found)))
