"""What `zenify auto` and `zenify install --auto` print."""

from zenify.cli import output
from zenify.wiring import auto, auto_messages, auto_status, plan
from zenify.wiring.auto_messages import WHEN as WHEN
from zenify.wiring.auto_messages import mod_change as mod_change
from zenify.wiring.auto_messages import window as window


def say_done(change: plan.FileChange, mod_change: str, earlier: auto.Choice | None = None) -> None:
    output.say("\n".join(auto_messages.done(change, mod_change, earlier)))


def say_planned(change: plan.FileChange, mod_change: str) -> None:
    output.say("\n".join(auto_messages.planned(change, mod_change)))


def turn_on(choice: auto.Choice, dry_run: bool) -> None:
    output.say("\n".join(auto_messages.turn_on(choice, dry_run)))


def say_status(status: auto_status.Status) -> None:
    output.say("\n".join(auto_messages.in_force(status)))


def as_json(status: auto_status.Status, smallest_budget: int) -> dict[str, object]:
    chosen, trigger = status.chosen, status.trigger
    return {
        "on": bool(chosen),
        "budget": (chosen.budget or status.budget) if chosen else None,
        "by_cost": status.is_by_cost,
        "mode": None if not chosen else "fold" if chosen.fold else "summary",
        "in_force": {
            "enabled": trigger.enabled,
            "tokens": status.tokens or None,
            "mode": "fold" if status.folds else "summary",
            "key": trigger.key or None,
            "path": trigger.path or None,
        },
        "capabilities": list(status.capabilities),
        "host_version": status.host.version_text or None,
        "prefix_tokens": status.host.prefix_tokens or None,
        "smallest_budget": smallest_budget,
        "problems": [{**problem._asdict(), "path": problem.path and str(problem.path)} for problem in status.problems],
    }
