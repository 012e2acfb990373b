import pytest

from zenify.install import config_edit
from zenify.reports.tune import tuned

OWN = "# my limits\n[meter]\ncontext_tokens  = 200_000  # a big window\n\n# images\n[guard]\nimage_bytes = 5\n"


def values(box):
    return {key: found["value"] for key, found in box.json("config")["values"].items() if found["source"] != "default"}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_comments_line_ends_mode_and_link_are_kept(box, end, mark):
    def saved(text):
        return (mark + text.replace("\n", end)).encode()

    real = box.write("dotfiles/zenify.toml", saved(OWN))
    real.chmod(0o640)
    box.config.parent.mkdir(parents=True)
    box.config.symlink_to(real)
    assert "= 90000 (was 200000)" in box.zenify("config", "set", "meter.context_tokens", "90_000").stdout
    box.zenify("config", "set", "guard.enabled", "false")
    changed = OWN.replace("200_000", "90000")
    assert real.read_bytes() == saved(changed + "enabled = false\n")
    assert "the default is true" in box.zenify("config", "unset", "guard.enabled").stdout
    assert (real.read_bytes(), real.stat().st_mode & 0o777, box.config.is_symlink()) == (saved(changed), 0o640, True)


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        (["guard.image_tokens", "0"], 0),
        (["meter.ask_unattended", "True"], True),
        (["workspace.docs", "*.md, img/*"], ["*.md", "img/*"]),
        (["workspace.docs", "[ab].md"], ["[ab].md"]),
        (["workspace.docs", '["{a,b}.md"]'], ["{a,b}.md"]),
        (["history.folders", "C:\\a b", 'é"'], ["C:\\a b", 'é"']),
        (["workspace.repos", "[]"], []),
        (["prices.claude-opus-5-6.cache_read", "0.25"], 0.25),
        (["prices.us.anthropic.claude-v1:0.input", "4"], 4),
    ],
)
def test_each_kind_of_value_is_set_and_unset(box, arguments, value):
    box.zenify("config", "set", *arguments)
    assert values(box) == {arguments[0]: value}
    box.zenify("config", "unset", arguments[0])
    assert box.config.read_text().strip() == ""


@pytest.mark.parametrize(
    "text",
    [
        "guard.text_bytes = 7\nmeter.enabled = true",
        "guard = {text_bytes = 7}\n[meter]\nenabled = true\n",
        "guard.text_bytes = 7\nmeter.enabled = true\nguard.enabled = true\n",
        "prices = {m = {input = 1}}\n[guard]\ntext_bytes = 7\n",
        "[prices.m]\n# list price\ninput = 1\n[guard]\ntext_bytes = 7\n[prices.n]\ninput = 2\n",
    ],
)
def test_any_form_of_table_is_edited(box, text):
    box.write(box.config, text)
    added = {"guard.image_tokens": 9, "statusline.red": 9, "prices.new.input": 9, "prices.m.input": 9}
    before = values(box)
    for key, value in added.items():
        config_edit.put(key, value)
    assert values(box) == before | added
    for key in before | added:
        config_edit.put(key, None)
    assert values(box) == {}
    assert box.config.read_text().count("#") == text.count("#")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("set meter.contxt_tokens 5", "did you mean meter.context_tokens?"),
        ("set red 5", "did you mean statusline.red?"),
        ("unset nothing", "`zenify config` lists them"),
        ("set meter.context_tokens 200k", "a whole number, 0 or more, not '200k'"),
        ("set meter.context_tokens -5", "0 or more, not -5"),
        ("set meter.context_tokens 1 2", "not '1 2'"),
        ("set guard.enabled maybe", "true or false"),
        ("set workspace.docs [1]", "a list of strings"),
        ("set prices.m.inptu 1", "input, write_5m"),
        ("set prices.m.input nan", "a number, 0 or more"),
    ],
)
def test_a_bad_key_or_value_is_one_line_and_changes_nothing(box, arguments, said):
    box.write(box.config, OWN)
    (line,) = box.zenify("config", *arguments.split(), code=1).stderr.splitlines()
    assert said in line
    assert box.config.read_text() == OWN


@pytest.mark.parametrize(("text", "said"), [("[guard\n", "line 1"), ("guard = 3\n", "edit it there")])
def test_a_file_that_cannot_take_the_key_is_left_alone(box, text, said):
    box.write(box.config, text)
    assert said in box.zenify("config", "set", "guard.text_bytes", "5", code=1).stderr
    assert box.config.read_text() == text


def test_a_misspelt_key_can_be_removed_and_an_absent_one_makes_no_file(box):
    assert "is not set" in box.zenify("config", "unset", "guard.enabled").stdout
    assert not box.config.exists()
    box.write(box.config, OWN + "textbytes = 1\n")
    box.zenify("config", "unset", "guard.textbytes")
    assert box.config.read_text() == OWN


def test_what_overrides_the_new_value_is_named(box):
    workspace_file = box.write(".zenify.toml", "guard.text_bytes = 2\n")
    assert f"Here it is 2, because {workspace_file}" in box.zenify("config", "set", "guard.text_bytes", "5").stdout


def test_undo_restores_the_bytes_or_keeps_later_edits(box):
    def tuned_and_undone(*by_hand):
        tuned.change_config("meter.context_tokens", 5, dry_run=False)
        if by_hand:
            config_edit.put(*by_hand)
        return box.zenify("tune", "--undo").stdout

    assert "back to its default" in tuned_and_undone()
    assert not box.config.exists()
    box.write(box.config, OWN)
    assert "back to 200000" in tuned_and_undone()
    assert box.config.read_text() == OWN
    tuned_and_undone("guard.image_bytes", 6)
    assert values(box) == {"meter.context_tokens": 200_000, "guard.image_bytes": 6}
    assert "Kept meter.context_tokens" in tuned_and_undone("meter.context_tokens", 7)
    assert values(box)["meter.context_tokens"] == 7


def test_a_new_model_is_told_which_prices_it_lacks(box):
    assert "also has write_5m, write_1h" in box.zenify("config", "set", "prices.mine.input", "1").stdout
    assert "also has" not in box.zenify("config", "set", "prices.claude-opus-5-6.input", "1").stdout
