//! The checks and the commit policy in force, and where they come from.
//!
//! An agent is under a commit's configuration, so that it cannot weaken the rules in the change that they judge. A
//! project's file with an error is refused here: a check that cannot be read would let unchecked work land.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::exceptions::{Exceptions, Permits, request_approval};
use super::{Check, Stage, detect};
use crate::config::commit::Behavior;
use crate::config::{Config, PROJECT_FILE, Problem, Project, Settings};
use crate::domain::change::{Change, FileChange};
use crate::domain::event::{Commit, Event, Kind};
use crate::domain::journal::{self, Outcome};
use crate::domain::patterns::PathPatterns;
use crate::domain::rule::Rule;
use crate::domain::verdict::Finding;
use crate::git::Repo;
use crate::git::objects::{self, Object};
use crate::hosts::caller;
use crate::policy::InForce;
use crate::rules::budget::Cap;
use crate::rules::commit::{CommitPolicy, Violation};
use crate::store::journal::Entry;
use crate::sys::files;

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
    repo: Repo,
    /// The commit whose nested projects bind too.
    commit: Option<String>,
}

/// What the rules make of one commit.
pub(super) struct Ruling {
    pub violations: Vec<Violation>,
    /// The files that pass only by a person's exception.
    pub permitted: Vec<FileChange>,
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
        let file = objects::file_at(repo, commit, PROJECT_FILE)?;
        Self::from_object(repo, commit, file.as_ref())
    }

    /// What `commit` says, also if that is nothing.
    pub fn of_commit(repo: &Repo, commit: &str) -> Result<Self> {
        match objects::file_at(repo, commit, PROJECT_FILE)? {
            Some(file) => Self::from_object(repo, commit, Some(&file)),
            None => Ok(Self::new(repo, Origin::Default, Settings::default()).at(commit)),
        }
    }

    pub fn on_disk(repo: &Repo) -> Result<Self> {
        match Project::locate(&repo.root) {
            Some((root, file)) if root == repo.root => {
                let mut problems = Vec::new();
                let project = Project::read(root, file, &mut problems);
                project.settings.ensure_no_errors(&problems)?;
                Ok(Self::new(repo, Origin::WorkingTree, project.settings))
            }
            _ => Ok(Self::new(repo, Origin::Default, Settings::default())),
        }
    }

    /// As [`Self::binding`], for a caller that has read the project's file in `commit` already.
    pub(super) fn from_object(repo: &Repo, commit: &str, file: Option<&Object>) -> Result<Self> {
        let Some(file) = file else {
            return Ok(Self::on_disk(repo)?.at(commit));
        };
        let mut problems = Vec::new();
        let text = files::decode(&file.body);
        let settings = Settings::at_commit(repo, commit, PROJECT_FILE, &text, &mut problems);
        settings.ensure_no_errors(&problems).with_context(|| {
            format!("a person has to mend the configuration that is committed in {commit:.10}")
        })?;
        Ok(Self::new(repo, Origin::Commit, settings).at(commit))
    }

    fn new(repo: &Repo, origin: Origin, settings: Settings) -> Self {
        let section = &settings.commit;
        let policy = CommitPolicy {
            patterns: section.forbidden_patterns.clone(),
            patterns_allowed_in: PathPatterns::new(&section.patterns_allowed_in),
            max_diff_lines: section.max_diff_lines.unwrap_or(Cap::Unlimited),
            blocks: section.behavior.unwrap_or_default() == Behavior::Fail,
        };
        let checks = settings.checks.list();
        let mut config = Config::load(&repo.root);
        config.project = Some(Project {
            root: repo.root.clone(),
            file: repo.root.join(PROJECT_FILE),
            settings,
        });
        Self {
            origin,
            config,
            policy,
            checks,
            repo: repo.clone(),
            commit: None,
        }
    }

    fn at(mut self, commit: &str) -> Self {
        self.commit = Some(commit.to_owned());
        self
    }

    /// Gives a project with no configuration the checks of its stack. Only for a command that someone chose to run.
    pub fn or_detected(mut self, repo: &Repo) -> Self {
        if self.origin == Origin::Default {
            self.checks = detect(&repo.root);
        }
        self
    }

    pub fn checks_through(&self, stage: Stage) -> Vec<Check> {
        let mut checks = self.checks.clone();
        checks.retain(|check| check.stage <= stage);
        checks
    }

    /// Forbidden paths, forbidden patterns and size. A path that a person let the agent change passes.
    pub fn judge(&self, change: &Change) -> Vec<Violation> {
        let commit = Commit {
            change: change.clone(),
            ..Commit::default()
        };
        self.rule_on(commit, Permits::Honour).violations
    }

    /// Puts a commit to the one decision. Committing spends nothing, so there is nothing to apply.
    pub(super) fn rule_on(&self, commit: Commit, permits: Permits<'_>) -> Ruling {
        let policy = self.policy_for(&commit.change);
        let mut event = Event::new(Kind::Commit(Box::new(commit)), self.repo.root.clone());
        event.session = caller::session().unwrap_or_default();
        let Kind::Commit(commit) = &event.kind else {
            unreachable!("it was made as a commit");
        };
        let whole = commit.amended.as_ref().unwrap_or(&commit.change);
        let exceptions = Exceptions {
            permits,
            repo: &self.repo,
            change: whole,
        };
        let decision = policy.decide(&event, &exceptions);

        let mut violations: Vec<Violation> =
            decision.findings.into_iter().map(Violation::from).collect();
        if let Permits::Honour = permits {
            exceptions.offer_approval(&mut violations);
        }
        let mut permitted = Vec::new();
        for file in &whole.files {
            if decision
                .lifted
                .iter()
                .any(|finding| is_about(finding, file))
            {
                permitted.push(file.clone());
            }
        }
        Ruling {
            violations,
            permitted,
        }
    }

    pub fn policy_for(&self, change: &Change) -> InForce {
        let nested = self.nested_projects(change).unwrap_or_default();
        InForce::for_commit(&self.repo, self.config.clone(), self.policy.clone(), nested)
    }

    /// The committed projects, below the top, that hold a changed file. Those on disk apply in any case.
    fn nested_projects(&self, change: &Change) -> Option<Vec<Project>> {
        let commit = self.commit.as_ref()?;
        let paths = change.paths();
        let mut folders = BTreeSet::new();
        for path in &paths {
            folders.extend(path.ancestors().skip(1));
        }
        folders.remove(Path::new(""));
        // git takes one name to a line.
        folders.retain(|folder| !folder.to_string_lossy().contains('\n'));
        let mut names = Vec::new();
        for folder in &folders {
            names.push(format!("{commit}:{}", config_in(folder)));
        }
        let mut projects = Vec::new();
        for (folder, file) in folders
            .iter()
            .zip(objects::read_all(&self.repo, &names).ok()?)
        {
            let Some(file) = file else {
                continue;
            };
            let path = config_in(folder);
            let text = files::decode(&file.body);
            projects.push(Project {
                root: self.repo.root.join(folder),
                file: self.repo.root.join(&path),
                settings: Settings::at_commit(&self.repo, commit, &path, &text, &mut Vec::new()),
            });
        }
        Some(projects)
    }
}

