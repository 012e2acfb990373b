"""Properties of the merge, over settings as people lay them out."""

import json
import shutil
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from zenify.host import settings
from zenify.host.settings.edits import SettingsEdit
from zenify.install import apply, merge, plan, wiring

ANY = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
COMMAND = st.fixed_dictionaries({"type": st.just("command"), "command": st.text("ab '\"$\\\né;", min_size=1)})
GROUP = st.fixed_dictionaries({"hooks": st.lists(COMMAND, max_size=2)}, optional={"matcher": st.just("Read")})
HOOKS = st.dictionaries(st.sampled_from(["PreToolUse", "SessionEnd", "Stop"]), st.lists(GROUP, max_size=2))


@st.composite
def files(draw):
    value = draw(st.fixed_dictionaries({}, optional={"a": ANY, "hooks": HOOKS, "statusLine": COMMAND, "z": ANY}))
    text = json.dumps(value, indent=draw(st.sampled_from([None, 0, 2, 4, "\t"])), ensure_ascii=draw(st.booleans()))
    text += draw(st.sampled_from(["", "\n"]))
    return draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def value(text):
    return json.dumps(json.loads(text.removeprefix("\ufeff")))


@given(files(), st.booleans())
def test_install_then_uninstall_is_the_identity(box, text, wrap):
    box.write(box.settings, text)
    installed = plan.install("user", box.workspace, wrap)
    apply.write(installed, 0o600)
    assert len(list(wiring.wired_hooks(settings.parse(installed.new)))) == len(wiring.PLACES)
    assert plan.install("user", box.workspace, wrap).new == installed.new
    assert plan.uninstall("user", box.workspace).new == text


@given(files(), st.booleans())
def test_removing_our_entries_one_by_one_leaves_the_same_settings(box, text, wrap):
    box.write(box.settings, text)
    installed = plan.install("user", box.workspace, wrap).new
    assert value(merge.without_ours(installed, settings.parse(text))) == value(text)


@given(files())
def test_install_only_adds_characters(text):
    remaining = iter(merge.with_hooks(text, plain=True, path=Path("settings.json")))
    assert all(character in remaining for character in text)


EDITS = {
    "auto": [SettingsEdit(("z",), 153_000)],
    "tools": [SettingsEdit(("permissions", "deny"), "Workflow", is_entry=True), SettingsEdit(("env", "A"), "1")],
    "servers": [SettingsEdit(("permissions", "deny"), "mcp__a", is_entry=True)],
}


def change_all(box, text, owners):
    shutil.rmtree(box.state, ignore_errors=True)
    box.write(box.settings, text or "")
    if text is None:
        box.settings.unlink()
    for owner in owners:
        if owner == "install":
            apply.carry_out(lambda: plan.install("user", box.workspace, wrap=True))
        else:
            apply.carry_out(lambda owner=owner: plan.edit(box.settings, owner, EDITS[owner]))
    return held(box)


def held(box):
    return box.settings.read_bytes().decode() if box.settings.exists() else None


@given(files() | st.none(), st.permutations(["install", *EDITS]), st.permutations(list(EDITS)), st.integers(0, 3))
def test_owners_are_undone_in_any_order_back_to_the_first_bytes(box, text, owners, undone, count):
    never_there = change_all(box, text, [owner for owner in owners if owner not in undone[:count]])
    change_all(box, text, owners)
    for owner in undone[:count]:
        apply.carry_out(lambda owner=owner: plan.undo(box.settings, owner))
    assert json.loads(held(box).removeprefix("\ufeff")) == json.loads(never_there.removeprefix("\ufeff"))
    if set(undone[:count]) == set(owners[len(owners) - count :]):
        assert held(box) == never_there
    apply.carry_out(lambda: plan.uninstall("user", box.workspace))
    assert held(box) == text
    assert list((box.state / "installs").iterdir()) == []
