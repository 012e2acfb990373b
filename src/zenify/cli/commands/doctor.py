from pathlib import Path

import click

from zenify.cli import output
from zenify.doctor.checks import CHECKS


@click.command("doctor")
@click.argument("names", metavar="[CHECK]...", nargs=-1, type=click.Choice(list(CHECKS)))
@output.json_option
@click.option("--strict", is_flag=True, help="Exit 1 on a warning too, for CI.")
@click.option("--list", "list_checks", is_flag=True, help="List the checks, and run none.")
@click.option("--snapshot", is_flag=True, help="Copy the instruction files to a temporary folder, and exit 0.")
@click.option("--compare", "copies", type=Path, metavar="FOLDER", help="Give the size and lost lines since a snapshot.")
def command(
    names: tuple[str, ...], as_json: bool, strict: bool, list_checks: bool, snapshot: bool, copies: Path | None
) -> int:
    """Show what every session loads, and whether zenify is running.

    It only reports: it changes none of your files, and runs no one else's hook.

    \b
    Example:
      zenify doctor context-budget shadow --strict
    """
    if list_checks:
        if as_json:
            output.print_json({"checks": [{"name": name, "description": about} for name, about in CHECKS.items()]})
        else:
            output.say("\n".join(f"{name:<16}{about}" for name, about in CHECKS.items()))
        return 0

    from zenify.cli import doctor_view
    from zenify.doctor import examination, trim
    from zenify.doctor.workspace import Workspace

    workspace = Workspace(Path(trim.manifest_in(copies).text("workspace")) if copies else Path.cwd())
    results = examination.run(dict.fromkeys(names or (trim.CHECKS if snapshot or copies else CHECKS)), workspace)
    if snapshot or copies:  # a remedy would compete with the skill's own steps
        for result in results.values():
            result.findings[:] = [finding._replace(remedy=None) for finding in result.findings]
    if snapshot:
        results["snapshot"] = trim.save(workspace)
    if copies:
        results["trim"] = trim.compare(workspace, copies)
    if as_json:
        output.print_json(doctor_view.facts(workspace, results))
    else:
        doctor_view.show(workspace, results, brief=not (names or snapshot or copies))
    statuses = {result.status for result in results.values() if not snapshot}  # a failure would stop the skill
    return int("fail" in statuses or (strict and "warn" in statuses))
