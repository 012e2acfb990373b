"""A text as sentences, each at its depth. Joined, the pieces are the text, made inert."""

import re
from collections.abc import Iterator
from itertools import groupby

from zenify.record import quoting
from zenify.record.fitting import ASIDE, BODY, OPENING, OUTLINE, Piece

LEAST_PIECE_BYTES, MOST_PIECE_CHARS = 24, 320
OPENING_CHARS = 60  # the least of a message that says how its turn ended
ENDING_CHARS = 400  # a message's last paragraph, which tends to say what comes next
LEAST_LOG_CHARS = 500
ANNOUNCEMENT_CHARS = 130  # a longer one tends to give a reason as well

_SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])(?<!\b[ei]\.[ge]\.)(?<!\bvs\.)(?<!\b[A-Z]\.)[*)\"'”]*\s+|(?<=[。！？；])\s*"
)
_NUMBERED = re.compile(
    r"[\W_]{0,8}(?:(?:[A-Z][a-z]+ #?|[A-Z#])?\d{1,3}|(?:Option )?[A-H](?! \|))(?:[.):]| [|—–-])\**\s"
)
_TITLE_END = re.compile(r"(?<=.{20})(?: (?=[—–] )|(?<=:) |(?<=\*\*) )")
_LOG_LINE = re.compile(
    r"""\s*(?: at\ \S.*(?::\d+|\(.*\))\s*$ | \S+\ @\ \S+:\d+ | \.\.\.\ \d+\ more      # JavaScript's and Java's frames
             | File\ ".*",\ line\ \d | Traceback\ \( | from\ \S+:\d+:in              # Python's and Ruby's
             | goroutine\ \d | [\w./*()-]+\((?:0x|\.\.\.|\{0x).*\)\s*$ | \#?\d+:?\s+0x\w+  # Go's, and native ones
             | [\w./@<>$-]+\.\w{1,5}:\d+(?::\d+|\ \+0x|:\ ?\S)                       # a compiler's message
             | \W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d[T\ ,]+)?\d\d?:\d\d:\d\d               # a log's time, level or tag
             | (?:\[\w+\]\s*)?\[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b | \[[a-z][\w:.-]+\]\ \S
             | npm\ (?:ERR|WARN) | \{"[\w@]+":.*\}\s*$ )""",
    re.VERBOSE,
)
_LIKE_OUTPUT = re.compile(r"\s|[a-z][\w-]*: |[A-Z]\w*(?:-\w+)+: |.{0,300}?(?:://|\w=)")
_NOT_WORDS = re.compile(r"[!-~]{40,}|[\d_=(){}\[\]<>/\\;$#@~^+─│┌┐└┘├┤┬┴┼]")
_ANNOUNCEMENT = re.compile(
    r"\s*(?:(?:good|great|perfect|ok(?:ay)?|right|excellent|done)\W+)?(?:(?:now|next|first|then),? )*"
    r"(?:let me|let[’']s|i[’']ll|i will|i need to|i[’']m going to|now\b)",
    re.IGNORECASE,
)


def of_request(words: str) -> list[Piece]:
    """No sentence ranks below another. Only the inside of a long pasted log is an aside."""
    lines = quoting.inert(words).splitlines(keepends=True)
    logs, pieces = _log_lines(lines), []
    for is_log, run in groupby(range(len(lines)), key=logs.__contains__):
        texts = [sentence for number in run for sentence in _sentences(lines[number])]
        inside = range(1, len(texts) - 1) if is_log and sum(map(len, texts)) > LEAST_LOG_CHARS else ()
        pieces += [Piece(text, ASIDE if place in inside else OPENING) for place, text in enumerate(texts)]
    return pieces


