"""Numbers and other people's text, as they appear in our output."""

# These reorder or break a terminal's line. Other format characters, such as joiners, are part of people's words.
_LAYOUT_CONTROLS = "\u2028\u2029\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def size(count: float) -> str:
    """Bytes in decimal units: 950B, 48KB, 1.2MB."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6)):
        if count >= scale * 0.9995:
            return f"{count / scale:.1f}{unit}"
    return f"{count / 1e3:.0f}KB" if count >= 1e3 else f"{count:.0f}B"


def tokens(count: float) -> str:
    """Tokens, rounded: 950, 186k, 1.2M, 3.4B."""
    for unit, scale in (("B", 1e9), ("M", 1e6)):
        if abs(count) >= scale * 0.9995:
            return f"{count / scale:.1f}{unit}"
    return f"{count / 1e3:.0f}k" if abs(count) >= 1e3 else f"{count:.0f}"


def token_count(words: str) -> int | None:
    """The number in `120000`, `120,000` or `120k`; None for anything else."""
    digits = words.strip().lower().replace(",", "").replace("_", "")
    number = digits.removesuffix("k")
    is_number = number.isascii() and number.isdecimal() and len(number) < 13
    return int(number) * (1 if number == digits else 1000) if is_number else None


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str, kept: str = "") -> str:
    """What a terminal shows and does not obey: undecodable bytes, and controls other than `kept`, become escapes."""
    if (text.translate(dict.fromkeys(map(ord, kept))) if kept else text).isprintable():
        return text
    return "".join([ascii(sign)[1:-1] if _is_control(sign) and sign not in kept else sign for sign in text])


def _is_control(character: str) -> bool:
    code = ord(character)
    return code < 0x20 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xE000 or character in _LAYOUT_CONTROLS


def shorten(text: str, characters: int) -> str:
    """`text` on one printable line of at most `characters`."""
    line = printable(" ".join(text.split(maxsplit=characters))[: characters + 1])
    return line if len(line) <= characters else line[: characters - 1] + "…"
