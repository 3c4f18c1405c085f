//! `--worktree`: a new branch, checked out beside the repository and made ready for the checks.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::display::Display;
use super::setup::Setup;
use crate::checks::dependencies;
use crate::domain::exit::Exit;
use crate::domain::time::Span;
use crate::git::{Repo, branches, refs, worktrees};
use crate::loops::state::listed;
use crate::sys::child_env;
use crate::sys::process::{self, Ended, Job};

const BRANCH_PREFIX: &str = "gate/run-";

/// Tells a setup command where the person's own copy is.
const ORIGIN_VARIABLE: &str = "GATE_ORIGIN";

#[derive(Debug, Serialize)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: String,
    /// Where to merge it, if that is not the current folder.
    #[serde(skip)]
    pub merge_in: Option<PathBuf>,
}

impl Worktree {
    /// It is outside the repository, whose own checks would otherwise see its files.
    pub(super) fn create(origin: &Repo, run_id: &str) -> Result<(Self, Repo)> {
        require_commit(origin)?;
        let main = origin.main_root().unwrap_or(&origin.root);
        let name = main.file_name().unwrap_or_default().display();
        let path = main.with_file_name(format!("{name}-gate-{run_id:.6}"));
        let branch = format!("{BRANCH_PREFIX}{run_id:.6}");
        let repo = worktrees::add(origin, &path, &branch)?;
        Ok((
            Self {
                path,
                branch,
                merge_in: None,
            },
            repo,
        ))
    }

    /// `repo` itself, if an earlier `--worktree` run made it.
    pub(super) fn of_earlier_run(repo: &Repo) -> Result<Option<Self>> {
        if let Some(main) = repo.main_root()
            && let Some(branch) = branches::current(repo)?
            && branch.starts_with(BRANCH_PREFIX)
        {
            return Ok(Some(Self {
                path: repo.root.clone(),
                branch,
                merge_in: Some(main.to_owned()),
            }));
        }
        Ok(None)
    }

    /// Copies the project's dependencies in, and runs `[run] setup`.
    pub(super) fn prepare(&self, setup: &Setup, display: &Display) -> Result<()> {
        let origin = &setup.origin;
        let found = dependencies::find(origin)?;
        if !found.is_empty() {
            let names: Vec<_> = found.keys().map(|path| path.to_string_lossy()).collect();
            display.line(format_args!("Copying {}.", listed(&names)));
            dependencies::copy(&found, &origin.root, &self.path)?;
        }
        for (name, value) in dependencies::redirected_variables(&found, &origin.root, &self.path) {
            child_env::set(name, value);
        }
        for command in setup.config.run_setup() {
            display.line(format_args!("Setup: {command}"));
            self.run_setup(command, origin, setup.limits.timeout)?;
        }
        Ok(())
    }

    fn run_setup(&self, line: &str, origin: &Repo, timeout: Span) -> Result<()> {
        let mut command = process::shell(line);
        command
            .current_dir(&self.path)
            .env("PWD", &self.path)
            .env(ORIGIN_VARIABLE, &origin.root);
        // Outside the new worktree, which is removed if this fails.
        let log = origin.state_dir().join("run-setup.log");
        let job = Job {
            timeout: Some(timeout.0),
            ..Job::new(command, log.clone())
        };
        let problem = match job.run().context("cannot run [run] setup")? {
            Ended::Exited(0) => return Ok(()),
            Ended::Exited(code) => format!("exited with code {code}"),
            Ended::TimedOut => format!("timed out after {timeout}"),
            Ended::Cancelled => "was interrupted".to_owned(),
            Ended::NotFound => "could not start".to_owned(),
        };
        bail!(
            "the setup command `{line}` {problem}; its output is in {}",
            log.display()
        )
    }

    /// For one in which no loop could start.
    pub(super) fn remove(&self, origin: &Repo) {
        let _ = worktrees::remove(origin, &self.path, &self.branch);
    }
}

pub(super) fn require_commit(origin: &Repo) -> Result<()> {
    if refs::head(origin)?.is_none() {
        return Err(Exit::Refused.because("--worktree needs a commit to start from"));
    }
    Ok(())
}
