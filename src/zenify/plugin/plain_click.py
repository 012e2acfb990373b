"""As much of click as `where`, `digest`, `recall` and `peek` use, so that their one definition runs on a bare Python.

A keyword that is not known here is a TypeError, and tests compare each command's results with click's own.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]
echo = print


class Abort(Exception):
    pass


class UsageError(Exception):
    ctx: Context | None = None

    def format_message(self) -> str:
        return str(self)


class BadParameter(UsageError):
    pass


@dataclass
class Context:
    command_path: str


@dataclass
class IntRange:
    min: int
    max: int | None = None

    def __call__(self, given: str) -> int:
        try:
            number = int(given)
        except ValueError:
            raise BadParameter(f"{given!r} is not a valid integer.") from None
        if number < self.min or (self.max is not None and number > self.max):
            allowed = f"x>={self.min}" if self.max is None else f"{self.min}<=x<={self.max}"
            raise BadParameter(f"{number} is not in the range {allowed}.")
        return number


def Path(*, readable: bool) -> Function:
    return str


@dataclass
class Parameter:
    spelling: str  # an argument's name, or `--option`
    name: str = ""
    type: Function = str
    default: object = None
    callback: Function | None = None
    required: bool = False
    nargs: int = 1
    multiple: bool = False
    is_flag: bool = False
    flag_value: str | None = None  # for an option whose value may be left out
    metavar: str = ""
    help: str = ""
    show_default: bool = False

    def __call__(self, function: Function) -> Function:
        vars(function).setdefault("parameters", []).insert(0, self)
        return function

    def value(self, given: list[str]) -> object:
        if self.required and not given:
            raise UsageError(f"Missing argument '{self.metavar or self.spelling.upper()}'.")
        if self.is_flag:
            return bool(given)
        try:
            if self.multiple or self.nargs < 0:
                value: object = tuple(map(self.type, given))
            else:
                value = self.type(given[-1]) if given else self.default
            return self.callback(None, self, value) if self.callback else value
        except BadParameter as error:
            raise UsageError(f"Invalid value for '{self.spelling}': {error}") from None


argument = option = Parameter


class Command:
    def __init__(self, function: Function, ignore_unknown_options: bool = False) -> None:
        self.function, self.ignores_unknown = function, ignore_unknown_options
        self.parameters: list[Parameter] = vars(function)["parameters"]
        self.options = {one.spelling: one for one in self.parameters if one.spelling.startswith("-")}
        self.arguments = [one for one in self.parameters if one.spelling not in self.options]

    def main(self, words: list[str], path: str) -> object:
        given = list(self._parse(words))
        if ("--help", "") in given:
            return print("\n".join(self._help(path)))
        values = {}
        for one in self.parameters:
            own = [value for spelling, value in given if spelling == one.spelling]
            values[one.name or one.spelling.lstrip("-").replace("-", "_")] = one.value(own)
        return self.function(**values)

    def _parse(self, words: list[str]) -> Iterator[tuple[str, str]]:
        """Each parameter's spelling with a value that it was given."""
        waiting, options_ended = list(self.arguments), False
        while words:
            word = words.pop(0)
            if word == "--" and not options_ended:
                options_ended = True
            elif word in ("-h", "--help") and not options_ended:
                yield "--help", ""
            elif self._takes_as_option(word) and not options_ended:
                yield self._option(word, words)
            elif waiting:
                yield (waiting[0] if waiting[0].nargs < 0 else waiting.pop(0)).spelling, word
            else:
                raise UsageError(f"Got unexpected extra argument ({word})")

    def _takes_as_option(self, word: str) -> bool:
        return word.partition("=")[0] in self.options if self.ignores_unknown else _is_option(word)

    def _option(self, word: str, following: list[str]) -> tuple[str, str]:
        spelling, has_value, value = word.partition("=")
        if not (found := self.options.get(spelling)):
            raise UsageError(f"No such option '{spelling}'.")
        if found.is_flag and has_value:
            raise UsageError(f"Option '{spelling}' does not take a value.")
        if found.is_flag or has_value:
            return spelling, value
        if found.flag_value is not None and (not following or _is_option(following[0])):
            return spelling, found.flag_value
        if not following:
            raise UsageError(f"Option '{spelling}' requires an argument.")
        return spelling, following.pop(0)

    def _help(self, path: str) -> Iterator[str]:
        yield " ".join([f"Usage: {path} [OPTIONS]", *(one.metavar or one.spelling.upper() for one in self.arguments)])
        yield "\n" + (inspect.getdoc(self.function) or "").replace("\b\n", "") + "\n\nOptions:"
        yield from (f"  {f'{one.spelling} {one.metavar}':<30} {one.help}" for one in self.options.values())


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


class Group:
    get_command: Callable[[None, str], Command]

    def main(self, words: list[str], prog_name: str, standalone_mode: bool) -> object:
        path = f"{prog_name} {words[0]}"
        try:
            return self.get_command(None, words[0]).main(words[1:], path)
        except UsageError as error:
            error.ctx = Context(path)
            raise
        except KeyboardInterrupt:
            raise Abort from None


def command(name: str, context_settings: dict[str, bool] | None = None) -> Function:
    return lambda function: Command(function, **(context_settings or {}))


def group(cls: type[Group], context_settings: object) -> Function:
    return lambda function: cls()


def version_option(version: str, spelling: str, message: str) -> Function:
    return lambda function: function
