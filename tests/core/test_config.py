import os

import pytest

from tests.support import machine
from zenify.core import config_keys


def resolved(box, key, **options):
    found = box.json("config", **options)["values"][key]
    return found["value"], found["source"]


def test_each_layer_overrides_the_one_before(box):
    assert resolved(box, "guard.text_bytes") == (200_000, "default")
    box.write(box.config, "[guard]\ntext_bytes = 1\n")
    assert resolved(box, "guard.text_bytes") == (1, str(box.config))
    workspace_file = box.write(".zenify.toml", "guard.text_bytes = 2\n")
    assert resolved(box, "guard.text_bytes", cwd=box.write("src/a", "").parent) == (2, str(workspace_file))
    assert resolved(box, "guard.text_bytes", env={"ZENIFY_GUARD_TEXT_BYTES": "3"}) == (3, "ZENIFY_GUARD_TEXT_BYTES")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[guard]\ntext_bytes = '1KB'", "guard.text_bytes must be a whole number, 1 or more, not '1KB'"),
        ("[guard]\ntext_bytes = true", "must be a whole number"),
        ("[guard]\ntext_bytes = 0", "1 or more"),
        ("[guard]\ntext_bytes = 2026-01-01", "must be a whole number"),
        ("[guard]\ntextbytes = 1", "guard.textbytes is not a key"),
        ("[statusline]\nred = 101", "from 1 to 100"),
        ("[meter]\nask_unattended = true", "a workspace cannot set meter.ask_unattended"),
        ("[prices.m]\ninput = 1", "a workspace cannot set prices"),
        ("[guard\n", "line 1"),
        ("[guard]".encode("utf-16"), "is not UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 300_000, "is over 256,000 bytes", id="huge"),
        pytest.param("a." * 16_000 + "a = 1", "a key of over 8 parts", id="dotted key"),
        pytest.param("[" + "\"a\" . 'b.' ." * 9_000 + "a]", "a key of over 8 parts", id="dotted heading"),
        pytest.param('x = {y = """\n"#"""", ' + "a." * 16_000 + "a = 1}", "a key of over 8 parts", id="after a string"),
        pytest.param("".join(f"[t{n}]\n" for n in range(5_001)), "over 5,000 keys and tables", id="many tables"),
    ],
)
def test_a_bad_value_is_an_error_in_commands_and_the_default_in_hooks(box, content, message):
    box.write(".zenify.toml", content)
    (error,) = box.zenify("config", code=1).stderr.splitlines()
    assert message in error
    assert box.guard(box.write("a.txt", "word\n" * 40_000)) is None
    assert box.guard(box.write("a.txt", "word\n" * 40_001))


def test_a_file_saved_on_windows_is_read(box):
    box.write(".zenify.toml", "\ufeff# пределы\r\n[guard]\r\ntext_bytes = 7")
    assert resolved(box, "guard.text_bytes")[0] == 7


def test_hooks_see_an_edit_at_once_and_outlive_a_damaged_cache(box):
    target = box.write("a.txt", "word\n" * 10)
    box.write(box.config, "[guard]\ntext_bytes = 10\n")
    assert box.guard(target)
    before = box.config.stat()
    box.write(box.config, "[guard]\ntext_bytes = 99\n")
    os.utime(box.config, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert box.guard(target) is None
    (cache,) = (box.state / "config-cache").iterdir()
    cache.write_text("{")
    assert box.guard(box.write("a.txt", "word\n" * 20))


def test_every_key_is_in_the_reference():
    reference = (machine.ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [key for key in config_keys.DEFAULTS if f"`{key}`" not in reference] == []


def test_dots_in_strings_and_comments_are_no_key(box):
    box.write(".zenify.toml", f"# {'a.' * 50}\nworkspace.docs = ['{'a.' * 50}']\n")
    assert resolved(box, "workspace.docs")[0] == ["a." * 50]


def test_every_key_has_its_variable(box):
    env = {"ZENIFY_" + key.replace(".", "_").upper(): "1" for key in config_keys.DEFAULTS}
    assert [found["source"] for found in box.json("config", env=env)["values"].values()] == list(env)
