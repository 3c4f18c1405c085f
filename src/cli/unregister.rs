//! `gate unregister`

use anyhow::Result;

use super::register::Target;
use crate::domain::exit::Exit;
use crate::install;

/// Take gate's hooks, commands and skill out of a coding agent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate unregister --harness all")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> Result<Exit> {
    let result = args.target.change("unregister", install::plan_unregister)?;
    Ok(result.exit)
}
