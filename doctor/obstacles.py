"""The reasons why a file that was meant to load does not, in words."""

import errno
from pathlib import Path

from zenify.doctor.findings import Finding
from zenify.host import instructions

CAUSES = {errno.ELOOP: "it is a symlink loop", errno.ENOENT: "it is a link to nothing"}


def unreadable(path: Path, error: OSError) -> Finding:
    if isinstance(error, instructions.TooLargeError):
        message = (
            f"does not load: it is {error.size:,} bytes, and Claude Code skips a file over {instructions.MAX_BYTES:,}"
        )
        return Finding("warn", message, path, "Cut it down.", error.size, instructions.MAX_BYTES, "bytes")
    cause = CAUSES.get(error.errno or 0, str(error.strerror).lower())
    return Finding("warn", f"is unreadable: {cause}", path, "Make it readable, or remove it.")


def folder_loop(path: Path) -> Finding:
    return Finding("warn", "is a symlink loop; each rule still loads once", path, "Remove the link.")


def too_many(folder: Path, limit: int) -> Finding:
    message = f"holds more than {limit:,} entries, and the rest were not counted"
    return Finding("warn", message, folder, "Keep only rules in it.", limit=limit, unit="entries")


def cycle(target: Path, importer: Path) -> Finding:
    message = f"closes an import cycle with @{target.name}; each file still loads once"
    return Finding("warn", message, importer, "Remove that import.", str(target))


def too_deep(target: Path, importer: Path) -> Finding:
    limit = instructions.MAX_IMPORT_HOPS
    message = f"does not load: {importer.name} imports it {limit + 1} hops deep, and the limit is {limit}"
    return Finding("warn", message, target, "Import it from higher up.", limit + 1, limit, "hops")


def missing(target: Path, importer: Path) -> Finding:
    message = f"is imported by {importer.name}, but does not exist"
    return Finding("info", message, target, "An import's path starts from the file that holds it.")


def not_text(target: Path, importer: Path) -> Finding:
    message = f"does not load: {importer.name} imports it, but Claude Code imports no {target.suffix} files"
    return Finding("info", message, target, "If it is text, rename it to .md.")


def outside(path: Path) -> Finding:
    message = "does not load: it is outside this folder, and outside imports are not approved"
    return Finding("info", message, path, "Approve them when Claude Code asks, or start it in a folder that holds it.")
