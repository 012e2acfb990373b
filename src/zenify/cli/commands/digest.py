from zenify.cli import output, portable
from zenify.cli.portable import PortableArgument, PortableOption


@portable.command(
    "digest",
    PortableArgument("session", "[SESSION|FILE]"),
    PortableOption("--budget", "The most to print; session.note_chars.", "CHARS", least=1),
    PortableOption("--previous", "Of the session that was cleared to start this one."),
    portable.JSON_OPTION,
)
def command(session: str | None, budget: int | None, previous: bool, as_json: bool) -> None:
    """Print what a fresh context needs to carry on a session's work.

    It follows clears and compactions back to the first request. SESSION is an id or its start. The default is the
    session that this runs in, or else the folder's latest.

    \b
    Example:
      zenify digest --budget 4000
    """
    from zenify.handoff import answers

    printed = answers.digest_of(session, budget, previous)
    if as_json:
        output.print_json(printed._asdict())
    else:
        print(printed.text)
