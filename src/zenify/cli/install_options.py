"""The options and words that install, uninstall and auto share."""

import click

from zenify.auto import switch
from zenify.host import paths

scope = click.option(
    "--scope",
    type=click.Choice(paths.SCOPES),
    default="user",
    show_default=True,
    help="Your own settings, this folder's shared ones, or your own for this folder.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")


budget = click.option(
    "--budget",
    type=switch.parse_budget,
    metavar="TOKENS|auto",
    help="The context size at which auto restarts, or `auto` for the cheapest in each session.  "
    "[default: the one that is set, or auto]",
)


def failed(step: str, error: OSError) -> str:
    return f"Could not {step} ({error.filename}: {error.strerror}); put that right, and run this again."


def failed_skills(verb: str, errors: dict[str, OSError]) -> str:
    return failed(f"{verb} /{', /'.join(errors)}", next(iter(errors.values())))
