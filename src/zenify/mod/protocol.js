// What the mod asks `zenify hook fold`, and what it is told. `fold/protocol.py` has the same types, with what each field
// means, and a test holds the two equal.

export const PROTOCOL = 3;

/**
 * @typedef {{
 *   ask?: string, protocol?: number, in_plugin?: boolean, gets_events?: boolean, choice?: string,
 *   version?: string, host_model?: string, window?: number, ceiling?: number, never_compacts?: boolean,
 *   is_denied?: boolean, is_warm_stopped?: boolean, renewals?: number,
 *   agent_id?: string, model?: string, hour?: boolean, tokens?: number, is_estimated?: boolean, first?: number,
 *   start?: number, growth?: number, catch_up?: number, in_turn?: boolean,
 *   why?: string, trigger?: string, focus?: string, notes?: string, notes_at?: number, messages?: Row[],
 *   words?: string, page?: number, until?: number, limits?: object[], columns?: number,
 * }} Question
 *
 * @typedef {{
 *   watch?: string[], program?: string[], draws?: boolean, yields?: boolean, tool?: object, deferred?: string[],
 *   brief_skills?: string[],
 *   acts?: boolean, is_held?: boolean, takes_notes?: boolean, has_notes?: boolean, tokens?: number, line?: string,
 *   check_at?: number, break_at?: number, notes_at?: number, fold_at?: number, wait_at?: number, cold_at?: number,
 *   skip_below?: number, subagents_from?: number, subagents_skip_below?: number,
 *   renewal?: string, idle_renewals?: number, waiting_renewals?: number,
 * }} Plan
 *
 * @typedef {{prompt?: string, ending?: string, max_tokens?: number}} NotesRequest
 *
 * @typedef {{
 *   skip?: string, line?: string, record?: string, restated?: string, instructions?: string,
 *   restore?: Row[], keep?: Row[], seen?: string[], mark?: object,
 * }} Fold
 *
 * @typedef {{text?: string, choice?: string, why?: string, focus?: string, replan?: boolean}} Said
 *
 * @typedef {{role?: string, text?: string, handle?: string, toolResults?: {text: string}[]}} Row
 */
