"""Remake docs/images/dashboard.png: the top of the real `zenify dashboard`, on a generated history."""

import os
import random
from datetime import timedelta

from benchmarks import timing
from tests.support import browser, machine
from tests.support.chat import MODEL, START, Chat, bash, edit, read
from tests.support.sandbox import ZENIFY

PICTURE = machine.ROOT / "docs/images/dashboard.png"
WIDTH, HEIGHT, COLOURS = 1_100, 1_668, 128
WORK = {
    "billing-api": ("Retry failed invoices", "Round taxes per line", "Move refunds to the queue"),
    "storefront": ("Speed up the product page", "Fix the basket on Safari", "Add saved addresses"),
    "importer": ("Stream large CSV files", "Report skipped rows", "Port the parser"),
}
MODELS = {MODEL: 6, "claude-sonnet-4-5": 3, "claude-haiku-4-5": 1}  # with their weights
SESSIONS, DAYS = 40, 30
PREFIX_TOKENS, COMPACTS_AT_TOKENS = 27_000, 367_000
CHARS_PER_TOKEN = 2.2
THOUGHT = [{"type": "thinking", "thinking": "t" * 400}, {"type": "text", "text": "s" * 150}]


def call(chance, project):
    path = f"{project}/src/module_{chance.randrange(30)}.py"
    size = int(chance.lognormvariate(7.3, 0.9))
    others = [(tool, {}, "x" * size) for tool in ("Grep", "WebFetch", "mcp__tracker__search")]
    calls = [read(path, size * 2), bash("pytest", size), edit(path), *others]
    return chance.choices(calls, weights=(20, 38, 30, 7, 3, 2))[0]


def generate(box, chance):
    name, start = chance.choice(list(WORK)), START + timedelta(days=chance.randrange(DAYS))
    project, title, (model,) = f"/work/{name}", chance.choice(WORK[name]), chance.choices(list(MODELS), MODELS.values())
    chat = Chat(box, f"{chance.getrandbits(32):08x}", project, start, gitBranch=title.split()[-1].lower())
    chat.add({"type": "ai-title", "aiTitle": title})
    cached, added = 0, PREFIX_TOKENS
    for step in range(min(int(chance.lognormvariate(4.2, 1)), 380) + 2):
        if not step or chance.random() < 0.04:
            chat.prompt()
        if cached > COMPACTS_AT_TOKENS:
            chat.compact()
            cached, added = PREFIX_TOKENS, 12_000
        made, output = call(chance, project), int(chance.lognormvariate(6, 0.9))
        chat.wait(seconds=20).reply(cached, made, write=added, output=output, model=model, content=THOUGHT)
        cached, added = cached + added, output + round(len(made[2]) / CHARS_PER_TOKEN)


if __name__ == "__main__":
    with timing.sandbox() as sandbox:
        seeded = random.Random(3)
        for _ in range(SESSIONS):
            generate(sandbox, seeded)
        sandbox.zenify("dashboard", "-o", "page.html", env={"PATH": os.path.dirname(ZENIFY)})
        PICTURE.parent.mkdir(parents=True, exist_ok=True)
        picture = browser.screenshot(sandbox, sandbox.workspace / "page.html", WIDTH, HEIGHT)
        picture.quantize(COLOURS).save(PICTURE, optimize=True)
    print(f"{PICTURE}: {PICTURE.stat().st_size:,} bytes")
