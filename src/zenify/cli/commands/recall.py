from argparse import ArgumentParser

from zenify.cli import bare
from zenify.record import answers, recall


def declare(parser: ArgumentParser) -> None:
    most = f"The most to print; {recall.BUDGET_CHARS:,} for words, {recall.PAGE_BUDGET_CHARS:,} for a reference."
    parser.add_argument("words", nargs="+", metavar="TERMS", help="Words to search for, or one reference.")
    parser.add_argument("--session", metavar="SESSION|FILE", help="Search this one, and those that it continues.")
    parser.add_argument("--all", dest="everywhere", action="store_true", help="Search every session of this project.")
    parser.add_argument("--budget", type=bare.number(recall.LEAST_BUDGET_CHARS), metavar="CHARS", help=most)
    parser.add_argument("--page", type=bare.number(1), default=1, metavar="N", help="Of a long item.")


def command(words: list[str], session: str | None, everywhere: bool, budget: int | None, page: int) -> None:
    """Get back anything from before a restart: a prompt, a reply, a call, a result or a subagent's report.

    Terms give ranked passages, each with a reference. A reference, such as r:5vfA3tZ, gives the whole item.

    Example:
      zenify recall parse_header timeout
    """
    print(answers.recalled(words, session, everywhere, budget, page))
