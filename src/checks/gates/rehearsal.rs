//! Works out what a command would commit, by trying its staging out in a scratch index.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::analysis::shell::{Act, Effect, Place, Staging};
use crate::config::PROJECT_FILE;
use crate::domain::change::{Change, FileChange, Version};
use crate::domain::discard::Selection;
use crate::domain::event::Commit;
use crate::git::history::NextCommit;
use crate::git::scratch::{self, ScratchIndex};
use crate::git::unfiltered::Unfiltered;
use crate::git::{Git, Repo, ignore, objects};
use crate::sys::paths;

pub struct Rehearsal<'a> {
    repo: &'a Repo,
    effects: &'a [Effect],
    index: ScratchIndex<'a>,
    /// After a commit of the command's, its `head` is a tree.
    next: NextCommit,
    /// The command's last commit, until `next` shows it.
    last_commit: Option<LastCommit>,
    /// What the command has changed and staged since its last commit.
    edits: Vec<Edit>,
}

struct LastCommit {
    amends: bool,
    tree: Result<String>,
}

/// A file that the command changes before it commits it. The scratch index cannot show that change.
#[derive(Debug, Clone)]
pub struct Edit {
    /// From the top.
    pub file: PathBuf,
    /// False if it is only moved or deleted.
    pub writes: bool,
    /// Positions among the command's effects.
    pub made_at: usize,
    pub staged_at: usize,
}

pub struct Rehearsed {
    pub commit: Commit,
    pub edits: Vec<Edit>,
    pub is_replay: bool,
}

impl<'a> Rehearsal<'a> {
    pub fn start(unfiltered: &'a Unfiltered, effects: &'a [Effect]) -> Result<Self> {
        let (next, _) = NextCommit::read(&unfiltered.repo, PROJECT_FILE)?;
        Ok(Self {
            repo: &unfiltered.repo,
            effects,
            index: ScratchIndex::new(unfiltered)?,
            next,
            last_commit: None,
            edits: Vec::new(),
        })
    }

    pub fn stage(
        &mut self,
        staging: Staging,
        paths: &Selection,
        dir: &Path,
        position: usize,
    ) -> Result<()> {
        self.catch_up()?;
        let pathspecs = pathspecs(paths);
        match staging {
            Staging::Add => self.index.add(dir, &["--all"], pathspecs)?,
            Staging::AddIgnored => self.index.add(dir, &["--all", "--force"], pathspecs)?,
            Staging::AddTracked => self.index.add(dir, &["--update"], pathspecs)?,
            Staging::Unstage => return self.index.reset(dir, &self.head()?, pathspecs),
            Staging::Forget => return self.index.remove(dir, pathspecs),
            Staging::Remove | Staging::Move => {
                return self.remove_or_move(staging, dir, pathspecs, position);
            }
        }
        self.note_edits(staging, dir, pathspecs, position)
    }

    pub fn commit(
        &mut self,
        only: Option<&Selection>,
        amends: bool,
        dir: &Path,
        position: usize,
    ) -> Result<Rehearsed> {
        self.catch_up()?;
        let head = self.head()?;
        let mut named = None;
        if let Some(paths) = only {
            named = Some(self.index.files(dir, &head, pathspecs(paths))?);
            self.stage(Staging::AddTracked, paths, dir, position)?;
        }
        let mut commit = Commit {
            change: self.index.change_beyond(&self.next.bases)?,
            ..Commit::default()
        };
        let mut left_out = Vec::new();
        let mut partial = None;
        if let Some(named) = &named {
            let is_other = |file: &mut FileChange| !named.contains(&file.path);
            left_out = commit.change.files.extract_if(.., is_other).collect();
            partial = Some((head.as_str(), &commit.change));
        }
        // It fails on a conflict, which matters only if another step follows.
        let tree = self.index.write_tree(partial);
        self.last_commit = Some(LastCommit { amends, tree });

        if amends && !commit.change.files.is_empty() {
            let mut whole = self.index.change_beyond(self.next.head_parent.as_slice())?;
            let is_left_out = |file: &FileChange| left_out.iter().any(|it| it.path == file.path);
            whole.files.retain(|file| !is_left_out(file));
            commit.amended = Some(whole);
        }
        let edits = std::mem::take(&mut self.edits);
        self.add_edited(&mut commit.change, &edits);
        Ok(Rehearsed {
            commit,
            edits,
            is_replay: self.next.is_replay,
        })
    }

    /// Builds on the command's last commit, so that each commit is judged by its own size.
    fn catch_up(&mut self) -> Result<()> {
        let Some(last) = self.last_commit.take() else {
            return Ok(());
        };
        let tree = last.tree?;
        let old_head = self.next.head.replace(tree.clone());
        if !last.amends {
            self.next.head_parent = old_head;
        }
        self.next.bases = vec![tree];
        self.next.is_replay = false;
        Ok(())
    }

