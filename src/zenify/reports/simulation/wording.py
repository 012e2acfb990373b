"""The rows of the sweep in words, as `replay`, `tune` and the dashboard all say them."""

from zenify.core import text
from zenify.reports.simulation import sweep
from zenify.reports.simulation.sweep import BeforeAfter, Option

FOLD_NOTE = (
    "A fold (`zenify auto`) replaces the conversation with a digest of it and the agent's own notes, in place of the "
    "host's summary. At one size it saves only a little more than the host's compaction. Its gains are that there is "
    "no wait for a summary, that it keeps your words verbatim, that its budget can fit each session, and that it "
    "spares rewriting a cold cache."
)


def change(figures: BeforeAfter) -> str:
    if not figures.before:
        return "-"
    share = figures.saved_share
    return "no change" if not share else f"{share:.1%} less" if share > 0 else f"{-share:.1%} more"


def happened(option: Option) -> str:
    if option.kind not in sweep.FOLDS:
        return text.plural(option.restarts, "clear" if option.kind == sweep.BUDGET else "compaction")
    folds = text.plural(option.restarts - option.summaries, "fold")
    cold = f" ({option.cold_folds:,} after a break)" if option.cold_folds else ""
    fallbacks = f", {text.plural(option.summaries, 'fall-back')}" if option.summaries else ""
    unused = f", {text.plural(option.notes, 'request')} for notes" if option.notes and not option.restarts else ""
    return folds + cold + fallbacks + unused


def name(option: Option) -> str:
    size = text.tokens(option.size)
    return {
        sweep.BUDGET: f"the question at {size}" if option.size else "no token budget",
        sweep.FOLD: f"auto at {size}",
        sweep.FOLD_BY_COST: "auto by cost",
        sweep.AUTO_COMPACT: f"auto-compact at {size}",
        sweep.BASH_CAP: f"bashOutputMaxChars at {option.size:,}",
        sweep.READ_CAP: f"a Read cap of {size} tokens",
        sweep.HOUR_CACHE: "promptCacheTtl at 1h",
    }[option.kind]
