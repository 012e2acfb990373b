"""The changes that `zenify tune` offers. A new one is a `ProposalModule` in this folder, and its name in NAMES."""

import importlib
from collections.abc import Sequence

from zenify.reports.tune.proposal import Proposal, ProposalModule
from zenify.reports.tune.tuner import Figures, Tuner

NAMES = ("auto", "prefix", "guard", "cache")  # changes that are replayed together are made in this order


def _modules() -> list[ProposalModule]:
    return [importlib.import_module(f"{__name__}.{name}") for name in NAMES]


def find(tuner: Tuner) -> list[Proposal]:
    """The changes that would have saved something, the largest saving first."""
    proposed = (module.propose(tuner) for module in _modules())
    saving = [proposal for proposal in proposed if proposal and proposal.saving(tuner.measure) > 0]
    return sorted(saving, key=lambda proposal: -proposal.saving(tuner.measure))


def obstacles(tuner: Tuner) -> list[str]:
    return [sentence for module in _modules() for sentence in module.obstacles(tuner)]


def combined(tuner: Tuner, chosen: Sequence[Proposal]) -> Figures:
    """What these changes would have saved together, which is less than the sum of what each saves."""
    scenario = tuner.present
    for proposal in sorted(chosen, key=lambda proposal: NAMES.index(proposal.name)):
        scenario = proposal.adjust(scenario)
    return tuner.compare(scenario)
