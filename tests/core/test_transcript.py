import pytest
from hypothesis import given
from hypothesis import strategies as st

from zenify.core import tokens
from zenify.host import transcript


@given(st.text("ab\n", max_size=60), st.integers(0, 70), st.integers(1, 9))
def test_reading_backward_gives_the_lines_that_end_after_the_offset(box, monkeypatch, content, after, block):
    monkeypatch.setattr(transcript, "FIRST_BLOCK_BYTES", block)
    monkeypatch.setattr(transcript, "LAST_BLOCK_BYTES", block)
    lines = content.encode().split(b"\n")
    expected = [line for index, line in enumerate(lines) if len(b"\n".join(lines[: index + 1])) > after]
    assert list(transcript.lines_backward(str(box.write("t.jsonl", content)), after)) == expected[::-1]


@pytest.mark.parametrize(
    ("model", "ratio", "largest_image"),
    [
        ("claude-opus-4-6[1m]", 2.8, 1568),
        ("claude-3-5-sonnet-20241022", 2.8, 1568),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", 2.8, 1568),
        ("claude-opus-4-7", 2.2, 4784),
        ("claude-fable-5", 2.2, 4784),
        ("", 2.2, 4784),
    ],
)
def test_estimates_follow_the_models_generation(model, ratio, largest_image):
    assert (tokens.chars_per_token(model), tokens.of_image((9000, 9000), model)) == (ratio, largest_image)
