import json
import os

import click

from zenify.cli import output
from zenify.core import config, folders
from zenify.core.errors import ZenifyError


@click.command("config")
@output.json_option
def command(as_json: bool) -> None:
    """Print each setting's value and where it came from.

    \b
    Example:
      ZENIFY_METER_CONTEXT_TOKENS=200000 zenify config
    """
    resolved = config.load(os.getcwd())
    rows = [(key, value, resolved.sources[key]) for key, value in resolved.values.items()]
    for model, rates in resolved.prices.items():
        rows += [(f"prices.{model}.{name}", rate, folders.config_file()) for name, rate in rates.items()]
    if as_json:
        values = {key: {"value": value, "source": source} for key, value, source in rows}
        output.print_json({"file": folders.config_file(), "values": values, "problems": resolved.problems})
    else:
        cells = ((key, json.dumps(value, ensure_ascii=False), source) for key, value, source in rows)
        output.print_table(("key", "value", "from"), cells)
        output.say(f"\nYour own file is {folders.config_file()}")
    if resolved.problems:
        raise ZenifyError("; ".join(resolved.problems))
