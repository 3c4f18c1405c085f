//! A small process that outlives the supervisor, ends its workers and records the time. With that,
//! the next run can tell what the workers left from what a person has done since.

use std::io::Read;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use crate::domain::exit::Exit;
use crate::domain::marker;
use crate::git::Repo;
use crate::loops::LiveRun;
use crate::sys::{env, group, stragglers};

/// The first argument of the copy that watches. It is not part of the interface.
pub const VERB: &str = "__watch-run";

/// Dropping it closes its standard input, as the supervisor's death does.
pub(super) struct Watcher(Child);

impl Watcher {
    pub fn start(repo: &Repo, run: &str) -> Result<Self> {
        let mut command = Command::new(env::this_program()?);
        command.args([VERB, run]).current_dir(&repo.root);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        group::lead(&mut command);
        command
            .spawn()
            .map(Self)
            .context("cannot start the process that watches over the workers")
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// The watcher's whole job. Only the supervisor holds its standard input open.
pub fn watch(run: &str) -> Exit {
    let _ = std::io::stdin().read(&mut [0]);
    stragglers::end(marker::RUN, run);
    let Ok(repo) = Repo::here() else {
        return Exit::Failed;
    };
    match LiveRun::record_end(&repo, run) {
        Ok(()) => Exit::Fine,
        Err(_) => Exit::Failed,
    }
}
