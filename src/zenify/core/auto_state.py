"""What `zenify auto on` has set, where the meter and the statusline can afford to look."""

from zenify.core import files, folders
from zenify.core.fields import Fields


def path() -> str:
    return folders.state("auto.json")


def budget_tokens() -> int:
    """The context size at which the session restarts by itself; 0 while auto is off."""
    return Fields.parse(files.read_if_present(path()) or b"{}").count("budget")
