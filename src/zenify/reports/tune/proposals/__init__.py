"""The changes that `zenify tune` offers. A new one is a `ProposalModule` in this folder, and its name in NAMES."""

import importlib
from collections.abc import Sequence

from zenify.reports.simulation.scenarios import Figures
from zenify.reports.tune.proposal import Proposal, ProposalModule
from zenify.reports.tune.tuner import Tuner

NAMES = ("auto", "prefix", "guard", "cache")  # changes that are replayed together are made in this order


def find(tuner: Tuner) -> tuple[list[Proposal], list[str]]:
    """The changes that would have saved something, the largest saving first, and the obstacles to others."""
    modules: list[ProposalModule] = [importlib.import_module(f"{__name__}.{name}") for name in NAMES]
    offers = [module.propose(tuner) for module in modules]
    saving = [proposal for proposal, _ in offers if proposal and proposal.figures.saving(tuner.measure) > 0]
    saving.sort(key=lambda proposal: -proposal.figures.saving(tuner.measure))
    return saving, [sentence for offer in offers for sentence in offer.obstacles]


def combined(tuner: Tuner, chosen: Sequence[Proposal]) -> Figures:
    """What these changes would have saved together, which is not the sum of what each saves."""
    scenario = tuner.present
    for proposal in sorted(chosen, key=lambda proposal: NAMES.index(proposal.name)):
        scenario = proposal.adjust(scenario)
    return tuner.compare(scenario)
