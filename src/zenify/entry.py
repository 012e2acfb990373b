"""The `zenify` command. Hooks and the statusline are dispatched here, before the CLI library loads."""

import os
import sys


def main() -> None:
    serve_if_for_host()
    from zenify.cli import dispatch

    sys.exit(dispatch.run(sys.argv[1:]))


def main_under_plugin() -> None:
    """The plugin runs on the system's Python, and has its packages only once a command needs them."""
    import gc

    from zenify.core import plugin_home

    gc.disable()  # a hook lives for milliseconds
    if sys.argv[0].endswith("start.py"):  # it is the launcher's path when the launcher started this process
        try:
            plugin_home.point_launcher_here()
        except OSError:  # the sandbox forbids the write, and the next hook makes it
            pass
    serve_if_for_host()
    gc.enable()
    from zenify.cli import dispatch

    sys.exit(dispatch.run_under_plugin(sys.argv[1:]))


def serve_if_for_host() -> None:
    """Run a hook or the statusline and exit, if the arguments ask for one. For any other command, return."""
    if sys.getfilesystemencoding() != "utf-8":  # the host names files in UTF-8, whatever the locale
        os.environ.setdefault("PYTHONIOENCODING", sys.getfilesystemencoding())  # keep the terminal's own encoding
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    arguments = sys.argv[1:]
    for_host = arguments[:1] == ["hook"] or arguments[:2] == ["observe", "statusline"]
    if for_host and "--help" not in arguments and "-h" not in arguments:
        serve_host(arguments)
        # Output is unbuffered and files are closed. Leaving now skips the interpreter's clean-up, a tenth of the
        # run, and abandons any parser thread that overran its time.
        os._exit(0)


def serve_host(arguments: list[str]) -> None:
    """The hooks' error boundary: whatever goes wrong is logged, and the tool runs."""
    try:
        if arguments[0] == "hook":
            from zenify.hooks import run_hook

            run_hook(arguments[1] if arguments[1:] else "")
        else:
            from zenify.statusline import run_statusline

            run_statusline(arguments[2:])
    except BaseException as error:
        from zenify.core import error_log

        error_log.record(" ".join(arguments[:2]), error)
