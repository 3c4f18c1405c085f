//! The commit gate. A person gets the preflight checks; an agent gets containment too, and cannot skip either.

use anyhow::Result;

use super::Judgement;
use super::pending::Pending;
use crate::checks::clearance::{self, Attempt, By};
use crate::checks::rules::{self, Rules};
use crate::checks::{Options, Stage, vouched};
use crate::domain::change::FileChange;
use crate::domain::exit::Exit;
use crate::domain::rule;
use crate::git::Repo;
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
    if caller::agent_marker().is_some() {
        for_agent(repo, moment, options)
    } else {
        for_person(repo, moment, options)
    }
}

fn for_person(repo: &Repo, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
    if let Moment::Message(_) = moment {
        // This hook cannot be skipped, so it must never be what stops a person.
        match Pending::read(repo) {
            Ok(pending) if pending.change.files.is_empty() => {
                vouched::add_empty_commit_on(repo, pending.head.as_deref())
            }
            Ok(pending) => vouched::add(repo, &pending.change.files),
            Err(_) => {}
        }
        return Ok(Judgement::default());
    }
    let rules = ready(repo, Rules::on_disk(repo)?, moment);
    let is_filtered = rules
        .checks_through(Stage::Preflight)
        .iter()
        .any(|check| !check.paths.is_empty());
    let list = ["diff", "--cached", "--name-only", "--no-renames", "-z"];
    let staged = is_filtered.then(|| repo.git(list).paths()).transpose()?;
    let changed = staged.as_deref().filter(|staged| !staged.is_empty());
    Judgement::of_checks(
        repo,
        &rules,
        Stage::Preflight,
        Options { changed, ..options },
    )
}

fn for_agent(repo: &Repo, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
    if matches!(moment, Moment::Message(message) if !message.is_some_and(is_blank))
        && clearance::is_handed_over(repo)
    {
        clearance::spend(repo);
        return Ok(Judgement::default());
    }
    let attempt = (moment == Moment::PreCommit)
        .then(|| Attempt::current(repo))
        .flatten();
    let mut pending = Pending::read(repo)?;
    let rules = ready(repo, pending.rules()?, moment);
    let mut judgement = match (
        clearance::find(repo, pending.head.as_deref(), &pending.change),
        moment,
    ) {
        (Some(_), Moment::Message(_)) | (Some(By::Loop), Moment::PreCommit) => Judgement::default(),
        _ => {
            let judgement = judge(&mut pending, &rules, moment, options)?;
            if moment == Moment::PreCommit && judgement.exit() == Exit::Fine {
                clearance::hand_over(repo, attempt, pending.head.as_deref(), &pending.change);
            }
            judgement
        }
    };
    if let Moment::Message(message) = moment {
        clearance::spend(repo);
        let message = message.filter(|_| !pending.is_replay);
        judgement
            .violations
            .extend(message.and_then(|message| rules.policy.judge_message(message)));
    }
    if moment != Moment::OnRequest && rules.policy.blocks && judgement.exit() == Exit::Fine {
        // These passed by a permit, which may have run out by the time of the push.
        let needed_permit =
            |file: &&FileChange| !rules.policy.judge_paths(file, &|_, _| false).is_empty();
        vouched::add(repo, pending.change.files.iter().filter(needed_permit));
    }
    judgement.record(repo);
    Ok(judgement)
}

/// `gate check`: every check on the files as they are, and first, for an agent, containment of what is staged.
pub fn in_full(repo: &Repo, options: Options<'_>) -> Result<Judgement> {
    if caller::agent_marker().is_none() {
        return Judgement::of_checks(
            repo,
            &Rules::on_disk(repo)?.or_detected(repo),
            Stage::Full,
            options,
        );
    }
    let mut pending = Pending::read(repo)?;
    let rules = pending.rules()?.or_detected(repo);
    let mut judgement = contain(&mut pending, &rules, Moment::OnRequest)?;
    judgement.record(repo);
    if !judgement.is_refused() {
        judgement.report = Judgement::of_checks(repo, &rules, Stage::Full, options)?.report;
    }
    Ok(judgement)
}

fn ready(repo: &Repo, rules: Rules, moment: Moment<'_>) -> Rules {
    if moment == Moment::OnRequest {
        rules.or_detected(repo)
    } else {
        rules
    }
}

fn judge(
    pending: &mut Pending<'_>,
    rules: &Rules,
    moment: Moment<'_>,
    options: Options<'_>,
) -> Result<Judgement> {
    let mut judgement = contain(pending, rules, moment)?;
    // Git itself runs no pre-commit hook for the commits of a replay, and half-way ones need not pass.
    if judgement.is_refused() || (matches!(moment, Moment::Message(_)) && pending.is_replay) {
        return Ok(judgement);
    }
    let paths = pending.change.paths();
    let changed = (!paths.is_empty() && !pending.is_replay).then_some(paths.as_slice());
    judgement.report = Judgement::of_checks(
        pending.repo,
        rules,
        Stage::Preflight,
        Options { changed, ..options },
    )?
    .report;
    let files = pending
        .change
        .files
        .iter()
        .filter(|file| !file.new.is_submodule());
    let staged = files.map(|file| (file.path.as_path(), file.new.existing_id()));
    judgement.require_checked(
        pending.repo,
        rules,
        staged,
        "Stage it as it is now with `git add`, or list it in .gitignore if git should forget it, and commit again.",
    )?;
    Ok(judgement)
}

/// Half of a rename would be a deletion or a copy that nobody meant, so both sides go.
fn unstage_forbidden(pending: &mut Pending<'_>, rules: &Rules) -> Result<Vec<Violation>> {
    let mut violations = Vec::new();
    let is_forbidden = |file: &mut FileChange| {
        let before = violations.len();
        violations.extend(rules.policy.judge_paths(file, &rules::is_permitted));
        violations.len() > before
    };
    let forbidden: Vec<FileChange> = pending.change.files.extract_if(.., is_forbidden).collect();
    if !forbidden.is_empty() {
        pending.unstage(&forbidden)?;
    }
    Ok(violations)
}

fn contain(pending: &mut Pending<'_>, rules: &Rules, moment: Moment<'_>) -> Result<Judgement> {
    // In a replay the entry to go back to may be a conflict.
    let can_unstage =
        rules.policy.blocks && !matches!(moment, Moment::Message(_)) && !pending.is_replay;
    let unstaged = if can_unstage {
        unstage_forbidden(pending, rules)?
    } else {
        Vec::new()
    };
    Ok(Judgement {
        unstaged,
        violations: violations(pending, rules, moment)?,
        ..Judgement::default()
    })
}

fn violations(pending: &Pending<'_>, rules: &Rules, moment: Moment<'_>) -> Result<Vec<Violation>> {
    let mut violations = rules.judge(&pending.change);
    if moment == Moment::OnRequest || pending.is_replay {
        return Ok(violations);
    }
    let amended = pending.amended()?;
    if amended.as_ref().unwrap_or(&pending.change).files.is_empty() {
        violations.push(rules.policy.refuse_empty());
    }
    // Otherwise a commit could grow without limit, a little with each amendment.
    if let Some(whole) = amended.filter(|_| !pending.change.files.is_empty()) {
        violations.retain(|violation| violation.rule != rule::DIFF_SIZE);
        violations.extend(rules.policy.judge_size(&whole));
    }
    Ok(violations)
}
