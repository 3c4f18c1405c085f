// The parts of Node, OpenCode 1.19.5 and pi 1.11.0 that the plugins in src/hosts use.

declare const console: { error(text: string): void }
declare const process: { argv: string[]; once(event: 'exit', listener: () => void): void }
declare class URL {
  constructor(path: string, base: string)
}
interface ImportMeta {
  url: string
}

declare module 'node:fs' {
  export function readFileSync(file: URL, encoding: 'utf8'): string
}

declare module 'node:child_process' {
  export function spawnSync(
    line: string,
    options: { shell: true; input: string; encoding: 'utf8'; timeout: number; killSignal: string },
  ): { status: number | null; signal: string | null; error?: Error; stdout: string }
}

declare module 'pi' {
  export interface Context {
    cwd: string
    hasUI: boolean
    model?: { id: string }
    sessionManager: { getSessionId(): string; getSessionFile(): string | undefined }
    ui: {
      confirm(title: string, message: string): Promise<boolean>
      notify(message: string, type: 'warning' | 'error'): void
    }
  }

  export interface ToolCall {
    toolName: string
    toolCallId: string
    input: object
  }

  /** Each event, and what its handler may return. */
  interface Events {
    session_start: [object, never]
    session_shutdown: [{ reason: 'quit' | 'reload' | 'new' | 'resume' | 'fork' }, never]
    input: [{ text: string }, { action: 'continue' | 'handled' }]
    before_agent_start: [object, { message: { customType: string; content: string; display: boolean } }]
    tool_call: [ToolCall, { block: true; reason: string; terminate?: boolean }]
    tool_result: [ToolCall & { content: object[] }, { content: object[] }]
    agent_before_settle: [
      { outcome: 'completed' | 'aborted' | 'error'; entries: object[] },
      { continue: true; entries: object[] },
    ]
  }

  export interface Api {
    on<Name extends keyof Events>(
      name: Name,
      handler: (event: Events[Name][0], context: Context) => Events[Name][1] | void | Promise<Events[Name][1] | void>,
    ): void
  }
}

declare module 'opencode' {
  export interface Model {
    providerID: string
    modelID: string
  }

  export interface Message {
    id: string
    role: 'user' | 'assistant'
    modelID: string
    finish?: string
    summary?: boolean
    error?: object
    tokens: object
  }

  export interface ToolCall {
    tool: string
    sessionID: string
    callID: string
  }

  interface Part {
    type: string
    messageID?: string
    text?: string
  }

  interface Target {
    path: { id: string }
  }

  interface Prompt extends Target {
    body: { agent?: string; model?: Model; noReply?: boolean; parts: Part[] }
  }

  interface Client {
    session: {
      get(target: Target): Promise<{ data?: { parentID?: string } }>
      abort(target: Target): Promise<unknown>
      prompt(prompt: Prompt): Promise<unknown>
      promptAsync(prompt: Prompt): Promise<unknown>
    }
    tui: { showToast(toast: { body: { message: string; variant: 'warning' } }): Promise<unknown> }
  }

  interface Event {
    type: string
    properties: { sessionID?: string; info?: Message; part?: Part; error?: { name: string } }
  }

  interface Hooks {
    dispose(): Promise<void>
    event(input: { event: Event }): Promise<void>
    'command.execute.before'(input: { command: string; arguments: string; sessionID: string }): Promise<void>
    'chat.message'(
      input: { sessionID: string },
      output: { message: { agent: string; model: Model }; parts: Part[] },
    ): Promise<void>
    'tool.execute.before'(input: ToolCall, output: { args: unknown }): Promise<void>
    'tool.execute.after'(input: ToolCall & { args: unknown }, output?: { output?: string }): Promise<void>
    'shell.env'(input: { sessionID?: string }, output: { env: Record<string, string> }): Promise<void>
  }

  export type Plugin = (input: { client: Client; directory: string }) => Promise<Hooks>
}
