"""What tokens cost: the table in prices.tsv, under the user's own `[prices]`."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from zenify.core.config import Config
from zenify.core.config_keys import PRICE_FIELDS

DATE = "2026-12-25"
LONG_PROMPT_TOKENS = 100_000


class Rates(NamedTuple):
    """USD per million tokens."""

    input: float
    write_5m: float
    write_1h: float
    cache_read: float
    output: float


class Prices:
    def __init__(self, config: Config) -> None:
        lines = Path(__file__).with_name("prices.tsv").read_text(encoding="utf-8").splitlines()
        rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
        self._rows = {row.pop("model"): {key: float(value) for key, value in row.items()} for row in rows}
        for row in self._rows.values():
            row["fast"], row["long"] = row["fast_input"] / row["input"], row["long_prompt_input"] / row["input"]
        for model, rates in config.prices.items():
            self._rows.setdefault(canonical(model), {"fast": 1, "long": 1}).update(rates)

    def rates(self, model: str, prompt_tokens: int = 0, fast: bool = False) -> Rates | None:
        """None for a model without a full row: a price is never guessed."""
        row = self._rows.get(canonical(model), {})
        if any(field not in row for field in PRICE_FIELDS):
            return None
        factor = (row["fast"] if fast else 1) * (row["long"] if prompt_tokens > LONG_PROMPT_TOKENS else 1)
        return Rates(*(row[field] * factor for field in PRICE_FIELDS))


def canonical(model: str) -> str:
    """The id without its provider, date and `[1m]`. Ids match whole: by prefix, opus-5-6 would be priced as opus-5."""
    return re.sub(r"^.*?(?=claude-)|([-@]\d{8})?(-v\d+(:\d+)?)?(\[1m\])?$", "", model.lower())
