//! The commit gate. A person gets the preflight checks; an agent gets containment too, and cannot skip either.

use std::path::PathBuf;

use anyhow::Result;

use super::judgement::Judgement;
use super::pending::Pending;
use crate::checks::clearance::{self, Attempt, By};
use crate::checks::exceptions::Permits;
use crate::checks::rules::{Rules, Ruling};
use crate::checks::{Options, Stage, vouched};
use crate::domain::change::FileChange;
use crate::domain::event::Commit;
use crate::domain::exit::Exit;
use crate::git::{Repo, diff, index};
use crate::hosts::caller;
use crate::rules::commit::{Violation, is_blank};

/// Where the gate is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment<'a> {
    /// `gate preflight`, with no commit in hand.
    OnRequest,
    PreCommit,
    /// `prepare-commit-msg`, which `--no-verify` does not skip. By now git has read the index, so nothing can be
    /// unstaged. It has the message unless an editor is still to open.
    Message(Option<&'a str>),
}

/// For whoever runs this process.
pub fn ask(repo: &Repo, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
    if caller::agent_marker().is_none() {
        return for_person(repo, moment, options);
    }
    let judgement = match moment {
        Moment::OnRequest => {
            let mut pending = Pending::read(repo)?;
            let rules = pending.rules()?.or_detected(repo);
            let judgement = contain_and_check(&mut pending, &rules, moment, options)?;
            judgement.leave_receipts_for_hooks(repo, &rules)?;
            judgement
        }
        Moment::PreCommit => at_pre_commit(repo, options)?,
        Moment::Message(message) => at_message(repo, message, options)?,
    };
    judgement.record(repo);
    Ok(judgement)
}

/// `gate check`: every check on the files as they are, and first, for an agent, containment of what is staged.
pub fn in_full(repo: &Repo, options: Options<'_>) -> Result<Judgement> {
    if caller::agent_marker().is_none() {
        let rules = Rules::on_disk(repo)?.or_detected(repo);
        let judgement = Judgement::of_checks(repo, &rules, Stage::Full, options)?;
        judgement.leave_receipts_for_hooks(repo, &rules)?;
        return Ok(judgement);
    }
    let mut pending = Pending::read(repo)?;
    let rules = pending.rules()?.or_detected(repo);
    let (mut judgement, _) = contain(&mut pending, &rules, Moment::OnRequest)?;
    judgement.record(repo);
    if !judgement.is_refused() {
        judgement.run_checks(repo, &rules, Stage::Full, options)?;
        judgement.leave_receipts_for_hooks(repo, &rules)?;
    }
    Ok(judgement)
}

fn for_person(repo: &Repo, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
    if let Moment::Message(_) = moment {
        // This hook cannot be skipped, so it must never be what stops a person.
        if let Ok(pending) = Pending::read(repo) {
            vouch_for_person(&pending);
        }
        return Ok(Judgement::default());
    }
    let mut rules = Rules::on_disk(repo)?;
    if moment == Moment::OnRequest {
        rules = rules.or_detected(repo);
    }
    let checks = rules.checks_through(Stage::Preflight);
    let mut staged = Vec::new();
    if checks.iter().any(|check| !check.paths.is_empty()) {
        staged = diff::staged_paths(repo)?;
    }
    let options = only_for(&staged, options);
    let mut judgement = Judgement::of_checks(repo, &rules, Stage::Preflight, options)?;
    if moment == Moment::PreCommit {
        judgement.judge_failures(&rules);
    }
    Ok(judgement)
}

/// Records the commit as a person's, so that an agent may push it.
fn vouch_for_person(pending: &Pending<'_>) {
    if pending.change.files.is_empty() {
        vouched::add_empty_commit_on(pending.repo, pending.head());
    } else {
        vouched::add(pending.repo, &pending.change.files);
    }
}

fn at_pre_commit(repo: &Repo, options: Options<'_>) -> Result<Judgement> {
    let attempt = Attempt::current(repo);
    let mut pending = Pending::read(repo)?;
    let rules = pending.rules()?;
    if clearance::find(repo, pending.head(), &pending.change) == Some(By::Loop) {
        return Ok(Judgement::default());
    }
    let judgement = contain_and_check(&mut pending, &rules, Moment::PreCommit, options)?;
    if judgement.exit() == Exit::Fine {
        clearance::hand_over(repo, attempt, pending.head(), &pending.change);
    }
    Ok(judgement)
}

