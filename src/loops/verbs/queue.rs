//! `add`, `next`, `skip` and `rollback`: choosing the work, and giving it up.

use std::path::Path;

use anyhow::Result;

use super::input::{MAX_NOTE, require_text};
use crate::checks::rules::Rules;
use crate::domain::change::{Change, FileChange};
use crate::domain::exit::Exit;
use crate::git::{Git, ignore};
use crate::loops::context::Context;
use crate::loops::engine::{Engine, claim_for_session};
use crate::loops::reply::{Reply, ReplyKind};
use crate::loops::state::{Caller, LogEvent, Loop, Parking, TargetState, listed};
use crate::loops::worktree::Uncommitted;

impl Engine {
    /// Queues files or folders, which need not exist yet.
    pub fn add(&self, paths: &[String], note: Option<&str>) -> Reply {
        self.drive(|saved| {
            if let Some(note) = note {
                require_text("the note", note, MAX_NOTE)?;
            }
            let paths = self.target_paths(paths)?;
            self.update(|state, _| {
                for path in &paths {
                    state.add(path, note)?;
                }
                Ok(())
            })?;
            let warnings = self.warnings_about(&saved.state, &paths)?;
            Ok(Reply::new(ReplyKind::Queued { paths }).with_warnings(warnings))
        })
    }

    /// Adds files or folders to the current iteration.
    pub fn widen(&self, paths: &[String]) -> Reply {
        self.drive(|saved| {
            let paths = self.target_paths(paths)?;
            self.update(|state, now| {
                for path in &paths {
                    state.widen(path, now)?;
                }
                Ok(())
            })?;
            let warnings = self.warnings_about(&saved.state, &paths)?;
            Ok(Reply::new(ReplyKind::Widened { paths }).with_warnings(warnings))
        })
    }

    /// Locks the next target, or repeats the current one. For a supervisor, an empty queue gives an
    /// iteration that is whatever changes.
    pub fn next(&self) -> Reply {
        self.drive(|saved| {
            let state = self.open_iteration(&saved.state)?;
            let mut reply = match state.current {
                Some(_) => Reply::new(ReplyKind::Locked(Context::of(&self.repo, &state))),
                None => Reply::new(ReplyKind::QueueEmpty),
            };
            for record in &state.log[saved.state.log.len()..] {
                if let LogEvent::Parked { .. } = record.event {
                    reply.warn(record.event.to_string());
                }
            }
            Ok(reply)
        })
    }

    /// Returns the state afterwards.
    pub(super) fn open_iteration(&self, state: &Loop) -> Result<Loop> {
        state.require_running()?;
        let mut prefers_queue = false;
        if state.is_supervised() {
            prefers_queue = Uncommitted::read(&self.repo)?.touched(state).is_empty();
            self.claim_next_target(state)?;
        } else if state.current.is_none() {
            self.record_external_changes(state)?;
        }
        let allow_untargeted = state.is_supervised() && self.caller == Caller::Supervisor;
        self.update(|state, now| {
            claim_for_session(state, self.caller.session());
            if prefers_queue {
                state.prefer_queue();
            }
            state.open(allow_untargeted, now)
        })?;
        self.reconcile()?;
        let state = self.load()?.state;
        state.require_running()?;
        Ok(state)
    }

    /// Closes a target that needs no change: the one at `path`, or else the current one or the
    /// next in the queue.
    pub fn skip(&self, path: Option<&str>, why: &str) -> Reply {
        self.drive(|saved| {
            let state = saved.state;
            require_text("--why", why, MAX_NOTE)?;
            let path = match path {
                Some(path) => Some(self.locate(path)?),
                None => None,
            };
            state.require_running()?;
            let path = match state.target() {
                Some(target) if path.is_none() || target.path == path => {
                    self.skip_current(&state, why)?;
                    state.target_name()
                }
                _ => self.update(|state, now| state.skip_waiting(path.as_deref(), why, now))?,
            };
            Ok(Reply::new(ReplyKind::Skipped { path }))
        })
    }

    fn skip_current(&self, state: &Loop, why: &str) -> Result<()> {
        let touched = Uncommitted::read(&self.repo)?.touched(state);
        if !touched.is_empty() {
            let files = listed(&touched);
            let why = format!("{files} has changed; commit that, or run `gate loop rollback`");
            return Err(state.refuse(why).into());
        }
        let why = why.to_owned();
        self.apply(|state, now| state.close_undone(None, TargetState::Skipped { why }, now))
    }

    /// Undoes the current iteration, after a snapshot, and keeps its target queued.
    pub fn rollback(&self) -> Reply {
        self.drive(|saved| {
            let state = saved.state;
            state.require_iteration()?;
            if !self.caller.is_person() {
                state.require_running()?;
            }
            self.check_worker_state()?;
            if !state.is_supervised() {
                self.require_no_git_operation()?;
                if state.halted_at().is_some() {
                    self.record_external_changes(&state)?;
                }
            }
            let snapshot = self.roll_back(|_| TargetState::Queued)?;
            let path = state.target_name();
            Ok(Reply::new(ReplyKind::RolledBack { path, snapshot }))
        })
    }

    /// The paths from the repository's top. Refuses one that the loop could never commit.
    fn target_paths(&self, given: &[String]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for path in given {
            paths.push(self.locate(path)?);
        }
        if paths.is_empty() || paths.iter().any(String::is_empty) {
            let why = "a target is a file or a folder, and not the whole repository";
            return Err(Exit::Refused.because(why));
        }
        for path in &paths {
            self.require_outside_nested_repos(Path::new(path))?;
        }
        if let Some(path) = ignore::ignored(Git::at(&self.repo.root), &paths)?.first() {
            let why = format!("git ignores {}, so it cannot be committed", path.display());
            return Err(Exit::Refused.because(why));
        }
        Ok(paths)
    }

    fn require_outside_nested_repos(&self, path: &Path) -> Result<()> {
        for folder in path.ancestors() {
            let is_top = folder.as_os_str().is_empty();
            if !is_top && self.repo.root.join(folder).join(".git").exists() {
                return Err(Exit::Refused.because(format!(
                    "{} is a repository of its own, so this loop cannot commit in it",
                    folder.display()
                )));
            }
        }
        Ok(())
    }

    /// What will stand in the way of these targets, said before any work goes into them.
    fn warnings_about(&self, state: &Loop, paths: &[String]) -> Result<Vec<String>> {
        let mut change = Change::default();
        for path in paths {
            change.files.push(FileChange {
                path: path.into(),
                ..FileChange::default()
            });
        }
        let mut warnings = Vec::new();
        for violation in Rules::binding(&self.repo, "HEAD")?.judge(&change) {
            warnings.push(violation.message);
        }
        for path in paths {
            if state.is_users(path) {
                warnings.push(format!("{path} will be parked: {}", Parking::UserChanges));
            }
            if self.repo.root.join(path).symlink_metadata().is_err() {
                warnings.push(format!("{path} does not exist yet"));
            }
        }
        Ok(warnings)
    }
}
