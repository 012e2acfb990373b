// Plays one session through the mod's machine, up to its first fold, and prints what the mod would have done.
import { readFileSync } from "node:fs";

const { machine, plan, requests } = JSON.parse(readFileSync(0, "utf8"));
const { MAIN, START, step } = await import(`data:text/javascript,${encodeURIComponent(readFileSync(machine, "utf8"))}`);
const done = { notes: 0, renewals: 0, foldedAt: null };
let [state, timer, tokens, isWriting] = [START, undefined, 0, false];

function send(event) {
  const [after, effects] = step(state, MAIN, event);
  state = after;
  const reply = { now: event.now, sentAt: event.now, usage: { cache_read_input_tokens: tokens } };
  for (const effect of effects) {
    if (effect.do === "timer") timer = effect.at;
    if (effect.do === "plan") send({ type: "planned", now: event.now, plan });
    if (effect.do === "renew") (done.renewals++, send({ type: "renewed", ...reply }));
    if (effect.do === "notes") done.notes++;
    if (effect.do === "notes" && event.type === "timer") send({ type: "noted", text: "notes", ...reply });
    else if (effect.do === "notes") isWriting = reply;
  }
}

function waitUntil(now, isWaiting) {
  while (timer < now) {
    const at = timer;
    timer = undefined;
    send({ type: "timer", now: at, isWaiting });
  }
}

send({ type: "began", now: 1 });
let last = 1;
for (const [place, { now, context, after }] of requests.entries()) {
  if (after === "prompt" && place) send({ type: "ended", now: last });
  waitUntil(now, after !== "prompt" && after !== "question");
  send({ type: "worked", now, results: [] });
  send({ type: "gap", now, isBreak: after === "prompt" || after === "commit" });
  if (state.agents[MAIN].phase === "armed") {
    send({ type: "compacting", now, trigger: "auto" });
    send({ type: "waited", now });
    done.foldedAt = place;
    break;
  }
  send({ type: "sent", now });
  [tokens, last] = [context, now];
  const usage = { model: "m", input_tokens: 0, cache_read_input_tokens: context, cache_creation_input_tokens: 0, output_tokens: 0 };
  send({ type: "answered", now, usage });
  if (isWriting) send({ type: "noted", text: "notes", ...isWriting }); // they take as long as one request
  isWriting = false;
}
if (done.foldedAt === null) {
  send({ type: "ended", now: last });
  waitUntil(Infinity, false);
}
console.log(JSON.stringify(done));
