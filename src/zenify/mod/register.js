// zenify's mod: a relay between Claude Code and `zenify hook fold`, which makes every decision. The relay compares an
// agent's size with the numbers in its plan, so an ordinary request starts no process.
// Claude Code runs it in its own process, where only `$` reaches the outside.

/** @type {string[] | null} An installer writes the command here. The plugin's copy finds its own. */
const COMMAND = null;
const PROTOCOL = 3;
const TIMEOUT_MS = 10_000;
const NOTES_WAIT_MS = 30_000;
const NOTES_TIMEOUT_MS = 120_000;
const BEFORE_EXPIRY_MS = 30_000;
const JUST_ARMED_MS = 5000;
const REDRAW_MS = 2000;
const LIFE_MS = { "5m": 300_000, "1h": 3_600_000 };
const AFTER_SUMMARY = /\n+(?:If you need specific details from before compaction|Continue the conversation from where)/;
const UNDO_ROW = /^znf undo: /;

/** @typedef {any} Engine `$`, whose types Claude Code writes for each of its versions. */
/** @typedef {Record<string, any>} Answer From `zenify hook fold`; `fold/` describes each. */
/** @typedef {{role?: string, handle?: string, toolResults?: {text: string}[]}} Row */
/** @typedef {($: Engine, e: any, next: (e: any) => any) => any} Hook */
/** @typedef {((e: any) => any) & {signal?: AbortSignal}} Next */
/** @typedef {($: Engine, e: any, next: Next) => Promise<any>} AsyncHook */
/** @typedef {{at: number, asked: Promise<void>, stop: AbortController, isSettled?: boolean, text?: string}} Notes */
/**
 * @typedef {object} Loop One agent's conversation.
 * @property {number} tokens Its size at the last response.
 * @property {number} [input] That size without the response itself.
 * @property {number} least It is not folded again below this size.
 * @property {Answer} [plan]
 * @property {Notes} [notes]
 * @property {string} [why] Why it is to be compacted at its next gap, other than for its size.
 * @property {string} [model]
 * @property {string} [plannedFor] The model that its plan was made for.
 * @property {number} [first] The size of its first request.
 * @property {number} [restored] The tokens that Claude Code restored at its last fold.
 * @property {boolean} [cachesForAnHour]
 * @property {boolean} [isFresh] It has had no response since it was compacted.
 * @property {boolean} [hasFailed] Its last request got no response.
 * @property {string} [record] What takes the place of the summary, while it is being folded.
 * @property {object} [mark] What zenify's hooks are told of its latest compaction, if that was the mod's.
 * @property {{opening: string, record: string, line: string, began: number}} [landing]
 */

/** @type {Map<string | undefined, Loop>} By the agent's id; the main agent has none. */
const loops = new Map();
/** @type {Set<string | undefined>} The agents that Claude Code has been made to compact. */
const armed = new Set();
/** @type {Record<string, any>} */
const session = { armedAt: 0, warmUntil: 0 };

/** @type {(id?: string) => Loop} */
function loopOf(id) {
  if (!loops.has(id)) loops.set(id, { tokens: 0, least: 0 });
  return /** @type {Loop} */ (loops.get(id));
}

/** @type {($: Engine) => Promise<string[]>} What starts zenify. Its first answer names a quicker way. */
async function program($) {
  const root = $.plugin.root;
  const script = /^[a-z]:|^\\\\/i.test(root)
    ? ["powershell", "-NoProfile", "-File", `${root}/bin/zenify.ps1`]
    : ["/bin/sh", `${root}/bin/zenify`];
  return COMMAND?.slice(0, -2) ?? session.program ?? script;
}

