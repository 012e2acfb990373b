"""Proposes turning off the tools, skills and MCP servers that every request carries and the user never uses.

A skill that no setting can turn off, as in a plugin, has its description cut to the first sentence.
"""

from functools import partial
from pathlib import Path

from zenify.core import text
from zenify.history.model import Thread
from zenify.install import wiring
from zenify.reports.simulation import sizes
from zenify.reports.simulation.scenarios import BeforeAfter, Scenario
from zenify.reports.tune import disuse, tuned
from zenify.reports.tune.proposal import Offer, Proposal
from zenify.reports.tune.tuner import Tuner

NAME = "prefix"
LOST = {
    sizes.TOOL: "the model cannot call those tools",
    sizes.SKILL: "those skills run only when you type /name",
    sizes.SERVER: "those servers are unavailable",
}


def propose(tuner: Tuner) -> Offer:
    """It names no obstacle for the recommendation. The report itself lists the notes of `tuner.findings`."""
    unused = tuner.findings.unused
    if not (unused and (latest := _latest_with(unused, tuner))):
        return Offer()
    adjust = partial(Scenario.changed_by, change=partial(sizes.without, unused=unused))
    off, cut = [thing for thing in unused if not thing.is_cut], [thing.name for thing in unused if thing.is_cut]
    names = {kind: [thing.server or thing.name for thing in off if thing.kind == kind] for kind in sizes.NOUNS}
    named = {noun: names[kind] for kind, noun in sizes.NOUNS.items() if names[kind]}
    things = [text.plural(len(listed), noun) for noun, listed in named.items()]
    chars, before = sizes.saved_chars(latest, unused), latest.requests[0].context
    after = max(before - sizes.as_tokens(chars, latest), 0)
    changes = [f"turn off {' and '.join(filter(None, (', '.join(things[:-1]), things[-1])))}"] if off else []
    catches = [words for kind, words in LOST.items() if names[kind]]
    if cut:
        named["shortened skill"] = cut
        changes.append(f"shorten the description of {text.plural(len(cut), 'skill')}")
        catches.append("the model knows a shortened skill by its first sentence")

    def apply(dry_run: bool) -> list[str]:
        said = tuned.change_settings(disuse.edits(off), "Turned them off", dry_run) if off else []
        brief = [*tuner.config.strings(disuse.BRIEF_KEY), *cut]
        return [*said, *(tuned.change_config(disuse.BRIEF_KEY, brief, dry_run) if cut else ())]

    proposal = Proposal(
        NAME,
        tuner.compare(adjust(tuner.present)),
        change=f"{', and '.join(changes)} that you never used",
        inconvenience="; ".join(catches),
        command=f"{wiring.command_line()} tune --apply {NAME} --yes",
        adjust=adjust,
        apply=apply,
        facts={"unused": unused, "first_request": BeforeAfter(before, after), "first_request_chars_saved": chars},
        details=[
            *(f"{noun[0].upper()}{noun[1:]}{'s' * (len(own) > 1)}: {', '.join(own)}" for noun, own in named.items()),
            f"The first request falls from {before:,} tokens to about {round(after, -2):,} "
            f"({chars:,} characters fewer).",
        ],
    )
    return Offer(proposal)


def _latest_with(unused: list[sizes.Unused], tuner: Tuner) -> Thread | None:
    """The latest session that loaded any of these things, in this folder if there is one."""
    sessions = [work for work in sizes.main_sessions(tuner.works) if sizes.saved_chars(work.thread, unused)]
    here = [work for work in sessions if Path(work.project) in (tuner.setup.folder, tuner.setup.project)]
    return (here or sessions)[-1].thread if sessions else None
