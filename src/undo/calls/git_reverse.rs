//! Puts `HEAD`, branches, stashes and the index back as they were before a change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::entry::{GitChange, Head, net};
use super::git_state::{read_head, read_refs};
use crate::git::history::{self, Range};
use crate::git::staging::{self, IndexEntry};
use crate::git::stashes::{self, Stash};
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, branches, packs, refs};
use crate::undo::store::Blobs;

#[derive(Default)]
pub struct GitPlan {
    pub head: Option<Head>,
    refs: BTreeMap<String, Option<String>>,
    pub index: BTreeMap<PathBuf, IndexEntry>,
    stashes_to_store: Vec<Stash>,
    stashes_to_drop: Vec<Stash>,
    /// What stays as it is, each as a sentence.
    pub notes: Vec<String>,
}

impl GitPlan {
    /// An error means that `HEAD` cannot go back, and so nothing may.
    pub fn new(repo: &Repo, blobs: &Blobs, change: &GitChange) -> Result<Self> {
        let mut plan = Self::default();
        for &pack in &change.packs {
            packs::unpack(repo, blobs.read(pack)?)?;
        }
        if !packs::is_complete(repo, &change.earlier_objects())? {
            let note =
                "git's own state stays, because the repository no longer has the old commits";
            plan.notes.push(note.to_owned());
            return Ok(plan);
        }
        let head = read_head(repo)?;
        plan.add_head(repo, change, &head)?;
        plan.add_refs(repo, change, &head)?;
        plan.add_index(repo, change)?;
        plan.stashes_to_store = stashes::difference(&change.dropped_stashes, &change.added_stashes);
        plan.stashes_to_drop = stashes::difference(&change.added_stashes, &change.dropped_stashes);
        Ok(plan)
    }

    fn add_head(&mut self, repo: &Repo, change: &GitChange, now: &Head) -> Result<()> {
        let Some(moved) = net(change.head.clone()).remove(&()) else {
            return Ok(());
        };
        if moved.was_interrupted {
            bail!("somebody else moved HEAD between these calls");
        }
        // The second is an undo that was cut short after moving a branch.
        let half_way = Head {
            branch: moved.after.branch.clone(),
            commit: moved.before.commit.clone(),
        };
        if *now != moved.after && *now != half_way && *now != moved.before {
            bail!("HEAD has moved since");
        }
        let is_switch = moved.before.branch != moved.after.branch;
        if !is_switch
            && *now == moved.after
            && has_pushed(repo, &moved.after.commit, &[&moved.before.commit])?
        {
            bail!("the commit is on a remote already; use `git revert` to take it back");
        }
        if *now != moved.before {
            self.head = Some(moved.before);
        }
        Ok(())
    }

    fn add_refs(&mut self, repo: &Repo, change: &GitChange, head: &Head) -> Result<()> {
        let refs = read_refs(repo)?;
        let old_head = self.head.as_ref().unwrap_or(head).clone();
        for (name, moved) in net(change.refs.clone()) {
            let now = refs.get(&name).cloned();
            if now == moved.before {
                continue;
            }
            let is_checked_out = head.branch.as_ref() == Some(&name);
            let problem = if now != moved.after {
                "has moved since"
            } else if is_checked_out && self.head.is_none() {
                "is checked out now"
            } else if has_pushed(repo, &now, &[&moved.before, &old_head.commit])? {
                "has commits that are on a remote already"
            } else {
                self.refs.insert(name, moved.before);
                continue;
            };
            let short_name = refs::short_name(&name);
            let concerns_head = is_checked_out || old_head.branch.as_ref() == Some(&name);
            if self.head.is_some() && concerns_head {
                bail!("{short_name} {problem}");
            }
            self.notes
                .push(format!("{short_name} stays, because it {problem}"));
        }
        Ok(())
    }

    fn add_index(&mut self, repo: &Repo, change: &GitChange) -> Result<()> {
        let changes = net(change.index.clone());
        if changes.is_empty() {
            return Ok(());
        }
        let paths: Vec<PathBuf> = changes.keys().map(|path| path.0.clone()).collect();
        let mut index = Unfiltered::open(repo)?.index(&paths)?;
        for (path, staged) in changes {
            // What was staged or committed since stays.
            if index.remove(&path.0).unwrap_or_default() == staged.after {
                self.index.insert(path.0, staged.before);
            }
        }
        Ok(())
    }

    /// A stash holds files that did not all come back, so it must stay.
    pub fn keep_stashes(&mut self) {
        self.stashes_to_drop.clear();
    }

    /// Call it before any file is written, so that a locked index changes nothing.
    pub fn write_index(&self, repo: &Repo) -> Result<()> {
        staging::write(repo, &self.index_entries())
    }

    /// Call it once the files are back. Gives a phrase for each thing that it put back.
    pub fn finish(&self, repo: &Repo) -> Result<Vec<String>> {
        let mut done = Vec::new();
        for (name, tip) in &self.refs {
            if let Some(tip) = tip {
                branches::set_ref(repo, name, Some(tip))?;
                done.push(format!("{} to {tip:.10}", refs::short_name(name)));
            }
        }
        if let Some(head) = &self.head {
            match (&head.branch, &head.commit) {
                (Some(branch), _) => {
                    branches::attach_head(repo, branch)?;
                    done.push(format!("HEAD on {}", refs::short_name(branch)));
                }
                (None, commit) => {
                    branches::set_ref(repo, "HEAD", commit.as_deref())?;
                    done.push(format!(
                        "HEAD to {:.10}",
                        commit.as_deref().unwrap_or_default()
                    ));
                }
            }
        }
        for (name, tip) in &self.refs {
            if tip.is_none() {
                branches::set_ref(repo, name, None)?;
                done.push(format!("no {}", refs::short_name(name)));
            }
        }
        let stored = stashes::store_missing(repo, &self.stashes_to_store)?;
        for stash in &self.stashes_to_drop {
            stashes::drop(repo, &stash.commit)?;
        }
        if !stored.is_empty() || !self.stashes_to_drop.is_empty() {
            done.push("the stash".to_owned());
        }
        if !self.index.is_empty() {
            staging::finish_writing(repo, &self.index_entries())?;
            done.push("the index".to_owned());
        }
        Ok(done)
    }

    fn index_entries(&self) -> Vec<(&Path, &IndexEntry)> {
        let entries = self.index.iter();
        entries
            .map(|(path, entry)| (path.as_path(), entry))
            .collect()
    }
}

/// Whether a remote has any of the commits that `tip` has and none of `bases` has.
fn has_pushed(repo: &Repo, tip: &Option<String>, bases: &[&Option<String>]) -> Result<bool> {
    let Some(tip) = tip else {
        return Ok(false);
    };
    let new_commits = Range::new([tip]).excluding(bases.iter().copied().flatten());
    let unpushed = new_commits.clone().excluding(history::remote_tips(repo)?);
    Ok(history::count(repo, &unpushed)? < history::count(repo, &new_commits)?)
}
