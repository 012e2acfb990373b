// The mod's state machine, with no client. tests/mod/test_machine.py runs this file.

import assert from "node:assert/strict";
import { test } from "node:test";

import { MAIN, START, agentIn, facts, step, verdict } from "../../src/zenify/mod/machine.js";

const SIZES = { check_at: 60e3, cold_at: 70e3, break_at: 102e3, notes_at: 120e3, fold_at: 120e3, wait_at: 132e3 };
const WARM = { renewal: "znf warm:", idle_renewals: 3, waiting_renewals: 5 };
const PLAN = { acts: true, takes_notes: true, skip_below: 360e3, subagents_from: 55e3, subagents_skip_below: 145e3, ...SIZES };
const usageOf = (tokens, cached = true) => ({
  model: "opus", input_tokens: cached ? 0 : tokens, cache_read_input_tokens: cached ? tokens : 0, cache_creation_input_tokens: 0, output_tokens: 0,
});

/** Plays events, and keeps what their effects would have done. */
class Session {
  state = START;
  now = 1e6;
  lowered = undefined;
  asking = new Set();
  timers = {};
  effects = [];

  constructor(plan = PLAN) {
    this.send("began");
    this.send("planned", { plan });
  }

  send(type, more = {}, id = MAIN) {
    if (type === "noted") this.asking.delete(id);
    const before = structuredClone(this.state);
    const [after, effects] = step(this.state, id, { type, now: this.now, ...more });
    assert.deepEqual(this.state, before, "a step changes no state that it was given");
    this.state = after;
    for (const effect of effects) this.perform(id, effect);
    this.effects.push(...effects);
    return effects.map((effect) => effect.do).filter((name) => name !== "timer" && name !== "plan");
  }

  perform(id, effect) {
    if (effect.do === "lower") assert.equal(this.lowered, undefined, "the user's own values would be lost");
    if (effect.do === "notes") assert.ok(!this.asking.has(id), "a request for notes was left running");
    if (effect.do === "lower") this.lowered = { id, ...effect };
    if (effect.do === "restore") this.lowered = undefined;
    if (effect.do === "notes") this.asking.add(id);
    if (effect.do === "abort") this.asking.delete(id);
    if (effect.do === "timer") this.timers[id] = effect.at;
  }

  /** A request, its response, and the gap after its results. */
  round(tokens, gap = {}, id = MAIN) {
    this.answer(tokens, {}, id);
    return this.send("gap", gap, id);
  }

  answer(tokens, more = {}, id = MAIN) {
    this.send("sent", {}, id);
    this.send("answered", { usage: usageOf(tokens), ...more }, id);
  }

  compact(outcome = "restarted", seen = []) {
    this.send("compacting", { trigger: "auto", unsent: 0 });
    return this.send("compacted", { outcome, seen });
  }

  /** Lets each timer fire, and gives what was sent meanwhile. */
  idle(isWaiting = false, usage = usageOf(agentIn(this.state, MAIN).context.tokens)) {
    const sent = [];
    while (this.timers[MAIN]) {
      [this.now, this.timers[MAIN]] = [this.timers[MAIN], undefined];
      const [name] = this.send("timer", { isWaiting });
      if (name) sent.push(name);
      if (name) sent.push(...this.send(name === "renew" ? "renewed" : "noted", { text: "Notes.", usage, sentAt: this.now }).filter((other) => other === "report"));
    }
    return sent;
  }
}

test("mid-turn, notes are asked for at the budget, and the fold waits for them until a tenth past it", () => {
  const session = new Session();
  assert.deepEqual(session.round(119_999), []);
  assert.deepEqual(session.round(120_000), ["notes"]);
  assert.deepEqual(session.round(131_999), []);
  assert.deepEqual(session.round(132_000), ["lower"]);
});

test("it folds at the first gap after the notes have come", () => {
  const session = new Session();
  session.round(120_000);
  session.send("noted", { text: "Notes." });
  assert.deepEqual(session.round(121_000), ["lower"]);
  assert.equal(agentIn(session.state, MAIN).notes.text, "Notes.");
});

test("a break folds sooner", () => {
  assert.deepEqual(new Session().round(101_999, { isBreak: true }), []);
  assert.deepEqual(new Session().round(102_000, { isBreak: true }), ["lower"]);
});

