//! The commit gate. A person gets the preflight checks; an agent gets containment too, and cannot skip either.

use anyhow::Result;

use super::Judgement;
use super::pending::Pending;
use crate::checks::clearance::{self, By};
use crate::checks::rules::{self, Rules};
use crate::checks::{Options, Stage, vouched};
use crate::domain::change::FileChange;
use crate::domain::exit::Exit;
use crate::domain::rule;
use crate::policy::commit::Violation;
use crate::sys::repo::Repo;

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

pub fn for_person(repo: &Repo, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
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
    let staged = repo.git(["diff", "--cached", "--name-only", "--no-renames", "-z"]).paths()?;
    let changed = (!staged.is_empty()).then_some(staged.as_slice());
    let rules = ready(repo, Rules::on_disk(repo)?, moment);
    Judgement::of_checks(repo, &rules, Stage::Preflight, Options { changed, ..options })
}

pub fn for_agent(repo: &Repo, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
    let mut pending = Pending::read(repo)?;
    let rules = ready(repo, pending.rules()?, moment);
    let mut judgement = match (clearance::find(repo, pending.head.as_deref(), &pending.change), moment) {
        (Some(_), Moment::Message(_)) | (Some(By::Loop), Moment::PreCommit) => Judgement::default(),
        _ => {
            let judgement = judge(&mut pending, &rules, moment, options)?;
            if moment == Moment::PreCommit && judgement.exit() == Exit::Fine {
                clearance::leave(repo, By::PreCommit, pending.head.as_deref(), &pending.change);
            }
            judgement
        }
    };
    if let Moment::Message(message) = moment {
        clearance::spend(repo);
        let message = message.filter(|_| !pending.is_replay);
        judgement.violations.extend(message.and_then(|message| rules.policy.judge_message(message)));
        if rules.policy.blocks && judgement.exit() == Exit::Fine {
            // These passed by a permit, which may have run out by the time of the push.
            let needed_permit = |file: &&FileChange| !rules.policy.judge_paths(file, &|_, _| false).is_empty();
            vouched::add(repo, pending.change.files.iter().filter(needed_permit));
        }
    }
    judgement.record(repo);
    Ok(judgement)
}

fn ready(repo: &Repo, rules: Rules, moment: Moment<'_>) -> Rules {
    if moment == Moment::OnRequest { rules.or_detected(repo) } else { rules }
}

fn judge(pending: &mut Pending<'_>, rules: &Rules, moment: Moment<'_>, options: Options<'_>) -> Result<Judgement> {
    let is_last_call = matches!(moment, Moment::Message(_));
    // In a replay the entry to go back to may be a conflict.
    let can_unstage = rules.policy.blocks && !is_last_call && !pending.is_replay;
    let unstaged = if can_unstage { unstage_forbidden(pending, rules)? } else { Vec::new() };
    let mut judgement = Judgement { unstaged, violations: contain(pending, rules, moment)?, ..Judgement::default() };

    // Git itself runs no pre-commit hook for the commits of a replay, and half-way ones need not pass.
    if judgement.is_refused() || (is_last_call && pending.is_replay) {
        return Ok(judgement);
    }
    let paths = pending.change.paths();
    let changed = (!paths.is_empty() && !pending.is_replay).then_some(paths.as_slice());
    judgement.report =
        Judgement::of_checks(pending.repo, rules, Stage::Preflight, Options { changed, ..options })?.report;
    let files = pending.change.files.iter().filter(|file| !file.new.is_submodule());
    let staged = files.map(|file| (file.path.as_path(), file.new.existing_id()));
    judgement.require_checked(
        pending.repo,
        rules,
        staged,
        "Stage it as it is now, with `git add`, and commit again.",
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

fn contain(pending: &Pending<'_>, rules: &Rules, moment: Moment<'_>) -> Result<Vec<Violation>> {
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
