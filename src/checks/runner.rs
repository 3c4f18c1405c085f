//! The one check runner, for git hooks, loops and the livefeed. It decides which checks run, and keeps their receipts.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::content::Content;
use super::execute::execute;
use super::last_runs::{self, Finished};
use super::logs::Logs;
use super::never_passed::{self, NeverPassed};
use super::options::{Options, applies_to};
use super::receipts::{self, Receipts};
use super::report::{CheckResult, Report, Status};
use super::{file_times, progress};
use crate::config::checks::Check;
use crate::domain::text;
use crate::git::Repo;
use crate::sys::output;

pub fn run(repo: &Repo, options: &Options<'_>) -> Result<Report> {
    // Started by the first check that applies, because it reads the whole working tree.
    let mut runner: Option<Runner<'_>> = None;
    let mut report = Report::default();
    for check in options.named_checks()? {
        let mut result = if !applies_to(check, &repo.root, options.changed) {
            CheckResult::new(check, Status::Skipped)
        } else if options.is_cancelled() || (options.fail_fast && !report.passed()) {
            CheckResult::new(check, Status::Cancelled)
        } else {
            let runner = match &mut runner {
                Some(runner) => runner,
                None => runner.insert(Runner::start(repo, options)?),
            };
            runner.run_unless_cached(check)?
        };
        if result.status.is_failure() && result.blocking && is_excused(repo, options, check) {
            result.blocking = false;
            result.never_passed = true;
        }
        if options.progress {
            progress::show(&result);
        }
        report.outcomes.push(result);
    }
    if let Some(runner) = runner {
        runner.finish(&mut report);
    }
    Ok(report)
}

fn is_excused(repo: &Repo, options: &Options<'_>, check: &Check) -> bool {
    options.excuses_never_passed
        && options.names.is_empty()
        && NeverPassed::load(repo).contains(check)
}

struct Runner<'a> {
    repo: &'a Repo,
    options: &'a Options<'a>,
    logs: Logs,
    /// By the file system's own clock. `None` where the git folder is read-only.
    started_at: Option<SystemTime>,
    content: Cow<'a, Content>,
    digest: String,
    receipts: Receipts,
    /// The checks that ran to their end.
    passed: Vec<Check>,
    failed: Vec<Check>,
}

impl<'a> Runner<'a> {
    fn start(repo: &'a Repo, options: &'a Options<'a>) -> Result<Self> {
        let mut logs = Logs::of(repo);
        let started_at = file_times::now_in(logs.dir());
        if started_at.is_none() {
            // An agent's sandbox may make the git folder read-only, and checks should still run there.
            logs = Logs::temporary()?;
        }
        let content = match options.watched {
            Some(content) => Cow::Borrowed(content),
            None => Cow::Owned(Content::of(repo)?),
        };
        Ok(Self {
            repo,
            options,
            logs,
            started_at,
            digest: content.digest(),
            content,
            receipts: Receipts::load(repo),
            passed: Vec::new(),
            failed: Vec::new(),
        })
    }

    fn run_unless_cached(&mut self, check: &Check) -> Result<CheckResult> {
        let may_reuse = self.options.uses_receipts() && !self.options.fresh;
        if may_reuse && self.receipts.covers(self.repo, check, &self.digest) {
            return Ok(CheckResult::new(check, Status::Cached));
        }
        let log = self.log_file(check);
        let result = execute(self.repo, check, self.options, &self.content, &log)?;
        if result.status.is_pass() {
            self.passed.push(check.clone());
        } else if result.status.is_failure() {
            self.failed.push(check.clone());
        }
        Ok(result)
    }

    /// A run in another folder or environment must not replace the log of the working tree's own run.
    fn log_file(&self, check: &Check) -> PathBuf {
        let key = receipts::key(check, &self.digest);
        let place = format!("{:?} {:?}", self.options.dir, self.options.env);
        self.logs.file(&check.name, &text::digest([key, place]))
    }

    /// Updates the receipts, and completes the report.
    fn finish(self, report: &mut Report) {
        let has_run = !self.passed.is_empty() || !self.failed.is_empty();
        if has_run {
            self.logs.prune(self.options.checks.len());
        }
        if !self.options.uses_receipts() {
            return;
        }
        never_passed::record_passes(self.repo, &self.passed);
        receipts::remove(self.repo, &self.failed, &self.digest);
        if self.options.watched.is_some() {
            return;
        }
        self.record_last_runs(report);
        report.disturbed = has_run && self.content_changed();
        if !report.disturbed {
            receipts::add(self.repo, &self.passed, &self.digest);
        } else if self.options.progress && !self.options.is_trial && !self.passed.is_empty() {
            output::note(
                "gate: files that git does not ignore changed during the checks, so they will run again next time",
            );
        }
        report.content = Some(self.content.into_owned());
    }

    fn record_last_runs(&self, report: &Report) {
        let mut runs = Vec::new();
        for check in self.options.checks {
            let Some(result) = report.result_of(check) else {
                continue;
            };
            let duration = match result.status {
                Status::Skipped | Status::Cancelled => continue,
                Status::Cached => None,
                _ => Some(Duration::from_millis(result.duration_ms)),
            };
            runs.push(Finished {
                check,
                passed: result.status.is_pass(),
                duration,
            });
        }
        last_runs::record(self.repo, &runs, self.started_at);
    }

    fn content_changed(&self) -> bool {
        match (self.started_at, file_times::now_in(self.logs.dir())) {
            (Some(start), Some(end)) => self.content.changed_between(self.repo, start, end),
            _ => !self.content.is_current(self.repo),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;
    use crate::config::checks::{Run, Stage};
    use crate::git::Git;

    #[test]
    fn a_run_in_another_folder_or_environment_neither_uses_nor_changes_receipts() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("repo");
        let copy = scratch.path().join("copy");
        for (top, script) in [
            (&root, "exit ${CODE:-0}"),
            (&copy, "echo a.c:3: $WORD; exit 1"),
        ] {
            fs::create_dir_all(top.join("web")).unwrap();
            fs::write(top.join("web/check.sh"), script).unwrap();
        }
        let init = Git::at(&root).args(["init", "-q", "--template="]);
        init.env("GIT_DIR", root.join(".git")).run().unwrap();
        let repo = Repo::at(&root).unwrap();
        let checks = [Check {
            dir: "web".into(),
            ..Check::new("test", Stage::Full, Run::Shell("sh check.sh".into()))
        }];
        let plain = Options {
            checks: &checks,
            ..Options::default()
        };
        let result = |options: &Options<'_>| run(&repo, options).unwrap().outcomes.remove(0);

        let passing = [("CODE".into(), "0".into())];
        assert_eq!(
            result(&Options {
                env: &passing,
                ..plain
            })
            .status,
            Status::Passed
        );
        let own = result(&plain);
        assert_eq!(own.status, Status::Passed);

        let failing = [("CODE".into(), "1".into())];
        assert_eq!(
            result(&Options {
                env: &failing,
                ..plain
            })
            .status,
            Status::Failed
        );
        let word = [("WORD".into(), "broken".into())];
        let copied = result(&Options {
            dir: Some(&copy),
            env: &word,
            ..plain
        });
        assert_eq!(copied.errors[0].to_string(), "web/a.c:3: broken");
        assert_ne!(copied.log, own.log);
        assert_eq!(result(&plain).status, Status::Cached);
    }
}
