//! `gate mcp`

mod arguments;
mod server;
mod tools;

use std::io;
use std::process::Command;

use anyhow::{Context, Result};

use crate::domain::exit::Exit;
use crate::domain::marker;
use crate::sys::env;

/// Serve the loop, scan, check and explain as MCP tools on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Example, as the command of a server in your agent's MCP settings:\n  gate mcp"
)]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit> {
    // Some hosts start a server with a cleared environment. With the marker in it, every part of
    // gate sees an agent, and so do the checks and the git hooks that it runs.
    if !env::flag(marker::GATE_AGENT) {
        let mut server = Command::new(env::this_program()?);
        server.arg("mcp").env(marker::GATE_AGENT, "1");
        return hand_over_to(server).context("cannot start the MCP server");
    }
    server::serve()?;
    Ok(Exit::Fine)
}

#[cfg(unix)]
fn hand_over_to(mut server: Command) -> io::Result<Exit> {
    use std::os::unix::process::CommandExt;
    Err(server.exec())
}

#[cfg(not(unix))]
fn hand_over_to(mut server: Command) -> io::Result<Exit> {
    if server.status()?.success() {
        Ok(Exit::Fine)
    } else {
        Ok(Exit::Failed)
    }
}
