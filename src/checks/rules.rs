//! The checks and the containment in force, and where they come from.
//!
//! An agent is under a commit's configuration, so that it cannot weaken the rules in the change that they judge. A
//! project's file that does not parse is an error here: the defaults would let unchecked work land.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Check, Stage, detect};
use crate::config::commit::Behavior;
use crate::config::{Config, PROJECT_FILE, Problem, Project, Settings};
use crate::domain::change::Change;
use crate::domain::patterns::PathPatterns;
use crate::domain::rule;
use crate::domain::verdict::{Exception, Finding};
use crate::git::Repo;
use crate::git::objects::{self, Object};
use crate::hosts::caller;
use crate::rules::budget::Cap;
use crate::rules::commit::{CommitPolicy, Violation};
use crate::rules::paths::{PathPolicy, Protected};
use crate::store::journal::{Entry, Kind, Outcome};
use crate::store::{grants, permits};
use crate::sys::{files, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Commit,
    WorkingTree,
    /// The project has no configuration.
    Default,
}

#[derive(Debug, Clone)]
pub struct Rules {
    pub origin: Origin,
    /// The user's file and the project's.
    pub config: Config,
    pub policy: CommitPolicy,
    pub checks: Vec<Check>,
}

impl Rules {
    /// For whoever runs this process: an agent is under the last commit, and a person under the file on disk.
    pub fn in_force(repo: &Repo) -> Result<Self> {
        if caller::agent_marker().is_some() {
            Self::binding(repo, "HEAD")
        } else {
            Self::on_disk(repo)
        }
    }

    /// What binds an agent's work on top of `commit`. Until a configuration is committed, the one on disk does.
    pub fn binding(repo: &Repo, commit: &str) -> Result<Self> {
        let [file] = objects::read(repo, [&file_in(commit)])?;
        Self::from_object(repo, commit, file)
    }

    /// Exactly what `commit` says, whatever is on disk.
    pub fn of_commit(repo: &Repo, commit: &str) -> Result<Self> {
        match objects::read(repo, [&file_in(commit)])? {
            [None] => Ok(Self::new(repo, Origin::Default, Settings::default())),
            [file] => Self::from_object(repo, commit, file),
        }
    }

    pub fn on_disk(repo: &Repo) -> Result<Self> {
        let Some((_, file)) = Project::locate(&repo.root).filter(|(root, _)| *root == repo.root)
        else {
            return Ok(Self::new(repo, Origin::Default, Settings::default()));
        };
        let mut problems = Vec::new();
        let project = Project::read(repo.root.clone(), file, &mut problems);
        project.settings.ensure_no_errors(&problems)?;
        Ok(Self::new(repo, Origin::WorkingTree, project.settings))
    }

    /// `file` is the object that [`file_in`] names, for a caller that has other objects to read with it.
    pub(super) fn from_object(repo: &Repo, commit: &str, file: Option<Object>) -> Result<Self> {
        let Some(file) = file else {
            return Self::on_disk(repo);
        };
        let mut problems = Vec::new();
        let settings = Settings::at_commit(repo, commit, &files::decode(&file.body), &mut problems);
        settings.ensure_no_errors(&problems).with_context(|| {
            format!("a person has to mend the configuration that is committed in {commit:.10}")
        })?;
        Ok(Self::new(repo, Origin::Commit, settings))
    }

    fn new(repo: &Repo, origin: Origin, settings: Settings) -> Self {
        let (commit, checks) = (settings.commit.clone(), settings.checks.list());
        let project = Project {
            root: repo.root.clone(),
            file: repo.root.join(PROJECT_FILE),
            settings,
        };
        let config = Config {
            project: Some(project),
            ..Config::load(&repo.root)
        };
        let policy = CommitPolicy {
            paths: path_policy(repo, &config),
            patterns: commit.forbidden_patterns,
            patterns_allowed_in: PathPatterns::new(commit.patterns_allowed_in),
            max_diff_lines: commit.max_diff_lines.unwrap_or(Cap::Unlimited),
            blocks: commit.behavior.unwrap_or_default() == Behavior::Fail,
        };
        Self {
            origin,
            config,
            policy,
            checks,
        }
    }

