"""The rows of the sweep in words, as `replay`, `tune` and the dashboard all say them."""

from zenify.core import text
from zenify.reports.simulation import scenarios
from zenify.reports.simulation.scenarios import BeforeAfter
from zenify.reports.simulation.sweep import Option

POLICIES = {scenarios.FOLD: "fold", scenarios.AUTO_COMPACT: "host's summary", scenarios.BUDGET: "question"}
FOLD_NOTE = (
    "A fold (`zenify auto`) replaces the conversation with a record of it and the agent's own notes, in place of the "
    "host's summary. At one size it saves only a little more than the host's compaction. Its gains are that there is "
    "no wait for a summary, that it keeps your words verbatim, that its budget can fit each session, and that it "
    "spares rewriting a cold cache. Its rows also have auto's lighter start and warm cache."
)


def change(figures: BeforeAfter) -> str:
    if not figures.before:
        return "-"
    share = figures.saved_share
    return "no change" if not share else f"{share:.1%} less" if share > 0 else f"{-share:.1%} more"


def happened(option: Option) -> str:
    if option.kind not in scenarios.FOLDS:
        return text.plural(option.restarts, "clear" if option.kind == scenarios.BUDGET else "compaction")
    folds = text.plural(option.restarts - option.summaries, "fold")
    cold = f" ({option.cold_folds:,} after a break)" if option.cold_folds else ""
    fallbacks = f", {text.plural(option.summaries, 'fall-back')}" if option.summaries else ""
    unused = f", {text.plural(option.notes, 'request')} for notes" if option.notes and not option.restarts else ""
    return folds + cold + fallbacks + unused


def name(option: Option) -> str:
    size = text.tokens(option.size)
    return {
        scenarios.BUDGET: f"the question at {size}" if option.size else "no token budget",
        scenarios.FOLD: f"auto at {size}",
        scenarios.FOLD_BY_COST: "auto at the cheapest size",
        scenarios.AUTO_COMPACT: f"auto-compact at {size}",
        scenarios.BASH_CAP: f"bashOutputMaxChars at {option.size:,}",
        scenarios.READ_CAP: f"a Read cap of {size} tokens",
        scenarios.HOUR_CACHE: "promptCacheTtl at 1h",
    }[option.kind]