/** @type {($: Engine, question: object, timeoutMs?: number) => Promise<Answer>} Empty on a failure, which is logged. */
async function ask($, question, timeoutMs = TIMEOUT_MS) {
  const command = [...(await program($)), "hook", "fold"];
  try {
    const identity = { session_id: await $.session.id(), ...session.identity, cwd: await $.session.root() };
    const about = { protocol: PROTOCOL, in_plugin: !COMMAND, gets_events: session.getsEvents, choice: session.choice };
    const host = { ...session.host, version: (await $.session.version()).version };
    const stdin = JSON.stringify({ hook_event_name: "Fold", ...identity, ...about, host, ...question });
    const done = await $.process.run(command, { stdin, timeoutMs, ...(armed.size && { env: session.ownValues }) });
    if (done.exitCode) throw new Error(`exit code ${done.exitCode}: ${done.stderr}`);
    return { ...JSON.parse(done.stdout || "{}") };
  } catch (error) {
    const stdin = JSON.stringify({ hook_event_name: "Fold", ask: "failed", error: String(error) });
    await $.process.run(command, { stdin, timeoutMs: TIMEOUT_MS }).catch(() => {});
    return {};
  }
}

/** @type {(id?: string) => object} */
function facts(id) {
  const { tokens, first, model, restored, cachesForAnHour } = loopOf(id);
  return { agent_id: id, tokens, first, model, restored, hour: cachesForAnHour };
}

/** @type {($: Engine) => Promise<string>} Changes when any file that the plan depends on does. */
async function stamp($) {
  const paths = /** @type {string[]} */ (loopOf().plan?.watch ?? []);
  const found = await Promise.all(paths.map((path) => $.fs.stat(path).catch(() => ({}))));
  return found.map((file) => `${file.mtimeMs} ${file.size}`).join();
}

/** @type {($: Engine, id?: string, more?: object) => Promise<Answer>} */
async function replan($, id, more) {
  const loop = loopOf(id);
  if (!id && !armed.size) {
    const { window, breakdown = {} } = (await $.session.usage({ breakdown: "summary" }).catch(() => {}))?.context ?? {};
    const { autoCompactThreshold: ceiling, isAutoCompactEnabled: enabled, modelLabel: label, model } = breakdown;
    session.host = { window, ceiling, enabled, label, model };
  }
  const [earlier, answer] = [loop.plan, await ask($, { ask: "plan", ...facts(id), ...more })];
  const plan = answer.watch ? answer : (earlier ?? {});
  Object.assign(loop, { plan, plannedFor: loop.model });
  if (plan.line && plan.line !== earlier?.line) $.ui.log(plan.line);
  if (id) return plan;
  for (const [other, subagent] of loops) if (other) subagent.plan = undefined;
  // With no answer there is no stamp, so the next prompt asks again.
  Object.assign(session, { program: answer.program, stamp: answer.watch && (await stamp($)) });
  if (session.hasStarted) await offer($);
  return plan;
}

/** @type {($: Engine) => Promise<void>} Claude Code takes no tool before `session.start`. */
async function offer($) {
  const { tool } = loopOf().plan ?? {};
  if (tool) session.tool ??= (await $.tool.register(tool).catch(() => {}))?.tool;
  redraw($);
}

/** @type {($: Engine, id?: string) => Promise<void>} Makes Claude Code compact before the agent's next request. */
async function arm($, id) {
  const isFirst = !armed.size;
  armed.add(id);
  if (!isFirst) return;
  session.switching = Promise.resolve(session.switching).then(async () => {
    session.own = [
      await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"),
      await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"),
    ];
    const [window = "", percent = ""] = session.own;
    session.ownValues = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: window, CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: percent };
    await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "100000");
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "1");
  });
  await session.switching;
}

/** @type {($: Engine, id?: string) => Promise<boolean>} Puts the user's own values back; says if it was armed. */
async function disarm($, id) {
  if (!armed.delete(id)) return false;
  session.armedAt = Date.now();
  if (armed.size) return true;
  session.switching = session.switching.then(async () => {
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", session.own[1]);
    await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", session.own[0]);
  });
  await session.switching;
  return true;
}

/** @type {(loop: Loop, limit: string) => boolean} */
const isPast = (loop, limit) => loop.tokens >= Math.max(loop.plan?.[limit] ?? Infinity, loop.least);

/** @type {($: Engine, id: string | undefined, purpose: string, usage?: object) => Promise<void>} No reply has it. */
async function recordUsage($, id, purpose, usage) {
  const { model = session.host?.model, cachesForAnHour } = loopOf(id);
  if (!Object.values(usage ?? {}).some(Boolean)) return;
  const data = { version: 1, purpose, model, ttl: cachesForAnHour ? "1h" : "5m", usage };
  // Claude Code accepts a row's name only if the call spells it out.
  await $.session
    .append({ agentId: id, message: { type: "system", name: "zenify.usage", content: [], data } })
    .catch(() => {});
}

