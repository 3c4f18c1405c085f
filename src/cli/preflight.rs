//! `gate preflight`

use anyhow::Result;

use super::check::Flags;
use crate::checks::gates::commit::{self, Moment};
use crate::domain::exit::Exit;
use crate::sys::env;
use crate::sys::repo::Repo;

/// Run the fast checks, and for an agent contain what is staged, as a commit does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate preflight")]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let gate = if env::agent_marker().is_some() { commit::for_agent } else { commit::for_person };
    args.flags.conclude(&gate(&Repo::here()?, Moment::OnRequest, args.flags.begin())?)
}
