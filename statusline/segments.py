"""The segments. Each is a function from the status to its pieces of text; no pieces means no segment."""

import time

from zenify.core import auto_state, policy, text
from zenify.core.config import Config
from zenify.core.host import transcript
from zenify.core.host.events import HookEvent
from zenify.core.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Segment = Callable[[HookEvent, Config], "Pieces"]

PLAIN, YELLOW, RED = "", "33", "31"
BUDGET_YELLOW_SHARE = 0.8
MODEL_CHARS = 40
PLAN_SHOWN_PERCENT = 50  # until half of a limit is spent, it changes nobody's plans
# Each limit's label, and the format of its reset time.
PLAN_LIMITS = {"five_hour": ("5h", "%H:%M"), "seven_day": ("week", "%a %H:%M")}
LAST_RESET_TIME = 2**32  # seconds since the epoch; a later one is not a time

Pieces = list[tuple[str, str]]  # text and its colour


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


def context(status: HookEvent, config: Config) -> Pieces:
    window = status.child("context_window")
    used = transcript.context_tokens(window.child("current_usage"))
    # This is a share of the auto-compact window, so it cannot be worked out from the tokens.
    percent = window.number("used_percentage")
    if percent is None:
        pieces = [("ctx --", PLAIN)]
    else:
        of_wrong_window = 0 < status.window_tokens < used
        pieces = [(f"ctx {int(percent)}%", PLAIN if of_wrong_window else _percent_band(percent, config))]
    mark = ""
    if not used and (session := Store(status.session_id).session()).context_estimated:  # the API reports no input
        used, mark, pieces = session.context_tokens, "~", [("ctx", PLAIN)]
    budget = auto_state.budget_tokens(status, used) or policy.context_budget(status.window_tokens, config, used)
    if used and budget:
        colour = _band(used, budget * BUDGET_YELLOW_SHARE, budget)
        pieces += [(f"{mark}{text.tokens(used)}/{text.tokens(budget)}", colour)]
    elif used:
        pieces += [(mark + text.tokens(used), PLAIN)]
    return pieces


def folds(status: HookEvent, _config: Config) -> Pieces:
    if not auto_state.budget_tokens(status):
        return []
    return [(text.plural(Store(status.session_id).session().folds, "fold"), PLAIN)]


def output(status: HookEvent, _config: Config) -> Pieces:
    session = Store(status.session_id).session()
    if not (session.tool_calls or session.dispatches):
        return []
    pieces = [(f"out {text.size(session.tool_bytes)}/{session.tool_calls}", PLAIN)]
    return [*pieces, (text.plural(session.dispatches, "agent"), PLAIN)] if session.dispatches else pieces


def cold_cache(status: HookEvent, config: Config) -> Pieces:
    cache = status.child("prompt_cache")
    cold = cache.raw.get("warm") is False or 0 < cache.count("expires_at") <= time.time()
    rewritten = cache.count("recache_tokens_if_cold")
    if not cold or rewritten < config.number("statusline.cold_tokens"):
        return []
    return [(f"cache cold: next prompt rewrites {text.tokens(rewritten)}", YELLOW)]


def cost(status: HookEvent, _config: Config) -> Pieces:
    dollars = status.child("cost").number("total_cost_usd")
    return [] if dollars is None else [(f"${dollars:.2f}", PLAIN)]


def plan_limits(status: HookEvent, config: Config) -> Pieces:
    """A subscriber's two limits, once either is past half."""
    limits = _limits(status, config)
    if not any(percent > PLAN_SHOWN_PERCENT for percent, _ in limits):
        return []
    return [piece for _, pieces in limits for piece in pieces]


def _limits(status: HookEvent, config: Config) -> list[tuple[float, Pieces]]:
    """Each plan limit's percentage and text. A limit whose reset time has passed is out of date, and is left out."""
    limits = []
    for key, (label, form) in PLAN_LIMITS.items():
        limit = status.child("rate_limits").child(key)
        percent, reset = limit.number("used_percentage"), limit.count("resets_at")
        if percent is not None and not 0 < reset <= time.time():
            pieces = [(f"{label} {int(percent)}%", _percent_band(percent, config))]
            if 0 < reset < LAST_RESET_TIME:
                pieces.append((time.strftime(f"(resets {form})", time.localtime(reset)), PLAIN))
            limits.append((percent, pieces))
    return limits


def shorter(segment: "Segment", pieces: Pieces, status: HookEvent, config: Config) -> Pieces:
    """A shorter form of a segment that does not fit, or nothing.

    Only the plan limits have one: first the fuller limit alone, and then that limit without its reset time.
    """
    if segment is not plan_limits:
        return []
    _, fuller = max(_limits(status, config), default=(0, []))
    return fuller[: len(pieces) - 1]


def advise_clearing(shown: "dict[Segment, Pieces]") -> bool:
    """Whether these segments give the user a reason to `/clear`."""
    return cold_cache in shown or RED in [colour for _, colour in shown.get(context, [])]


# In the order shown, each with its rank: on a narrow terminal the highest goes first.
SEGMENTS: "dict[Segment, int]" = {model: 6, context: 0, folds: 3, output: 4, cost: 5, plan_limits: 2, cold_cache: 1}
FOR_A_USERS_LINE = (context, folds, output)
