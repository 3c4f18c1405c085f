//! A place that a host loads hooks from: its folder in the user's home, or in a project.

use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::hosts::Host;
use crate::sys::{env, paths, program};

#[derive(Clone)]
pub struct Site {
    pub host: Host,
    /// The host's own folder, in the home or the project.
    pub folder: PathBuf,
    pub project: Option<PathBuf>,
}

impl Site {
    /// The host's site in `project`, or with none in the user's home.
    pub fn new(host: Host, project: Option<&Path>) -> Self {
        match project {
            Some(dir) => Self::project(host, dir),
            None => Self::user(host),
        }
    }

    pub(super) fn user(host: Host) -> Self {
        let folder = host.user_folder();
        Self {
            host,
            folder: std::path::absolute(&folder).unwrap_or(folder),
            project: None,
        }
    }

    fn project(host: Host, dir: &Path) -> Self {
        let mut top = dir.to_owned();
        if host.install.project_is_repo_root
            && let Some(repo) = Repo::around(dir)
        {
            top = repo.root;
        }
        Self {
            host,
            folder: top.join(host.folder),
            project: Some(top),
        }
    }

    /// Where gate keeps its own files.
    pub fn own_folder(&self) -> PathBuf {
        self.folder.join(self.host.install.own_folder)
    }

    /// Whether the host, or gate, has left anything here.
    pub fn is_in_use(&self) -> bool {
        if self.project.is_some() && self.host.install.shares_project_folder {
            return self.own_folder().is_dir();
        }
        self.folder.is_dir()
    }

    /// The folder beside this one that most hosts read skills from.
    pub fn shared_folder(&self) -> Option<PathBuf> {
        let parent = match &self.project {
            Some(project) => project.clone(),
            None => env::home()?,
        };
        Some(parent.join(".agents"))
    }

    /// The sites that a session in `cwd` loads, from the weakest to the strongest.
    pub(super) fn around(host: Host, cwd: &Path) -> Vec<Self> {
        let mut candidates = vec![Self::user(host)];
        if let Some(repo) = Repo::around(cwd) {
            candidates.push(Self::project(host, &repo.root));
        }
        candidates.push(Self::project(host, cwd));

        let mut sites = Vec::new();
        let mut seen = Vec::new();
        for site in candidates {
            let folder = paths::real(&site.folder);
            if !seen.contains(&folder) {
                seen.push(folder);
                sites.push(site);
            }
        }
        sites
    }
}

/// Whether the user seems to have this host.
pub fn is_present(host: Host) -> bool {
    host.user_folder().is_dir() || !program::on_path(host.name).is_empty()
}
