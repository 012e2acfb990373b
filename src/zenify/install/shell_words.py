"""The words of a command as a POSIX shell would expand them, without running one."""

import os
import re
import shlex

_VARIABLE = r"\\.|\$\w+|\$\{\w+\}"  # an escaped character is matched so that it is passed over
_PIECE = re.compile(rf"""'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)~(?=/)|{_VARIABLE}""", re.DOTALL)


def expanded(command: str) -> list[str]:
    """Variables and `~` are replaced, except where quotes keep them as they are."""
    return shlex.split(_PIECE.sub(lambda found: _expand(found[0]), command))


def _expand(piece: str) -> str:
    if piece.startswith('"'):
        return re.sub(_VARIABLE, lambda found: f'"{_expand(found[0])}"', piece)
    if piece == "~":
        return shlex.quote(os.path.expanduser(piece))
    return shlex.quote(os.path.expandvars(piece)) if piece.startswith("$") else piece
