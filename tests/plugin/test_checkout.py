"""The plugin's scripts, run as the host runs them."""

import json
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from scripts import make_plugin
from tests.support import guarded_files, machine
from tests.support.chat import Chat
from tests.support.sandbox import ZENIFY
from zenify.host import shell
from zenify.install import plugin

OLD_PYTHON = '#!/bin/sh\necho tried >>"$HOME/tried"\nexit 1'


def data(box):
    return box.home / ".claude/plugins/data/zenify-zenify"


def test_the_committed_files_are_those_that_the_tables_give():
    found = [path for folder in (".claude-plugin", "plugin/skills") for path in (machine.ROOT / folder).rglob("*.*")]
    found.append(machine.ROOT / "plugin/hooks.json")
    committed = {path.relative_to(machine.ROOT).as_posix(): path.read_text(encoding="utf-8") for path in found}
    assert committed == make_plugin.contents(), "run scripts/make_plugin.py"


@pytest.fixture(params=["sh", "bash", pytest.param("pwsh", marks=pytest.mark.powershell)])
def hook(request, box, checkout):
    """Runs a hook's line in one shell, with only the test's own programs on PATH, and gives its reply."""
    for name in ("cat", "rm", "dirname"):
        (box.root / "bin" / name).symlink_to(shutil.which(name))
    data(box).mkdir(parents=True)
    env = {"PATH": str(box.root / "bin"), "CLAUDE_PLUGIN_ROOT": str(checkout), "CLAUDE_PLUGIN_DATA": str(data(box))}
    start, variable = [shutil.which(request.param), "-c"], "${"
    if request.param == "pwsh":
        start, variable = [Path(machine.program("pwsh")).resolve(), *shell.POWERSHELL_FLAGS], "${env:"
        env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "DOTNET_ROOT": machine.OUTER.get("DOTNET_ROOT", "")}

    def run(name="read-guard", **variables):
        log = guarded_files.log(box.workspace / "bïg.log")
        event = box.tool_event("PreToolUse", "Read", {"file_path": str(log)})
        done = box.run(*start, plugin.hook_command(name).replace("${", variable), stdin=event, env=env | variables)
        assert done.returncode == 0
        assert done.stderr == "" or not checkout.exists()
        return json.loads(done.stdout) if done.stdout.strip() else None

    return run


def test_a_hook_passes_over_an_old_python_once_and_exits_0_when_the_plugin_is_gone(box, checkout, hook):
    (box.root / "bin/python3").rename(box.root / "bin/python")
    box.write(box.root / "bin/python3", OLD_PYTHON).chmod(0o755)
    for _ in range(2):
        assert f"`zenify peek '{box.workspace}/bïg.log'`" in hook()["hookSpecificOutput"]["permissionDecisionReason"]
    assert (box.home / "tried").read_text() == "tried\n"
    box.write(data(box) / "python", "/an/upgrade/removed/it\n")
    assert hook()
    shutil.rmtree(checkout)
    assert hook() is None


def test_no_python_is_told_once_and_looked_for_at_each_session(box, hook):
    (box.root / "bin/python3").rename(box.root / "good")
    box.write("python3", OLD_PYTHON).chmod(0o755)
    assert hook(CLAUDE_CODE_ENTRYPOINT="sdk-cli", PATH=f".::{box.root / 'bin'}") is None
    assert not (box.home / "tried").exists(), "a program in the current folder was run"
    assert "Python 3.11 or later" in hook()["systemMessage"]
    assert (hook(), hook("session")) == (None, None)
    (box.root / "good").rename(box.root / "bin/python3")
    hook("session")
    assert "hookSpecificOutput" in hook()


NO_PROGRAM = {
    "empty": b"",
    "damaged": b"\x7fELF\0\0",
    "orphaned": b"#!/gone\n",
    "failing": b"#!/bin/sh\nexit 1",
    "folder": None,
}


def spoil(path, kind):
    path.unlink(missing_ok=True)
    path.mkdir() if kind == "folder" else path.write_bytes(NO_PROGRAM[kind])
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("kind", ["empty", "damaged", "folder"])
def test_a_saved_python_that_is_no_longer_a_program_is_replaced_or_told_of(box, hook, kind):
    saved = box.write(data(box) / "python", f"{spoil(box.root / 'saved', kind)}\n")
    assert "hookSpecificOutput" in hook()
    assert Path(saved.read_text().strip()).samefile(sys.executable)
    box.write(saved, f"{spoil(box.root / 'bin/python3', kind)}\n")
    assert "Python 3.11 or later" in hook()["systemMessage"]


def test_a_hook_that_fails_on_a_good_python_is_not_run_twice(box, checkout, hook):
    (checkout / "plugin/start.py").write_text(
        f"open({str(box.root / 'runs')!r}, 'a').write('run'); raise SystemExit(1)"
    )
    assert (hook(), hook()) == (None, None)
    assert (box.root / "runs").read_text() == "run" * 2


