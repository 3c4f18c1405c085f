//! The one check runner, for git hooks, loops and the livefeed. The exit code decides, never the text.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use anyhow::Result;

use super::content::{self, Content};
use super::receipts::{self, Receipts};
use super::{Check, Diagnostic, Outcome, Report, Run, Status, condense, progress};
use crate::domain::patterns::PathPatterns;
use crate::git::Repo;
use crate::sys::process::{self, Ended, Job};
use crate::sys::{files, output, paths, signals};

const KEPT_LOGS: usize = 40;

/// A shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    /// They run one after another, in this order.
    pub checks: &'a [Check],
    /// What changed, from the repository's top, for `paths` filters. With `None` every check applies.
    pub changed: Option<&'a [PathBuf]>,
    pub cancel: Option<&'a AtomicBool>,
    /// As [`Job::tolerated_signals`].
    pub tolerated_signals: u32,
    /// Shows progress and each outcome on standard error.
    pub progress: bool,
    /// Runs nothing after a blocking check has failed.
    pub fail_fast: bool,
    /// Runs a check even if it has a receipt.
    pub fresh: bool,
    /// The working tree, from a caller that watches it. That caller gives the receipts, by [`receipts::vouch`].
    pub watched: Option<&'a Content>,
}

pub fn run(repo: &Repo, options: &Options<'_>) -> Result<Report> {
    let mut runner = None;
    let mut outcomes: Vec<Outcome> = Vec::new();
    for check in options.checks {
        let outcome = if !options.applies(check) {
            Outcome::without_running(check, Status::Skipped)
        } else if options.is_cancelled()
            || (options.fail_fast && outcomes.iter().any(Outcome::blocks))
        {
            Outcome::without_running(check, Status::Cancelled)
        } else {
            let started = runner
                .take()
                .map_or_else(|| Runner::start(repo, options), Ok)?;
            runner.insert(started).settle(check)?
        };
        if options.progress {
            progress::show(&outcome);
        }
        outcomes.push(outcome);
    }
    let disturbed = runner.as_mut().is_some_and(Runner::finish);
    if options.progress
        && disturbed
        && outcomes
            .iter()
            .any(|outcome| outcome.status == Status::Passed)
    {
        output::note(
            "gate: files that git does not ignore changed during the checks, so they will run again next time",
        );
    }
    let content = runner
        .filter(|_| options.watched.is_none())
        .map(|runner| runner.content.into_owned());
    Ok(Report {
        outcomes,
        content,
        disturbed,
    })
}

impl Options<'_> {
    fn applies(&self, check: &Check) -> bool {
        let filter = PathPatterns::new(&check.paths);
        filter.is_empty()
            || self
                .changed
                .is_none_or(|changed| changed.iter().any(|path| filter.covers(path)))
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_some_and(|flag| flag.load(Ordering::SeqCst))
            || signals::count() > self.tolerated_signals
    }
}

struct Runner<'a> {
    repo: &'a Repo,
    options: &'a Options<'a>,
    logs: PathBuf,
    /// By the file system's own clock. `None` where the git folder is read-only.
    began: Option<SystemTime>,
    content: Cow<'a, Content>,
    digest: String,
    receipts: Receipts,
    /// The receipt key of each check that ran to its end, and whether it passed.
    results: Vec<(String, bool)>,
}

impl<'a> Runner<'a> {
    fn start(repo: &'a Repo, options: &'a Options<'a>) -> Result<Self> {
        let logs = repo.state_dir().join("logs");
        let began = file_system_time(&logs);
        // Codex's sandbox makes the git folder read-only, and checks should still run there.
        let logs = if began.is_some() {
            logs
        } else {
            tempfile::Builder::new()
                .prefix("gate-logs-")
                .tempdir()?
                .keep()
        };
        let content = match options.watched {
            Some(content) => Cow::Borrowed(content),
            None => Cow::Owned(Content::of(repo)?),
        };
        let (digest, receipts) = (content.digest(), Receipts::load(repo));
        Ok(Self {
            repo,
            options,
            logs,
            began,
            content,
            digest,
            receipts,
            results: Vec::new(),
        })
    }

    fn settle(&mut self, check: &Check) -> Result<Outcome> {
        let key = receipts::key(check, &self.digest);
        if !self.options.fresh && self.receipts.has(&key) {
            return Ok(Outcome::without_running(check, Status::Cached));
        }
        let name: String = check
            .name
            .chars()
            .take(40)
            .map(|c| if c.is_alphanumeric() { c } else { '-' })
            .collect();
        let outcome = self.execute(check, self.logs.join(format!("{name}-{}.log", &key[..8])))?;
        if outcome.status != Status::Cancelled {
            self.results.push((key, outcome.status.is_pass()));
        }
        Ok(outcome)
    }

