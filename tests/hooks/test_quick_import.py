"""The hooks' importer runs what Python's own would run, whatever has become of the compiled files."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import zenify
from zenify import quick_import

NO_SUCH_HOOK = "there is no hook"


class Installation:
    def __init__(self, box):
        self.box, self.folder = box, box.root / "site packages/zenify"
        shutil.copytree(
            Path(zenify.__file__).parent, self.folder, ignore=shutil.ignore_patterns("__pycache__", "reports", "cli")
        )
        self.source = self.folder / "hooks/__init__.py"
        self.compiled = self.folder / f"hooks/__pycache__/__init__.{sys.implementation.cache_tag}.pyc"
        assert NO_SUCH_HOOK in self.says()

    def says(self):
        return self.box.run(sys.executable, "-I", "-S", self.folder / "launch.py", "hook", "nameless").stderr

    def reword(self, words, seconds_later):
        before = self.source.stat()
        self.source.write_bytes(self.source.read_bytes().replace(NO_SUCH_HOOK.encode(), words.encode()))
        os.utime(self.source, (before.st_atime, before.st_mtime + seconds_later))


@pytest.fixture
def installed(box):
    return Installation(box)


@pytest.mark.parametrize(
    ("words", "seconds_later"), [(NO_SUCH_HOOK.upper(), 1), (NO_SUCH_HOOK.upper(), -1), ("longer than it ever was", 0)]
)
def test_a_changed_source_runs_at_once(installed, words, seconds_later):
    installed.reword(words, seconds_later)
    assert words in installed.says()
    assert words.encode() in installed.compiled.read_bytes()


def test_an_unchanged_source_is_not_compiled_again(installed):
    installed.compiled.write_bytes(installed.compiled.read_bytes().replace(b"is no hook", b"IS NO HOOK"))
    assert "IS NO HOOK" in installed.says()


@pytest.mark.parametrize("content", [b"", b"another Python's"])
def test_a_compiled_file_that_is_not_this_pythons_is_passed_over(installed, content):
    installed.compiled.write_bytes(content)
    assert NO_SUCH_HOOK in installed.says()


def test_a_module_longer_than_one_read_is_whole(installed):
    padding = f"PADDING = {'x' * quick_import.READ_BYTES!r}\n"
    installed.source.write_bytes(installed.source.read_bytes() + padding.encode())
    assert NO_SUCH_HOOK in installed.says()
    assert NO_SUCH_HOOK in installed.says()


def test_a_deleted_source_does_not_run_from_its_compiled_file(installed):
    installed.source.unlink()
    assert NO_SUCH_HOOK not in installed.says()
    assert "run_hook" in installed.box.errors()[0]


def test_a_package_wins_over_a_module_that_an_upgrade_left_behind(installed):
    (installed.folder / "hooks.py").write_text("raise SystemExit")
    assert NO_SUCH_HOOK in installed.says()
