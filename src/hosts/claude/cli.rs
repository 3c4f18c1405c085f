//! How Claude Code is started from a shell.

use crate::domain::agent_cli::AgentCli;

pub const CLI: AgentCli = AgentCli {};
