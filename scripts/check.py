"""Run lint, types, the import rules and every test, in a private environment. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
RELAY = "src/zenify/handoff/register.js"
RELAY_CHECKS = (
    "--package=oxlint@1 -- oxlint --deny-warnings",
    "--package=typescript@5 -- tsc --noEmit --allowJs --checkJs --strict --target es2023 --module es2022",
)


def run(program: str, *arguments: str) -> bool:
    print("$", program, *arguments, flush=True)
    return subprocess.run([str(PROGRAMS / program), *arguments], cwd=ROOT).returncode == 0


def check_relay() -> bool:
    """The one JavaScript file: its lint, and the types in its JSDoc."""
    if not (npm := shutil.which("npm")):
        print(f"npm is not installed, so {RELAY} was not checked")
        return not os.environ.get("CI")
    return all(run(npm, "exec", "--yes", *check.split(), RELAY) for check in RELAY_CHECKS)


def main() -> int:
    if not (PROGRAMS / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # A strict editable install is a tree of links, which sees a new file only when it is made again.
    if not run("python", "-m", "pip", "install", "-q", "-e", ".[dev]", "--config-settings", "editable_mode=strict"):
        return 1
    results = [
        run("ruff", "check", "."),
        run("ruff", "format", "--check", "."),
        run("mypy"),
        run("lint-imports"),
        check_relay(),
        run("pytest", "-q", "-n", "auto", *sys.argv[1:]),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
