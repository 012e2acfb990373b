"""A project's folder is the one that the real host writes to."""

import sys
from pathlib import Path

import pytest

from zenify.host import paths

NAME = "CLAUDE_CODE_PROJECT_DIR_NAME"


def written_by(host):
    host.run([])
    (transcript,) = host.home.rglob("projects/*/*.jsonl")
    return transcript.parent


@pytest.mark.parametrize(
    "name", ["cafe\u0301 🙂", "a" * 200 + "/🙂é", "a" * 200 + "/other"], ids=lambda name: name[-6:]
)
def test_the_folder_is_named_after_the_workspace(box, host, name):
    host.workspace = box.root / name
    host.workspace.mkdir(parents=True)
    assert paths.project_folder(host.workspace) == written_by(host)


@pytest.mark.since("2.1.358")
@pytest.mark.parametrize(
    ("name", "moved"),
    [("A_b-9", True), ("A_b-9", False), ("x" * 64, True), ("x" * 65, True), ("../a", True), ("COM0", True)],
)
def test_a_variable_renames_it(box, host, monkeypatch, name, moved):
    for key, value in {NAME: name, **({"CLAUDE_CONFIG_DIR": str(box.home / "moved")} if moved else {})}.items():
        host.env[key] = value
        monkeypatch.setenv(key, value)
    assert paths.project_folder(box.workspace) == written_by(host)


@pytest.mark.parametrize(("system", "slug"), [("darwin", "-caf--x"), ("linux", "-cafe--x")])
def test_accents_are_composed_on_macos(monkeypatch, system, slug):
    monkeypatch.setattr(sys, "platform", system)
    assert paths.project_folder(Path("/cafe\u0301/x")).name == slug
