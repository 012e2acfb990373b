// When to ask for notes, fold and renew the cache. `step` takes a state and an event, and gives the next state with the
// effects to carry out. It does no I/O, and the sizes that it acts at come from each agent's plan.

export const MAIN = "";

const LIFE_MS = { short: 300_000, long: 3_600_000 };
const BEFORE_EXPIRY_MS = 30_000;
const OVERDUE_MS = 5000; // so near the expiry, a request might arrive after it
const PAUSE_MS = 3000; // after a turn, by when `claude -p` has exited and needs no notes
const JUST_ARMED_MS = 5000;
const SPACING_REQUESTS = 3; // the host ends a turn after three refills in a row that each took fewer
const NOTES_TRIES = 2;
const STALE = { tokens: 10_000, requests: 10 }; // of work, after which a plan that is near its budget is made again
const CATCH_UP_REQUESTS = 30;
const BACK_OFF = { tokens: 10_000, factor: 4 };
const HOST = { margin: 33_000, leastWindow: 100_000, reply: 20_000 };
const SLACK_TOKENS = 2000;
const OPTIONAL = ["break", "switch"]; // such a fold is given up if its notes are slow
const HOSTS = ["auto", "manual", "plugin"]; // such a compaction is neither put off nor taken back

/**
 * @typedef {import("./protocol.js").Plan} Plan
 * @typedef {"resting" | "requesting" | "armed" | "compacting"} Phase While armed, the host's threshold is lowered.
 * @typedef {{phase: "none" | "asking" | "ready" | "failed", tries: number, at?: number, text?: string}} Notes
 * @typedef {{why: string, focus?: string}} Wish
 *
 * @typedef {object} Context What is known of an agent since its last restart.
 * @property {number} tokens Its size at the last response.
 * @property {number} pending The results that have come since.
 * @property {number} requests
 * @property {number} grown By responses and results, apart from what it caught up on.
 * @property {number} caughtUp By reading again what it had `seen` before the fold.
 * @property {string[]} seen
 * @property {"spaced" | "soon"} [restart] The one before it, if any: `soon` if that counted towards the host's breaker.
 * @property {number} [start] The size of its first request, if a restart came before it.
 * @property {boolean} [isEstimated]
 * @property {number} least It is not folded below this size, after a fold that did not come about.
 * @property {number} setbacks
 * @property {boolean} [isStuck] A compaction failed in this turn. After three the host would try no more of its own.
 * @property {{tokens: number, requests: number}} [planned] What its plan was made for.
 *
 * @typedef {object} Agent
 * @property {Phase} phase
 * @property {Notes} notes
 * @property {Context} context
 * @property {{sentAt: number, until: number, renewals: number, isLong?: boolean}} cache
 * @property {Plan} [plan]
 * @property {Wish} [wish] The user's, for its next gap.
 * @property {Wish} [called] The one for which a `/compact` of ours is queued or running.
 * @property {Wish} [granting] The one that the present compaction is for.
 * @property {string} [why] Why it is armed or being compacted.
 * @property {string} [model]
 * @property {number} [first] The size of its first request.
 * @property {number} [catchUp] What it caught up on after the fold before last.
 * @property {boolean} [inTurn]
 * @property {boolean} [hasFailed] Its last request got no response.
 *
 * @typedef {{agents: Record<string, Agent>, armedAt: number, isDenied?: boolean, isWarmStopped?: boolean}} State
 * @typedef {{type: keyof typeof HANDLERS, now: number} & Record<string, any>} Event
 * @typedef {{do: string} & Record<string, any>} Effect
 * @typedef {{state: State, agent: Agent, id: string, plan: Plan, effects: Effect[]}} Scope
 */

/** @type {Record<Phase, Record<string, Phase>>} Any other event leaves the phase as it is. */
const PHASES = {
  resting: { sent: "requesting", compacting: "compacting" },
  requesting: { answered: "resting", ended: "resting", began: "resting", compacting: "compacting" },
  armed: {
    sent: "requesting", compacting: "compacting",
    ended: "resting", began: "resting", lapsed: "resting", denied: "resting", rewound: "resting", closed: "resting",
  },
  compacting: { compacted: "resting" },
};