@pytest.mark.parametrize("kind", NO_PROGRAM)
def test_the_command_passes_over_a_saved_python_that_is_no_longer_a_program(box, checkout, kind):
    box.write(data(box) / "python", f"{spoil(box.root / 'saved', kind)}\n")
    assert "piped" in box.run(checkout / "bin/zenify", "peek", stdin=b"piped").stdout


def test_a_denial_does_not_name_another_zenify_that_comes_first(box, checkout):
    box.write(box.root / "bin/zenify", "#!/bin/sh\nexit 1").chmod(0o755)
    event = box.tool_event("PreToolUse", "Read", {"file_path": str(guarded_files.log(box.workspace / "big.log"))})
    reply = json.loads(box.run(checkout / "bin/zenify", "hook", "read-guard", stdin=event).stdout)
    named = reply["hookSpecificOutput"]["permissionDecisionReason"].split("`")[1]
    assert "10,000 lines" in box.run("sh", "-c", named).stdout


def test_the_command_uses_the_hooks_python_and_says_when_there_is_none(box, checkout):
    (box.root / "bin/python3").rename(box.root / "off the path")
    (box.root / "bin/dirname").symlink_to(shutil.which("dirname"))
    box.env["PATH"] = str(box.root / "bin")
    done = box.run(checkout / "bin/zenify", "peek", stdin=b"piped")
    assert (done.returncode, done.stderr) == (1, "zenify: there is no Python 3.11 or later on PATH; install one\n")
    box.write(data(box) / "python", f"{box.root}/off the path\n")
    assert "piped" in box.run(checkout / "bin/zenify", "peek", stdin=b"piped").stdout


@pytest.mark.powershell
def test_the_command_in_powershell(box, checkout):
    line = "echo 'é b' | zenify peek --find 'é b'; zenify peek 'no such'; exit $LASTEXITCODE"
    env = {"PATH": f"{box.env['PATH']}:{checkout / 'bin'}", "DOTNET_ROOT": machine.OUTER.get("DOTNET_ROOT", "")}
    box.write(data(box) / "python", f"{spoil(box.root / 'saved', 'damaged')}\n")
    (checkout / "bin/zenify").unlink()  # only Linux could run it
    done = box.run(
        machine.program("pwsh"), *shell.POWERSHELL_FLAGS, line, env=env | {"POWERSHELL_TELEMETRY_OPTOUT": "1"}
    )
    assert (done.returncode, "é b" in done.stdout, "no such" in done.stderr) == (1, True, True)


LINES = [
    "where s1",
    "where --json s1",
    "where nobody",
    "where s1 s2",
    "where s1 s2 s3",
    "where --json=1",
    "digest s1 --budget=600 --json",
    "digest s1 --previous",
    "digest --budget 0",
    "digest --budget",
    "recall --session s1 parser lexer --budget 900 --page 1",
    "recall --all --session s1 -- --force",
    "recall",
    "recall --force --session s1",
    "where --zzz",
    "peek a.py",
    "peek a.py --find one --find -two",
    "peek --regex 'd.f' a.py",
    "peek --find 'd.f' --regex a.py",
    "peek a.py --find 'd.f' --regex --budget 300",
    "peek a.py --pages 0",
    "peek a.py --pages 1",
    "peek a.py --crop 1",
    "peek a.py --regex",
    "peek a.py --regex=(",
    "peek -- a.py --find",
    "peek a.py --crop 0,0,9,9",
    "peek a.py --budget 99999999",
    "peek - --find piped",
    "peek missing",
]


@pytest.mark.parametrize("line", LINES)
def test_a_bare_python_gives_what_the_installed_command_gives(box, checkout, line):
    Chat(box, project=str(box.workspace)).prompt("Port the parser, with --force").say("The lexer is next.")
    box.write("a.py", "def one():\n    pass\n\n\ndef two():\n    pass\n")
    both = [box.run(program, *shlex.split(line), stdin=b"piped") for program in (checkout / "bin/zenify", ZENIFY)]
    assert len({(done.returncode, done.stdout, done.stderr.partition(" See `")[0]) for done in both}) == 1, both
    assert not (data(box) / "packages").exists()


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_packages_are_installed_on_first_need_and_again_only_for_new_needs(box, checkout, offline, installer):
    if installer == "uv":
        (box.root / "bin/uv").symlink_to(Path(sys.executable).with_name("uv"))
    program, image = checkout / "bin/zenify", guarded_files.noise(box.workspace / "shot.png")
    failed = box.run(program, "peek", image, env={"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"})
    assert (failed.returncode, "could not be fetched" in failed.stderr) == (1, True)
    assert list((data(box) / "packages").iterdir()) == []
    box.env |= offline()
    with ThreadPoolExecutor() as pool:
        assert all("640x400" in done.stdout for done in pool.map(box.run, [program] * 2, ["peek"] * 2, [image] * 2))
    (first,) = (data(box) / "packages").iterdir()
    assert box.run(program, "config").stderr == ""
    project = checkout / "pyproject.toml"
    project.write_text(project.read_text().replace('"rich>=', '"rich >='))
    assert "installing" in box.run(program, "config").stderr
    assert (first.exists(), len(list(first.parent.iterdir()))) == (False, 1)