test("a switch of model folds a context that is worth it", () => {
  assert.deepEqual(new Session().round(69_999, { isSwitched: true }), []);
  assert.deepEqual(new Session().round(70_000, { isSwitched: true }), ["lower"]);
});

test("a cold cache is folded only with notes in hand", () => {
  for (const hasNotes of [true, false]) {
    const session = new Session();
    session.send("began", { tokens: 90_000, isCold: true });
    session.send("planned", { plan: { ...PLAN, has_notes: hasNotes } });
    assert.deepEqual(session.send("gap", { isBreak: true }), hasNotes ? ["lower"] : []);
  }
});

test("the variables are the mildest that work", () => {
  const large = new Session();
  large.round(140_000);
  assert.deepEqual(large.lowered, { id: MAIN, do: "lower", window: 171_000 });
  const small = new Session({ ...PLAN, break_at: 50_000 });
  small.round(62_000, { isBreak: true });
  assert.deepEqual(small.lowered, { id: MAIN, do: "lower", window: 100_000, percent: 75 });
});

test("a value that would harm a child is not set while a command may be starting", () => {
  const plan = { ...PLAN, break_at: 50_000 };
  assert.deepEqual(new Session(plan).round(62_000, { isBreak: true, mayLeak: true }), []);
  assert.deepEqual(new Session(plan).round(70_000, { isBreak: true, mayLeak: true }), ["lower"]);
});

test("no fold comes within three requests of a restart", () => {
  const session = new Session();
  session.round(140_000);
  session.compact();
  assert.deepEqual([1, 2, 3].map(() => session.round(200_000).includes("lower")), [false, false, true]);
});

test("failed notes are asked for once more, and then the fold goes ahead to the host's summary", () => {
  const session = new Session();
  session.round(120_000);
  assert.deepEqual(session.send("noted", {}), ["report", "notes"]);
  assert.deepEqual(session.send("noted", {}), ["report"]);
  assert.deepEqual(session.round(121_000), ["lower"]);
});

test("notes that were taken for a break that passed are dropped", () => {
  const session = new Session();
  session.answer(105_000);
  session.send("ended");
  assert.deepEqual(session.idle(), ["notes"]);
  session.round(106_000);
  assert.equal(agentIn(session.state, MAIN).notes.phase, "none");
});

test("a blocked fold is tried again less and less often", () => {
  const session = new Session({ ...PLAN, takes_notes: false });
  const tried = [];
  for (let tokens = 120_000; tokens <= 340_000; tokens += 1000) {
    if (!session.round(tokens).includes("lower")) continue;
    tried.push(tokens);
    assert.deepEqual(session.compact("blocked"), ["report"]);
  }
  assert.deepEqual(tried, [120_000, 130_000, 170_000, 330_000]);
});

test("once the variables are denied, they are put back and not tried again", () => {
  const session = new Session();
  session.round(140_000);
  assert.deepEqual(session.send("denied", {}), ["restore", "report"]);
  assert.ok(!session.round(300_000).includes("lower"));
});

test("whatever follows an armed gap puts the variables back", () => {
  for (const type of ["sent", "compacting", "ended", "began", "lapsed", "rewound", "closed"]) {
    const session = new Session();
    session.round(140_000);
    assert.ok(session.send(type).includes("restore"), type);
  }
});

test("if the host does not compact, the next try waits for more work", () => {
  const session = new Session({ ...PLAN, takes_notes: false });
  assert.deepEqual([120_000, 129_000, 130_000].map((tokens) => session.round(tokens).includes("lower")), [true, false, true]);
});

test("notes that the user interrupted are no failure", () => {
  const session = new Session();
  session.round(120_000);
  assert.deepEqual(session.send("noted", { isInterrupted: true }), []);
});

test("a rewind, or a focus of the user's, discards the notes in hand", () => {
  for (const [type, more] of [["rewound", { tokens: 30_000 }], ["compacting", { trigger: "manual", focus: "the lexer" }]]) {
    const session = new Session();
    session.round(120_000);
    session.send("noted", { text: "Notes." });
    session.send(type, more);
    assert.equal(agentIn(session.state, MAIN).notes.phase, "none", type);
  }
});

test("a sum over an advisor's passes is no size", () => {
  const session = new Session();
  session.round(70_000);
  session.answer(142_000, { isSummed: true });
  assert.deepEqual(session.send("gap"), []);
  assert.equal(facts(agentIn(session.state, MAIN)).is_estimated, true);
});