/** @type {($: Engine, id?: string) => void} It runs in the background, and from a timer, so Esc does not end it. */
function askForNotes($, id) {
  const loop = loopOf(id);
  if (loop.notes || !loop.plan?.notes) return;
  const request = { ...loop.plan.notes, from: { agentId: id }, timeoutMs: NOTES_TIMEOUT_MS };
  const asked = new Promise((resolve) => $.clock.after(1, resolve)).then(async () => {
    const reply = await $.model.complete(request, { signal: notes.stop.signal }).catch(() => ({}));
    await recordUsage($, id, "notes", reply.usage);
    Object.assign(notes, { isSettled: true, text: reply.text });
  });
  /** @type {Notes} */
  const notes = (loop.notes = { at: Date.now(), asked, stop: new AbortController() });
}

/** @type {(loop: Loop) => void} Also ends a request that is still running, for which `claude -p` would wait. */
function dropNotes(loop) {
  loop.notes?.stop.abort();
  loop.notes = undefined;
}

/** @type {($: Engine, id?: string) => Promise<void>} Between a round and the next request. */
async function atGap($, id) {
  const loop = loopOf(id);
  if (isPast(loop, "notes_at")) askForNotes($, id);
  const isReady = !loop.notes || loop.notes.isSettled || isPast(loop, "wait_at");
  if (loop.why || (isPast(loop, "fold_at") && isReady)) await arm($, id);
}

/** @type {($: Engine) => void} Between turns. `$.session.compact()` would pass over this mod's own hook. */
function compactNow($) {
  $.clock.after(1, async () => {
    const report = (/** @type {Error} */ error) => $.ui.log(`znf: ${error.message}`);
    await $.command.run({ command: "compact" }).catch(report);
    loopOf().why = undefined;
  });
}

/** @type {($: Engine, id: string | undefined, response: any) => Promise<void>} */
async function afterResponse($, id, { usage, toolUses, stopReason }) {
  const loop = loopOf(id);
  loop.hasFailed = !usage;
  if (!usage) return;
  const input = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  const cache = id ? undefined : (await $.session.usage()).promptCache;
  loop.cachesForAnHour = cache ? cache.ttl === "1h" : loop.cachesForAnHour || usage.ephemeral_1h_input_tokens > 0;
  Object.assign(loop, { input, tokens: input + usage.output_tokens, model: usage.model, first: loop.first ?? input });
  if (loop.isFresh) Object.assign(loop, { isFresh: false, least: input + (loop.plan?.room ?? 0) });
  const main = loopOf().plan;
  const needsPlan = (!loop.plan || loop.plannedFor !== loop.model) && loop.tokens >= (id ? main?.plan_at : 0);
  if (main?.acts && session.getsEvents && needsPlan) await replan($, id);
  if (!isPast(loop, "notes_at")) dropNotes(loop); // they were for a break that is over, or another budget
  else if (toolUses.length || (!id && session.isInteractive)) askForNotes($, id);
  if (!id) watchCache($, cache);
  if (stopReason === "max_tokens" && !toolUses.length) await atGap($, id);
}

/** @type {($: Engine, cache: any) => void} Asks for notes just before the cache expires, while they are cheap. */
function watchCache($, cache) {
  session.timer?.cancel();
  Object.assign(session, { warmUntil: cache?.expiresAt ?? 0, isCold: false });
  if (!cache?.isWarm || !session.isInteractive || !isPast(loopOf(), "cold_at")) return;
  session.timer = $.clock.after(Math.max(cache.expiresAt - Date.now() - BEFORE_EXPIRY_MS, 1), async () => {
    const loop = loopOf();
    if (session.isWorking || loop.notes || Date.now() > cache.expiresAt || !isPast(loop, "cold_at")) return;
    askForNotes($);
    const { notes } = loopOf();
    await notes?.asked;
    if (!notes?.text) return;
    // That request has renewed the cache, though Claude Code does not count it.
    session.warmUntil = Math.max(session.warmUntil, notes.at + LIFE_MS[loop.cachesForAnHour ? "1h" : "5m"]);
    await ask($, { ask: "renewed", until: session.warmUntil });
  });
}

