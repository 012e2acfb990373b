"""How near MEMORY.md is to the point where the host cuts it."""

from zenify.core import text
from zenify.core.findings import CheckResult, Finding
from zenify.doctor.workspace import Workspace
from zenify.host.instructions import BLANKS, InstructionDocument, memory

QUOTED_CHARS = 80
REMEDY = "Keep one short line per entry, and move the detail into topic files beside it."


def check(workspace: Workspace) -> CheckResult:
    path, index = memory.index_file(workspace.setup), workspace.loaded.memory_index
    if not path:
        return CheckResult("auto memory is off", [])
    if not index:
        faults = [finding for finding in workspace.loaded.obstacles if finding.path == path]
        return CheckResult("MEMORY.md does not load" if faults else "no MEMORY.md yet", faults)
    use = [(index.lines, memory.CAP_LINES, "lines"), (memory.length(index.text), memory.CAP_CHARS, "characters")]
    summary = ", ".join(f"{value:,} of {cap:,} {unit}" for value, cap, unit in use)
    value, cap, unit = max(use, key=lambda measure: measure[0] / measure[1])
    if value * 100 < cap * workspace.config.number("doctor.memory_percent"):
        return CheckResult(summary, [])
    message = f"is {value:,} {unit}, {value * 100 // cap}% of the {cap:,} that load"
    if value > cap:
        number, line = _first_cut(index)
        message = f'is {value:,} {unit}, over the cap of {cap:,}; it is cut from line {number}: "{line}"'
    return CheckResult(summary, [Finding("warn", message, path, REMEDY, value, cap, unit)])


def _first_cut(index: InstructionDocument) -> tuple[int, str]:
    """The number and the start of the first line that is cut. The number counts front matter and comments too."""
    lines = index.text.split("\n", memory.CAP_LINES + 1)
    kept = memory.loaded_part(index.text)
    whole = kept.count("\n") + 1 if len(kept) >= len(lines[0]) else 0
    in_file, number = enumerate(index.source.split("\n"), 1), whole + 1
    for line in lines[: whole + 1]:
        number = next((at for at, written in in_file if line.strip(BLANKS) in written), whole + 1)
    return number, text.shorten(lines[whole], QUOTED_CHARS)
