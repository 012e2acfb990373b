class ZenifyError(Exception):
    """A problem the user can fix. The message is one line: the cause, then the remedy."""