/** @type {($: Engine) => Promise<void>} `/rewind` fires no event, but changes which response is the last. */
async function noticeRewind($) {
  const [loop, { tokens = 0 }] = [loopOf(), (await $.session.usage()).context];
  if (!loop.input || loop.input === tokens) return;
  dropNotes(loop);
  Object.assign(loop, { input: tokens, tokens, least: 0 });
}

/** @type {($: Engine, id?: string) => Promise<void>} If Claude Code declined to compact, `/znf` still gets its wish. */
async function standDown($, id) {
  if ((await disarm($, id)) && loopOf(id).why === "cold") loopOf(id).why = undefined;
}

/** @type {(loop: Loop, rows: Row[]) => boolean} Whether Claude Code asks only because another agent is due. */
function isBystander(loop, rows) {
  const lastReply = rows.findLastIndex((row) => row.role === "assistant");
  const unsent = rows.slice(lastReply + 1).flatMap((row) => row.toolResults ?? []);
  const tokens = loop.tokens + unsent.reduce((sum, result) => sum + result.text.length, 0) / 2;
  const isOthersTurn = armed.size > 0 || Date.now() - session.armedAt < JUST_ARMED_MS;
  const limit = loop.plan?.skip_below ?? loopOf().plan?.subagents_skip_below;
  return isOthersTurn && !loop.hasFailed && tokens < limit;
}

/** @type {AsyncHook} */
async function compact($, e, next) {
  const { agentId: id, trigger, instructions, messages } = e;
  const [began, loop, isDue] = [Date.now(), loopOf(id), await disarm($, id)];
  loop.mark = undefined;
  const why = loop.why ?? (isDue ? "budget" : trigger);
  if (trigger === "auto" && !isDue && isBystander(loop, messages)) return { skip: "another agent is being folded" };
  if (!loopOf().plan?.acts && !loop.why) return next(e);
  if (trigger === "precompute") return loop.plan?.is_held ? next(e) : { skip: "zenify folds instead" };
  if (!loop.plan) await replan($, id);
  if (trigger === "manual") await noticeRewind($);
  if (!instructions && why !== "cold" && why !== "undo" && (loop.why || !loop.plan?.is_held)) askForNotes($, id);
  if (loop.notes && !instructions) await Promise.race([loop.notes.asked, $.clock.sleep(NOTES_WAIT_MS).catch(() => {})]);
  if (next.signal?.aborted) return { skip: "interrupted" };
  const notes = loop.notes && { text: loop.notes.text, at: loop.notes.at };
  const answer = await ask($, { ask: "fold", ...facts(id), trigger, instructions, messages, why, notes });
  // If this compaction fails or is skipped, the next try waits until the agent has done some more work.
  Object.assign(loop, { why: undefined, least: loop.tokens + (loop.plan?.retry_after ?? 0) });
  if (answer.line && !answer.record) $.ui.log(answer.line);
  if (answer.skip) return { skip: answer.skip };
  if (why === "undo" && !answer.messages) return { skip: "the undo failed, and `zenify doctor` shows why" };
  const own = new Map(messages.map((/** @type {Row} */ row) => [row.handle, row]));
  const rows = (/** @type {Row[]} */ listed) => listed.map((row) => (row.handle ? own.get(row.handle) : row));
  Object.assign(loop, { record: answer.record, mark: answer.mark && { ...answer.mark, id: `${began}` } });
  const summarise = async (/** @type {unknown} */ error) => {
    if (next.signal?.aborted) throw error;
    Object.assign(loop, { record: undefined, mark: undefined });
    await ask($, { ask: "failed", error: String(error) });
    return next(e);
  };
  try {
    const done = answer.record
      ? await next({ ...e, instructions: answer.instructions, messages: rows(answer.restore) }).catch(summarise)
      : answer.messages ? { messages: rows(answer.messages) } : await next(e);
    if (done.skip) return done;
    Object.assign(loop, { input: 0, tokens: 0, least: 0, isFresh: true, plannedFor: undefined });
    dropNotes(loop);
    if (!id) watchCache($, undefined);
    if (!loop.record) return done;
    await recordUsage($, id, "restore", done.usage);
    loop.restored = answer.restored;
    loop.landing = { opening: done.messages[0].text.slice(0, 40), record: answer.record, line: answer.line, began };
    const returned = new Map(done.messages.map((/** @type {Row} */ row) => [row.handle, row]));
    const kept = answer.keep.map((/** @type {string} */ handle) => returned.get(handle) ?? own.get(handle));
    return { ...done, messages: [done.messages[0], ...kept] };
  } finally {
    loop.record = undefined;
  }
}

