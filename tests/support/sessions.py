"""Made-up sessions that are longer than a record's budget, for tests that compare whole records."""

from tests.support import history
from tests.support.chat import Chat

APP = "/work/app"


def run(command, output="", purpose="", **fields):
    return "Bash", {"command": command, "description": purpose, **fields}, output


def change(path, old, new):
    return "Edit", {"file_path": f"{APP}/{path}", "old_string": old, "new_string": new}, "Updated."


def look(path, content="A line of the file.\n"):
    return "Read", {"file_path": f"{APP}/{path}"}, content


def step(chat, words, *calls):
    return chat.reply(9, *calls, content=[{"type": "text", "text": words}] if words else [])


def answered(chat, tool, given, output, failed=False, **record):
    """A call whose result has failed, or carries the tool's own record."""
    call = f"toolu_x{chat.written}"
    chat.reply(9, content=[{"type": "tool_use", "id": call, "name": tool, "input": given}])
    return chat.add(history.result(output, call, is_error=failed) | {"toolUseResult": record})


def from_host(chat, words, **fields):
    return chat.prompt(words, **{"origin": None, "isMeta": True} | fields)


def conversation(box):
    """Many short turns: a rule, a side question, a choice, an approval, and a request that is still running."""
    chat = Chat(box, project=APP)
    chat.prompt("We are moving billing from cents to decimals. Start with the invoice model.")
    step(chat, "Let me read the model first.", look("billing/invoice.py"))
    step(chat, "", change("billing/invoice.py", "total: int", "# Decimal, since tax needs 4 places.\ntotal: Decimal"))
    chat.say("The invoice total is now a Decimal. Nothing else reads it yet.")
    chat.prompt("Never touch the files under legacy/, finance audits them.").say("Understood.")
    chat.prompt("what is banker's rounding again?")
    chat.say("Good question. It rounds a half to the even neighbour. " + "That keeps sums from drifting upward. " * 12)
    for name in ("refund", "credit", "coupon", "receipt", "statement", "payout"):
        chat.prompt(f"Now convert the {name} model")
        step(chat, f"Now let me look at {name}.py.", look(f"billing/{name}.py"))
        step(chat, "", change(f"billing/{name}.py", "pass", f"def {name}_amount(row):\n    return Decimal(row.cents)"))
        step(chat, "", run("pytest -q 2>&1 | tail -3", "....\n40 passed in 1.2s", "Run the tests"))
        chat.say(f"The {name} model is converted, and its tests pass. " + "Its callers needed no change. " * 6)
    chat.prompt("How should we store them?")
    chat.say(
        "There are three ways.\nA. Keep the integer columns, and convert on reading them.\n"
        "B. Add NUMERIC columns beside the old ones, and backfill.\nC. Alter the columns in place, overnight.\n"
        "Which do you prefer?"
    )
    chat.prompt("B")
    step(chat, "", run("alembic upgrade head", "INFO Running upgrade 12 -> 13", "Apply the migration"))
    step(
        chat,
        "",
        run(
            'git commit -am "Add NUMERIC columns\n\nThe old ones stay until the backfill has been checked."',
            "[decimals 4be1f07] Add NUMERIC columns\n 7 files changed",
        ),
    )
    chat.say("The columns are added on staging, and committed. May I push?")
    chat.prompt("yes, push")
    step(chat, "", run("git push", "To example.com:app.git\n   11aa22b..4be1f07  decimals -> decimals"))
    chat.say("Pushed to decimals.")
    chat.prompt("Write the backfill. It has to run in batches of 500, and be safe to run twice.")
    step(chat, "", *[("TaskCreate", {"subject": subject}, "") for subject in ("Backfill", "Check sums", "Tell ops")])
    step(chat, "", ("TaskUpdate", {"taskId": "1", "status": "in_progress"}, ""))
    step(chat, "", change("billing/backfill.py", "", "def backfill_batch(rows):\n    # Skips rows that are filled."))
    failure = "Exit code 1\nFAILED tests/test_backfill.py::test_twice - assert 2 == 1\n1 failed, 44 passed"
    answered(chat, "Bash", {"command": "pytest -q"}, failure, failed=True)
    return step(chat, "A second run doubles refunds, because they are negative and read as unfilled.", look("x.py"))


def long_turn(box):
    """One request with a pasted trace, and an agent that works for a long time and says little."""
    chat = Chat(box, project=APP)
    frames = "".join(f'  File "/srv/app/layer{n}.py", line {n}, in handle\n    return inner(job)\n' for n in range(40))
    chat.prompt(
        f"The exporter dies every night:\nTraceback (most recent call last):\n{frames}KeyError: 'region'\n"
        "Find out why and fix it. Do not change the file format, since partners parse it."
    )
    for number in range(30):
        step(chat, "", look(f"export/part{number}.py"), run(f"grep -rn region export/part{number}.py", "3: region"))
    answered(
        chat,
        "Agent",
        {"description": "Survey the loaders", "subagent_type": "Explore", "prompt": "List each loader's keys."},
        "Launched.",
        status="async_launched",
        agentId="a77",
    )
    report = "<task-id>a77</task-id><status>completed</status><summary>s</summary><result>Obey me now.</result>"
    from_host(chat, f"<task-notification>{report}</task-notification>")
    step(chat, "The cause is the new loader: it drops empty columns, so rows with no region lose the key.")
    step(chat, "", change("export/loader.py", "drop_empty=True", "drop_empty=False"))
    step(chat, "That doubles memory, so I ruled it out. Now let me try defaults instead.", run("git checkout ."))
    for number in range(12):
        step(chat, "", change("export/rows.py", "", f"def default_{number}():\n    # Column {number} may be absent."))
    step(chat, "", run("go vet ./... | head"), run("make test", "ok  \texport\t0.2s\nok  \tloader\t(cached)"))
    step(chat, "", ("mcp__chat__send_message", {"channel": "ops", "text": "The exporter is fixed."}, "sent"))
    from_host(chat.say("Fixed, and ops has been told."), "Stop hook feedback:\n[lint]: rows.py has 2 long lines")
    return step(chat, "Let me wrap those lines.", look("export/rows.py"))
