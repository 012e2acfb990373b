import errno
import json
import os
import re
import subprocess

import click
import pytest

from tests.support import history, machine
from tests.support.client import Client
from tests.support.sandbox import SESSION, ZENIFY
from zenify import __version__
from zenify.cli import app, boundary


def every_command(group=app.zenify, path=()):
    yield path
    if isinstance(group, click.Group):
        for name in group.list_commands(None):
            yield from every_command(group.get_command(None, name), (*path, name))


@pytest.mark.parametrize("path", list(every_command()), ids=" ".join)
def test_help_has_an_example(box, path):
    example = box.zenify(*path, "--help").stdout.partition("Example")[2]
    assert " ".join(("zenify", *path)) in example


def flags_of(path):
    command = app.zenify
    for name in path:
        command = command.get_command(None, name)
    return {flag for option in command.params if isinstance(option, click.Option) for flag in option.opts}


def documented_flags():
    """By command, from the reference's table of them."""
    reference = (machine.ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    table = reference.partition("\n## Commands\n")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| `([a-z]+(?: [a-z]+)?)[^`]*` \| (.*) \|$", table)
    return {tuple(command.split()): set(re.findall(r"`(--?[a-z][a-z-]*)", flags)) for command, flags in rows}


@pytest.mark.parametrize("path", list(every_command())[1:], ids=" ".join)
def test_the_reference_lists_each_flag_of_a_command_and_no_other(path):
    assert documented_flags().get(path, set()) == flags_of(path)


def test_help_groups_every_command_and_cuts_no_description(box):
    shown = box.zenify("--help", env={"COLUMNS": "50"}).stdout
    listed = re.findall(r"(?m)^  ([a-z]+)  ", shown)
    assert (sorted(listed), listed[-2:]) == (app.zenify.list_commands(None), ["hook", "observe"])
    assert re.findall(r"(?m)^(\w.*):$", shown)[1:4] == ["Set up", "Stay small", "See where it went"]
    assert "..." not in shown.partition("Set up")[2]


def test_version(box):
    assert box.zenify("--version").stdout == f"zenify {__version__}\n"


@pytest.mark.parametrize("arguments", [["nope"], ["install", "--scope", "x"], ["observe"], ["where", "a", "b"]])
def test_misuse_is_one_line_and_exit_2(box, arguments):
    (line,) = box.zenify(*arguments, code=2).stderr.splitlines()
    assert line.endswith("--help`.")


@pytest.mark.parametrize(("words", "expected"), [("zenify whe", "where"), ("zenify install --scope l", "local")])
def test_shell_completion(box, words, expected):
    assert "complete" in box.zenify(env={"_ZENIFY_COMPLETE": "zsh_source"}).stdout
    env = {"_ZENIFY_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert box.zenify(env=env).stdout == f"plain,{expected}\n"


REPORTS = [["config"], ["config", "--json"], ["observe", "report"], ["where"], ["doctor", "sessions"], ["install"]]


@pytest.mark.parametrize("arguments", REPORTS, ids=" ".join)
def test_a_closed_pipe_is_quiet(box, arguments):
    box.meter()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([ZENIFY, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize("arguments", REPORTS, ids=" ".join)
def test_piped_output_has_no_colour_and_survives_an_ascii_locale(box, arguments):
    folder = box.write("проект/a", "").parent
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TERM": "xterm-256color"}
    box.meter(cwd=str(folder))
    shown = box.zenify(*arguments, env=env, cwd=folder).stdout
    assert shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("arguments", [*REPORTS, ["--help"], ["peek", __file__, "--budget", "99"]], ids=" ".join)
@pytest.mark.parametrize(("redirection", "said"), [(">&-", "standard output is closed"), (">/dev/full", "No space")])
def test_a_closed_or_full_standard_output_is_one_line(box, arguments, redirection, said):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    box.meter()
    done = box.run("sh", "-c", f'"$0" "$@" {redirection}', ZENIFY, *arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, said in line) == (1, True)


def test_without_a_standard_error_the_exit_code_still_tells(box):
    done = box.run("sh", "-c", '"$0" nope 2>&-', ZENIFY)
    assert (done.returncode, done.stdout) == (2, "")


def test_a_pipe_closed_as_windows_reports_it_is_quiet(monkeypatch, capsys):
    def refuse(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(app.zenify, "main", refuse)
    monkeypatch.setattr("sys.platform", "win32")
    assert (boundary.run(lambda: app.run(["config"])), capsys.readouterr().err) == (1, "")


def test_piped_output_is_utf8_under_any_code_page(box):
    env = {"PYTHONIOENCODING": "cp1252", "ZENIFY_WORKSPACE_REPOS": "é模"}
    assert '["é模"]' in box.zenify("config", env=env).stdout


@pytest.mark.parametrize("updated", [1e20, 10**20, 10**17, -(10**20)])
def test_a_stored_time_that_is_none_is_shown_as_unknown(box, updated):
    box.meter()
    stored = box.state / "sessions" / SESSION / "session.jsonl"
    stored.write_text(json.dumps(json.loads(stored.read_text().splitlines()[-1]) | {"updated": updated}))
    assert "unknown" in box.zenify("observe", "report").stdout


def test_the_report_names_a_session_as_people_know_it(box):
    client = Client(box)
    history.append(client.transcript, history.prompt("Fix it"), history.reply(20_000))
    client.write("a.py")
    box.meter()
    shown = box.zenify("observe", "report").stdout
    assert re.search(rf'^{client.session} "Fix it" · .* · \$\d', shown, re.MULTILINE)
    assert (box.report(client.session)["history"]["totals"]["requests"], box.report()["history"]) == (1, None)
