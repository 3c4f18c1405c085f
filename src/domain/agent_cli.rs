//! How an agent's command-line client is started, as far as the shell guard needs to know.

pub struct AgentCli {}
