//! The commit that git is about to make.

use anyhow::Result;

use crate::checks::rules::{self, Rules};
use crate::domain::change::{Change, FileChange};
use crate::git::Repo;
use crate::git::diff::{self, Target};
use crate::git::objects::{self, Object};
use crate::sys::{ancestry, env};

pub struct Pending<'a> {
    pub repo: &'a Repo,
    pub head: Option<String>,
    head_parent: Option<String>,
    committed_config: Option<Object>,
    /// Whether it is part of a merge, a rebase or a cherry-pick, whose content comes from existing commits.
    pub is_replay: bool,
    /// What the committer brings, which in a replay is only what git would not have done by itself.
    pub change: Change,
}

impl<'a> Pending<'a> {
    pub fn read(repo: &'a Repo) -> Result<Self> {
        let names = [
            &rules::file_in("HEAD"),
            "HEAD",
            "HEAD^",
            "AUTO_MERGE",
            "CHERRY_PICK_HEAD",
            "REBASE_HEAD",
        ];
        let [committed_config, ids @ ..] = objects::read(repo, names)?;
        let [head, head_parent, merged, picked, rebased] =
            ids.map(|object| object.map(|object| object.id));

        let read = |name| {
            std::fs::read(repo.git_dir.join(name))
                .map(|text| String::from_utf8_lossy(&text).into_owned())
        };
        let mut sources: Vec<String> = read("MERGE_HEAD")
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect();
        let squashed = read("SQUASH_MSG").unwrap_or_default();
        sources.extend(
            squashed
                .lines()
                .find_map(|line| line.strip_prefix("commit "))
                .map(str::to_owned),
        );
        sources.extend(picked);
        // `REBASE_HEAD` and `AUTO_MERGE` outlast the operations that wrote them.
        let is_rebase = ["rebase-merge", "rebase-apply"]
            .iter()
            .any(|name| repo.git_dir.join(name).exists());
        sources.extend(rebased.filter(|_| is_rebase));
        let is_replay = is_rebase || !sources.is_empty();

        let bases: Vec<String> = merged
            .filter(|_| is_replay)
            .into_iter()
            .chain(head.clone())
            .chain(sources)
            .collect();
        let change = diff::beyond(repo, &bases, Target::Staged)?;
        Ok(Self {
            repo,
            head,
            head_parent,
            committed_config,
            is_replay,
            change,
        })
    }

    pub fn rules(&self) -> Result<Rules> {
        Rules::from_object(self.repo, "HEAD", self.committed_config.clone())
    }

    /// For `--amend`, all that the commit will hold.
    pub fn amended(&self) -> Result<Option<Change>> {
        let is_amend =
            |word: &String| word.len() >= "--am".len() && "--amend".starts_with(word.as_str());
        let amends =
            !self.is_replay && ancestry::git().is_some_and(|(_, words)| words.iter().any(is_amend));
        amends
            .then(|| diff::between(self.repo, self.head_parent.as_deref(), Target::Staged))
            .transpose()
    }

    /// Puts these files' entries back as they are in the last commit. The files on disk are not touched.
    pub fn unstage(&self, files: &[FileChange]) -> Result<()> {
        let mut entries = Vec::new();
        for file in files {
            let before = file.renamed_from.as_ref().unwrap_or(&file.path);
            for (mode, path) in [("0", &file.path), (&file.old.mode, before)] {
                entries.extend(format!("{mode} {}\t", file.old.id).bytes());
                entries.extend(path.as_os_str().as_encoded_bytes().iter().chain(b"\0"));
            }
        }
        let update = || {
            self.repo
                .git(["update-index", "-z", "--index-info"])
                .input(entries.clone())
        };
        update().run()?;
        // `git commit <paths>` commits from one index, and has a second ready to become the real one.
        let is_partial =
            |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b"next-index-");
        let next = self.repo.git_dir.join("index.lock");
        if env::path("GIT_INDEX_FILE")
            .is_some_and(|index| index.file_name().is_some_and(is_partial))
            && next.exists()
        {
            update().env("GIT_INDEX_FILE", next).run()?;
        }
        Ok(())
    }
}
