"""Whose words a `user` entry holds. The host files everything that it sends the model under that role."""

import re

from zenify.core.fields import Fields

HUMAN = "human"
INTERRUPTION = "[Request interrupted"
# How text that is not the user's starts, and its kind.
OPENINGS = {
    "<task-notification>": "notification",
    "<teammate-message": "teammate",
    "Another Claude session sent a message:": "teammate",
    **dict.fromkeys(("<local-command-", "<bash-", "<system-reminder>", "<ide_", INTERRUPTION), "other"),
}
# A skill's call starts with the first, and a built-in command with the second.
COMMAND_OPENINGS = ("<command-message>", "<command-name>")
PROMPTING_COMMANDS = ("/plan", "/goal")  # the built-in commands whose argument is a request
BARE_COMPACT = "/compact "  # older hosts record it as typed, before they record it as a command
SKILL_OPENING = "Base directory for this skill:"
REFUSAL_OPENING = "The user doesn't want to proceed"
DECLINED, DENIED = "declined", "denied"  # by the user, and by a rule or a hook
TOOL_LOADED = "Tool loaded."  # the host's own text beside a result
REFUSAL_WORDS = "the user said:\n"
REFUSAL_TAIL = "\n\nNote: The user's next message"
FOLD_OPENING = "znf fold: the conversation so far was replaced"
UNDO_OPENING = "znf undo: the last fold was taken back."
SUMMARY_OPENING = "This session is being continued from a previous conversation"
SUMMARY_CLOSING = re.compile(
    r"\n+(?:If you need specific details from before compaction|Continue the conversation from wh)"
)
SUMMARY_HEADING = "\nSummary:\n"
PASTE_MARK = re.compile(r'</?pasted_content id="\w*">')

_ANY_OPENING = tuple(OPENINGS)
_DENIAL = re.compile(r"Permission to use \S+ .*has been denied|PreToolUse:\S+ hook error", re.DOTALL)
_SELECTION = re.compile(r"<ide_selection>The user selected (?:the )?(.{1,400}?):?(?:\n|</ide_selection>)")


def users_words(parts: list[str], origin: str) -> str:
    """The user's own words among a message's parts, or an empty string.

    An older host gives no `origin`, and then the way that each part starts is the only evidence.
    """
    if origin not in ("", HUMAN):
        return ""
    # The user typed all of it, so any tags in it are the user's too.
    typed = origin == HUMAN and len(parts) == 1 and not _is_notification(parts[0])
    return "\n".join(filter(None, [_users_part(part.strip(), typed) for part in parts]))


def _users_part(part: str, typed: bool) -> str:
    if part.startswith(COMMAND_OPENINGS) and (name := tagged(part, "command-name")):
        arguments = tagged(part, "command-args").strip()
        is_request = part.startswith(COMMAND_OPENINGS[0]) or (arguments and name in PROMPTING_COMMANDS)
        return f"{name} {arguments}".strip() if is_request else ""
    if (part.startswith(_ANY_OPENING) and not typed) or f"{part} ".startswith(BARE_COMPACT):
        return ""
    return PASTE_MARK.sub("", part).strip()


def _is_notification(words: str) -> bool:
    return is_agent_report(words) or (host_kind(words) == "notification" and words.endswith("</task-notification>"))


def host_kind(words: str) -> str:
    if is_agent_report(words):
        return "report"
    return next((kind for opening, kind in OPENINGS.items() if words.startswith(opening)), "other")


def is_shell(words: str) -> bool:
    """Whether it is a command that the user typed after `!`, or its output."""
    return words.startswith("<bash-")


def is_agent_report(words: str) -> bool:
    """A background subagent's report arrives as a notification, not as a tool result."""
    return words.startswith("<task-notification>") and "<result>" in words


def answers(record: Fields) -> str:
    """What the user chose, what that option meant, and their note, from the record of an AskUserQuestion call."""
    options = {asked.text("question"): asked.children("options") for asked in record.children("questions")}
    lines = []
    for question in record.child("answers").raw:
        answer, note = record.child("answers").text(question), record.child("annotations").child(question).text("notes")
        chosen = [option for option in options.get(question, []) if f", {option.text('label')}, " in f", {answer}, "]
        meant = "; ".join(filter(None, [option.text("description") for option in chosen]))
        lines.append(f"{question} → {answer}{meant and f' ({meant})'}{note and f'. Note: {note}'}")
    return "\n".join(lines)


def refusal(error: str, decision: Fields) -> str:
    """DECLINED or DENIED, if the call with this error was not let run. An older host records no decision."""
    if decision.text("decision") == "reject":
        return DECLINED if decision.text("source").startswith("user") else DENIED
    return DECLINED if error.startswith(REFUSAL_OPENING) else DENIED if _DENIAL.match(error) else ""


def words_of_refusal(error: str) -> str:
    """What the user typed on declining a call or a plan. Through the SDK it has no wording around it."""
    if not error.startswith(REFUSAL_OPENING):
        return error.strip()
    return error.partition(REFUSAL_WORDS)[2].partition(REFUSAL_TAIL)[0].strip()


def words_beside_result(parts: list[str], decision: Fields) -> str:
    """What the user typed on allowing a call or approving a plan."""
    if decision.raw and not decision.text("source").startswith("user"):
        return ""
    return users_words([part for part in parts if part != TOOL_LOADED], "")


def selection(parts: list[str]) -> str:
    """The lines and the file that were selected in the user's editor."""
    return next((found[1] for part in parts if (found := _SELECTION.match(part))), "")


def folds_record(summary: str) -> str:
    """A fold puts its record in the place of the host's summary. This is empty for a real summary."""
    lead, opening, rest = f"\n{summary}".partition(f"\n{FOLD_OPENING}")
    return opening[1:] + rest if SUMMARY_HEADING not in lead else ""


def without_hosts_closing(record: str) -> str:
    return SUMMARY_CLOSING.split(record)[0]


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
