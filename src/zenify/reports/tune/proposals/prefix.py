"""Proposes turning off the tools, skills and MCP servers that every request carries and the user never uses."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from zenify.core import text
from zenify.history.model import Thread
from zenify.install import wiring
from zenify.reports.simulation.sweep import BeforeAfter
from zenify.reports.tune import disuse, sizes, tuned
from zenify.reports.tune.proposal import Proposal
from zenify.reports.tune.tuner import Scenario, Tuner

NAME = "prefix"
LOST = {
    sizes.TOOL: "the model cannot call those tools",
    sizes.SKILL: "those skills run only when you type /name",
    sizes.SERVER: "those servers are unavailable",
}


@dataclass
class PrefixProposal(Proposal):
    unused: list[sizes.Unused]
    first_request: BeforeAfter  # the latest session's, in tokens
    first_request_chars_saved: int

    def adjust(self, scenario: Scenario) -> Scenario:
        return _without(scenario, self.unused)

    def apply(self, dry_run: bool) -> list[str]:
        return tuned.change_settings(disuse.edits(self.unused), "Turned them off", dry_run)

    def details(self) -> list[str]:
        lines = []
        for kind, noun in sizes.NOUNS.items():
            if names := [thing.server or thing.name for thing in self.unused if thing.kind == kind]:
                lines.append(f"{noun[0].upper()}{noun[1:]}{'s' if len(names) > 1 else ''}: {', '.join(names)}")
        first = self.first_request
        lines.append(
            f"The first request falls from {first.before:,.0f} tokens to about {round(first.after, -2):,.0f} "
            f"({self.first_request_chars_saved:,} characters fewer)."
        )
        return lines


def propose(tuner: Tuner) -> Proposal | None:
    unused = tuner.findings.unused
    if not (unused and (latest := _latest_with(unused, tuner))):
        return None
    counts = Counter(thing.kind for thing in unused)
    things = [text.plural(counts[kind], noun) for kind, noun in sizes.NOUNS.items() if counts[kind]]
    chars, before = sizes.saved_chars(latest, unused), latest.requests[0].context
    return PrefixProposal(
        NAME,
        *tuner.compare(_without(tuner.present, unused)),
        change=f"turn off {' and '.join(filter(None, (', '.join(things[:-1]), things[-1])))} that you never used",
        inconvenience="; ".join(words for kind, words in LOST.items() if counts[kind]),
        command=f"{wiring.program()} tune --apply {NAME} --yes",
        applicable=True,
        unused=unused,
        first_request=BeforeAfter(before, max(before - sizes.as_tokens(chars, latest), 0)),
        first_request_chars_saved=chars,
    )


def obstacles(tuner: Tuner) -> list[str]:
    """There are none for the recommendation. The report itself lists the notes of `tuner.findings`."""
    return []


def _latest_with(unused: list[sizes.Unused], tuner: Tuner) -> Thread | None:
    """The latest session that loaded any of these things, in this folder if there is one."""
    sessions = [work for work in disuse.main_sessions(tuner.works) if sizes.saved_chars(work.thread, unused)]
    here = [work for work in sessions if Path(work.project) in (tuner.setup.folder, tuner.setup.project)]
    return (here or sessions)[-1].thread if sessions else None


def _without(scenario: Scenario, unused: list[sizes.Unused]) -> Scenario:
    return scenario.with_each(lambda work: sizes.without(work, unused))
