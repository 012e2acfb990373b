"""What a check of the user's setup finds. The same objects feed the terminal and the JSON."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

Level = Literal["info", "warn", "fail"]


class Finding(NamedTuple):
    level: Level
    message: str  # with a path, the rest of a sentence that starts with it
    path: Path | None = None
    remedy: str | None = None
    value: int | str | None = None
    limit: int | None = None
    unit: str | None = None

    @property
    def cause(self) -> str:
        return f"{self.path or ''} {self.message}".strip()

    def __str__(self) -> str:
        return f"{self.cause}. {self.remedy}"


class CheckResult(NamedTuple):
    summary: str
    findings: list[Finding]

    @property
    def status(self) -> str:
        levels = {finding.level for finding in self.findings}
        return "fail" if "fail" in levels else "warn" if "warn" in levels else "ok"


def over(value: int, limit: int, unit: str, subject: str, path: Path, remedy: str) -> list[Finding]:
    """A warning if `value` is above `limit`."""
    message = f"{subject} {value:,} {unit}, over the limit of {limit:,}"
    return [Finding("warn", message, path, remedy, value, limit, unit)] if value > limit else []


def as_json(findings: Iterable[Finding]) -> list[dict[str, object]]:
    return [{**finding._asdict(), "path": finding.path and str(finding.path)} for finding in findings]
