"""Rows of versions 1 to 3 of the index, as today's. They were arrays, which held their threads in fourth place."""

from msgspec import convert, msgpack

from zenify.history import parts
from zenify.history.model import Thread, Transcript


def is_old(packed: bytes) -> bool:
    return b"\x90" <= packed[:1] <= b"\x9f"  # how MessagePack opens a short array


def upgraded(packed: bytes) -> bytes:
    session, project, opened, stored, *rest = msgpack.decode(packed)
    threads = convert(stored, list[Thread])
    for thread in threads:
        thread.parts = thread.parts or parts.unitemised(thread)  # version 1 kept none, and none had an advisor's
    return msgpack.encode(Transcript(session, project, opened, *rest).pack(threads))
