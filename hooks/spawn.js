// Puts each agent launch, and each request to the model, to gate before Claude Code makes it.
// gate decides; this only carries questions and answers.

import { hookCommand } from './program.js'

/**
 * @typedef {import('claude-code').EngineInterface} Engine
 * @typedef {import('claude-code').AgentSpawnInput} Launch
 * @typedef {{ round: number, question: string, options: string[] }} Question
 * @typedef {{ round: number, choice: string }} Answer
 * @typedef {{ model?: string, deny?: string, ask?: Question }} Reply
 */

/**
 * The person's choice in each round of each workflow run, so that a whole fan-out waits on one dialog.
 * @type {Map<string, Promise<string>>}
 */
const choices = new Map()

/** @type {import('claude-code').Register} */
export const register = (on) => {
  on('agent.spawn', async ($, launch, next) => {
    let reply = await consult($, launch)
    while (reply.ask) {
      const choice = await choose($, launch, reply.ask)
      reply = await consult($, launch, { round: reply.ask.round, choice })
    }
    if (reply.deny) return { deny: reply.deny }
    return next(reply.model ? { ...launch, model: reply.model } : launch)
  }).catch((_, launch, next) => {
    // Only a launch that waits on a dialog can run out of time, and nobody has agreed to it.
    const isUnanswered = next.error.kind === 'timeout' && !next.called
    return isUnanswered ? { deny: 'gate: this workflow is paused until the user answers.' } : next(launch)
  })

  on('turn.step', async function* ($, step, next) {
    const answer = await objection($)
    if (!answer) return yield* next(step)
    yield { kind: 'text', index: 0, text: answer }
    return { turnId: step.turnId, index: step.index, answer, toolUses: [], stopReason: 'end_turn', usage: null }
  })
}

/**
 * Why the next request must not be sent: a cap on spending is reached.
 * @param {Engine} $
 * @returns {Promise<string | undefined>}
 */
async function objection($) {
  try {
    const { cost, rateLimits } = await $.session.usage()
    const reply = await send($, { hook_event_name: 'ModelRequest', cost, rateLimits })
    return reply.deny
  } catch {
    return undefined
  }
}

/**
 * @param {Engine} $
 * @param {Launch} launch
 * @param {Answer} [answer]
 * @returns {Promise<Reply>}
 */
function consult($, launch, answer) {
  const { prompt, description, ...spawn } = launch
  return send($, { hook_event_name: 'AgentSpawn', spawn, answer })
}

/**
 * gate's reply. A gate that cannot be run has no objection; its command hooks tell the user that it is off.
 * @param {Engine} $
 * @param {object} event
 * @returns {Promise<Reply>}
 */
async function send($, event) {
  try {
    const session_id = await $.session.id()
    const cwd = await $.session.cwd()
    const stdin = JSON.stringify({ ...event, session_id, cwd })
    const { stdout } = await $.process.run(hookCommand($.plugin.root), { stdin })
    return JSON.parse(stdout || '{}')
  } catch {
    return {}
  }
}

/**
 * The label that the person chose, or nothing if they dismissed the dialog or nobody is there.
 * @param {Engine} $
 * @param {Launch} launch
 * @param {Question} ask
 * @returns {Promise<string>}
 */
function choose($, launch, { round, question, options }) {
  const key = `${launch.workflow?.runId ?? launch.tool_use_id} ${round}`
  const asked = choices.get(key)
  if (asked) return waitFor($, asked)
  const choice = $.ui.ask(question, options).catch(() => '')
  choices.set(key, choice)
  return choice
}

/**
 * Waits on another launch's dialog. Claude Code gives up on a hook after 10 to 40 seconds and starts the agent, but its
 * clock stops while a call of the hook's own is in flight, so this keeps one going.
 * @param {Engine} $
 * @param {Promise<string>} choice
 * @returns {Promise<string>}
 */
async function waitFor($, choice) {
  for (;;) {
    const nap = $.process.run(['sleep', '5']).then(
      ({ exitCode }) => (exitCode === 0 ? null : choice),
      () => choice,
    )
    const outcome = await Promise.race([choice, nap])
    if (outcome !== null) return outcome
  }
}
