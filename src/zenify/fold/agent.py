"""A live agent, from what the mod reports: its circumstances, and the restart that follows from them."""

from functools import cached_property
from pathlib import Path

from zenify.auto import restart, survey
from zenify.auto.budget import OVERRUN_SHARE, Pace
from zenify.auto.restart import Circumstances, Decision
from zenify.core import text, tokens
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.fold import protocol
from zenify.host import limits, session_finder, transcript
from zenify.host.compaction import SMALL_WINDOW_TOKENS
from zenify.host.events import HookEvent
from zenify.host.settings.setup import Setup
from zenify.host.transcript import estimate, recent, tail
from zenify.install import blockers, mod


class LiveAgent:
    def __init__(self, event: HookEvent, config: Config) -> None:
        self.asked, self.config, self.workspace = protocol.parse(event), config, event.workspace
        self.found = session_finder.of_event(event)
        self.is_main, self.model = not self.asked.agent_id, self.asked.model or self.asked.host_model
        self.version = recent.parse_version(self.asked.version)
        self.takes_notes = config.flag("fold.notes") and "notes" in mod.capabilities(self.version)

    @cached_property
    def setup(self) -> Setup:
        return Setup(Path(self.workspace))

    @cached_property
    def choice(self) -> str:
        """What `/znf` chose for this session."""
        try:
            return self.asked.choice or self.found.store.session().budget_choice
        except OSError:
            return ""

    @cached_property
    def tokens(self) -> int:
        return (self.asked.is_estimated and estimate.of_whole(self.found.transcript, self.model)) or self.asked.tokens

    @cached_property
    def prefix_tokens(self) -> int:
        """What each of its contexts starts with: its first request, less any long first prompt of the user's."""
        first = transcript.fixed_tokens(self.found.transcript) or self.asked.first
        pasted = tokens.of_words(tail.first_prompt(self.found.transcript), self.model) if self.is_main else 0
        return first - pasted if pasted < first else first

    @cached_property
    def given(self) -> Circumstances:
        asked, ceiling = self.asked, self.asked.ceiling
        if not self.is_main and self.model != asked.host_model.partition("[")[0]:
            small = SMALL_WINDOW_TOKENS - limits.COMPACT_MARGIN_TOKENS  # another model may have no more
            ceiling = min(ceiling, small) if asked.tokens <= small * OVERRUN_SHARE else ceiling
        trigger, is_narrow = survey.trigger_in(self.setup, self.model)
        problem = None if asked.gets_events else next(blockers.of_mod(self.setup, ""), None)
        restored = max(asked.start - self.prefix_tokens - tokens.of_text(self.config.number("fold.digest_chars")), 0)
        rates, keeps_prefix = Prices(self.config).ratios(self.model), self.setup.uses_anthropics_api()
        return Circumstances(
            survey.chosen(),
            trigger._replace(tokens=ceiling, enabled=not asked.never_compacts),
            is_narrow,
            problem.cause if problem else "",
            self.version,
            Pace(rates, self.prefix_tokens, asked.hour, restored, asked.growth, asked.catch_up, keeps_prefix),
            self.choice,
        )

    @cached_property
    def decided(self) -> Decision:
        return restart.decide(self.given, self.config)

    @property
    def reason(self) -> str:
        """For its budget."""
        decided, pace = self.decided, self.given.pace
        whom = f"a session that starts at {text.tokens(pace.prefix_tokens)}" if pace.prefix_tokens else "this session"
        if pace.measured != pace.unmeasured:
            whom += f", grows {text.tokens(pace.measured.growth_tokens)} a request"
            whom += f" and reads {text.tokens(pace.measured.catch_up_tokens)} again after a fold"
        return {
            "window": "that is where Claude Code's window ends",
            "chosen": f"set by {decided.source}",
            "raised": f"raised from {text.tokens(decided.asked)}, which leaves too little room for {whom}",
            "cost": f"the cheapest for {whom}, at the prices of {self.model or 'the default model'}",
        }[decided.point.why]
