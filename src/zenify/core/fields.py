"""Typed access to JSON that someone else wrote: a missing field, a null and a wrong type all read as empty."""

from __future__ import annotations

from zenify.core import fastjson

MAX_NUMBER = 2**53  # JavaScript's exact range; comparing with it also rules out NaN and infinity


class Fields:
    def __init__(self, value: object) -> None:
        self.raw: dict[str, object] = value if isinstance(value, dict) else {}

    @staticmethod
    def parse(data: bytes) -> Fields:
        """The object in `data`; empty if it is damaged."""
        try:
            return Fields(fastjson.loads(data))
        except (ValueError, RecursionError):
            return Fields(None)

    def text(self, key: str) -> str:
        value = self.raw.get(key)
        return value if isinstance(value, str) else ""

    def number(self, key: str) -> float | None:
        value = self.raw.get(key)
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        return value if 0 <= value <= MAX_NUMBER else None

    def count(self, key: str) -> int:
        return int(self.number(key) or 0)

    def flag(self, key: str) -> bool:
        return self.raw.get(key) is True

    def child(self, key: str) -> Fields:
        return Fields(self.raw.get(key))

    def items(self, key: str) -> list[object]:
        value = self.raw.get(key)
        return value if isinstance(value, list) else []

    def children(self, key: str) -> list[Fields]:
        return [Fields(item) for item in self.items(key)]
