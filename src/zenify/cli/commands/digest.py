from argparse import ArgumentParser

from zenify.cli import bare, output


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION|FILE")
    parser.add_argument("--budget", type=bare.number(1), metavar="CHARS", help="The most to print; session.note_chars.")
    parser.add_argument("--previous", action="store_true", help="Of the session that was cleared to start this one.")
    bare.add_json(parser)


def command(session: str | None, budget: int | None, previous: bool, as_json: bool) -> None:
    """Print what a fresh context needs to carry on a session's work.

    It follows clears and compactions back to the first request. SESSION is an id or its start. The default is the
    session that this runs in, or else the folder's latest.

    Example:
      zenify digest --budget 4000
    """
    from zenify.record import answers

    printed = answers.digest_of(session, budget, previous)
    if as_json:
        output.print_json(printed._asdict())
    else:
        print(printed.text)
