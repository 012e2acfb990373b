"""Small transcripts for the hooks to read, in the host's format."""

import json
import os
import time


def reply(context, model="claude-opus-5-6", content=(), usage=None, **fields):
    counts = {"input_tokens": context // 10, "cache_read_input_tokens": context - context // 10, "output_tokens": 9}
    message = {"role": "assistant", "model": model, "content": list(content), "usage": counts | (usage or {})}
    return {"type": "assistant", "message": message, **fields}


def prompt(words, **fields):
    return {"type": "user", "message": {"role": "user", "content": words}, "origin": {"kind": "human"}, **fields}


def edit(path, call="toolu_1"):
    return reply(30_000, content=[{"type": "tool_use", "id": call, "name": "Edit", "input": {"file_path": str(path)}}])


def result(words, call="toolu_1", **fields):
    block = {"type": "tool_result", "tool_use_id": call, "content": words, **fields}
    return {"type": "user", "message": {"role": "user", "content": [block]}}


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n" for record in records)
    now = time.time_ns()
    os.utime(path, ns=(now, now))  # the file system's clock is coarse, and would leave "the latest session" to chance
