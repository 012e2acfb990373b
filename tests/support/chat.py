"""A session's transcript, written a request at a time with the token counts that a test chooses."""

from datetime import UTC, datetime, timedelta

from tests.support import history

MODEL = "claude-opus-5-6"  # per million tokens: $4 input, $5 and $8 cache write, $0.20 cache read, $20 output
START = datetime(2026, 3, 2, 12, tzinfo=UTC)


class Chat:
    def __init__(self, box, name="s1", project="/work/app", start=START, path=None, **fields):
        self.name, self.now, self.written, self.calls = name, start, 0, 0
        self.path = box.home / ".claude/projects/app" / (path or f"{name}.jsonl")
        self.fields = {"sessionId": name, "cwd": project, "version": "2.1.358", **fields}

    @property
    def last(self):
        """The id that the next record hangs from."""
        return f"{self.path.stem}-{self.written}" if self.written else None

    def add(self, record):
        record = {"parentUuid": self.last, **record}
        self.written += 1
        self.now += timedelta(seconds=1)
        stamp = {"uuid": f"{self.path.stem}-{self.written}", "timestamp": self.now.isoformat().replace("+00:00", "Z")}
        history.append(self.path, {**self.fields, **stamp, **record})
        return self

    def wait(self, **duration):
        self.now += timedelta(**duration)
        return self

    def prompt(self, words="go on", **fields):
        return self.add(history.prompt(words, **fields))

    def reply(self, read, *calls, output=0, write=0, model=MODEL, id=None, content=(), **usage):
        """A request that read `read` tokens from the cache. Each call is a tool, its input and its result."""
        ids = [f"toolu_{self.path.stem}_{self.calls + number}" for number in range(len(calls))]
        self.calls += len(calls)
        uses = [{"type": "tool_use", "id": i, "name": c[0], "input": c[1]} for i, c in zip(ids, calls, strict=True)]
        counts = {"cache_read_input_tokens": read, "cache_creation_input_tokens": write, "output_tokens": output}
        record = history.reply(0, model, [*content, *uses], counts | usage)
        record["message"]["id"] = id or f"msg_{self.path.stem}_{self.written}"
        self.add(record)
        for call_id, call in zip(ids, calls, strict=True):
            self.add(history.result(call[2], call_id))
        return self

    def fold_request(self, purpose, read, output=0, notes=None, **usage):
        """The row in which the mod records a request of its own."""
        usage |= {"cache_read_input_tokens": read, "output_tokens": output}
        data = {"version": 2, "purpose": purpose, "model": MODEL, "ttl": "5m", "usage": usage, "notes": notes}
        row = {"plugin": "zenify-fold", "name": "zenify-fold.usage", "data": data}
        return self.add({"type": "system", "subtype": "informational", "content": "", "pluginRow": row})

    def say(self, words):
        return self.reply(9, content=[{"type": "text", "text": words}])

    def compact(self, summary="what happened"):
        self.add({"type": "system", "subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": self.last})
        return self.add(history.prompt(summary, isCompactSummary=True))


def read(path, chars, **arguments):
    return "Read", {"file_path": path, **arguments}, "x" * chars


def bash(command="ls", chars=0):
    return "Bash", {"command": command}, "x" * chars


def edit(path):
    return "Edit", {"file_path": path}, ""
