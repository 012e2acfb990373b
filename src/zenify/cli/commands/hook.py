"""Only the help and the completion come from here: `zenify.entry` runs a hook before the CLI loads."""

import click

from zenify.core.hook_table import HOOKS
from zenify.hooks import run_hook

LISTING = "\n".join(f"  {name:<11} {hook.purpose}" for name, hook in HOOKS.items())
HELP = f"""Run a hook on the event in standard input, as Claude Code does.

\b
It always exits 0. The hooks:
{LISTING}

\b
Example:
  zenify hook read-guard < event.json
"""

command = click.Command(
    "hook", help=HELP, callback=run_hook, params=[click.Argument(["name"], type=click.Choice(HOOKS))]
)
