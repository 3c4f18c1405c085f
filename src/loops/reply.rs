//! What a verb answers: its result, a summary of the loop, and the next step. This is the form of
//! `--json`.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::context::Context;
use super::live::LiveRun;
use super::state::{
    Caller, Evidence, Loop, Owner, Parking, Record, Refusal, Status, Step, Target, Terms,
};
use super::store::Saved;
use crate::checks::Diagnostic;
use crate::domain::exit::Exit;
use crate::domain::time::{Span, Time};
use crate::rules::risk::Risk;
use crate::sys::clock;

#[derive(Debug, Clone, Serialize)]
pub struct Reply {
    #[serde(rename = "ok", serialize_with = "is_fine")]
    pub exit: Exit,
    #[serde(flatten)]
    pub kind: ReplyKind,
    #[serde(flatten)]
    pub summary: Option<LoopSummary>,
    pub warnings: Vec<String>,
    pub next: Step,
    /// Whether the verb chose `next`, rather than leaving it to the state.
    #[serde(skip)]
    is_next_fixed: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum ReplyKind {
    Started {
        checks: Vec<FixedCheck>,
        users_files: Vec<String>,
        errors: Vec<String>,
    },
    Resumed(Context),
    Queued {
        paths: Vec<String>,
    },
    Widened {
        paths: Vec<String>,
    },
    Locked(Context),
    QueueEmpty,
    /// It is committed too, unless that is left to a person. `errors` are those of checks that still fail.
    Verified {
        evidence: Evidence,
        errors: Vec<Diagnostic>,
    },
    Unchanged {
        error: String,
    },
    Failed {
        errors: Vec<Diagnostic>,
        logs: Vec<PathBuf>,
        tries_left: u32,
    },
    NeedsVerifier {
        risk: Risk,
    },
    /// The change is rolled back, and in a snapshot.
    Parked {
        path: String,
        parking: Parking,
        errors: Vec<Diagnostic>,
    },
    RolledBack {
        path: String,
        snapshot: Option<String>,
    },
    Skipped {
        path: String,
    },
    Noted,
    /// `finish` found that the goal does not hold yet.
    Unfinished {
        errors: Vec<Diagnostic>,
        logs: Vec<PathBuf>,
    },
    Status(StatusReport),
    Diff {
        #[serde(flatten)]
        context: Context,
        diff: String,
    },
    Log {
        log: Vec<Record>,
    },
    NoLoop,
    Error {
        error: String,
    },
}

#[derive(Debug, Clone, Serialize)]
pub struct FixedCheck {
    pub name: String,
    pub run: String,
    /// It has failed since the start, so it does not block a commit.
    pub failing: bool,
}

/// The loop in full.
#[derive(Debug, Clone, Serialize)]
pub struct StatusReport {
    pub owner: Owner,
    pub started: Time,
    pub checks: Vec<FixedCheck>,
    pub targets: Vec<Target>,
    pub errors: Vec<String>,
    pub weakened_tests: Vec<String>,
    /// Files that changed outside the loop and are not committed, though the checks saw them.
    pub left_out: Vec<String>,
    /// Each commit that the loop found the branch at, and did not make.
    pub other_commits: Vec<String>,
    pub stop_requested: bool,
    /// What its supervisor is doing, if one is at work.
    pub run: Option<Box<LiveRun>>,
}

/// The loop in brief.
#[derive(Debug, Clone, Serialize)]
pub struct LoopSummary {
    pub id: String,
    pub status: Status,
    /// Why it ended.
    pub reason: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
    /// How many of the allowed iterations have been opened.
    pub iteration: u32,
    pub time_used: Span,
    pub target: Option<String>,
    pub queue: Vec<String>,
    #[serde(skip)]
    pub has_iteration: bool,
}

impl ReplyKind {
    pub(super) fn status(saved: &Saved) -> Self {
        let state = &saved.state;
        Self::Status(StatusReport {
            owner: state.owner.clone(),
            started: state.started,
            checks: FixedCheck::list(saved),
            targets: state.targets.clone(),
            errors: state.errors.clone(),
            weakened_tests: state.weakened_tests(),
            left_out: state.external.files.iter().cloned().collect(),
            other_commits: state.external.commits.clone(),
            stop_requested: state.stop_requested,
            run: None,
        })
    }
}

impl FixedCheck {
    pub(super) fn list(saved: &Saved) -> Vec<Self> {
        let mut checks = Vec::new();
        for check in &saved.checks {
            checks.push(Self {
                name: check.name.clone(),
                run: check.run.to_string(),
                failing: saved.state.failing.contains(&check.name),
            });
        }
        checks
    }
}

impl LoopSummary {
    fn of(state: &Loop) -> Self {
        let seconds_used = state.time_used(clock::now()).as_secs();
        let queue = state.queued().map(|target| target.name().to_owned());
        Self {
            id: state.id.clone(),
            status: state.status,
            reason: state.ending().map(str::to_owned),
            terms: state.terms.clone(),
            iteration: state.iterations_used(),
            time_used: Span(Duration::from_secs(seconds_used)),
            target: state.target_path().map(str::to_owned),
            queue: queue.collect(),
            has_iteration: state.current.is_some(),
        }
    }
}

impl Reply {
    pub(super) fn new(kind: ReplyKind) -> Self {
        Self {
            exit: Exit::Fine,
            kind,
            summary: None,
            warnings: Vec::new(),
            next: Step::Start,
            is_next_fixed: false,
        }
    }

    pub(super) fn needs_verifier(state: &Loop, risk: Risk) -> Self {
        let mut reply = Self::new(ReplyKind::NeedsVerifier { risk }).with(Exit::Refused);
        if let Some(why) = &state.review().voided {
            reply.warn(format!("the last verdict did not count, because {why}"));
        }
        reply
    }

    pub fn of_error(error: &anyhow::Error) -> Self {
        let reply = Self::new(ReplyKind::Error {
            error: format!("{error:#}"),
        });
        match error.downcast_ref::<Refusal>() {
            Some(refusal) => reply.with(refusal.exit).with_next(refusal.next.clone()),
            None => reply.with(Exit::of(error)).with_next(Step::Retry),
        }
    }

    pub(super) fn with(mut self, exit: Exit) -> Self {
        self.exit = exit;
        self
    }

    pub(super) fn with_next(mut self, next: Step) -> Self {
        self.next = next;
        self.is_next_fixed = true;
        self
    }

    pub(super) fn with_warnings(mut self, warnings: Vec<String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    pub(super) fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Adds the loop's summary, and the step that it calls for from this caller.
    pub(super) fn describe(&mut self, state: &Loop, caller: &Caller) {
        self.summary = Some(LoopSummary::of(state));
        if self.is_next_fixed {
            return;
        }
        if state.is_open() && state.admit(caller).is_err() {
            self.next = Step::LeaveAlone;
            return;
        }
        self.next = match state.next_step() {
            Step::Verify | Step::VerifyGoal if state.is_supervised() => Step::AwaitSupervisor,
            Step::Finish
                if *caller == Caller::Worker
                    && matches!(self.kind, ReplyKind::NeedsVerifier { .. }) =>
            {
                Step::AwaitSupervisor
            }
            step => step,
        };
    }
}

fn is_fine<S: serde::Serializer>(exit: &Exit, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*exit == Exit::Fine)
}
