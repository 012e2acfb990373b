"""Instruction files: their names, and the text that the host takes from one."""

import errno
import os
import re
from pathlib import Path
from typing import NamedTuple

from zenify.core import files
from zenify.host.instructions import front_matter, markdown

PROJECT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
LOCAL_FILE = "CLAUDE.local.md"
AGENTS_FILES = ("AGENTS.md", ".claude/AGENTS.md")
RULES_FOLDER = ".claude/rules"

MAX_BYTES = 4 * 1024 * 1024  # the host skips a larger file
MAX_IMPORT_HOPS = 4

# What JavaScript trims: unlike Python's list, it has the byte-order mark and lacks four control characters.
BLANKS = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


class InstructionDocument(NamedTuple):
    source: str
    file_bytes: int
    header: str
    text: str  # what the model is given
    imports: list[str]

    @property
    def bytes(self) -> int:
        return len(self.text.encode())

    @property
    def is_scoped(self) -> bool:
        return front_matter.is_scoped(front_matter.parse(self.header))

    @property
    def lines(self) -> int:
        return self.text.count("\n") + bool(self.text)


def read_source(path: Path) -> bytes:
    with files.open_regular(path) as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise OSError(errno.EFBIG, "Too large")
        return file.read(MAX_BYTES)


def read(path: Path) -> InstructionDocument:
    """Like the host, this reads every file as UTF-8."""
    data = read_source(path)
    source = data.decode(errors="replace")
    header, body = front_matter.split(source)
    text, imports = markdown.as_loaded(body)
    return InstructionDocument(source, len(data), header, text.strip(BLANKS), imports)


def import_target(written: str, importer: Path) -> Path:
    """A relative import starts from the real file, not from a link to it."""
    expanded = re.sub(r"^~/", lambda _: f"{Path.home()}/", written)
    return Path(os.path.normpath(os.path.join(os.path.dirname(os.path.realpath(importer)), expanded)))
