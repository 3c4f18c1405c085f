//! The loop engine: carries out the state machine's verbs against git, the checks and the snapshots.
//!
//! Each verb is one method of [`Engine`] that prints nothing and returns a [`Reply`]. Each first finishes whatever a
//! killed one left half done.

mod aside;
mod candidate;
mod claims;
mod commit;
mod context;
mod control;
mod finish;
mod ignored;
mod intent;
pub mod list;
mod live;
pub mod notes;
mod queue;
mod recovery;
mod render;
mod reply;
pub mod request;
pub mod scan;
mod spent;
mod start;
pub mod state;
pub mod store;
mod supervised;
pub mod supervisor;
mod worker_changes;
mod worktree;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use self::candidate::diff_digest;
pub use self::intent::collect_approvals;
pub use self::live::{LiveRun, Phase, Waiting};
pub use self::reply::{Reply, ReplyKind};
pub use self::spent::{LoopSpending, Spent};
use self::store::Saved;
pub use self::worker_changes::WorkerChanges;
use crate::checks::{Diagnostic, Options};
use crate::domain::exit::Exit;
use crate::domain::marker;
use crate::domain::time::Time;
use crate::git::Repo;
use crate::hosts::caller;
use crate::loops::state::{Caller, Loop, Owner, Refusal, Step};
use crate::sys::lock::Lock;
use crate::sys::{clock, env, paths};

pub struct Engine {
    repo: Repo,
    caller: Caller,
    /// What relative paths start from.
    cwd: PathBuf,
    /// How checks are run: their progress and cancellation. The checks themselves are the loop's.
    pub check_options: Options<'static>,
    /// Held for as long as this engine supervises.
    _supervision: Option<Lock>,
}

/// Whether a verb is at work in this worktree at this moment.
pub fn is_busy(repo: &Repo) -> bool {
    matches!(Lock::try_at(&turn_lock(repo)), Ok(None))
}

fn turn_lock(repo: &Repo) -> PathBuf {
    repo.state_dir().join("loop-turn.lock")
}

/// One line about this worktree's loop, if it has had one.
pub fn summary(repo: &Repo) -> Option<String> {
    store::load(repo).map_or_else(
        |error| Some(error.to_string()),
        |saved| Some(render::headline(&saved?.state)),
    )
}

impl Engine {
    /// For whoever runs this process, in the current folder.
    pub fn here() -> Result<Self> {
        let engine = Self::for_agent()?;
        Ok(if caller::agent_marker().is_some() {
            engine
        } else {
            Self {
                caller: Caller::Human,
                ..engine
            }
        })
    }

    /// For an agent in the current folder, whether or not its host marks the environment.
    pub fn for_agent() -> Result<Self> {
        let caller = if env::flag(marker::WORKER) {
            Caller::Worker
        } else {
            Caller::Agent(caller::session())
        };
        Ok(Self::new(Repo::here()?, caller, env::cwd()?))
    }

    pub fn new(repo: Repo, caller: Caller, cwd: PathBuf) -> Self {
        Self {
            repo,
            caller,
            cwd,
            check_options: Options::default(),
            _supervision: None,
        }
    }

    /// The open or last loop, whoever owns it.
    fn load(&self) -> Result<Saved> {
        store::load(&self.repo)?
            .ok_or_else(|| Refusal::new("there is no loop here", Step::Start).into())
    }

    fn update<T>(&self, change: impl FnOnce(&mut Loop, Time) -> Result<T, Refusal>) -> Result<T> {
        store::update(&self.repo, |state| change(state, clock::now()))
    }

    /// As [`Self::update`], for a change that cannot be refused.
    fn apply<T>(&self, change: impl FnOnce(&mut Loop, Time) -> T) -> Result<T> {
        self.update(|state, now| Ok(change(state, now)))
    }

