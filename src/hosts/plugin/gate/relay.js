// Runs gate's hook lines for a host that has only JavaScript plugins. gate decides; this only carries events and replies.

import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

/**
 * @typedef {object} Reply
 * @property {string} [refusal] Why the call must not run or, at a stop, why the agent must go on.
 * @property {string} [question] What the person has to agree to before the call runs.
 * @property {boolean} [endsRun]
 * @property {string} [forAgent]
 * @property {string} [forUser]
 */

/** The hosts would wait for ever. */
const TIMEOUT_MS = 60_000

/** @type {Record<string, { hooks: { command: string }[] }[]> | undefined} */
let events
let hasFailed = false

/**
 * Waits for gate, so that it sees events in order and none is lost when the host exits. As in the hosts that run hook
 * lines themselves, a hook that fails has no objection. The person is told once.
 * @param {string} event
 * @param {object} fields
 * @returns {Reply}
 */
export function send(event, fields) {
  try {
    return read(event, run(event, fields))
  } catch (error) {
    if (hasFailed) return {}
    hasFailed = true
    return { forUser: `gate did not answer, so calls may go unguarded (${error}). Run 'gate doctor'.` }
  }
}

/**
 * @param {string} event
 * @param {object} fields
 */
function run(event, fields) {
  events ??= JSON.parse(readFileSync(new URL('hooks.json', import.meta.url), 'utf8')).hooks
  const line = events?.[event]?.[0]?.hooks[0]?.command
  if (!line) throw new Error(`no hook line for ${event}`)
  const input = JSON.stringify({ hook_event_name: event, ...fields })
  const ran = spawnSync(line, { shell: true, input, encoding: 'utf8', timeout: TIMEOUT_MS, killSignal: 'SIGKILL' })
  // A line that has nothing to do exits without reading its input.
  if (ran.status !== 0) throw ran.error ?? new Error(`the hook ended with ${ran.signal ?? ran.status}`)
  return ran.stdout
}

/**
 * @param {string} event
 * @param {string} text
 * @returns {Reply}
 */
function read(event, text) {
  const reply = JSON.parse(text || '{}')
  const { permissionDecision, permissionDecisionReason, additionalContext } = reply.hookSpecificOutput ?? {}
  // To refuse the stop of a run that must end would keep it going.
  const reason = event === 'Stop' ? reply.reason : (reply.reason ?? reply.stopReason)
  return {
    refusal: permissionDecision === 'deny' ? permissionDecisionReason : reason,
    question: permissionDecision === 'ask' ? permissionDecisionReason : undefined,
    endsRun: reply.continue === false,
    forAgent: additionalContext,
    forUser: reply.systemMessage,
  }
}
