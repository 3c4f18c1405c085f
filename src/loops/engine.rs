//! The engine's base: who is calling, in which repository, and access to the loop's state.

use std::io::{self, ErrorKind};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::Result;

use super::state::{Caller, Loop, Refusal, Step};
use super::store::{self, Saved};
use crate::checks::Options;
use crate::domain::exit::Exit;
use crate::domain::marker;
use crate::domain::time::Time;
use crate::git::{Repo, refs};
use crate::hosts::caller;
use crate::sys::lock::Lock;
use crate::sys::{clock, env, paths};

pub struct Engine {
    pub(super) repo: Repo,
    pub(super) caller: Caller,
    /// What relative paths start from.
    pub(super) cwd: PathBuf,
    /// How checks are run: their progress and cancellation. The checks themselves are the loop's.
    pub check_options: Options<'static>,
    /// Held for as long as this engine supervises.
    pub(super) _supervision: Option<Lock>,
}

impl Engine {
    /// For whoever runs this process, in the current folder.
    pub fn here() -> Result<Self> {
        let caller = if env::flag(marker::RUN) {
            Caller::Worker
        } else if caller::agent_marker().is_some() {
            Caller::Agent(caller::session())
        } else {
            Caller::Human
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
    pub(super) fn load(&self) -> Result<Saved> {
        match store::load(&self.repo)? {
            Some(saved) => Ok(saved),
            None => Err(Refusal::new("there is no loop here", Step::Start).into()),
        }
    }

    pub(super) fn update<T>(
        &self,
        change: impl FnOnce(&mut Loop, Time) -> Result<T, Refusal>,
    ) -> Result<T> {
        store::update(&self.repo, |state| change(state, clock::now()))
    }

    /// As [`Self::update`], for a change that cannot be refused.
    pub(super) fn apply<T>(&self, change: impl FnOnce(&mut Loop, Time) -> T) -> Result<T> {
        self.update(|state, now| Ok(change(state, now)))
    }

    /// One verb at a time changes the worktree. The state has a lock of its own, so that hooks
    /// never wait for a check.
    pub(super) fn take_turn(&self) -> Result<Lock> {
        let file = turn_lock_file(&self.repo);
        let refusal = match Lock::guarding(&file) {
            Ok(lock) => return Ok(lock),
            Err(error) if is_read_only(&error) => self.read_only_refusal(),
            Err(error) if error.is::<io::Error>() => return Err(error),
            Err(_) => {
                let why = "another `gate loop` command is still running here; wait for it";
                Refusal::new(why, Step::Retry)
            }
        };
        Err(refusal.into())
    }

    fn read_only_refusal(&self) -> Refusal {
        let agent = match self.caller.session().and_then(caller::host_of) {
            Some(host) => host.name,
            None => "AGENT",
        };
        let why = format!(
            "the git folder is read-only here, as in an agent's sandbox, so a loop cannot commit; \
             the user can run one from a terminal with `gate run {agent} --goal GOAL`"
        );
        Refusal::new(why, Step::TellUser).with(Exit::HostLacksCapability)
    }

    /// In the middle of a merge, a rebase or a bisect, `HEAD` and the files are git's work in
    /// progress. A loop must not judge them, roll them back or commit on them.
    pub fn require_no_git_operation(&self) -> Result<()> {
        let Some(operation) = refs::unfinished_operation(&self.repo)? else {
            return Ok(());
        };
        let why = format!("a {operation} is under way, and has to be finished or aborted first");
        let refusal = Refusal::new(why, Step::TellUser).with(Exit::NeedsRecovery);
        Err(refusal.into())
    }

    /// Turns a path as the caller gave it into one from the repository's top.
    pub(super) fn locate(&self, given: &str) -> Result<String> {
        let real = paths::real(&self.cwd.join(given));
        match relative(&self.repo, &real) {
            Some(path) if !given.is_empty() => Ok(path),
            _ => {
                let root = self.repo.root.display();
                Err(Exit::Refused.because(format!("`{given}` is not a path in {root}")))
            }
        }
    }
}

/// Makes `session` the owner, and records its host where the environment tells it.
pub(super) fn claim_for_session(state: &mut Loop, session: Option<&str>) {
    let Some(session) = session else {
        return;
    };
    if state.is_supervised() {
        return;
    }
    if let Some(host) = caller::host_of(session) {
        state.host = Some(host.name.to_owned());
    } else if !state.owner.is(session) {
        state.host = None;
    }
    state.claim(session);
}

/// Whether a verb is running in this worktree.
pub fn is_busy(repo: &Repo) -> bool {
    matches!(Lock::try_at(&turn_lock_file(repo)), Ok(None))
}

/// A real path as the state spells it, if it is in this worktree and outside the git folder. The
/// top is the empty string.
pub fn relative(repo: &Repo, real: &Path) -> Option<String> {
    let inside = real.strip_prefix(&repo.root).ok()?;
    if inside.starts_with(".git") {
        return None;
    }
    Some(inside.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}

fn turn_lock_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("loop-turn.lock")
}

fn is_read_only(error: &anyhow::Error) -> bool {
    let Some(error) = error.downcast_ref::<io::Error>() else {
        return false;
    };
    matches!(
        error.kind(),
        ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied
    )
}
