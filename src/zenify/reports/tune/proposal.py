"""What every change that `zenify tune` offers has to say and do. Each kind is a module in `proposals`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

from msgspec import Struct

from zenify.reports.simulation.sweep import USD, BeforeAfter, Option
from zenify.reports.tune.tuner import Scenario, Tuner


class Recommendation(Struct):
    option: Option | None  # the row of the sweep that it is about, if any
    file: str | None
    lines: list[str]  # the setting that `command` makes for `option`; none when it is already in force
    name: str = ""  # the change's name in `zenify tune`
    command: str = ""  # empty when there is nothing to do
    text: str = ""
    measure: str = USD
    saved_share: float = 0
    priced_as: str = ""  # the model at whose prices it was judged
    caveats: list[str] = []  # the sentences of `text` that qualify it


@dataclass
class Proposal(ABC):
    """One change. Its fields, with those that a subclass adds, are its keys in `zenify tune --json`."""

    name: str  # the name of its module, which `--apply` takes
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    change: str
    inconvenience: str
    command: str
    applicable: bool  # whether `apply` can make the change; if not, the user has to run `command`

    @abstractmethod
    def adjust(self, scenario: Scenario) -> Scenario:
        """The scenario with this change made, so that several changes can be replayed together."""

    @abstractmethod
    def apply(self, dry_run: bool) -> list[str]:
        """Make the change through `wiring.tuned`, which can undo it, and return the lines that say what was done."""

    def details(self) -> list[str]:
        """Any lines that describe the change, between its headline and its catch."""
        return []

    def footnote(self) -> str:
        """Any paragraph that belongs below the list of changes."""
        return ""

    def recommendation(self, tuner: Tuner) -> Recommendation:
        """What this change adds to the recommendation when it is the best: its setting, and a caveat as the text."""
        return Recommendation(None, None, [])

    def saving(self, measure: str) -> float:
        return (self.usd if measure == USD else self.carried_tokens).saved_share


class ProposalModule(Protocol):
    def propose(self, tuner: Tuner) -> Proposal | None:
        """The best change of this kind that is open to the user, if there is one."""

    def obstacles(self, tuner: Tuner) -> list[str]:
        """Sentences that say what stands in the way of a change of this kind that the history speaks for."""
