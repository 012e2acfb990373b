"""The command group, and the one place where a command's error becomes a line and an exit code."""

import importlib
import io
import os
import pkgutil
import sys

import click

from zenify import __version__
from zenify.cli import commands
from zenify.core import text
from zenify.core.errors import ZenifyError

FAILED, MISUSED, INTERRUPTED = 1, 2, 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, "--version", message="zenify %(version)s")
def zenify() -> None:
    """Keep Claude Code's context small, and see where it went.

    \b
    Example:
      zenify install && zenify doctor
    """


def run(arguments: list[str]) -> int:
    """Run a command. It returns its exit code, or None for 0."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = zenify.main(arguments or ["--help"], prog_name="zenify", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains again
        return FAILED
    except click.Abort:
        return INTERRUPTED
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "zenify"
        return _complain(f"{error.format_message()} See `{command} --help`.", MISUSED)
    except ZenifyError as error:
        return _complain(str(error))
    except OSError as error:
        return _complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    return int(code or 0)


def _complain(message: str, code: int = FAILED) -> int:
    print(f"zenify: {text.printable(message)}", file=sys.stderr)
    return code