/** @type {Notes} */
const NO_NOTES = { phase: "none", tries: 0 };
const NO_CACHE = { sentAt: 0, until: 0, renewals: 0 };
/** @type {Context} */
const NO_CONTEXT = { tokens: 0, pending: 0, requests: 0, grown: 0, caughtUp: 0, seen: [], least: 0, setbacks: 0 };
/** @type {Agent} */
const NEW_AGENT = { phase: "resting", notes: NO_NOTES, context: NO_CONTEXT, cache: NO_CACHE };
/** @type {State} */
export const START = { agents: {}, armedAt: -Infinity };

/** @type {(state: State, id: string) => Agent} */
export const agentIn = (state, id) => state.agents[id] ?? NEW_AGENT;
/** @type {(state: State) => boolean} */
const isAnyArmed = (state) => Object.values(state.agents).some((agent) => agent.phase === "armed");
/** @type {(agent: Agent, size: number | undefined) => boolean} */
const isPast = ({ context }, size) => context.tokens >= Math.max(size ?? Infinity, context.least);
/** @type {(agent: Agent) => boolean} Whether a restart now would count towards the host's breaker. */
const isRefill = ({ context }) => Boolean(context.restart) && context.requests < SPACING_REQUESTS;
/** @type {(state: State, agent: Agent, unsent: number) => boolean} Without room, a skip would end the turn. */
const hasRoom = (state, { context, plan }, unsent) =>
  context.tokens + unsent < (plan?.skip_below ?? agentIn(state, MAIN).plan?.subagents_skip_below ?? 0);

/**
 * Two promises are kept here, whatever a handler does: an agent that is no longer armed has the user's variables put
 * back, and a request for notes that is no longer awaited is ended.
 * @type {(state: State, id: string, event: Event) => [State, Effect[]]}
 */
export function step(before, id, event) {
  const was = agentIn(before, id);
  const agent = { ...was, context: { ...was.context }, phase: PHASES[was.phase][event.type] ?? was.phase };
  const state = { ...before, agents: { ...before.agents, [id]: agent } };
  const effects = /** @type {Effect[]} */ ([]);
  HANDLERS[event.type]({ state, agent, id, plan: agent.plan ?? {}, effects }, event, was);
  if (was.notes.phase === "asking" && event.type !== "noted" && agent.notes !== was.notes) {
    effects.unshift({ do: "abort" });
  }
  if (was.phase === "armed" && agent.phase !== "armed") {
    state.armedAt = event.now;
    effects.unshift({ do: "restore" });
  }
  if (id !== MAIN && event.type === "ended") delete state.agents[id];
  return [state, effects];
}

/**
 * Who deals with a compaction that the host proposes: zenify, the host, or nobody.
 * @type {(state: State, id: string, asked: {trigger: string, unsent: number, now: number}) => "ours" | "host" | "skip"}
 */
export function verdict(state, id, { trigger, unsent, now }) {
  const [agent, main] = [agentIn(state, id), agentIn(state, MAIN).plan ?? {}];
  if (agent.phase === "armed" || (agent.wish && trigger === "manual")) return "ours";
  if (agent.called && trigger === "manual") return "skip"; // its wish was granted or taken back meanwhile
  const isOthersTurn = isAnyArmed(state) || now - state.armedAt < JUST_ARMED_MS;
  if (trigger === "auto" && isOthersTurn && hasRoom(state, agent, unsent) && !agent.hasFailed) return "skip";
  if (!main.acts || main.is_held) return "host";
  if (trigger === "precompute") return "skip";
  return trigger === "auto" && isRefill(agent) ? "host" : "ours"; // a summary may leave more room than a record
}

