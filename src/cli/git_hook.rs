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
    let options = Flags::default().begin();
    let judgement = match args.hook {
        Hook::PreCommit => commit::ask(&repo, Moment::PreCommit, options)?,
        Hook::PrepareCommitMsg => {
            let message = final_message(&args.given);
            commit::ask(&repo, Moment::Message(message.as_deref()), options)?
        }
        Hook::PrePush if is_agent => push::for_agent(&repo, &read_updates()?, options)?,
        Hook::PrePush => push::for_person(&repo, &read_updates()?, options)?,
    };
    Ok(check::explain(&judgement))
}

/// The message, unless an editor may still write it. Git sets the editor to `:` when it will open none.
fn final_message(given: &[PathBuf]) -> Option<String> {
    let editor = env::text("GIT_EDITOR")?;
    if editor != ":" && editor != "true" {
        return None;
    }
    let message = std::fs::read(given.first()?).ok()?;
    Some(files::decode(&message).into_owned())
}

fn read_updates() -> Result<String> {
    let mut updates = Vec::new();
    std::io::stdin()
        .read_to_end(&mut updates)
        .context("cannot read what git is about to push")?;
    Ok(String::from_utf8_lossy(&updates).into_owned())
}
