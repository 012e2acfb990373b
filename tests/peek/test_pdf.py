"""PDFs: outline, pages and search, without poppler."""

import io

import pytest
from pypdf import PdfWriter

from tests.support import guarded_files, machine, peeking
from zenify.peek import inputs, pdf, pdf_file, terms

PAGES = [[f"Chapter {page}", *(f"line {line} of sheet {page}" for line in range(40))] for page in range(1, 13)]


def peek(box, content, *options, name="a.pdf", code=0):
    return box.zenify("peek", box.write(name, content), *options, code=code, env={"PATH": ""})


def test_the_outline_is_the_bookmarks(box):
    heading, _, *entries = peek(box, peeking.pdf(PAGES, [("Start", 1), ("Über", 9)])).stdout.splitlines()
    assert heading.endswith("PDF, 12 pages")
    assert entries == ["1-9 Start", "9-12 Über"]


def test_without_bookmarks_or_a_suffix_it_is_the_first_words(box):
    assert "\n12 Chapter 12 line 0 of sheet 12" in peek(box, peeking.pdf(PAGES), name="download").stdout


def test_pages_give_their_text(box):
    lines = peek(box, peeking.pdf(PAGES), "--pages", "2,12-99").stdout.splitlines()
    assert lines[1:] == ["--- page 2", *PAGES[1], "--- page 12", *PAGES[11]]


@pytest.mark.parametrize("budget", ["400", "1500"])
def test_following_the_advice_reaches_every_line(box, budget):
    options, seen = ["--pages", "1-3", "--budget", budget], set()
    for _ in range(6):
        output = peek(box, peeking.pdf(PAGES), *options).stdout
        seen.update(output.splitlines())
        if not (advice := output.partition("go on with ")[2].split()):
            break
        options = ["--budget", budget, *advice]
    assert seen >= {*PAGES[0], *PAGES[1], *PAGES[2]}


def test_find_lists_the_pages_that_match(box):
    content = peeking.pdf([["a Zebra"], ["none"], ["zebra crossing"], ["other", "ZEBRA"]])
    assert peek(box, content, "--find", "zebra").stdout.splitlines()[1:] == [
        "Matches on 3 pages: 1,3-4",
        "page 1: a Zebra",
        "page 3: zebra crossing",
        "page 4: ZEBRA",
    ]
    assert "No match for zebra" in peek(box, content, "--find", "zebra", "--pages", "2").stdout


def test_a_search_that_runs_out_of_time_says_where_to_go_on(monkeypatch):
    monkeypatch.setattr(pdf_file, "EXTRACT_SECONDS", -1)
    book = inputs.Input(io.BytesIO(peeking.pdf(PAGES)), "a.pdf", "")
    assert "Out of time; search the rest with --pages 2-12" in pdf.view(book, terms.parse("sheet"), None, 900)


@pytest.mark.parametrize("options", [[], ["--pages", "1-2"], ["--find", "word"]])
def test_a_scanned_pdf_is_called_so(box, options):
    assert "scanned" in peek(box, peeking.pdf([b"0 0 595 842 re f"] * 3), *options).stdout


def test_a_pdf_that_opens_without_a_password_is_read(box):
    output = peek(box, peeking.pdf(PAGES, user_password="", owner_password="owner"), "--pages", "1").stdout
    assert "12 pages, encrypted\n--- page 1\nChapter 1\n" in output


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (lambda: peeking.pdf(PAGES, user_password="secret"), "encrypted and needs a password"),
        (lambda: peeking.pdf(PAGES)[:900], "damaged"),
        (lambda: b"<html>Not found</html>", "is not a PDF"),
        (lambda: b"", "damaged"),
        (lambda: peeking.pdf([["one"]]), "has only 1 page"),
        (lambda: peeking.pdf([b"", b" " * (pdf_file.MAX_PAGE_BYTES + 1)]), "decompression bomb"),
        (lambda: peeking.pdf([b"", b" " * 90_000_000]), "decompression bomb"),
    ],
)
def test_a_bad_pdf_gets_one_line(box, content, said):
    done = peek(box, content(), "--pages", "2", code=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert said in done.stderr


def test_a_real_book(box):
    book = machine.corpus() / "media" / "GeoTopo-komprimiert.pdf"
    assert "95-98 5.3 Gauß-Krümmung" in box.zenify("peek", book).stdout
    assert "page 51: 3.2 Fund" in box.zenify("peek", book, "--find", "fundamentalgruppe", "--pages", "50-52").stdout


def test_aes_with_an_empty_password_opens(box):
    writer = PdfWriter(clone_from=guarded_files.pdf(box.workspace / "plain.pdf", 2))
    writer.encrypt("", "owner", algorithm="AES-256")
    writer.write(box.workspace / "locked.pdf")
    assert "Page 2 of the paper" in box.zenify("peek", "locked.pdf", "--pages", "2").stdout