/// git's name for the config file of a project in `folder`.
fn config_in(folder: &Path) -> String {
    format!("{}/{PROJECT_FILE}", folder.to_string_lossy())
}

/// A finding that names no file is about the whole change.
fn is_about(finding: &Finding, file: &FileChange) -> bool {
    match &finding.file {
        Some(named) => file.paths().any(|path| path == named),
        None => true,
    }
}

/// The mistakes in the config files on disk.
pub fn problems(repo: &Repo) -> Vec<Problem> {
    Config::load(&repo.root).problems
}

/// Writes the violations that block to the journal, one for each rule, and lists the diff for `gate approve`.
pub fn record<'a>(repo: &Repo, violations: impl IntoIterator<Item = &'a Violation>) {
    let mut recorded = Vec::new();
    for violation in violations {
        if !violation.blocks || recorded.contains(&violation.rule) {
            continue;
        }
        recorded.push(violation.rule);
        request_approval(repo, violation);
        let subject = violation.file.as_deref().unwrap_or(Path::new("commit"));
        record_refusal(repo, violation.rule, &subject.to_string_lossy());
    }
}

pub(super) fn record_refusal(repo: &Repo, rule: Rule, subject: &str) {
    let project = repo.main_root().unwrap_or(&repo.root);
    let mut entry = Entry::new(journal::Kind::Commit, Outcome::Denied, subject);
    entry.rule = Some(rule.id.to_owned());
    entry.project = Some(project.to_string_lossy().into_owned());
    entry.session = caller::session();
    entry.record();
}
