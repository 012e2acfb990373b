// zenify's mod. This file talks to Claude Code and to `zenify hook fold`, and `machine.js` decides when.
// Claude Code runs it in its own process, where only `$` reaches the outside.

import { MAIN, START, agentIn, facts, step, verdict } from "./machine.js";
import { PROTOCOL } from "./protocol.js";
import { drawn, registerStatusline } from "./statusline.js";

/** @type {string[] | null} An installer writes the command here. The plugin's copy finds its own. */
const COMMAND = null;
const TIMEOUT_MS = 10_000;
const COMMAND_TIMEOUT_MS = 300_000;
const NOTES_WAIT_MS = 30_000;
const NOTES_TIMEOUT_MS = 120_000;
const SPARE_MS = 3000; // of a hook's own time, for all that follows a wait
const POLL_MS = 50;
const ARMED_MS = 5000; // the longest that the variables stay lowered
const SPAWN_MS = 250; // by when a command that was let through has started
const CHARS_PER_TOKEN = 2.2;
const MEDIA_TOKENS = 1500;
const COMMIT = /\bgit\b[^\n;&|]*\scommit\b/;
const CLOSINGS = ["\n\nIf you need specific details from before compaction", "\nContinue the conversation from where"];
const FIRST_SENTENCE = /^[^]*?\.(?=\s)/;
const RESTATED = ["environment", "model", "language", "output_style_instructions", "nested_memory"];

/**
 * @typedef {any} Engine `$`, whose types Claude Code writes for each of its versions.
 * @typedef {((e: any) => any) & {event?: string, signal?: AbortSignal, budget?: {remainingMs: number}}} Next
 * @typedef {($: Engine, e: any, next: Next) => any} Hook
 * @typedef {($: Engine, e: any, next: Next) => Promise<any>} AsyncHook
 * @typedef {(event: string, matcherOrHook: Record<string, string | string[]> | Hook, hook?: Hook) => void} On
 * @typedef {import("./protocol.js").Question} Question
 * @typedef {import("./protocol.js").Fold} Fold
 * @typedef {import("./protocol.js").Row} Row
 *
 * @typedef {object} Pending What is under way for one agent, which the machine cannot hold.
 * @property {{cancel: () => void}} [timer]
 * @property {AbortController} [notes]
 * @property {Fold} [fold] Its latest, of which zenify's hooks and the host's next rows need to know.
 * @property {string} [line] Why it gets the host's summary, to be shown once that has cleared the screen.
 * @property {string[]} [announced] The kinds of attachment in which the host has told of a change since.
 * @property {boolean} [isRestoring]
 * @property {string} [withheld] Its instructions, if it was taken for a restoring request.
 * @property {{opening: string, began: number}} [landing] The record has yet to take the summary's place.
 */

let state = START;
/** @type {Record<string, Pending>} */
const pending = {};
/** @type {Question & {session_id?: string, transcript_path?: string}} What every question says. */
const about = { protocol: PROTOCOL, in_plugin: !COMMAND, renewals: 0 };
/** @type {{program?: string[], stamp?: string, starting?: Promise<void>, model?: string, tool?: string,
 *   deferred?: string[], briefSkills?: string[], hasStarted?: boolean, hasTasks?: boolean, tasks?: string[],
 *   offersClear?: boolean}} */
const session = {};
/**
 * Keeps the lowered variables from other processes. An `undecided` command awaits its permission, and may start at any moment.
 * @type {{queue: Promise<void>, startedAt: number, undecided: Set<string>, closed?: Promise<void>, open?: () => void}}
 */
const gate = { queue: Promise.resolve(), startedAt: 0, undecided: new Set() };

const pendingOf = (/** @type {string} */ id) => (pending[id] ??= {});
const mainPlan = () => agentIn(state, MAIN).plan ?? {};
/** @type {(content: any) => number} */
const tokensOf = (content) =>
  Array.isArray(content)
    ? content.reduce((sum, block) => sum + (block.source ? MEDIA_TOKENS : tokensOf(block.text)), 0)
    : String(content ?? "").length / CHARS_PER_TOKEN;

