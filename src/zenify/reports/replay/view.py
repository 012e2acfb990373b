"""The replay as sentences and tables, and as JSON."""

from msgspec import to_builtins

from zenify.auto.budget import BREAK_SHARE, CACHED_PREFIX_SHARE, NOTES_TOKENS, WORK_TOKENS
from zenify.core import policy, text
from zenify.host import limits
from zenify.reports import wording
from zenify.reports.page import Block, Grid, NextStep
from zenify.reports.replay import Replay
from zenify.reports.simulation import restarts
from zenify.reports.simulation.scenarios import FOLD_BY_COST
from zenify.reports.simulation.sweep import Option
from zenify.reports.simulation.wording import FOLD_NOTE, POLICIES, change, happened, name
from zenify.reports.tune.view import headed

CAVEAT = (
    "These are estimates, net of each restart's cost. They assume that the work takes the same steps, and that every "
    "question is answered yes. What a restart forgets is not priced."
)
ASSUMPTIONS = [
    "The baseline is Claude Code alone. Real folds and renewals are taken back, and it compacts by itself where the "
    "model's window ends: at 367k on today's models, or at a larger window of yours.",
    "Every question is answered yes: a clear happens at the first user prompt after it, and the new session can be "
    "asked again. After any restart, the work takes the same steps as it really did.",
    f"A question costs two requests: a ledger of {restarts.LEDGER_TOKENS:,} tokens, and the question itself.",
    f"Every restart writes its new context to the cache, apart from the {CACHED_PREFIX_SHARE:.0%} of the first "
    "request that is still there; Bedrock, Vertex and gateways keep none. It spends a request on reading back in: "
    f"the earlier-read files that it goes on to edit, and at least {policy.WARM_UP_TOKENS:,} tokens. "
    "A clear also writes the record and the ledger.",
    "A denial costs a retry. A text then arrives as the slice that was offered; an image or a PDF arrives whole.",
    f"Auto-compact fires at the same size, even in mid-turn or in a subagent. It pays for a summary of "
    f"{limits.SUMMARY_TOKENS:,} tokens, the last round and invoked skills. A thread that the size leaves no room is "
    f"compacted after every {WORK_TOKENS:,} tokens of work. What a summary forgets is not priced.",
    "A fold's row is all that auto does. Each agent's budget follows its own growth and catch-up, and it folds at a "
    f"prompt or a commit from {BREAK_SHARE:.0%} of that. It pays for a request that writes {NOTES_TOKENS:,} tokens of "
    "notes, a small one that restores the host's own text, a full record, the last round and invoked skills. What it "
    "leaves out is not priced.",
    "A session is taken to stay open through every break, and after its last request. It pays for every renewal of a "
    "five-minute cache, and for a large session's notes, also where nobody came back.",
    "The lighter start counts only in sessions whose transcripts record the sizes of the tools.",
    "A result over one of the host's caps keeps the cap's worth, and costs one more request.",
    f"Transcripts do not record the window, so no question comes at {policy.WINDOW_SHARE:.0%} of a small one.",
]


def as_json(report: Replay) -> dict[str, object]:
    return {**to_builtins(report), "assumptions": [*ASSUMPTIONS, FOLD_NOTE]}


def page(report: Replay, details: bool) -> list[Block]:
    body: list[Block] = [_best_of_each(report), _caveats(report)]
    if details:
        tables = _policies(report, report.sweep), FOLD_NOTE, host_settings(report.sweep)
        body = [*tables, _caveats(report), "\n- ".join(["Assumptions", *ASSUMPTIONS])]
    more = "" if details else "`--details` has every size, and the assumptions."
    if report.recommendation.command:
        step = NextStep(f"{more} `zenify tune` ranks your other changes.", report.recommendation.command)
    else:
        step = NextStep(more, "zenify tune", "to weigh your other changes")
    return [_covered(report), *body, headed(report.recommendation.text), step]


def _covered(report: Replay) -> str:
    carried = f"{text.tokens(report.carried_tokens.before)} carried tokens (the context summed over all requests)"
    prices = f"the prices of {report.priced_as}" if report.priced_as else "the API prices of the models that ran"
    cost = f", and {wording.usd(report.usd.before)} at {prices}" if report.usd.before else ""
    changes = [f"{text.plural(report.own_restarts, 'restart')} of zenify's taken back"] if report.own_restarts else []
    if report.host_compactions:
        changes.append(f"{text.plural(report.host_compactions, 'compaction')} that Claude Code would make by itself")
    alone = f" That is with {' and '.join(changes)}." if changes else ""
    return f"{text.plural(report.sessions, 'session')}, with Claude Code alone: {carried}{cost}.{alone}"


def _caveats(report: Replay) -> str:
    unasked = f"Not asked, since meter.ask_unattended is off: {text.plural(report.unattended_sessions, 'session')}"
    unattended = [f"{unasked} run with -p or the SDK."] if report.unattended_sessions else []
    left_out = *wording.unpriced(report.unpriced_models), *wording.damage(report.damaged_lines)
    return "\n".join([CAVEAT, *unattended, *left_out])


def _best_of_each(report: Replay) -> Grid:
    """Each policy at the size that saves most, and the row that is in force."""

    def best(kind: str) -> Option:
        sized = [option for option in report.sweep if option.kind == kind and (option.size or kind == FOLD_BY_COST)]
        return max(sized, key=lambda option: (option.saving(), option.size == report.budget))

    shown = [*map(best, (FOLD_BY_COST, *POLICIES)), report.in_force]
    return _policies(report, [option for option in report.sweep if option in shown], "policy, at its best size")


def _policies(report: Replay, options: list[Option], heading: str = "policy") -> Grid:
    def row(option: Option) -> tuple[str, ...]:
        size = "by cost" if option.kind == FOLD_BY_COST else text.tokens(option.size) if option.size else "off"
        label = f"{POLICIES[option.family]} {size}{' *' if option is report.in_force else ''}"
        return label, change(option.carried_tokens), change(option.usd), happened(option)

    rows = [row(option) for kind in (FOLD_BY_COST, *POLICIES) for option in options if option.kind == kind]
    return Grid(("policy (* yours)" if report.in_force else heading, ">carried", ">cost", "restarts"), rows)


def host_settings(options: list[Option]) -> Grid:
    rows = [
        (name(option), change(option.carried_tokens), change(option.usd), f"{option.cuts:,}")
        for option in options
        if option.family not in POLICIES
    ]
    return Grid(("the host's other settings", ">carried", ">cost", ">results cut"), list(rows))
