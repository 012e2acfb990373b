"""HTML built as a tree, so that a string can only ever be text."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.reports.page import Grid

NARROW_COLUMNS = 3  # so many fit a phone side by side
WHOLE_CHARS = 20  # a longer word may have to break
_BETWEEN_WORDS = re.compile(r"(\s+|(?<=\w)(?:[/\\]|__))")


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """An HTML element. `name` may end in classes, as in `div.chart`."""
    name, *classes = name.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    element = Element(name, {key.replace("_", "-"): text.printable(str(value)) for key, value in attributes.items()})
    for child in children:
        _append(element, child if isinstance(child, Element) else text.printable(child))
    return element


def _append(element: Element, child: Element | str) -> None:
    if isinstance(child, Element):
        element.append(child)
    elif len(element):
        element[-1].tail = (element[-1].tail or "") + child
    else:
        element.text = (element.text or "") + child


def table(grid: Grid) -> Element:
    """On a phone, a table of many columns gives each row's name a line of its own."""
    kinds = [".number" if heading.startswith(">") else "" for heading in grid.headings]

    def heading(words: str, kind: str) -> Element:
        return tag(f"th{kind}", words.lstrip(">").replace("\n", " "), scope="col")

    head = tag("thead", tag("tr", *map(heading, grid.headings, kinds)))
    rows = (tag("tr", *(tag(f"td{kind}", cell) for cell, kind in zip(row, kinds, strict=True))) for row in grid.rows)
    return tag("div.grid.wide" if len(kinds) > NARROW_COLUMNS else "div.grid", tag("table", head, tag("tbody", *rows)))


def disclosure(summary: str, *children: Element) -> Element:
    """A collapsed section, which opens by touch or keyboard and is printed open."""
    return tag("details", tag("summary", summary), *children)


def pasteable(lines: str, label: str) -> Element:
    """A block of text that one touch selects. Its line ends are kept, where `tag` would show them as escapes.

    With no script, a keyboard can select text only in a field, so one covers the block while it has the focus.
    A field of one line cannot wrap, so it stays unseen and the block looks selected in its place.
    """
    block = tag("pre", aria_hidden="true")
    block.text = text.printable(lines, "\n")
    if "\n" in lines:
        field = tag("textarea", readonly="", aria_label=label)
        field.text = block.text
    else:
        field = tag("input", readonly="", aria_label=label, value=lines)  # Tab selects all of it
    return tag("div.pasteable", block, field)


def sentence(words: str, name: str = "p") -> Element:
    """What stands between backticks is set as code."""
    return tag(name, *(tag("code", piece) if place % 2 else piece for place, piece in enumerate(words.split("`"))))


def _wrap_at_words(element: Element) -> None:
    """Let a line end after a path's slash, and not at the hyphen in a date, a flag or a model's name."""
    children: list[Element | str] = [element.text or ""]
    for child in element:
        if child.tag != "textarea":
            _wrap_at_words(child)
        children += child, child.tail or ""
        child.tail = None
    element[:], element.text = [], None
    for part in children:
        for piece in _BETWEEN_WORDS.split(part) if isinstance(part, str) else [part]:
            if isinstance(piece, str) and piece.strip() and ("-" in piece or len(piece) > WHOLE_CHARS):
                element.append(tag("span.long" if len(piece) > WHOLE_CHARS else "span.word", piece))
            else:
                _append(element, piece)
            if piece in ("/", "\\", "__"):
                element.append(Element("wbr"))


def document(title: str, stylesheet: str, *body: Element) -> bytes:
    style = Element("style")
    style.text = stylesheet
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content="default-src 'none'; style-src 'unsafe-inline'"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        style,
    )
    _wrap_at_words(content := tag("body", *body))
    page = ElementTree.tostring(tag("html", head, content, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n".encode()
