"""How a command is declared when it has to run without click too, as under the plugin before its packages arrive.

`click_adapter` makes a click command of the declaration, and `plugin.bare_parser` runs it on a bare Python.
"""

from collections.abc import Callable
from typing import NamedTuple


class PortableArgument(NamedTuple):
    """It takes one word, which may be left out, or with `many` one word or more."""

    name: str
    metavar: str = ""
    many: bool = False
    is_path: bool = False  # the shell then completes file names for it

    @property
    def shown(self) -> str:
        return self.metavar or (f"{self.name.upper()}..." if self.many else f"[{self.name.upper()}]")


class PortableOption(NamedTuple):
    """It is a flag unless it has a `metavar`, and then it takes a value."""

    spelling: str
    help: str
    metavar: str = ""
    name: str = ""  # the function's parameter, where that is not named as the option is
    default: int | None = None
    show_default: bool = False
    least: int | None = None  # with this, the value is a whole number
    most: int | None = None
    parse: Callable[[str], object] | None = None  # it raises a ValueError that says what to give
    multiple: bool = False
    value_is_optional: bool = False  # the option alone gives an empty string

    @property
    def parameter(self) -> str:
        return self.name or self.spelling.removeprefix("--").replace("-", "_")


class PortableCommand(NamedTuple):
    name: str
    function: Callable[..., int | None]  # its docstring is the help
    argument: PortableArgument
    options: tuple[PortableOption, ...]
    takes_unknown_options: bool  # if so, they are words of its argument


JSON_OPTION = PortableOption("--json", "Print one JSON object.", name="as_json")


def command(
    name: str, argument: PortableArgument, *options: PortableOption, takes_unknown_options: bool = False
) -> Callable[[Callable[..., int | None]], PortableCommand]:
    return lambda function: PortableCommand(name, function, argument, options, takes_unknown_options)
