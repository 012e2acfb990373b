"""Run scripts/windows_trial.py on Windows Python under Wine: `python3 scripts/under_wine.py [FOLDER]`.

It needs Linux with `wine` and `micromamba`. FOLDER keeps the 1.7 GB of set-up for the next run.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = "3.11"  # later ones crash on the stubs of Wine 8
WINDOWS_ONLY = ["colorama"]  # pip judges a dependency's markers by the system that it runs on
TRIAL_SECONDS = 1800


class Wine:
    """A Windows of its own in `folder`, which sees none of the user's environment."""

    def __init__(self, folder: Path) -> None:
        self.log, self.drive = folder / "wine.log", folder / "prefix/drive_c"
        (folder / "home").mkdir(parents=True, exist_ok=True)
        self.environment = {
            "HOME": str(folder / "home"),
            "PATH": f"{Path(shutil.which('wine') or '').parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "USER": "someone",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": r"C:\wheels",
        }

    def run(self, *argv: str) -> int:
        """Output goes to a file, since Wine's services would hold a pipe open."""
        with self.log.open("wb") as log:
            options = {"env": self.environment, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.run(argv, timeout=TRIAL_SECONDS, **options).returncode

    def run_python(self, script: str) -> int:
        """Python needs pipes here, so the services are started first and kept running."""
        self.run("wineserver", "-p")
        self.run("wine", "cmd", "/c", "exit")
        argv = ["wine", r"C:\Python\python.exe", script]
        done = subprocess.run(argv, env=self.environment, input=b"", capture_output=True, timeout=TRIAL_SECONDS)
        print((done.stdout + done.stderr).decode(errors="replace"), end="")
        return done.returncode


def set_up(wine: Wine) -> None:
    python = wine.drive / "Python"
    if not (python / "python.exe").exists():
        if wine.run("wine", "wineboot", "-i") or wine.run("wine", "winecfg", "-v", "win10"):
            sys.exit(f"Wine did not start; see {wine.log}")
        create = ["micromamba", "create", "-qy", "-p", str(python), "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, f"python={PYTHON}"], check=True)
    for name in ("lib", "bin"):  # Linux's leftovers, and the first collides with Lib
        shutil.rmtree(python / name, ignore_errors=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needs = [*project["project"]["dependencies"], *project["build-system"]["requires"], *WINDOWS_ONLY]
    download = ["download", "-q", "--platform", "win_amd64", "--python-version", PYTHON, "--only-binary=:all:"]
    subprocess.run([sys.executable, "-P", "-m", "pip", *download, "-d", str(wine.drive / "wheels"), *needs], check=True)
    shutil.rmtree(wine.drive / "clone", ignore_errors=True)
    skipped = shutil.ignore_patterns(".git", ".venv", ".*_cache", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, wine.drive / "clone", ignore=skipped)


def try_in(folder: Path) -> int:
    wine = Wine(folder)
    try:
        set_up(wine)
        return wine.run_python(r"C:\clone\scripts\windows_trial.py")
    finally:
        wine.run("wineserver", "-k")  # of this folder alone


def main() -> int:
    if missing := [name for name in ("wine", "micromamba") if not shutil.which(name)]:
        sys.exit(f"This needs {' and '.join(missing)} on PATH")
    if sys.argv[1:]:
        return try_in(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return try_in(Path(scratch))


if __name__ == "__main__":
    sys.exit(main())