/** @type {($: Engine, id: string, event: {type: import("./machine.js").Event["type"]} & Record<string, any>) => Promise<void>} */
async function send($, id, event) {
  const [after, effects] = step(state, id, { now: Date.now(), ...event });
  state = after;
  for (const effect of effects) await perform($, id, effect);
}

/** @type {($: Engine, id: string, effect: import("./machine.js").Effect) => Promise<unknown>} */
async function perform($, id, effect) {
  const own = pendingOf(id);
  switch (effect.do) {
    case "plan": return replan($, id);
    case "lower": return lower($, id, effect.window, effect.percent);
    case "restore": return restore($);
    case "notes": return askForNotes($, id, effect.focus, effect.isAwaited);
    case "abort": return own.notes?.abort();
    case "renew": return renew($, id, effect.prompt);
    case "renewed": return id === MAIN && ask($, id, { ask: "renewed", until: effect.until });
    case "say": return $.ui.log(effect.text);
    case "report": return report($, id, effect.problem, effect.detail);
    case "compact": return $.clock.after(1, () => compactNow($));
    case "timer":
      own.timer?.cancel();
      own.timer = effect.at && $.clock.after(Math.max(effect.at - Date.now(), 1), () => wake($, id));
  }
}

/** @type {($: Engine, id: string, question: Question, timeoutMs?: number) => Promise<any>} Empty on a failure. */
async function ask($, id, question, timeoutMs = TIMEOUT_MS) {
  const root = $.plugin.root;
  const script = /^[a-z]:|^\\\\/i.test(root)
    ? ["powershell", "-NoProfile", "-File", `${root}/bin/zenify.ps1`]
    : ["/bin/sh", `${root}/bin/zenify`];
  const command = COMMAND ?? [...(session.program ?? script), "hook", "fold"];
  try {
    const where = { hook_event_name: "Fold", session_id: await $.session.id(), cwd: await $.session.root() };
    const agent = { agent_id: id, is_denied: state.isDenied, is_warm_stopped: state.isWarmStopped, ...facts(agentIn(state, id)) };
    await passGate();
    const done = await $.process.run(command, { stdin: JSON.stringify({ ...where, ...about, ...agent, ...question }), timeoutMs });
    if (done.exitCode) throw new Error(`exit code ${done.exitCode}: ${done.stderr}`);
    return { ...JSON.parse(done.stdout || "{}") };
  } catch (error) {
    if (question.ask !== "report") await report($, id, "error", error);
    return {};
  }
}

/** @type {($: Engine, id: string, problem: string, detail?: unknown) => Promise<void>} Logs it, and may tell the user. */
async function report($, id, problem, detail) {
  const { text } = await ask($, id, { ask: "report", why: problem, words: String(detail ?? "") });
  if (text) $.ui.log(text);
}

/** @type {($: Engine) => Promise<string>} Changes when any file that the plan depends on does. */
async function stamp($) {
  const found = await Promise.all((mainPlan().watch ?? []).map((path) => $.fs.stat(path).catch(() => ({}))));
  return found.map((file) => `${file.mtimeMs} ${file.size}`).join();
}

