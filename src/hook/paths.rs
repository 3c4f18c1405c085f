//! Gathers what the path policy needs: where a path really leads, whose project it is in, and what a folder holds.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use super::Context;
use crate::config::{Project, Settings};
use crate::domain::event::{Edit, Host};
use crate::domain::limits::MAX_TEXT;
use crate::domain::rule;
use crate::domain::verdict::{Finding, Severity};
use crate::git::Git;
use crate::git::Repo;
use crate::hosts::settings::Settings as HostSettings;
use crate::rules::paths::{PROTECTED_NAMES, PathPolicy, Protected, Zone};
use crate::sys::{env, files, paths, places};

/// These outrank the user's own files, and an agent in a container can usually write them.
const SYSTEM_WIDE: &[(&str, Protected)] = &[
    ("/etc/gitconfig", Protected::GitHooks),
    ("/etc/claude-code", Protected::HostHooks),
    (
        "/Library/Application Support/ClaudeCode",
        Protected::HostHooks,
    ),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Changes one file, through a symbolic link if it is one.
    Write,
    /// Deletes or moves the folder entry itself, and everything in it.
    Remove,
}

/// Judges the paths of one call. It costs nothing until it is asked.
pub struct Paths<'a> {
    cx: &'a Context<'a>,
    policy: OnceCell<RefCell<PathPolicy>>,
    secrets: OnceCell<Vec<Zone>>,
}

impl<'a> Paths<'a> {
    pub fn new(cx: &'a Context<'a>) -> Self {
        Self {
            cx,
            policy: OnceCell::new(),
            secrets: OnceCell::new(),
        }
    }

    /// `path` is absolute.
    pub fn judge(&self, path: &Path, access: Access) -> Option<Finding> {
        let named = paths::lexical(path);
        let real = if access == Access::Remove {
            paths::real_entry(path)
        } else {
            self.real(path)
        };
        if access == Access::Read {
            let secrets = self.secrets.get_or_init(|| self.gather_secrets());
            let secret = [&real, &named]
                .into_iter()
                .find(|file| secrets.iter().any(|zone| zone.covers_anywhere(file)))?;
            // A Python environment is often a folder called `.env`.
            return (!real.is_dir()).then(|| self.policy().borrow().judge_secret(secret));
        }
        self.take_in_project_of(&real);
        let policy = self.policy().borrow();
        let inside = || {
            (access == Access::Remove && real.is_dir() && !real.is_symlink())
                .then(|| contents(&policy, &real))
        };
        policy.judge_change(&named, &real).or_else(|| {
            inside()?
                .iter()
                .find_map(|file| policy.judge_change(file, file))
        })
    }

    /// As a write, except that a change to a host's settings that leaves its hooks alone is only asked about.
    pub fn judge_edit(&self, edit: &Edit) -> Option<Finding> {
        let finding = self.judge(&edit.path, Access::Write)?;
        let (policy, real) = (self.policy().borrow(), self.real(&edit.path));
        let is_harmless = || {
            let before = files::read_text(&real, MAX_TEXT).ok()?.unwrap_or_default();
            let after = HostSettings::parse(&edit.path, &edit.change.applied_to(&before)?)?;
            Some(after.has_same_hooks_as(&HostSettings::parse(&edit.path, &before)?))
        };
        let is_settings = policy
            .protection(&real)
            .or_else(|| policy.protection(&edit.path))
            == Some(Protected::HostSettings);
        if !is_settings || finding.rule != rule::HOST_SETTINGS || is_harmless() != Some(true) {
            return Some(finding);
        }
        let reason = format!(
            "{} holds the agent's own settings, such as its permissions.",
            finding.subject
        );
        let ask = Finding {
            severity: Severity::Ask,
            reason,
            ..finding
        };
        policy
            .judge_by_config(&paths::lexical(&edit.path), &real)
            .or(Some(ask))
    }

    /// Whether `path`, which is absolute, is in a temp folder and is nobody's home or project.
    pub fn is_scratch(&self, path: &Path) -> bool {
        self.policy().borrow().is_scratch(&paths::real_entry(path))
    }

