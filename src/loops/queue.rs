//! `add`, `next`, `skip` and `rollback`: choosing the work, and giving it up.

use std::path::Path;

use anyhow::Result;

use super::reply::{Reply, ReplyKind};
use super::worktree::Uncommitted;
use super::{Engine, require_text};
use crate::checks::rules::Rules;
use crate::domain::change::{Change, FileChange};
use crate::domain::exit::Exit;
use crate::loops::state::{Caller, LogEvent, Loop, Owner, Parking, TargetState, listed};

pub(super) const MAX_NOTE: usize = 1000;

impl Engine {
    /// Queues files or folders, which need not exist yet.
    pub fn add(&self, paths: &[String], note: Option<&str>) -> Reply {
        self.drive(|saved| {
            let note = note
                .map(|note| require_text("the note", note, MAX_NOTE))
                .transpose()?;
            let paths = self.targets(paths)?;
            self.update(|state, _| paths.iter().try_for_each(|path| state.add(path, note)))?;
            let warnings = self.obstacles(&saved.state, &paths)?;
            Ok(Reply::new(ReplyKind::Queued { paths }).warn(warnings))
        })
    }

    /// Openly adds files or folders to the iteration in hand.
    pub fn widen(&self, paths: &[String]) -> Reply {
        self.drive(|saved| {
            let paths = self.targets(paths)?;
            self.update(|state, now| paths.iter().try_for_each(|path| state.widen(path, now)))?;
            let warnings = self.obstacles(&saved.state, &paths)?;
            Ok(Reply::new(ReplyKind::Widened { paths }).warn(warnings))
        })
    }

    /// Locks the next target, or repeats the one in hand. For a supervisor, an empty queue gives an iteration that is
    /// whatever changes.
    pub fn next(&self) -> Reply {
        self.drive(|saved| {
            let state = self.open(&saved.state)?;
            let parked = state.log[saved.state.log.len()..]
                .iter()
                .map(|record| &record.event);
            let parked = parked.filter(|event| matches!(event, LogEvent::Parked { .. }));
            let did = if state.current.is_some() {
                ReplyKind::Locked(self.context(&state))
            } else {
                ReplyKind::QueueEmpty
            };
            Ok(Reply::new(did).warn(parked.map(ToString::to_string)))
        })
    }

    pub(super) fn open(&self, state: &Loop) -> Result<Loop> {
        state.require_running()?;
        let is_supervised = state.owner == Owner::Supervisor;
        let is_untouched =
            is_supervised && Uncommitted::read(&self.repo)?.touched(state).is_empty();
        if state.current.is_none() {
            self.survey(state, false)?;
        }
        if is_supervised {
            self.claim_next_target(state)?;
        }
        self.update(|state, now| {
            self.claim(state, self.session());
            if is_untouched {
                state.prefer_queue();
            }
            state.open(is_supervised && self.caller == Caller::Supervisor, now)
        })?;
        self.reconcile()?;
        let state = self.load()?.state;
        state.require_running()?;
        Ok(state)
    }

    /// Closes a target that needs no change: the one at `path`, or else the one in hand or next in the queue.
    pub fn skip(&self, path: Option<&str>, why: &str) -> Reply {
        self.drive(|saved| {
            let (state, why) = (saved.state, require_text("--why", why, MAX_NOTE)?);
            let path = path.map(|path| self.locate(path)).transpose()?;
            state.require_running()?;
            if state
                .target()
                .is_some_and(|target| path.is_none() || target.path == path)
            {
                let touched = Uncommitted::read(&self.repo)?.touched(&state);
                if !touched.is_empty() {
                    let why = format!(
                        "{} has changed; commit that, or run `gate loop rollback`",
                        listed(&touched)
                    );
                    return Err(state.refuse(why).into());
                }
                self.apply(|state, now| {
                    state.close_undone(
                        None,
                        TargetState::Skipped {
                            why: why.to_owned(),
                        },
                        now,
                    )
                })?;
                return Ok(Reply::new(ReplyKind::Skipped {
                    path: state.target_name(),
                }));
            }
            let path = self.update(|state, now| state.skip_waiting(path.as_deref(), why, now))?;
            Ok(Reply::new(ReplyKind::Skipped { path }))
        })
    }

    /// Undoes the iteration in hand, after a snapshot, and keeps its target queued.
    pub fn rollback(&self) -> Reply {
        self.drive(|saved| {
            saved.state.require_iteration()?;
            if self.caller != Caller::Human && self.caller != Caller::Supervisor {
                saved.state.require_running()?;
            }
            self.check_worker_state()?;
            if saved.state.halted_at().is_some() {
                self.survey(&saved.state, false)?;
            }
            let (snapshot, _) = self.roll_back(|_| TargetState::Queued)?;
            Ok(Reply::new(ReplyKind::RolledBack {
                path: saved.state.target_name(),
                snapshot,
            }))
        })
    }

    fn targets(&self, given: &[String]) -> Result<Vec<String>> {
        let paths = given
            .iter()
            .map(|path| self.locate(path))
            .collect::<Result<Vec<_>>>()?;
        if paths.is_empty() || paths.iter().any(String::is_empty) {
            return Err(Exit::Refused
                .because("a target is a file or a folder, and not the whole repository"));
        }
        let is_nested = |folder: &Path| {
            !folder.as_os_str().is_empty() && self.repo.root.join(folder).join(".git").exists()
        };
        if let Some(folder) = paths
            .iter()
            .find_map(|path| Path::new(path).ancestors().find(|it| is_nested(it)))
        {
            let why = format!(
                "{} is a repository of its own, so this loop cannot commit in it",
                folder.display()
            );
            return Err(Exit::Refused.because(why));
        }
        // `./` keeps a name that starts with a colon from being read as pathspec magic.
        let dotted = paths.iter().map(|path| format!("./{path}"));
        let ignored = self
            .repo
            .git(["check-ignore", "-z", "--stdin"])
            .input_paths(dotted)
            .paths()
            .unwrap_or_default();
        match ignored.first() {
            Some(path) => Err(Exit::Refused.because(format!(
                "git ignores {}, so it cannot be committed",
                path.display()
            ))),
            None => Ok(paths),
        }
    }

    /// What will stand in the way of these targets, said before any work goes into them.
    fn obstacles(&self, state: &Loop, paths: &[String]) -> Result<Vec<String>> {
        let files = paths
            .iter()
            .map(|path| FileChange {
                path: path.into(),
                ..FileChange::default()
            })
            .collect();
        let forbidden = Rules::binding(&self.repo, "HEAD")?.judge(&Change { files });
        let users = paths.iter().filter(|path| state.is_users(path));
        let users = users.map(|path| format!("{path} will be parked: {}", Parking::UserChanges));
        let absent = paths
            .iter()
            .filter(|path| self.repo.root.join(path).symlink_metadata().is_err());
        let absent = absent.map(|path| format!("{path} does not exist yet"));
        Ok(forbidden
            .into_iter()
            .map(|violation| violation.message)
            .chain(users)
            .chain(absent)
            .collect())
    }
}
