"""Makes a click command of one that is declared with `portable`."""

from typing import Any

import click

from zenify.cli.boundary import MisuseError
from zenify.cli.portable import PortableArgument, PortableCommand, PortableOption


def command(declared: PortableCommand) -> click.Command:
    def run(**values: object) -> int | None:
        try:
            return declared.function(**values)
        except MisuseError as error:
            raise click.UsageError(str(error)) from error

    return click.Command(
        declared.name,
        {"ignore_unknown_options": declared.takes_unknown_options},
        callback=run,
        params=[_argument(declared.argument), *map(_option, declared.options)],
        help=declared.function.__doc__,
    )


def _argument(declared: PortableArgument) -> click.Argument:
    return click.Argument(
        [declared.name],
        required=declared.many,
        nargs=-1 if declared.many else 1,
        metavar=declared.shown,
        type=click.Path(readable=False) if declared.is_path else None,
    )


def _option(declared: PortableOption) -> click.Option:
    def parsed(_context: click.Context, _parameter: click.Parameter, value: Any) -> object:
        try:
            return declared.parse(value) if declared.parse and value is not None else value
        except ValueError as error:
            raise click.BadParameter(str(error)) from error

    names = [declared.spelling, declared.parameter]
    if not declared.metavar:
        return click.Option(names, is_flag=True, help=declared.help)
    extras: dict[str, Any] = {"is_flag": False, "flag_value": ""} if declared.value_is_optional else {}
    if declared.default is not None:
        extras |= {"default": declared.default, "show_default": declared.show_default}
    return click.Option(
        names,
        type=None if declared.least is None else click.IntRange(declared.least, declared.most),
        callback=parsed,
        multiple=declared.multiple,
        metavar=declared.metavar,
        help=declared.help,
        **extras,
    )
