"""The segments. Each is a function from the status to its pieces of text; no pieces means no segment."""

from __future__ import annotations

import time

from zenify.auto import stored
from zenify.core import policy, text
from zenify.core.config import Config
from zenify.core.store import Store
from zenify.core.tallies import BY_WINDOW, Session
from zenify.host import transcript
from zenify.host.events import HookEvent
from zenify.host.plan_limits import FIVE_HOUR, SPEND, WEEK, shares

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Segment = Callable[[HookEvent, Config], "Pieces"]

PLAIN, YELLOW, RED = "", "33", "31"
BUDGET_YELLOW_SHARE = 0.8
MODEL_CHARS = 40
PLAN_SHOWN_PERCENT = 50  # until half of a limit is spent, it changes nobody's plans
LIMIT_NAMES = {FIVE_HOUR: ("5h", "%H:%M"), WEEK: ("week", "%a %H:%M"), SPEND: ("spend", "%b %d")}  # and times' forms

Pieces = list[tuple[str, str]]  # text and its colour
_sessions: dict[HookEvent, Session] = {}  # a cache: three segments ask


def log(part: str, error: Exception) -> None:
    from zenify.core import error_log

    error_log.record(f"statusline {part}", error)


def _band(value: float, yellow: float, red: float) -> str:
    return RED if value >= red else YELLOW if value >= yellow else PLAIN


def _percent_band(percent: float, config: Config) -> str:
    return _band(percent, config.number("statusline.yellow"), config.number("statusline.red"))


def model(status: HookEvent, _config: Config) -> Pieces:
    name = status.child("model").text("display_name")
    if name.startswith("arn:"):  # its start is the same for every model, and holds the account's number
        name = name.split(":", 5)[-1].rpartition("/")[2]
    elif len(name) > MODEL_CHARS:
        name = name.rpartition("/")[2]
    return [(text.shorten(name, MODEL_CHARS), PLAIN)] if name.strip() else []


def _session(status: HookEvent) -> Session:
    if status not in _sessions:
        try:
            _sessions[status] = Store(status.session_id).session()
        except OSError as error:  # the host's own figures are still worth showing
            log("session", error)
            _sessions[status] = Session()
    return _sessions[status]


def context(status: HookEvent, config: Config) -> Pieces:
    window, session = status.child("context_window"), _session(status)
    used = transcript.context_tokens(window.child("current_usage"))
    percent = window.number("used_percentage")  # of the auto-compact window, so never recomputed from the tokens
    if percent is None:
        pieces = [("ctx --", PLAIN)]
    else:
        of_wrong_window = 0 < status.window_tokens < used
        pieces = [(f"ctx {int(percent)}%", PLAIN if of_wrong_window else _percent_band(percent, config))]
        pieces += [("of window,", PLAIN)] if used else []
    mark = ""
    if not used and session.context_estimated:  # the API reports no input
        used, mark, pieces = session.context_tokens, "~", [("ctx", PLAIN)]
    asks_at = policy.context_budget(status.window_tokens, config, used)
    budget = session.restarts_at(used, status.window_tokens) or asks_at
    if used and budget and not session.is_held:
        colour = _band(used, budget * BUDGET_YELLOW_SHARE, budget)
        pieces += [(f"{mark}{text.tokens(used)}/{text.tokens(budget)}", colour), ("budget", PLAIN)]
    elif used:
        pieces += [(mark + text.tokens(used), PLAIN)]
    return pieces


def folds(status: HookEvent, _config: Config) -> Pieces:
    session = _session(status)
    held = stored.load() if session.budget_by == BY_WINDOW else None  # the host reads a window only at its start
    if held and held.count("since") >= session.budget_since and not 0 < session.budget == held.count("window"):
        return [("auto changes at the next start", YELLOW)]
    if session.is_held:
        return [("folds on hold", PLAIN)]
    return [(text.plural(session.folds, "fold"), PLAIN)] if session.folds else []


def output(status: HookEvent, _config: Config) -> Pieces:
    session = _session(status)
    if not (session.tool_calls or session.dispatches):
        return []
    pieces = [(f"out {text.size(session.tool_bytes)}/{session.tool_calls}", PLAIN)]
    return [*pieces, (text.plural(session.dispatches, "agent"), PLAIN)] if session.dispatches else pieces


def cold_cache(status: HookEvent, config: Config) -> Pieces:
    cache = status.child("prompt_cache")
    cold = cache.raw.get("warm") is False or 0 < cache.count("expires_at") <= time.time()
    rewritten = cache.count("recache_tokens_if_cold")
    if not cold or cache.raw.get("caching_observed") is False or rewritten < config.number("statusline.cold_tokens"):
        return []
    if _session(status).cache_renewed_until > time.time():
        return []
    return [(f"cache cold: next prompt rewrites {text.tokens(rewritten)}", YELLOW)]


def cost(status: HookEvent, _config: Config) -> Pieces:
    dollars = status.child("cost").number("total_cost_usd")
    return [] if dollars is None else [(f"${dollars:.2f}", PLAIN)]


def plan_limits(status: HookEvent, config: Config) -> Pieces:
    """A plan's two limits, or a gateway's on spending, once one is past half or would run out before its reset."""
    limits = _limits(status, config)
    if not any(urgency > PLAN_SHOWN_PERCENT for urgency, _ in limits):
        return []
    return [piece for _, pieces in limits for piece in pieces]


def _limits(status: HookEvent, config: Config) -> list[tuple[float, Pieces]]:
    """Each limit with its urgency, which is the percentage used, or just over half if only the pace is too high."""
    limits, now = [], time.time()
    for share in shares(status.child("rate_limits"), now):
        (label, form), percent = LIMIT_NAMES[share.kind], share.percent
        pieces = [(f"{label} {int(percent)}%", _percent_band(percent, config))]
        if percent <= PLAN_SHOWN_PERCENT and (runs_out := share.runs_out(now)):
            pieces.append((time.strftime(f"runs out {form}", time.localtime(runs_out)), YELLOW))
            percent = PLAN_SHOWN_PERCENT + 1
        if share.resets:
            pieces.append((time.strftime(f"(resets {form})", time.localtime(share.resets)), PLAIN))
        limits.append((percent, pieces))
    return limits


def shorter(segment: Segment, pieces: Pieces, status: HookEvent, config: Config) -> Pieces:
    """What stays of a segment that does not fit: the more urgent plan limit, then less of that, or nothing."""
    if segment is not plan_limits:
        return []
    _, urgent = max(_limits(status, config), default=(0, []))
    return urgent[: len(pieces) - 1]


def alone(pieces: Pieces, width: int) -> Pieces:
    """What stays of the last segment if even that does not fit: the context against its budget, or the first piece."""
    against_budget = [("ctx", PLAIN), *pieces[-2:]]
    if pieces[-1][0] == "budget" and len(" ".join([words for words, _ in against_budget])) <= width:
        return against_budget
    return [(words[:width], colour) for words, colour in pieces[:1]]


# In the order shown, each with its rank: on a narrow terminal the highest goes first.
SEGMENTS: dict[Segment, int] = {model: 6, context: 0, folds: 3, output: 4, cost: 5, plan_limits: 2, cold_cache: 1}
FOR_A_USERS_LINE = (context, folds, output)
