"""What release 0.1.0 stored and installed still opens and runs. Add a folder for a new format; never edit this one.

Paths in the files are placeholders. tests/reports/test_index.py opens the index.
"""

import hashlib
import json
from pathlib import Path

from tests.support import guarded_files, history
from tests.support.client import Client
from zenify.install import wiring
from zenify.install.undo_log import load_all

V1 = Path(__file__).with_name("v1")
ORIGINAL = '{ "statusLine": {"type": "command", "command": "echo mine"} }\n'


def test_the_session_store_opens_whole_and_goes_on(box):
    for file in (V1 / "sessions").rglob("*.jsonl"):
        box.write(box.state / file.relative_to(V1), file.read_text().replace("/ROOT", str(box.root)))
    report = box.report("s100-1")
    assert [report[key] for key in ("tool_calls", "denied", "dispatches", "returned_bytes")] == [3, 1, 1, 5]
    assert (report["asked"], report["context_tokens"], report["agents"][0]["type"]) == (True, 200_000, "Explore")

    ledger = box.write("PLAN.md", "- [ ] parser")
    history.append(box.home / ".claude/projects/p/s100-1.jsonl", history.prompt("Port the parser"))
    client = Client(box)
    client.number = 2
    client.say("go on")
    client.be_asked()
    note = client.clear()
    assert f"» Port the parser\n» go on\n=== Where the work stands ===\nLedger: {ledger}\n" in note
    assert note.endswith("- PLAN.md")
    box.meter(session_id="s100-1", tool_use_id="toolu_1")
    box.meter(session_id="s100-1")
    assert (box.report("s100-1")["tool_calls"], box.errors()) == (4, [])


def test_the_installed_commands_run(box):
    python, *_, launcher = wiring.fast_program()
    text = (V1 / "installed-settings.json").read_text()
    settings = json.loads(text.replace("/PYTHON", python).replace("/LAUNCHER/zenify/launch.py", launcher))
    fields = {
        "tool_name": "Read",
        "tool_input": {"file_path": str(guarded_files.log(box.workspace / "a.log"))},
        "reason": "clear",
    }
    said = ""
    for event, (group,) in settings["hooks"].items():
        agent = {"agent_id": "a1", "agent_type": "Plan"} if event.startswith("Subagent") else {}
        stdin = box.event(event, **fields, **agent)
        said += box.run("sh", "-c", group["hooks"][0]["command"], stdin=stdin, env={"CLAUDE_PID": "1"}).stdout
    assert "znf read-guard:" in said
    assert "znf subagent:" in said
    assert [box.report()[key] for key in ("tool_calls", "returns")] == [2, 1]
    assert (box.state / "links" / "1").exists()
    assert box.run("sh", "-c", settings["statusLine"]["command"]).stdout == "mine · ctx --\n"


def test_the_install_record_restores_the_original_after_an_upgrade(box):
    box.write(box.settings, (V1 / "installed-settings.json").read_bytes())
    record = json.loads((V1 / "install-record.json").read_text())
    name = hashlib.sha256(bytes(box.settings)).hexdigest()[:16]
    box.write(box.state / "installs" / f"{name}.json", json.dumps(record | {"made_folder": True}))
    box.write(box.settings.parent / "skills/znf-where/SKILL.md", (V1 / "skill.md").read_bytes())
    assert "Kept your own" not in box.zenify("install").stdout
    assert load_all(box.settings)[0].made_folder, "the record was read"
    box.zenify("uninstall")
    assert box.settings.read_text() == ORIGINAL
    assert not (box.settings.parent / "skills").exists()
