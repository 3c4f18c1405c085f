// The part of Claude Code's module interface that hooks/spawn.js uses, as of 2.1.358. The client has no package of
// types; it writes the whole interface to .claude-plugin/types when it runs with `--plugin-dir`.

declare module 'claude-code' {
  export interface AgentSpawnInput {
    tool_use_id: string
    prompt: string
    description: string
    model?: string
    workflow?: { runId: string; agentIndex: number }
  }

  interface SessionUsage {
    cost?: { usd: number }
    rateLimits: { kind: string; percentUsed: number; resetsAt?: string }[]
  }

  export interface EngineInterface {
    plugin: { root: string }
    session: { id(): Promise<string>; cwd(): Promise<string>; usage(): Promise<SessionUsage> }
    process: { run(argv: string[], init?: { stdin?: string }): Promise<{ exitCode: number; stdout: string }> }
    ui: { ask(question: string, options: string[]): Promise<string> }
  }

  type Outcome = { model: string } | { deny: string }
  type Next = (launch: AgentSpawnInput) => Promise<Outcome>
  type Failure = { called: boolean; error: { kind: 'throw' | 'timeout' } }
  type Hook<N> = ($: EngineInterface, launch: AgentSpawnInput, next: N) => Outcome | Promise<Outcome>

  type Step = { turnId: string; index: number }
  type Chunk = { kind: string; index: number; text?: string }
  type StepResult = Step & { answer: string; toolUses: unknown[]; stopReason: string; usage: unknown }
  type Stream = AsyncGenerator<Chunk, StepResult>

  interface On {
    (event: 'agent.spawn', hook: Hook<Next>): { catch(handler: Hook<Next & Failure>): void }
    (event: 'turn.step', hook: ($: EngineInterface, step: Step, next: (step: Step) => Stream) => Stream): void
  }

  export type Register = (on: On) => void
}
