//! What is uncommitted in the worktree, and whose it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::ignored::Ignored;
use crate::checks::content::Content;
use crate::git::Git;
use crate::git::Repo;
use crate::loops::state::{FileOwner, HeldFile, Loop, Owner};
use crate::rules::commands::removal::is_cache;
use crate::sys::{files, paths};
use crate::undo;

/// When a snapshot of everything is too large, files up to this size are still saved.
const SMALL_FILE: u64 = 1 << 20;

/// The files whose working copy or index entry differs from the last commit, less the caches of tools.
pub struct Uncommitted(BTreeMap<String, File>);

#[derive(Default)]
struct File {
    /// Exact, where the key is not UTF-8.
    path: PathBuf,
    in_head: bool,
    content: String,
    staged: String,
}

pub fn head(repo: &Repo) -> Result<Option<String>> {
    let id = repo
        .git(["rev-list", "-1", "--ignore-missing", "HEAD", "--"])
        .text()?;
    Ok(Some(id).filter(|id| !id.is_empty()))
}

/// The operation that git is in the middle of, which a commit would become part of.
pub fn unfinished_operation(repo: &Repo) -> Option<&'static str> {
    let signs = [
        ("MERGE_HEAD", "merge"),
        ("rebase-merge", "rebase"),
        ("rebase-apply", "rebase"),
        ("CHERRY_PICK_HEAD", "cherry-pick"),
        ("REVERT_HEAD", "revert"),
    ];
    signs
        .into_iter()
        .find(|(file, _)| repo.git_dir.join(file).exists())
        .map(|(_, operation)| operation)
}

/// git, given exactly these files as its pathspec. There must be at least one, since none means all.
pub fn git_on(repo: &Repo, args: &[&str], files: &[PathBuf]) -> Git {
    repo.git(args)
        .args(["--pathspec-from-file=-", "--pathspec-file-nul"])
        .literal()
        .input_paths(files)
}

