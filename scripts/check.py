"""Run lint, types, the import rules and every test, in a private environment.

`--quick` leaves out the tests that need Claude Code, an installer, a browser or PowerShell.
Other arguments go to pytest.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
INSTALLED = ENVIRONMENT / "installed.txt"
LINKS = ROOT / "build"
SOURCES = ("src/zenify", "hooks", "statusline", "doctor")
QUICK = ("-m", "not (host or installer or browser or powershell)")
MOD = sorted(f"src/zenify/mod/{path.name}" for path in (ROOT / "src/zenify/mod").glob("*.js"))
MOD_TESTS = "tests/mod/machine.test.js"
MOD_CHECKS = (
    f"--package=oxlint@1 -- oxlint --deny-warnings {MOD_TESTS}",
    "--package=typescript@5 -- tsc --noEmit --allowJs --checkJs --strict --target es2023 --module es2022",
)


def run(program: str, *arguments: str) -> bool:
    print("$", program, *arguments, flush=True)
    return subprocess.run([str(PROGRAMS / program), *arguments], cwd=ROOT).returncode == 0


def check_mod() -> bool:
    """The JavaScript's lint, and the types in its JSDoc. pytest runs its tests."""
    if not (npm := shutil.which("npm")):
        print("npm is not installed, so the mod was not checked")
        return not os.environ.get("CI")
    return all(run(npm, "exec", "--yes", *check.split(), *MOD) for check in MOD_CHECKS)


def what_to_install() -> str:
    """A strict editable install is a tree of links, so only a new or removed file or a new need outdates it."""
    files = [path for folder in SOURCES for path in (ROOT / folder).rglob("*.*") if "__pycache__" not in path.parts]
    return "\n".join([(ROOT / "pyproject.toml").read_text(encoding="utf-8"), *sorted(map(str, files))])


def install() -> bool:
    if not (PROGRAMS / "pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    wanted = what_to_install()
    if LINKS.exists() and INSTALLED.exists() and INSTALLED.read_text(encoding="utf-8") == wanted:
        return True
    INSTALLED.unlink(missing_ok=True)
    if not run("python", "-m", "pip", "install", "-q", "-e", ".[dev]", "--config-settings", "editable_mode=strict"):
        return False
    INSTALLED.write_text(wanted, encoding="utf-8")
    return True


def main() -> int:
    if not install():
        return 1
    arguments = [argument for argument in sys.argv[1:] if argument != "--quick"]
    selection = QUICK if "--quick" in sys.argv else ()
    results = [
        # As in a user's install. Otherwise the first hook to need a module would compile it within its time limit.
        run("python", "-m", "compileall", "-q", LINKS.name),
        run("ruff", "check", "."),
        run("ruff", "format", "--check", "."),
        run("mypy"),
        run("lint-imports"),
        check_mod(),
        run("pytest", "-q", "-n", "auto", "--dist", "worksteal", *selection, *arguments),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
