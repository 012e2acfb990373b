"""Recognises zenify's own text in transcripts. Every release's wording stays in them, so none is ever removed here."""

import re

from zenify.core import tokens

MARK = "znf "
FOLD_RECORD = "znf fold:"
UNDO = "znf undo:"
RESTORED = "znf restored:"
HANDOFF_RECORD = "znf session: background from before /clear"
IMAGE_DENIAL = "znf read-guard: this image is "
HEAD_CHARS = 600  # the host puts a little of its own before ours, and a record names its session early

SESSION = re.compile(r"\(session ([\w.-]+)\)")
_PIXELS = re.compile(r"\((\d{1,6})x(\d{1,6}),")


def denied_image_tokens(result: str, model: str) -> int:
    """What the image would have taken, if `result` is the guard's denial of one."""
    _, denied, facts = result[:HEAD_CHARS].partition(IMAGE_DENIAL)
    if not denied:
        return 0
    found = _PIXELS.search(facts.partition("tokens")[0])
    return tokens.of_image((int(found[1]), int(found[2])) if found else None, model)
