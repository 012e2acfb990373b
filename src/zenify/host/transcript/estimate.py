"""An estimate of the context's size, for gateways that report no input tokens.

It starts from the last request that did report them, and adds the text that the conversation has gained since.
"""

from zenify.core import tokens
from zenify.host import transcript
from zenify.host.transcript import tail
from zenify.host.transcript.events import Call, Compaction, HostText, Prompt, Reply, Result

READ_SECONDS = 0.3
IMAGE_TOKENS = 1_500


def context_tokens(path: str, model: str, after: int, tokens_there: int) -> int | None:
    """Estimate the context's size, given that it was `tokens_there` at the offset `after`.

    The result is None if the only request without counts is one empty reply, which is too little to go by.
    """
    estimated, unreported = _count(path, model, after, tokens_there)
    return estimated if after or unreported > 1 else None


def of_whole(path: str, model: str) -> int:
    """The last request's size where that is recorded, as it is for the last of several passes; else the estimate."""
    return _count(path, model, 0, 0)[0]


def _count(path: str, model: str, after: int, tokens_there: int) -> tuple[int, int]:
    known, chars, unreported = tokens_there, 0, 0
    for event in tail.read(path, READ_SECONDS, after=after).events:
        if type(event) is Compaction:
            known, chars = transcript.fixed_tokens(path), 0
        elif type(event) is Reply:
            if event.counts and event.counts.context:
                known, chars, unreported = event.counts.context, 0, 0
            else:
                unreported += 2 if event.text or event.thinking_chars else 1
            chars += tokens.plain_chars(event.text, model) + event.thinking_chars
        elif isinstance(event, Call | Result):
            chars += tokens.plain_chars(event.text, model)
            if unreported and type(event) is Call:
                unreported += 1
            known += IMAGE_TOKENS * len(event.media or ()) if isinstance(event, Result) else 0
        elif isinstance(event, Prompt | HostText):
            chars += event.chars + tokens.plain_chars(event.text, model) - len(event.text)
    return known + tokens.of_text(chars, model), unreported
