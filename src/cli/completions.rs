//! `gate completions`

use anyhow::Result;
use clap::CommandFactory;

use crate::domain::exit::Exit;
use crate::sys::output;

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate completions fish > ~/.config/fish/completions/gate.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "gate", &mut script);
    output::raw(&script);
    Ok(Exit::Fine)
}
