//! The environment variables by which gate tells an agent's shell from a person's.

/// gate's own marker, set in Droid's and Claude Code's shells and for supervised workers.
pub const GATE_AGENT: &str = "GATE_AGENT";

/// Set for the agents that a supervisor starts, under the name that loopgate's users know.
pub const WORKER: &str = "RALPH_LOOP";

/// Holds the id of the run that a worker, and everything that it starts, belongs to.
pub const RUN: &str = "GATE_RUN";

/// Any of these, set to something other than nothing or `0`, marks an agent.
pub const AGENT: &[&str] = &[
    "CLAUDECODE",
    "AI_AGENT",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "GEMINI_CLI",
    GATE_AGENT,
    WORKER,
];

/// Holds the session's id where the host has no variable of its own for it.
pub const GATE_SESSION: &str = "GATE_SESSION";

/// Where a shell child finds the id that hooks know its session by.
pub const SESSION: &[&str] = &[GATE_SESSION, "CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"];
