"""The doctor's results, for a terminal and as JSON."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from rich.padding import Padding
from rich.text import Text

from zenify.cli import output
from zenify.core import text
from zenify.core.findings import CheckResult, Finding, as_json
from zenify.doctor.workspace import Workspace
from zenify.host.instructions.load_set import Loaded

STYLES = {"ok": "green", "info": "dim", "warn": "yellow", "fail": "red"}
SHOWN_FINDINGS = {"warn": 25, "info": 60}  # the most that one check shows; --json has all
SHOWN_FILES = 40
ALWAYS_SHOWN = ("context-budget", "wiring", "auto")  # their summaries say what loads, and what is running


def facts(workspace: Workspace, results: dict[str, CheckResult]) -> dict[str, object]:
    checks = [
        {"name": name, "status": result.status, "summary": result.summary, "findings": as_json(result.findings)}
        for name, result in results.items()
    ]
    loaded = list(map(_file_facts, workspace.loaded.files))
    return {"workspace": str(workspace.root), "checks": checks, "loaded": loaded}


def _file_facts(file: Loaded) -> dict[str, object]:
    return {
        "path": str(file.path),
        "bytes": file.document.bytes,
        "file_bytes": file.document.file_bytes,
        "tokens": file.tokens,
        "reason": file.reason,
        "scope": file.scope,
        "imported_by": file.importer and str(file.importer),
    }


def show(workspace: Workspace, results: dict[str, CheckResult], brief: bool) -> None:
    """With `brief`, the checks that have nothing to say share one line."""
    quiet = [name for name, result in results.items() if brief and not result.findings and name not in ALWAYS_SHOWN]
    console = output.console()
    if "context-budget" in results and workspace.loaded.files:
        output.print_table(("loaded in every session", "why", ">bytes", ">~tokens"), _files(workspace))
        console.print()
    for name, result in results.items():
        if name in quiet:
            continue
        status = (f"{result.status:<6}", f"bold {STYLES[result.status]}")
        console.print(Text.assemble(status, (f"{name:<16}", "bold"), text.printable(result.summary)), soft_wrap=True)
        for line in _findings(result.findings, workspace.folder):
            if console.is_terminal:
                console.print(Padding.indent(line, 6))
            else:  # in a pipe it is not wrapped, so that it can be searched
                console.print(" " * 6 + line.plain, soft_wrap=True)
    if quiet:
        console.print(Text.assemble(("ok    ", f"bold {STYLES['ok']}"), ", ".join(quiet)), soft_wrap=True)
    counts = Counter(result.status for result in results.values())
    console.print("\n" + ", ".join(f"{counts[status]} {status}" for status in STYLES if counts[status]))


def _findings(findings: list[Finding], folder: Path) -> Iterator[Text]:
    """The lines of a check's findings. Those with one remedy come together, and a file's limits share a line."""
    hidden: set[Finding] = set()
    for level, most in SHOWN_FINDINGS.items():
        hidden.update([finding for finding in findings if finding.level == level][most:])
    by_remedy: dict[str | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_remedy[finding.remedy] += [] if finding in hidden else [finding]
    for remedy, shown in by_remedy.items():
        for _, (first, *others) in groupby(shown, key=lambda finding: finding.path if finding.limit else finding):
            subject = f"{_short(first.path, folder)} " if first.path else ""
            message = ", and ".join(finding.message for finding in (first, *others))
            message = text.printable(message.replace(f" {os.path.join(folder, '')}", " "))
            yield Text.assemble((subject, STYLES[first.level]), (message, "dim" if first.level == "info" else ""))
        if remedy and shown:
            yield Text(f"  {text.printable(remedy)}", "cyan")
    if hidden:
        yield Text(f"and {len(hidden):,} more; --json has all", "dim")


def _files(workspace: Workspace) -> Iterator[list[str]]:
    loaded = workspace.loaded
    largest_first = sorted(loaded.files, key=lambda file: -file.document.bytes)
    for file in largest_first[:SHOWN_FILES]:
        why = file.scope if file.reason == "instructions" else file.reason
        yield [_short(file.path, workspace.folder), why, f"{file.document.bytes:,}", f"{file.tokens:,}"]
    if rest := largest_first[SHOWN_FILES:]:
        yield [f"and {len(rest):,} more", "", f"{sum(file.document.bytes for file in rest):,}"]


def _short(path: Path, folder: Path) -> str:
    if path == folder:
        return "this folder"
    if path.is_relative_to(folder):
        return text.printable(str(path.relative_to(folder)))
    return text.printable(str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path))
