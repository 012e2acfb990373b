"""A view is a list of lines, and its budget counts their characters, line ends included."""

DEFAULT_CHARS = 8_000
MAX_CHARS = 1_000_000  # five times what the guard lets a Read take


def characters(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def printed(lines: list[str], budget: int) -> str:
    """Views fit themselves. A budget too small even for their headings gets whole lines, or the start of the first."""
    view = "".join(f"{line}\n" for line in lines)[:budget]
    return view[: view.rfind("\n") + 1 or None]
