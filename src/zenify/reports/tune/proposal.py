"""What every change that `zenify tune` offers has to say and do. Each kind is a module in `proposals`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct, field

from zenify.reports.simulation.scenarios import USD, Figures, Scenario
from zenify.reports.simulation.sweep import Option
from zenify.reports.tune.tuner import Tuner


class Recommendation(Struct):
    option: Option | None = None  # the row of the sweep that it is about, if any
    file: str | None = None
    lines: list[str] = []  # the setting that `command` makes for `option`; none when it is already in force
    name: str = ""  # the change's name in `zenify tune`
    command: str = ""  # empty when there is nothing to do
    text: str = ""
    measure: str = USD
    saved_share: float = 0
    priced_as: str = ""  # the model at whose prices it was judged
    caveats: list[str] = []  # the sentences of `text` that qualify it


class Proposal(Struct):
    name: str  # the name of its module, which `--apply` takes
    figures: Figures
    change: str
    inconvenience: str
    command: str
    adjust: Callable[[Scenario], Scenario]  # makes the change in a replay, so that several can be played together
    # Given whether this is a dry run, it makes the change through `tuned`, which can undo it, and says what was done.
    # Without one, the user has to run `command`.
    apply: Callable[[bool], list[str]] | None
    facts: dict[str, object] = {}  # its own keys in `zenify tune --json`
    details: list[str] = []  # lines that describe it, between its headline and its catch
    footnote: str = ""  # a paragraph for below the list of changes
    recommendation: Recommendation = field(default_factory=Recommendation)  # its setting and caveats, if it is the best
    plainly: str = ""  # `change` for a reader who knows none of zenify's words, if it has any


class Offer(NamedTuple):
    proposal: Proposal | None = None  # the best change of one kind that is open to the user
    obstacles: Sequence[str] = ()  # sentences on what stands in the way of one that the history speaks for


class ProposalModule(Protocol):
    def propose(self, tuner: Tuner) -> Offer: ...
