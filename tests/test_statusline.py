import os
import select
import time

import pytest

from tests.support import history
from tests.support.sandbox import SESSION
from zenify.core.store import Store
from zenify.fold import protocol
from zenify.host import plan_limits
from zenify.statusline import cells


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
    assert line(box, status()) == "Opus 5.6 · ctx 47% of window, 186k/150k budget · out 1.2MB/1 · $3.10"
    box.hook("subagent", box.event("SubagentStart", agent_id="a1"))
    assert line(box, status(), "--segment") == "ctx 47% of window, 186k/150k budget · out 1.2MB/1 1 agent"


@pytest.mark.parametrize(
    ("percent", "tokens", "expected"),
    [
        (49.9, 119_999, "ctx 49% of window, 120k/150k budget"),
        (50, 120_000, "\x1b[33mctx 50%\x1b[0m of window, \x1b[33m120k/150k\x1b[0m budget"),
        (79, 150_000, "\x1b[33mctx 79%\x1b[0m of window, \x1b[31m150k/150k\x1b[0m budget"),
        (80, 149_999, "\x1b[31mctx 80%\x1b[0m of window, \x1b[33m150k/150k\x1b[0m budget"),
        (None, 0, "ctx --"),
        (0, 0, "ctx 0%"),
        ("47", 0, "ctx --"),
    ],
)
def test_colour_bands(box, percent, tokens, expected):
    assert line(box, status(percent, tokens), "--segment", NO_COLOR="") == expected


def test_with_the_budget_off_the_tokens_stand_alone(box):
    assert line(box, status(), "--segment", ZENIFY_METER_CONTEXT_TOKENS="0") == "ctx 47% of window, 186k"


@pytest.mark.parametrize(
    ("warm", "expires_in", "tokens", "shown"),
    [(False, 0, 60_000, True), (True, -5, 60_000, True), (True, 300, 60_000, False), (False, 0, 59_999, False)],
)
def test_a_cold_cache_on_a_large_context_is_named(box, warm, expires_in, tokens, shown):
    cache = {"warm": warm, "expires_at": expires_in and time.time() + expires_in, "recache_tokens_if_cold": tokens}
    assert ("cache cold: next prompt rewrites 60k" in line(box, status(prompt_cache=cache))) == shown


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("54", "Opus 5.6 · ctx 47% of window, 186k/150k budget · $3.10"),
        ("53", "ctx 47% of window, 186k/150k budget · $3.10"),
        ("34", "ctx 186k/150k budget"),
        ("19", "ctx 47%"),
    ],
)
def test_a_narrow_terminal_keeps_what_matters_most(box, columns, expected):
    assert line(box, status(), COLUMNS=columns) == expected


@pytest.mark.parametrize("payload", [b"", b"{", b"[1]", b'{"context_window": {"used_percentage": NaN}, "cost": 3}'])
def test_bad_input_still_gives_a_line(box, payload):
    assert line(box, payload) == "ctx --"


def test_an_unreadable_store_costs_only_its_own_figures_and_is_logged_once(box):
    (box.state / "sessions" / SESSION / "session.jsonl").mkdir(parents=True)
    assert line(box, status()) == "Opus 5.6 · ctx 47% of window, 186k/150k budget · $3.10"
    [error] = box.errors()
    assert "Not a regular file" in error


def test_names_stay_text_in_any_locale(box):
    shown = line(box, status(model={"display_name": "\x1b[2J模型"}), LC_ALL="C", PYTHONIOENCODING="ascii")
    assert shown.startswith("\\x1b[2J模型 · ctx")


@pytest.mark.parametrize(("own", "shown"), [("echo top; grep -o Opus", "top\nOpus · "), ("exit 3", "")])
def test_a_wrapped_command_gets_the_same_input(box, own, shown):
    assert line(box, status(), "--wrap", own) == f"{shown}ctx 47% of window, 186k/150k budget"


def test_our_segments_fit_beside_a_wrapped_line(box):
    assert line(box, status(), "--segment", "--wrap=echo mine", COLUMNS="27") == "mine · ctx 186k/150k budget"
    assert line(box, status(), "--wrap", "echo mine", COLUMNS="26") == "mine · ctx 47%"


