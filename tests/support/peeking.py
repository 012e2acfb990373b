"""Peek's fixtures, and its probe: a line is delivered only if its number and its text are the source's."""

import ast
import io
import random
import re
import zlib

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from zenify.peek import budget as budgets
from zenify.peek import plain, terms
from zenify.peek.document import Document
from zenify.peek.inputs import Input
from zenify.peek.source import Source


def view(content, name="sample.py", find=None, budget=budgets.DEFAULT_CHARS):
    """The view of a text, made in this process and not yet clipped to its budget."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return "".join(f"{line}\n" for line in plain.view(Input(file, name, name), find and terms.parse(find), budget))


def definitions(content, name):
    return Document(name, Source(io.BytesIO(content), budgets.DEFAULT_CHARS)).definitions


def windows(output):
    """Each window on a long line as (line, start, end, text)."""
    found = re.findall(r"^line (\d+), bytes (\d+)-(\d+): (.*)$", output, re.MULTILINE)
    return [(int(line), int(start), int(end), text) for line, start, end, text in found]


def numbered(output):
    return {int(found[1]): found[2] for found in re.finditer(r"^(\d+)\t(.*)$", output, re.MULTILINE)}


def delivered(output, source):
    """The numbers of the lines that a view gives exactly, in the order printed."""
    lines = source.split("\n")
    return [number for number, text in numbered(output).items() if lines[number - 1 : number] == [text]]


def outline(output):
    """Each entry of an outline as (first, last, label)."""
    entries = re.findall(r"^ *(\d+)-(\d+) \(\d+\) (.*)$", output, re.MULTILINE)
    return [(int(first), int(last), label) for first, last, label in entries]


def python_definitions(source):
    """Every function and class as (name, first, last), by Python's own parser."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    return [
        (node.name, node.lineno, node.end_lineno) for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)
    ]


MEMBER_FORMS = (
    ("function {}(key, options) {{", "}"),
    ("async function {}(key) {{", "}"),
    ("const {} = (key, options = {{}}) => {{", "};"),
    ("const {} = async function (key) {{", "};"),
    ("api.{} = key => {{", "};"),
    ("const {} = debounce((key) => {{", "}, 50);"),
)


def factory_closure(members=300):
    """JavaScript that is one function, whose members call each other; and its definitions as (name, first, last)."""
    verbs, nouns = ("get", "set", "load", "flush", "merge"), ("User", "Order", "Cart", "Token", "Page", "Row")
    names = [f"{verbs[index % 5]}{nouns[index // 5 % 6]}{index // 30 or ''}" for index in range(members)]
    lines, definitions = ["export function createStore(config) {", "  const api = {};"], []
    for index, name in enumerate(names):
        opening, closing = MEMBER_FORMS[index % len(MEMBER_FORMS)]
        calls = (
            names[(index * 7 + step * step) % members] for step in range(200 if index % 50 == 9 else 2 + index % 17)
        )
        body = [f"    state[key] = {call}(key, config);" for call in calls]
        definitions.append((name, len(lines) + 2, len(lines) + len(body) + 3))
        lines += ["", f"  {opening.format(name)}", *body, f"  {closing}"]
    lines += [f"  return {{ {', '.join(names[:20])} }};", "}"]
    return "\n".join(lines) + "\n", [("createStore", 1, len(lines)), *definitions]


def pdf(pages, bookmarks=(), **encryption):
    """A PDF. Each page is a list of lines, or the bytes of its drawing instructions; a bookmark is (title, page)."""

    def dictionary(**items):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in items.items()})

    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for content in pages:
        if not isinstance(content, bytes):
            content = f"BT /F1 9 Tf 11 TL 40 800 Td {' '.join(f'({line}) Tj T*' for line in content)} ET".encode()
        stream = StreamObject()
        stream.set_data(zlib.compress(content))
        stream.update(dictionary(Filter=NameObject("/FlateDecode")))
        page = writer.add_blank_page(595, 842)
        page.update(dictionary(Resources=dictionary(Font=dictionary(F1=font)), Contents=writer._add_object(stream)))
    for title, page in bookmarks:
        writer.add_outline_item(title=title, page_number=page - 1)
    if encryption:
        writer.encrypt(**encryption)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def noise_png(width=500, height=400):
    """An image that does not compress, and so is over the guard's limit."""
    image = Image.frombytes("RGB", (width, height), random.Random(0).randbytes(width * height * 3))
    image.save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()
