"""What the agent said: the message that closes a turn, and its remarks on the way."""

import re

from zenify.host.transcript.events import Reply
from zenify.record import quoting, references
from zenify.record.digest import prose
from zenify.record.digest.allocator import Pick, Piece, Prose
from zenify.record.digest.scene import Scene

CLOSING_WORTH, CLOSING_HALF_LIFE = 15, 35
WORTH, HALF_LIFE = 17, 25
REACH_CHARS = 1_100
REASON_FACTOR = 1.4
FILLER_SHARE = 0.2
FILLER_CHARS = 130  # a longer one tends to give a reason as well
PLEASANTRY_CHARS = 60
OUTCOME_CHARS = 60  # the least of a closing message that says how its turn ended
MOST_OPTIONS = 4
FRESH_AGE = 4  # until then, "let me check the logs" is the next step

_FILLER = re.compile(
    r"\s*(?:(?:good|great|perfect|ok(?:ay)?|right|excellent|done)\W+)?(?:(?:now|next|first|then),? )*"
    r"(?:let me|let[’']s|i[’']ll|i will|i need to|i[’']m going to|now\b)",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"\s*(?:(?:\w+ ){0,2}(?:question|catch|point|idea|thinking|call)|you[’']re (?:\w+ )?right|that makes sense)\b"
    r"[^.!]*[.!]?\s*(?:let me[^.]*\.\s*)?$",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"(?<![\w'’.#-])(?:[A-H]|\d\d?)(?![\w'’-]|\.\d)")
_REASON = re.compile(
    r"\b(?:because|since|so that|root cause|the (?:real )?(?:cause|reason|problem|issue|bug|fix)|instead|rather than"
    r"|turns out|which (?:means|is why)|decid\w+|ruled? out|recommend\w*|remain\w*|still|not yet|to ?do|next step)",
    re.IGNORECASE,
)


class AgentMessage(Prose):
    def __init__(self, reply: Reply, scene: Scene, is_closing: bool) -> None:
        words = reply.text.strip()
        super().__init__(
            quoting.SAID,
            0,
            lambda: prose.pieces(words, self._weigh, self.reach, scene.budget),
            "",
            references.of(reply),
        )
        self.is_closing, self.asks = is_closing, any(mark in words[-prose.MOST_PIECE_CHARS :] for mark in "?？")
        self.keeps_filler = scene.age <= FRESH_AGE
        self.reach, self.usual = REACH_CHARS, 0.0
        self.claim(scene.faded(CLOSING_WORTH, CLOSING_HALF_LIFE) if is_closing else scene.faded(WORTH, HALF_LIFE))

    def claim(self, worth: float, reach: int = 0) -> None:
        self.usual, self.reach = max(self.usual, worth), max(self.reach, reach)
        self.worth = max(self.worth, worth * REASON_FACTOR)

    def _weigh(self, sentence: str | None) -> float:
        if sentence is None:
            return self.usual * prose.DATA_SHARE
        if len(sentence) < PLEASANTRY_CHARS and _PLEASANTRY.match(sentence):
            return self.usual * FILLER_SHARE
        if _REASON.search(sentence):
            return self.usual * REASON_FACTOR
        is_filler = not self.keeps_filler and len(sentence) < FILLER_CHARS and _FILLER.match(sentence)
        return self.usual * FILLER_SHARE if is_filler else self.usual


def outcome(pieces: list[Piece]) -> list[int]:
    """The first sentences that say something."""
    usual = sorted([piece.worth for piece in pieces[:4]])[-1] / REASON_FACTOR / 2
    picked: list[int] = []
    for index in (index for index, piece in enumerate(pieces) if piece.worth >= usual):
        if sum([len(pieces[earlier].text) for earlier in picked]) < OUTCOME_CHARS:
            picked.append(index)
    return picked


def question(answer: str) -> Pick:
    """The last question of a message, and the options that `answer` names, as in "B" or "do 3 and 4"."""
    labels = "|".join(_CHOICE.findall(answer))
    option = re.compile(rf"^[\W_]*(?:option )?(?:{labels})[.):*]", re.IGNORECASE | re.MULTILINE)

    def pick(pieces: list[Piece]) -> list[int]:
        asking = [index for index, piece in enumerate(pieces) if "?" in piece.text or "？" in piece.text]
        chosen = [index for index, piece in enumerate(pieces) if labels and option.search(piece.text)]
        return [*chosen[-MOST_OPTIONS:], *(asking or [len(pieces) - 1])[-1:]]

    return pick


def substance(words: str) -> str:
    """`words` without the sentences that only announce a step."""
    return "".join([sentence for sentence in re.split(r"(?<=[.!?:\n])(?=\s)", words) if not _FILLER.match(sentence)])
