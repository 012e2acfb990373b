"""The constants of the first release still import from their old modules, unless what they described is gone."""

import importlib
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("dd79206-constants.list").read_text().splitlines()  # a module, then its constants
WITHOUT_MEANING = {
    "cli.context_view:LABEL_COLUMNS": "tables are fitted to the screen by their contents",
    "cli.context_view:SESSION_COLUMNS": "tables are fitted to the screen by their contents",
    "cli.installer.skill:BODY": "there are several skills, and no template",
    "core.media:T": "it was the type variable of a private function",
    "core.policy:HANDOFF_PROMPTS": "a clear is a hand-off however long after the question it comes",
    "core.wiring:SHELL": "on Windows the shell depends on what is installed",
    "hooks.handoff:COUNT_SECONDS": "the prompts after the question are not counted",
    "hooks.handoff:FILE_LIST_END_CHARS": "the note has no such ending",
    "hooks.handoff:REQUESTS": "the note holds as many requests as fit",
    "reports.charts:HEADROOM": "an axis ends at a round number",
    "reports.charts:PARTS": "the charts group the context otherwise",
}


def value(path):
    module, _, name = path.partition(":")
    return getattr(importlib.import_module(f"zenify.{module}"), name, None)


def test_only_the_constants_without_a_meaning_are_gone():
    paths = [f"{module.removeprefix('zenify.')}:{name}" for module, *names in map(str.split, LINES) for name in names]
    assert len(paths) > 250
    assert {path for path in paths if value(path) is None} == set(WITHOUT_MEANING)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "core.host.extensions:MAX_SKILL_DESCRIPTION_CHARS",
            "core.host.instructions.skill_listing:MAX_DESCRIPTION_CHARS",
        ),
        ("core.host.loading:GLOB_FLAGS", "core.globs:FLAGS"),
        ("core.media:PARSE_SECONDS", "core.pdf_facts:PARSE_SECONDS"),
        ("reports.charts:MOST_CALENDAR_DAYS", "reports.dashboard.periods:MOST_BARS"),
        ("reports.dashboard:HEAVIEST_SESSIONS", "reports.dashboard.session_cards:CARDS"),
    ],
)
def test_a_forwarded_constant_has_the_value_that_is_in_force(old, new):
    assert value(new)
    assert value(old) == value(new)


def test_the_size_of_a_note_is_the_default_of_its_setting(box):
    assert value("core.policy:NOTE_CHARS") == box.json("config")["values"]["session.note_chars"]["value"]