    /// Runs a verb on the caller's own loop, alone and with the state reconciled.
    fn drive(&self, verb: impl FnOnce(Saved) -> Result<Reply>) -> Reply {
        self.answer(|| {
            self.load()?.state.admit(&self.caller)?;
            let _turn = self.take_turn()?;
            self.reconcile()?;
            verb(self.load()?)
        })
    }

    /// Completes a verb's reply with the state that it left, or turns its error into one.
    fn answer(&self, verb: impl FnOnce() -> Result<Reply>) -> Reply {
        let mut reply = verb().unwrap_or_else(|error| Reply::of_error(&error));
        if let ReplyKind::Status(account) = &mut reply.kind {
            account.run = LiveRun::current(&self.repo).map(Box::new);
        }
        let state = store::load(&self.repo)
            .ok()
            .flatten()
            .map(|saved| saved.state);
        reply.about(state.as_ref(), &self.caller)
    }

    /// One verb at a time changes the worktree. The state has a lock of its own, so that hooks never wait for a check.
    fn take_turn(&self) -> Result<Lock> {
        let file = turn_lock(&self.repo);
        let is_read_only = |error: &anyhow::Error| {
            let kind = error
                .downcast_ref::<std::io::Error>()
                .map(std::io::Error::kind);
            matches!(
                kind,
                Some(ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
            )
        };
        match Lock::try_at(&file) {
            Ok(Some(lock)) => Ok(lock),
            Ok(None) => Lock::guarding(&file).map_err(|_| {
                Refusal::new(
                    "another `gate loop` command is still running here; wait for it",
                    Step::Retry,
                )
                .into()
            }),
            Err(error) if is_read_only(&error) => {
                let why = "the git folder is read-only here, as in Codex's sandbox, so a loop cannot commit; \
                           the user can run one from a terminal with `gate run codex --goal GOAL`";
                Err(Refusal::new(why, Step::TellUser)
                    .with(Exit::HostLacksCapability)
                    .into())
            }
            Err(error) => Err(error),
        }
    }

    fn session(&self) -> Option<&str> {
        if let Caller::Agent(session) = &self.caller {
            session.as_deref()
        } else {
            None
        }
    }

    /// Makes `session` the owner, and notes its host where the environment tells it.
    fn claim(&self, state: &mut Loop, session: Option<&str>) {
        let Some(session) = session.filter(|_| state.owner != Owner::Supervisor) else {
            return;
        };
        if let Some(host) = caller::host_of(session) {
            state.host = Some(host.name.to_owned());
        } else if !state.owner.is(session) {
            state.host = None;
        }
        state.claim(session);
    }

    /// A path as the caller gave it, from the repository's top.
    fn locate(&self, given: &str) -> Result<String> {
        let found =
            relative(&self.repo, &paths::real(&self.cwd.join(given))).filter(|_| !given.is_empty());
        found.ok_or_else(|| {
            Exit::Refused.because(format!(
                "`{given}` is not a path in {}",
                self.repo.root.display()
            ))
        })
    }
}

/// A real path as the state spells it, if it is in this worktree and outside the git folder. The top is empty.
pub fn relative(repo: &Repo, real: &Path) -> Option<String> {
    let inside = real
        .strip_prefix(&repo.root)
        .ok()
        .filter(|inside| !inside.starts_with(".git"))?;
    Some(
        inside
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/"),
    )
}

/// An error as the state keeps it. One that names no file names its check, since nothing else would place it.
pub fn error_line(error: &Diagnostic) -> String {
    if error.file.is_some() {
        error.to_string()
    } else {
        format!("[{}] {error}", error.source)
    }
}

/// Text that the state keeps, which must be there and be of a sensible size.
fn require_text<'a>(what: &str, text: &'a str, most: usize) -> Result<&'a str> {
    match text.trim() {
        "" => Err(Exit::Refused.because(format!("{what} is empty"))),
        _ if text.len() > most => {
            Err(Exit::Refused.because(format!("{what} is longer than {most} bytes")))
        }
        _ => Ok(text),
    }
}
