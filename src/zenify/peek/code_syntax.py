"""The shapes of definitions that programming languages share."""

import re

from zenify.peek.structure import BODY, HEADER_CHARS, IN_STRING, Kind, Opening, Syntax, indentation

SIGNATURE_LINES = 16  # how far a list of parameters is followed
BLOCK_LINES = 5  # a shorter block without a name is not worth a line of an outline

# Comments and strings. Short ones are matched only so that a quote inside them opens nothing.
_QUOTED = re.compile(
    r"""
    (?P<comment> /\*(?<!\S..)(?![)|\]]) .*? (?:\*/|\Z) | \n=(?:head|pod|begin|item|over) .*? (?:\n=cut|\Z) )
    | \"\"\" (?:[^\\]|\\.)*? (?:\"\"\"|\Z) | ''' (?:[^\\]|\\.)*? (?:'''|\Z)
    | r(?<!\w.)(?P<hashes>\#++)" .*? (?:"(?P=hashes)|\Z)
    | `[^`\n]*+` | `(?<=[\w\s(=,+{].) (?:[^`\\]|\\.)*+ `?
    | <<(?<=[\s(]..) [-~]? ["']? (?P<tag>[A-Z]{3}\w*+) (?:[^\n]{0,999}+\n){1,500}? [ \t]*+ (?P=tag)\b
    | \#\ *define (?:\\\r?\n|[^\n/])*+
    | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? | \#(?:[ \#]|(?<![^\n].))[^\n]* | //[^\n]* | --\ [^\n]*
    """,
    re.VERBOSE | re.DOTALL,
)
# Blank lines, comments, preprocessor lines and labels, whose indentation means nothing.
_ASIDE = re.compile(r"\s*(?:$|#(?!\s*define|(?!if|elif)\w+\s*[(=])|//|/\*|-- |(?!else|try|finally|except)\w+:\s*$)")
_MACRO = re.compile(r"#\s*define")
_MODIFIERS = r"""(?:(?:export|default|declare|pub(?:\([\w :]+\))?|public|private|protected|internal|static|final
    |abstract|async|unsafe|const|extern(?:\ "C")?|inline|local|open|override|data|sealed|partial|case|suspend
    |typedef)\s+)*"""
_NAME = r"(?P<name>[\w$]++(?:(?:[.-]|::|:(?=\w+\())[\w$]++)*+[?!]?)"
_ROUTINE = r"(?:async\b\s*)?(?:function\b|lambda\b|(?:<[^=]*>)?(?:\((?:[^()]|\([^()]*\))*+\)(?::[^=]+)?|[\w$]+)\s*=>)"
# `def name`, `pub struct Name`, `func (s *Server) Name`, `impl Trait for Name`
_DECLARED = re.compile(
    rf"""{_MODIFIERS}(?:
        (?P<routine>defp?|function|func|fun|fn|sub|proc|macro_rules!)[\s*]+(?:\([^)]*\)\s*)?
            (?:<[^()]*?>\s+)? (?:\w+<[^()]*>\??\.)?
        | (?:class|interface|trait|module|defmodule|mod|namespace|object|record|protocol|extension|type
            | (?:enum(?:\ class)?|struct|union)(?!\s+\w+(?:\s*\*|\s+\w+\s*[;,=(\[)])) | impl(?:<.*?>)?(?:\s.*\sfor)?)\s+
            (?:[A-Z]+_[A-Z_]+\ (?=[A-Z]))?
    )(?!(?:in|is|if|not|and|or|for)\ ){_NAME}""",
    re.VERBOSE,
)
_SQL_OBJECT = "table|view|function|procedure|trigger|index|type|sequence|schema"
# SQL objects, unnamed typedefs, test cases, functions given to names; then macros, aliases and variables.
_OTHER_FORMS: list[tuple[Kind, str]] = [
    ("routine", rf"(?i:create\s+(?:\w+\s+){{0,3}}?(?:{_SQL_OBJECT})\s+(?:if\ not\ exists\s+)?)(?P<name>[^\s(;]+)"),
    ("group", r"typedef\s+(?:struct|union|enum)\s*\{?\s*$(?P<name>)"),
    ("routine", r"""(?:describe|context|it|test)(?:\.\w+)?[ (]["'`](?P<name>[^"'`]+).(?:,|\ do)"""),
    ("routine", rf"{_MODIFIERS}(?:(?:let|var|readonly)\s+)?\#?{_NAME}\s*(?::[^=]+=|[=:])\s*(?:\w+\()?{_ROUTINE}"),
    ("value", r"\#\s*define\s+(?P<name>\w+)"),
    ("value", r"typedef\b[^(]*?(?:\(\s*\*\s*)?\b(?P<name>\w+)\s*[;)\[]"),
    ("value", rf"(?:[\w<>\[\]]++[ *]++){{0,6}}?[@%]?{_NAME}(?:\[\w*\])*\s*(?::[^=]+)?=(?![=>~]|\ require\()"),
]
_FORMS = [(kind, re.compile(pattern, re.VERBOSE)) for kind, pattern in _OTHER_FORMS]
# The types and name before a `(`, unless a statement starts the line; then the parameters and what follows them.
_CALLED = re.compile(
    r"""(?! (?:if|elif|elsif|else|unless|for|foreach|while|until|do|switch|case|catch|except|try|with|return|yield|await
            |raise|throw|new|assert|using|go|defer|func|(?:async\ )?function)\b(?!\ ?\(\)\ \{)
        | (?:match|print|lock|synchronized)\ \( | [:,.?] )
    (?P<type> (?:(?:[A-Z_]+\([\w *]+\)|[\w<>\[\],.:?@]++)[\s*&]++)* )
    [*\#\[]{0,2} (?P<name>operator[^\w\s(]{1,3} | [\w$~-]++(?:(?:<[^()<>]*+>)?::[\w~]++)*+)
    (?:\]|<[^()]*>)? \s*(?=\()""",
    re.VERBOSE,
)
_AFTER_NAME = re.compile(
    r"""\( (?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+ \)
    (?: (?P<body> (?:\s*(?::|throws\b|where\b)(?:[^;{=]|=>)*+|[\w \t&<>-]*+\s*) \{ )
        | \s*=>
        | (?:\s*(?:__\w+|const|throws\b|(?P<type>:))[^;{]*+)? ; )""",
    re.VERBOSE,
)


