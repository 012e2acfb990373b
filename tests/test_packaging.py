"""The main job in the real client, after each way of installing, with the checkout then deleted.

Dependencies are downloaded first, so that every install runs offline in an empty HOME.
"""

import itertools
import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import guarded_files, machine, realhost, releases, script
from tests.support.sandbox import SYSTEM_PATH, ZENIFY
from tests.support.wheels import THIS_PYTHON
from zenify import __version__
from zenify.host import settings

PROGRAMS = Path(sys.executable).parent
RELEASED = "dd79206"
INSTALLERS, FORMS, PYTHONS = ("pip", "pipx", "uv"), ("wheel", "sdist", "git"), ("3.11", "3.12", "3.13", "3.14")


def pytest_generate_tests(metafunc):
    if "installer" in metafunc.fixturenames:
        every = itertools.product(INSTALLERS, FORMS, PYTHONS)
        some = zip(INSTALLERS, FORMS, [THIS_PYTHON] * 3, strict=True)
        chosen = every if metafunc.config.getoption("--every-install") else some
        metafunc.parametrize(("installer", "form", "version"), list(chosen))


def interpreter(version):
    if version == THIS_PYTHON:
        return Path(sys.executable).resolve()
    pyenv = Path(machine.OUTER.get("PYENV_ROOT", "/nonexistent")).glob(f"versions/{version}.*/bin/python3")
    return next(pyenv, None) or machine.program(f"python{version}")


@pytest.fixture
def checkout(box):
    litter = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    return shutil.copytree(machine.ROOT, box.root / "checkout", ignore=litter)


def succeed(box, *argv, **options):
    done = box.run(*argv, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_environment(box, python, folder, env):
    """It has pip, which uv installs in a fraction of the time that `venv` takes."""
    succeed(box, python, "-m", "venv", "--without-pip", folder)
    succeed(box, PROGRAMS / "uv", "pip", "install", "--python", folder / "bin/python", "pip", env=env)


def do_the_main_job(box, host, zenify):
    host.env["ZENIFY_METER_ASK_UNATTENDED"] = "1"
    image = guarded_files.noise(box.workspace / "shot.png")
    run = host.run([script.read(image), script.context_of(host, 200_000, script.once_recorded()), script.bash("true")])
    assert "640x400" in realhost.text_of(run.results[0]), "pillow is found under -S"
    assert run.seen.count(script.QUESTION) == 1
    assert "ctx --" in succeed(
        box, "sh", "-c", settings.parse(box.settings.read_text()).child("statusLine").text("command"), env=host.env
    )
    for command in (["doctor", "wiring"], ["cost"], ["dashboard"], ["where"], ["peek", image]):
        succeed(box, zenify, *command, env={"PATH": host.env["PATH"]})
    assert box.errors() == []


def test_an_installed_package(box, host, checkout, offline, installer, form, version):
    python, env = interpreter(version), offline(version)
    if form == "git":
        for arguments in (["init"], ["add", "."], ["commit", "-m", "zenify"]):
            box.git(*arguments, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    else:
        succeed(box, sys.executable, "-m", "build", "--installer", "uv", f"--{form}", checkout, env=env)
        (package,) = (checkout / "dist").iterdir()
    zenify = box.home / ".local/bin/zenify"
    if installer == "pip":
        zenify = box.home / "env/bin/zenify"
        make_environment(box, python, box.home / "env", env)
        succeed(box, zenify.with_name("pip"), "install", "--compile", package, env=env)
    elif installer == "pipx":
        make_environment(box, python, shared := box.home / "pipx-shared", env)
        env["PIPX_SHARED_LIBS"] = str(shared)
        succeed(box, PROGRAMS / "pipx", "install", "--backend", "pip", "--python", python, package, env=env)
    else:
        succeed(box, PROGRAMS / "uv", "tool", "install", "--python", python, package, env=env)
    shutil.rmtree(checkout)
    succeed(box, zenify, "install")
    do_the_main_job(box, host, zenify)


def test_the_readmes_command_into_an_awkward_path_and_again_after_a_move(box, host, checkout, offline):
    assert "python3 scripts/install.py" in (checkout / "README.md").read_text(encoding="utf-8")
    data = box.home / 'Zoë\'s "new" data (1)'
    install = (interpreter(THIS_PYTHON), "scripts/install.py")
    python = box.home / ".local/share/zenify/venv/bin/python"
    succeed(box, install[0], "-m", "venv", "--without-pip", python.parent.parent)
    python.unlink()
    python.symlink_to("/an/upgrade/removed/it")
    succeed(box, *install, cwd=checkout, env=offline())
    shutil.rmtree(box.home / ".local/share/zenify")
    assert f"{ZENIFY} install" in box.zenify("doctor", "wiring", code=1).stdout
    shown = succeed(box, *install, cwd=checkout, env=offline() | {"XDG_DATA_HOME": str(data)})
    assert "Every hook answered" in shown
    shutil.rmtree(checkout)
    do_the_main_job(box, host, box.home / ".local/bin/zenify")
    assert "Goal: go" in script.words(host.run(["ok"], "--continue", prompt="/znf-where", allow="").requests[0])


def test_an_upgrade_from_the_first_release_carries_on_and_uninstalls_exactly(box, host, checkout, offline):
    released, zenify = releases.unpack(box, RELEASED, box.root / "released"), box.home / ".local/bin/zenify"
    original = box.write(box.settings, '{\r\n\t"permissions": {"deny": ["WebSearch"]}}').read_bytes()
    install, wheels = (interpreter(THIS_PYTHON), "scripts/install.py"), offline()
    make_environment(box, install[0], box.home / ".local/share/zenify/venv", wheels)
    succeed(box, *install, cwd=released, env=wheels)
    assert "0.1.0" in succeed(box, zenify, "--version")

    host.run([script.bash("true"), "done"], prompt="An old job")
    (gone,) = box.home.glob(".claude/projects/*/*.jsonl")
    do_the_main_job(box, host, zenify)
    gone.unlink()
    totals = json.loads(succeed(box, zenify, "cost", "--json"))["totals"]
    session = json.loads(succeed(box, zenify, "observe", "report", "--json"))["sessions"][0]

    succeed(box, zenify.resolve().with_name("python"), "-m", "pip", "install", "-q", checkout, env=wheels)
    assert __version__ in succeed(box, zenify, "--version")
    now = json.loads(succeed(box, zenify, "cost", "--json"))["totals"]
    assert {key: now[key] for key in totals} == totals, "the index still has the deleted transcript"
    run = host.run([script.bash("true"), "ok"], "--continue", prompt="/znf-where")
    assert ("Goal: go" in run.seen, run.seen.count(script.QUESTION)) == (True, 1), "the old commands and skill run"
    assert box.report(session["id"])["tool_calls"] == session["tool_calls"] + 1
    assert "zenify install" in succeed(box, zenify, "doctor", "wiring")

    assert "Kept your own" not in succeed(box, *install, "--auto", cwd=checkout, env=wheels)
    assert "» go" in script.words(host.run(["ok"], prompt="/znf-resume", allow="").requests[0])
    succeed(box, zenify, "doctor", "wiring", "auto")
    succeed(box, zenify, "uninstall")
    assert (box.settings.read_bytes(), (box.settings.parent / "skills").exists()) == (original, False)


def test_the_example_settings_pasted_by_hand(box, host):
    shutil.copy(machine.ROOT / "settings.example.json", box.settings)
    host.env["PATH"] = f"{PROGRAMS}:{SYSTEM_PATH}"
    do_the_main_job(box, host, "zenify")
