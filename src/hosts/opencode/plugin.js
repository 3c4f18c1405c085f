// gate's plugin for OpenCode. It passes events to gate and has no rules of its own. `gate register` wrote it.

import { send } from './gate/relay.js'

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} root The session that the person started. Any other is a subagent's.
 * @property {string} [agent]
 * @property {import('opencode').Model} [model]
 * @property {string} [command] The slash command, as typed, that the next message is made from.
 * @property {string} [lastReply] The id of the last reply that gate was told of.
 * @property {string} [lastText]
 * @property {string} [replyWithTools] The id of the last reply that called a tool.
 * @property {string} [unanswered] gate's reason to go on, until the model is asked about it.
 * @property {string[]} notes What gate had to tell the agent at an event that cannot carry it.
 */

/** @type {import('opencode').Plugin} */
export const Gate = async ({ client, directory }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map()

  /**
   * A resumed session sends no event of its start, so each is looked up when it is first seen.
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async function find(id) {
    const known = sessions.get(id)
    if (known) return known
    const parent = (await client.session.get({ path: { id } })).data?.parentID
    const session = { id, root: parent ? (await find(parent)).root : id, notes: [] }
    sessions.set(id, session)
    if (!parent) tell('SessionStart', session)
    return session
  }

  /**
   * @param {string} event
   * @param {Session} session
   * @param {object} [fields]
   */
  function tell(event, session, fields) {
    const agent = session.id === session.root ? {} : { agent_id: session.id, agent_type: session.agent }
    const model = session.model?.modelID
    const reply = send(event, { session_id: session.root, cwd: directory, model, ...agent, ...fields })
    if (reply.forUser) show(reply.forUser)
    if (reply.forAgent) session.notes.push(reply.forAgent)
    return reply
  }

  /** @param {string} message */
  function show(message) {
    // `opencode run` has no screen to show it on.
    if (process.argv.includes('run')) console.error(message)
    else client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => {})
  }

  /**
   * @param {Session} session
   * @param {string} text
   */
  function prompt({ id, agent, model }, text) {
    return { path: { id }, body: { agent, model, parts: [{ type: 'text', text }] } }
  }

  /**
   * OpenCode has no veto on a stop, and `opencode run` exits once a session is idle. But a session goes on if a message
   * arrives while it finishes its last reply.
   * @param {Session} session
   * @param {import('opencode').Message} reply
   */
  async function finish(session, reply) {
    session.lastReply = reply.id
    tell('Usage', session, { message_id: reply.id, model: reply.modelID, tokens: reply.tokens })
    const goesOn = reply.finish === 'tool-calls' || reply.finish === 'unknown' || session.replyWithTools === reply.id
    if (goesOn || reply.summary || reply.error || session.id !== session.root) return
    const { refusal } = tell('Stop', session)
    if (!refusal) return
    session.unanswered = refusal
    const { path, body } = prompt(session, refusal)
    await client.session.prompt({ path, body: { ...body, noReply: true } })
  }

  /** @param {Session} session */
  async function rest(session) {
    if (session.id !== session.root) tell('SubagentStop', session, { last_assistant_message: session.lastText })
    // The message came too late to keep the session going.
    else if (session.unanswered) await client.session.promptAsync(prompt(session, session.unanswered))
  }

  function end() {
    for (const session of sessions.values()) {
      if (session.id === session.root) tell('SessionEnd', session)
    }
    sessions.clear()
  }
  process.once('exit', end)

  return {
    dispose: async () => end(),

    event: async ({ event: { type, properties } }) => {
      const { info, part, error } = properties
      const session = sessions.get(properties.sessionID ?? '')
      if (!session) return
      if (part?.type === 'tool') session.replyWithTools = part.messageID
      if (part?.type === 'text') session.lastText = part.text
      if (type === 'message.updated' && info?.role === 'assistant' && info.id !== session.lastReply) {
        session.unanswered = undefined
        if (info.finish) await finish(session, info)
      }
      if (type === 'session.error' && error && session.id === session.root) {
        session.unanswered = undefined
        if (error.name !== 'ContextOverflowError') tell('Interrupt', session)
      }
      if (type === 'session.idle') await rest(session)
    },

    'command.execute.before': async (input) => {
      const session = await find(input.sessionID)
      session.command = `/${input.command} ${input.arguments}`
    },

    'chat.message': async (input, { message, parts }) => {
      const session = await find(input.sessionID)
      session.agent = message.agent
      session.model = message.model
      const part = parts.find(({ type }) => type === 'text')
      const typed = session.command ?? part?.text
      session.command = undefined
      if (session.unanswered && typed === session.unanswered) return
      const event = session.id === session.root ? 'UserPromptSubmit' : 'SubagentStart'
      const { refusal } = tell(event, session, { prompt: typed })
      if (refusal) {
        show(refusal)
        throw new Error(refusal)
      }
      if (part) part.text = [part.text, ...session.notes.splice(0)].join('\n\n')
    },

    'tool.execute.before': async (input, output) => {
      const session = await find(input.sessionID)
      const { refusal, endsRun } = tell('PreToolUse', session, describe(input, output.args))
      if (endsRun) client.session.abort({ path: { id: session.id } }).catch(() => {})
      if (refusal) throw new Error(refusal)
    },

    'tool.execute.after': async (input, output) => {
      const session = await find(input.sessionID)
      const { refusal } = tell('PostToolUse', session, describe(input, input.args))
      if (refusal) session.notes.push(refusal)
      // An MCP tool's result has no text to add to.
      if (typeof output?.output === 'string') output.output = [output.output, ...session.notes.splice(0)].join('\n\n')
    },

    'shell.env': async (input, output) => {
      if (input.sessionID) output.env.GATE_SESSION = (await find(input.sessionID)).root
    },
  }
}

/**
 * @param {import('opencode').ToolCall} call
 * @param {unknown} args
 */
function describe(call, args) {
  return { tool_name: call.tool, tool_input: args, tool_use_id: call.callID }
}
