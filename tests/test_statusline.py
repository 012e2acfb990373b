import time

import pytest

from tests.support.sandbox import SESSION


def status(percent=47, tokens=186_000, **fields):
    usage = {"input_tokens": 1000, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": tokens - 3000}
    return {
        "session_id": SESSION,
        "model": {"display_name": "Opus 5.6"},
        "context_window": {"used_percentage": percent, "current_usage": tokens and usage, "context_window_size": 10**6},
        "cost": {"total_cost_usd": 3.1},
        **fields,
    }


def line(box, payload, *flags, **env):
    return box.zenify("observe", "statusline", *flags, stdin=payload, env={"NO_COLOR": "1", **env}).stdout.rstrip("\n")


def test_the_whole_line_and_the_segment(box):
    box.meter({"stdout": "x" * 1_200_000}, "Bash")
    assert line(box, status()) == "Opus 5.6 · ctx 47% 186k/150k · out 1.2MB/1 · $3.10"
    box.hook("subagent", box.event("SubagentStart", agent_id="a1"))
    assert line(box, status(), "--segment") == "ctx 47% 186k/150k · out 1.2MB/1 1 agent"


@pytest.mark.parametrize(
    ("percent", "tokens", "expected"),
    [
        (49.9, 119_999, "ctx 49% 120k/150k"),
        (50, 120_000, "\x1b[33mctx 50%\x1b[0m \x1b[33m120k/150k\x1b[0m"),
        (79, 150_000, "\x1b[33mctx 79%\x1b[0m \x1b[31m150k/150k\x1b[0m"),
        (80, 149_999, "\x1b[31mctx 80%\x1b[0m \x1b[33m150k/150k\x1b[0m"),
        (None, 0, "ctx --"),
        (0, 0, "ctx 0%"),
        ("47", 0, "ctx --"),
    ],
)
def test_colour_bands(box, percent, tokens, expected):
    assert line(box, status(percent, tokens), "--segment", NO_COLOR="") == expected


def test_with_the_budget_off_the_tokens_stand_alone(box):
    assert line(box, status(), "--segment", ZENIFY_METER_CONTEXT_TOKENS="0") == "ctx 47% 186k"


@pytest.mark.parametrize(
    ("warm", "expires_in", "tokens", "shown"),
    [(False, 0, 60_000, True), (True, -5, 60_000, True), (True, 300, 60_000, False), (False, 0, 59_999, False)],
)
def test_a_cold_cache_on_a_large_context_is_named(box, warm, expires_in, tokens, shown):
    cache = {"warm": warm, "expires_at": expires_in and time.time() + expires_in, "recache_tokens_if_cold": tokens}
    assert ("cache cold: next prompt rewrites 60k" in line(box, status(prompt_cache=cache))) == shown


@pytest.mark.parametrize(
    ("columns", "expected"),
    [("36", "Opus 5.6 · ctx 47% 186k/150k · $3.10"), ("35", "ctx 47% 186k/150k · $3.10"), ("9", "ctx 47%")],
)
def test_a_narrow_terminal_keeps_what_matters_most(box, columns, expected):
    assert line(box, status(), COLUMNS=columns) == expected


@pytest.mark.parametrize("payload", [b"", b"{", b"[1]", b'{"context_window": {"used_percentage": NaN}, "cost": 3}'])
def test_bad_input_still_gives_a_line(box, payload):
    assert line(box, payload) == "ctx --"


def test_a_failing_segment_vanishes_and_is_logged(box):
    (box.state / "sessions" / SESSION / "session.jsonl").mkdir(parents=True)
    assert line(box, status()) == "Opus 5.6 · ctx 47% 186k/150k · $3.10"
    assert "Not a regular file" in box.errors()[0]


def test_names_stay_text_in_any_locale(box):
    shown = line(box, status(model={"display_name": "\x1b[2J模型"}), LC_ALL="C", PYTHONIOENCODING="ascii")
    assert shown.startswith("\\x1b[2J模型 · ctx")


@pytest.mark.parametrize(("own", "shown"), [("echo top; grep -o Opus", "top\nOpus · "), ("exit 3", "")])
def test_a_wrapped_command_gets_the_same_input(box, own, shown):
    assert line(box, status(), "--wrap", own) == f"{shown}ctx 47% 186k/150k"


def test_our_segments_fit_beside_a_wrapped_line(box):
    assert line(box, status(), "--segment", "--wrap=echo mine", COLUMNS="24") == "mine · ctx 47% 186k/150k"
    assert line(box, status(), "--wrap", "echo mine", COLUMNS="23") == "mine · ctx 47%"
