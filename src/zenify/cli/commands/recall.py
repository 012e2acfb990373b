from zenify.cli import portable
from zenify.cli.portable import PortableArgument, PortableOption
from zenify.handoff import recall

BUDGET_HELP = f"The most to print; {recall.BUDGET_CHARS:,} for words, {recall.PAGE_BUDGET_CHARS:,} for a reference."


@portable.command(
    "recall",
    PortableArgument("words", "TERMS...|REFERENCE", many=True),
    PortableOption("--session", "Search this one, and those that it continues.", "SESSION|FILE"),
    PortableOption("--all", "Search every session of this project.", name="everywhere"),
    PortableOption("--budget", BUDGET_HELP, "CHARS", least=recall.LEAST_BUDGET_CHARS),
    PortableOption("--page", "Of a long item.", "N", default=1, least=1),
    takes_unknown_options=True,  # the user may be searching for a flag
)
def command(words: tuple[str, ...], session: str | None, everywhere: bool, budget: int | None, page: int) -> None:
    """Get back anything from before a restart: a prompt, a reply, a call, a result or a subagent's report.

    Terms give ranked passages, each with a reference. A reference, such as r:5vfA3tZ, gives the whole item.

    \b
    Example:
      zenify recall parse_header timeout
    """
    from zenify.handoff import answers

    print(answers.recalled(list(words), session, everywhere, budget, page))
