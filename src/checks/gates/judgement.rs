//! What a gate answers: the rules' objections, and the checks' results.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::checks::content::{self, Content};
use crate::checks::exceptions::Permits;
use crate::checks::receipts;
use crate::checks::rules::{self, Rules};
use crate::checks::{self, CheckResult, Diagnostic, Options, Report, Stage};
use crate::domain::event::Commit;
use crate::domain::exit::Exit;
use crate::domain::role::Role;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::git::unfiltered::Unfiltered;
use crate::rules::commit::Violation;

/// How many violations of one kind a message lists.
const MAX_LISTED: usize = 12;

/// A file that is about to land, with the id of its content, or with none if it is deleted.
pub(super) type Landing<'a> = (&'a Path, Option<&'a str>);

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    /// Forbidden paths that were taken out of the commit, which then went on without them.
    pub unstaged: Vec<Violation>,
    pub violations: Vec<Violation>,
    pub report: Report,
    /// Set at a gate when checks failed and the user has disabled the rule for that.
    pub(super) excuses_failures: bool,
}

/// The form that `--json` prints.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    passed: bool,
    checks: &'a [CheckResult],
    errors: Vec<Diagnostic>,
    violations: &'a [Violation],
    unstaged: &'a [Violation],
}

impl Judgement {
    /// The checks up to `stage`, and no containment. `options.checks` is not used, here or at either gate.
    pub fn of_checks(
        repo: &Repo,
        rules: &Rules,
        stage: Stage,
        options: Options<'_>,
    ) -> Result<Self> {
        let mut judgement = Self::default();
        judgement.run_checks(repo, rules, stage, options)?;
        Ok(judgement)
    }

    pub fn is_refused(&self) -> bool {
        self.violations.iter().any(|violation| violation.blocks)
    }

    pub fn exit(&self) -> Exit {
        if self.is_refused() {
            Exit::Refused
        } else if self.report.passed() || self.excuses_failures {
            Exit::Fine
        } else {
            Exit::Failed
        }
    }

    pub fn summary(&self) -> Summary<'_> {
        Summary {
            passed: self.exit() == Exit::Fine,
            checks: &self.report.outcomes,
            errors: self.report.errors(),
            violations: &self.violations,
            unstaged: &self.unstaged,
        }
    }

    /// What containment did and found, as paragraphs that are safe to print.
    pub fn paragraphs(&self) -> Vec<String> {
        let (refusals, warnings): (Vec<_>, Vec<_>) = self
            .violations
            .iter()
            .cloned()
            .partition(|violation| violation.blocks);
        let mut paragraphs = Vec::new();
        paragraphs.extend(paragraph(
            "gate: unstaged, and left as it is on disk:",
            &self.unstaged,
        ));
        paragraphs.extend(paragraph("gate: warning:", &warnings));
        paragraphs.extend(paragraph("gate: refused:", &refusals));
        paragraphs
    }

    pub(super) fn run_checks(
        &mut self,
        repo: &Repo,
        rules: &Rules,
        stage: Stage,
        options: Options<'_>,
    ) -> Result<()> {
        let checks = &rules.checks_through(stage);
        self.report = checks::run(
            repo,
            &Options {
                checks,
                excuses_never_passed: true,
                ..options
            },
        )?;
        Ok(())
    }

    /// A host's hook must be able to tell that these checks passed on the files as it will find them. It reads those
    /// without filters, and after the checks have written their logs.
    pub(super) fn leave_receipts_for_hooks(&self, repo: &Repo, rules: &Rules) -> Result<()> {
        let Some(before) = &self.report.content else {
            return Ok(());
        };
        if self.report.disturbed {
            for file in before.differences(&Content::of(repo)?) {
                let role = Role::of(&file.to_string_lossy());
                // Somebody may have edited it after the checks had read it.
                if matches!(role, Role::Source | Role::Test) {
                    return Ok(());
                }
            }
        } else if !Unfiltered::open(repo)?.has_filters() {
            return Ok(());
        }
        let mut passed = rules.checks.clone();
        passed.retain(|check| {
            let result = self.report.result_of(check);
            result.is_some_and(|result| result.status.is_pass())
        });
        receipts::add_for_hooks(repo, &passed, &Content::without_filters(repo)?.digest());
        Ok(())
    }

    /// At a commit or a push, whether a failed check blocks is for the rules to say.
    pub(super) fn judge_failures(&mut self, rules: &Rules) {
        if self.report.passed() || self.report.is_cancelled() {
            return;
        }
        let commit = Commit {
            failed_checks: self.failed_checks(),
            ..Commit::default()
        };
        self.excuses_failures = rules.rule_on(commit, Permits::Ignore).violations.is_empty();
    }

    /// Objects to each file whose landing version is not the one that the checks saw.
    pub(super) fn require_checked(
        &mut self,
        repo: &Repo,
        rules: &Rules,
        landing: Vec<Landing<'_>>,
        is_committed: bool,
    ) -> Result<()> {
        let unchecked_files = self.unchecked_files(repo, landing)?;
        if unchecked_files.is_empty() {
            return Ok(());
        }
        let commit = Commit {
            unchecked_files,
            exists: is_committed,
            ..Commit::default()
        };
        self.violations
            .extend(rules.rule_on(commit, Permits::Ignore).violations);
        Ok(())
    }

    pub(super) fn record(&self, repo: &Repo) {
        rules::record(repo, self.unstaged.iter().chain(&self.violations));
        if !self.excuses_failures
            && let Some(name) = self.failed_checks().first()
        {
            rules::record_refusal(repo, rule::FAILED_CHECK, name);
        }
    }

    fn failed_checks(&self) -> Vec<String> {
        let failed = self.report.outcomes.iter().filter(|result| result.blocks());
        failed.map(|result| result.name.clone()).collect()
    }

    fn unchecked_files(&self, repo: &Repo, mut files: Vec<Landing<'_>>) -> Result<Vec<PathBuf>> {
        let Some(before) = &self.report.content else {
            return Ok(Vec::new());
        };
        if self.report.disturbed {
            // A check that rewrites a file has passed what it wrote, and not what it found.
            let after = Content::of(repo)?;
            files.retain(|(path, id)| before.id(path) != *id || after.id(path) != *id);
        } else {
            files.retain(|(path, id)| before.id(path) != *id);
            // Under `text=auto`, `git add` keeps the CRLF of a file that was committed with it, and hashing does not.
            let identical = content::identical_on_disk(repo, &files)?;
            files.retain(|(path, _)| !identical.contains(path));
        }
        Ok(files.iter().map(|(path, _)| path.to_path_buf()).collect())
    }
}

fn paragraph(heading: &str, violations: &[Violation]) -> Option<String> {
    if violations.is_empty() {
        return None;
    }
    let mut lines = vec![heading.to_owned()];
    for violation in violations.iter().take(MAX_LISTED) {
        lines.push(violation.to_string());
    }
    if violations.len() > MAX_LISTED {
        lines.push(format!("and {} more", violations.len() - MAX_LISTED));
    }
    let mut advised = Vec::new();
    for violation in violations {
        if !advised.contains(&violation.rule) {
            advised.push(violation.rule);
            lines.push(clipped(&violation.way_forward, 600));
        }
    }
    Some(lines.join("\n  "))
}
