import pytest

from tests.support import peeking
from zenify.peek import logs

FRAMES = [f'  File "app/step{depth}.py", line {depth}, in run' for depth in range(30)]
TRACEBACK = ["Traceback (most recent call last):", *FRAMES, "KeyError: 'tenant'"]


def log(events, stamp="2026-03-01 10:00:00 "):
    """20,000 lines of INFO; `events` puts lines in the place of some."""
    entries = (events.get(number, [f"INFO served request {number}"]) for number in range(20_000))
    return "".join(stamp + "\n".join(entry) + "\n" for entry in entries)


@pytest.mark.parametrize("nuls", [1, 500, 3_000_000])
@pytest.mark.parametrize("before", ["", "started\n"])
def test_a_log_with_nuls_near_its_start_is_text(nuls, before):
    content = before + "\0" * nuls + log({7_000: ["WARN the needle"]})
    overview = peeking.view(content, "app.log")
    assert "served request 0" in overview
    assert "request 19999" in overview
    assert overview.count("NULs]") <= 2
    assert "WARN the needle" in peeking.view(content, "app.log", "needle")


@pytest.mark.parametrize(("name", "stamp"), [("app.log", "10:00:00 "), ("stdin", "10:00:00 "), ("run.txt", "")])
@pytest.mark.parametrize("find", ["failed", "Traceback", "KeyError"])
@pytest.mark.parametrize("every", [15_000, 40])
def test_a_match_comes_with_its_whole_traceback(name, stamp, find, every):
    content = log({number: ["ERROR job failed", *TRACEBACK] for number in range(5_000, 20_000, every)}, stamp)
    shown = peeking.view(content, name, find)
    assert set(range(5_002, 5_033)) <= set(peeking.delivered(shown, content))
    assert 7_500 < len(shown) <= 8_000


def test_a_match_in_a_table_does_not_spend_the_budget_on_its_neighbours():
    assert len(peeking.numbered(peeking.view(log({9: ["needle"]}), "a.csv", "needle"))) == 5


@pytest.mark.parametrize("form", ["{} {}", "level={} msg={}", '{{"level":"{}","msg":"{}"}}', "[{}] {}"])
@pytest.mark.parametrize("name", ["app.log.1", "syslog"])
def test_the_overview_shows_rare_errors_among_common_ones(form, name):
    def line(level, message):
        return [form.format(level if form == "{} {}" else level.lower(), message)]

    events = {number: line("ERROR", f"timeout for u{number:x}9 after {number} ms") for number in range(0, 20_000, 10)}
    events |= {3_333: line("FATAL", "out of memory"), 12_345: line("ERROR", "disk is full")}
    events |= {number: ["INFO no fatal error, all critical checks pass"] for number in range(7, 20_000, 100)}
    shown = peeking.view(log(events), name)
    assert "Lines by level: 1 FATAL, 2,001 ERROR." in shown
    assert {1, 3_334, 12_346, 20_000} <= set(peeking.numbered(shown))
    assert len(shown) <= 8_000


@pytest.mark.parametrize(
    ("form", "info", "error", "fatal"),
    [
        ('{{"level":{},"time":1,"msg":"{}"}}', 500, 50, 60),
        ("[10:00:00 {}] {}", "INF", "ERR", "FTL"),
        ("{}0301 10:00:00.000000 1 main.go:4] {}", "I", "E", "F"),
    ],
)
def test_levels_given_as_codes_count(form, info, error, fatal):
    usual = [form.format(info, "fine")] * 5_000
    rare = [form.format(error, "disk is full"), form.format(fatal, "out of memory")]
    lines = [form.format(error, "no route"), *usual, *rare, "Every [stderr] line", "F1234 is a part", *usual]
    shown = peeking.view("\n".join(lines), "app.log")
    assert "Lines by level: 1 FATAL, 2 ERROR." in shown
    assert {5_002, 5_003} <= set(peeking.numbered(shown))


def test_far_into_a_huge_log_the_levels_own_names_still_count():
    block = b'12:00 FATAL disk\n12:01 CRIT fan\n{"level":"error","msg":"late"}\n'
    near, far = logs.Alerts(), logs.Alerts()
    near.add(0, 1, block)
    far.add(logs.THOROUGH_BYTES, 1, block)
    assert (near.counts, far.counts) == ({"FATAL": 2, "ERROR": 1}, {"FATAL": 1, "ERROR": 1})


@pytest.mark.parametrize("width", [0, 5, 200])
def test_lines_are_numbered_alike_whether_short_or_long(width):
    content = ("x" * width + "\n") * 9_000 + "ERROR the needle\n" + ("x" * width + "\n") * 999
    assert "9001\tERROR the needle" in peeking.view(content, "app.log")
    assert peeking.view(content, "app.log", "needle").startswith("app.log, 10,000 lines;")
    assert "9001\tERROR the needle" in peeking.view(content, "app.log", "needle")