/** @type {AsyncHook} The record takes the summary's place, before Claude Code's own words. Then it is announced. */
async function land($, e, next) {
  const loop = loopOf(e.agentId);
  const summary = e.message.content.map((/** @type {{text?: string}} */ block) => block.text ?? "").join("");
  if (!loop.landing || !summary.startsWith(loop.landing.opening)) return next(e);
  const { record, line, began } = loop.landing;
  loop.landing = undefined;
  const closing = summary.search(AFTER_SUMMARY);
  const text = record + (closing < 0 ? "" : summary.slice(closing));
  const stored = await next({ ...e, message: { ...e.message, content: [{ type: "text", text }] } });
  $.ui.log(line.replace("{seconds}", ((Date.now() - began) / 1000).toFixed(1)));
  return stored;
}

/** @type {($: Engine, id?: string) => Promise<void>} If the summary's row never came by, the record follows it. */
async function rescue($, id) {
  const { landing } = loopOf(id);
  if (!landing) return;
  loopOf(id).landing = undefined;
  await $.session.append({ agentId: id, message: { type: "user", content: [{ type: "text", text: landing.record }] } });
  await ask($, { ask: "failed", error: "Claude Code stored a fold's summary without asking the mod" });
}

/** @type {($: Engine) => void} Only the plugin draws a statusline, and only for a user who has none. */
function redraw($) {
  if (!loopOf().plan?.draws || !session.isInteractive || session.drawing) return;
  session.drawing = $.clock.after(Math.max((session.drawnAt ?? 0) + REDRAW_MS - Date.now(), 1), async () => {
    Object.assign(session, { drawing: undefined, drawnAt: Date.now() });
    const usage = await $.session.usage();
    const status = { session_id: await $.session.id(), cwd: await $.session.root(), host: session.host, usage };
    const env = { COLUMNS: String(session.columns ?? "") };
    const init = { stdin: JSON.stringify(status), env, timeoutMs: TIMEOUT_MS };
    const done = await $.process.run([...(await program($)), "observe", "statusline"], init).catch(() => ({}));
    session.status = done.stdout?.trimEnd();
    $.ui.invalidate("ui.render");
    session.staleness?.cancel();
    const { isWarm, expiresAt } = usage.promptCache ?? {};
    if (isWarm) session.staleness = $.clock.after(Math.max(expiresAt - Date.now(), 1) + 1000, () => redraw($));
  });
}

