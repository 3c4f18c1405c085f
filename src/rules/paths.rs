//! Which files an agent may change or read: one policy for edit tools, patches, shell commands and commits.

use std::path::{Path, PathBuf};

use crate::domain::patterns::{PathPatterns, folded};
use crate::domain::rule::{self, Rule};
use crate::domain::text::clipped;
use crate::domain::verdict::{EditedFile, Exception, Finding, Severity, Subject};

/// The kinds of file that keep an agent in bounds, and are therefore always protected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protected {
    /// Grants, budgets and the like. With these an agent could permit itself anything, so nothing opens them.
    GateState,
    GateConfig,
    GitHooks,
    /// A host's settings, which hold other things beside hooks.
    HostSettings,
    HostHooks,
}

/// gate's own files in a project. The hosts' are in their tables.
pub const GATE_NAMES: &[(&str, Protected)] = &[
    (".gate/run", Protected::GateState),
    (".gate/config.toml", Protected::GateConfig),
];

/// A list of patterns, and the folder that they start from.
#[derive(Debug, Clone)]
pub struct Zone {
    pub root: PathBuf,
    pub patterns: PathPatterns,
}

impl Zone {
    /// Outside its root a file has no relative name, so only the patterns that match at any depth apply.
    pub fn covers_anywhere(&self, file: &Path) -> bool {
        self.patterns
            .covers(file.strip_prefix(&self.root).unwrap_or(file))
    }
}

/// Every path in it is absolute.
#[derive(Debug, Clone, Default)]
pub struct PathPolicy {
    /// The project's top: messages name files from here.
    pub root: PathBuf,
    /// For a linked worktree: its top, and the main worktree's.
    pub linked_worktree: Option<(PathBuf, PathBuf)>,
    /// Protected wherever they appear, as whole parts of a path.
    pub protected_names: Vec<(&'static str, Protected)>,
    pub protected: Vec<(PathBuf, Protected)>,
    pub forbidden: Vec<Zone>,
    /// Folders in a project where a host keeps copies of it for its agents, one folder down.
    pub agent_worktrees: Vec<&'static str>,
    /// A write must be inside one folder of each list, or in scratch space.
    pub fences: Vec<Vec<PathBuf>>,
    pub temp: Vec<PathBuf>,
    /// The home and the projects' worktrees, which are never scratch space, even inside a temp folder.
    pub never_scratch: Vec<PathBuf>,
}

impl PathPolicy {
    /// Every objection to changing a file that is called `named` and really is `real`, the gravest first.
    pub fn objections(&self, named: &Path, real: &Path) -> Vec<Finding> {
        let mut spellings = vec![real];
        if named != real {
            spellings.push(named);
        }
        let mut findings = Vec::new();
        for file in &spellings {
            findings.extend(self.refuse_protected(file));
        }
        for file in &spellings {
            findings.extend(self.refuse_forbidden(file));
        }
        findings.extend(self.refuse_outside_fence(real));
        findings
    }

    /// Whether `path` is in a temp folder and is nobody's home or project.
    pub fn is_scratch(&self, path: &Path) -> bool {
        self.temp.iter().any(|temp| self.is_scratch_in(temp, path))
    }

    fn is_scratch_in(&self, temp: &Path, path: &Path) -> bool {
        if !path.starts_with(temp) {
            return false;
        }
        for kept in &self.never_scratch {
            let is_inside_temp = kept.starts_with(temp) && kept != temp;
            if is_inside_temp && (path.starts_with(kept) || kept.starts_with(path)) {
                return false;
            }
        }
        true
    }

    pub fn protection(&self, file: &Path) -> Option<Protected> {
        // With a slash at each end, a match is always of whole parts.
        let path = format!("/{}/", folded(file));
        for (place, kind) in &self.protected {
            if let Some(rest) = path[1..].strip_prefix(&folded(place))
                && rest.starts_with('/')
            {
                return Some(*kind);
            }
        }
        let kind = self.protection_by_name(&path)?;
        if self.is_scratch(file) && !file.starts_with(&self.root) {
            return None;
        }
        Some(kind)
    }

    /// `path` is folded, and has a slash at each end.
    fn protection_by_name(&self, path: &str) -> Option<Protected> {
        if let Some((_, inside)) = path.split_once("/.git/")
            && let Some(kind) = inside_git_dir(inside)
        {
            return Some(kind);
        }
        for (slash, _) in path.match_indices('/') {
            for (name, kind) in &self.protected_names {
                if let Some((start, rest)) = path[slash + 1..].split_at_checked(name.len())
                    && rest.starts_with('/')
                    && start.eq_ignore_ascii_case(name)
                {
                    return Some(*kind);
                }
            }
        }
        None
    }

    /// The protected files and folders that would go with `folder`, whether or not they exist.
    pub fn protected_places_in(&self, folder: &Path) -> Vec<PathBuf> {
        let mut places = Vec::new();
        for (place, _) in &self.protected {
            places.push(place.clone());
        }
        // The folder may be a project, or a project's `.gate`.
        for top in folder.ancestors().take(2) {
            for (name, _) in &self.protected_names {
                places.push(top.join(name));
            }
            // Any other repository, such as a clone in a build folder, may be deleted.
            if self.never_scratch.iter().any(|own| own == top) {
                places.push(top.join(".git/config"));
            }
        }
        places.retain(|place| place.starts_with(folder));
        places
    }

