"""What the restarts that really happened have saved. The field names are the keys of `zenify gain --json`."""

from collections.abc import Sequence
from itertools import chain, starmap

from msgspec import Struct, structs

from zenify.core.config import Config
from zenify.history import parts
from zenify.history.model import COMPACTION, FOLD, HANDOFF, NOTES, WARM, ContextPart
from zenify.history.selection import UNPRICED, CountedWork, History, prompt_usd, request_usd
from zenify.reports import sessions, spend
from zenify.reports.cost import carry
from zenify.reports.gain import outcomes, restarts
from zenify.reports.gain.installation import Installation
from zenify.reports.gain.outcomes import RestartOutcome
from zenify.reports.sessions import SessionSummary
from zenify.reports.simulation import baseline, caching

KINDS = (FOLD, HANDOFF, COMPACTION)


class Saving(Struct):
    """What some restarts saved. A loss is negative."""

    count: int = 0
    tokens: int = 0  # carried
    usd: float = 0
    unpriced: int = 0  # restarts that `usd` leaves out


class Gain(Struct):
    installed: str | None  # a local time
    installed_by: str  # the source of that time: "record", "transcripts", or empty
    net: Saving  # the sum of `by_kind`, `own_text`, `other_notes` and `renewals`
    by_kind: dict[str, Saving]  # only the restarts that are credited to zenify
    own_text: Saving  # zenify's lines and records that those restarts do not account for
    not_credited: Saving  # the host's own compactions
    carried_tokens: int  # what the period really came to
    usd: float
    largest_context: int
    restarts: list[RestartOutcome]  # the oldest first
    sessions: list[SessionSummary]  # those with a restart
    unpriced_models: list[str]
    damaged_lines: int
    other_notes: Saving  # requests for notes that no fold used
    renewals: Saving  # the requests that kept a cache warm


def report(history: History, installation: Installation, config: Config) -> Gain:
    cells, unclaimed = spend.cells(history.works), restarts.Unclaimed(history.works)
    found = restarts.find(history, installation, unclaimed, config)
    listed = list(map(outcomes.measure, found))
    credited = [outcome for outcome in listed if outcome.credited]
    by_kind = {kind: _sum([outcome for outcome in credited if outcome.kind == kind]) for kind in KINDS}
    own_text = _own_text(history.works, [real for real in found if real.credited and real.before is not None])
    warming = [pair for work in history.works if work.thread.renews for pair in work.counted()]
    other_notes = _of_requests(list(unclaimed.left.values()), NOTES, history.works)
    renewals, net = _of_requests(warming, WARM, history.works), _sum(credited)
    for overhead in (own_text, other_notes, renewals):
        net.tokens, net.usd = net.tokens + overhead.tokens, net.usd + overhead.usd
    named = {outcome.session for outcome in listed}
    conversations = [work for work in history.works if not work.thread.serves]
    return Gain(
        installed=outcomes.local(installation.time) if installation.time else None,
        installed_by=installation.source,
        net=net,
        by_kind=by_kind,
        own_text=own_text,
        not_credited=_sum([outcome for outcome in listed if not outcome.credited]),
        carried_tokens=sum([work.carried_tokens() for work in history.works]),
        usd=spend.total(cells).usd,
        largest_context=max((request.context for work in conversations for request, _ in work.counted()), default=0),
        restarts=listed,
        sessions=sessions.describe(history, [cell for cell in cells if cell.session in named]),
        unpriced_models=spend.unpriced_models(cells),
        damaged_lines=history.catalogue.damaged_lines,
        other_notes=other_notes,
        renewals=renewals,
    )


def _sum(listed: Sequence[RestartOutcome]) -> Saving:
    known = [outcome for outcome in listed if outcome.saved_tokens is not None]
    tokens = sum([outcome.saved_tokens or 0 for outcome in known])
    usd = sum([outcome.saved_usd or 0 for outcome in known])
    return Saving(len(listed), tokens, usd, sum([outcome.saved_usd is None for outcome in known]))


def _of_requests(left: list[restarts.PricedRequest], purpose: str, works: list[CountedWork]) -> Saving:
    """Requests that no fold took, less the rewriting that they spared by keeping a cache warm."""
    usd = 0 - sum(starmap(request_usd, left))
    for work in works:
        for place, renewed_by in baseline.renewed_places(thread := work.thread).items():
            request, rates = thread.requests[place], work.rates[place]
            if rates and renewed_by == purpose and not request.after_compaction:
                # Another session may have kept the prefix warm.
                cold = caching.from_cold(request, thread.requests[0].context, caching.life_seconds(thread))
                usd += prompt_usd(cold, rates) - prompt_usd(request, rates)
    carried, unpriced = sum([request.context for request, _ in left]), sum([rates is UNPRICED for _, rates in left])
    return Saving(len(left), -carried, usd, unpriced)


def _own_text(works: list[CountedWork], charged: list[restarts.RealRestart]) -> Saving:
    """The cost of zenify's own text, as a negative saving.

    Text that comes with a restart is left out: that restart's saving has paid for it already, or is from before the
    period.
    """
    paid = {(id(real.work), real.restart.place) for real in charged}
    count, tally = 0, carry.CarryTally()
    for work in works:
        earlier = {restart.place for restart in work.thread.restarts if not work.counts(restart.place)}
        own = (zip(part.places, part.tokens, strict=True) for part in work.thread.parts if part.name == parts.OWN)
        entered = [(place, tokens) for place, tokens in chain(*own) if tokens > 0 and place not in earlier]
        if texts := [(place, tokens) for place, tokens in entered if (id(work), place) not in paid]:
            count += sum([bool(work.rates[place]) for place, _ in texts])
            only = ContextPart(parts.OWN, [place for place, _ in texts], [tokens for _, tokens in texts])
            tally.add(work._replace(thread=structs.replace(work.thread, parts=[only], results=[])))
    carried = tally.parts[parts.OWN]
    return Saving(count, -carried.carried_tokens, 0 - carried.usd)
