"""Histories that a page of charts gets wrong most easily."""

from datetime import timedelta

from tests.support.chat import MODEL, START, Chat, bash, edit, read


def session(box, name, title="", requests=40, step=6_000, day=0, project="/work/app", model=MODEL, **fields):
    """It starts at 20k and grows by `step` a request, with a prompt before every fifth."""
    chat = Chat(box, name, project, START + timedelta(days=day), **fields)
    if title:
        chat.add({"type": "ai-title", "aiTitle": title})
    return work(chat, 20_000, requests, step, model)


def work(chat, context, requests, step, model=MODEL):
    for number in range(requests):
        if not number % 5:
            chat.prompt()
        calls = read(f"/work/f{number % 7}.py", step * 2), edit(f"/work/f{number % 7}.py")
        written = step if number else context
        chat.wait(minutes=2).reply(context + number * step - written, *calls, write=written, output=300, model=model)
    return chat


def two_projects(box):
    session(box, "aaaa1111", "Port the parser", 60, gitBranch="parser")
    session(box, "bbbb2222", "Fix the invoice", 12, day=3, project="/work/billing", model="claude-sonnet-4-5")


def mostly_subagents(box):
    """Its main agent is the lightest of seven."""
    for number in range(6):
        session(box, f"light{number}", f"Small job {number}", 4, 1_000, day=number)
    Chat(box, "boss").add({"type": "ai-title", "aiTitle": "Audit every module"}).prompt().reply(9_000)
    for number in range(3):
        path = f"boss/subagents/agent-{number}.jsonl"
        work(Chat(box, "boss", path=path, isSidechain=True, agentId=str(number)), 20_000, 50, 4_000)


def mostly_unpriced(box, model="acme/big.model-7"):
    session(box, "aaaa1111", "Port the parser", 60, model=model)
    session(box, "bbbb2222", "Name a branch", 2, 100, day=2, project="/work/billing", model="claude-haiku-4-5")


def one_short_day(box):
    """Under the budget, and with no command and no file."""
    Chat(box).prompt().reply(0, write=18_000, output=40).prompt().reply(18_000, write=300, output=90)


def across_midnight(box):
    """On the second day it has no first request, and is long past where a budget would have cleared it."""
    chat = session(box, "aaaa1111", "Port the parser", 60)
    for number in range(8):
        chat.wait(days=not number).prompt().reply(380_000 + number * 900, bash("pytest", 1_500), write=900, output=200)


def three_years(box):
    """With thousands of dollars in a month, and two projects of one name."""
    for number in range(9):
        chat = session(
            box, f"s{number}", "A title " * number * 3, 3, day=number * 130, project=f"/work/{number % 2}/app"
        )
        chat.reply(900_000, output=90_000_000 * number)
