//! Which files an agent may change or read: one policy for edit tools, patches, shell commands and commits.

use std::path::{Path, PathBuf};

use crate::domain::patterns::{PathPatterns, folded};
use crate::domain::rule::{self, Rule};
use crate::domain::text::clipped;
use crate::domain::verdict::{Exception, Finding, Severity, Subject};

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

/// Protected wherever they appear, as whole parts of a path.
pub const PROTECTED_NAMES: &[(&str, Protected)] = &[
    (".gate/run", Protected::GateState),
    (".gate/config.toml", Protected::GateConfig),
    (".claude/settings.json", Protected::HostSettings),
    (".claude/settings.local.json", Protected::HostSettings),
    (".claude/hooks", Protected::HostHooks),
    (".claude/skills/gate", Protected::HostHooks),
    (".factory/settings.json", Protected::HostSettings),
    (".factory/settings.local.json", Protected::HostSettings),
    (".factory/hooks.json", Protected::HostHooks),
    (".factory/hooks", Protected::HostHooks),
    (".codex/config.toml", Protected::HostSettings),
    (".codex/hooks.json", Protected::HostHooks),
    (".codex/hooks", Protected::HostHooks),
];

/// What `[files] secret` starts from.
pub const SECRETS: &[&str] = &[
    ".env",
    "!.env/",
    ".env.*",
    "!.env*.example",
    "!.env*.sample",
    "!.env*.template",
    "!.env*.dist",
    "!.env*.defaults",
    "!.env.example.*",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ecdsa_sk",
    "id_ed25519",
    "id_ed25519_sk",
    "**/.ssh/id_*",
    "**/.ssh/*.pem",
    "**/.ssh/*_key",
    "*.key",
    "*key.pem",
    "*private*.pem",
    "*.p12",
    "*.pfx",
    "*.ppk",
    "!*.pub",
    "!*public*.pem",
    "!*pubkey.pem",
    "**/.gnupg/private-keys*",
    "**/.aws/credentials",
    "**/.aws/sso/cache/*",
    "**/.azure/*token*",
    "**/gcloud/*credentials*",
    "**/gcloud/access_tokens.db",
    "**/.kube/config",
    "**/.docker/config.json",
    "**/gh/hosts.yml",
    ".netrc",
    ".git-credentials",
    ".pgpass",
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
    /// The project's top: messages and grants name files from here.
    pub root: PathBuf,
    /// Protected files and folders beyond [`PROTECTED_NAMES`].
    pub protected: Vec<(PathBuf, Protected)>,
    pub forbidden: Vec<Zone>,
    /// A write must be inside one folder of each list, or in scratch space.
    pub fences: Vec<Vec<PathBuf>>,
    pub temp: Vec<PathBuf>,
    /// The home and the project's worktrees, which are never scratch space, even inside a temp folder.
    pub kept: Vec<PathBuf>,
    /// Rules that the user has turned off.
    pub off: Vec<Rule>,
}

impl PathPolicy {
    /// Judges a change to a file that is called `named` and really is `real`.
    pub fn judge_change(&self, named: &Path, real: &Path) -> Option<Finding> {
        let by_name = || self.refuse_protected(named).filter(|_| named != real);
        self.refuse_protected(real)
            .or_else(by_name)
            .or_else(|| self.judge_by_config(named, real))
    }

    /// As [`Self::judge_change`], by `[files]` alone.
    pub fn judge_by_config(&self, named: &Path, real: &Path) -> Option<Finding> {
        let forbidden = [real, named]
            .into_iter()
            .find_map(|file| self.refuse_forbidden(file));
        forbidden.or_else(|| self.refuse_outside_fence(real))
    }

    /// Asks about reading a file that holds secrets.
    pub fn judge_secret(&self, file: &Path) -> Finding {
        let name = self.name(file);
        let reason = format!("Reading {name} would put its secrets into the conversation.");
        let way_forward = "Use an example file, or ask the user for the one setting that you need.";
        Finding::new(Severity::Ask, rule::SECRET_READ, name, reason, way_forward)
    }

    /// Whether `path` is in a temp folder and is nobody's home or project.
    pub fn is_scratch(&self, path: &Path) -> bool {
        self.temp.iter().any(|temp| {
            let kept_here = self
                .kept
                .iter()
                .filter(|kept| kept.starts_with(temp) && *kept != temp);
            path.starts_with(temp)
                && !kept_here
                    .clone()
                    .any(|kept| path.starts_with(kept) || kept.starts_with(path))
        })
    }