@pytest.mark.parametrize(
    ("printed", "columns"),
    [
        ("\x1b]8;;https://example.com/pull/12\x07PR 12\x1b]8;;\x07", 5),
        ("\x1b]8;id=1;https://example.com\x1b\\PR\x1b]8;;\x1b\\", 2),
        ("\x1b[38:2::1:2:3ma\x1b[K\x1b(B\x1b[m", 1),
        ("模型ｘ", 6),
        ("e\u0301 \u1112\u1161\u11ab", 4),
        ("🚀 ⚠\ufe0f", 5),
        ("👩\u200d👩\u200d👧👍🏽🇵🇹", 6),
        ("a\tb", 9),
    ],
)
def test_width_is_what_the_terminal_shows(box, printed, columns):
    assert cells.count(printed) == columns
    own = f"cat {box.write('own.txt', printed)}"
    assert (
        line(box, status(), "--wrap", own, COLUMNS=str(columns + 38))
        == f"{printed} · ctx 47% of window, 186k/150k budget"
    )
    assert line(box, status(), "--wrap", own, COLUMNS=str(columns + 37)) == f"{printed} · ctx 186k/150k budget"


def test_a_wide_model_name_counts_double(box):
    payload = status(model={"display_name": "模型模型"})
    assert line(box, payload, COLUMNS="54").startswith("模型模型")
    assert line(box, payload, COLUMNS="53").startswith("ctx")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("arn:aws:bedrock:eu-west-1:000000000000:application-inference-profile/abc123xyz", "abc123xyz"),
        ("arn:aws:bedrock:us-east-1:000000000000:inference-profile/us.claude-opus-v1:0", "us.claude-opus-v1:0"),
        ("projects/000000000000/locations/global/publishers/anthropic/models/claude-opus", "claude-opus"),
        ("anthropic/claude-opus", "anthropic/claude-opus"),
    ],
)
def test_a_long_model_id_shows_its_end(box, name, shown):
    assert line(box, status(model={"display_name": name})).startswith(f"{shown} · ctx")


@pytest.mark.parametrize(
    ("tokens", "shown", "asked"),
    [
        (200_000, "\x1b[31mctx 100%\x1b[0m of window, \x1b[31m200k/150k\x1b[0m budget", True),
        (200_001, "ctx 100% of window, 200k/400k budget", False),
    ],
)
def test_a_context_above_the_window_proves_it_wrong_for_the_meter_too(box, tokens, shown, asked):
    env, payload = {"ZENIFY_METER_CONTEXT_TOKENS": "400000"}, status(100, tokens)
    payload["context_window"]["context_window_size"] = 200_000
    assert line(box, payload, "--segment", NO_COLOR="", **env) == shown
    history.append(box.transcript, history.reply(tokens))
    assert bool(box.meter(env=env, context_window={"context_window_size": 200_000})) == asked


NEW_YEAR = 4_102_444_800  # a Friday


@pytest.mark.parametrize(
    ("five_hour", "seven_day", "shown"),
    [
        ((50, NEW_YEAR), (50, NEW_YEAR), ""),
        ((50.5, NEW_YEAR), (3, NEW_YEAR + 90_000), " · 5h 50% (resets 02:00) week 3% (resets Sat 03:00)"),
        ((0, NEW_YEAR), (91, NEW_YEAR), " · 5h 0% (resets 02:00) week 91% (resets Fri 02:00)"),
        ((99, 1000), (10, NEW_YEAR), ""),
        ((70, 1e15), (None, None), " · 5h 70%"),
        ((NEW_YEAR, NEW_YEAR), (60, NEW_YEAR), " · week 60% (resets Fri 02:00)"),
    ],
)
def test_plan_limits_appear_once_either_passes_half(box, five_hour, seven_day, shown):
    windows = {"five_hour": five_hour, "seven_day": seven_day}
    limits = {key: {"used_percentage": used, "resets_at": reset} for key, (used, reset) in windows.items()}
    assert (
        line(box, status(rate_limits=limits), TZ="EET-2")
        == f"Opus 5.6 · ctx 47% of window, 186k/150k budget · $3.10{shown}"
    )


