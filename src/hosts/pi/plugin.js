// gate's extension for pi. It passes events to gate and has no rules of its own. `gate register` wrote it.

import { send } from './gate/relay.js'

/**
 * @typedef {import('pi').Context} Context
 */

/** @param {import('pi').Api} pi */
export default function (pi) {
  /**
   * What gate had to tell the agent at an event that cannot carry it.
   * @type {string[]}
   */
  const notes = []

  /**
   * @param {string} event
   * @param {Context} context
   * @param {object} [fields]
   */
  function tell(event, context, fields) {
    const reply = send(event, {
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      model: context.model?.id,
      has_ui: context.hasUI,
      ...fields,
    })
    if (reply.forUser && context.hasUI) context.ui.notify(reply.forUser, 'warning')
    else if (reply.forUser) console.error(reply.forUser)
    if (reply.forAgent) notes.push(reply.forAgent)
    return reply
  }

  const takeNotes = () => notes.splice(0).join('\n')

  pi.on('session_start', (_, context) => {
    tell('SessionStart', context)
  })

  pi.on('session_shutdown', (event, context) => {
    if (event.reason !== 'reload') tell('SessionEnd', context)
  })

  pi.on('input', (event, context) => {
    const { refusal } = tell('UserPromptSubmit', context, { prompt: event.text })
    if (!refusal) return { action: 'continue' }
    if (context.hasUI) context.ui.notify(refusal, 'error')
    else console.error(refusal)
    return { action: 'handled' }
  })

  pi.on('before_agent_start', () => {
    if (notes.length === 0) return
    return { message: { customType: 'gate', content: takeNotes(), display: false } }
  })

  pi.on('tool_call', async (event, context) => {
    const { refusal, question, endsRun } = tell('PreToolUse', context, describe(event))
    if (refusal) return { block: true, reason: refusal, terminate: endsRun }
    if (question && !(await context.ui.confirm('Allow this call?', question))) {
      return { block: true, reason: `The user said no to this.\n${question}` }
    }
  })

  pi.on('tool_result', (event, context) => {
    const { refusal } = tell('PostToolUse', context, describe(event))
    if (refusal) notes.push(refusal)
    if (notes.length === 0) return
    return { content: [...event.content, { type: 'text', text: takeNotes() }] }
  })

  pi.on('agent_before_settle', (event, context) => {
    const { refusal } = tell(event.outcome === 'completed' ? 'Stop' : 'Interrupt', context)
    if (!refusal) return
    const message = { type: 'custom_message', customType: 'gate', content: refusal, display: true }
    return { continue: true, entries: [...event.entries, message] }
  })
}

/** @param {import('pi').ToolCall} call */
function describe(call) {
  return { tool_name: call.toolName, tool_input: call.input, tool_use_id: call.toolCallId }
}