    pub fn protection(&self, file: &Path) -> Option<Protected> {
        let path = format!("/{}/", folded(file));
        let holds = |place: &Path| {
            path[1..]
                .strip_prefix(&folded(place))
                .is_some_and(|rest| rest.starts_with('/'))
        };
        if let Some((_, kind)) = self.protected.iter().find(|(place, _)| holds(place)) {
            return Some(*kind);
        }
        if !path.contains("/.") || (self.is_scratch(file) && !file.starts_with(&self.root)) {
            return None;
        }
        let by_name = || {
            PROTECTED_NAMES
                .iter()
                .find(|(name, _)| path.contains(&format!("/{name}/")))
        };
        let in_git_dir = path
            .split_once("/.git/")
            .and_then(|(_, inside)| inside_git_dir(inside));
        in_git_dir.or_else(|| by_name().map(|(_, kind)| *kind))
    }

    /// A file's name for messages: relative if it is in the project.
    pub fn name(&self, file: &Path) -> String {
        let inside = file
            .strip_prefix(&self.root)
            .ok()
            .filter(|inside| !inside.as_os_str().is_empty());
        clipped(&inside.unwrap_or(file).to_string_lossy(), 200)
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
        let finding = self.refuse(rule, file, &format!("is protected: it {what}"), true)?;
        Some(if kind == Protected::GateState {
            finding.with(Exception::None)
        } else {
            finding
        })
    }

    fn refuse_forbidden(&self, file: &Path) -> Option<Finding> {
        let pattern = self.forbidden.iter().find_map(|zone| {
            let inside = file.strip_prefix(&zone.root).ok()?;
            zone.patterns
                .find(inside_agent_worktree(inside).unwrap_or(inside))
        })?;
        self.refuse(
            rule::FORBIDDEN_PATH,
            file,
            &format!("is forbidden by `{pattern}` in [files] forbidden"),
            false,
        )
    }

    fn refuse_outside_fence(&self, file: &Path) -> Option<Finding> {
        let fence = self
            .fences
            .iter()
            .find(|fence| !fence.iter().any(|folder| file.starts_with(folder)))?;
        if self.is_scratch(file) {
            return None;
        }
        let folders: Vec<_> = fence
            .iter()
            .map(|folder| folder.to_string_lossy())
            .collect();
        let why = format!(
            "is outside [files] fence, which keeps writes in {} and the temp folder",
            folders.join(", ")
        );
        self.refuse(rule::OUTSIDE_FENCE, file, &why, false)
    }

    fn refuse(&self, rule: Rule, file: &Path, why: &str, protected: bool) -> Option<Finding> {
        let name = self.name(file);
        let way_forward = "Leave it as it is, by any tool. If the task needs this change, describe it to the user.";
        let subject = Subject::Edit {
            file: file.to_owned(),
            root: self.root.clone(),
            protected,
        };
        let finding = Finding::new(
            Severity::Deny,
            rule,
            &name,
            format!("{name} {why}."),
            way_forward,
        );
        (!self.off.contains(&rule)).then(|| finding.with(Exception::Grant(subject)))
    }
}

/// `inside` is what follows `.git/`, ending in a slash. Nothing at all is a linked worktree's pointer file.
fn inside_git_dir(inside: &str) -> Option<Protected> {
    let parts: Vec<&str> = inside.split_terminator('/').collect();
    let starts = match parts.as_slice() {
        // These have git folders of their own, and a submodule's name may have any number of parts.
        ["worktrees" | "modules", _, own @ ..] if !own.is_empty() => 2..parts.len(),
        ["worktrees" | "modules", _] => return Some(Protected::GitHooks),
        _ => 0..1,
    };
    let is_git_data = |start: &usize| {
        ["refs", "logs", "objects"]
            .iter()
            .any(|data| parts[..*start].contains(data))
    };
    starts
        .take_while(|start| !is_git_data(start))
        .find_map(|start| in_own_git_dir(&parts[start..]))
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

/// Claude Code gives an isolated agent a copy of the project under `.claude/worktrees/<name>`.
fn inside_agent_worktree(path: &Path) -> Option<&Path> {
    let mut parts = path.strip_prefix(".claude/worktrees").ok()?.components();
    parts.next()?;
    Some(parts.as_path())
}
