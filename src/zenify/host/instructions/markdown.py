"""What the host finds in an instruction file's Markdown: comments to drop, and `@path` imports to follow."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

MAX_PARSED_CHARS = 500_000  # over 200,000 tokens; parsing the 4 MiB that the host accepts could take a minute
MAX_PARAGRAPH_CHARS = 50_000  # inline parsing is not linear, so a longer paragraph is searched as plain text

# The host imports a file with one of these suffixes, or with none.
TEXT_SUFFIXES = """
    adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts cxx dart diff edn
    ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs htm html hxx ini jade java js
    json jsx kt kts latex less lhs lock log lua make makefile md mjs ml mli mts org patch php pl pm properties proto ps1
    pug py pyi pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex text toml ts tsx txt vue xml yaml yml
    zsh
"""

_MENTION = re.compile(r"(?<![^\s\ufeff])@((?:[A-Za-z0-9._/-]|~/)(?:[^\s\\]|\\ )*)")
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_SENTENCE_ENDS = ".,;:!?)]}"


def as_loaded(source: str) -> tuple[str, list[str]]:
    """The text without its comment blocks, and the paths it imports, as they are written."""
    if len(source) > MAX_PARSED_CHARS or ("<!--" not in source and "@" not in source):
        return source, []
    unix = re.sub(r"\r\n?", "\n", source)
    references: dict[str, object] = {}
    blocks = _parser(inline=False).parse(unix, references)
    mentions = (found for text in _searched(blocks, references) for found in _MENTION.findall(text))
    imports = list(dict.fromkeys(filter(None, map(_target, mentions))))
    comments = [block for block in blocks if block.level == 0 and _is_comment(block)]
    return _without(comments, unix) if comments else source, imports


def headings(source: str) -> list[tuple[int, int, str]]:
    """The line, counted from 0, the level and the title of each heading outside lists and quotes."""
    blocks = _parser(inline=False).parse(source) if len(source) <= MAX_PARSED_CHARS else []
    starts = (pair for pair in pairwise(blocks) if pair[0].type == "heading_open" and pair[0].level == 0)
    return [(start.map[0], int(start.tag[1]), title.content) for start, title in starts if start.map]


@cache
def _parser(inline: bool) -> MarkdownIt:
    return MarkdownIt().disable(["entity", "text_join"] if inline else ["inline"])


def _is_comment(block: Token) -> bool:
    return block.type == "html_block" and block.content.lstrip().startswith("<!--") and "-->" in block.content


def _uncommented(text: str) -> str:
    return _COMMENT.sub(lambda found: "" if found[1] else found[0], text)


def _without(comments: list[Token], source: str) -> str:
    """A comment takes the empty lines after it along, unless other text shares its line."""
    lines = [line + "\n" for line in source.split("\n")]
    for comment in comments:
        start, end = comment.map or (0, 0)
        while lines[end : end + 1] == ["\n"]:
            end += 1
        rest = _uncommented("".join(lines[start:end]))
        lines[start:end] = [rest if rest.strip() else ""] + [""] * (end - start - 1)
    return "".join(lines)


def _searched(blocks: list[Token], references: dict[str, object]) -> Iterator[str]:
    """The runs of text in which an `@` can start an import."""
    containers: list[str] = []
    for block in blocks:
        if block.nesting > 0:
            containers.append(block.type)
        elif block.nesting < 0:
            containers.pop()
        elif "@" in block.content and _is_comment(block):
            yield _uncommented(block.content)
        elif "@" in block.content and block.type == "inline":
            too_long = len(block.content) > MAX_PARAGRAPH_CHARS
            # The host also searches a list item's raw text, so a code span there hides less than elsewhere.
            if too_long or containers[-2:] == ["list_item_open", "paragraph_open"]:
                yield block.content
            if not too_long:
                yield _plain_text(block.content, references)


def _plain_text(paragraph: str, references: dict[str, object]) -> str:
    """The paragraph with a line break in place of each piece of markup."""

    def text(span: Token) -> str:
        is_bare_backslash = span.type == "text_special" and span.content == span.markup
        return span.content if span.type == "text" or is_bare_backslash else "\n"

    return "".join(map(text, _parser(inline=True).parseInline(paragraph, references)[0].children or []))


def _target(mention: str) -> str:
    """The path that an `@` mention imports, if any.

    Punctuation may follow a name that has a suffix. Without a suffix, as in `@alice,`, the mention is taken for a
    person.
    """
    path = mention.partition("#")[0].replace("\\ ", " ")
    bare = path.rstrip(_SENTENCE_ENDS)
    if bare == path or os.path.splitext(bare)[1]:
        return bare
    return path if path.endswith(")") and "(" in path else ""
