// The statusline that the plugin draws for a user who has none. Python renders it, at most once in two seconds.

const REDRAW_MS = 2000;
const TIMEOUT_MS = 10_000;

/** @type {{program?: string[], host?: object, columns?: number}} `program` is set while the plan says that the mod draws. */
export const drawn = {};
/** @type {{text?: string, at: number, next?: {cancel: () => void}, due?: number, host?: object}} */
const line = { at: 0 };

/** @type {($: any, delay?: number) => void} */
function redraw($, delay = 1) {
  const due = Math.max(line.at + REDRAW_MS, Date.now() + delay);
  if (!drawn.program || due >= (line.due ?? Infinity)) return;
  line.next?.cancel();
  line.due = due;
  line.next = $.clock.after(Math.max(due - Date.now(), 1), async () => {
    Object.assign(line, { due: undefined, at: Date.now() });
    const usage = await $.session.usage();
    const status = { session_id: await $.session.id(), cwd: await $.session.root(), host: drawn.host, usage };
    const init = { stdin: JSON.stringify(status), env: { COLUMNS: String(drawn.columns ?? "") }, timeoutMs: TIMEOUT_MS };
    const done = await $.process.run([...(drawn.program ?? []), "observe", "statusline"], init).catch(() => ({}));
    line.text = done.stdout?.trimEnd();
    $.ui.invalidate("ui.render");
    if (usage.promptCache?.isWarm) redraw($, usage.promptCache.expiresAt - Date.now() + 1000);
  });
}

/** @param {import("./register.js").On} on */
export function registerStatusline(on) {
  on("session.measure", ($, e, next) => {
    redraw($);
    return next(e);
  });

  on("ui.render", { component: "StatusLine" }, ($, e, next) => {
    drawn.columns = e.props.columns - 4;
    if (drawn.host !== line.host) redraw($); // each plan brings new facts of the host's
    line.host = drawn.host;
    return next(drawn.program && line.text && !e.props.text ? { ...e, props: { ...e.props, text: line.text } } : e);
  });
}
