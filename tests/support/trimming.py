"""A CLAUDE.md worth trimming, and a scripted model that trims it and drops a line."""

import re

from tests.support import realhost, script
from tests.support.script import bash, read, write

KEPT = "# Shop\nRun `make test`.\n"
API = "## API\n" + "".join(f"- Handler {number} checks its input.\n" for number in range(300))
RELEASE = "## Release\nTag it.\nPublish it.\n"
RULE = '---\npaths: ["api/**"]\n---\n'
SKILL = "---\ndescription: Use to cut a release.\n---\n"


def furnish(box):
    box.write("api/orders.py", "")
    return box.write("CLAUDE.md", KEPT + API + RELEASE)


def compare(request):
    return bash(re.findall(r"After any change, run `([^`]+)`", script.words(request))[-1])


def trim_in(box, host):
    """Type the skill, say yes and allow each write, and check what the model is given at each end."""
    file = furnish(box)
    turns = [
        write(box.workspace / ".claude/rules/api.md", RULE + API),
        write(box.workspace / ".claude/skills/release/SKILL.md", SKILL + RELEASE.replace("Tag it.\n", "")),
        write(file, KEPT),
        compare,
        "Done",
    ]
    with host.terminal() as terminal:
        sent = script.words(terminal.send("/znf-trim keep Shop", [read(file), "The plan. Shall I?"]).requests[0])
        assert 'CLAUDE.md lines 3-303 "API": 9,497 bytes' in sent, sent
        assert "where the copies of my old files are.\n\nkeep Shop" in sent, sent

        host.script, host.current = turns, (run := realhost.Run())
        terminal.enter("yes")
        for name in ("api.md", "SKILL.md"):  # the client asks before any write under .claude
            terminal.wait(lambda name=name: f"create {name}?" in terminal.screen())
            terminal.wait(lambda name=name: _allowed(terminal, name))
        terminal.wait(lambda: len(run.played) == 5)
    said = realhost.text_of(run.results[-1])
    assert "every session loaded 9,551 bytes before, and now 56," in said, run.results
    assert "CLAUDE.md line 305 is in no file: Tag it." in said, said


def _allowed(terminal, name):
    """The dialog ignores a key that comes too soon."""
    if is_open := f"create {name}?" in terminal.screen():
        terminal.tmux("send-keys", "Enter")
    return not is_open
