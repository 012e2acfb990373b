"""A view is a list of lines, and its budget counts their characters, line ends included."""

DEFAULT_CHARS = 8_000
MAX_CHARS = 1_000_000  # five times what the guard lets a Read take


def characters(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def printed(lines: list[str], budget: int) -> str:
    """A view as text, cut to its budget.

    A view fits itself, unless the budget is too small even for its headings. The cut is then at a line's end, or inside
    the first line.
    """
    view = "".join(f"{line}\n" for line in lines)[:budget]
    return view[: view.rfind("\n") + 1 or None]
