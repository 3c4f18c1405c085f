//! `commit`: verifies the iteration, gets the review that its risk calls for, and commits it.

use std::time::Duration;

use anyhow::{Result, bail};

use super::input::{MAX_MESSAGE, require_text};
use crate::checks::MAX_ERRORS;
use crate::checks::clearance::{self, By};
use crate::checks::rules::Rules;
use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::loops::approvals::{approval_key, collect_approvals};
use crate::loops::candidate::Candidate;
use crate::loops::checking::error_line;
use crate::loops::engine::Engine;
use crate::loops::intent::CommitResult;
use crate::loops::reply::{Reply, ReplyKind};
use crate::loops::state::{
    Evidence, Intent, Loop, Needs, Parking, PendingChange, TargetState, listed, message,
};
use crate::loops::verify::{Failure, Verification, Verified};
use crate::loops::worktree::Uncommitted;
use crate::loops::{replay, verifier};
use crate::rules::risk::{Risk, Tier};

/// How long git's hooks may keep an unattended commit waiting.
const HOOK_TIMEOUT: Duration = Duration::from_mins(10);

impl Engine {
    /// An approved change needs no `next` before this, and no new message.
    pub fn commit(&self, message: &str) -> Reply {
        self.drive(|mut saved| {
            saved.state.require_running()?;
            if saved.state.current.is_none() && saved.state.has_approved_change() {
                saved.state = self.open_iteration(&saved.state)?;
            }
            let state = &saved.state;
            let message = match &state.require_iteration()?.approved {
                Some(change) if message.trim().is_empty() => &change.message,
                _ => message,
            };
            require_text("the message", message, MAX_MESSAGE)?;
            self.check_worker_state()?;
            self.require_no_git_operation()?;
            let uncommitted = Uncommitted::read(&self.repo)?;
            if !state.is_supervised() {
                self.follow_branch(state, &uncommitted)?;
            }

            let rules = Rules::binding(&self.repo, "HEAD")?;
            let mut warnings = Vec::new();
            let reply = match self.verify(&saved, &rules, &uncommitted, &mut warnings)? {
                Verification::Unchanged => unchanged_reply(state),
                Verification::Failed(failure) => self.record_failure(failure)?,
                Verification::ChangedJudge(candidate, failure) => {
                    let pending = |snapshot| self.pending(state, &candidate, message, snapshot);
                    self.fail_or_park(failure, |snapshot| {
                        Parking::NeedsApproval(pending(snapshot))
                    })?
                }
                Verification::Passed(verified) => {
                    let policy = rules.config.risk_policy();
                    let mut risk = policy.assess(&verified.candidate.change);
                    if let Some(concern) = verified.replayed.concerns.first()
                        && risk.tier < Tier::S2
                    {
                        risk.tier = Tier::S2;
                        risk.why.clone_from(concern);
                    }
                    self.review_and_commit(state, &verified, risk, message)?
                }
            };
            Ok(reply.with_warnings(warnings))
        })
    }

    fn review_and_commit(
        &self,
        state: &Loop,
        verified: &Verified,
        risk: Risk,
        message: &str,
    ) -> Result<Reply> {
        let candidate = &verified.candidate;
        let diff = candidate.digest();
        let is_visible = verifier::is_visible(state);
        let mut no_verdict = None;
        let is_decided = state.review().has_verdict_on(&diff) || state.has_approval_for(&diff);
        if !is_visible && !is_decided && !verified.replayed.concerns.is_empty() {
            no_verdict = self.run_hosts_verifier().err();
        }
        let needs = self.update(|state, _| {
            state.require_running()?;
            Ok(state.needs(risk.tier, &diff, is_visible))
        })?;
        let pending = |verifier, snapshot| PendingChange {
            verifier,
            ..self.pending(state, candidate, message, snapshot)
        };

        let mut parked = match needs {
            Needs::Nothing {
                verifier,
                approved_by_human,
            } => {
                let mut evidence = evidence(state, verified, risk.tier, message);
                evidence.verifier = verifier;
                evidence.approved_by_human = approved_by_human || verified.replayed.approved;
                evidence.weakened_tests = replay::weakened_tests(&self.repo, &candidate.change)?;
                return self.commit_verified(verified, message, evidence);
            }
            Needs::Verifier => return Ok(Reply::needs_verifier(state, risk)),
            Needs::Rework(reasons) => {
                return self.record_failure(Failure::new(Exit::Refused, "verifier", &reasons));
            }
            Needs::Approval { verifier } => {
                self.park(|snapshot| Parking::NeedsApproval(pending(verifier.clone(), snapshot)))?
            }
            Needs::Delegation => {
                self.park(|snapshot| Parking::BlockedDelegation(pending(None, snapshot)))?
            }
        };
        parked.warn(format!("the change is {:?}: {}", risk.tier, risk.why));
        if let Some(error) = no_verdict {
            parked.warn(format!("the verifier gave no verdict: {error:#}"));
        }
        Ok(parked)
    }

    fn pending(
        &self,
        state: &Loop,
        candidate: &Candidate,
        message: &str,
        snapshot: Option<String>,
    ) -> PendingChange {
        let diff = candidate.digest();
        PendingChange {
            approval: approval_key(&self.repo, state, &diff).id().to_owned(),
            diff,
            snapshot: snapshot.unwrap_or_default(),
            base: candidate.parent.clone(),
            files: candidate.files(),
            message: message.to_owned(),
            verifier: None,
        }
    }

