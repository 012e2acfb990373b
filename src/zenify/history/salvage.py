"""The records in a damaged SQLite file, read page by page.

SQLite reaches a row only through the pages above it, so one bad page can hide them all, and Python's module has no
`.recover`. What this finds may be stale or torn: the caller checks it.
"""

from collections.abc import Iterator
from contextlib import suppress

USUAL_PAGE_BYTES = 4096
TABLE_LEAF, INDEX_LEAF, INDEX_BRANCH = 0x0D, 0x0A, 0x02
NUMBER_BYTES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # by serial type; higher types are blobs and text

Record = list[bytes | int]


class Pages:
    def __init__(self, data: bytes) -> None:
        self.data = data
        stated = self._number(16, 2)
        self.size = stated if stated >= 512 and stated.bit_count() == 1 else USUAL_PAGE_BYTES

    def is_cut_short(self) -> bool:
        return len(self.data) < self._number(28, 4) * self.size

    def records(self) -> Iterator[Record]:
        """The records of every table and every index."""
        for start in range(self.size, len(self.data), self.size):  # the first page holds only the schema
            kind = self.data[start]
            if kind not in (TABLE_LEAF, INDEX_LEAF, INDEX_BRANCH):
                continue
            pointers = start + (12 if kind == INDEX_BRANCH else 8)
            for pointer in range(pointers, min(pointers + 2 * self._number(start + 3, 2), start + self.size), 2):
                with suppress(IndexError):
                    yield _record(self._payload(start + self._number(pointer, 2), kind))

    def _number(self, place: int, length: int) -> int:
        return int.from_bytes(self.data[place : place + length])

    def _payload(self, place: int, kind: int) -> bytes:
        length, place = _varint(self.data, place + (4 if kind == INDEX_BRANCH else 0))
        if kind == TABLE_LEAF:
            _, place = _varint(self.data, place)  # the row's number
        most = self.size - 35 if kind == TABLE_LEAF else (self.size - 12) * 64 // 255 - 23
        if length <= most:
            return self.data[place : place + length]
        least = (self.size - 12) * 32 // 255 - 23
        local = least + (length - least) % (self.size - 4)
        local = local if local <= most else least
        pieces, page, followed = [self.data[place : place + local]], self._number(place + local, 4), {0}
        while page not in followed:
            followed.add(page)
            start = (page - 1) * self.size
            pieces.append(self.data[start + 4 : start + self.size])
            page = self._number(start, 4)
        return b"".join(pieces)[:length]


def _record(payload: bytes) -> Record:
    body, place = _varint(payload, 0)
    header_end = body
    values: Record = []
    while place < header_end:
        kind, place = _varint(payload, place)
        is_number = kind < len(NUMBER_BYTES)
        end = body + (NUMBER_BYTES[kind] if is_number else (kind - 12) // 2)
        values.append(int.from_bytes(payload[body:end]) + (kind == 9) if is_number else payload[body:end])
        body = end
    return values


def _varint(data: bytes, place: int) -> tuple[int, int]:
    """The value, and the place after it."""
    value = 0
    for after in range(place + 1, place + 10):
        value = value << 7 | data[after - 1] & 0x7F
        if data[after - 1] < 0x80:
            break
    return value, after