    fn execute(&self, check: &Check, log: PathBuf) -> Result<Outcome> {
        let (dir, start) = (self.repo.root.join(&check.dir), Instant::now());
        let _spinner = self.options.progress.then(|| progress::spinner(check));
        let Options {
            cancel,
            tolerated_signals,
            ..
        } = *self.options;
        let job = Job::new(command(&check.run, &dir), log.clone());
        let ended = Job {
            timeout: Some(check.timeout.0),
            cancel,
            tolerated_signals,
            ..job
        }
        .run()?;
        let duration_ms = start.elapsed().as_millis() as u64;

        let plain = |message: String| vec![Diagnostic::plain(&check.name, &message)];
        let output = || {
            fs::read(&log)
                .map(|bytes| files::decode(&bytes).into_owned())
                .unwrap_or_default()
        };
        let (status, errors) = match ended {
            Ended::Exited(0) => (Status::Passed, Vec::new()),
            Ended::Cancelled => (Status::Cancelled, Vec::new()),
            Ended::TimedOut => (
                Status::TimedOut,
                plain(format!("timed out after {}", check.timeout)),
            ),
            Ended::NotFound if !dir.is_dir() => (
                Status::Missing,
                plain(format!("its folder {} does not exist", check.dir.display())),
            ),
            Ended::NotFound => (Status::Missing, plain(not_installed(&check.run, ""))),
            Ended::Exited(NOT_FOUND) => {
                (Status::Missing, plain(not_installed(&check.run, &output())))
            }
            Ended::Exited(code) => {
                let place = condense::Place {
                    root: &self.repo.root,
                    dir: &dir,
                    content: &self.content,
                };
                let errors = Some(condense::errors(&check.name, &output(), &place))
                    .filter(|found| !found.is_empty());
                (
                    Status::Failed,
                    errors
                        .unwrap_or_else(|| plain(format!("exited with code {code} and no output"))),
                )
            }
        };
        // JSON cannot hold a path that is not UTF-8.
        let log = Some(paths::lossy(&log));
        Ok(Outcome {
            duration_ms,
            errors,
            log,
            ..Outcome::without_running(check, status)
        })
    }

    /// Leaves the receipts, unless the content moved under the checks. Says whether it did.
    fn finish(&mut self) -> bool {
        if self.results.is_empty() {
            return false;
        }
        if self.options.watched.is_some() {
            Receipts::record(
                self.repo,
                self.results
                    .drain(..)
                    .filter(|(_, passed)| !passed)
                    .collect(),
            );
            prune(&self.logs, KEPT_LOGS.max(self.options.checks.len()));
            return false;
        }
        let span = self.began.zip(file_system_time(&self.logs));
        let disturbed = match span {
            Some((began, now)) => self.content.moved(self.repo, began, now),
            None => !self.content.is_current(self.repo),
        };
        if span.is_some() {
            self.results.retain(|(_, passed)| !(disturbed && *passed));
            Receipts::record(self.repo, std::mem::take(&mut self.results));
            prune(&self.logs, KEPT_LOGS.max(self.options.checks.len()));
        }
        disturbed
    }
}

fn command(run: &Run, dir: &Path) -> Command {
    let mut command = match run {
        Run::Shell(line) => process::shell(line),
        Run::Argv(words) => {
            let program = words.first().map_or("", String::as_str);
            let mut command = Command::new(if program.contains('/') {
                dir.join(program)
            } else {
                program.into()
            });
            command.args(words.iter().skip(1));
            command
        }
    };
    command.current_dir(dir);
    command
}

/// The shell's complaint names the program, which need not be the first word of the line.
fn not_installed(run: &Run, output: &str) -> String {
    let complaint = |line: &str| {
        let before = line
            .strip_suffix(": not found")
            .or_else(|| line.strip_suffix(": command not found"))?;
        before.rsplit(": ").next().map(str::to_owned)
    };
    let program = match run {
        Run::Argv(words) if output.is_empty() => words.first().cloned(),
        _ => output.lines().rev().find_map(complaint),
    };
    let what = program.map_or_else(
        || format!("a program that `{run}` needs"),
        |program| format!("`{program}`"),
    );
    format!("{what} was not found; install it, or put it on PATH")
}

/// File times come from a coarser clock than the system's, so only a file's time can be compared with them.
fn file_system_time(dir: &Path) -> Option<SystemTime> {
    fs::create_dir_all(dir).ok()?;
    content::written_at(&tempfile::tempfile_in(dir).ok()?.metadata().ok()?)
}

fn prune(logs: &Path, kept: usize) {
    let mut all: Vec<PathBuf> = files::entries(logs).collect();
    all.sort_by_cached_key(|log| std::cmp::Reverse(files::modified(log)));
    for old in all.iter().skip(kept) {
        let _ = fs::remove_file(old);
    }
}