/** @type {(agent: Agent) => import("./protocol.js").Question} */
export function facts({ context, cache, model, first, catchUp = 0, inTurn }) {
  const { tokens, start, grown, requests, caughtUp, isEstimated } = context;
  const pace = { start, growth: Math.round(grown / (requests || 1)), catch_up: Math.round(Math.max(caughtUp, catchUp)) };
  return { ...pace, tokens: Math.round(tokens), is_estimated: isEstimated, first, model, hour: cache.isLong, in_turn: inTurn };
}

/** @type {(scope: Scope) => void} A plan rests on the agent's pace, so it is made again when it is about to matter. */
function refresh({ state, agent, id, plan, effects }) {
  const main = agentIn(state, MAIN).plan ?? {};
  const { tokens, requests, planned, isEstimated } = agent.context;
  const isStale = !planned || tokens - planned.tokens >= STALE.tokens || requests - planned.requests >= STALE.requests;
  const from = agent.plan && planned ? plan.check_at : id === MAIN ? 0 : main.subagents_from;
  if (main.acts && isStale && (isEstimated || tokens >= (from ?? Infinity))) effects.push({ do: "plan" });
}

/** @type {(scope: Scope, now: number, tries?: number) => void} */
function askForNotes({ agent, effects }, now, tries = 0) {
  agent.notes = { phase: "asking", tries: tries + 1, at: now };
  const isAwaited = agent.phase === "compacting" && !OPTIONAL.includes(agent.why ?? "");
  effects.push({ do: "notes", isAwaited, focus: agent.granting?.focus });
}

/** @type {(scope: Scope) => void} Between turns, a wish is granted by a `/compact`, and one at a time. */
function callCompact({ agent, effects }) {
  if (!agent.wish || agent.inTurn || agent.called) return;
  agent.called = agent.wish;
  effects.push({ do: "compact" });
}

/** @type {(scope: Scope) => boolean} Notes repeat a request, so one must have been made. */
const needsNotes = ({ agent, plan }) => Boolean(plan.takes_notes && agent.context.requests) && agent.notes.phase === "none";

/** @type {(context: Context) => void} */
function backOff(context) {
  context.least = context.tokens + BACK_OFF.tokens * BACK_OFF.factor ** context.setbacks++;
}

/** @type {(scope: Scope, event: Event) => string | undefined} Why the agent is to be folded at this gap. */
function reason(scope, { now, isBreak, isSwitched }) {
  const { agent, plan } = scope;
  if (agent.wish) return isRefill(agent) && agent.context.restart === "soon" ? undefined : agent.wish.why;
  if (isRefill(agent) || agent.context.isStuck) return undefined;
  const hasNotes = !plan.takes_notes || agent.notes.phase === "ready";
  const isCold = agent.cache.until > 0 && now > agent.cache.until;
  const canHaveNotes = hasNotes || agent.notes.phase === "asking" || needsNotes(scope);
  if (isPast(agent, plan.cold_at) && (isCold ? hasNotes : isSwitched && canHaveNotes)) return isCold ? "cold" : "switch";
  if (isBreak && isPast(agent, plan.break_at) && canHaveNotes) return "break";
  const isSettled = hasNotes || agent.notes.phase === "failed";
  const mustWait = isPast(agent, plan.wait_at) && canHaveNotes && !(agent.notes.phase === "asking" && agent.context.setbacks);
  return (isPast(agent, plan.fold_at) && isSettled) || mustWait ? "budget" : undefined;
}

/** @type {(context: Context) => {window: number, percent?: number}} The mildest that make the host compact. */
function lowered({ tokens, isEstimated, setbacks }) {
  const threshold = isEstimated || setbacks ? 0 : Math.floor(tokens) - SLACK_TOKENS;
  if (threshold + HOST.margin >= HOST.leastWindow) return { window: threshold + HOST.margin };
  const percent = Math.floor((100 * threshold) / (HOST.leastWindow - HOST.reply));
  return { window: HOST.leastWindow, percent: Math.max(percent, 1) };
}

