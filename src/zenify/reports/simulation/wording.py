"""The rows of the sweep in words, as `replay`, `tune` and the dashboard all say them."""

from zenify.core import text
from zenify.reports.simulation.sweep import AUTO_COMPACT, BASH_CAP, BUDGET, FOLD, READ_CAP, BeforeAfter, Option

FOLD_NOTE = (
    "A fold (`zenify auto`) replaces the conversation with a digest of it, in place of the host's summary. At one "
    "size it saves only a little more than the host's compaction. Its gains are that there is no wait for a summary, "
    "that it keeps your words and the names in use verbatim, and that it spares rewriting a cold cache. "
    "No real model has been run on a fold."
)


def change(figures: BeforeAfter) -> str:
    if not figures.before:
        return "-"
    share = figures.saved_share
    return "no change" if not share else f"{share:.1%} less" if share > 0 else f"{-share:.1%} more"


def happened(option: Option) -> str:
    if option.kind != FOLD:
        return text.plural(option.restarts, "clear" if option.kind == BUDGET else "compaction")
    folds = text.plural(option.restarts - option.summaries, "fold")
    cold = f" ({option.cold_folds:,} while idle)" if option.cold_folds else ""
    fallbacks = f", {text.plural(option.summaries, 'fall-back')}" if option.summaries else ""
    return folds + cold + fallbacks


def name(option: Option) -> str:
    size = text.tokens(option.size)
    return {
        BUDGET: f"the question at {size}" if option.size else "no token budget",
        FOLD: f"auto at {size}",
        AUTO_COMPACT: f"auto-compact at {size}",
        BASH_CAP: f"bashOutputMaxChars at {option.size:,}",
        READ_CAP: f"a Read cap of {size} tokens",
    }[option.kind]
