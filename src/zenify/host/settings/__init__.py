"""Reading a settings file as the host does: strict JSON, with or without a byte-order mark."""

import json
from pathlib import Path
from typing import NoReturn

from zenify.core import files
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields

MAX_BYTES = 10_000_000  # years of accepted permission rules come to a few hundred KB
BOM = "\ufeff"


class UnusableError(ZenifyError):
    """A settings file that the host ignores. `problem` is the rest of a sentence that starts with the file's path."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path} {problem}")
        self.problem = problem


def read_text(path: Path) -> str | None:
    """The file's exact text, with its byte-order mark and line ends; None if there is no file."""
    try:
        with files.open_regular(path) as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UnusableError(path, f"is over {MAX_BYTES:,} bytes, too large for a settings file")
        return data.decode()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UnusableError(path, f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UnusableError(path, f"is not UTF-8 text (byte {error.start}); save it as UTF-8") from error


def parse(text: str | None, path: Path = Path("settings.json")) -> Fields:
    """The settings in `text`, which came from `path`. A blank file holds none."""

    def refuse(constant: str) -> NoReturn:
        raise json.JSONDecodeError(f"{constant} is not JSON", body, body.find(constant))

    body = (text or "").removeprefix(BOM)
    try:
        value = json.loads(body if body.strip(" \t\r\n") else "{}", parse_constant=refuse, parse_int=float)
    except json.JSONDecodeError as error:
        fault = f"is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg})"
        effect = "so Claude Code ignores it; comments and trailing commas are not allowed"
        raise UnusableError(path, f"{fault}, {effect}") from error
    except RecursionError as error:
        raise UnusableError(path, "is nested too deeply for a settings file") from error
    if not isinstance(value, dict):
        raise UnusableError(path, "must hold a JSON object")
    return Fields(value)
