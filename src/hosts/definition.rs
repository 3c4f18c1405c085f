//! Agents and skills that are defined by a Markdown file with frontmatter.

use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::hosts::Host;
use crate::sys::{env, files};

/// Deep enough for any real layout, and an end to a loop of symbolic links.
const MAX_DEPTH: usize = 6;

#[derive(Debug, Clone)]
pub struct Definition {
    pub file: PathBuf,
    frontmatter: String,
}

impl Definition {
    pub fn read(file: &Path) -> Option<Self> {
        let text = super::read(file)?;
        let mut lines = text.trim_start().lines();
        let opened = lines.next()?.trim_end() == "---";
        let frontmatter: Vec<&str> = lines
            .take_while(|line| opened && line.trim_end() != "---")
            .collect();
        Some(Self {
            file: file.to_owned(),
            frontmatter: frontmatter.join("\n"),
        })
    }

    /// The definition in or below `folder` that goes by `name`.
    pub fn find(folder: &Path, name: &str) -> Option<Self> {
        let likely =
            Self::read(&folder.join(format!("{name}.md"))).filter(|likely| likely.is_named(name));
        likely.or_else(|| Self::search(folder, name, MAX_DEPTH))
    }

    fn search(folder: &Path, name: &str, depth: usize) -> Option<Self> {
        listing(folder).iter().find_map(|path| {
            if path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
            {
                Self::read(path).filter(|definition| definition.is_named(name))
            } else {
                Self::search(path, name, depth.checked_sub(1)?)
            }
        })
    }

    pub fn is_named(&self, name: &str) -> bool {
        let own = self
            .field("name")
            .or_else(|| Some(self.file.file_stem()?.to_string_lossy().into_owned()));
        own.is_some_and(|own| loose(&own) == loose(name))
    }

    /// A top-level scalar. The hosts accept frontmatter that is not YAML, such as `description: Use when: x`.
    pub fn field(&self, key: &str) -> Option<String> {
        let mut lines = self.frontmatter.lines();
        let value = lines.find_map(|line| {
            let (name, value) = line.split_once(':')?;
            name.trim_end()
                .trim_matches(['"', '\''])
                .eq_ignore_ascii_case(key)
                .then_some(value)
        })?;
        let value = match uncommented(value) {
            "" | ">" | ">-" | "|" | "|-" => {
                uncommented(lines.next().filter(|next| next.starts_with([' ', '\t']))?)
            }
            value => value,
        };
        Some(value.trim_matches(['"', '\'']).trim().to_owned()).filter(|value| !value.is_empty())
    }
}

fn uncommented(value: &str) -> &str {
    value.split(" #").next().unwrap_or_default().trim()
}

/// Claude Code finds `projopus` when asked for `Proj Opus`.
pub fn loose(name: &str) -> String {
    name.to_lowercase()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect()
}

/// A folder's entries in a fixed order, or nothing if it cannot be listed.
pub fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = files::entries(folder).collect();
    paths.sort();
    paths
}

/// A host's folders that apply in `cwd`, the one that wins first: the project's, nearest first, then the user's.
pub fn host_folders(host: Host, cwd: &Path) -> Vec<PathBuf> {
    let (home, repo) = (env::home(), Repo::around(cwd));
    let above = cwd
        .ancestors()
        .take_while(|dir| Some(*dir) != home.as_deref())
        .map(Path::to_owned);
    let elsewhere = [
        repo.as_ref().and_then(Repo::main_root).map(Path::to_owned),
        env::path("CLAUDE_PROJECT_DIR"),
    ];
    let projects = above
        .chain(elsewhere.into_iter().flatten())
        .map(|dir| dir.join(host.folder));
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in projects.chain([host.user_folder()]) {
        if !folders.contains(&folder) && folder.is_dir() {
            folders.push(folder);
        }
    }
    folders
}