test("what is read again after a fold is catch-up, and the rest is growth", () => {
  const session = new Session();
  session.round(140_000);
  session.compact("restarted", ["src/a.py"]);
  session.round(20_000);
  session.send("worked", { results: [{ input: "/w/src/a.py", tokens: 30_000 }, { input: "/w/b.py", tokens: 4000 }] });
  session.round(54_000);
  const { start, growth, catch_up: catchUp } = facts(agentIn(session.state, MAIN));
  assert.deepEqual({ start, growth, catchUp }, { start: 20_000, growth: 2000, catchUp: 30_000 });
});

test("the context that an undo brings back is not taken for what a fold leaves", () => {
  const session = new Session();
  session.send("wished", { why: "undo" });
  session.compact();
  session.round(150_000);
  assert.equal(facts(agentIn(session.state, MAIN)).start, undefined);
});

test("while one agent is armed, another's compaction is skipped, unless it is near its own limit", () => {
  const session = new Session();
  session.round(30_000, {}, "a1");
  session.round(140_000);
  const asked = { trigger: "auto", unsent: 0, now: session.now };
  assert.equal(verdict(session.state, MAIN, asked), "ours");
  assert.equal(verdict(session.state, "a1", asked), "skip");
  assert.equal(verdict(session.state, "a1", { ...asked, unsent: 120_000 }), "ours");
  session.send("answered", {}, "a1");
  assert.equal(verdict(session.state, "a1", asked), "ours", "the API may have said that its request is too long");
});

test("with auto off or on hold a compaction is the host's, unless the user asked for a fold", () => {
  for (const plan of [{ acts: false }, { acts: true, is_held: true }]) {
    const session = new Session(plan);
    const asked = { trigger: "manual", unsent: 0, now: session.now };
    assert.equal(verdict(session.state, MAIN, asked), "host");
    assert.deepEqual(session.send("wished", { why: "asked" }), ["compact"]);
    assert.equal(verdict(session.state, MAIN, asked), "ours");
  }
});

test("a fold at a break becomes the host's own compaction if there is no room to skip it", () => {
  for (const [unsent, why] of [[254_999, "break"], [255_000, "auto"]]) {
    const session = new Session();
    session.round(105_000, { isBreak: true });
    session.send("compacting", { trigger: "auto", unsent });
    assert.equal(agentIn(session.state, MAIN).why, why);
  }
});

test("a /compact of ours that has outlived its wish is skipped", () => {
  const session = new Session();
  assert.deepEqual(session.send("wished", { why: "undo" }), ["compact"]);
  session.send("gap");
  session.compact();
  assert.equal(verdict(session.state, MAIN, { trigger: "manual", unsent: 0, now: session.now }), "skip");
});

test("a wish that is typed during a fold is granted after it, unless that fold grants it", () => {
  for (const [why, effects] of [["undo", ["compact"]], ["asked", []]]) {
    const session = new Session();
    session.send("wished", { why: "asked" });
    session.send("compacting", { trigger: "manual" });
    assert.deepEqual(session.send("wished", { why }), []);
    session.send("compacted", { outcome: "restarted" });
    assert.deepEqual(session.send("called"), effects);
  }
});

test("another choice takes back a fold that is wished for or waits for its notes", () => {
  const session = new Session();
  session.answer(30_000);
  session.send("wished", { why: "asked" });
  session.send("reconsidered");
  assert.deepEqual(session.send("gap"), []);
  session.round(105_000, { isBreak: true });
  assert.deepEqual(session.send("compacting", { trigger: "auto", unsent: 0 }), ["restore", "notes"]);
  assert.deepEqual(session.send("reconsidered"), ["abort"]);
});

test("after a compaction has failed, no other is brought about in that turn", () => {
  const session = new Session({ ...PLAN, takes_notes: false });
  session.round(120_000);
  session.compact("failed");
  assert.deepEqual(session.round(300_000), []);
  session.send("ended");
  assert.deepEqual(session.send("gap", { isBreak: true }), ["lower"]);
});

test("notes that failed are asked for afresh at the next prompt", () => {
  const session = new Session();
  session.round(125_000);
  session.send("noted", {});
  session.send("noted", {});
  session.send("ended");
  session.send("gap", { isBreak: true });
  assert.deepEqual(session.send("compacting", { trigger: "auto", unsent: 0 }), ["restore", "notes"]);
});