    fn real(&self, path: &Path) -> PathBuf {
        paths::real_from(self.cx.real_cwd(), path)
    }

    fn policy(&self) -> &RefCell<PathPolicy> {
        self.policy.get_or_init(|| RefCell::new(self.gather()))
    }

    fn gather(&self) -> PathPolicy {
        let (config, root, repo) = (self.cx.config(), self.cx.root(), self.cx.repo());
        let worktrees = repo
            .into_iter()
            .flat_map(|repo| [Some(repo.root.as_path()), repo.main_root()])
            .flatten();
        let in_main_worktree =
            repo.and_then(|repo| Some(repo.main_root()?.join(root.strip_prefix(&repo.root).ok()?)));
        let fence = |settings: &Settings| {
            let mut fence = Vec::new();
            for folder in settings
                .files
                .fence
                .iter()
                .map(|folder| env::expand_home(folder.clone()))
            {
                let here = self.real(&root.join(&folder));
                // A linked worktree can be anywhere, so what lies beside the project is found from the main one too.
                let from_main = in_main_worktree
                    .as_ref()
                    .filter(|_| !here.starts_with(root));
                fence.extend(
                    [here]
                        .into_iter()
                        .chain(from_main.map(|main| self.real(&main.join(&folder)))),
                );
            }
            fence.dedup();
            Some(fence).filter(|fence| !fence.is_empty())
        };
        let home = env::home().map(|home| self.real(&home));
        PathPolicy {
            root: root.clone(),
            protected: self.protected_places(),
            forbidden: config.forbidden_zones(root),
            fences: config.layers().filter_map(fence).collect(),
            temp: places::temp_dirs()
                .iter()
                .map(|temp| self.real(temp))
                .collect(),
            kept: worktrees
                .map(Path::to_owned)
                .chain([root.clone()])
                .chain(home)
                .collect(),
            off: rule::ALL
                .iter()
                .copied()
                .filter(|rule| !config.is_on(*rule))
                .collect(),
        }
    }

    /// Each by its real path, so that editing the dotfile that a link points to is caught too.
    fn protected_places(&self) -> Vec<(PathBuf, Protected)> {
        let grants = places::grants_file();
        let mut places = vec![
            (places::state_dir(), Protected::GateState),
            (grants.with_extension("lock"), Protected::GateState),
            (grants, Protected::GateState),
            (places::config_file(), Protected::GateConfig),
            (places::config_dir(), Protected::GateConfig),
            (
                places::config_dir().with_file_name("git").join("config"),
                Protected::GitHooks,
            ),
            (
                Host::Claude.user_folder().join("plugins"),
                Protected::HostHooks,
            ),
            (
                Host::Droid.user_folder().join("plugins"),
                Protected::HostHooks,
            ),
            (
                Host::Codex.user_folder().join("plugins"),
                Protected::HostHooks,
            ),
        ];
        places.extend(
            env::this_program()
                .ok()
                .map(|program| (program, Protected::GateConfig)),
        );
        places.extend(env::home().map(|home| (home.join(".gitconfig"), Protected::GitHooks)));
        places.extend(
            self.cx
                .config()
                .project
                .as_ref()
                .map(|project| (project.file.clone(), Protected::GateConfig)),
        );
        for host in Host::ALL {
            let (folder, own) = (host.user_folder(), host.folder);
            let names = PROTECTED_NAMES
                .iter()
                .filter_map(|(name, kind)| Some((Path::new(name).strip_prefix(own).ok()?, *kind)));
            places.extend(names.map(|(name, kind)| (folder.join(name), kind)));
        }
        if let Some(repo) = self.cx.repo() {
            // husky points git at `.husky/_`, and keeps the hooks themselves one folder up.
            let moved = repo.moved_hooks_dir().map(|dir| {
                if dir.ends_with("_") {
                    paths::lexical(&dir.join(".."))
                } else {
                    dir
                }
            });
            let moved = moved.filter(|dir| !repo.root.starts_with(dir));
            let own = ["hooks", "config"].map(|name| repo.common_dir.join(name));
            places.extend(
                own.into_iter()
                    .chain(moved)
                    .map(|place| (place, Protected::GitHooks)),
            );
            places.push((repo.state_dir(), Protected::GateState));
        }
        // An allowlisted workflow is trusted by its name, so its script is part of the rules.
        for name in self
            .cx
            .config()
            .user
            .allow
            .iter()
            .filter_map(|subject| subject.strip_prefix("workflow:"))
        {
            let folders = [self.cx.root().join(".claude"), Host::Claude.user_folder()];
            places.extend(folders.map(|folder| {
                (
                    folder.join(format!("workflows/{name}.js")),
                    Protected::GateConfig,
                )
            }));
        }
        // Neighbours in the list share folders, which need not be looked at twice.
        let (cwd, mut last) = (self.cx.real_cwd(), self.cx.real_cwd().clone());
        let places = places.into_iter().map(|(place, kind)| {
            let place = cwd.join(place);
            let is_beside = last
                .parent()
                .is_some_and(|folder| place.starts_with(folder));
            last = paths::real_from(if is_beside { &last } else { cwd }, &place);
            (last.clone(), kind)
        });
        places
            .chain(
                SYSTEM_WIDE
                    .iter()
                    .map(|(place, kind)| (place.into(), *kind)),
            )
            .collect()
    }

