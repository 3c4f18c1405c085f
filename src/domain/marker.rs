//! gate's own environment variables. The hosts' are in their tables.

/// Marks an agent's shell.
pub const GATE_AGENT: &str = "GATE_AGENT";

/// Set for the agents that a supervisor starts, under the name that loopgate's users know.
pub const WORKER: &str = "RALPH_LOOP";

/// Holds the id of the run that a worker, and everything that it starts, belongs to.
pub const RUN: &str = "GATE_RUN";

/// Holds the session's id where the host has no variable of its own for it.
pub const GATE_SESSION: &str = "GATE_SESSION";

/// The variables that move gate's config, grants and state.
pub const LOCATIONS: [&str; 5] = [
    "GATE_CONFIG",
    "GATE_GRANTS",
    "GATE_STATE",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];