/** @param {(event: string, matcherOrHook: Record<string, string> | Hook, hook?: Hook) => void} on */
export function register(on) {
  on("session.start", async ($, e, next) => {
    session.isInteractive = e.isInteractive;
    const argumentHint = "[show | fold | hold | undo | budget 300k | on | off]";
    const description = "zenify: this session's budget and folds";
    await $.command.register({ name: "znf", description, argumentHint, immediate: true }).catch(() => {});
    await (session.starting ??= replan($));
    session.hasStarted = true;
    await offer($);
    return next(e);
  });

  // zenify's own hooks learn from `znf` what the mod does, with no stored state.
  on("classic.SessionStart", async ($, e, next) => {
    if (e.source === "compact") return next({ ...e, znf: loopOf(e.agent_id).mark });
    const identity = { session_id: e.session_id, transcript_path: e.transcript_path };
    const earlier = session.starting;
    session.starting = Promise.resolve(earlier).then(() => {
      session.timer?.cancel();
      dropNotes(loopOf());
      Object.assign(session, { identity, getsEvents: true, choice: undefined, warmUntil: 0 });
      loops.set(undefined, { tokens: e.context_tokens ?? 0, least: 0 });
      return replan($, undefined, { cold: e.prompt_cache_likely_expired });
    });
    const plan = await session.starting;
    session.isCold = plan.folds_cold;
    return next(plan.acts ? { ...e, znf: { acts: true, folds_cold: plan.folds_cold } } : e);
  });
  on("classic.PreCompact", ($, e, next) => next({ ...e, znf: loopOf(e.agent_id).mark }));
  on("classic.PostCompact", ($, e, next) =>
    next({ ...e, compact_summary: loopOf(e.agent_id).record ?? e.compact_summary }));

  on("classic.UserPromptSubmit", async ($, e, next) => {
    const [result, loop, hadEvents] = [await next(e), loopOf(), session.getsEvents];
    session.getsEvents = true;
    if (!hadEvents || session.stamp !== (await stamp($))) await replan($);
    if (session.isWorking || result?.block) return result;
    await noticeRewind($);
    const isCold = session.isCold || (session.warmUntil > 0 && Date.now() > session.warmUntil);
    if (isCold && isPast(loop, "cold_at")) loop.why ??= "cold";
    if (loop.why || loop.model) await (loop.why ? arm($) : atGap($));
    return result;
  });
  on("classic.PostToolBatch", async ($, e, next) => {
    const result = await next(e);
    await atGap($, e.agent_id);
    return result;
  });
  on("classic.Stop", async ($, e, next) => {
    const result = await next(e);
    if (result?.block) await atGap($);
    return result;
  });

  on("turn.step", async function* ($, e, next) {
    await standDown($, e.agentId);
    if (!e.agentId) session.isWorking = true;
    await rescue($, e.agentId);
    const response = yield* next(e);
    await afterResponse($, e.agentId, response);
    return response;
  });
  on("turn.complete", async ($, e, next) => {
    const loop = loopOf(e.agentId);
    await standDown($, e.agentId);
    if ((e.agentId || !session.isInteractive) && !loop.notes?.isSettled) dropNotes(loop);
    if (!e.agentId) session.isWorking = false;
    if (!e.agentId && loop.why) compactNow($);
    return next(e);
  });
  on("session.end", async ($, e, next) => {
    await Promise.all([...armed].map((id) => disarm($, id)));
    if (e.reason === "unload" && loopOf().plan?.acts) await ask($, { ask: "unloaded" });
    return next(e);
  });

  on("session.compact", compact);
  on("session.append", { door: "compaction" }, land);

  on("tool.call", async ($, e, next) => {
    if (!session.tool || e.tool !== session.tool) return next(e);
    const { text } = await ask($, { ask: "recall", query: e.query, page: e.page }, 6 * TIMEOUT_MS);
    return { result: text ?? "znf recall: the search failed. `zenify doctor` shows why." };
  });

  on("command.run", { command: "znf" }, async ($, e, next) => {
    await session.starting;
    if (loopOf().plan?.yields) return next(e);
    const answer = await ask($, { ask: "command", ...facts(), words: e.args, is_working: session.isWorking });
    if ("choice" in answer) session.choice = answer.choice;
    if (answer.replan) await replan($);
    if (answer.why) loopOf().why = answer.why;
    if (answer.why && !session.isWorking) compactNow($);
    const text = answer.text ?? "zenify did not answer. `zenify doctor` shows why.";
    if (!session.isWorking) return { text, isTextDisplayOnly: true };
    for (const line of text.split("\n")) $.ui.log(line); // a command's own text would wait for the turn's end
    return {};
  });

  on("session.measure", ($, e, next) => {
    redraw($);
    return next(e);
  });
  on("ui.render", { component: "StatusLine" }, ($, e, next) => {
    session.columns = e.props.columns - 4;
    const isOurs = loopOf().plan?.draws && session.status && !e.props.text;
    return next(isOurs ? { ...e, props: { ...e.props, text: session.status } } : e);
  });
  on("ui.render", { component: "UserMessage" }, ($, e, next) =>
    UNDO_ROW.test(e.props.text) && !e.props.isExpanded ? $.ui.resolve(e).Box({}) : next(e));
}
