"""The options and words that install, uninstall and auto share."""

import re

import click

from zenify.core import policy
from zenify.core.host import paths

scope = click.option(
    "--scope",
    type=click.Choice(paths.SCOPES),
    default="user",
    show_default=True,
    help="Your own settings, this folder's shared ones, or your own for this folder.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")


def _tokens(given: str) -> int:
    found = re.fullmatch(r"(\d{1,12})(k?)", re.sub("[,_]", "", given.strip().lower()))
    if not found:
        raise ValueError(f"{given!r} is not a number of tokens, such as 120000 or 120k.")
    return int(found[1]) * (1000 if found[2] else 1)


budget = click.option(
    "--budget",
    type=_tokens,
    metavar="TOKENS",
    help=f"The context size at which auto restarts.  [default: the one that is set, or {policy.AUTO_BUDGET_TOKENS}]",
)


def failed_skills(verb: str, failed: dict[str, OSError]) -> str:
    error = next(iter(failed.values()))
    names = ", ".join(f"/{name}" for name in failed)
    return f"Could not {verb} {names} ({error.filename}: {error.strerror}); put that right, and run this again."
