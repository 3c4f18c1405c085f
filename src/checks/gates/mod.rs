//! The two gates that work passes on its way out, the commit and the push, and what they answer.

pub mod commit;
mod pending;
pub mod push;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::content::{self, Content};
use super::rules::{self, Rules};
use super::{CheckResult, Diagnostic, Options, Report, Stage};
use crate::domain::exit::Exit;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::git::Repo;
use crate::rules::commit::Violation;

/// How many violations of one kind a message lists.
const MAX_LISTED: usize = 12;

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    /// Forbidden paths that were taken out of the commit, which then went on without them.
    pub unstaged: Vec<Violation>,
    pub violations: Vec<Violation>,
    pub report: Report,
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
        let report = super::run(
            repo,
            &Options {
                checks: &rules.checks_through(stage),
                ..options
            },
        )?;
        Ok(Self {
            report,
            ..Self::default()
        })
    }

    pub fn is_refused(&self) -> bool {
        self.violations.iter().any(|violation| violation.blocks)
    }

    pub fn exit(&self) -> Exit {
        match (self.is_refused(), self.report.passed()) {
            (true, _) => Exit::Refused,
            (false, false) => Exit::Failed,
            (false, true) => Exit::Fine,
        }
    }

    pub fn summary(&self) -> Summary<'_> {
        let Self {
            unstaged,
            violations,
            report,
        } = self;
        let passed = self.exit() == Exit::Fine;
        Summary {
            passed,
            checks: &report.outcomes,
            errors: report.errors(),
            violations,
            unstaged,
        }
    }

    /// What containment did and found, as paragraphs that are safe to print.
    pub fn paragraphs(&self) -> Vec<String> {
        let with = |blocks| {
            self.violations
                .iter()
                .filter(|violation| violation.blocks == blocks)
                .collect()
        };
        let kinds: [(&str, Vec<&Violation>); 3] = [
            (
                "gate: unstaged, and left as it is on disk:",
                self.unstaged.iter().collect(),
            ),
            ("gate: warning:", with(false)),
            ("gate: refused:", with(true)),
        ];
        kinds
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(heading, list)| paragraph(heading, list))
            .collect()
    }

    /// Objects to each file whose landing version, given as an id or as none, is not the one that the checks saw.
    fn require_checked<'a>(
        &mut self,
        repo: &Repo,
        rules: &Rules,
        landing: impl Iterator<Item = (&'a Path, Option<&'a str>)>,
        way_forward: &str,
    ) -> Result<()> {
        let Some(before) = &self.report.content else {
            return Ok(());
        };
        // A check that rewrites a file has passed what it wrote, and not what it found.
        let after = self
            .report
            .disturbed
            .then(|| Content::of(repo))
            .transpose()?;
        let differing = landing.filter(|(path, id)| {
            after
                .iter()
                .chain([before])
                .any(|seen| seen.id(path) != *id)
        });
        let mut differing: Vec<_> = differing.collect();
        if !self.report.disturbed {
            // Under `text=auto`, `git add` keeps the CRLF of a file that was committed with it, and hashing does not.
            let same = content::identical_on_disk(repo, &differing)?;
            differing.retain(|(path, _)| !same.contains(path));
        }
        self.violations.extend(
            differing
                .into_iter()
                .map(|(path, _)| rules.policy.refuse_unchecked(path, way_forward)),
        );
        Ok(())
    }

    fn record(&self, repo: &Repo) {
        rules::record(repo, self.unstaged.iter().chain(&self.violations));
        if let Some(failed) = self.report.outcomes.iter().find(|outcome| outcome.blocks()) {
            rules::record_refusal(repo, rule::FAILED_CHECK.id, &failed.name);
        }
    }
}

fn paragraph(heading: &str, violations: &[&Violation]) -> String {
    let listed = &violations[..violations.len().min(MAX_LISTED)];
    let mut lines: Vec<String> = listed.iter().map(ToString::to_string).collect();
    if violations.len() > listed.len() {
        lines.push(format!("and {} more", violations.len() - listed.len()));
    }
    let mut advised = Vec::new();
    for violation in violations {
        if !advised.contains(&violation.rule) {
            advised.push(violation.rule);
            lines.push(clipped(&violation.way_forward, 600));
        }
    }
    format!("{heading}\n  {}", lines.join("\n  "))
}
