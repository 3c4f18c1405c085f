//! Works out the path policy of one project on this machine.

use std::path::{Path, PathBuf};

use crate::config::{Config, Settings};
use crate::git::Repo;
use crate::hosts::Host;
use crate::rules::paths::{GATE_NAMES, PathPolicy, Protected};
use crate::sys::{env, paths, places};

/// Where a session stands. Both folders are real paths.
pub struct Site<'a> {
    pub config: &'a Config,
    pub root: &'a Path,
    pub cwd: &'a Path,
    pub repo: Option<&'a Repo>,
}

impl Site<'_> {
    pub fn path_policy(&self) -> PathPolicy {
        let mut policy = PathPolicy {
            root: self.root.to_owned(),
            protected_names: GATE_NAMES.to_vec(),
            protected: self.protected_places(),
            forbidden: self.config.forbidden_zones(self.root),
            temp: self.temp_dirs(),
            never_scratch: self.worktrees(),
            ..PathPolicy::default()
        };
        policy.never_scratch.push(self.root.to_owned());
        policy.never_scratch.extend(self.home());
        for host in Host::ALL {
            policy.protected_names.extend(host.protected);
            policy.agent_worktrees.extend(host.agent_worktrees);
        }
        if let Some(repo) = self.repo
            && let Some(main) = repo.main_root()
        {
            policy.linked_worktree = Some((repo.root.clone(), main.to_owned()));
        }
        policy
    }

    /// A list of folders for each config file that sets a fence.
    pub fn fences(&self) -> Vec<Vec<PathBuf>> {
        let mut fences = Vec::new();
        for settings in self.config.layers() {
            if !settings.files.fence.is_empty() {
                fences.push(self.fence(settings));
            }
        }
        fences
    }

    pub fn temp_dirs(&self) -> Vec<PathBuf> {
        places::temp_dirs()
            .iter()
            .map(|dir| self.real(dir))
            .collect()
    }

    pub fn home(&self) -> Option<PathBuf> {
        Some(self.real(&env::home()?))
    }

    /// The top of this worktree, and of the main one if that is another.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let mut tops = Vec::new();
        if let Some(repo) = self.repo {
            tops.push(repo.root.clone());
            tops.extend(repo.main_root().map(Path::to_owned));
        }
        tops
    }

    fn fence(&self, settings: &Settings) -> Vec<PathBuf> {
        let mut fence = Vec::new();
        for folder in &settings.files.fence {
            let folder = env::expand_home(folder.clone());
            let here = self.real(&self.root.join(&folder));
            let is_beside_project = !here.starts_with(self.root);
            fence.push(here);
            // A linked worktree can be anywhere, so what lies beside the project is found from the main one too.
            if is_beside_project && let Some(main) = self.root_in_main_worktree() {
                fence.push(self.real(&main.join(&folder)));
            }
        }
        fence.dedup();
        fence
    }

    fn root_in_main_worktree(&self) -> Option<PathBuf> {
        let repo = self.repo?;
        let relative = self.root.strip_prefix(&repo.root).ok()?;
        Some(repo.main_root()?.join(relative))
    }

    /// Each by its real path, so that editing the dotfile that a link points to is caught too.
    fn protected_places(&self) -> Vec<(PathBuf, Protected)> {
        let mut places = self.gate_places();
        places.extend(self.git_places());
        let mut of_absent_hosts = Vec::new();
        for host in Host::ALL {
            let folder = self.cwd.join(host.user_folder());
            if folder.symlink_metadata().is_ok() {
                places.extend(user_places(*host, &folder));
            } else {
                // There are no links to follow below a folder that does not exist.
                of_absent_hosts.extend(user_places(*host, &self.real(&folder)));
            }
            places.extend(self.allowlisted_workflows(*host));
        }
        // Neighbours in the list share folders, which need not be looked at twice.
        let mut previous = self.cwd.to_owned();
        for (place, _) in &mut places {
            let absolute = self.cwd.join(&place);
            let is_beside = previous
                .parent()
                .is_some_and(|folder| absolute.starts_with(folder));
            let known = if is_beside { &previous } else { self.cwd };
            *place = paths::real_from(known, &absolute);
            previous.clone_from(place);
        }
        places.append(&mut of_absent_hosts);
        places.push(("/etc/gitconfig".into(), Protected::GitHooks));
        for host in Host::ALL {
            for folder in host.system_folders {
                places.push((folder.into(), Protected::HostHooks));
            }
        }
        places
    }

    fn gate_places(&self) -> Vec<(PathBuf, Protected)> {
        let grants = places::grants_file();
        let mut places = vec![
            (places::state_dir(), Protected::GateState),
            (grants.with_extension("lock"), Protected::GateState),
            (grants, Protected::GateState),
            (places::config_file(), Protected::GateConfig),
            (places::config_dir(), Protected::GateConfig),
        ];
        if let Ok(program) = env::this_program() {
            places.push((program, Protected::GateConfig));
        }
        if let Some(project) = &self.config.project {
            places.push((project.file.clone(), Protected::GateConfig));
        }
        places
    }

    fn git_places(&self) -> Vec<(PathBuf, Protected)> {
        let mut places = Vec::new();
        if let Some(repo) = self.repo {
            places.push((repo.state_dir(), Protected::GateState));
            places.push((repo.common_dir.join("hooks"), Protected::GitHooks));
            places.push((repo.common_dir.join("config"), Protected::GitHooks));
            if let Some(folder) = moved_hooks(repo) {
                places.push((folder, Protected::GitHooks));
            }
        }
        let xdg_config = places::config_dir().with_file_name("git").join("config");
        places.push((xdg_config, Protected::GitHooks));
        if let Some(home) = env::home() {
            places.push((home.join(".gitconfig"), Protected::GitHooks));
        }
        places
    }

    /// An allowlisted workflow is trusted by its name, so its script is part of the rules.
    fn allowlisted_workflows(&self, host: Host) -> Vec<(PathBuf, Protected)> {
        let mut places = Vec::new();
        if !host.can.workflows {
            return places;
        }
        for subject in &self.config.user.allow {
            if let Some(name) = subject.strip_prefix("workflow:") {
                for folder in [self.root.join(host.folder), host.user_folder()] {
                    let script = folder.join(format!("workflows/{name}.js"));
                    places.push((script, Protected::GateConfig));
                }
            }
        }
        places
    }

    fn real(&self, path: &Path) -> PathBuf {
        paths::real_from(self.cwd, path)
    }
}

/// A host's protected files in the user's own folder for it.
fn user_places(host: Host, user_folder: &Path) -> Vec<(PathBuf, Protected)> {
    let mut places = vec![(user_folder.join("plugins"), Protected::HostHooks)];
    for (name, kind) in host.protected {
        if let Ok(inside) = Path::new(name).strip_prefix(host.home_folder) {
            places.push((user_folder.join(inside), *kind));
        }
    }
    places
}

/// The folder of hooks that `core.hooksPath` names, unless it holds the whole repository.
fn moved_hooks(repo: &Repo) -> Option<PathBuf> {
    let mut folder = repo.moved_hooks_dir()?;
    // husky points git at `.husky/_`, and keeps the hooks themselves one folder up.
    if folder.ends_with("_") {
        folder.pop();
    }
    if repo.root.starts_with(&folder) {
        return None;
    }
    Some(folder)
}
