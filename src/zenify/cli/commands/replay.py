import os

import click

from zenify.cli import output, reporting
from zenify.core import config


@click.command("replay")
@reporting.since_option
@reporting.until_option
@reporting.project_option
@reporting.folder_option
@output.json_option
def command(since: float, until: float, project: str, folders: tuple[str, ...], as_json: bool) -> None:
    """Estimate what zenify would have saved on your own history. It changes no setting.

    \b
    Example:
      zenify replay --since 30d
    """
    import msgspec

    from zenify.reports import replay, spend
    from zenify.reports.replay import wording as words

    settings = config.load_valid(os.getcwd())
    history = reporting.load(settings, since, until, project, folders)
    if not history.works:
        reporting.warn(reporting.nothing_found(history))
    report = replay.report(history, spend.cells(history.works), settings)
    if as_json:
        output.print_json({**msgspec.to_builtins(report), "assumptions": [*words.ASSUMPTIONS, words.FOLD_NOTE]})
    elif history.works:
        reporting.show(
            words.scope(report),
            words.outcome(report),
            "\n".join(words.notes(report)),
            "\n- ".join(["Assumptions", *words.ASSUMPTIONS]),
            words.sweep(report),
            words.FOLD_NOTE,
            words.caps(report),
            words.recommendation(report),
        )
        if report.recommendation.command:
            output.say(f"\n  {report.recommendation.command}")  # never wrapped, so that it can be pasted
        output.say("\n`zenify tune` ranks every change that is open to you, and applies them.")