    fn head(&self) -> Result<String> {
        match &self.next.head {
            Some(head) => Ok(head.clone()),
            None => objects::empty_tree(self.repo),
        }
    }

    /// A move is not tried out: its source would count as deleted lines.
    fn remove_or_move(
        &mut self,
        staging: Staging,
        dir: &Path,
        pathspecs: &[String],
        position: usize,
    ) -> Result<()> {
        let mut files = Vec::new();
        let mut sources = pathspecs;
        if staging == Staging::Move
            && let Some((destination, others)) = pathspecs.split_last()
        {
            files.extend(self.relative(&dir.join(destination)));
            sources = others;
        }
        if !sources.is_empty() {
            files.extend(self.index.files(dir, &self.head()?, sources)?);
        }
        for file in files {
            self.edits.push(Edit {
                file,
                writes: false,
                made_at: position,
                staged_at: position,
            });
        }
        if staging == Staging::Remove {
            self.index.remove(dir, pathspecs)?;
        }
        Ok(())
    }

    /// Notes the command's earlier changes that this `git add` takes in.
    fn note_edits(
        &mut self,
        staging: Staging,
        dir: &Path,
        pathspecs: &[String],
        position: usize,
    ) -> Result<()> {
        let mut edits = Vec::new();
        for (made_at, effect) in self.effects.iter().take(position).enumerate() {
            let (paths, writes) = changed_by(effect);
            for path in paths {
                if let Some(file) = self.relative(path)
                    && may_cover(dir, pathspecs, &self.repo.root.join(&file))
                    && !self
                        .edits
                        .iter()
                        .any(|edit| edit.file == file && !edit.writes)
                {
                    edits.push(Edit {
                        file,
                        writes,
                        made_at,
                        staged_at: position,
                    });
                }
            }
        }
        if edits.is_empty() {
            return Ok(());
        }
        let files = edits.iter().map(|edit| &edit.file);
        if staging == Staging::AddTracked {
            let tracked = self.index.files(&self.repo.root, &self.head()?, &[])?;
            edits.retain(|edit| tracked.iter().any(|file| file.starts_with(&edit.file)));
        } else if staging == Staging::Add {
            let ignored = ignore::ignored(Git::at(&self.repo.root), files)?;
            edits.retain(|edit| !ignored.contains(&edit.file));
        }
        self.edits.append(&mut edits);
        Ok(())
    }

    /// Their lines are not known, but their paths are.
    fn add_edited(&self, change: &mut Change, edits: &[Edit]) {
        for edit in edits {
            if change.files.iter().any(|file| file.path == edit.file) {
                continue;
            }
            let mut file = FileChange {
                path: edit.file.clone(),
                ..FileChange::default()
            };
            if self.repo.root.join(&edit.file).symlink_metadata().is_err() {
                file.old = Version::absent();
            }
            change.files.push(file);
        }
    }

    fn relative(&self, path: &Path) -> Option<PathBuf> {
        let real = paths::real_entry(&paths::lexical(path));
        let file = real.strip_prefix(&self.repo.root).ok()?;
        if file.starts_with(".git") || file.as_os_str().is_empty() {
            return None;
        }
        Some(file.to_owned())
    }
}

fn pathspecs(paths: &Selection) -> &[String] {
    match paths {
        Selection::All => &[],
        Selection::Only(pathspecs) => pathspecs,
    }
}

/// The paths that an effect changes, and whether it gives them new content.
fn changed_by(effect: &Effect) -> (&[PathBuf], bool) {
    let Effect::File(act, place) = effect else {
        return (&[], false);
    };
    let paths = match place {
        _ if *act == Act::Read => &[],
        Place::Path(path) => std::slice::from_ref(path),
        Place::Matches { paths, .. } => paths.as_slice(),
        Place::Within(_) | Place::Unknown => &[],
    };
    (paths, matches!(act, Act::Write | Act::WriteTree))
}

/// For a file that need not exist yet, so git cannot be asked. A pattern is taken to cover it.
fn may_cover(dir: &Path, pathspecs: &[String], file: &Path) -> bool {
    for pathspec in pathspecs {
        let is_pattern = pathspec.starts_with(':') || pathspec.contains(['*', '?']);
        let named = paths::real_entry(&paths::lexical(&dir.join(pathspec)));
        if !scratch::is_exclusion(pathspec) && (is_pattern || file.starts_with(named)) {
            return true;
        }
    }
    pathspecs
        .iter()
        .all(|pathspec| scratch::is_exclusion(pathspec))
}
