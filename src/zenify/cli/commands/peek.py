import io
import os
import re
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError

from zenify.cli import bare
from zenify.cli.boundary import MisuseError
from zenify.core import config
from zenify.peek import budget as budgets
from zenify.peek import inputs, terms

_NUMBER = r"\s*([0-9]{1,9})\s*"
Box = tuple[int, int, int, int]


def _pages(value: str) -> list[range]:
    ranges = []
    for part in value.split(","):
        found = re.fullmatch(f"{_NUMBER}(?:-{_NUMBER})?", part)
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
            raise ArgumentTypeError("give pages from 1, such as 3, 1-5 or 2,7-9.")
        ranges.append(range(int(found[1]), int(found[2] or found[1]) + 1))
    return ranges


def _crop(value: str) -> tuple[int, ...]:
    found = re.fullmatch(",".join([_NUMBER] * 4), value)
    if not found or not int(found[3]) * int(found[4]):
        raise ArgumentTypeError("give LEFT,TOP,WIDTH,HEIGHT in pixels, such as 0,0,800,600.")
    return tuple(map(int, found.groups()))


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE")
    add("--find", action="append", default=[], metavar="TERMS", help="Show what matches these words (text, PDF).")
    add("--regex", nargs="?", const="", metavar="PATTERN", help="Show the lines that match this, or that of --find.")
    add("--pages", type=_pages, metavar="1-5", help="Show, or search, these pages (PDF).")
    add("--crop", type=_crop, metavar="LEFT,TOP,WIDTH,HEIGHT", help="Copy only this part (image).")
    most, usual = "Print at most this many characters; %(default)s.", budgets.DEFAULT_CHARS
    add("--budget", type=bare.number(1, budgets.MAX_CHARS), default=usual, metavar="CHARS", help=most)


def command(
    file: str | None, find: list[str], regex: str | None, pages: list[range] | None, crop: Box | None, budget: int
) -> None:
    """Show a large text file, PDF or image within a budget.

    Text gives an outline with line ranges, a PDF its bookmarks, and an image the path of a smaller copy. FILE may be
    packed with gzip. Without it, or with -, standard input is read.

    Example:
      zenify peek src/server.py --find "Session.close retry"
      git diff | zenify peek
    """
    if file is None and find and regex:  # `--find PATTERN --regex FILE`
        file, regex = regex, ""
    piped = None if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer
    if file is None and not (isinstance(piped, io.BufferedReader) and piped.peek(1)):
        raise MisuseError("There is no input. Name a FILE, or pipe in something that is not empty.")
    query = _query(find, regex)
    path = "-" if file is None else file
    with inputs.opened(path) as opened:
        search = "find" if regex is None else "regex"
        for flag, given, kinds in ((search, query, "text PDF"), ("pages", pages, "PDF"), ("crop", crop, "image")):
            if given and opened.kind not in kinds.split():
                raise MisuseError(f"--{flag} does not apply to {opened.kind} files.")
        if opened.kind == "image":
            from zenify.peek import image

            folders = os.getcwd(), os.path.dirname(os.path.abspath(path))  # the agent may have left its workspace
            lines = image.view(opened, crop, min(config.load(folder).number("guard.image_bytes") for folder in folders))
        elif opened.kind == "PDF":
            from zenify.peek import pdf

            lines = pdf.view(opened, query, pages, budget)
        else:
            from zenify.peek import plain

            lines = plain.view(opened, query, budget)
    # The host reads UTF-8 in any locale, and escapes would be neither the source's text nor within the budget.
    sys.stdout.buffer.write(budgets.printed(lines, budget).encode())


def _query(find: list[str], regex: str | None) -> terms.Query | None:
    if regex is None:
        query = terms.parse(" ".join(find)) if find else None
        if query and not 0 < len(query.terms) <= terms.MAX_TERMS:
            raise MisuseError(f"--find takes from 1 to {terms.MAX_TERMS} terms.")
        return query
    if not (expression := "|".join(filter(None, [regex, *find]))):
        raise MisuseError("--regex needs a pattern.")
    try:
        # Python only warns about grep's [[:digit:]], and would then match nothing.
        with warnings.catch_warnings(action="error"):
            return terms.Query(expression, [expression], re.compile(expression, re.IGNORECASE))
    except (re.error, Warning, OverflowError, RecursionError) as error:
        raise MisuseError(f"--regex takes Python's syntax: {error}.") from None
