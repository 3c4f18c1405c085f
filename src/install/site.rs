//! A place that a host loads hooks from: its folder in the user's home, or in a project.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hook_file::{HookFile, Shape};
use crate::git::Repo;
use crate::hosts::Host;
use crate::sys::{env, paths, program};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    pub host: Host,
    /// Such as `~/.claude`.
    pub folder: PathBuf,
    pub project: Option<PathBuf>,
}

impl Site {
    pub fn user(host: Host) -> Self {
        let folder = host.user_folder();
        Self {
            host,
            folder: std::path::absolute(&folder).unwrap_or(folder),
            project: None,
        }
    }

    /// Droid looks only at the top of the repository, wherever it is started.
    pub fn project(host: Host, dir: &Path) -> Self {
        let top = Repo::around(dir)
            .filter(|_| host == Host::Droid)
            .map_or_else(|| dir.to_owned(), |repo| repo.root);
        Self {
            host,
            folder: top.join(host.folder),
            project: Some(top),
        }
    }

    /// The same home or project, for another host.
    pub(super) fn of_host(&self, host: Host) -> Self {
        self.project
            .as_ref()
            .map_or_else(|| Self::user(host), |dir| Self::project(host, dir))
    }

    /// The folder beside this one that most hosts read skills from.
    pub fn shared_folder(&self) -> Option<PathBuf> {
        Some(self.project.clone().or_else(env::home)?.join(".agents"))
    }

    /// The sites that a session in `cwd` loads, from the weakest to the strongest.
    pub(super) fn around(host: Host, cwd: &Path) -> Vec<Self> {
        let mut sites = vec![Self::user(host)];
        for dir in Repo::around(cwd)
            .map(|repo| repo.root)
            .into_iter()
            .chain([cwd.to_owned()])
        {
            let site = Self::project(host, &dir);
            if sites
                .iter()
                .all(|known| paths::real(&known.folder) != paths::real(&site.folder))
            {
                sites.push(site);
            }
        }
        sites
    }

    /// The files that can hold hooks here, existing or not. A new event goes in the first.
    ///
    /// Droid takes each event from the first of them that has it, so adding one to an earlier file would silence the
    /// user's hooks in a later one. Its `hooks.json` silences the older `hooks/hooks.json` merely by existing, and it
    /// loads no hooks from `settings.local.json`.
    pub(super) fn hook_files(&self) -> Result<Vec<HookFile>> {
        let exists = |name: &str| self.folder.join(name).exists();
        let names: &[(&str, Shape)] = match self.host {
            Host::Claude if self.project.is_none() => &[("settings.json", Shape::Wrapped)],
            Host::Claude => &[
                ("settings.json", Shape::Wrapped),
                ("settings.local.json", Shape::Wrapped),
            ],
            Host::Codex => &[("hooks.json", Shape::Wrapped)],
            Host::Droid => {
                let is_older = !exists("hooks.json") && exists("hooks/hooks.json");
                &[
                    (
                        if is_older {
                            "hooks/hooks.json"
                        } else {
                            "hooks.json"
                        },
                        Shape::Bare,
                    ),
                    ("settings.json", Shape::Wrapped),
                ]
            }
        };
        names
            .iter()
            .map(|(name, shape)| HookFile::read(self.host, self.folder.join(name), *shape))
            .collect()
    }
}

/// Whether the user seems to have this host.
pub fn is_present(host: Host) -> bool {
    host.user_folder().is_dir() || !program::on_path(host.name()).is_empty()
}