fn at_message(repo: &Repo, message: Option<&str>, options: Options<'_>) -> Result<Judgement> {
    if !message.is_some_and(is_blank) && clearance::is_handed_over(repo) {
        clearance::spend(repo);
        return Ok(Judgement::default());
    }
    let mut pending = Pending::read(repo)?;
    let rules = pending.rules()?;
    let is_cleared = clearance::find(repo, pending.head(), &pending.change).is_some();
    clearance::spend(repo);
    if !is_cleared {
        return contain_and_check(&mut pending, &rules, Moment::Message(message), options);
    }
    // Its content has passed already, which leaves the message.
    let mut commit = Commit::default();
    if !pending.next.is_replay {
        commit.message = message.map(String::from);
    }
    let judgement = Judgement {
        violations: rules.rule_on(commit, Permits::Ignore).violations,
        ..Judgement::default()
    };
    let content = Commit {
        change: pending.change.clone(),
        ..Commit::default()
    };
    vouched::add(repo, &rules.rule_on(content, Permits::Honour).permitted);
    Ok(judgement)
}

fn contain_and_check(
    pending: &mut Pending<'_>,
    rules: &Rules,
    moment: Moment<'_>,
    options: Options<'_>,
) -> Result<Judgement> {
    let (mut judgement, permitted) = contain(pending, rules, moment)?;
    // Git itself runs no pre-commit hook for the commits of a replay, and half-way ones need not pass.
    let is_replayed = pending.next.is_replay && matches!(moment, Moment::Message(_));
    if !judgement.is_refused() && !is_replayed {
        check(&mut judgement, pending, rules, options)?;
    }
    if moment != Moment::OnRequest {
        judgement.judge_failures(rules);
        if judgement.exit() == Exit::Fine {
            // A permit may have run out by the time of the push.
            vouched::add(pending.repo, &permitted);
        }
    }
    Ok(judgement)
}

fn check(
    judgement: &mut Judgement,
    pending: &Pending<'_>,
    rules: &Rules,
    options: Options<'_>,
) -> Result<()> {
    let mut changed = Vec::new();
    if !pending.next.is_replay {
        changed = pending.change.paths();
    }
    judgement.run_checks(
        pending.repo,
        rules,
        Stage::Preflight,
        only_for(&changed, options),
    )?;
    let mut staged = Vec::new();
    for file in &pending.change.files {
        if !file.new.is_submodule() {
            staged.push((file.path.as_path(), file.new.existing_id()));
        }
    }
    judgement.require_checked(pending.repo, rules, staged, false)
}

/// Leaves out the checks whose `paths` match none of the changed files. With no files, every check runs.
fn only_for<'a>(changed: &'a [PathBuf], mut options: Options<'a>) -> Options<'a> {
    if !changed.is_empty() {
        options.changed = Some(changed);
    }
    options
}

/// Judges what is staged, after taking the forbidden files out where it can. Also gives what passed by a permit.
fn contain(
    pending: &mut Pending<'_>,
    rules: &Rules,
    moment: Moment<'_>,
) -> Result<(Judgement, Vec<FileChange>)> {
    let mut judgement = Judgement::default();
    let mut ruling = rule_on(pending, rules, moment)?;
    // In a replay the entry to go back to may be a conflict.
    let can_unstage = !pending.next.is_replay && !matches!(moment, Moment::Message(_));
    let mut forbidden = ruling.violations.clone();
    forbidden.retain(|violation| violation.rule.is_about_path() && violation.blocks);
    if can_unstage && !forbidden.is_empty() {
        // Half of a rename would be a deletion or a copy that nobody meant, so both sides go.
        let is_forbidden = |file: &mut FileChange| is_named_in(&forbidden, file);
        let files: Vec<FileChange> = pending.change.files.extract_if(.., is_forbidden).collect();
        index::unstage(pending.repo, &files)?;
        judgement.unstaged = forbidden;
        ruling = rule_on(pending, rules, moment)?;
    }
    judgement.violations = ruling.violations;
    Ok((judgement, ruling.permitted))
}

fn rule_on(pending: &Pending<'_>, rules: &Rules, moment: Moment<'_>) -> Result<Ruling> {
    let mut commit = Commit {
        change: pending.change.clone(),
        ..Commit::default()
    };
    if moment != Moment::OnRequest && !pending.next.is_replay {
        let amended = pending.amended()?;
        commit.is_empty = amended.as_ref().unwrap_or(&pending.change).files.is_empty();
        // A commit that is only reworded keeps its size, whatever that is.
        if !pending.change.files.is_empty() {
            commit.amended = amended;
        }
        if let Moment::Message(message) = moment {
            commit.message = message.map(String::from);
        }
    }
    Ok(rules.rule_on(commit, Permits::Honour))
}

fn is_named_in(violations: &[Violation], file: &FileChange) -> bool {
    file.paths().any(|path| {
        violations
            .iter()
            .any(|violation| violation.file.as_deref() == Some(path))
    })
}
