//! `gate preflight`

use anyhow::Result;

use super::check::{Flags, warn_of_problems};
use crate::checks::gates::commit::{self, Moment};
use crate::domain::exit::Exit;
use crate::git::Repo;

/// Run the fast checks, and for an agent contain what is staged, as a commit does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate preflight")]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let repo = Repo::here()?;
    warn_of_problems(&repo);
    let judgement = commit::ask(&repo, Moment::OnRequest, args.flags.begin())?;
    args.flags.conclude(&judgement)
}
