//! Carries out what the state says is under way: a commit, an undo, or the return of an approved change.
//!
//! A verb writes its intent and then calls the same code that recovery does, so a kill anywhere changes nothing.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::worktree::{self, Uncommitted, git_on};
use super::{Engine, store};
use crate::git::Repo;
use crate::git::diff::{self, Target};
use crate::loops::state::{
    Evidence, FileOwner, Intent, Loop, Parking, PendingChange, TargetState, listed, message,
};
use crate::store::approvals::Key;
use crate::sys::clock;
use crate::undo;

/// How long a parked change stays on the list for `gate approve`. Any loop command lists it again.
const PATIENCE: Duration = Duration::from_hours(7 * 24);

/// What came of `git commit`.
pub(super) enum Landing {
    Landed,
    Absent,
    /// A git hook put these files into the commit in a form that was not verified, so it was taken back.
    Altered(Vec<String>),
}

pub(super) fn approval_key(repo: &Repo, state: &Loop, diff: &str) -> Key {
    Key::new(&format!("loop {} {diff}", state.id), &repo.root)
}

/// Queues the parked changes that a person has approved, and keeps the others on the list for `gate approve`.
pub fn collect_approvals(repo: &Repo, state: &Loop) -> Result<()> {
    for wait in state
        .targets
        .iter()
        .filter_map(|target| target.state.pending_change())
    {
        let key = approval_key(repo, state, &wait.diff);
        if key.is_approved() {
            store::update(repo, |state| {
                state.approve(&wait.diff, clock::now());
                Ok(())
            })?;
            key.spend(None);
        } else {
            let subject = wait.message.trim().lines().next().unwrap_or_default();
            let what = format!(
                "a loop's change to {} (snapshot {}): {subject}",
                listed(&wait.files),
                wait.snapshot
            );
            // A sandbox may keep the agent out of the state folder. The next hook or human command lists it.
            let _ = key.request(&what, PATIENCE);
        }
    }
    Ok(())
}

impl Engine {
    pub(super) fn reconcile(&self) -> Result<()> {
        let Some(state) = store::load(&self.repo)?.map(|saved| saved.state) else {
            return Ok(());
        };
        match state
            .current
            .as_ref()
            .and_then(|iteration| iteration.intent.clone())
        {
            Some(Intent::Commit {
                parent,
                tree,
                evidence,
            }) => {
                self.settle_commit(&state, parent.as_deref(), &tree, evidence)?;
            }
            Some(Intent::Undo { snapshot, then }) => {
                // Somebody may have edited the files since the kill.
                self.save_touched(&state, &Uncommitted::read(&self.repo)?)?;
                self.settle_undo(&state, snapshot, then)?;
            }
            Some(Intent::RestoreApproved) => self.revive(&state)?,
            None if state.is_out_of_retries() => {
                self.roll_back(|snapshot| TargetState::Parked(Parking::Failed { snapshot }))?;
            }
            None => {}
        }
        collect_approvals(&self.repo, &state)
    }

    /// The intent stays if the commit is absent, since a git that outlived a killed gate may yet make it.
    pub(super) fn settle_commit(
        &self,
        state: &Loop,
        parent: Option<&str>,
        tree: &str,
        evidence: Evidence,
    ) -> Result<Landing> {
        let log = self.repo.git([
            "log",
            "--first-parent",
            "--no-show-signature",
            "--ignore-missing",
            "-z",
        ]);
        let log = log
            .args(["--format=%H %T %P%n%B", "HEAD"])
            .args(parent.map(|id| format!("^{id}")))
            .arg("--")
            .text()?;
        let Some((ids, body)) = log
            .trim_end_matches('\0')
            .rsplit('\0')
            .next()
            .and_then(|oldest| oldest.split_once('\n'))
        else {
            return Ok(Landing::Absent);
        };
        let mut ids = ids.split_whitespace();
        let (id, found_tree) = ids
            .next()
            .zip(ids.next())
            .context("cannot make sense of git's log")?;
        if found_tree == tree {
            let files = diff::between(&self.repo, parent, Target::Tree(tree))?.paths();
            git_on(&self.repo, &["reset", "-q"], &files).run()?;
            self.land(
                state,
                Evidence {
                    commit: Some(id.to_owned()),
                    ..evidence
                },
            )?;
            return Ok(Landing::Landed);
        }
        if ids.next() != parent
            || !body.contains(&message::loop_trailer(&state.id))
            || !log.starts_with(id)
        {
            return Ok(Landing::Absent);
        }
        let altered = diff::between(&self.repo, Some(tree), Target::Tree(id))?.paths();
        self.move_head(id, parent, "a hook changed the verified commit")?;
        Ok(Landing::Altered(
            altered
                .iter()
                .map(|path| path.to_string_lossy().into_owned())
                .collect(),
        ))
    }

