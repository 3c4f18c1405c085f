//! `gate mcp`

mod server;
mod tools;

use anyhow::Result;

use crate::domain::exit::Exit;

/// Serve the loop, scan, check and explain as MCP tools on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add gate -- gate mcp")]
pub struct Args {}

pub fn run(_: &Args) -> Result<Exit> {
    server::serve().map(|()| Exit::Fine)
}