def _depths(text: str) -> list[int | None]:
    """A macro starts in the first column wherever it is, so it takes the depth of the code after it."""
    depths: list[int | None] = []
    indent = 0
    for line in reversed(_QUOTED.sub(_without_later_lines, text).split("\n")):
        if line.startswith(IN_STRING):
            depths.append(BODY)
        elif _ASIDE.match(line):
            depths.append(None)
        else:
            depths.append(indent := indent if _MACRO.match(line) else indentation(line))
    return depths[::-1]


def _without_later_lines(quoted: re.Match[str]) -> str:
    """Blank out a long string or comment after its first line. Its lines may be indented anyhow, and define nothing."""
    never_closed = quoted.end() == len(quoted.string) and not quoted[0].endswith(("*/", '"', "'", "`"))
    if "\n" not in quoted[0] or never_closed:
        return quoted[0]
    return quoted[0].partition("\n")[0] + ("\n//" if quoted["comment"] else f"\n{IN_STRING}") * quoted[0].count("\n")


def _opening(lines: list[str], index: int, last: int) -> Opening | None:
    header = lines[index].strip()[:HEADER_CHARS]
    opening = _by_form(header) or _by_signature(header, lines, index, last)
    if opening and header.startswith("typedef") and (alias := lines[last].strip("}; \t\r")).isidentifier():
        return Opening(alias, "group")
    return opening or (Opening("", "block") if last - index + 1 >= BLOCK_LINES else None)


def _by_form(header: str) -> Opening | None:
    if found := _DECLARED.match(header):
        return Opening(found["name"], "routine" if found["routine"] else "group")
    for kind, pattern in _FORMS:
        if found := pattern.match(header):
            return Opening(re.sub(r'["`\[\]]', "", found["name"]), kind)
    return None


def _by_signature(header: str, lines: list[str], index: int, last: int) -> Opening | None:
    """Recognise a function by its signature.

    `name(...) {` defines one, and `type name(...);` declares one. Anything else of that shape is a call.
    """
    if "(" not in header or not (called := _CALLED.match(header)):
        return None
    following = (line[:HEADER_CHARS] for line in lines[index + 1 : min(last + 1, index + SIGNATURE_LINES)])
    after = _AFTER_NAME.match("\n".join([header[called.end() :], *following]))
    if after and (after["body"] or called["type"] or after["type"]):
        return Opening(re.sub("<.*>", "", called["name"]), "routine" if after["body"] else "value")
    if called["type"] and header.endswith(")") and lines[last].startswith("}"):  # parameters declared the old way
        return Opening(called["name"], "routine")
    return None


CODE = Syntax(
    _depths,
    _opening,
    re.compile(
        r"[\])}{]|(?:end|fi|done|esac|where|rescue|ensure|BEGIN|END|AS|RETURNS|DECLARE|LANGUAGE)\b(?!\s*[=.(])|\$\$|</"
    ),
)