    /// Moves the branch and nothing else. The reflog keeps the commit that it leaves.
    pub(super) fn move_head(&self, from: &str, to: Option<&str>, why: &str) -> Result<()> {
        let operands = to.map_or(["-d", "HEAD", from], |to| ["HEAD", to, from]);
        self.repo
            .git(["update-ref", "-m", &format!("gate loop: {why}")])
            .args(operands)
            .run()
    }

    /// Closes the iteration as verified, and records what it leaves uncommitted.
    pub(super) fn land(&self, state: &Loop, evidence: Evidence) -> Result<()> {
        let uncommitted = Uncommitted::read(&self.repo)?;
        let (left_out, weakened) = self.left_out(state, &uncommitted, &evidence.files)?;
        let is_new = |name: &&String| uncommitted.is_new(name) && !state.held.contains_key(*name);
        let new: Vec<String> = left_out.iter().filter(is_new).cloned().collect();
        let own = if evidence.commit.is_some() {
            FileOwner::User
        } else {
            FileOwner::Verified
        };
        let holdings = [(&evidence.files, own), (&new, FileOwner::Nobody)];
        let holdings = holdings.map(|(names, owner)| uncommitted.hold(&self.repo, names, owner));
        self.apply(|state, now| {
            holdings
                .into_iter()
                .for_each(|holding| holding.enter(state));
            state.set_external_files(left_out, weakened, now);
            state.head = evidence.commit.clone().or(state.head.take());
            state.close_verified(evidence, now);
        })
    }

    /// Saves the iteration's change, undoes it, and leaves the target in the state that `then` makes of the snapshot.
    pub(super) fn roll_back(
        &self,
        then: impl FnOnce(Option<String>) -> TargetState,
    ) -> Result<(Option<String>, TargetState)> {
        let state = self.load()?.state;
        let snapshot = self.save_touched(&state, &Uncommitted::read(&self.repo)?)?;
        let then = then(snapshot.clone());
        self.apply(|state, _| {
            state.set_intent(Some(Intent::Undo {
                snapshot: snapshot.clone(),
                then: then.clone(),
            }))
        })?;
        self.settle_undo(&state, snapshot.clone(), then.clone())?;
        Ok((snapshot, then))
    }

    fn save_touched(&self, state: &Loop, uncommitted: &Uncommitted) -> Result<Option<String>> {
        let mut names = uncommitted.touched(state);
        names.extend(
            uncommitted
                .names()
                .filter(|name| state.names(name))
                .cloned(),
        );
        let label = format!(
            "loop iteration {}: {}",
            state.iterations,
            state.target_name()
        );
        (!names.is_empty())
            .then(|| undo::checkpoint(&self.repo, &uncommitted.paths(&names), &label))
            .transpose()
    }

    fn settle_undo(&self, state: &Loop, snapshot: Option<String>, then: TargetState) -> Result<()> {
        let uncommitted = Uncommitted::read(&self.repo)?;
        if let Err(error) = uncommitted.put_back(&self.repo, state, &uncommitted.touched(state)) {
            // Otherwise every later command would fail in the same way.
            self.apply(|state, _| state.set_intent(None))?;
            return Err(error.context("cannot roll the iteration back"));
        }
        self.apply(|state, now| state.close_undone(snapshot, then, now))
    }

    /// An approval is for one exact diff, so a change whose files have moved on has to be made again.
    fn revive(&self, state: &Loop) -> Result<()> {
        let Some(change) = state
            .current
            .as_ref()
            .and_then(|iteration| iteration.approved.as_ref())
        else {
            return self.apply(|state, _| state.set_intent(None));
        };
        let files: Vec<PathBuf> = change.files.iter().map(PathBuf::from).collect();
        let is_back = self.still_applies(state, change, &files)?
            && undo::roll_back(&self.repo, &change.snapshot, &files).is_ok();
        self.apply(|state, _| {
            state.set_intent(None);
            if !is_back {
                let error = format!(
                    "the approved change in snapshot {} no longer applies; make it again",
                    change.snapshot
                );
                state.drop_approved_change(error);
            }
        })
    }

    fn still_applies(
        &self,
        state: &Loop,
        change: &PendingChange,
        files: &[PathBuf],
    ) -> Result<bool> {
        let is_taken = |name: &String| {
            state.is_users(name)
                || state
                    .held
                    .get(name)
                    .is_some_and(|held| held.owner == FileOwner::Verified)
        };
        let since = worktree::head(&self.repo)?
            .map(|head| diff::between(&self.repo, change.base.as_deref(), Target::Tree(&head)));
        let since = since.transpose()?.unwrap_or_default().paths();
        Ok(!change.files.iter().any(is_taken) && !files.iter().any(|file| since.contains(file)))
    }
}