    /// A file is under the rules of every project that it lies in, wherever the agent stands.
    fn take_in_project_of(&self, file: &Path) {
        let mut policy = self.policy().borrow_mut();
        let mut from = Some(file);
        while let Some((root, config)) = from.and_then(Project::locate) {
            from = file.ancestors().find(|dir| Some(*dir) == root.parent());
            let is_known = self
                .cx
                .config()
                .project
                .as_ref()
                .is_some_and(|own| own.root == root);
            if is_known
                || policy
                    .forbidden
                    .iter()
                    .any(|zone| zone.root == root && root != policy.root)
            {
                continue;
            }
            let project = Project::read(root, config, &mut Vec::new());
            for settings in [&project.settings, &self.cx.config().user] {
                policy
                    .forbidden
                    .extend(settings.forbidden_zones(&project.root));
            }
            policy.kept.push(project.root);
        }
    }

    fn gather_secrets(&self) -> Vec<Zone> {
        self.cx.config().secret_zones(self.cx.root())
    }
}

/// What goes with a folder, as far as it can matter. Ignored files are left out: `node_modules` holds every name.
fn contents(policy: &PathPolicy, folder: &Path) -> Vec<PathBuf> {
    let named = PROTECTED_NAMES
        .iter()
        .map(|(name, _)| *name)
        .chain([".git/config"]);
    let named = named.flat_map(|name| {
        [Some(folder), folder.parent()]
            .into_iter()
            .flatten()
            .map(move |dir| dir.join(name))
    });
    let protected = policy
        .protected
        .iter()
        .map(|(place, _)| place.clone())
        .chain(named);
    let is_own = |file: &PathBuf| {
        !file.ends_with(".git/config")
            || policy
                .kept
                .iter()
                .any(|kept| file.parent().and_then(Path::parent) == Some(kept))
    };
    let mut contents: Vec<PathBuf> = protected
        .filter(|file| file.starts_with(folder) && is_own(file) && file.exists())
        .collect();
    let overlaps = |zone: &Zone| zone.root.starts_with(folder) || folder.starts_with(&zone.root);
    if contents.is_empty() && policy.forbidden.iter().any(overlaps) {
        let listed = Repo::around(folder).map(|_| {
            Git::at(folder)
                .args(["ls-files", "-z", "-co", "--exclude-standard"])
                .paths()
        });
        match listed {
            Some(Ok(files)) => contents.extend(files.into_iter().map(|file| folder.join(file))),
            _ => contents.extend(files::entries(folder)),
        }
    }
    contents
}
