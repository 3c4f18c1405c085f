//! Runs one check. Its exit code decides, never its text.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::content::Content;
use super::diagnostic::Diagnostic;
use super::options::Options;
use super::report::{CheckResult, Status};
use super::{bytecode, condense, missing, progress};
use crate::config::checks::{Check, Run};
use crate::git::Repo;
use crate::sys::process::{self, Ended, Job};
use crate::sys::{files, paths, program};

/// A shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

/// `content` helps to find the files that errors name.
pub fn execute(
    repo: &Repo,
    check: &Check,
    options: &Options<'_>,
    content: &Content,
    log: &Path,
) -> Result<CheckResult> {
    let root = options.dir.unwrap_or(&repo.root);
    let dir = root.join(&check.dir);
    bytecode::remove_stale(root, content);
    let start = Instant::now();
    let ended = run_job(check, &dir, options, log)?;
    let duration_ms = start.elapsed().as_millis() as u64;

    let output = match ended {
        Ended::Exited(0) => String::new(),
        _ => read_log(log),
    };
    let mut result = match ended {
        Ended::Exited(0) => CheckResult::new(check, Status::Passed),
        Ended::Cancelled => CheckResult::new(check, Status::Cancelled),
        Ended::TimedOut => {
            let message = format!("timed out after {}", check.timeout);
            failure(check, Status::TimedOut, &message)
        }
        Ended::NotFound if !dir.is_dir() => {
            let message = format!("its folder {} does not exist", check.dir.display());
            failure(check, Status::Missing, &message)
        }
        Ended::NotFound | Ended::Exited(NOT_FOUND) => {
            let message = not_installed(&check.run, &output);
            failure(check, Status::Missing, &message)
        }
        Ended::Exited(_) if missing::program(&output).is_some() => {
            failure(check, Status::Missing, &not_installed(&check.run, &output))
        }
        Ended::Exited(code) => {
            let context = condense::Context {
                root,
                dir: &dir,
                content,
            };
            let errors = condense::errors(&check.name, &output, &context);
            if errors.is_empty() {
                let message = format!("exited with code {code} and no output");
                failure(check, Status::Failed, &message)
            } else {
                CheckResult {
                    errors,
                    ..CheckResult::new(check, Status::Failed)
                }
            }
        }
    };
    result.duration_ms = duration_ms;
    // JSON cannot hold a path that is not UTF-8.
    result.log = Some(paths::lossy(log));
    Ok(result)
}

fn run_job(check: &Check, dir: &Path, options: &Options<'_>, log: &Path) -> Result<Ended> {
    let _spinner = if options.progress {
        Some(progress::spinner(check))
    } else {
        None
    };
    let mut command = command(&check.run, dir);
    command.envs(options.env.iter().cloned());
    let mut must_end = || options.is_cancelled();
    let mut job = Job::new(command, log.to_owned());
    job.timeout = Some(check.timeout.0);
    job.must_end = Some(&mut must_end);
    job.tolerated_signals = options.tolerated_signals;
    job.run()
}

fn command(run: &Run, dir: &Path) -> Command {
    let mut command = match run {
        Run::Shell(line) => process::shell(line),
        Run::Argv(words) => {
            let program = words.first().cloned().unwrap_or_default();
            let mut command = if program.contains('/') {
                Command::new(dir.join(program))
            } else {
                program::command(&program)
            };
            command.args(words.iter().skip(1));
            command
        }
    };
    command.current_dir(dir);
    command
}

fn failure(check: &Check, status: Status, message: &str) -> CheckResult {
    CheckResult {
        errors: vec![Diagnostic::plain(&check.name, message)],
        ..CheckResult::new(check, status)
    }
}

fn read_log(log: &Path) -> String {
    let bytes = fs::read(log).unwrap_or_default();
    files::decode(&bytes).into_owned()
}

fn not_installed(run: &Run, output: &str) -> String {
    let program = match run {
        Run::Argv(words) if output.is_empty() => words.first().map(String::as_str),
        _ => missing::program(output).or(missing::program_after_shell_error(output)),
    };
    let what = match program {
        Some(program) => format!("`{program}`"),
        None => format!("a program that `{run}` needs"),
    };
    format!("{what} was not found; install it, or put it on PATH")
}
