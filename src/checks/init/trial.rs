//! Runs each check once before `gate init` writes it, so that what it writes does not refuse the next commit.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::checks::content::Content;
use crate::checks::detect;
use crate::checks::never_passed::{self, NeverPassed};
use crate::checks::{Check, CheckResult, Options, Status, progress, runner};
use crate::git::Repo;

/// What trying the checks showed.
#[derive(Debug, Default, Serialize)]
pub struct Trial {
    pub tried: Vec<CheckResult>,
    pub left_out: Vec<LeftOut>,
    /// The names of the checks that block nothing until they have passed.
    pub already_failing: Vec<String>,
    /// The files that changed meanwhile, and that git does not ignore.
    pub changed_files: Vec<PathBuf>,
}

/// A check whose program is not installed.
#[derive(Debug, Clone, Serialize)]
pub struct LeftOut {
    #[serde(flatten)]
    pub check: Check,
    pub reason: String,
    /// The command that installs the project's dependencies, if its stack has one.
    pub install: Option<String>,
}

pub struct Trials<'a> {
    repo: &'a Repo,
    options: Options<'a>,
    before: Option<Content>,
    /// In the order of `trial.tried`.
    checks: Vec<Check>,
    trial: Trial,
}

impl<'a> Trials<'a> {
    pub fn new(repo: &'a Repo, options: Options<'a>) -> Self {
        Self {
            repo,
            options,
            before: None,
            checks: Vec::new(),
            trial: Trial::default(),
        }
    }

    /// The detected checks that can run. A task that cannot gives way to the guesses that it had replaced.
    pub fn of_detected(&mut self) -> Result<Vec<Check>> {
        let mut unrunnable: Vec<Check> = Vec::new();
        loop {
            let known = unrunnable.len();
            let mut runnable = Vec::new();
            for (check, install) in detected(self.repo, &unrunnable) {
                let result = self.run_once(&check)?;
                if result.status != Status::Missing {
                    runnable.push(check);
                } else if !unrunnable.iter().any(|other| is_same(other, &check)) {
                    unrunnable.push(check.clone());
                    self.trial.left_out.push(LeftOut {
                        check,
                        reason: result.errors[0].message.clone(),
                        install,
                    });
                }
            }
            if unrunnable.len() == known {
                self.record(&runnable)?;
                self.rename_left_out(&runnable);
                return Ok(runnable);
            }
        }
    }

    /// Tries the checks that it has not yet, and notes which do not pass. One that Ctrl-C skipped has not passed.
    pub fn record(&mut self, checks: &[Check]) -> Result<()> {
        for check in checks {
            let result = self.run_once(check)?;
            never_passed::record_trial(self.repo, check, result.status.is_pass())?;
            if check.blocking && NeverPassed::load(self.repo).contains(check) {
                self.trial.already_failing.push(check.name.clone());
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Trial> {
        if let Some(before) = &self.before {
            self.trial.changed_files = before.differences(&Content::of(self.repo)?);
        }
        Ok(self.trial)
    }

    /// A task and the guess that replaced it may share a name, and uncommenting one must not repeat a key.
    fn rename_left_out(&mut self, written: &[Check]) {
        let mut taken: Vec<String> = written.iter().map(|check| check.name.clone()).collect();
        for LeftOut { check, .. } in &mut self.trial.left_out {
            while taken.contains(&check.name) {
                check.name += "-2";
            }
            taken.push(check.name.clone());
        }
    }

    fn run_once(&mut self, check: &Check) -> Result<CheckResult> {
        if let Some(position) = self.checks.iter().position(|other| is_same(other, check)) {
            return Ok(self.trial.tried[position].clone());
        }
        if self.before.is_none() {
            self.before = Some(Content::of(self.repo)?);
        }
        if self.options.progress {
            progress::announce(check);
        }
        let options = Options {
            checks: std::slice::from_ref(check),
            is_trial: true,
            ..self.options
        };
        let result = runner::run(self.repo, &options)?.outcomes.remove(0);
        self.checks.push(check.clone());
        self.trial.tried.push(result.clone());
        Ok(result)
    }
}

/// Each with its stack's install command, preflight first.
fn detected(repo: &Repo, unrunnable: &[Check]) -> Vec<(Check, Option<String>)> {
    let mut checks = Vec::new();
    for stack in detect::stacks(&repo.root, unrunnable) {
        for check in stack.checks {
            checks.push((check, stack.install.clone()));
        }
    }
    checks.sort_by_key(|(check, _)| check.stage);
    checks
}

fn is_same(one: &Check, other: &Check) -> bool {
    one.run == other.run && one.dir == other.dir
}
