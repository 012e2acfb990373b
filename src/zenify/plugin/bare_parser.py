"""Reads the command line of a `portable` command on a bare Python. Tests compare its results with click's.

`argparse` would read some lines otherwise than click does, such as `peek --find -x` and `recall --force`.
"""

import inspect
from collections import defaultdict

from zenify.cli.boundary import MisuseError
from zenify.cli.portable import PortableArgument, PortableCommand, PortableOption

HELP_OPTIONS = ("-h", "--help")


def run(command: PortableCommand, words: list[str]) -> int | None:
    try:
        given, positional = _split(command, list(words))
        if given.keys() & HELP_OPTIONS:
            print(_help(command))
            return None
        values = {option.parameter: _value(option, given[option.spelling]) for option in command.options}
        values[command.argument.name] = _argument(command.argument, positional)
        return command.function(**values)
    except MisuseError as error:
        raise MisuseError(f"{error} See `zenify {command.name} --help`.") from error


def _split(command: PortableCommand, words: list[str]) -> tuple[defaultdict[str, list[str]], list[str]]:
    """The values that each option was given, by its spelling, and the other words."""
    options = {option.spelling: option for option in command.options}
    given: defaultdict[str, list[str]] = defaultdict(list)
    positional = []
    while words and (word := words.pop(0)) != "--":
        spelling = word.partition("=")[0]
        if word in HELP_OPTIONS:
            given[word].append("")
        elif spelling in options:
            given[spelling].append(_take_value(options[spelling], word, words))
        elif _is_option(word) and not command.takes_unknown_options:
            raise MisuseError(f"No such option '{spelling}'.")
        else:
            positional.append(word)
    return given, positional + words


def _take_value(option: PortableOption, word: str, following: list[str]) -> str:
    _, equals, value = word.partition("=")
    if equals and not option.metavar:
        raise MisuseError(f"Option '{option.spelling}' does not take a value.")
    if equals or not option.metavar:
        return value
    if option.value_is_optional and (not following or _is_option(following[0])):
        return ""
    if not following:
        raise MisuseError(f"Option '{option.spelling}' requires an argument.")
    return following.pop(0)


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _argument(argument: PortableArgument, words: list[str]) -> object:
    if argument.many and not words:
        raise MisuseError(f"Missing argument '{argument.shown}'.")
    if argument.many:
        return tuple(words)
    if extra := words[1:]:
        raise MisuseError(f"Got unexpected extra argument{'s' if extra[1:] else ''} ({' '.join(extra)})")
    return words[0] if words else None


def _value(option: PortableOption, given: list[str]) -> object:
    if not option.metavar:
        return bool(given)
    if option.multiple:
        return tuple(given)
    if not given:
        return option.default
    try:
        if option.least is not None:
            return _number(given[-1], option.least, option.most)
        return option.parse(given[-1]) if option.parse else given[-1]
    except ValueError as error:
        raise MisuseError(f"Invalid value for '{option.spelling}': {error}") from error


def _number(given: str, least: int, most: int | None) -> int:
    try:
        number = int(given)
    except ValueError:
        raise ValueError(f"{given!r} is not a valid integer.") from None
    if number < least or (most is not None and number > most):
        allowed = f"x>={least}" if most is None else f"{least}<=x<={most}"
        raise ValueError(f"{number} is not in the range {allowed}.")
    return number


def _help(command: PortableCommand) -> str:
    about = (inspect.getdoc(command.function) or "").replace("\b\n", "")
    options = "\n".join(f"  {f'{option.spelling} {option.metavar}':<30} {option.help}" for option in command.options)
    return f"Usage: zenify {command.name} [OPTIONS] {command.argument.shown}\n\n{about}\n\nOptions:\n{options}"