impl Uncommitted {
    pub fn read(repo: &Repo) -> Result<Self> {
        let status = [
            "status",
            "--porcelain=v2",
            "-z",
            "-uall",
            "--no-renames",
            "--ignore-submodules=all",
        ];
        let (listing, mut files) = (repo.git(status).bytes()?, BTreeMap::<String, File>::new());
        let ignored = Ignored::by_run(repo);
        let is_beneath_notice = |path: PathBuf| is_cache(&path) || ignored.has(&path);
        for record in listing.split(|&byte| byte == 0) {
            let count = match record.first() {
                Some(b'1') => 9,
                Some(b'u') => 11,
                // A final slash marks a nested repository.
                Some(b'?')
                    if !record.ends_with(b"/")
                        && !is_beneath_notice(paths::from_bytes(&record[2..])) =>
                {
                    2
                }
                _ => continue,
            };
            let fields: Vec<&[u8]> = record.splitn(count, |&byte| byte == b' ').collect();
            let name = fields
                .get(count - 1)
                .context("cannot make sense of git's status")?;
            let text = |index: usize| String::from_utf8_lossy(fields[index]);
            let file = files.entry(text(count - 1).into_owned()).or_default();
            file.path = paths::from_bytes(name);
            if count > 2 {
                (file.in_head, file.staged) =
                    (text(3) != "000000", format!("{} {}", text(4), text(7)));
                file.content = text(count / 2 + 1).into_owned();
            }
        }
        if !files.is_empty() {
            let content = Content::of(repo)?;
            files
                .values_mut()
                .for_each(|file| file.content += content.id(&file.path).unwrap_or_default());
        }
        Ok(Self(files))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Whether the file is in no commit.
    pub fn is_new(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|file| !file.in_head)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn paths(&self, names: &[String]) -> Vec<PathBuf> {
        names
            .iter()
            .map(|name| {
                self.0
                    .get(name)
                    .map_or_else(|| name.into(), |file| file.path.clone())
            })
            .collect()
    }

    /// The files that are not as the loop recorded them.
    pub fn changed(&self, state: &Loop) -> Vec<String> {
        let is_same = |name: &str, file: &File| {
            state
                .held
                .get(name)
                .is_some_and(|held| held.content == file.content && held.staged == file.staged)
        };
        let differing = self
            .0
            .iter()
            .filter(|(name, file)| !is_same(name, file))
            .map(|(name, _)| name);
        differing
            .chain(state.held.keys().filter(|name| !self.has(name)))
            .cloned()
            .collect()
    }

    /// The changed files that the iteration in hand answers for. Under a supervisor nobody else is at work.
    pub fn touched(&self, state: &Loop) -> Vec<String> {
        let is_own = |name: &String| match state.held.get(name) {
            Some(held) if held.owner == FileOwner::Nobody => state.names(name),
            _ if state.owner == Owner::Supervisor => !state.is_users(name),
            _ => state.scope_violation(name).is_none(),
        };
        self.changed(state).into_iter().filter(is_own).collect()
    }

    /// Saves these files as they are now, and gives the loop's record of them. A clean file has no record.
    pub fn hold(&self, repo: &Repo, names: &[String], owner: FileOwner) -> Holding {
        let names_now: Vec<String> = names
            .iter()
            .filter(|name| self.has(name))
            .cloned()
            .collect();
        let save = |paths: Vec<PathBuf>| {
            let id = (!paths.is_empty())
                .then(|| undo::checkpoint(repo, &paths, "uncommitted during a loop").ok())??;
            Some((id, paths))
        };
        let is_small = |path: &PathBuf| {
            !fs::symlink_metadata(repo.root.join(path)).is_ok_and(|file| file.len() > SMALL_FILE)
        };
        let paths = self.paths(&names_now);
        let (id, saved) = save(paths.clone())
            .or_else(|| save(paths.into_iter().filter(is_small).collect()))
            .unzip();
        let saved: std::collections::BTreeSet<PathBuf> = saved.into_iter().flatten().collect();
        let record = |file: &File| {
            let snapshot = id.clone().filter(|_| saved.contains(&file.path));
            HeldFile {
                owner,
                content: file.content.clone(),
                staged: file.staged.clone(),
                snapshot,
            }
        };
        Holding(
            names
                .iter()
                .map(|name| (name.clone(), self.0.get(name).map(record)))
                .collect(),
        )
    }

    /// Records as the user's whatever has changed that is not the iteration's. That includes what was written in its
    /// folder or its tests while the loop stood still.
    pub fn survey(&self, repo: &Repo, state: &Loop) -> Holding {
        let mut own = if state.current.is_some() {
            self.touched(state)
        } else {
            Vec::new()
        };
        if let Some(halt) = state
            .halted_at()
            .filter(|_| state.owner != Owner::Supervisor)
        {
            own.retain(|name| {
                state.names(name)
                    || files::modified(&repo.root.join(name)).is_none_or(|at| at <= halt)
            });
        }
        let mut others = self.changed(state);
        others.retain(|name| !own.contains(name));
        let is_generated = |name: &String| {
            state
                .held
                .get(name)
                .is_some_and(|held| held.owner == FileOwner::Nobody)
        };
        let (generated, users): (Vec<String>, Vec<String>) =
            others.into_iter().partition(is_generated);
        let holdings = [(users, FileOwner::User), (generated, FileOwner::Nobody)];
        Holding(
            holdings
                .iter()
                .flat_map(|(names, owner)| self.hold(repo, names, *owner).0)
                .collect(),
        )
    }

    /// Makes these files what they were when the loop recorded them, or else what the last commit has.
    pub fn put_back(&self, repo: &Repo, state: &Loop, names: &[String]) -> Result<()> {
        let (mut new, mut tracked, mut saved) = (
            Vec::new(),
            Vec::new(),
            BTreeMap::<&str, Vec<PathBuf>>::new(),
        );
        for (name, path) in names.iter().zip(self.paths(names)) {
            match state.held.get(name) {
                Some(held) => {
                    let id = held
                        .snapshot
                        .as_deref()
                        .with_context(|| format!("{name} was too large to save"))?;
                    saved.entry(id).or_default().push(path);
                }
                None if self.is_new(name) => new.push(path),
                None => tracked.push(path),
            }
        }
        if !new.is_empty() {
            repo.git(["update-index", "--force-remove", "-z", "--stdin"])
                .input_paths(&new)
                .run()?;
        }
        for path in new
            .iter()
            .filter(|path| repo.root.join(path).symlink_metadata().is_ok())
        {
            fs::remove_file(repo.root.join(path))
                .with_context(|| format!("cannot remove {}", path.display()))?;
            let mut folders = path
                .ancestors()
                .skip(1)
                .filter(|folder| !folder.as_os_str().is_empty());
            let _ = folders.try_for_each(|folder| fs::remove_dir(repo.root.join(folder)));
        }
        if !tracked.is_empty() {
            git_on(
                repo,
                &["restore", "--source=HEAD", "--staged", "--worktree"],
                &tracked,
            )
            .run()?;
        }
        saved
            .iter()
            .try_for_each(|(id, paths)| undo::roll_back(repo, id, paths))
    }
}

/// New records of uncommitted files, made outside the state's lock and entered under it.
pub struct Holding(Vec<(String, Option<HeldFile>)>);

impl Holding {
    pub fn enter(self, state: &mut Loop) {
        for (name, held) in self.0 {
            match held {
                Some(held) => state.held.insert(name, held),
                None => state.held.remove(&name),
            };
        }
    }
}
