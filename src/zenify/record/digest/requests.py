"""What opens or steers a turn: the user's words, and the orders of a lead, a schedule or a hook."""

import re

from zenify.host.transcript import orders
from zenify.host.transcript.events import HostText, Prompt
from zenify.record import quoting, references
from zenify.record.digest import prose, shell
from zenify.record.digest.allocator import Part, Prose
from zenify.record.digest.scene import Scene

NOUN = "request"
WORTH, HALF_LIFE, REACH_CHARS = 15, 120, 800
RULE_WORTH, RULE_HALF_LIFE = 24, 20_000
NOD_SHARE = 0.4
NOD_BYTES = 24  # "yeah let's do it" means nothing without the message that it answers
REMARK_CHARS = 200  # "yes, but commit first" steers the request before it, and does not replace it
CIRCUMSTANCE_CHARS = 70

# The words with which people lay down a rule, in the languages most used with the host.
_RULE = re.compile(
    r"\b(?:never|always|do not|don[’']?t (?!know|think|see|under|get|remember|have)|must(?:n[’']t)?|shouldn[’']?t"
    r"|should not|from now|going forward|remember|avoid|stop \w+ing|no more|not allowed|only ever|every time|whenever"
    r"|under no|off[- ]limits|rule|prefer|leave .{1,40} alone|without asking|ask (?:me )?(?:first|before)"
    r"|nie(?:mals)?|immer|ab jetzt|darfst|jamais|toujours|désormais|nunca|siempre|sempre|a partir de"
    r"|никогда|всегда|нельзя|не (?:надо|нужно|трогай|\w+йт?е?)|запрещ\w*|впредь"
    r"|không (?:bao giờ|được)|luôn|đừng|từ giờ)\b"
    r"|不要|不得|不能|不准|永远|永遠|总是|始终|必须|禁止|千万|以后|一律"
    r"|絶対|必ず|常に|ないで|今後|절대|항상|반드시|지 ?마",
    re.IGNORECASE,
)


def of_prompt(prompt: Prompt, scene: Scene) -> Part | None:
    circumstance = shell.short_paths(scene.work.circumstances.get(prompt, ""), scene.work)
    is_correction = circumstance.startswith(("declining", "mid-turn", "after interrupting"))
    return _request(prompt.text, circumstance, references.of(prompt), scene, is_correction)


def of_order(given: HostText, scene: Scene) -> Part | None:
    order = orders.given_in(given)
    return order and _request(order.words, order.giver, references.of(given), scene, False)


class RequestPart(Prose):
    """The story raises the worth of the running one, and of one that proves to be a rule, before it has pieces."""

    def __init__(self, lead: str, words: str, reference: str, scene: Scene) -> None:
        super().__init__(lead, 0, lambda: prose.pieces(words, self._weigh, self.reach, scene.budget), NOUN, reference)
        self.words, self.reach, self.usual = words, min(REACH_CHARS, scene.budget // 12 + 1), 0.0
        self.lasting = scene.faded(RULE_WORTH, RULE_HALF_LIFE)
        self.is_nod = len(words) <= NOD_BYTES and len(words.encode(errors="replace")) <= NOD_BYTES
        self.is_remark = len(words) <= REMARK_CHARS
        self.is_statement = (
            self.is_remark and not {"?", "？"} & set(words) and len(words.encode(errors="replace")) > NOD_BYTES / 2
        )
        self.claim(scene.faded(WORTH * (NOD_SHARE if self.is_nod else 1), HALF_LIFE))
        if _RULE.search(words, 0, scene.budget) or _RULE.search(words, max(len(words) - scene.budget, 0)):
            self.worth = max(self.worth, self.lasting)

    def claim(self, worth: float, reach: int = 0) -> None:
        self.usual, self.worth, self.reach = max(self.usual, worth), max(self.worth, worth), max(self.reach, reach)

    def _weigh(self, sentence: str | None) -> float:
        if sentence is None:  # what was pasted fades faster than what was said
            return self.usual * prose.DATA_SHARE * min(self.usual / WORTH, 1) ** 2
        return max(self.usual, self.lasting) if _RULE.search(sentence) else self.usual


def _request(words: str, circumstance: str, reference: str, scene: Scene, is_correction: bool) -> RequestPart:
    aside = f"({quoting.one_line(circumstance, CIRCUMSTANCE_CHARS)}) " if circumstance else ""
    request = RequestPart(quoting.ASKED + aside, words, reference, scene)
    if is_correction and not request.is_nod:
        request.claim(request.lasting)
    return request