/** @type {(scope: Scope, sentAt: number) => void} A request that read the cache has renewed it. */
function warmed({ state, agent, effects }, sentAt) {
  agent.cache = { ...agent.cache, until: sentAt + LIFE_MS[agent.cache.isLong ? "long" : "short"] };
  const { acts, renewal } = agentIn(state, MAIN).plan ?? {};
  if (acts || renewal) effects.push({ do: "timer", at: agent.cache.until - BEFORE_EXPIRY_MS });
}

/** @type {(scope: Scope, event: Event) => boolean} If a request of ours did not read the cache, no more are sent. */
function hasRenewed(scope, { usage, sentAt, now }) {
  const { state, agent, plan, effects } = scope;
  if (agent.phase !== "resting" || sentAt < agent.cache.sentAt || !agent.cache.until) return true;
  if (usage?.cache_read_input_tokens >= agent.context.tokens / 2 && now < sentAt + LIFE_MS.short) {
    agent.cache = { ...agent.cache, renewals: agent.cache.renewals + 1 };
    warmed(scope, sentAt);
    effects.push({ do: "renewed", until: agent.cache.until });
    return true;
  }
  return Boolean(state.isWarmStopped || !plan.renewal);
}

/** @satisfies {Record<string, (scope: Scope, event: Event, was: Agent) => void>} */
const HANDLERS = {
  /** A conversation was started, cleared or resumed. */
  began({ state, agent, effects }, { tokens = 0, isCold, now }) {
    state.isWarmStopped = false;
    for (const key of ["wish", "model", "first", "catchUp", "inTurn"]) Reflect.deleteProperty(agent, key);
    Object.assign(agent, { notes: NO_NOTES, context: { ...NO_CONTEXT, tokens } });
    agent.cache = { ...NO_CACHE, until: isCold ? now - 1 : 0 };
    effects.push({ do: "timer" }, { do: "plan" });
  },

  planned({ state, agent, id, plan: earlier, effects }, { plan }) {
    if (plan.line && !earlier.line) effects.push({ do: "say", text: plan.line });
    agent.plan = plan;
    agent.context.tokens = plan.tokens || agent.context.tokens;
    if (agent.model) agent.context.planned = { tokens: agent.context.tokens, requests: agent.context.requests };
    if (plan.has_notes && agent.notes.phase === "none") agent.notes = { phase: "ready", tries: 0 };
    if (id !== MAIN || (earlier.acts === plan.acts && earlier.is_held === plan.is_held)) return;
    for (const [other, subagent] of Object.entries(state.agents)) {
      if (other !== MAIN) state.agents[other] = { ...subagent, plan: undefined };
    }
  },

  sent({ agent, effects }, { now }, was) {
    if (was.phase === "armed" && !agent.wish) backOff(agent.context); // the host did not compact
    Object.assign(agent, { inTurn: true, cache: { ...agent.cache, sentAt: now } });
    effects.push({ do: "timer" });
  },

  /** With the advisor, `usage` is a sum over passes; behind some gateways it has no input. Neither gives a size. */
  answered(scope, { usage, isSummed, isLong }) {
    const { agent, agent: { context } } = scope;
    agent.hasFailed = !usage;
    if (!usage) return;
    const cached = usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
    const input = isSummed ? 0 : usage.input_tokens + cached;
    if (usage.model !== agent.model || isSummed) context.planned = undefined;
    if (context.restart) context.start ??= input;
    context.tokens = (input || context.tokens + context.pending) + usage.output_tokens;
    Object.assign(context, { pending: 0, isEstimated: !input, requests: context.requests + 1 });
    context.grown += usage.output_tokens;
    Object.assign(agent, { model: usage.model, first: agent.first ?? input });
    agent.cache = { sentAt: agent.cache.sentAt, until: 0, renewals: 0, isLong: isLong ?? agent.cache.isLong };
    if (cached) warmed(scope, agent.cache.sentAt);
    if (!isPast(agent, scope.plan.notes_at)) agent.notes = NO_NOTES; // they were for a break that is over
  },

  /** The results of a round, each as its call's input and its own size. */
  worked(scope, { results }) {
    const { context } = scope.agent;
    for (const { input, tokens } of results) {
      const isAgain = context.requests <= CATCH_UP_REQUESTS && context.seen.some((path) => input.includes(path));
      context[isAgain ? "caughtUp" : "grown"] += tokens;
      context.pending += tokens;
    }
    refresh(scope);
  },

  /** The host is about to decide whether to compact, and then to send the agent's next request. */
  gap(scope, event) {
    const { state, agent, plan, effects } = scope;
    if (agent.phase !== "resting") return;
    if (!agent.inTurn && agent.notes.phase === "failed") agent.notes = NO_NOTES; // an outage may be over
    const wouldHarm = event.mayLeak && lowered(agent.context).percent; // a client that inherited it would thrash
    const why = state.isDenied || isAnyArmed(state) || wouldHarm ? undefined : reason(scope, event);
    if (why) {
      Object.assign(agent, { phase: "armed", why });
      effects.push({ do: "lower", ...lowered(agent.context) });
    } else if (isPast(agent, plan.notes_at) && needsNotes(scope)) askForNotes(scope, event.now);
  },

  ended(scope, { now }) {
    const { agent, id, plan, effects } = scope;
    agent.inTurn = agent.context.isStuck = false;
    if (id !== MAIN) return HANDLERS.closed(scope);
    if (agent.wish) callCompact(scope);
    else refresh(scope);
    if (!agent.wish && plan.acts && agent.cache.until) effects.push({ do: "timer", at: now + PAUSE_MS });
  },

  /** `isWaiting` is for the agent's own command or subagent, after which it is sure to come back. */
  timer(scope, { now, isWaiting }) {
    const { state, agent, id, effects } = scope;
    const [plan, { until, renewals, isLong }] = [agent.plan ?? agentIn(state, MAIN).plan ?? {}, agent.cache];
    if (agent.phase !== "resting" || now > until - OVERDUE_MS) return;
    const foldsNext = id === MAIN && !agent.inTurn && isPast(agent, plan.break_at) && !isRefill(agent);
    if (foldsNext && needsNotes(scope)) return askForNotes(scope, now);
    if (foldsNext && agent.notes.phase !== "failed") return; // the context will be replaced, so its cache is of no use
    if (now < until - 2 * BEFORE_EXPIRY_MS) return void effects.push({ do: "timer", at: until - BEFORE_EXPIRY_MS });
    const allowed = isLong || state.isWarmStopped ? 0 : ((isWaiting ? plan.waiting_renewals : plan.idle_renewals) ?? 0);
    if (renewals + 1 >= allowed && isPast(agent, agent.plan?.cold_at) && needsNotes(scope)) askForNotes(scope, now);
    else if (renewals < allowed) effects.push({ do: "renew", prompt: plan.renewal });
  },

  renewed(scope, event) {
    if (hasRenewed(scope, event)) return;
    scope.state.isWarmStopped = true;
    scope.effects.push({ do: "report", problem: "warm" });
  },

  /** `text` is there only if the reply proved itself whole. */
  noted(scope, event) {
    const { agent, plan, effects } = scope;
    if (agent.notes.phase !== "asking") return;
    if (event.text) {
      agent.notes = { ...agent.notes, phase: "ready", text: event.text };
      return void hasRenewed(scope, event);
    }
    if (event.isInterrupted) return void (agent.notes = NO_NOTES);
    effects.push({ do: "report", problem: "notes", detail: event.detail });
    if (agent.notes.tries < NOTES_TRIES) return askForNotes(scope, event.now, agent.notes.tries);
    agent.notes = { ...agent.notes, phase: "failed" };
    agent.context.least = Math.max(agent.context.least, Math.min(plan.notes_at ?? 0, plan.fold_at ?? Infinity));
  },

  wished(scope, { why, focus }) {
    const { agent } = scope;
    if (agent.granting?.why === why && !focus) return;
    agent.wish = { why, focus };
    callCompact(scope);
  },

  /** The user has made another choice, such as a hold. An undo stands. */
  reconsidered({ agent }) {
    if (agent.wish?.why !== "undo") agent.wish = undefined;
    if (agent.phase !== "compacting" || [...HOSTS, "undo"].includes(agent.why ?? "")) return;
    Object.assign(agent, { why: "withdrawn", notes: NO_NOTES });
  },

  /** Our `/compact` has ended, or the host would not run it. */
  called(scope) {
    const { agent } = scope;
    if (agent.wish === agent.called && !agent.inTurn) agent.wish = undefined;
    agent.called = undefined;
    callCompact(scope);
  },

  compacting(scope, { trigger, focus, unsent, now }, was) {
    const { state, agent, effects } = scope;
    if (focus) agent.wish = { why: "asked", focus };
    agent.granting = agent.wish;
    agent.why = agent.wish?.why ?? (was.phase === "armed" ? was.why : trigger);
    if (trigger === "auto" && agent.why !== "undo" && !hasRoom(state, agent, unsent)) agent.why = trigger;
    if (agent.wish?.focus) agent.notes = NO_NOTES;
    if (!agent.plan) effects.push({ do: "plan" });
    if (OPTIONAL.includes(agent.why ?? "") && needsNotes(scope)) askForNotes(scope, now);
  },

  /** Notes that are still on their way are given up only where the compaction cannot be put off. */
  waited(scope, { now }) {
    const { agent, agent: { why = "" } } = scope;
    if ([...OPTIONAL, "undo", "withdrawn"].includes(why)) return;
    const isPressing = [...HOSTS, "asked"].includes(why);
    if (needsNotes(scope) || (agent.notes.phase === "asking" && isPressing)) askForNotes(scope, now, agent.notes.tries);
  },

  /** `outcome` is `restarted`, `blocked` by a hook, `skipped` by zenify, `failed` or `interrupted`. */
  compacted({ agent, effects }, { outcome, seen = [] }) {
    const { context } = agent;
    if (outcome === "restarted") {
      const restart = agent.why === "undo" ? undefined : isRefill(agent) ? "soon" : "spaced";
      agent.catchUp = context.seen.length ? context.caughtUp : agent.catchUp;
      Object.assign(agent, { notes: NO_NOTES, context: { ...NO_CONTEXT, seen, restart }, cache: { ...agent.cache, until: 0 } });
      effects.push({ do: "timer" });
    } else if (outcome === "failed") context.isStuck = true;
    else if (outcome === "skipped" && agent.notes.phase === "asking") context.setbacks ||= 1;
    else if (outcome === "skipped" && agent.notes.phase === "failed") agent.notes = NO_NOTES; // as after Esc, until a reply
    else if (outcome !== "interrupted" && !agent.granting && agent.why !== "withdrawn") backOff(context);
    if (outcome === "blocked") effects.push({ do: "report", problem: "blocked" });
    if (agent.wish === agent.granting) agent.wish = undefined;
    Object.assign(agent, { granting: undefined, why: undefined });
  },

  rewound({ agent, effects }, { tokens }) {
    Object.assign(agent, { notes: NO_NOTES, cache: { ...agent.cache, until: 0 } });
    Object.assign(agent.context, { tokens, pending: 0, least: 0, planned: undefined });
    effects.push({ do: "timer" });
  },

  denied({ state, effects }, { detail }) {
    state.isDenied = true;
    effects.push({ do: "report", problem: "denied", detail }, { do: "plan" });
  },

  /** Nothing followed the gap, as when a later hook stopped the turn. */
  lapsed() {},

  /** @param {Scope} scope */
  closed({ agent, effects }) {
    agent.notes = NO_NOTES;
    effects.push({ do: "timer" });
  },
};
