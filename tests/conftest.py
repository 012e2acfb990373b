"""Every test runs in a temporary HOME with a cleared environment, and fails if it reaches the real one."""

import itertools
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import machine, realhost, wheels
from tests.support.sandbox import Sandbox

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

REAL_HOME = str(Path.home())
OFF_LIMITS = tuple(
    os.path.join(REAL_HOME, name)
    for name in (
        ".claude",
        ".config/zenify",
        ".local/state/zenify",
        ".local/share/zenify",
        "Library/Application Support/zenify",
    )
)
FILE_EVENTS = ("open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rename")
SLOW_FIXTURES = {"host": "host", "offline": "installer", "chromium": "browser"}  # and the marks that they bring
_boxes = itertools.count()  # pytest would list every earlier folder to find the next number


def keep_out_of_the_real_home(event, arguments):
    """An audit hook. `pytest.fail` is no Exception, so the product's own handlers do not swallow it."""
    if "PYTEST_CURRENT_TEST" not in os.environ:
        return
    if event in FILE_EVENTS and isinstance(arguments[0], str | os.PathLike):
        if os.fspath(arguments[0]).startswith(OFF_LIMITS):
            pytest.fail(f"the test reached the real HOME: {arguments[0]}")
    elif event == "subprocess.Popen" and arguments[3] is not machine.OUTER:
        environment = os.environ if arguments[3] is None else arguments[3]
        if environment.get("HOME", REAL_HOME) == REAL_HOME:
            pytest.fail(f"the test gave the real HOME to {arguments[1]}")


sys.addaudithook(keep_out_of_the_real_home)


@pytest.fixture(autouse=True)
def box(tmp_path_factory, monkeypatch):
    sandbox = Sandbox(tmp_path_factory.mktemp(f"box{next(_boxes)}", numbered=False), spawn=False)
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(sandbox.workspace)
    yield sandbox
    assert sandbox.unread_errors() == [], "a hook or the statusline swallowed an error"


@pytest.fixture
def host(box):
    """The real Claude Code in the sandbox, talking to a scripted model."""
    with realhost.Host(box) as running:
        yield running
    assert running.refused == [], "the API would have refused a request"


@pytest.fixture
def offline():
    """Gives the variables for an install from downloaded wheels. Asking for it keeps a test out of the quick run."""
    return wheels.offline


def pytest_addoption(parser):
    parser.addoption("--every-install", action="store_true", help="try each installer, package form and Python")


def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in SLOW_FIXTURES.keys() & item.fixturenames:
            item.add_marker(SLOW_FIXTURES[fixture])
        if (since := item.get_closest_marker("since")) and not realhost.is_at_least(since.args[0]):
            item.add_marker(pytest.mark.skip(f"needs Claude Code {since.args[0]}"))
