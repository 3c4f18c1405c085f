//! `commit`: containment, the checks, the verdict that the risk calls for, and then git.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::candidate::Candidate;
use super::intent::{Landing, approval_key, collect_approvals};
use super::reply::{Reply, ReplyKind};
use super::store::Saved;
use super::worktree::Uncommitted;
use super::{Engine, aside};
use crate::checks::clearance::{self, By};
use crate::checks::rules::{self, Rules};
use crate::checks::{self, Check, CheckResult, Diagnostic, MAX_ERRORS, Options, Report, Status};
use crate::domain::exit::Exit;
use crate::domain::text::clipped;
use crate::loops::state::{
    Evidence, FileOwner, Intent, Loop, Needs, Owner, Parking, PendingChange, TargetState, listed,
    message,
};
use crate::rules::commit::Violation;
use crate::rules::risk::Risk;

/// How long git's hooks may keep an unattended commit waiting.
const HOOK_PATIENCE: Duration = Duration::from_mins(10);

/// Why a change did not land. Each counts against the retries.
struct Setback {
    exit: Exit,
    errors: Vec<Diagnostic>,
    logs: Vec<PathBuf>,
}

impl Setback {
    fn plain(exit: Exit, source: &str, messages: impl IntoIterator<Item = String>) -> Self {
        let errors = messages
            .into_iter()
            .map(|message| Diagnostic::plain(source, &message));
        Self {
            exit,
            errors: errors.take(MAX_ERRORS).collect(),
            logs: Vec::new(),
        }
    }
}

impl Engine {
    /// Verifies the iteration in hand and commits its files. An approved change needs no `next`, and no new message.
    pub fn commit(&self, message: &str) -> Reply {
        self.drive(|Saved { mut state, checks }| {
            state.require_running()?;
            if state.current.is_none() && state.has_approved_change() {
                state = self.open(&state)?;
            }
            let approved = state
                .require_iteration()?
                .approved
                .as_ref()
                .filter(|_| message.trim().is_empty());
            let message = super::require_text(
                "the message",
                approved.map_or(message, |was| &was.message),
                16 << 10,
            )?;
            self.check_worker_state()?;
            self.require_no_git_operation()?;
            let uncommitted = Uncommitted::read(&self.repo)?;
            if state.owner != Owner::Supervisor {
                self.follow_branch(&state, &uncommitted)?;
            }
            let (candidate, rules) = (
                Candidate::of(&self.repo, &state, &uncommitted)?,
                Rules::binding(&self.repo, "HEAD")?,
            );
            let mut warnings = Vec::new();
            let verified = match self.judge_others(&state, &checks, &uncommitted, &mut warnings)? {
                Some(setback) => Err(setback),
                None if candidate.change.files.is_empty() => {
                    let why = format!(
                        "{} is unchanged; if it needs no change, `gate loop skip --why`",
                        state.target_name()
                    );
                    return Ok(Reply::new(ReplyKind::Unchanged { error: why })
                        .with(Exit::Refused)
                        .warn(warnings));
                }
                None => self.verify(&state, &checks, &rules, candidate, &mut warnings)?,
            };
            let reply = match verified {
                Ok((candidate, report)) => {
                    self.review(&state, &rules, &candidate, &report, message)?
                }
                Err(setback) => self.set_back(setback)?,
            };
            Ok(reply.warn(warnings))
        })
    }

