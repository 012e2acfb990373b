"""How many columns text takes on a terminal."""

import re
import unicodedata

# Colours and cursor moves; links and titles, whose payload is not shown; then the short escapes.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)?|[ -/]*[0-~])")
# An emoji is two columns however it is spelled: a flag, a symbol asked to be one, a skin tone, or several joined.
_EMOJI = re.compile(
    "[\U0001f1e6-\U0001f1ff]{2}"
    "|(?:.\ufe0f|[\u2600-\u27bf\U0001f300-\U0001faff](?=[\u200d\U0001f3fb-\U0001f3ff]))"
    "(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.)*"
)
_UNSEEN = ("Mn", "Me", "Cf", "Cc")  # accents, joiners and controls


def count(line: str) -> int:
    return sum(map(_of_character, _EMOJI.sub("  ", _ESCAPE.sub("", line)).expandtabs()))


def _of_character(character: str) -> int:
    if unicodedata.category(character) in _UNSEEN or "\u1160" <= character <= "\u11ff":  # the rest of a Hangul syllable
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
