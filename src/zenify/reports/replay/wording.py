"""The replay as sentences and rows of text, the same in the terminal and on the dashboard."""

from zenify.core import policy, text
from zenify.core.host import limits
from zenify.reports import replay, wording
from zenify.reports.replay import AUTO_COMPACT, BASH_CAP, BUDGET, READ_CAP, BeforeAfter, Option, Replay, scenarios
from zenify.reports.wording import Grid

CAVEAT = "This is an estimate, and it assumes that every question is answered yes."
ASSUMPTIONS = [
    "Every question is answered yes: a clear happens at the first user prompt after it, and the new session can be "
    "asked again. The work then takes the same steps as it really did.",
    f"A question costs two requests: a ledger of {scenarios.LEDGER_TOKENS:,} tokens, and the question itself.",
    "A clear writes the session's first request, the hand-off and the ledger to the cache again, and spends a "
    "request on reading back in: the earlier-read files that it goes on to edit, "
    f"and at least {policy.WARM_UP_TOKENS:,} tokens.",
    "A denial costs a retry. A text then arrives as the slice that was offered; an image or a PDF arrives whole.",
    f"Auto-compact fires at the same size, even in mid-turn or in a subagent. It pays for a summary of "
    f"{limits.SUMMARY_TOKENS:,} tokens and the same reading back in. What a summary forgets is not priced.",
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
    unattended = [f"{unasked} run with -p."] if report.unattended_sessions else []
    return [CAVEAT, *unattended, *wording.unpriced(report.unpriced_models), *wording.damage(report.damaged_lines)]


def sweep(report: Replay) -> Grid:
    """Each budget beside the host's auto-compact at the same size."""

    def cells(option: Option | None) -> tuple[str, ...]:
        return (change(option.carried_tokens), change(option.usd), f"{option.restarts:,}") if option else ("",) * 3

    compact = {option.size: option for option in report.sweep if option.kind == AUTO_COMPACT}
    rows = [
        (_budget(one.size) + (" *" if one.size == report.budget else ""), *cells(one), *cells(compact.get(one.size)))
        for one in report.sweep
        if one.kind == BUDGET
    ]
    ours, hosts = (">zenify:\ncarried", ">\ncost", ">\nclears"), (">auto-compact:\ncarried", ">\ncost", ">\ntimes")
    return Grid(("size\n* yours", *ours, *hosts), rows)


def caps(report: Replay) -> Grid:
    rows = [
        (_name(option), change(option.carried_tokens), change(option.usd), f"{option.cuts:,}")
        for option in report.sweep
        if option.kind in (BASH_CAP, READ_CAP)
    ]
    return Grid(("the host's output caps", ">carried", ">cost", ">results cut"), list(rows))


def _name(option: Option) -> str:
    size = text.tokens(option.size)
    return {
        BUDGET: f"a budget of {size}" if option.size else "no token budget",
        AUTO_COMPACT: f"auto-compact at {size}",
        BASH_CAP: f"bashOutputMaxChars at {option.size:,}",
        READ_CAP: f"a Read cap of {size} tokens",
    }[option.kind]


def recommendation(report: Replay) -> str:
    best, file = report.recommendation.option, report.recommendation.file
    if best is None:
        return f"Recommendation: change nothing. No setting saves {replay.NEGLIGIBLE_SHARE:.0%} on this history."
    if file is None:
        return f"Recommendation: keep {_name(best)} ({_effect(best)}). No other setting does clearly better."
    if best.kind == BUDGET:
        return (
            f"Recommendation: {_name(best)} ({_effect(best)}). No setting was changed; to use it, set this in {file}:"
        )
    ours = max((option for option in report.sweep if option.kind == BUDGET), key=replay.saving)
    margin = f" (the host compacts {text.tokens(limits.COMPACT_MARGIN_TOKENS)} early)" * (best.kind == AUTO_COMPACT)
    return (
        f"Recommendation: the host's own setting wins, {_name(best)} ({_effect(best)}). zenify's best is {_name(ours)} "
        f"({_effect(ours)}). No setting was changed; to use it, add this to {file}{margin}:"
    )


def _effect(option: Option) -> str:
    figures = f"cost {change(option.usd)}" if option.usd.before else f"carried tokens {change(option.carried_tokens)}"
    noun = {BUDGET: "clear", AUTO_COMPACT: "unasked compaction"}.get(option.kind)
    return f"{figures}, {text.plural(option.restarts, noun) if noun else text.plural(option.cuts, 'cut')}"
