"""HTML built as a tree, so that a string can only ever be text."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.reports.wording import Grid

NARROW_COLUMNS = 4  # so many fit a phone side by side


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """An HTML element. `name` may end in classes, as in `div.chart`."""
    name, *classes = name.split(".")
    attributes |= {"class": " ".join(classes)} if classes else {}
    element = Element(name, {key.replace("_", "-"): text.printable(str(value)) for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + text.printable(child)
        else:
            element.text = (element.text or "") + text.printable(child)
    return element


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


def pasteable(lines: str) -> Element:
    """A block of text that one touch selects. Its line ends are kept, where `tag` would show them as escapes."""
    block = tag("pre")
    block.text = "\n".join(map(text.printable, lines.split("\n")))
    return block


def sentence(words: str, name: str = "p") -> Element:
    """What stands between backticks is set as code."""
    return tag(name, *(tag("code", piece) if place % 2 else piece for place, piece in enumerate(words.split("`"))))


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
    page = ElementTree.tostring(tag("html", head, tag("body", *body), lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{page}\n".encode()
