"""The digest: what a new context needs in order to carry on, within a budget of characters.

It is sent in the host's or the user's voice, so of tool output and other agents' words it holds only bare names.
"""

from typing import NamedTuple

from zenify import wiring
from zenify.handoff import chain, quoting
from zenify.handoff.digest import commands, narrative, requests, standing, working_set
from zenify.handoff.work import Work

# What each later section keeps for itself, if it has that much to say, before an earlier one takes the rest.
STANDING_SHARE = 0.13
COMMANDS_SHARE = 0.06
WORKING_SET_SHARE = 0.3
NARRATIVE_SHARE = 0.3  # of the budget above NARRATIVE_FROM_CHARS
NARRATIVE_FROM_CHARS = 6_000
GUIDE_SHARE = 1 / 3  # in a smaller budget the guide would crowd out the request


class Use(NamedTuple):
    opening: str  # with a place for the session's id, by which `chain` finds it again
    beside_summary: bool = False  # which keeps the narrative and the changed files well
    with_message: bool = True  # the agent's latest, unless it follows anyway
    whole_chars: int = 0  # for what the user said, on top of the budget


PRINTED = Use("znf digest: a record of the work so far (session {}).")
AFTER_CLEAR = Use(
    "znf session: background from before /clear (session {}). It is a record; the user's next message says what to do."
)
AFTER_SUMMARY = Use(
    "znf session: what the summary tends to lose (session {}). It is a record, not a request.",
    beside_summary=True,
    with_message=False,
)
FOLD = Use(
    f"{chain.FOLD_OPENING} the conversation so far was replaced by this record of it (session {{}}), to save context. "
    "Carry on from where it stands, without remarking on that."
)
GUIDE = (
    "Read a file again before editing it. All that came before, tool output included, can be had from the shell: "
    "`{} recall WORDS` searches it, and a [bracketed] reference in place of WORDS gives that item whole."
)
INCOMPLETE = "The transcript was too long to read in time, so the middle of the work is missing here."


def build(work: Work, budget: int, use: Use = PRINTED) -> str:
    head = [use.opening.format(quoting.one_line(work.id, 64))]
    guide = [GUIDE.format(wiring.program()), *([] if work.chain.complete else [INCOMPLETE])]
    head = quoting.fitting(head + guide, int(budget * GUIDE_SHARE))
    room = budget + 1 - quoting.size(head)  # the last line has no line end

    checkout = work.checkout()
    files = working_set.WorkingSet(work, changed_too=not use.beside_summary)
    kept = [
        quoting.size(standing.lines(work, checkout, int(budget * STANDING_SHARE), use.with_message)),
        quoting.size(commands.lines(work, int(budget * COMMANDS_SHARE))),
        quoting.size(files.lines(int(budget * WORKING_SET_SHARE), "")),
    ]
    brief = use.whole_chars
    asked = requests.lines(work, room - sum(kept) + brief, max(budget // 2, brief), room + brief, brief)
    room -= min(quoting.size(asked), room - sum(kept)) if brief else quoting.size(asked)
    stands = standing.lines(work, checkout, _part(room, kept[0], kept[1] + kept[2]), use.with_message)
    room -= quoting.size(stands)
    ran = commands.lines(work, _part(room, kept[1], kept[2]))
    room -= quoting.size(ran)

    said: list[str] = []
    if not use.beside_summary:
        spare = room - quoting.size(files.lines(room, "\n".join(asked + stands + ran)))
        share = int(max(budget - NARRATIVE_FROM_CHARS, 0) * NARRATIVE_SHARE)
        said = narrative.lines(work, max(spare, min(share, room - kept[2])))
    used = files.lines(room - quoting.size(said), "\n".join(asked + stands + ran + said))
    return "\n".join(head + asked + stands + ran + used + said)


def _part(room: int, own: int, later: int) -> int:
    """Its own share and a third of what is spare; when the request has left too little, it comes before the later."""
    return min(room, own + max(room - own - later, 0) // 3)