@pytest.mark.parametrize(
    ("columns", "shown"),
    [
        (87, " · 5h 20% (resets 02:00) week 91% (resets Fri 02:00)"),
        (86, " · week 91% (resets Fri 02:00)"),
        (58, " · week 91%"),
        (45, ""),
    ],
)
def test_a_narrow_terminal_keeps_the_fuller_plan_limit(box, columns, shown):
    used = {"five_hour": 20, "seven_day": 91}
    limits = {key: {"used_percentage": percent, "resets_at": NEW_YEAR} for key, percent in used.items()}
    assert (
        line(box, status(rate_limits=limits), TZ="EET-2", COLUMNS=str(columns))
        == f"ctx 47% of window, 186k/150k budget{shown}"
    )


@pytest.mark.parametrize(("percent", "shown"), [(50, ""), (104.5, " · spend 104% (resets Jan 01)")])
def test_a_gateways_spend_limit_is_shown_even_when_overdrawn(box, percent, shown):
    limits = {"spend_limit": {"used_percentage": percent, "resets_at": NEW_YEAR}}
    assert line(box, status(rate_limits=limits), TZ="UTC").endswith(f"$3.10{shown}")


def shares(five_hour, week):
    used = {"five_hour": five_hour, "seven_day": week}
    return {kind: {"used_percentage": percent, "resets_at": NEW_YEAR} for kind, percent in used.items() if percent}


def kept():
    return [(share.kind, share.percent) for share in plan_limits.kept()]


@pytest.mark.parametrize("flags", [[], ["--segment"], ["--wrap", "echo mine"]])
def test_each_new_share_is_kept_once_however_often_idle_sessions_repeat_it(box, flags):
    for five_hour, week in [(10.2, 3), (10.9, 3), (25, 4), (10, 3), (None, 3), (NEW_YEAR, 4)]:
        line(box, status(rate_limits=shares(five_hour, week)), *flags)
    assert kept() == [("five_hour", 10), ("seven_day", 3), ("five_hour", 25), ("seven_day", 4)]


def test_another_accounts_shares_are_kept_apart_and_an_api_key_leaves_none(box):
    line(box, status())
    assert not (box.state / "plan").exists()
    line(box, status(rate_limits=shares(10, 3)), CLAUDE_CONFIG_DIR=str(box.home / "work"))
    line(box, status(rate_limits=shares(70, None)), CLAUDE_CONFIG_DIR=str(box.home / ".claude"))
    assert kept() == [("five_hour", 70)]


def test_shares_that_cannot_be_kept_are_still_shown(box):
    box.write(box.state / "plan", "not a folder")
    assert "5h 70%" in line(box, status(rate_limits=shares(70, 3)))
    assert "File exists" in box.errors()[-1]


COLD = {"warm": False, "recache_tokens_if_cold": 90_000}


@pytest.mark.parametrize(
    ("payload", "flags", "suggested"),
    [
        (status(79, 149_999, rate_limits={"five_hour": {"used_percentage": 99}}), [], False),
        (status(80, 9_000), [], True),
        (status(10, 150_000), ["--segment"], True),
        (status(10, 90_000, prompt_cache=COLD), [], True),
        (status(10, 90_000, prompt_cache=COLD), ["--segment"], False),
    ],
)
def test_red_or_a_named_cold_cache_arms_the_hand_off(box, payload, flags, suggested):
    line(box, payload, *flags)
    assert Store(SESSION).clear_suggested == suggested


def test_a_suggestion_that_cannot_be_stored_loses_no_segment(box):
    box.write(box.state / "sessions", "not a folder")
    assert line(box, status()) == "Opus 5.6 · ctx 47% of window, 186k/150k budget · $3.10"
    assert "File exists" in box.errors()[-1]


