import click

from zenify.handoff import recall

BUDGET_HELP = f"The most to print; {recall.BUDGET_CHARS:,} for words, {recall.PAGE_BUDGET_CHARS:,} for a reference."


@click.command("recall", context_settings={"ignore_unknown_options": True})  # a flag can be what is looked for
@click.argument("words", nargs=-1, required=True, metavar="TERMS...|REFERENCE")
@click.option("--session", metavar="SESSION|FILE", help="Search this one, and those that it continues.")
@click.option("--all", "everywhere", is_flag=True, help="Search every session of this project.")
@click.option("--budget", type=click.IntRange(min=recall.LEAST_BUDGET_CHARS), metavar="CHARS", help=BUDGET_HELP)
@click.option("--page", type=click.IntRange(min=1), default=1, metavar="N", help="Of a long item.")
def command(words: tuple[str, ...], session: str | None, everywhere: bool, budget: int | None, page: int) -> None:
    """Get back anything from before a restart: a prompt, a reply, a call, a result or a subagent's report.

    Terms give ranked passages, each with a reference. A reference, such as r:5vfA3tZ, gives the whole item.

    \b
    Example:
      zenify recall parse_header timeout
    """
    from zenify.handoff import answers

    click.echo(answers.recalled(list(words), session, everywhere, budget, page))
