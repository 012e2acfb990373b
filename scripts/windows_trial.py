"""Install this clone on Windows, use it and uninstall it, all in a temporary profile. scripts/under_wine.py runs it.

Wine runs neither Git Bash nor PowerShell, so a command line is split here. tests/install/test_powershell.py gives
the same lines to the real shells.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KEPT_VARIABLES = ("SYSTEM", "WIN", "COMSPEC", "PATH", "PROGRAMFILES", "PIP_", "LANG")
ORIGINAL_SETTINGS = b'\xef\xbb\xbf{\r\n  "model": "opus"\r\n}\r\n'
PROMPT = "Répare le café → 日本語"
STEPS = []


def step(function):
    STEPS.append(function)
    return function


class Profile:
    def __init__(self, root):
        self.home = Path(root, "Zoë O'Neil 李")
        self.workspace, self.local = self.home / "My App", self.home / "AppData/Local"
        self.settings, self.session = self.home / ".claude/settings.json", str(uuid.uuid4())
        slug = re.sub("[^A-Za-z0-9]", "-", str(self.workspace))
        self.transcript = self.home / ".claude/projects" / slug / f"{self.session}.jsonl"
        for folder in (self.workspace, self.local / "Temp", self.transcript.parent):
            folder.mkdir(parents=True)
        self.env = {name: value for name, value in os.environ.items() if name.startswith(KEPT_VARIABLES)}
        self.env |= {"USERPROFILE": str(self.home), "LOCALAPPDATA": str(self.local), "TEMP": str(self.local / "Temp")}
        self.program = str(self.home / ".local/share/zenify/venv/Scripts/zenify.exe")

    def run(self, *argv, stdin=None, **variables):
        """Its output, which must be UTF-8, once it has exited 0."""
        given = json.dumps(stdin, ensure_ascii=False).encode() if stdin else b""
        done = subprocess.run(argv, input=given, env=self.env | variables, cwd=self.workspace, capture_output=True)
        assert done.returncode == 0, (argv, done.returncode, done.stdout, done.stderr)
        return done.stdout.decode()

    def zenify(self, *arguments):
        return self.run(self.program, *arguments)

    def wired(self, line, **event):
        assert line.endswith(" ; exit 0"), line
        event = {
            "session_id": self.session,
            "cwd": str(self.workspace),
            "transcript_path": str(self.transcript),
        } | event
        variables = {"CLAUDE_PID": "7", "CLAUDE_CODE_SESSION_ID": event["session_id"]}
        return self.run(*shlex.split(line)[:-3], stdin=event, **variables)

    def hook(self, name, **event):
        line = json.loads(self.settings.read_bytes())["hooks"][name][0]["hooks"][0]["command"]
        reply = self.wired(line, hook_event_name=name, **event)
        return json.loads(reply).get("hookSpecificOutput", {}) if reply else {}

    def meter(self):
        self.hook("PostToolUse", tool_name="mcp__a__b", tool_response="ok", tool_use_id=uuid.uuid4().hex)

    def calls(self):
        (session,) = json.loads(self.zenify("observe", "report", self.session, "--json"))["sessions"]
        return session["tool_calls"]

    def write_transcript(self):
        usage = {"input_tokens": 160_000, "output_tokens": 9}
        said = {"id": "m1", "model": "claude-opus-5-6", "content": [{"type": "text", "text": "Done"}], "usage": usage}
        records = [
            {"type": "user", "uuid": "1", "origin": {"kind": "human"}, "message": {"role": "user", "content": PROMPT}},
            {"type": "assistant", "uuid": "2", "parentUuid": "1", "message": {"role": "assistant", **said}},
        ]
        shared = {"cwd": str(self.workspace), "sessionId": self.session, "timestamp": "2026-03-02T10:00:00Z"}
        lines = (json.dumps(shared | record, ensure_ascii=False, separators=(",", ":")) for record in records)
        self.transcript.write_bytes("".join(f"{line}\n" for line in lines).encode())


@step
def install_exits_0_and_settles(user):
    user.settings.write_bytes(ORIGINAL_SETTINGS)
    said = user.run(sys.executable, str(ROOT / "scripts/install.py"))
    assert "Every hook answered" in said, said
    assert "is up to date" in user.zenify("install")


@step
def a_denial_names_a_command_that_runs(user):
    log = user.workspace / "big é.log"
    log.write_bytes(b"a line of the log\r\n" * 20_000)
    reason = user.hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(log)})["permissionDecisionReason"]
    assert "a line of the log" in user.run(*shlex.split(reason.split("`")[1])), reason


@step
def an_image_and_a_pdf_can_be_peeked_at(user):
    draw = "from PIL import Image; i = Image.effect_noise((1500, 1500), 99); i.save('a.png'); i.save('a.pdf')"
    user.run(str(Path(user.program).with_name("python.exe")), "-c", draw)
    denial = user.hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(user.workspace / "a.png")})
    assert "1500x1500" in denial["permissionDecisionReason"], denial
    assert "1500" in user.zenify("peek", "a.png")
    assert "1 page" in user.zenify("peek", "a.pdf")


@step
def the_statusline_and_the_subagent_hook_answer(user):
    line = json.loads(user.settings.read_bytes())["statusLine"]["command"]
    shown = user.wired(line, model={"display_name": "Opus"}, context_window={"used_percentage": 23})
    assert "23%" in shown, shown
    assert "znf subagent" in user.hook("SubagentStart", agent_id="a1", agent_type="Explore")["additionalContext"]


@step
def hooks_at_once_lose_no_count(user):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: user.meter(), range(8)))
    assert user.calls() == 8


@step
def a_file_that_a_reader_holds_loses_no_count(user):
    before, stored = user.calls(), user.local / "zenify/sessions" / user.session / "session.jsonl"
    stored.write_bytes(b"\n" * 100_000 + stored.read_bytes())  # so long that the next hook replaces it
    with stored.open("rb"):
        user.meter()
    user.meter()
    assert (user.calls(), stored.stat().st_size < 100_000) == (before + 2, True)


@step
def the_work_is_carried_across_a_clear(user):
    user.write_transcript()
    user.meter()
    user.hook("SessionEnd", reason="clear")
    new = {"session_id": "next", "transcript_path": str(user.transcript.with_name("next.jsonl"))}
    assert PROMPT in user.hook("SessionStart", source="clear", **new)["additionalContext"]


@step
def piped_output_is_utf_8(user):
    for command in (["where", user.session], ["digest", user.session], ["recall", "café", "--session", user.session]):
        assert PROMPT in user.zenify(*command), command


@step
def a_closed_pipe_is_quiet(user):
    options = {"env": user.env, "cwd": user.workspace, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([user.program, "config"], **options) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@step
def a_project_is_found_in_any_case(user):
    for project in ("my app", str(user.workspace).upper(), user.workspace.as_posix().lower()):
        assert json.loads(user.zenify("cost", "--project", project, "--json"))["totals"]["requests"] == 1, project


@step
def the_reports_run(user):
    for command in ("context", "replay", "tune", "gain"):
        assert user.zenify(command).strip(), command
    user.zenify("dashboard", "--output", "page.html")
    assert "My App" in (user.workspace / "page.html").read_text(encoding="utf-8")


@step
def commands_and_hooks_share_their_folders(user):
    user.zenify("config", "set", "guard.text_bytes", "5")
    assert (user.local / "zenify/config.toml").is_file()
    (small := user.workspace / "small.txt").write_text("more than five bytes\n")
    assert user.hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(small)})
    user.zenify("config", "unset", "guard.text_bytes")


@step
def the_doctor_finds_what_loads_and_no_failure(user):
    (user.workspace / ".claude/rules").mkdir(parents=True)
    for name in ("CLAUDE.md", ".claude/rules/kept.md", ".claude/rules/left.md"):
        (user.workspace / name).write_text(name)
    (user.workspace / ".claude/settings.json").write_text('{"claudeMdExcludes": ["**/rules/left.md"]}')
    report = json.loads(user.zenify("doctor", "--json"))
    assert [Path(file["path"]).name for file in report["loaded"]] == ["CLAUDE.md", "kept.md"]
    assert re.search("winget|scoop|choco", user.zenify("doctor", "wiring"))


@step
def auto_turns_on_and_off(user):
    user.zenify("auto", "on", "--budget", "300000")
    user.zenify("doctor", "auto")
    user.zenify("auto", "off")


@step
def no_hook_logged_an_error(user):
    log = user.local / "zenify/errors.jsonl"
    assert not log.exists(), log.read_bytes()


@step
def uninstall_is_exact(user):
    user.zenify("uninstall")
    assert user.settings.read_bytes() == ORIGINAL_SETTINGS


def main():
    sys.stdout.reconfigure(encoding="utf-8")
    failures = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        user = Profile(root)
        for trial in STEPS:
            try:
                trial(user)
                print("ok  ", trial.__name__, flush=True)
            except Exception:
                failures += 1
                print("FAIL", trial.__name__, traceback.format_exc(), flush=True)
    print(f"{len(STEPS) - failures} of {len(STEPS)} passed")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
