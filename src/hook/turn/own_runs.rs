//! An agent's own run of a check's exact command counts as a run of that check.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::record;
use crate::checks::content::Content;
use crate::checks::last_runs::{self, Finished};
use crate::checks::rules::Rules;
use crate::checks::{Check, file_times, receipts};
use crate::domain::event::Kind;
use crate::domain::tool_call::ToolCall;
use crate::git::Repo;
use crate::hook::context::Context;
use crate::sys::paths;

/// For any other command this costs a look at the config, and starts no process.
pub fn note_own_run(cx: &Context<'_>) {
    let Kind::ToolDone(result) = &cx.event.kind else {
        return;
    };
    let (ToolCall::Shell(command), Some(passed)) = (&result.call, result.succeeded) else {
        return;
    };
    let mut is_mentioned = false;
    for layer in cx.policy.config().layers() {
        for check in layer.checks.list() {
            is_mentioned |= command.contains(check.run.to_string().trim());
        }
    }
    if is_mentioned
        && let Some(repo) = record::repo(cx)
        && let Err(error) = note(
            &repo,
            cx.policy.real_cwd(),
            command,
            passed,
            result.duration,
        )
    {
        record::warn(cx, &error);
    }
}

fn note(
    repo: &Repo,
    cwd: &Path,
    command: &str,
    passed: bool,
    duration: Option<Duration>,
) -> Result<()> {
    let all = Rules::binding(repo, "HEAD")?.checks;
    let Some(checks) = checks_run_by(command, cwd, &repo.root, &all) else {
        return Ok(());
    };
    // There is no telling which of several failed, or how long each took.
    let is_single = checks.iter().all(|check| check.run == checks[0].run);
    if !passed && !is_single {
        return Ok(());
    }
    let seen_until = file_times::now_in(&repo.state_dir());
    let content = Content::without_filters(repo)?.digest();
    if passed {
        receipts::add_for_hooks(repo, &checks, &content);
    } else {
        receipts::remove(repo, &checks, &content);
    }
    let mut runs = Vec::new();
    for check in &checks {
        runs.push(Finished {
            check,
            passed,
            duration: if is_single { duration } else { None },
        });
    }
    last_runs::record(repo, &runs, seen_until);
    Ok(())
}

/// The checks that `command` runs, if it is nothing but checks and `cd`, joined by `&&`.
///
/// Anything else could change a file afterwards, or hide the exit code.
fn checks_run_by(command: &str, cwd: &Path, root: &Path, all: &[Check]) -> Option<Vec<Check>> {
    let mut dir = cwd.to_owned();
    let mut found = Vec::new();
    let mut rest = command.trim();
    while !rest.is_empty() {
        let mut after_check = None;
        for check in all {
            if paths::real(&root.join(&check.dir)) == dir
                && let Some(after) = after_command(rest, check.run.to_string().trim())
                && after_check.is_none_or(|known| known == after)
            {
                found.push(check.clone());
                after_check = Some(after);
            }
        }
        if let Some(after) = after_check {
            rest = after;
            continue;
        }
        let (folder, after) = rest.strip_prefix("cd ")?.split_once("&&")?;
        dir = after_cd(&dir, folder.trim().trim_matches(['"', '\'']));
        rest = after.trim_start();
    }
    if found.is_empty() {
        return None;
    }
    Some(found)
}

/// What follows `command` and its `&&` at the start of `text`.
fn after_command<'a>(text: &'a str, command: &str) -> Option<&'a str> {
    let after = text.strip_prefix(command)?;
    let after = after.strip_prefix(" 2>&1").unwrap_or(after).trim_start();
    if after.is_empty() {
        return Some(after);
    }
    Some(after.strip_prefix("&&")?.trim_start())
}

/// A host that keeps its shell reports the folder that the command ended in.
fn after_cd(dir: &Path, folder: &str) -> PathBuf {
    let target = dir.join(folder);
    if !target.is_dir() && dir.ends_with(folder.trim_start_matches("./")) {
        return dir.to_owned();
    }
    paths::real(&target)
}
