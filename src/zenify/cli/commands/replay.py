import os
from typing import Any

import click

from zenify.cli import output, reporting
from zenify.core import config
from zenify.core.prices import Prices


@click.command("replay")
@reporting.selection_options
@click.option("--as", "model", metavar="MODEL", help="Price the history at this model's rates, such as opus-5-6.")
@reporting.details_option
@output.json_option
def command(model: str | None, details: bool, as_json: bool, **selected: Any) -> None:
    """Estimate what zenify would have saved on your own history. It changes no setting.

    \b
    Example:
      zenify replay --since 30d
      zenify replay --as opus-5-6
    """
    from zenify.reports import replay
    from zenify.reports.replay import view

    as_model = "" if model is None else _priced_model(model, Prices(config.load(os.getcwd())))
    history, settings = reporting.load(**selected)
    if not history.works:
        reporting.warn(reporting.nothing_found(history))
    report = replay.report(history, settings, as_model)
    if as_json:
        output.print_json(view.as_json(report))
    elif history.works:
        reporting.show(*view.page(report, details))


def _priced_model(name: str, prices: Prices) -> str:
    """The model that `name` means: an id, `Opus 5.6`, or `opus` for the newest of that family."""
    short = f"claude-{'-'.join(name.lower().split())}"
    newest = (model for model in prices.models() if model.rstrip("-0123456789") == short)
    if found := next((model for model in (name, short, *newest) if prices.rates(model)), ""):
        return found
    known = ", ".join(model.removeprefix("claude-") for model in prices.models())
    raise click.BadParameter(f"{name!r} has no price. These have one: {known}.", param_hint="--as")