/** @type {($: Engine, id: string) => Promise<void>} If there is no answer, the plan before stays. */
async function replan($, id) {
  await passGate();
  const { window, breakdown = {} } = (id === MAIN && (await $.session.usage({ breakdown: "summary" }).catch(() => {}))?.context) || {};
  if (window) {
    const { autoCompactThreshold: ceiling, isAutoCompactEnabled, model: host_model } = breakdown;
    Object.assign(about, { window, ceiling, host_model, never_compacts: isAutoCompactEnabled === false });
  }
  about.version ??= (await $.session.version()).version;
  /** @type {import("./protocol.js").Plan} */
  const answer = await ask($, id, { ask: "plan" });
  await send($, id, { type: "planned", plan: answer.watch ? answer : { ...agentIn(state, id).plan, tokens: 0 } });
  if (id !== MAIN) return;
  Object.assign(session, { program: answer.program, stamp: answer.watch && (await stamp($)) });
  const host = { ceiling: about.ceiling, model: about.host_model, label: breakdown.modelLabel };
  Object.assign(drawn, { program: answer.draws ? answer.program : undefined, host });
  session.briefSkills = answer.brief_skills ?? session.briefSkills;
  // Tools cannot move once a request has been made, since that would break its cache.
  if (!agentIn(state, MAIN).model && String(session.deferred) !== String(answer.deferred)) {
    session.deferred = answer.deferred;
    $.ui.invalidate("tool.describe");
  }
  await offer($);
}

/** @type {($: Engine) => Promise<void>} A tool that is added once a context is cached would break that cache. */
async function offer($) {
  if (!session.hasStarted) return; // Claude Code takes no tool before that
  if (mainPlan().tool && !agentIn(state, MAIN).model) session.tool ??= (await $.tool.register(mainPlan().tool).catch(() => {}))?.tool;
  if (drawn.program) $.ui.invalidate("ui.render");
}

/** Whatever starts a process or reads the variables waits here while they are lowered. */
async function passGate() {
  while (gate.closed) await gate.closed;
}

/**
 * Makes Claude Code compact before the agent's next request. The user's own values go into a variable too, so that a
 * reloaded mod, or that of a client which was started meanwhile, can put them back.
 * @type {($: Engine, id: string, window: number, percent?: number) => Promise<void>}
 */
