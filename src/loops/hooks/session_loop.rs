//! The loop that a hook's session owns, or works for under a supervisor.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::analysis::shell::{Reach, Sweep};
use crate::domain::discard::Selection;
use crate::domain::event::{Agent, Event};
use crate::domain::marker;
use crate::domain::time::Time;
use crate::git::status::{self, Query};
use crate::git::{Git, Repo, ignore};
use crate::hosts::caller;
use crate::loops::state::{Loop, ScopeViolation, Status, VERIFIER};
use crate::loops::{self, store};
use crate::policy::InForce;
use crate::rules::facts::{OutOfScope, RunningLoop};
use crate::sys::{clock, env, paths};

pub struct SessionLoop<'a> {
    event: &'a Event,
    real_cwd: &'a Path,
    pub(super) repo: Repo,
    pub(super) state: Loop,
}

impl<'a> SessionLoop<'a> {
    pub(super) fn find(event: &'a Event, policy: &'a InForce) -> Result<Option<Self>> {
        if let Some(repo) = policy.repo()
            && let Some(found) = Self::in_repo(event, policy, repo)?
        {
            return Ok(Some(found));
        }
        // A session that has left its repository with `cd` is still bound by the loop there.
        let Some(started_in) = caller::project_dir() else {
            return Ok(None);
        };
        if policy
            .repo()
            .is_some_and(|repo| started_in.starts_with(&repo.root))
        {
            return Ok(None);
        }
        match Repo::around(&paths::real(&started_in)) {
            Some(repo) => Self::in_repo(event, policy, &repo),
            None => Ok(None),
        }
    }

    pub fn running(event: &'a Event, policy: &'a InForce) -> Result<Option<Self>> {
        let found = Self::find(event, policy)?;
        Ok(found.filter(|found| found.state.status == Status::Running))
    }

    fn in_repo(event: &'a Event, policy: &'a InForce, repo: &Repo) -> Result<Option<Self>> {
        let Some(state) = store::live(repo)? else {
            return Ok(None);
        };
        let is_worker = state.is_supervised() && env::flag(marker::RUN);
        if !is_worker && !state.owner.is(&event.session) {
            return Ok(None);
        }
        Ok(Some(Self {
            event,
            real_cwd: policy.real_cwd(),
            repo: repo.clone(),
            state,
        }))
    }

    /// Changes the stored loop. `None` if it has been replaced or has changed hands meanwhile.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Loop, Time) -> T) -> Result<Option<T>> {
        store::update(&self.repo, |state| {
            if state.id != self.state.id || state.owner != self.state.owner {
                return Ok(None);
            }
            Ok(Some(change(state, clock::now())))
        })
    }

    /// Notes that the calling subagent edits the current change.
    pub fn note_author(&self) -> Result<()> {
        if let Some(agent) = &self.event.agent
            && self.state.is_reviewable()
            && !self.state.review().has_author(&agent.id)
        {
            self.update(|state, _| state.saw_edit_by(&agent.id))?;
        }
        Ok(())
    }
}

/// The event's agent, if it is the loop's verifier.
pub(super) fn verifier(event: &Event) -> Option<&Agent> {
    let agent = event.agent.as_ref()?;
    if !event.can.sees_subagents || agent.agent_type != VERIFIER || agent.id.is_empty() {
        return None;
    }
    Some(agent)
}

impl RunningLoop for SessionLoop<'_> {
    fn relative(&self, path: &Path) -> Option<String> {
        loops::relative(&self.repo, path)
    }

    fn name_from_cwd(&self, file: &str) -> String {
        let full = self.repo.root.join(file);
        let name = full.strip_prefix(self.real_cwd).unwrap_or(&full);
        name.to_string_lossy().into_owned()
    }

    fn objection(&self, file: &str) -> Option<OutOfScope> {
        let why = match self.state.objection(file)? {
            ScopeViolation::UsersWork => OutOfScope::UsersWork,
            ScopeViolation::NoTarget => OutOfScope::NoTarget,
            ScopeViolation::OutsideTarget => {
                OutOfScope::OutsideTarget(self.state.target_name().to_string())
            }
        };
        Some(why)
    }

    fn ignored(&self, files: &[&str]) -> Vec<String> {
        let mut candidates = Vec::new();
        for file in files {
            candidates.push(PathBuf::from(file));
            // A pattern such as `target/` matches a folder that is not there yet only with the slash.
            if !file.is_empty() && !self.repo.root.join(file).exists() {
                candidates.push(PathBuf::from(format!("{file}/")));
            }
        }
        let ignored = ignore::ignored(Git::at(&self.repo.root), candidates).unwrap_or_default();
        let mut names = Vec::new();
        for file in files {
            if ignored.contains(Path::new(file)) {
                names.push((*file).to_owned());
            }
        }
        names
    }

    fn users_file_in(&self, sweep: &Sweep) -> Option<String> {
        if !self.state.held.keys().any(|file| self.state.is_users(file)) {
            return None;
        }
        let dir = paths::real(&sweep.dir);
        if Repo::around(&dir)?.root != self.repo.root {
            return None;
        }
        let pathspecs: Vec<&OsStr> = match &sweep.paths {
            Selection::Only(pathspecs) => pathspecs.iter().map(OsStr::new).collect(),
            Selection::All => Vec::new(),
        };
        let query = Query {
            pathspecs: &pathspecs,
            ..Query::default()
        };
        for entry in status::entries(Git::at(&dir), &query).ok()? {
            let is_reached = match sweep.reach {
                Reach::Everything => true,
                Reach::Untracked => entry.is_untracked(),
                Reach::Tracked => !entry.is_untracked(),
                Reach::Staged => entry.is_staged(),
            };
            let file = entry.path.to_string_lossy();
            if is_reached && self.state.is_users(&file) {
                return Some(file.into_owned());
            }
        }
        None
    }

    fn is_verifier_calling(&self) -> bool {
        verifier(self.event).is_some()
    }
}
