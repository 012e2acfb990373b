import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zenify.core import fastjson
from zenify.install import wiring

TEXT = st.text(st.characters())
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
)


def outcome(parse, data):
    try:
        return repr(parse(data))
    except ValueError:
        return "refused"


@given(VALUES, st.sampled_from([None, 2]))
def test_values_are_read_and_written_as_json_does(value, indent):
    data = json.dumps(value, indent=indent).encode()
    assert repr(fastjson.loads(data)) == repr(json.loads(data))
    assert fastjson.dumps(value) == json.dumps(value, separators=(",", ":")).encode()


@given(st.lists(st.sampled_from([*'{}[]",:\\ \n\f-.e01é', "true", "null", "NaN", '"a"', "\\u00e9"]), max_size=10))
def test_damaged_text_is_refused_as_json_does(pieces):
    data = "".join(pieces).encode()
    assert outcome(fastjson.loads, data) == outcome(json.loads, data)


@pytest.mark.parametrize("payload", [b'{"a" 1}', b'"\\x"', b"{} {}"])
def test_bad_text_is_a_json_error_even_before_json_is_imported(box, payload):
    box.run(*wiring.fast_program(), "hook", "meter", stdin=payload)
    assert box.errors()[0].startswith("JSONDecodeError")
