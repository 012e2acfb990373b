// The mod of `zenify auto`: a relay between Claude Code and `zenify hook fold`, which makes every decision.
// Claude Code runs it in its own process, where only `$` reaches the outside.

const COMMAND = ["zenify", "hook", "fold"];
const TIMEOUT_MS = 10000;
const OWN_ROW = /^znf (fold|restored): |^Tool loaded\.$/;

/** @typedef {any} Engine `$`, whose types Claude Code writes for each of its versions. */
/** @typedef {{role?: string, handle?: string}} Row */
/** @typedef {{messages?: Row[], skip?: string, line?: string, restored?: string, fold?: boolean}} Answer */
/** @typedef {($: Engine, e: any, next: (e: any) => Promise<any>) => Promise<any>} Hook */

const started = Date.now();
/** @type {Map<string | undefined, string>} By agent, the listings that its last fold sent ahead of Claude Code's. */
const restored = new Map();
/** @type {{cancel: () => void} | undefined} */
let coldTimer;

/** @type {($: Engine, question: object) => Promise<Answer>} Empty if anything fails, and the failure is logged. */
async function ask($, question) {
  try {
    const [session_id, cwd, info] = await Promise.all([$.session.id(), $.session.root(), $.session.info()]);
    const event = { hook_event_name: "Fold", session_id, cwd, transcript_path: info.transcriptPath, ...question };
    const done = await $.process.run(COMMAND, { stdin: JSON.stringify(event), timeoutMs: TIMEOUT_MS });
    if (done.exitCode) throw new Error(`exit code ${done.exitCode}: ${done.stderr}`);
    return { ...JSON.parse(done.stdout || "{}") };
  } catch (error) {
    const stdin = JSON.stringify({ hook_event_name: "Fold", ask: "failed", error: String(error) });
    await $.process.run(COMMAND, { stdin, timeoutMs: TIMEOUT_MS }).catch(() => {});
    return {};
  }
}

/** @type {($: Engine, delay: number, tokens?: number) => void} `$.session.compact()` would skip this mod's hook. */
function foldWhenCold($, delay, tokens) {
  coldTimer?.cancel();
  coldTimer = $.clock.after(Math.max(delay, 1), async () => {
    const { context, promptCache } = await $.session.usage();
    if (promptCache?.isWarm) return foldWhenCold($, promptCache.expiresAt - Date.now());
    if (!(await $.session.surface()) || !(await ask($, { ask: "cold", tokens: tokens ?? context.tokens })).fold) return;
    if ((await $.session.info()).state?.status === "idle") await $.command.run({ command: "compact" });
  });
}

/** @param {(event: string, matcherOrHook: Record<string, string> | Hook, hook?: Hook) => void} on */
export function register(on) {
  on("session.compact", async ($, e, next) => {
    const { agentId, ...rest } = e;
    const [began, usage, api] = [Date.now(), await $.session.usage(), await $.session.messages({ as: "api", agentId })];
    const unanswered = api.slice(api.findLastIndex((/** @type {Row} */ row) => row.role === "assistant") + 1);
    const question = { ...rest, ask: "compact", agent_id: agentId, tokens: usage.context.tokens, started, unanswered };
    const { messages, skip, line, restored: listings = "" } = await ask($, question);
    if (skip) return { skip };
    restored.set(agentId, listings);
    if (line) $.ui.log(messages ? `${line} in ${((Date.now() - began) / 1000).toFixed(1)}s` : line);
    const own = new Map(e.messages.map((/** @type {Row} */ row) => [row.handle, row]));
    return messages ? { messages: messages.map((row) => (row.handle ? own.get(row.handle) : row)) } : next(e);
  });

  on("prompt.attachment", async ($, e, next) => {
    const listings = restored.get(e.agentId);
    if (!e.text || !listings?.includes(e.text)) return next(e);
    restored.set(e.agentId, listings.replace(e.text, ""));
    return { text: null };
  });

  on("ui.render", { component: "UserMessage" }, ($, e, next) =>
    OWN_ROW.test(e.props.text) && !e.props.isExpanded ? $.ui.resolve(e).Box({}) : next(e));

  on("session.measure", { changed: "promptCache" }, async ($, e, next) => {
    const { promptCache } = await $.session.usage();
    if (promptCache?.isWarm) foldWhenCold($, promptCache.expiresAt - Date.now());
    return next(e);
  });

  on("classic.SessionStart", ($, e, next) => {
    if (e.source !== "compact") restored.delete(undefined);
    if (e.prompt_cache_likely_expired) foldWhenCold($, 500, e.context_tokens);
    return next(e);
  });
}
