"""The reasons why a file that was meant to load does not, in words."""

import errno
import os
from collections.abc import Sequence
from pathlib import Path

from zenify.core import text
from zenify.core.findings import Finding
from zenify.host.instructions import MAX_BYTES, MAX_IMPORT_HOPS, markdown

CAUSES = {errno.ELOOP: "it is a symlink loop", errno.ENOENT: "it is a link to nothing"}
QUOTED_CHARS = 60


def unreadable(path: Path, error: OSError) -> Finding:
    if error.errno == errno.EFBIG:
        size = os.path.getsize(path)
        message = f"does not load: it is {size:,} bytes, and Claude Code skips a file over {MAX_BYTES:,}"
        return Finding("warn", message, path, "Cut it down.", size, MAX_BYTES, "bytes")
    cause = CAUSES.get(error.errno or 0, str(error.strerror).lower())
    return Finding("warn", f"is unreadable: {cause}", path, "Make it readable, or remove it.")


def of_import(target: Path, chain: Sequence[Path]) -> Finding | None:
    """Why the host does not follow an import. `chain` holds the files that led to it, the importer last."""
    importer = chain[-1].name
    if not os.path.lexists(target) or os.path.isdir(target):
        remedy = "An import's path starts from the file that holds it."
        return Finding("info", f"is imported by {importer}, but does not exist", target, remedy)
    if len(chain) > MAX_IMPORT_HOPS:
        message = f"does not load: {importer} imports it {len(chain)} hops deep, and the limit is {MAX_IMPORT_HOPS}"
        return Finding("warn", message, target, "Import it from higher up.", len(chain), MAX_IMPORT_HOPS, "hops")
    if target.suffix and target.suffix[1:].lower() not in markdown.TEXT_SUFFIXES.split():
        message = f"does not load: {importer} imports it, but Claude Code imports no {target.suffix} files"
        return Finding("info", message, target, "If it is text, rename it to .md.")
    return None


def outside(path: Path) -> Finding:
    message = "does not load: it is outside this folder, and outside imports are not approved"
    return Finding("info", message, path, "Approve them when Claude Code asks, or start it in a folder that holds it.")


def refused_globs(file: Path, globs: Sequence[str]) -> Finding:
    others = f" and {len(globs) - 1:,} more" if globs[1:] else ""
    message = f"has a glob that takes too long to match, so it was not applied: {text.shorten(globs[0], QUOTED_CHARS)}"
    return Finding("warn", message + others, file, "Write it with fewer wildcards and groups.", len(globs), 0, "globs")
