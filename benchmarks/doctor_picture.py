"""Remake docs/images/doctor.svg from the doctor's real output on a sample workspace.

python -m benchmarks.doctor_picture
"""

import io
import os
import pty
import re
import subprocess
from contextlib import suppress
from datetime import timedelta

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from benchmarks import timing
from tests.support import machine
from tests.support.chat import START, Chat, bash
from tests.support.sandbox import ZENIFY
from tests.support.workspaces import build

PICTURE = machine.ROOT / "docs/images/doctor.svg"
COLUMNS = 108


def prose(topic, lines):
    return "".join(f"- Point {number} about {topic}, as the team agreed it.\n" for number in range(lines))


SAMPLE = {
    "CLAUDE.md": "@docs/architecture.md\n## Orders\n"
    + prose("the shop", 120)
    + "## Releases\n"
    + prose("a release", 70),
    "docs/architecture.md": prose("the services", 120),
    ".claude/rules/frontend.md": "---\nglobs: web/**/*.tsx\n---\n" + prose("components", 64),
    ".claude/rules/testing.md": prose("tests", 31),
    ".claude/skills/release/SKILL.md": "---\ndescription: Cut a release, write its notes and publish it.\n---\n",
    "~/.claude/CLAUDE.md": prose("my habits", 14),
    "~/.claude/memory/MEMORY.md": prose("a lesson", 58),
    "~/.claude/settings.json": {"autoMemoryDirectory": "~/.claude/memory"},
    "api/.git/HEAD": "",
    "api/CLAUDE.md": prose("the API", 42),
    "web/.git/HEAD": "",
    "web/CLAUDE.md": prose("the site", 30) + "├── pages\n├── parts\n└── styles\n",
}


def main():
    with timing.sandbox() as box:
        build(box, SAMPLE)
        box.zenify("install")
        box.meter()
        for day in range(0, 30, 3):
            chat = Chat(box, f"s{day}", str(box.workspace), START + timedelta(days=day)).prompt()
            for step in range(300):
                chat.reply(30_000 + 1_000 * step, bash(), write=1_000, output=400)
        shown = in_terminal(box)
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(shown.rstrip()))
    picture = console.export_svg(title="zenify doctor", theme=MONOKAI, unique_id="doctor")
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    PICTURE.write_text(re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", picture, flags=re.DOTALL), encoding="utf-8")


def in_terminal(box):
    """What the command writes to a pseudo-terminal."""
    ours, theirs = pty.openpty()
    env = {**box.env, "TERM": "xterm-256color", "COLUMNS": str(COLUMNS)}
    env["PATH"] = os.pathsep.join([os.path.dirname(ZENIFY), env["PATH"]])  # or a remedy names this machine's path
    shown = b""
    with subprocess.Popen([ZENIFY, "doctor"], cwd=box.workspace, env=env, stdout=theirs), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 65_536):  # Linux ends it with an error
            shown += chunk
    return shown.decode().replace("\r\n", "\n")


if __name__ == "__main__":
    main()
