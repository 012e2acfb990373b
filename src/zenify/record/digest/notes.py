"""The agent's own notes: what it found out and decided in private, which no transcript holds."""

from zenify.record import chain, quoting
from zenify.record.digest import prose
from zenify.record.digest.allocator import Prose, Section
from zenify.record.work import Notes, Work

REQUEST = (
    "znf notes: your context is about to be replaced by a record that keeps the user's messages, your recent messages "
    "and commands, and the list of changed files, but no tool output and none of your thinking. Write notes to "
    "yourself, in at most 350 words, holding what that record would lose and you will need: what exactly the current "
    "task requires, and rules that still bind you; what is done, and what is not verified or committed; what you found "
    "out (causes, how the code works, figures, what reviewers and subagents said); what you decided or ruled out, and "
    "why; what must not be done twice; and your next steps. Carry on whatever still holds of your earlier notes, if "
    "you have any, since they will be dropped. Say whose words a request is, if not the user's, and leave out secrets. "
    "Plain and specific, with no code blocks. Call no tool, and reply with the notes alone."
)
HEADING = quoting.HEADING.format("Your own notes, {}")
FRESH, EARLIER = "written just before the story's last steps", "from an earlier fold; the story has gone on since"
ENDING = "(End of your notes.)"
LAST_LINE = "END OF NOTES"
FRESH_WORTH, EARLIER_WORTH = 400, 20


def request(work: Work, budget: int, focus: str) -> str:
    return f"{REQUEST} {focus} End with a last line {LAST_LINE}"


def section(work: Work, fresh: Notes, budget: int) -> Section:
    words, worth = (fresh.text, FRESH_WORTH) if fresh.text else (_earlier(work), EARLIER_WORTH)
    part = Prose("", worth, lambda: prose.pieces(words, lambda _: worth, budget // 12 + 1, budget), "", "")
    return Section(HEADING.format(FRESH if fresh.text else EARLIER), [part] if words else [], ending=ENDING)


def _earlier(work: Work) -> str:
    """Those in the last fold's record. Quoted text cannot start a line as the heading does."""
    record = next(
        (event.text for event in reversed(work.events) if chain.is_fold(event) and hasattr(event, "text")), ""
    )
    after_heading = record.partition("\n" + HEADING.partition("{")[0])[2].partition("\n")[2]
    return after_heading.rpartition(f"\n{ENDING}")[0]