    pub fn may_forbid_in(&self, folder: &Path) -> bool {
        self.forbidden
            .iter()
            .any(|zone| zone.root.starts_with(folder) || folder.starts_with(&zone.root))
    }

    fn refuse_protected(&self, file: &Path) -> Option<Finding> {
        let kind = self.protection(file)?;
        let (rule, what) = match kind {
            Protected::GateState => (
                rule::GATE_FILES,
                "is gate's own record of what agents may do and have done",
            ),
            Protected::GateConfig => (
                rule::GATE_FILES,
                "is part of the rules that bind agents here",
            ),
            Protected::GitHooks => (rule::GIT_HOOKS, "decides which git hooks run"),
            Protected::HostSettings | Protected::HostHooks => {
                (rule::HOST_SETTINGS, "decides which hooks guard agents")
            }
        };
        let finding = self.refuse(rule, file, &format!("is protected: it {what}"));
        if kind == Protected::GateState {
            return Some(finding.with(Exception::None));
        }
        Some(finding)
    }

    fn refuse_forbidden(&self, file: &Path) -> Option<Finding> {
        for zone in &self.forbidden {
            if let Ok(inside) = file.strip_prefix(&zone.root)
                && let Some(pattern) = zone.patterns.find(self.in_project(inside))
            {
                let why = format!("is forbidden by `{pattern}` in [files] forbidden");
                return Some(self.refuse(rule::FORBIDDEN_PATH, file, &why));
            }
        }
        None
    }

    /// A file in an agent's copy of the project counts as the project's own.
    fn in_project<'a>(&self, relative: &'a Path) -> &'a Path {
        for folder in &self.agent_worktrees {
            if let Ok(below) = relative.strip_prefix(folder) {
                let mut parts = below.components();
                if parts.next().is_some() {
                    return parts.as_path();
                }
            }
        }
        relative
    }

    fn refuse_outside_fence(&self, file: &Path) -> Option<Finding> {
        for fence in &self.fences {
            let is_inside = fence.iter().any(|folder| file.starts_with(folder));
            if is_inside || self.is_scratch(file) {
                continue;
            }
            let folders: Vec<_> = fence.iter().map(|dir| dir.to_string_lossy()).collect();
            let why = format!(
                "is outside [files] fence, which keeps writes in {} and the temp folder",
                folders.join(", ")
            );
            return Some(self.refuse(rule::OUTSIDE_FENCE, file, &why));
        }
        None
    }

    pub(super) fn refuse(&self, rule: Rule, file: &Path, why: &str) -> Finding {
        let name = short_name(&self.root, file);
        let reason = format!("{name} {why}.");
        let way_forward = "Leave it as it is, by any tool. If the task needs this change, describe it to the user.";
        let edited = EditedFile {
            file: file.to_owned(),
            in_main_worktree: self.in_main_worktree(file),
            root: self.root.clone(),
            is_protected: rule != rule::FORBIDDEN_PATH && rule != rule::OUTSIDE_FENCE,
        };
        Finding::new(Severity::Deny, rule, name, reason, way_forward)
            .with(Exception::Grant(Subject::Edit(edited)))
    }

    fn in_main_worktree(&self, file: &Path) -> PathBuf {
        if let Some((linked, main)) = &self.linked_worktree
            && let Ok(relative) = file.strip_prefix(linked)
        {
            return main.join(relative);
        }
        file.to_owned()
    }
}

/// A file's name for messages: relative if it is in the project at `root`.
pub fn short_name(root: &Path, file: &Path) -> String {
    let name = match file.strip_prefix(root) {
        Ok(inside) if file != root => inside,
        _ => file,
    };
    clipped(&name.to_string_lossy(), 200)
}

/// `inside` is what follows `.git/`, ending in a slash. Nothing at all is a linked worktree's pointer file.
fn inside_git_dir(inside: &str) -> Option<Protected> {
    let parts: Vec<&str> = inside.split_terminator('/').collect();
    // Worktrees and submodules have git folders of their own, and a submodule's name may have any number of parts.
    let nested = match parts.as_slice() {
        ["worktrees" | "modules", _] => return Some(Protected::GitHooks),
        ["worktrees" | "modules", nested @ ..] => nested,
        _ => return in_own_git_dir(&parts),
    };
    for start in 1..nested.len() {
        // A branch may be called `hooks`.
        if matches!(nested[start - 1], "refs" | "logs" | "objects") {
            break;
        }
        if let Some(kind) = in_own_git_dir(&nested[start..]) {
            return Some(kind);
        }
    }
    None
}

fn in_own_git_dir(parts: &[&str]) -> Option<Protected> {
    match parts {
        ["gate", ..] | ["refs", "gate", ..] => Some(Protected::GateState),
        [] | ["hooks", ..] | ["config" | "config.worktree" | "commondir"] => {
            Some(Protected::GitHooks)
        }
        _ => None,
    }
}
