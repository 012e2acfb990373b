"""Ask git, when there is one."""

import subprocess

from zenify.core import programs

TIMEOUT_SECONDS = 5


def ask(folder: str, *arguments: str, seconds: float = TIMEOUT_SECONDS) -> str | None:
    """Run git, and return its output. The result is None without git, a repository or an answer in time.

    The flags keep git from writing anything, and from running a file monitor that the repository names.
    """
    if not (git := programs.find("git")):
        return None
    command = [git, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=seconds, check=True)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="surrogateescape").removesuffix("\n")
