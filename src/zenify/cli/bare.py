"""The commands that also run on a bare Python. Each has `declare(parser)`, and a `command` for its values."""

import argparse
import importlib
import inspect
from collections.abc import Callable
from typing import NoReturn

from zenify.cli import output
from zenify.cli.boundary import MisuseError

NAMES = ("where", "digest", "recall", "peek")


class BareParser(argparse.ArgumentParser):
    def __init__(self, name: str) -> None:
        module = importlib.import_module(f"zenify.cli.commands.{name}")
        self.command: Callable[..., None] = module.command
        about, layout = inspect.getdoc(self.command), argparse.RawDescriptionHelpFormatter
        super().__init__(f"zenify {name}", description=about, formatter_class=layout, allow_abbrev=False)
        module.declare(self)

    def error(self, message: str) -> NoReturn:
        raise MisuseError(f"{message.rstrip('.')}. See `{self.prog} --help`.")

    def _parse_optional(self, word: str):  # type: ignore[no-untyped-def]
        """Only a declared option is one, since people search for flags: `recall --force`, `peek --find -x`."""
        is_searching = any(action.metavar == "TERMS" for action in self._actions)
        is_declared = word.partition("=")[0] in self._option_string_actions
        return super()._parse_optional(word) if is_declared or not is_searching else None


def takes(arguments: list[str]) -> bool:
    return "".join(arguments[:1]) in NAMES


def run(arguments: list[str]) -> None:
    parser = BareParser(arguments[0])
    try:
        values = parser.parse_intermixed_args(arguments[1:])
    except SystemExit:  # it has printed the help
        return
    try:
        parser.command(**vars(values))
    except MisuseError as error:
        parser.error(str(error))


def number(least: int, most: int = 10**9) -> Callable[[str], int]:
    def parse(word: str) -> int:
        if not (word.isdecimal() and len(word) < 12 and least <= int(word) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least:,} to {most:,}")
        return int(word)

    return parse


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", dest="as_json", action="store_true", help=output.JSON_HELP)
