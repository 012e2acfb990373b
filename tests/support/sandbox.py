"""A temporary HOME and workspace, and zenify called in them as a user or the host calls it."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from tests.support import in_process
from zenify.core.fields import Fields
from zenify.install import wiring

ZENIFY = str(Path(sys.executable).with_name("zenify"))
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin"
SESSION = "session-1"


def as_input(stdin):
    return stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()


def decoded(done):
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    return done


class Sandbox:
    def __init__(self, root, spawn=True):
        """With `spawn`, every command starts a process, as a benchmark needs."""
        self.root, self.spawn = Path(root).resolve(), spawn
        self.home, self.workspace, self.tmp = self.root / "home", self.root / "workspace", self.root / "tmp"
        for folder in (self.home, self.workspace, self.tmp):
            folder.mkdir(parents=True, exist_ok=True)
        self.settings = self.home / ".claude" / "settings.json"
        self.transcript = self.root / "transcript.jsonl"
        self.env = {
            "HOME": str(self.home),
            "PATH": SYSTEM_PATH,
            "LANG": "C.UTF-8",
            "TMPDIR": str(self.tmp),
            # So that paths are the same on every system.
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
        }
        self.state = self.home / ".local/state/zenify"
        self.config = self.home / ".config/zenify/config.toml"
        self.errors_read = 0

    def write(self, path, content):
        """Write text or bytes, exactly, to a path that is absolute or relative to the workspace."""
        path = self.workspace / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *argv, stdin=b"", env=None, cwd=None, timeout=120, **options):
        done = subprocess.run(
            [str(word) for word in argv],
            input=as_input(stdin),
            env={**self.env, **(env or {})},
            cwd=cwd or self.workspace,
            capture_output=True,
            timeout=timeout,
            **options,
        )
        return decoded(done)

    def command(self, *arguments, stdin=b"", env=None, cwd=None, spawn=False, **options):
        """Run a zenify command in this process, or in its own with `spawn` or any option of `subprocess.run`."""
        words = [str(word) for word in arguments]
        if self.spawn or spawn or options or not in_process.can_run(words, env or {}):
            return self.run(ZENIFY, *words, stdin=stdin, env=env, cwd=cwd, **options)
        return decoded(in_process.run(words, as_input(stdin), self.env | (env or {}), cwd or self.workspace))

    def zenify(self, *arguments, code=0, **options):
        """Run a command, check its exit code, and return the finished process."""
        done = self.command(*arguments, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.zenify(*arguments, "--json", **options).stdout)

    def git(self, *arguments, cwd=None):
        done = self.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def event(self, name, **fields):
        return {
            "session_id": SESSION,
            "transcript_path": str(self.transcript),
            "cwd": str(self.workspace),
            "hook_event_name": name,
            **fields,
        }

    def hook(self, name, payload, may_log=False, **options):
        """Run a hook in its installed form, without the shell's safety net; return its reply or None.

        A hook that crashes is silent too, so an entry in the error log fails the test unless `may_log`.
        """
        done = self.run(*wiring.fast_program(), "hook", name, stdin=payload, **options)
        assert (done.returncode, done.stderr) == (0, "")
        assert may_log or not self.unread_errors(), self.unread_errors()
        return json.loads(done.stdout) if done.stdout.startswith("{") else done.stdout or None

    def tool_event(self, name, tool, arguments, **fields):
        fields.setdefault("tool_use_id", f"toolu_{uuid.uuid4().hex}")
        return self.event(name, tool_name=tool, tool_input=arguments, **fields)

    def guard(self, path, env=None, agent_id=None, **arguments):
        """The reason a Read is denied, or None."""
        event = self.tool_event("PreToolUse", "Read", {"file_path": str(path), **arguments}, agent_id=agent_id)
        reply = self.hook("read-guard", event, env=env)
        assert reply is None or reply["hookSpecificOutput"]["permissionDecision"] == "deny"
        return reply and reply["hookSpecificOutput"]["permissionDecisionReason"]

    def meter(self, response="ok", tool="mcp__notes__find", arguments=None, env=None, may_log=False, **fields):
        event = self.tool_event("PostToolUse", tool, arguments or {}, tool_response=response, **fields)
        return self.hook("meter", event, may_log, env=env)

    def report(self, session=SESSION):
        return next(found for found in self.json("observe", "report")["sessions"] if found["id"] == session)

    def errors(self):
        """The error log's messages. One that no test has read fails the test at its end."""
        logged = self._logged()
        self.errors_read = len(logged)
        return logged

    def unread_errors(self):
        return self._logged()[self.errors_read :]

    def _logged(self):
        log = self.state / "errors.jsonl"
        lines = log.read_bytes().splitlines() if os.path.isfile(log) else []
        return [Fields.parse(line).text("error") or repr(line) for line in lines if line]