async function lower($, id, window, percent) {
  gate.closed = new Promise((resolve) => (gate.open = resolve));
  const lowering = gate.queue.then(async () => {
    const starting = gate.startedAt + SPAWN_MS - Date.now();
    if (starting > 0) await $.clock.sleep(starting);
    const own = [await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"), await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")];
    const refusal =
      (await $.env.set("ZENIFY_OWN_COMPACTION", JSON.stringify(own)))?.deny ??
      (await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", String(window)))?.deny ??
      (percent && (await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", String(percent)))?.deny);
    if (refusal) throw new Error(refusal);
  });
  const [closed] = [gate.closed, (gate.queue = lowering.catch(() => {}))];
  $.clock.after(ARMED_MS, () => gate.closed === closed && send($, id, { type: "lapsed" }));
  await lowering.catch((error) => send($, id, { type: "denied", detail: error.message }));
}

/** @type {($: Engine) => Promise<void>} */
async function restore($) {
  const { open } = gate;
  gate.queue = gate.queue.then(async () => {
    const own = await $.env.get("ZENIFY_OWN_COMPACTION");
    if (!own) return;
    const [window, percent] = JSON.parse(own);
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", percent ?? undefined).catch(() => {});
    await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window ?? undefined).catch(() => {});
    await $.env.set("ZENIFY_OWN_COMPACTION", undefined);
  }).catch(() => {});
  await gate.queue;
  if (gate.open === open) gate.closed = undefined;
  open?.();
}

/** @type {($: Engine, id: string, data: {purpose: string, usage?: object, notes?: string}) => Promise<void>} */
async function appendRow($, id, data) {
  const { model = about.host_model, cache } = agentIn(state, id);
  const row = { version: 2, model, ttl: cache.isLong ? "1h" : "5m", ...data };
  // Claude Code accepts a row's name only if the call spells it out.
  await $.session
    .append({ agentId: id || undefined, message: { type: "system", name: "zenify.usage", content: [], data: row } })
    .catch(() => {});
}

const isCounted = (/** @type {object | undefined} */ usage) => Object.values(usage ?? {}).some(Boolean);

/**
 * In the background they are asked for from a timer, so that Esc does not end the request. Inside a compaction they are
 * awaited, which takes none of the hook's own time.
 * @type {($: Engine, id: string, focus: string | undefined, isAwaited: boolean) => Promise<void>}
 */
async function askForNotes($, id, focus, isAwaited) {
  const stop = new AbortController();
  const request = async () => {
    /** @type {import("./protocol.js").NotesRequest} */
    const { prompt, ending = "", max_tokens: maxTokens } = await ask($, id, { ask: "notes", focus });
    const [asked, sentAt] = [{ from: { agentId: id || undefined }, prompt, maxTokens, timeoutMs: NOTES_TIMEOUT_MS }, Date.now()];
    const reply = await $.model.complete(asked, { signal: stop.signal }).catch((/** @type {Error} */ error) => ({ reason: error.message }));
    const lines = (reply.text ?? "").trim().split("\n");
    const text = lines.pop().replace(/[*_`.]/g, "").trim() === ending ? lines.join("\n").trim() : "";
    const notes = stop.signal.aborted ? undefined : text;
    if (notes || isCounted(reply.usage)) await appendRow($, id, { purpose: "notes", usage: reply.usage, notes });
    const isInterrupted = reply.reason === "aborted" && Date.now() - sentAt < NOTES_TIMEOUT_MS;
    const detail = reply.error ?? reply.reason ?? `the reply did not end in ${ending}`;
    if (!stop.signal.aborted) await send($, id, { type: "noted", text, isInterrupted, detail, sentAt, usage: reply.usage });
  };
  pendingOf(id).notes = stop;
  if (isAwaited) await request();
  else $.clock.after(1, request);
}

/** @type {($: Engine, id: string, prompt: string) => Promise<void>} */
async function renew($, id, prompt) {
  const [asked, sentAt] = [{ from: { agentId: id || undefined }, prompt, maxTokens: 1, timeoutMs: NOTES_WAIT_MS }, Date.now()];
  const { usage } = await $.model.complete(asked).catch(() => ({}));
  if (!isCounted(usage)) return; // with no answer, only this wait's renewals end
  about.renewals = (about.renewals ?? 0) + 1;
  await appendRow($, id, { purpose: "warm", usage });
  await send($, id, { type: "renewed", usage, sentAt });
}

/** @type {($: Engine, id: string) => Promise<void>} */
async function wake($, id) {
  const isUsersTurn = (await $.session.info().catch(() => {}))?.state?.status === "waiting";
  await send($, id, { type: "timer", isWaiting: !isUsersTurn && (agentIn(state, id).inTurn || session.hasTasks) });
}

/** @type {($: Engine) => Promise<void>} Between turns. `$.session.compact()` would pass over this mod's own hook. */
async function compactNow($) {
  await $.command.run({ command: "compact" }).catch((/** @type {Error} */ error) => $.ui.log(`znf: ${error.message}`));
  await send($, MAIN, { type: "called" });
}

/** @type {($: Engine, id: string, calls?: any[], moment?: object) => Promise<void>} Before the agent's next request. */
async function atGap($, id, calls = [], moment = {}) {
  const results = calls.map((call) => ({ input: JSON.stringify(call.tool_input), tokens: tokensOf(call.tool_response) }));
  await send($, id, { type: "worked", results });
  for (const call of calls) gate.undecided.delete(call.tool_use_id);
  while (gate.closed) await gate.closed;
  await send($, id, { type: "gap", mayLeak: gate.undecided.size > 0, ...moment });
}

/** @type {AsyncHook} */
async function compact($, e, next) {
  const [id, { trigger, instructions: focus }] = [e.agentId ?? MAIN, e];
  const unsent = e.messages.slice(e.messages.findLastIndex((/** @type {Row} */ row) => row.role === "assistant") + 1);
  const size = tokensOf(unsent.flatMap((/** @type {Row} */ row) => row.toolResults ?? [row]));
  const who = verdict(state, id, { trigger, unsent: size, now: Date.now() });
  if (who === "skip") return { skip: "zenify has nothing to fold now" };
  if (trigger === "precompute") return next(e);
  pendingOf(id).fold = undefined;
  let outcome = "failed";
  try {
    await send($, id, { type: "compacting", trigger, unsent: size, focus: who === "ours" ? focus : undefined });
    const began = Date.now();
    const fold = who === "ours" ? await decide($, id, e, next) : {};
    if (next.signal?.aborted) return { skip: "interrupted" };
    pendingOf(id).line = fold.record ? undefined : fold.line;
    const summarise = () => next({ ...e, instructions: agentIn(state, id).granting?.focus ?? focus });
    const done = fold.skip ? { skip: fold.skip } : await (fold.record ? replace($, e, next, fold, began, summarise) : summarise());
    outcome = !done.skip ? "restarted" : fold.skip || who === "host" ? "skipped" : "blocked";
    return done;
  } finally {
    if (outcome === "failed" && next.signal?.aborted) outcome = "interrupted";
    await send($, id, { type: "compacted", outcome, seen: pendingOf(id).fold?.seen });
  }
}

/** @type {($: Engine, id: string, e: any, next: Next) => Promise<Fold>} Gets the notes, and then Python's answer. */
async function decide($, id, e, next) {
  const deadline = Date.now() + Math.min(NOTES_WAIT_MS, (next.budget?.remainingMs ?? Infinity) - SPARE_MS);
  const notice = $.clock.after(SPARE_MS, () => $.ui.log("znf fold: waiting for the agent's notes"));
  while (agentIn(state, id).notes.phase === "asking" && Date.now() < deadline && !next.signal?.aborted) {
    await $.clock.sleep(POLL_MS).catch(() => {});
  }
  if (!next.signal?.aborted) await send($, id, { type: "waited" });
  notice.cancel();
  const [{ why, notes, granting }, { trigger, messages }] = [agentIn(state, id), e];
  if (why === "withdrawn") return { skip: "the fold was taken back" };
  if (next.signal?.aborted || (notes.phase === "asking" && why !== "undo")) return { skip: "the notes are on their way" };
  /** @type {Fold} */
  const fold = await ask($, id, { ask: "fold", why, trigger, focus: granting?.focus, notes: notes.text, notes_at: notes.at, messages });
  return why === "undo" && !fold.record ? { skip: "the undo failed, and `zenify doctor` shows why", ...fold } : fold;
}

/**
 * The host's own compaction runs over a few short rows, so that it restores skills and listings in its own words.
 * @type {($: Engine, e: any, next: Next, fold: Fold, began: number, summarise: () => any) => Promise<any>}
 */
async function replace($, e, next, fold, began, summarise) {
  const [id, own] = [e.agentId ?? MAIN, pendingOf(e.agentId ?? MAIN)];
  /** @type {(listed: Row[] | undefined, known: Row[]) => Row[]} The host honours a handle only on its unchanged row. */
  const rows = (listed = [], known) => listed.map((row) => known.findLast(({ handle }) => handle && handle === row.handle) ?? row);
  Object.assign(own, { fold: { ...fold, mark: { ...fold.mark, id: String(began) } }, announced: [] });
  let done;
  try {
    own.isRestoring = true;
    done = await next({ ...e, instructions: fold.instructions, messages: rows(fold.restore, e.messages) });
    own.isRestoring = false;
  } catch (error) {
    Object.assign(own, { fold: undefined, isRestoring: false });
    if (next.signal?.aborted) throw error;
    await report($, id, "error", error);
    return agentIn(state, id).why === "undo" ? { skip: "the undo failed, and `zenify doctor` shows why" } : summarise();
  }
  if (done.skip) {
    own.fold = undefined;
    return done;
  }
  if (isCounted(done.usage)) await appendRow($, id, { purpose: "restore", usage: done.usage });
  const kept = rows(fold.keep, [...e.messages, ...done.messages]);
  if (agentIn(state, id).why === "undo") {
    await $.clock.sleep(POLL_MS).catch(() => {}); // or Claude Code may drop the usage row with the old conversation
    return { ...done, messages: kept };
  }
  own.landing = { opening: done.messages[0].text.slice(0, 40), began };
  return { ...done, messages: [done.messages[0], ...kept] };
}

/** @type {AsyncHook} The record takes the summary's place, before Claude Code's own closing words. Then it is announced. */
async function land($, e, next) {
  const { fold, landing, line } = pendingOf(e.agentId ?? MAIN);
  if (line && e.message.type === "user") {
    pendingOf(e.agentId ?? MAIN).line = undefined;
    return next(e).finally(() => $.ui.log(line));
  }
  const summary = e.message.content.map((/** @type {{text?: string}} */ block) => block.text ?? "").join("");
  if (!fold || !landing || !summary.startsWith(landing.opening)) return next(e);
  pendingOf(e.agentId ?? MAIN).landing = undefined;
  const closing = CLOSINGS.map((words) => summary.lastIndexOf(words)).find((place) => place >= 0); // a reply may quote them
  const text = `${fold.record}${closing === undefined ? "" : summary.slice(closing)}\n\n${fold.restated}`.trim();
  const stored = await next({ ...e, message: { ...e.message, content: [{ type: "text", text }] } });
  if (fold.line) $.ui.log(fold.line.replace("{seconds}", ((Date.now() - landing.began) / 1000).toFixed(1)));
  return stored;
}

/** @type {($: Engine, id: string) => Promise<void>} Should the host not do as it was measured to, nothing is lost. */
async function rescue($, id) {
  const { fold, landing, withheld } = pendingOf(id);
  const text = [withheld, landing && fold?.record].filter(Boolean).join("\n\n");
  if (!text) return;
  Object.assign(pendingOf(id), { landing: undefined, withheld: undefined });
  await $.session.append({ agentId: id || undefined, message: { type: "user", content: [{ type: "text", text }] } });
  if (landing) await report($, id, "error", "Claude Code stored a fold's summary without asking the mod");
}

/** @type {(result: any) => boolean} */
const goesOn = (result) => !result?.block && !result?.preventContinuation;

/** @param {On} on */
export function register(on) {
  on("session.start", async ($, e, next) => {
    const argumentHint = "[why | cost | show | fold | hold | undo | budget 300k | on | off]";
    const description = "zenify: this session's budget and folds";
    await $.command.register({ name: "znf", description, argumentHint, immediate: true }).catch(() => {});
    await (session.starting ??= restore($).then(() => replan($, MAIN)));
    session.hasStarted = true;
    await offer($);
    return next(e);
  });

  // zenify's own hooks learn from `znf` what the mod does, with no stored state.
  on("classic.SessionStart", async ($, e, next) => {
    if (e.source === "compact") return next({ ...e, znf: pendingOf(e.agent_id ?? MAIN).fold?.mark });
    session.starting = (session.starting ?? restore($)).then(() => {
      const { session_id, transcript_path, context_tokens: tokens, prompt_cache_likely_expired: isCold } = e;
      Object.assign(about, { session_id, transcript_path, gets_events: true, choice: undefined, renewals: 0 });
      pendingOf(MAIN).fold = undefined;
      return send($, MAIN, { type: "began", tokens, isCold });
    });
    await session.starting;
    const { acts, cold_at = Infinity, takes_notes, has_notes } = mainPlan();
    return next(acts ? { ...e, znf: { acts, folds_cold: e.context_tokens >= cold_at && (has_notes || !takes_notes) } } : e);
  });

  on("classic.PreCompact", ($, e, next) => next({ ...e, znf: pendingOf(e.agent_id ?? MAIN).fold?.mark }));

  on("classic.PostCompact", ($, e, next) =>
    next({ ...e, compact_summary: pendingOf(e.agent_id ?? MAIN).fold?.record ?? e.compact_summary }));

  on("classic.UserPromptSubmit", async ($, e, next) => {
    const [result, hadEvents] = [await next(e), about.gets_events];
    about.gets_events = true;
    session.offersClear ||= /^\/(zenify:)?znf-handoff\b/.test(e.prompt);
    if (!hadEvents || session.stamp !== (await stamp($))) await replan($, MAIN);
    const isSwitched = Boolean(session.model) && session.model !== (await $.session.model());
    if (goesOn(result) && !agentIn(state, MAIN).inTurn) await atGap($, MAIN, [], { isBreak: true, isSwitched });
    return result;
  });

  on("prompt.attachment", { type: "hook_additional_context" }, (_, e, next) => {
    session.offersClear ||= /znf meter:.*\/clear/s.test(e.text);
    return next(e);
  });

  on("classic.PostToolBatch", async ($, e, next) => {
    const result = await next(e);
    const isBreak = e.tool_calls.some((/** @type {any} */ call) =>
      COMMIT.test(call.tool_input?.command) && !/^(?:Error: )?Exit code|denied|doesn't want/.test(String(call.tool_response).slice(0, 200)));
    if (goesOn(result)) await atGap($, e.agent_id ?? MAIN, e.tool_calls, { isBreak });
    return result;
  });

  on("classic.Stop", async ($, e, next) => {
    const result = await next(e);
    /** @type {{id: string, type: string}[]} A command that has outlived a later turn is likely a server. */
    const tasks = e.background_tasks ?? [];
    session.hasTasks = tasks.some((task) => /agent|workflow/.test(task.type) || !session.tasks?.includes(task.id));
    session.tasks = tasks.map((task) => task.id);
    if (result?.block) await atGap($, MAIN);
    return result;
  });

  on("tool.check", { tool: ["Bash", "PowerShell"] }, async (_, e, next) => {
    const result = await next(e);
    await passGate();
    if (result?.decision === "ask") gate.undecided.add(e.tool_use_id);
    if (Object.keys(state.agents).length > 1) gate.startedAt = Date.now(); // an agent's own commands end before its gap
    return result;
  });

  on("turn.step", async function* ($, e, next) {
    const id = e.agentId ?? MAIN;
    await send($, id, { type: "sent" });
    await rescue($, id);
    if (id === MAIN && mainPlan().acts) session.model = await $.session.model();
    const response = yield* next(e);
    const { usage, serverToolUses, stopReason, toolUses } = response;
    const ttl = id === MAIN && (mainPlan().acts || mainPlan().renewal) ? (await $.session.usage()).promptCache?.ttl : undefined;
    const isLong = ttl ? ttl === "1h" : usage?.ephemeral_1h_input_tokens > 0 || undefined;
    await send($, id, { type: "answered", usage, isSummed: serverToolUses?.length > 0, isLong });
    if (stopReason === "max_tokens" && !toolUses.length) await atGap($, id);
    return response;
  });

  on("turn.complete", async ($, e, next) => {
    await send($, e.agentId ?? MAIN, { type: "ended" });
    if (Object.keys(state.agents).length < 2 && !agentIn(state, MAIN).inTurn) gate.undecided.clear();
    if (e.agentId) delete pending[e.agentId];
    else if (session.offersClear) {
      session.offersClear = false;
      $.clock.after(1, () => $.prompt.suggest({ text: "/clear" }).catch(() => {}));
    }
    return next(e);
  });

  // The transcript shows a rewind only once a row has followed it. An older host refuses a mod that names this event.
  on("session.*", async ($, e, next) => {
    if (next.event !== "session.load") return next(e);
    const result = await next(e);
    if (!e.id || !e.messages || result.skip) return result;
    await send($, MAIN, { type: "rewound", tokens: (await $.session.usage()).context.tokens ?? 0 });
    await appendRow($, MAIN, { purpose: "rewind" });
    return result;
  });

  on("session.end", async ($, e, next) => {
    await Promise.all(Object.keys(state.agents).map((id) => send($, id, { type: "closed" })));
    if (e.reason === "unload" && mainPlan().acts) await ask($, MAIN, { ask: "unloaded" });
    return next(e);
  });

  on("session.compact", compact);
  on("session.append", { door: "compaction" }, land);

  // A fold restates these at once, and the host's own copies come a request later.
  on("prompt.attachment", { type: RESTATED }, async (_, e, next) => {
    const [result, { fold, announced }] = [await next(e), pendingOf(e.agentId ?? MAIN)];
    const isCopy = result.text && !announced?.includes(e.type) && fold?.restated?.includes(result.text);
    if (!isCopy && e.type !== "nested_memory") announced?.push(e.type); // after a change, the old text is news again
    return isCopy ? { text: null } : result;
  });

  // The restoring request, which the host makes as an agent that it does not list, has no use for CLAUDE.md.
  on("prompt.attachment", { type: "instructions" }, async ($, e, next) => {
    const result = await next(e);
    if (!e.agentId || e.agentId in state.agents || !Object.values(pending).some((own) => own.isRestoring)) return result;
    if ((await $.agent.list()).some((/** @type {{id: string}} */ agent) => agent.id === e.agentId)) return result;
    pendingOf(e.agentId).withheld = result.text;
    return { text: null };
  });

  on("tool.describe", async (_, e, next) => {
    const described = await next(e);
    return session.deferred?.includes(e.tool) ? { ...described, isDeferred: true } : described;
  });

  on("prompt.attachment", { type: "skill_listing" }, async (_, e, next) => {
    const result = await next(e);
    if (!result.text || !session.briefSkills?.length) return result;
    const isBrief = (/** @type {string} */ entry) => session.briefSkills?.some((name) => entry.startsWith(`- ${name}: `));
    const cut = (/** @type {string} */ entry) => (isBrief(entry) && entry.match(FIRST_SENTENCE)?.[0]) || entry;
    return { text: result.text.split(/\n(?=- )/).map(cut).join("\n") };
  });

  // Claude Code makes its first list of deferred tools before it asks about them, and would name them a request late.
  on("prompt.attachment", { type: "deferred_tools_delta" }, async ($, e, next) => {
    const result = await next(e);
    if (!result.text || e.agentId || agentIn(state, MAIN).model || !session.deferred) return result;
    const names = (await $.tool.list()).map((/** @type {{name: string}} */ tool) => tool.name);
    return { text: [result.text, ...session.deferred.filter((name) => names.includes(name) && !result.text.includes(name))].join("\n") };
  });

  on("tool.call", { tool: ["mcp__zenify__recall", "mcp__zenify-fold__recall"] }, async ($, e, next) => {
    if (e.tool !== session.tool) return next(e);
    const { text } = await ask($, MAIN, { ask: "recall", words: e.query, page: e.page }, COMMAND_TIMEOUT_MS);
    return { result: text ?? "znf recall: the search failed. `zenify doctor` shows why." };
  });

  on("command.run", { command: "znf" }, async ($, e, next) => {
    await session.starting;
    if (mainPlan().yields) return next(e);
    const limits = (await $.session.usage().catch(() => {}))?.rateLimits;
    /** @type {import("./protocol.js").Said} */
    const said = await ask($, MAIN, { ask: "command", words: e.args, limits, columns: drawn.columns }, COMMAND_TIMEOUT_MS);
    if ("choice" in said) about.choice = said.choice;
    if (said.replan) await replan($, MAIN);
    if (said.why || said.replan) await send($, MAIN, { type: said.why ? "wished" : "reconsidered", why: said.why, focus: said.focus });
    const text = said.text ?? "zenify did not answer. `zenify doctor` shows why.";
    if (!agentIn(state, MAIN).inTurn) return { text, isTextDisplayOnly: true };
    for (const line of text.split("\n")) if (!line.startsWith("```")) $.ui.log(line); // its own text would wait for the turn's end
    return {};
  });

  registerStatusline(on);
}
