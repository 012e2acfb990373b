"""The command group."""

import importlib
import pkgutil
import sys

import click

from zenify import __version__
from zenify.cli import bare, boundary, commands

GROUPS = {  # by what a person wants; a test fails until a new command is here
    "Set up": ("install", "doctor", "config", "uninstall"),
    "Stay small": ("auto", "tune", "peek", "recall", "digest", "where"),
    "See where it went": ("why", "cost", "context", "replay", "gain", "dashboard"),
    "For the hooks": ("hook", "observe"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        if cmd_name in bare.NAMES:
            return _listed(cmd_name)
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command has its whole first sentence, which click would cut at the edge of the screen."""
        width = max(map(len, self.list_commands(ctx)))
        for heading, names in GROUPS.items():
            found = [(name.ljust(width), self.get_command(ctx, name)) for name in names]
            with formatter.section(heading):
                formatter.write_dl(
                    [(name, command.get_short_help_str(sys.maxsize)) for name, command in found if command]
                )


def _listed(name: str) -> click.Command:
    """A bare command as the help lists it and the shell completes it. `dispatch` runs it without click."""
    parser = bare.BareParser(name)
    flags = [action for action in parser._actions if action.option_strings and action.dest != "help"]
    options = [click.Option(flag.option_strings, is_flag=flag.nargs == 0, help=flag.help) for flag in flags]
    return click.Command(name, params=[*options, click.Argument(["file"], type=click.Path())], help=parser.description)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, "--version", message="zenify %(version)s")
def zenify() -> None:
    """Keep Claude Code's context small, and see where it went.

    \b
    Example:
      zenify install && zenify doctor
    """


def run(arguments: list[str]) -> int:
    try:
        return int(zenify.main(arguments or ["--help"], prog_name="zenify", standalone_mode=False) or 0)
    except click.Abort:
        return boundary.INTERRUPTED
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "zenify"
        raise boundary.MisuseError(f"{error.format_message()} See `{command} --help`.") from error
