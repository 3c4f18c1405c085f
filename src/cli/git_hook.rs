//! `gate git-hook`, which the hooks that `gate init` installs call.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::check::{self, Flags};
use crate::checks::gates::commit::{self, Moment};
use crate::checks::gates::push;
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::hosts::caller;
use crate::sys::{env, files};

/// Answer one of git's hooks
#[derive(clap::Args)]
#[command(hide = true, after_help = "Example:\n  gate git-hook pre-commit")]
pub struct Args {
    hook: Hook,
    /// What git gave the hook
    #[arg(allow_hyphen_values = true)]
    given: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Hook {
    PreCommit,
    PrepareCommitMsg,
    PrePush,
}

pub fn run(args: &Args) -> Result<Exit> {
    let is_agent = caller::agent_marker().is_some();
    let repo = match Repo::here() {
        // A bare repository has no files to check, and a person could not skip `prepare-commit-msg`.
        Err(_) if !is_agent => return Ok(Exit::Fine),
        repo => repo?,
    };
    if !matches!(args.hook, Hook::PrepareCommitMsg) {
        check::warn_of_problems(&repo);
    }
    let push = if is_agent {
        push::for_agent
    } else {
        push::for_person
    };
    let begin = || Flags::default().begin();
    let judgement = match args.hook {
        Hook::PreCommit => commit::ask(&repo, Moment::PreCommit, begin())?,
        Hook::PrepareCommitMsg => commit::ask(
            &repo,
            Moment::Message(final_message(&args.given).as_deref()),
            begin(),
        )?,
        Hook::PrePush => {
            let mut updates = Vec::new();
            std::io::stdin()
                .read_to_end(&mut updates)
                .context("cannot read what git is about to push")?;
            push(&repo, &String::from_utf8_lossy(&updates), begin())?
        }
    };
    Ok(check::explain(&judgement))
}

/// The message, unless an editor may still write it. Git sets the editor to `:` when it will open none.
fn final_message(given: &[PathBuf]) -> Option<String> {
    env::text("GIT_EDITOR").filter(|editor| editor == ":" || editor == "true")?;
    Some(files::decode(&std::fs::read(given.first()?).ok()?).into_owned())
}
