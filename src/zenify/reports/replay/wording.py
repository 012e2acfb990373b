"""The replay as sentences and rows of text, the same in the terminal and on the dashboard."""

from zenify.core import policy, text
from zenify.core.host import limits
from zenify.reports import wording
from zenify.reports.replay import Replay
from zenify.reports.simulation import restarts
from zenify.reports.simulation.sweep import AUTO_COMPACT, BASH_CAP, BUDGET, FOLD, READ_CAP, BeforeAfter, Option
from zenify.reports.simulation.wording import FOLD_NOTE as FOLD_NOTE
from zenify.reports.simulation.wording import change, happened, name
from zenify.reports.tune import headed
from zenify.reports.wording import Grid

CAVEAT = "This is an estimate, and it assumes that every question is answered yes."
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

    def row(option: Option) -> tuple[str, ...]:
        label = f"{policies[option.kind]} {_budget(option.size)}{' *' if option is report.in_force else ''}"
        return label, change(option.carried_tokens), change(option.usd), happened(option)

    rows = [row(option) for kind in policies for option in report.sweep if option.kind == kind]
    return Grid(("policy (* yours)" if report.in_force else "policy", ">carried", ">cost", "restarts"), rows)


def caps(report: Replay) -> Grid:
    rows = [
        (name(option), change(option.carried_tokens), change(option.usd), f"{option.cuts:,}")
        for option in report.sweep
        if option.kind in (BASH_CAP, READ_CAP)
    ]
    return Grid(("the host's output caps", ">carried", ">cost", ">results cut"), list(rows))


def recommendation(report: Replay) -> str:
    return headed(report.recommendation.text)