def test_with_auto_on_its_budget_is_shown_and_folds_once_there_are_any(box):
    box.zenify("auto", "on", "--summary", "--budget", "120k")
    box.hook("session", box.event("SessionStart", source="startup"))
    assert line(box, status(20, 41_000), "--segment") == "ctx 20% of window, 41k/120k budget"
    with Store(SESSION) as session:
        session.folds = 2
    assert line(box, status(20, 41_000)) == "Opus 5.6 · ctx 20% of window, 41k/120k budget · 2 folds · $3.10"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ({"budget": 300_000, "folds": 1}, "41k/300k budget · 1 fold"),
        ({"budget_choice": "hold"}, "41k · folds on hold"),
    ],
)
def test_the_budget_that_the_mod_keeps_is_the_one_shown(box, stored, shown):
    with Store(SESSION) as session:
        for name, value in {"budget_by": "mod", **stored}.items():
            setattr(session, name, value)
    assert line(box, status(20, 41_000), "--segment") == f"ctx 20% of window, {shown}"


def test_a_window_written_after_the_session_began_is_not_claimed(box):
    box.hook("session", box.event("SessionStart", source="startup"))
    box.zenify("auto", "on", "--summary", "--budget", "90k")
    assert line(box, status(20, 41_000), "--segment") == (
        "ctx 20% of window, 41k/150k budget · auto changes at the next start"
    )


@pytest.mark.parametrize(("percent", "hours_left", "warned"), [(30, 4, True), (19, 4, False), (9, 4.9, False)])
def test_a_plan_limit_under_half_shows_when_the_pace_would_exhaust_it(box, percent, hours_left, warned):
    limits = {"five_hour": {"used_percentage": percent, "resets_at": int(time.time() + hours_left * 3600)}}
    assert (f"5h {percent}% runs out " in line(box, status(rate_limits=limits))) == warned


def test_a_cache_is_not_called_cold_where_there_is_none_or_the_notes_renewed_it(box):
    assert "cold" not in line(box, status(prompt_cache=COLD | {"caching_observed": False}))
    assert "cold" in line(box, status(prompt_cache=COLD | {"caching_observed": True}))
    box.hook("fold", box.event("Fold", protocol=protocol.PROTOCOL, ask="renewed", until=(time.time() + 300) * 1000))
    assert "cold" not in line(box, status(prompt_cache=COLD))


def test_the_plugins_mod_gets_the_same_line_from_its_own_figures(box):
    usage = {
        "context": {"tokens": 100_000, "window": 200_000},
        "cost": {"usd": 3.1},
        "rateLimits": [{"kind": "seven_day", "percentUsed": 91, "resetsAt": "2100-01-01T00:00:00Z"}],
    }
    sent = {"session_id": SESSION, "usage": usage, "host": {"label": "Opus 5.6", "ceiling": 167_000}}
    assert line(box, sent, TZ="UTC") == (
        "Opus 5.6 · ctx 50% of window, 100k/150k budget · $3.10 · week 91% (resets Fri 00:00)"
    )
    assert kept() == [("seven_day", 91)]


def test_a_wrapped_command_that_hangs_is_ended_with_its_children(box):
    os.mkfifo(box.workspace / "held")
    held = os.open(box.workspace / "held", os.O_RDONLY | os.O_NONBLOCK)
    assert (
        line(box, status(), "--wrap", "echo mine; sleep 500 >held; echo late")
        == "mine · ctx 47% of window, 186k/150k budget"
    )
    select.select([held], [], [], 60)  # a killed child takes a moment to go
    assert os.read(held, 1) == b""  # with a writer left, this would raise
    os.close(held)


def test_a_child_that_holds_the_pipe_is_neither_awaited_nor_ended(box):
    os.mkfifo(box.workspace / "go")
    assert line(box, status(), "--wrap", "(: <go; :) & echo mine") == "mine · ctx 47% of window, 186k/150k budget"
    box.run("sh", "-c", ": >go", timeout=60)  # this opens only when the child, still alive, opens its own end


def test_a_wrapped_command_that_floods_is_cut_short(box):
    assert line(box, status(), "--wrap", "yes") == "y\n" * 31_999 + "y · ctx 47% of window, 186k/150k budget"


def test_real_client_shows_our_segments_beside_a_line_that_hangs(box, host):
    host.write_settings({"statusLine": {"type": "command", "command": "echo 模型; sleep 500"}})
    box.zenify("install", "--wrap-statusline")
    with host.terminal() as terminal:
        terminal.wait(lambda: "模型 · ctx --" in terminal.screen())
