import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import history
from tests.support.chat import Chat, bash, read
from zenify.core import config
from zenify.core.prices import Prices
from zenify.history import reader
from zenify.history.catalogue import Catalogue
from zenify.history.selection import History
from zenify.host.transcript import stream
from zenify.reports import cost
from zenify.reports.context import at_end


@pytest.fixture
def chat(box):
    made = Chat(box, project="/дом/项目").prompt("Привет").reply(1_000, read("/файл", 3_000), output=5)
    return made.reply(2_005, bash(chars=900), output=5).compact().reply(1_200)


def report(box, transcript):
    selected = History(Catalogue([transcript]), Prices(config.load(str(box.workspace))))
    return cost.measure(selected)


SAVED_AS = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "a byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "no final newline": bytes.rstrip,
    "blank lines": lambda data: data.replace(b"\n", b"\n \n\n"),
    "two objects on a line": lambda data: data.replace(b"\n", b"", 2),
    "escapes and spaces": lambda data: "".join(json.dumps(json.loads(x)) + "\n" for x in data.splitlines()).encode(),
    "half a surrogate pair": lambda data: data.replace(b'"xx', b'"\\ud83dx'),
    "a byte that is not UTF-8": lambda data: data.replace("П".encode(), b"\xe9"),
    "all of it twice": lambda data: data * 2,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(chat, form):
    clean = reader.read(str(chat.path))
    chat.path.write_bytes(SAVED_AS[form](chat.path.read_bytes()))
    assert reader.read(str(chat.path)) == clean
    assert [request.context for request in clean.unpack()[0].requests] == [1_000, 2_005, 1_200]


def test_utf16_is_named(box, chat):
    chat.path.write_bytes(chat.path.read_text().encode("utf-16"))
    assert "s1.jsonl was skipped: It is UTF-16" in box.zenify("cost").stderr
    assert "UTF-16" in box.zenify("context", chat.path, code=1).stderr


def test_damaged_lines_are_skipped_and_counted(box, chat):
    impossible = json.dumps(history.reply(10**30)).encode()
    deep = b'{"attachment":' + b"[" * 10**6 + b"]" * 10**6 + b"}"  # Python 3.14 can read a tenth as deep
    damage = [b"// a comment", b'{"type":"assistant","mess', b"\0" * 50, b"[1]", impossible, deep]
    chat.path.write_bytes(b"\n".join([*damage, chat.path.read_bytes()]))
    assert "Skipped 6 damaged lines." in box.zenify("cost").stdout
    assert box.json("cost")["totals"]["requests"] == 3


@pytest.mark.parametrize(("spare", "requests"), [(1, 3), (-1, 2)])
def test_the_longest_line(chat, monkeypatch, spare, requests):
    lines = chat.path.read_bytes().splitlines()
    lines[1] = lines[1].replace(b"{", b"{" + b" " * 5_000, 1)
    chat.path.write_bytes(b"\n".join(lines))
    monkeypatch.setattr(stream, "MAX_LINE_BYTES", len(lines[1]) + spare)
    found = reader.read(str(chat.path))
    assert (len(found.unpack()[0].requests), found.damaged_lines) == (requests, 3 - requests)


def test_a_new_kind_of_block_does_not_hide_the_counts(box):
    chat = Chat(box).add(history.reply(500, content=[{"type": "new", "text": {"a": 1}}]))
    assert report(box, reader.read(str(chat.path))).context.carried_tokens == 500


def test_context_is_the_last_message_pass(box):
    passes = [{"type": "message", "input_tokens": tokens} for tokens in (400, 600)]
    found = report(box, reader.read(str(Chat(box).reply(0, input_tokens=1_000, iterations=passes).path)))
    assert (found.totals.input, found.context.carried_tokens) == (1_000, 600)


@pytest.mark.parametrize(
    "stamp", ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "1971-01-01T00:00:00Z", "soon", None]
)
def test_a_clock_that_jumps_loses_no_request(box, chat, stamp):
    chat.add(history.reply(70, timestamp=stamp)).reply(5)
    found = report(box, reader.read(str(chat.path)))
    assert (found.totals.requests, found.last_day) == (5, "2026-03-02")


@given(st.lists(st.tuples(st.integers(1, 10**6), st.lists(st.integers(0, 999), min_size=1, max_size=3))), st.integers())
@settings(max_examples=60)
def test_totals_do_not_depend_on_order_repeats_or_noise(box, responses, seed):
    chat = Chat(box).prompt()
    for number, (context, outputs) in enumerate(responses):
        for output in outputs:
            chat.reply(context, bash(chars=output), output=output, id=f"m{number}")
    lines = chat.path.read_bytes().splitlines()
    shuffle = random.Random(seed)
    cut = [line[: shuffle.randrange(1, len(line))] for line in shuffle.choices(lines, k=3)]
    lines += shuffle.choices(lines, k=5) + cut
    chat.path.write_bytes(b"\n".join(shuffle.sample(lines, len(lines))))
    found = report(box, reader.read(str(chat.path)))
    chat.path.unlink()
    assert (found.totals.requests, found.damaged_lines) == (len(responses), 3)
    assert found.totals.cache_read == sum(context for context, _ in responses)
    assert found.totals.output == sum(max(outputs) for _, outputs in responses)


def places(value):
    """Every container and key within a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["image", "user"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "message"]), inner),
    max_leaves=3,
)


@given(st.lists(st.tuples(st.integers(0, 999), ANY_JSON), min_size=1, max_size=6))
@settings(max_examples=300)
def test_any_value_in_any_field_still_adds_up(box, chat, changes):
    records = [json.loads(line) for line in chat.path.read_bytes().splitlines()]
    found = list(places(records))
    for choice, value in changes:
        container, key = found[choice % len(found)]
        container[key] = value
    transcript = reader.read(str(box.write("changed.jsonl", "\n".join(map(json.dumps, records)))))
    whole = report(box, transcript)
    assert sum(tool.carried_tokens for tool in whole.tools) <= whole.context.carried_tokens
    for thread in transcript.unpack():
        end = at_end(thread, top=10)
        assert 0 <= end.fixed <= end.base == end.final_context - sum(end.families.values())