    /// Looks at what changed outside the iteration. In a chat that may be a person's work, so it is only left out,
    /// unless it decides what the checks say.
    fn judge_others(
        &self,
        state: &Loop,
        checks: &[Check],
        uncommitted: &Uncommitted,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Setback>> {
        for name in uncommitted
            .changed(state)
            .into_iter()
            .filter(|name| state.is_users(name))
        {
            warnings.extend(state.held.get(&name).and_then(|held| held.snapshot.as_ref()).map(|id| {
                format!("the user's {name} has changed since the iteration began; snapshot {id} has it as it was")
            }));
        }
        let checkers = aside::rewritten_checkers(state, checks, uncommitted);
        if state.owner == Owner::Supervisor && !checkers.is_empty() {
            let error = format!(
                "{} decides what the checks say; undo your change to it, or, if the goal asks for that change, run \
                 `gate loop add --now PATH`",
                listed(&checkers)
            );
            return Ok(Some(Setback::plain(Exit::Refused, "scope", [error])));
        }
        let strays = aside::strays(state, uncommitted);
        if strays.is_empty() {
            return Ok(None);
        }
        if state.owner == Owner::Supervisor {
            let error = format!(
                "{} is outside the target; undo that, or run `gate loop add --now PATH`",
                listed(&strays)
            );
            return Ok(Some(Setback::plain(Exit::Refused, "scope", [error])));
        }
        aside::require_honest_checks(state, checks, uncommitted)?;
        warnings.push(format!(
            "changed outside this iteration, and left out of it: {}",
            listed(&strays)
        ));
        Ok(None)
    }

    /// A check that rewrites a file has passed what it found, so what it wrote gets one more round.
    fn verify(
        &self,
        state: &Loop,
        checks: &[Check],
        rules: &Rules,
        mut candidate: Candidate,
        warnings: &mut Vec<String>,
    ) -> Result<Result<(Candidate, Report), Setback>> {
        for _ in 0..2 {
            let (breaches, advice): (Vec<_>, Vec<_>) = rules
                .judge(&candidate.change)
                .into_iter()
                .partition(|v| v.blocks);
            if let Some(first) = breaches.first() {
                rules::record(&self.repo, &breaches);
                warnings.push(first.way_forward.clone());
                let errors = breaches.iter().take(MAX_ERRORS).map(diagnostic).collect();
                return Ok(Err(Setback {
                    exit: Exit::Refused,
                    errors,
                    logs: Vec::new(),
                }));
            }
            let files = candidate.change.paths();
            let report = self.run_checks(checks, Some(&files), false)?;
            self.record_generated_files(&report)?;
            let is_new_failure =
                |outcome: &&CheckResult| outcome.blocks() && !state.failing.contains(&outcome.name);
            let failures: Vec<&CheckResult> =
                report.outcomes.iter().filter(is_new_failure).collect();
            if !failures.is_empty() {
                let errors = failures
                    .iter()
                    .flat_map(|outcome| outcome.errors.clone())
                    .take(MAX_ERRORS)
                    .collect();
                let logs = failures
                    .iter()
                    .filter_map(|outcome| outcome.log.clone())
                    .collect();
                return Ok(Err(Setback {
                    exit: Exit::Failed,
                    errors,
                    logs,
                }));
            }
            let now = Candidate::with(&self.repo, &files)?;
            if now.tree == candidate.tree && now.parent == candidate.parent {
                warnings.extend(advice.into_iter().map(|violation| violation.message));
                return Ok(Ok((candidate, report)));
            }
            ensure!(
                !now.change.files.is_empty(),
                "the change was undone while the checks ran"
            );
            candidate = now;
        }
        Ok(Err(Setback::plain(
            Exit::Failed,
            "gate",
            ["the files keep changing while the checks run".to_owned()],
        )))
    }

    /// An error if they were interrupted, since that says nothing about the work.
    pub(super) fn run_checks(
        &self,
        checks: &[Check],
        changed: Option<&[PathBuf]>,
        fresh: bool,
    ) -> Result<Report> {
        let report = checks::run(
            &self.repo,
            &Options {
                checks,
                changed,
                fresh,
                fail_fast: false,
                ..self.check_options
            },
        )?;
        ensure!(
            report
                .outcomes
                .iter()
                .all(|outcome| outcome.status != Status::Cancelled),
            "the checks were interrupted"
        );
        Ok(report)
    }

    /// Caches and reports that no `.gitignore` covers are neither the iteration's nor the user's.
    pub(super) fn record_generated_files(&self, report: &Report) -> Result<()> {
        let Some(before) = report.content.as_ref().filter(|_| report.disturbed) else {
            return Ok(());
        };
        let uncommitted = Uncommitted::read(&self.repo)?;
        let is_made =
            |name: &&String| uncommitted.is_new(name) && before.id(name.as_ref()).is_none();
        let made: Vec<String> = uncommitted.names().filter(is_made).cloned().collect();
        let holding = uncommitted.hold(&self.repo, &made, FileOwner::Nobody);
        self.apply(|state, _| holding.enter(state))
    }

    fn review(
        &self,
        state: &Loop,
        rules: &Rules,
        candidate: &Candidate,
        report: &Report,
        message: &str,
    ) -> Result<Reply> {
        let (risk, diff) = (assess(rules, candidate), candidate.digest());
        let host = match &state.host {
            Some(name) => crate::hosts::Host::named(name),
            None => Some(crate::hosts::Host::DEFAULT),
        };
        let sees_subagents = host.is_some_and(|host| host.can.sees_subagents);
        let needs = self.update(|state, _| {
            state
                .require_running()
                .map(|()| state.needs(risk.tier, &diff, sees_subagents))
        })?;
        let wait = |verifier, snapshot: Option<String>| PendingChange {
            approval: approval_key(&self.repo, state, &diff).id().to_owned(),
            diff: diff.clone(),
            snapshot: snapshot.unwrap_or_default(),
            base: candidate.parent.clone(),
            files: candidate.files(),
            message: message.to_owned(),
            verifier,
        };
        let why = format!("the change is {:?}: {}", risk.tier, risk.why);
        match needs {
            Needs::Verifier => {
                let voided = state.require_iteration()?.review.voided.as_ref();
                let voided =
                    voided.map(|why| format!("the last verdict did not count, because {why}"));
                Ok(Reply::new(ReplyKind::NeedsVerifier { risk })
                    .with(Exit::Refused)
                    .warn(voided))
            }
            Needs::Rework(reasons) => {
                self.set_back(Setback::plain(Exit::Refused, "verifier", reasons))
            }
            Needs::Approval { verifier } => Ok(self
                .park(|id| Parking::NeedsApproval(wait(verifier, id)), None)?
                .warn([why])),
            Needs::Delegation => Ok(self
                .park(|id| Parking::BlockedDelegation(wait(None, id)), None)?
                .warn([why])),
            Needs::Nothing {
                verifier,
                approved_by_human,
            } => {
                let names = |accept: fn(&CheckResult) -> bool| {
                    report
                        .outcomes
                        .iter()
                        .filter(|outcome| accept(outcome))
                        .map(|o| o.name.clone())
                        .collect()
                };
                let evidence = Evidence {
                    iteration: state.iterations,
                    subject: message::subject(message, risk.tier).unwrap_or_default(),
                    commit: None,
                    files: candidate.files(),
                    tier: risk.tier,
                    passed: names(|outcome| outcome.status.is_pass()),
                    still_failing: names(CheckResult::blocks),
                    verifier,
                    approved_by_human,
                    weakened_tests: aside::weakened_by(&candidate.change),
                };
                self.record_verified(candidate, report, message, evidence)
            }
        }
    }

    fn record_verified(
        &self,
        candidate: &Candidate,
        report: &Report,
        message: &str,
        evidence: Evidence,
    ) -> Result<Reply> {
        let state = self.load()?.state;
        if !state.terms.commit {
            self.land(&state, evidence)?;
        } else if let Some(setback) = self.git_commit(&state, candidate, message, evidence)? {
            return self.set_back(setback);
        }
        let left = report
            .outcomes
            .iter()
            .filter(|outcome| outcome.blocks())
            .flat_map(|outcome| &outcome.errors);
        let errors: Vec<Diagnostic> = left.take(MAX_ERRORS).cloned().collect();
        let index = state.require_iteration()?.target;
        let landed = self.apply(|state, _| {
            state.errors = errors.iter().map(super::error_line).collect();
            state.targets.get(index).map(|target| target.state.clone())
        })?;
        let Some(TargetState::Verified { evidence }) = landed else {
            anyhow::bail!("the loop was replaced meanwhile")
        };
        Ok(Reply::new(ReplyKind::Verified { evidence, errors }))
    }

    /// The user's own git hooks run, and may refuse.
    fn git_commit(
        &self,
        state: &Loop,
        candidate: &Candidate,
        message: &str,
        evidence: Evidence,
    ) -> Result<Option<Setback>> {
        let (parent, tree) = (candidate.parent.clone(), candidate.tree.clone());
        let text = message::compose(message, &state.id, &evidence);
        self.apply(|state, _| {
            state.set_intent(Some(Intent::Commit {
                parent,
                tree,
                evidence: evidence.clone(),
            }))
        })?;
        clearance::leave(
            &self.repo,
            By::Loop,
            candidate.parent.as_deref(),
            &candidate.change,
        );
        let git = candidate.git(
            &self.repo,
            &["commit", "-q", "--cleanup=whitespace", "-F", "-"],
        );
        let output = git
            .input(text)
            .bounded(HOOK_PATIENCE, self.check_options.tolerated_signals)
            .output()?;
        let errors = match self.settle_commit(
            state,
            candidate.parent.as_deref(),
            &candidate.tree,
            evidence,
        )? {
            Landing::Landed => return Ok(None),
            Landing::Altered(files) => {
                vec![format!(
                    "a git hook changed {} after the checks, so the commit was taken back",
                    listed(&files)
                )]
            }
            Landing::Absent => {
                let said =
                    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
                let lines: Vec<&str> = said
                    .lines()
                    .filter(|line| !line.trim().is_empty())
                    .collect();
                let last = lines[lines.len().saturating_sub(MAX_ERRORS - 1)..]
                    .iter()
                    .map(|line| clipped(line, 300));
                std::iter::once("git, or one of its hooks, refused the commit".to_owned())
                    .chain(last)
                    .collect()
            }
        };
        self.apply(|state, _| state.set_intent(None))?;
        Ok(Some(Setback::plain(Exit::Failed, "git", errors)))
    }

    fn set_back(&self, setback: Setback) -> Result<Reply> {
        let lines = setback.errors.iter().map(super::error_line).collect();
        match self.apply(|state, now| state.fail(lines, now))? {
            0 => self.park(|snapshot| Parking::Failed { snapshot }, Some(setback)),
            tries_left => {
                let Setback { exit, errors, logs } = setback;
                Ok(Reply::new(ReplyKind::Failed {
                    errors,
                    logs,
                    tries_left,
                })
                .with(exit))
            }
        }
    }

    fn park(
        &self,
        parking: impl FnOnce(Option<String>) -> Parking,
        setback: Option<Setback>,
    ) -> Result<Reply> {
        let path = self.load()?.state.target_name();
        let (_, then) = self.roll_back(|snapshot| TargetState::Parked(parking(snapshot)))?;
        let TargetState::Parked(parking) = then else {
            anyhow::bail!("the target was not parked")
        };
        collect_approvals(&self.repo, &self.load()?.state)?;
        let (exit, errors) = setback.map_or((parking.exit(), Vec::new()), |setback| {
            (setback.exit, setback.errors)
        });
        Ok(Reply::new(ReplyKind::Parked {
            path,
            parking,
            errors,
        })
        .with(exit))
    }
}

fn assess(rules: &Rules, candidate: &Candidate) -> Risk {
    let sides = candidate
        .change
        .files
        .iter()
        .flat_map(|file| file.paths().zip([file.lines(), 0]));
    let sides: Vec<_> = sides
        .map(|(path, lines)| (path.to_string_lossy(), lines))
        .collect();
    rules.config.risk_policy().assess(
        &sides
            .iter()
            .map(|(path, lines)| (path.as_ref(), *lines))
            .collect::<Vec<_>>(),
    )
}

fn diagnostic(violation: &Violation) -> Diagnostic {
    Diagnostic::plain(violation.rule.id, &violation.message)
}
