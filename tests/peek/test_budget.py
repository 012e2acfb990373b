"""Whatever the file and the budget: never over, never empty, and every line and window is the source's."""

import io

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import peeking
from zenify.peek import budget as budgets
from zenify.peek import inputs, pdf, terms

FRAGMENTS = [
    "def get(x):",
    "class Get:",
    "get = () => {",
    "}",
    "# get",
    '"""',
    "`",
    "key: get",
    "[get]",
    "é数🙂 ",
    "\t",
    "",
]
lines = st.builds(
    lambda indent, fragment, times: " " * indent + fragment * times,
    st.sampled_from([0, 2, 4]),
    st.sampled_from(FRAGMENTS),
    st.sampled_from([1, 1, 1, 1, 9, 400]),
)
texts = st.builds(lambda some, times: "\n".join(some * times), st.lists(lines, max_size=20), st.integers(1, 12))
names = st.sampled_from(["a.py", "a.md", "a.yaml", "a.toml", "a.log"])
queries = st.sampled_from([None, "get", "Get.get x", "数", "absent"])


@settings(max_examples=300)
@given(texts, names, queries, st.integers(200, 9_000))
def test_a_text_view_fits_by_itself_and_is_true(source, name, find, budget):
    output = peeking.view(source, name, find, budget)
    assert 0 < len(output) <= budget
    assert peeking.delivered(output, source) == list(peeking.numbered(output))
    data = source.encode()
    for line, start, end, text in peeking.windows(output):
        assert (data.count(b"\n", 0, start) + 1, data[start:end].decode().removesuffix("\n")) == (line, text)


@given(st.binary(max_size=300).map(lambda data: b"x" + data.replace(b"\0", b"\n")), names, queries, st.integers(1, 400))
def test_any_bytes_and_any_budget_print_something_harmless(data, name, find, budget):
    output = budgets.printed(peeking.view(data, name, find, budget).split("\n")[:-1], budget)
    assert 0 < len(output) <= budget
    assert not set(output) & set("\x1b\r\x07\x9b")


@given(st.lists(st.integers(0, 200), min_size=1, max_size=8), st.sampled_from(["x", "é", "🙂", "\x1b[0m ok"]))
def test_every_match_in_a_long_line_is_shown_whole_however_near_the_next(gaps, filler):
    source = filler * 2_001 + "".join(f"{filler * gap}needle{index};" for index, gap in enumerate(gaps))
    shown = "\n".join(text for *_, text in peeking.windows(peeking.view(source, "a.js", "needle")))
    assert [index for index in range(len(gaps)) if f"needle{index};" not in shown] == []


@settings(max_examples=40)
@given(st.sampled_from([None, "word"]), st.sampled_from([None, [range(2, 6)]]), st.integers(200, 3_000))
def test_a_pdf_view_fits_by_itself(find, pages, budget):
    file = io.BytesIO(peeking.pdf([[f"word {line} " * page for line in range(9)] for page in range(1, 7)]))
    book = inputs.Input(file, "a.pdf", "a.pdf")
    assert 0 < budgets.characters(pdf.view(book, find and terms.parse(find), pages, budget)) <= budget
