"""What tokens cost: the table in prices.tsv, under the user's own `[prices]`."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from zenify.core import tokens
from zenify.core.config import Config
from zenify.core.config_keys import PRICE_FIELDS

DATE = "2026-12-25"
DEFAULT_MODEL = "claude-opus-5-6"  # the host's
LONG_PROMPT_TOKENS = 100_000
US_ONLY_FACTOR = 1.1  # the surcharge on tokens when inference is kept in the United States
REGIONAL_FACTOR, REGIONAL_SINCE = 1.1, (4, 5)  # the same on a regional endpoint of Bedrock or Vertex, from that version
WEB_SEARCH_USD = 0.01

_VERSION = r"\d{1,2}(?:[-.]\d{1,2})?"
_CLAUDE = re.compile(
    rf"(?P<route>.*?)claude-(?:(?P<family>[a-z]+)-(?P<version>{_VERSION})|(?P<leading>{_VERSION})-(?P<trailing>[a-z]+))"
    r"(?![a-z\d]|[-.]\d{1,2}\b)(?P<variant>.*)"
)
_RELEASE = re.compile(r"(-\d{8}|(?<=@)\d{8}|-latest)?(-v\d+(:\d+)?)?(\[1m\])?$")  # the same model at the same price
_PROFILE = re.compile(r"([a-z-]+)\.anthropic\.$")  # Bedrock's region, or `global`
FAMILY_FIRST_SINCE = 4  # claude-3-7-sonnet, then claude-sonnet-4


class Rates(NamedTuple):
    """USD per million tokens."""

    input: float
    write_5m: float
    write_1h: float
    cache_read: float
    output: float


class _Spelling(NamedTuple):
    """`eu.anthropic.claude-opus-4-6-v1` is claude-opus-4-6 by the route `eu.anthropic.`; Vertex's variant is `@`."""

    model: str
    route: str = ""
    variant: str = ""

    def covers(self, other: "_Spelling") -> bool:
        by_route = not self.route or f"/{other.route}".endswith(f"/{self.route}")  # an ARN ends in its profile's id
        return self.model == other.model and by_route and self.variant in ("", other.variant)


class Prices:
    def __init__(self, config: Config, regional_ids: tuple[str, ...] = ()) -> None:
        """A response whose id starts with one of `regional_ids` came from a regional endpoint."""
        self._regional_ids = regional_ids
        lines = Path(__file__).with_name("prices.tsv").read_text(encoding="utf-8").splitlines()
        rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
        self._rows = {row.pop("model"): {key: float(value) for key, value in row.items()} for row in rows}
        for row in self._rows.values():
            row["fast"], row["long"] = row["fast_input"] / row["input"], row["long_prompt_input"] / row["input"]
        own = [(_spelling(model), rates) for model, rates in config.prices.items()]
        self._own = sorted(own, key=lambda entry: len(entry[0].route + entry[0].variant))  # the most exact applies last

    def is_regional(self, model: str, response_id: str = "") -> bool:
        """Whether a request paid the regional surcharge. A price of the user's own is taken to include any."""
        spelling = _spelling(model)
        profile = _PROFILE.search(spelling.route)
        by_route = profile[1] != "global" if profile else response_id.startswith(self._regional_ids)
        is_own = any(key.covers(spelling) for key, _ in self._own)
        return by_route and not is_own and tokens.version_of(spelling.model) >= REGIONAL_SINCE

    def rates(
        self, model: str, prompt_tokens: int = 0, fast: bool = False, us_only: bool = False, regional: bool = False
    ) -> Rates | None:
        """A model's rates, or None if any of them is missing: a price is never guessed."""
        spelling = _spelling(model)
        row = {"fast": 1.0, "long": 1.0, **self._rows.get(spelling.model, {})}
        for key, rates in self._own:
            if key.covers(spelling):
                row.update(rates)
        if any(field not in row for field in PRICE_FIELDS):
            return None
        factor = (row["fast"] if fast else 1) * (row["long"] if prompt_tokens > LONG_PROMPT_TOKENS else 1)
        factor *= US_ONLY_FACTOR if us_only else REGIONAL_FACTOR if regional else 1
        return Rates(*(row[field] * factor for field in PRICE_FIELDS))

    def ratios(self, model: str) -> Rates:
        """For a decision that needs only how the rates compare. An unpriced model is taken at the default model's."""
        rates = self.rates(model) or self.rates(DEFAULT_MODEL)
        assert rates
        return rates

    def models(self) -> list[str]:
        """Every model that has a price."""
        named = dict.fromkeys([*self._rows, *(spelling.model for spelling, _ in self._own)])
        return [model for model in named if self.rates(model)]


def canonical(model: str) -> str:
    """The id in the API's spelling, undated. Versions match whole: by prefix, opus-5-6 would be priced as opus-5."""
    return _spelling(model).model


def _spelling(model: str) -> _Spelling:
    model = model.lower()
    if not (found := _CLAUDE.fullmatch(model)):
        route, claude, rest = model.partition("claude-")
        return _Spelling(_RELEASE.sub("", claude + rest or model).removesuffix("@"), route if claude else "")
    family = found["family"] or found["trailing"]
    version = (found["version"] or found["leading"]).replace(".", "-").removesuffix("-0")
    name = f"{family}-{version}" if int(version.partition("-")[0]) >= FAMILY_FIRST_SINCE else f"{version}-{family}"
    return _Spelling(f"claude-{name}", found["route"], _RELEASE.sub("", found["variant"]))
