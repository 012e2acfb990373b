import base64
import io

import pytest
from PIL import Image

from tests.support import history, tuning
from tests.support.chat import Chat, bash
from tests.support.tuning import change

IMAGE_TOKENS = 40 * 30


def denied(box, then):
    chat = tuning.denied_image(Chat(box).prompt(), 50_000).reply(50_000, bash())
    for _ in range(then):
        chat.reply(50_000, bash())


def test_a_real_denial_that_lost_tokens(box):
    denied(box, then=4)
    assert change(box.json("tune"), "guard") is None  # without the hooks there is no guard
    box.zenify("install")
    found = change(box.json("tune"), "guard")
    assert found["image_tokens"] == 1_500
    assert found["carried_tokens"] == {"before": 300_000, "after": 250_000 + 4 * IMAGE_TOKENS}
    assert change(box.json("tune", env={"ZENIFY_GUARD_ENABLED": "0"}), "guard") is None
    box.zenify("tune", "--apply", "guard", "--yes")
    assert box.json("config")["values"]["guard.image_tokens"]["value"] == 1_500
    assert change(box.json("tune"), "guard") is None


def test_a_denial_that_saved_tokens_is_left(box):
    denied(box, then=60)
    box.zenify("install")
    assert change(box.json("tune"), "guard") is None


@pytest.mark.parametrize(("then", "limit"), [(4, 3_000), (60, 1_500)])
def test_the_limit_is_the_one_that_saves_most(box, then, limit):
    """The larger image is worth letting in only where few requests go on to carry it."""
    denied(box, then=4)
    chat = tuning.denied_image(Chat(box, "larger").prompt(), 50_000, shape="1680x1400")
    for _ in range(then + 1):
        chat.reply(50_000, bash())
    box.zenify("install")
    assert change(box.json("tune"), "guard")["image_tokens"] == limit


def test_a_workspace_that_sets_the_key_wins(box):
    denied(box, then=4)
    box.zenify("install")
    file = box.write(".zenify.toml", "[guard]\nimage_tokens = 10\n")
    report = box.json("tune")
    assert (change(report, "guard"), f"{file} sets it" in report["notes"][0]) == (None, True)


def test_a_denial_that_would_have_happened(box):
    png = io.BytesIO()
    Image.new("RGB", (1120, 840)).save(png, "PNG")
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png.getvalue()).decode()}
    chat = Chat(box).prompt()
    chat.add(history.reply(50_000, content=[{"type": "tool_use", "id": "i", "name": "Read", "input": {}}]))
    stored = {"toolUseResult": {"type": "image", "file": {"originalSize": 900_000}}}
    chat.add(history.result([{"type": "image", "source": source}], "i") | stored).reply(52_000)
    box.zenify("install")
    found = change(box.json("tune"), "guard")
    assert (found["image_tokens"], found["carried_tokens"]["after"]) == (1_500, 102_000)
    assert found["carried_tokens"]["before"] == box.json("replay")["carried_tokens"]["after"] > 150_000


def test_advice_has_its_figures(box):
    for name in ("api", "style"):
        box.write(f".claude/rules/{name}.md", "r" * 2_200)
    box.write(".claude/rules/scoped.md", "---\npaths: ['*.ts']\n---\n" + "r" * 9_000)
    box.write("CLAUDE.md", "# Short\nhello\n# Deploying\n" + "d" * 10_987 + "\n")
    chat = Chat(box, project=str(box.workspace)).prompt().reply(30_000, ("TodoWrite", {}, "")).reply(30_000)
    chat.wait(hours=1).prompt().reply(0, write=30_000)
    Chat(box, "elsewhere").prompt().reply(30_000)
    advice = {tip["name"]: tip for tip in box.json("tune")["advice"]}
    tokens = {"rules": 3 * 2_000, "section": 3 * 5_000, "idle_rebuilds": 30_000, "task_list": 30_000}
    assert {name: tip["tokens"] for name, tip in advice.items()} == pytest.approx(tokens, abs=5)
    assert advice["rules"]["usd"] == pytest.approx(2_000 * (0.2 + 0.2 + 5) * 1e-6)
    printed = box.zenify("tune", "--details").stdout
    assert all(words in printed for words in ('CLAUDE.md:3 "Deploying"', "2 always-loaded rules", "`paths:`"))


def test_a_rule_is_not_charged_to_sessions_that_recorded_others(box):
    rule = box.write(".claude/rules/api.md", "r" * 2_200)
    for name, path in (("with", rule), ("before", box.workspace / "CLAUDE.md")):
        chat = Chat(box, name, str(box.workspace)).prompt()
        tuning.attach(chat, "instructions", files=[{"path": str(path), "content": "r" * 2_200}]).reply(30_000)
    assert [tip["tokens"] for tip in box.json("tune")["advice"]] == [1_000]