function resting(tokens, more = {}) {
  const session = new Session({ ...PLAN, ...WARM });
  session.answer(tokens, more);
  session.send("ended");
  return session;
}

test("a cache is renewed a few times, and more often for an agent that will come back", () => {
  assert.deepEqual(resting(30_000).idle(), Array(3).fill("renew"));
  assert.deepEqual(resting(30_000).idle(true), Array(5).fill("renew"));
});

test("the last renewal is the request for notes, if a fold would then be due", () => {
  assert.deepEqual(resting(80_000).idle(), ["renew", "renew", "notes"]);
});

test("a one-hour cache is never renewed", () => {
  assert.deepEqual(resting(30_000, { isLong: true }).idle(), []);
});

test("a renewal that read no cache is the session's last", () => {
  const session = resting(30_000);
  assert.deepEqual(session.idle(false, usageOf(30_000, false)), ["renew", "report"]);
  session.answer(31_000);
  assert.deepEqual(session.idle(), []);
  session.send("began");
  session.answer(31_000);
  assert.equal(session.idle().length, 3);
});

test("an overdue renewal is not sent", () => {
  const session = resting(30_000);
  session.now += 296_000;
  assert.deepEqual(session.send("timer"), []);
});

function seeded(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

function randomEvent(chance, plan) {
  const pick = (...choices) => choices[chance(choices.length)];
  const [tokens, flag] = [chance(200_000), () => !chance(2)];
  const usual = [["sent"], ["answered", { usage: usageOf(tokens), isSummed: !chance(9) }], ["gap", { isBreak: flag(), isSwitched: !chance(9) }]];
  return pick(
    ...usual, ...usual, ...usual,
    ["answered", {}], ["planned", { plan }], ["worked", { results: [{ input: "a", tokens: chance(50_000) }] }], ["ended"],
    ["timer", { isWaiting: flag() }], ["renewed", { usage: usageOf(tokens, flag()), sentAt: 0 }],
    ["noted", pick({ text: "Notes." }, {}, { isInterrupted: true })], ["compacting", { trigger: pick("auto", "manual"), unsent: chance(300_000), focus: pick("x", undefined) }],
    ["waited"], ["compacted", { outcome: pick("restarted", "blocked", "skipped", "failed", "interrupted") }],
    pick(["began", { tokens, isCold: flag() }], ["rewound", { tokens }], ["lapsed"], ["called"], ["reconsidered"], ["wished", { why: pick("asked", "undo") }]),
  );
}

test("in any order of events, the user's variables are put back and each request for notes is used or ended", () => {
  const seen = new Set();
  for (let seed = 0; seed < 300; seed++) {
    const [chance, plan] = [seeded(seed), { ...PLAN, ...WARM, takes_notes: seed % 5 > 0 }];
    const session = new Session(plan);
    for (let count = 0; count < 150; count++) {
      session.now += chance(100_000);
      const [id, [type, more]] = [[MAIN, MAIN, "a1", "a2"][chance(4)], randomEvent(chance, plan)];
      session.send(type, more, id);
      const agents = Object.entries(session.state.agents);
      const whose = (holds) => agents.filter(([, agent]) => holds(agent)).map(([name]) => name).sort();
      assert.deepEqual(whose((agent) => agent.phase === "armed"), session.lowered ? [session.lowered.id] : [], `seed ${seed}`);
      assert.deepEqual(whose((agent) => agent.notes.phase === "asking"), [...session.asking].sort(), `seed ${seed}`);
    }
    for (const id of Object.keys(session.state.agents)) session.send("closed", {}, id);
    assert.equal(session.lowered, undefined, `seed ${seed}`);
    assert.equal(session.asking.size, 0, `seed ${seed}`);
    for (const effect of session.effects) seen.add(effect.do);
  }
  assert.deepEqual(["lower", "restore", "notes", "abort", "renew"].filter((name) => !seen.has(name)), [], "never reached");
});

test("with auto off, nothing that the user did not ask for is sent or set", () => {
  for (let seed = 0; seed < 100; seed++) {
    const [chance, plan] = [seeded(seed), { acts: false, takes_notes: true }];
    const session = new Session(plan);
    for (let count = 0; count < 100; count++) {
      session.now += chance(100_000);
      const [type, more] = randomEvent(chance, plan);
      if (!["wished", "compacting", "waited", "compacted"].includes(type)) assert.deepEqual(session.send(type, more), [], `seed ${seed}`);
    }
  }
});