def _log_lines(lines: list[str]) -> set[int]:
    """The numbers of the lines of traces and logs, with any lines between them that look like a program's too."""
    found: set[int] = set()
    between: list[int] | None = None  # since the last line that was surely of a log
    for number, line in enumerate(lines):
        is_listed = _NUMBERED.match(line) or line.lstrip().startswith(("- ", "* ", "|"))
        if _LOG_LINE.match(line, 0, MOST_PIECE_CHARS) or (not is_listed and _is_data(line)):
            found.update([*(between or ()), number])
            between = []
        elif between is not None and not is_listed and _LIKE_OUTPUT.match(line):
            between.append(number)
        else:
            between = None
    return found


def _is_data(line: str) -> bool:
    return sum(map(len, _NOT_WORDS.findall(line))) > len(line) / 3


def of_message(words: str, is_remark: bool = False) -> list[Piece]:
    """The opening is its start, each numbered title and, unless a call follows it, its end.

    The outline adds the first sentence of each line outside tables. Code and a remark's "let me look" are asides.
    """
    pieces, opened = [], 0
    for is_aside, run in groupby(_depths(quoting.inert(words), is_remark), key=lambda placed: placed[1] == ASIDE):
        held, depth = "", ASIDE
        for sentence, own in run:
            if not is_aside and opened < OPENING_CHARS:
                own, opened = OPENING, opened + len(sentence)
            held, depth = held + sentence, min(depth, own)
            if _stands_alone(held):
                pieces.append(Piece(held, depth))
                held, depth = "", ASIDE
        is_filler = is_remark and not pieces and not _stands_alone(held)  # such as "Good."
        pieces += [Piece(held, ASIDE if is_filler else depth)] if held else []
    ending = 0 if is_remark else min(len(words.rpartition("\n")[2]), ENDING_CHARS) if "\n" in words else 1
    for place in reversed(range(len(pieces))):
        if ending > 0:
            pieces[place], ending = Piece(pieces[place].text), ending - len(pieces[place].text)
    return pieces


def _depths(words: str, is_remark: bool) -> Iterator[tuple[str, int]]:
    in_code = False
    for line in re.findall(r".*\n+|.+", words):
        is_fence, is_numbered = line.lstrip().startswith("```"), not in_code and _NUMBERED.match(line)
        first, *rest = _sentences(line)
        if is_numbered and (end := _TITLE_END.search(first)):
            first, rest = first[: end.end()], [first[end.end() :], *rest]
        for place, sentence in enumerate([first, *rest]):
            if is_numbered and not place:
                yield sentence, OPENING
            elif in_code or is_fence or (is_remark and _announces(sentence, words)):
                yield sentence, ASIDE
            else:
                yield sentence, BODY if place or line.startswith("|") else OUTLINE
        in_code ^= is_fence


def _announces(sentence: str, remark: str) -> bool:
    leads_into_call = sentence.endswith(":") and remark.endswith(sentence)
    return len(sentence) < ANNOUNCEMENT_CHARS and (leads_into_call or bool(_ANNOUNCEMENT.match(sentence)))


def substance(words: str) -> str:
    """`words` without the sentences that only announce a step."""
    return "".join([piece.text for piece in of_message(words, is_remark=True) if piece.depth != ASIDE])


def _stands_alone(words: str) -> bool:
    """A heading, a "Done." and a line that leads into a list stay with what follows them."""
    last_line = words.rstrip().rpartition("\n")[2]
    is_lead_in = last_line.rstrip("*").endswith(":") or last_line.startswith("##") or "|--" in last_line
    is_lead_in = is_lead_in and words.endswith("\n") and not _NUMBERED.match(last_line)
    is_long_enough = len(words.strip().encode(errors="replace")) >= LEAST_PIECE_BYTES
    return len(words) >= MOST_PIECE_CHARS or (is_long_enough and not is_lead_in)


def _sentences(line: str) -> Iterator[str]:
    """One that is too long for a piece is split at a space, if it has one."""
    start, most = 0, MOST_PIECE_CHARS
    for end in [*(found.end() for found in _SENTENCE_END.finditer(line)), len(line)]:
        while end - start > most:
            stop = line.rfind(" ", start + most // 2, start + most) + 1 or start + most
            yield line[start:stop]
            start = stop
        if end > start:
            yield line[start:end]
        start = end
