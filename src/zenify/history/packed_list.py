"""A thread's long lists, kept in MessagePack until they are used. Unpacked, they take six times the memory."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import GenericAlias
from typing import Any, TypeVar, overload

from msgspec import Raw, msgpack

KEPT_LISTS = 8  # a report works on one thread at a time, or compares it with a changed copy

Item = TypeVar("Item")


class PackedList(Sequence[Item]):
    """A list that cannot be changed. Nor can its items, which are made anew once a few other lists have been used."""

    __slots__ = ("first", "kind", "packed")

    def __init__(self, packed: Raw | bytes, kind: type[Item]) -> None:
        self.packed, self.kind = packed, kind
        self.first: Item | None = None  # many passes over a history want no other

    def __len__(self) -> int:
        return len(_unpack(self))

    @overload
    def __getitem__(self, place: int) -> Item: ...
    @overload
    def __getitem__(self, place: slice) -> list[Item]: ...
    def __getitem__(self, place: int | slice) -> Item | list[Item]:
        if place == 0 and self.first is not None:
            return self.first
        items: list[Item] = _unpack(self)
        if place == 0:
            self.first = items[0]
        return items[place]

    def __iter__(self) -> Iterator[Item]:
        return iter(_unpack(self))


def packed(items: Sequence[Item], kind: type[Item]) -> PackedList[Item]:
    return items if isinstance(items, PackedList) else PackedList(msgpack.encode(items), kind)


@lru_cache(maxsize=KEPT_LISTS)
def _unpack(items: PackedList[Any]) -> list[Any]:
    found: list[Any] = msgpack.decode(items.packed, type=GenericAlias(list, items.kind))
    return found
