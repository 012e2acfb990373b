"""The first release's view of the undo record, which held the install alone."""

from pathlib import Path

from zenify.wiring.record import INSTALL, Records, UndoRecord, load_all, save_all


def load(settings: Path) -> UndoRecord | None:
    installs = [saved for saved in load_all(settings) if saved.owner == INSTALL]
    return UndoRecord(installs[0].original, installs[-1].installed, installs[0].made_folder) if installs else None


def save(settings: Path, record: UndoRecord) -> None:
    save_all(settings, (*_others(settings), record))


def forget(settings: Path) -> None:
    save_all(settings, _others(settings))


def _others(settings: Path) -> Records:
    return tuple(saved for saved in load_all(settings) if saved.owner != INSTALL)