    fn commit_verified(
        &self,
        verified: &Verified,
        message: &str,
        evidence: Evidence,
    ) -> Result<Reply> {
        let state = self.load()?.state;
        if !state.terms.commit {
            self.close_verified(&state, evidence)?;
        } else if let Some(failure) =
            self.run_git_commit(&state, &verified.candidate, message, evidence)?
        {
            return self.record_failure(failure);
        }

        let mut errors = Vec::new();
        for result in &verified.report.outcomes {
            if result.blocks() {
                errors.extend(result.errors.clone());
            }
        }
        errors.truncate(MAX_ERRORS);
        let index = state.require_iteration()?.target;
        let closed = self.apply(|state, _| {
            state.errors = errors.iter().map(error_line).collect();
            state.targets.get(index).map(|target| target.state.clone())
        })?;
        let Some(TargetState::Verified { evidence }) = closed else {
            bail!("the loop was replaced meanwhile");
        };
        Ok(Reply::new(ReplyKind::Verified { evidence, errors }))
    }

    /// The user's own git hooks run, and may refuse.
    fn run_git_commit(
        &self,
        state: &Loop,
        candidate: &Candidate,
        message: &str,
        evidence: Evidence,
    ) -> Result<Option<Failure>> {
        let parent = candidate.parent.as_deref();
        let draft = &candidate.draft;
        let intent = Intent::Commit {
            parent: candidate.parent.clone(),
            tree: draft.tree().to_owned(),
            evidence: evidence.clone(),
        };
        self.apply(|state, _| state.set_intent(Some(intent)))?;
        clearance::leave(&self.repo, By::Loop, parent, &candidate.change);

        let text = message::compose(message, &state.id, &evidence);
        let output = draft.commit(&text, HOOK_TIMEOUT, self.check_options.tolerated_signals)?;
        let errors = match self.complete_commit(state, parent, draft.tree(), evidence)? {
            CommitResult::Committed => return Ok(None),
            CommitResult::NotCommitted => refusal_by_git(&output),
            CommitResult::Altered(files) => vec![format!(
                "a git hook changed {} after the checks, so the commit was taken back",
                listed(&files)
            )],
        };
        self.apply(|state, _| state.set_intent(None))?;
        Ok(Some(Failure::new(Exit::Failed, "git", &errors)))
    }

    fn record_failure(&self, failure: Failure) -> Result<Reply> {
        self.fail_or_park(failure, |snapshot| Parking::Failed { snapshot })
    }

    /// Counts the failure, and parks the target for `reason` if it was the last try.
    fn fail_or_park(
        &self,
        failure: Failure,
        reason: impl Fn(Option<String>) -> Parking,
    ) -> Result<Reply> {
        let lines = failure.errors.iter().map(error_line).collect();
        let tries_left = self.apply(|state, now| state.fail(lines, now))?;
        if tries_left > 0 {
            let kind = ReplyKind::Failed {
                errors: failure.errors,
                logs: failure.logs,
                tries_left,
            };
            return Ok(Reply::new(kind).with(failure.exit));
        }
        let mut reply = self.park(reason)?;
        if let ReplyKind::Parked { errors, .. } = &mut reply.kind {
            *errors = failure.errors;
        }
        Ok(reply.with(failure.exit))
    }

    /// Rolls the iteration back and parks its target. `reason` takes the id of the snapshot.
    fn park(&self, reason: impl Fn(Option<String>) -> Parking) -> Result<Reply> {
        let path = self.load()?.state.target_name();
        let snapshot = self.roll_back(|snapshot| TargetState::Parked(reason(snapshot)))?;
        collect_approvals(&self.repo, &self.load()?.state)?;
        let parking = reason(snapshot);
        let exit = parking.exit();
        let kind = ReplyKind::Parked {
            path,
            parking,
            errors: Vec::new(),
        };
        Ok(Reply::new(kind).with(exit))
    }
}

/// The evidence of the checks, before any review is added.
fn evidence(state: &Loop, verified: &Verified, tier: Tier, message: &str) -> Evidence {
    let mut passed = Vec::new();
    let mut still_failing = Vec::new();
    for result in &verified.report.outcomes {
        if result.status.is_pass() {
            passed.push(result.name.clone());
        } else if result.blocks() {
            still_failing.push(result.name.clone());
        }
    }
    Evidence {
        iteration: state.iterations,
        subject: message::subject(message, tier).unwrap_or_default(),
        commit: None,
        files: verified.candidate.files(),
        tier,
        passed,
        still_failing,
        verifier: None,
        approved_by_human: false,
        weakened_tests: Vec::new(),
    }
}

fn unchanged_reply(state: &Loop) -> Reply {
    let error = format!(
        "{} is unchanged; if it needs no change, `gate loop skip --why`",
        state.target_name()
    );
    Reply::new(ReplyKind::Unchanged { error }).with(Exit::Refused)
}

/// A heading, and the end of what git and its hooks printed.
fn refusal_by_git(output: &str) -> Vec<String> {
    let mut lines: Vec<&str> = output.lines().collect();
    lines.retain(|line| !line.trim().is_empty());
    let first_shown = lines.len().saturating_sub(MAX_ERRORS - 1);
    let mut errors = vec!["git, or one of its hooks, refused the commit".to_owned()];
    for line in &lines[first_shown..] {
        errors.push(clipped(line, 300));
    }
    errors
}
