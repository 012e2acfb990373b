"""The options that install and uninstall share."""

import click

from zenify.core.host import paths

scope = click.option(
    "--scope",
    type=click.Choice(paths.SCOPES),
    default="user",
    show_default=True,
    help="Your own settings, this folder's shared ones, or your own for this folder.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Show the diff, and change nothing.")
