"""The size of a context whose requests report no input, from what the conversation has gained since one did."""

from zenify.core import tokens
from zenify.core.host import transcript
from zenify.core.host.transcript import tail
from zenify.core.host.transcript.events import Call, Compaction, HostText, Prompt, Reply, Result

READ_SECONDS = 0.3
IMAGE_TOKENS = 1_500


def context_tokens(path: str, model: str, after: int, tokens_there: int) -> int | None:
    """`tokens_there` is the estimate at the offset `after`. None if there is only one empty reply to go by."""
    known, chars, unreported = tokens_there, 0, 0
    for event in tail.read(path, READ_SECONDS, after=after).events:
        if type(event) is Compaction:
            known, chars = transcript.fixed_tokens(path), 0
        elif type(event) is Reply:
            if event.counts and event.counts.context:
                known, chars, unreported = event.counts.context, 0, 0
            else:
                unreported += 1 + bool(event.text or event.thinking_chars)
            chars += len(event.text) + event.thinking_chars
        elif isinstance(event, Call | Result):
            chars += len(event.text)
            unreported += bool(unreported) and type(event) is Call
            known += IMAGE_TOKENS * len(event.media or ()) if isinstance(event, Result) else 0
        elif isinstance(event, Prompt | HostText):
            chars += event.chars
    return known + tokens.of_text(chars, model) if after or unreported > 1 else None
