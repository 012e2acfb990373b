"""The replay as sentences and rows of text, the same in the terminal and on the dashboard."""

from zenify.core import policy, text
from zenify.core.host import limits
from zenify.reports import wording
from zenify.reports.replay import Replay, restarts
from zenify.reports.replay.sweep import AUTO_COMPACT, BASH_CAP, BUDGET, FOLD, READ_CAP, BeforeAfter, Option
from zenify.reports.wording import Grid

CAVEAT = "This is an estimate, and it assumes that every question is answered yes."
FOLD_NOTE = (
    "A fold (`zenify auto`) replaces the conversation with a digest of it, in place of the host's summary. At one "
    "size it saves only a little more than the host's compaction. Its gains are that there is no wait for a summary, "
    "that it keeps your words and the names in use verbatim, and that it spares rewriting a cold cache. "
    "No real model has been run on a fold."
)
ASSUMPTIONS = [
    "Every question is answered yes: a clear happens at the first user prompt after it, and the new session can be "
    "asked again. After any restart, the work takes the same steps as it really did.",
    f"A question costs two requests: a ledger of {restarts.LEDGER_TOKENS:,} tokens, and the question itself.",
    "Every restart writes the session's first request to the cache again, and spends a request on reading back in: "
    f"the earlier-read files that it goes on to edit, and at least {policy.WARM_UP_TOKENS:,} tokens. "
    "A clear also writes the hand-off and the ledger.",
    "A denial costs a retry. A text then arrives as the slice that was offered; an image or a PDF arrives whole.",
    f"Auto-compact fires at the same size, even in mid-turn or in a subagent. It pays for a summary of "
    f"{limits.SUMMARY_TOKENS:,} tokens, the last round and invoked skills. What a summary forgets is not priced.",
    "A fold fires there too, and while a large session idles until its cache is cold. It pays for a full digest, the "
    "last round and invoked skills, or for a summary wherever zenify would fall back to one. "
    "What a digest leaves out is not priced.",
    "A result over one of the host's caps keeps the cap's worth, and costs one more request.",
    f"Transcripts do not record the window, so a budget is not lowered to {policy.WINDOW_SHARE:.0%} of a small one.",
]


def _budget(size: int) -> str:
    return text.tokens(size) if size else "off"


def change(figures: BeforeAfter) -> str:
    if not figures.before:
        return "-"
    share = figures.saved_share
    return "no change" if not share else f"{share:.1%} less" if share > 0 else f"{-share:.1%} more"


def scope(report: Replay) -> str:
    counts = {"question": report.questions, "clear": report.clears, "denial": report.denials}
    happened = ", ".join(text.plural(count, noun) for noun, count in counts.items())
    return (
        f"Replayed {text.plural(report.sessions, 'session')} with the budget {'at ' if report.budget else ''}"
        f"{_budget(report.budget)}: {happened}, and {text.plural(report.extra_requests, 'extra request')} paid for."
    )


def outcome(report: Replay) -> Grid:
    def row(name: str, figures: BeforeAfter, before: str, after: str) -> tuple[str, ...]:
        return name, before, after, change(figures) + (", a loss" if figures.saved_share < 0 else "")

    carried, usd = report.carried_tokens, report.usd
    rows = [row("carried tokens", carried, text.tokens(carried.before), text.tokens(carried.after))]
    if usd.before:
        rows.append(row("cost", usd, wording.usd(usd.before), wording.usd(usd.after)))
    return Grid(("", ">before", ">after", ">net"), rows)


def notes(report: Replay) -> list[str]:
    unasked = f"Not asked, since meter.ask_unattended is off: {text.plural(report.unattended_sessions, 'session')}"
    unattended = [f"{unasked} run with -p or the SDK."] if report.unattended_sessions else []
    return [CAVEAT, *unattended, *wording.unpriced(report.unpriced_models), *wording.damage(report.damaged_lines)]


def sweep(report: Replay) -> Grid:
    """Each policy at each size."""
    policies = {FOLD: "fold", AUTO_COMPACT: "host's summary", BUDGET: "question"}

    def row(one: Option) -> tuple[str, ...]:
        label = f"{policies[one.kind]} {_budget(one.size)}{' *' * (one is report.in_force)}"
        return label, change(one.carried_tokens), change(one.usd), happened(one)

    rows = [row(one) for kind in policies for one in report.sweep if one.kind == kind]
    return Grid(("policy" + " (* yours)" * bool(report.in_force), ">carried", ">cost", "restarts"), rows)


def happened(option: Option) -> str:
    if option.kind != FOLD:
        return text.plural(option.restarts, "clear" if option.kind == BUDGET else "compaction")
    folds = text.plural(option.restarts - option.summaries, "fold")
    cold = f" ({option.cold_folds:,} while idle)" * bool(option.cold_folds)
    return folds + cold + f", {text.plural(option.summaries, 'fall-back')}" * bool(option.summaries)


def caps(report: Replay) -> Grid:
    rows = [
        (name(option), change(option.carried_tokens), change(option.usd), f"{option.cuts:,}")
        for option in report.sweep
        if option.kind in (BASH_CAP, READ_CAP)
    ]
    return Grid(("the host's output caps", ">carried", ">cost", ">results cut"), list(rows))


def name(option: Option) -> str:
    size = text.tokens(option.size)
    return {
        BUDGET: f"the question at {size}" if option.size else "no token budget",
        FOLD: f"auto at {size}",
        AUTO_COMPACT: f"auto-compact at {size}",
        BASH_CAP: f"bashOutputMaxChars at {option.size:,}",
        READ_CAP: f"a Read cap of {size} tokens",
    }[option.kind]


def recommendation(report: Replay) -> str:
    return headed(report.recommendation.text)


def headed(recommended: str) -> str:
    return f"Recommendation: {recommended[:1].lower()}{recommended[1:]}"