    /// Gives a project with no configuration the checks of its stack. Only for a command that someone chose to run.
    pub fn or_detected(self, repo: &Repo) -> Self {
        if self.origin == Origin::Default {
            Self {
                checks: detect(&repo.root),
                ..self
            }
        } else {
            self
        }
    }

    pub fn checks_through(&self, stage: Stage) -> Vec<Check> {
        self.checks
            .iter()
            .filter(|check| check.stage <= stage)
            .cloned()
            .collect()
    }

    /// Forbidden paths, forbidden patterns and size. A path that a person let the agent change passes.
    pub fn judge(&self, change: &Change) -> Vec<Violation> {
        self.policy.judge(change, &is_permitted)
    }
}

/// What the files on disk say that has no effect: keys that are unknown, or a user's file that does not parse.
pub fn problems(repo: &Repo) -> Vec<Problem> {
    Config::load(&repo.root).problems
}

/// As for edits, but only what a commit can hold. A fence is about where an agent writes, and has no say here.
fn path_policy(repo: &Repo, config: &Config) -> PathPolicy {
    // husky points git at `.husky/_`, and keeps the hooks themselves one folder up.
    let hooks = repo.moved_hooks_dir().map(|dir| {
        if dir.ends_with("_") {
            paths::lexical(&dir.join(".."))
        } else {
            dir
        }
    });
    let hooks = hooks
        .filter(|dir| !repo.root.starts_with(dir))
        .map(|dir| (dir, Protected::GitHooks));
    let workflows = config
        .user
        .allow
        .iter()
        .filter_map(|subject| subject.strip_prefix("workflow:"));
    let workflows = workflows.map(|name| {
        (
            repo.root.join(format!(".claude/workflows/{name}.js")),
            Protected::GateConfig,
        )
    });
    PathPolicy {
        root: repo.root.clone(),
        protected: hooks.into_iter().chain(workflows).collect(),
        forbidden: config.forbidden_zones(&repo.root),
        off: rule::ALL
            .iter()
            .copied()
            .filter(|rule| !config.is_on(*rule))
            .collect(),
        ..PathPolicy::default()
    }
}

pub(super) fn file_in(commit: &str) -> String {
    format!("{commit}:{PROJECT_FILE}")
}

/// By a grant or an approval that the edit used, or by a grant that is still open. Committing spends nothing.
pub(super) fn is_permitted(file: &Path, finding: &Finding) -> bool {
    let Exception::Grant(subject) = &finding.exception else {
        return false;
    };
    let session = caller::session().unwrap_or_default();
    permits::covers(file) || matches!(grants::covering(&[subject], &session, None), Ok(Some(_)))
}

/// Writes the violations that block to the journal, one for each rule.
pub fn record<'a>(repo: &Repo, violations: impl IntoIterator<Item = &'a Violation>) {
    let mut recorded = Vec::new();
    for violation in violations {
        if violation.blocks && !recorded.contains(&violation.rule) {
            recorded.push(violation.rule);
            let subject = violation
                .file
                .clone()
                .unwrap_or_else(|| PathBuf::from("commit"));
            record_refusal(repo, violation.rule.id, &subject.to_string_lossy());
        }
    }
}

pub(super) fn record_refusal(repo: &Repo, rule: &str, subject: &str) {
    let (rule, project) = (
        Some(rule.to_owned()),
        Some(
            repo.main_root()
                .unwrap_or(&repo.root)
                .to_string_lossy()
                .into_owned(),
        ),
    );
    Entry {
        rule,
        project,
        session: caller::session(),
        ..Entry::new(Kind::Commit, Outcome::Denied, subject)
    }
    .record();
}
