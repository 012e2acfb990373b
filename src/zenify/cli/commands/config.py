import json
import os

import click

from zenify.cli import output
from zenify.core import config, config_keys, folders
from zenify.core.errors import ZenifyError
from zenify.core.prices import Prices
from zenify.install import config_edit


@click.group("config", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@output.json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Print each setting's value and where it came from, or change one.

    \b
    Example:
      ZENIFY_METER_CONTEXT_TOKENS=200000 zenify config
    """
    if not context.invoked_subcommand:
        _show(as_json)
    elif as_json:
        raise click.UsageError(f"--json does not apply to {context.invoked_subcommand}.")


@command.command("set", context_settings={"ignore_unknown_options": True})  # so that -5 is a value
@click.argument("key")
@click.argument("value", nargs=-1, required=True)
def set_key(key: str, value: tuple[str, ...]) -> None:
    """Set KEY in your own file, keeping its comments. A list takes several values, or commas.

    \b
    Example:
      zenify config set meter.context_tokens 200000
      zenify config set prices.claude-opus-5-6.output 20
    """
    old = config_edit.put(key, new := config_edit.parse_value(key, list(value)))
    was = "" if old is None or _shown(old) == _shown(new) else f" (was {_shown(old)})"
    output.say(f"{key} = {_shown(new)}{was} in {folders.config_file()}")
    _say_what_is_in_force(key)


@command.command("unset")
@click.argument("key")
def unset_key(key: str) -> None:
    """Remove KEY from your own file, so that its default applies.

    \b
    Example:
      zenify config unset meter.context_tokens
    """
    old = config_edit.put(key, None)
    done = f"{key} is not set in" if old is None else f"Removed {key} = {_shown(old)} from"
    default = f"; the default is {_shown(config_keys.DEFAULTS[key])}" if key in config_keys.DEFAULTS else ""
    output.say(f"{done} {folders.config_file()}{default}")
    _say_what_is_in_force(key)


def _say_what_is_in_force(key: str) -> None:
    resolved = config.load(os.getcwd())
    if (source := resolved.sources.get(key, "default")) not in ("default", folders.config_file()):
        output.say(f"Here it is {_shown(resolved.values[key])}, because {source} overrides your file.")
    model = config_edit.priced_model(key)
    if model in resolved.prices and Prices(resolved).rates(model) is None:
        missing = [field for field in config_keys.PRICE_FIELDS if field not in resolved.prices[model]]
        output.say(f"{model} has no price until it also has {', '.join(missing)}.")


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _show(as_json: bool) -> None:
    resolved = config.load(os.getcwd())
    rows = [(key, value, resolved.sources[key]) for key, value in resolved.values.items()]
    for model, rates in resolved.prices.items():
        rows += [(f"prices.{model}.{name}", rate, folders.config_file()) for name, rate in rates.items()]
    if as_json:
        values = {key: {"value": value, "source": source} for key, value, source in rows}
        output.print_json({"file": folders.config_file(), "values": values, "problems": resolved.problems})
    else:
        cells = ((key, _shown(value), source) for key, value, source in rows)
        output.print_table(("key", "value", "from"), cells)
        output.say(f"\nYour own file is {folders.config_file()}")
    if resolved.problems:
        raise ZenifyError("; ".join(resolved.problems))
