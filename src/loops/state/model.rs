//! A loop's stored state, and the plain questions that can be asked of it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::log::{LogEvent, Record};
use super::review::Review;
use super::status::{Owner, Status};
use super::target::{Evidence, PendingChange, Target, TargetState};
use crate::domain::loop_limits::Limits;
use crate::domain::time::{Span, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub id: String,
    #[serde(flatten)]
    pub terms: Terms,
    pub status: Status,
    pub owner: Owner,
    /// The name of the owner's host, where it is known.
    pub host: Option<String>,
    /// Another session may take the loop, because its own has ended or a person has resumed it.
    pub claimable: bool,
    pub started: Time,
    /// The last commit that the loop has accounted for.
    pub head: Option<String>,
    /// How many iterations have been opened.
    pub iterations: u32,
    pub targets: Vec<Target>,
    pub current: Option<Iteration>,
    /// The checks that failed at the start and have not passed since. They do not block a commit.
    pub failing: BTreeSet<String>,
    #[serde(default)]
    pub failed_at_start: BTreeSet<String>,
    /// Of those, and of the acceptance command, the ones whose pass has held on replay.
    #[serde(default)]
    pub proven: BTreeSet<String>,
    /// A loop from an earlier version has none.
    #[serde(default)]
    pub baseline: Option<Baseline>,
    /// The review of the whole diff against the goal.
    #[serde(default)]
    pub(super) goal_review: Review,
    /// The last failure, condensed.
    pub errors: Vec<String>,
    /// What was uncommitted when the iteration opened, by path.
    pub held: BTreeMap<String, HeldFile>,
    /// The files and folders that a person has handed over.
    pub adopted: BTreeSet<String>,
    /// A supervised loop ends once the current iteration is closed.
    pub stop_requested: bool,
    #[serde(default, rename = "aside")]
    pub external: ExternalChanges,
    /// An agent chose `--until` for a person's goal, so its passing alone proves nothing.
    #[serde(default, rename = "is_until_agents")]
    pub until_set_by_agent: bool,
    /// What this loop, and those that an agent starts after it, may use between them.
    #[serde(rename = "allowance")]
    pub shared_limits: Option<Limits>,
    pub log: Vec<Record>,
    /// The running time before `running_since`.
    pub(super) spent: Span,
    pub(super) running_since: Option<Time>,
    /// How many iterations had been opened when a person last renewed the limits.
    pub(super) renewed_at: u32,
    /// The progress when the session last ended a turn.
    pub(super) last_progress: usize,
    /// How many turns in a row have ended with no more progress.
    pub(super) idle_stops: u32,
    /// Whether the owning session has been shown the outcome.
    pub(super) reported: bool,
    /// Whether a person has stopped it, before it ended or after.
    #[serde(default, rename = "dismissed")]
    pub(super) stopped_by_person: bool,
}

/// What `start` fixes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub goal: String,
    /// The acceptance command.
    pub until: Option<String>,
    pub limits: Limits,
    /// False leaves committing to a person.
    pub commit: bool,
    /// A person has said that the tests may be what is wrong.
    #[serde(default)]
    pub allow_test_changes: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    /// An index into the loop's targets.
    pub target: usize,
    /// The paths from `add --now`.
    pub added: BTreeSet<String>,
    pub failures: u32,
    pub review: Review,
    /// The parked change that it brings back, which a person has approved.
    pub approved: Option<PendingChange>,
    /// Written before git or the files are touched, so that the next command can finish a killed one.
    pub intent: Option<Intent>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Intent {
    /// This verified tree is being committed.
    Commit {
        parent: Option<String>,
        tree: String,
        evidence: Evidence,
    },
    /// The change is in this snapshot, and is being undone.
    Undo {
        snapshot: Option<String>,
        then: TargetState,
    },
    /// The approved change is being restored from its snapshot.
    #[serde(rename = "revive")]
    RestoreApproved,
}

/// A file that differed from the last commit before the iteration began.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldFile {
    #[serde(rename = "whose")]
    pub owner: FileOwner,
    /// A fingerprint of its working copy.
    pub content: String,
    /// A fingerprint of its entry in the index.
    pub staged: String,
    /// Absent if it was too large to save.
    pub snapshot: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileOwner {
    User,
    /// Verified by the loop, and left for a person to commit.
    Verified,
    /// It appeared during an iteration without being part of it, as generated files do.
    Nobody,
}

/// What changed during a loop without going through it. gate cannot tell who did it, so the
/// summary names it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExternalChanges {
    /// Still uncommitted. The checks see them, and no iteration verified them.
    pub files: BTreeSet<String>,
    /// Each commit that the loop found the branch at, and did not make.
    pub commits: Vec<String>,
    /// The tests that those files delete or disable.
    pub(super) weakened_in_files: Vec<String>,
    pub(super) weakened_in_commits: Vec<String>,
}

impl Loop {
    pub fn new(id: String, terms: Terms, owner: Owner, now: Time) -> Self {
        Self {
            id,
            terms,
            status: Status::Running,
            claimable: owner == Owner::Nobody,
            owner,
            host: None,
            started: now,
            head: None,
            iterations: 0,
            targets: Vec::new(),
            current: None,
            failing: BTreeSet::new(),
            failed_at_start: BTreeSet::new(),
            proven: BTreeSet::new(),
            baseline: None,
            goal_review: Review::default(),
            errors: Vec::new(),
            held: BTreeMap::new(),
            adopted: BTreeSet::new(),
            stop_requested: false,
            external: ExternalChanges::default(),
            until_set_by_agent: false,
            shared_limits: None,
            log: vec![Record {
                time: now,
                iteration: 0,
                event: LogEvent::Started,
            }],
            spent: Span(Duration::ZERO),
            running_since: Some(now),
            renewed_at: 0,
            last_progress: 0,
            idle_stops: 0,
            reported: false,
            stopped_by_person: false,
        }
    }

    pub fn record(&mut self, event: LogEvent, now: Time) {
        self.log.push(Record {
            time: now,
            iteration: self.iterations,
            event,
        });
    }

    /// Whether it is running or paused.
    pub fn is_open(&self) -> bool {
        !matches!(self.status, Status::Ended(_))
    }

    pub fn is_supervised(&self) -> bool {
        self.owner == Owner::Supervisor
    }

    /// Whether a hook could have anything to do for this loop.
    pub fn concerns_hooks(&self) -> bool {
        self.is_open() || (!self.reported && matches!(self.owner, Owner::Session(_)))
    }

    pub fn iterations_used(&self) -> u32 {
        self.iterations.saturating_sub(self.renewed_at)
    }

    pub fn time_used(&self, now: Time) -> Duration {
        match self.running_since {
            Some(since) => self.spent.0 + now.since(since),
            None => self.spent.0,
        }
    }

    pub fn is_out_of_time(&self, now: Time) -> bool {
        self.time_used(now) >= self.terms.limits.time.0
    }

    pub fn is_out_of_iterations(&self) -> bool {
        self.iterations_used() >= self.terms.limits.iterations
    }

    /// The target of the current iteration.
    pub fn target(&self) -> Option<&Target> {
        self.targets.get(self.current.as_ref()?.target)
    }

    /// The current target's path. An iteration that is whatever changes has none.
    pub fn target_path(&self) -> Option<&str> {
        self.target()?.path.as_deref()
    }

    pub fn target_name(&self) -> String {
        match self.target() {
            Some(target) => target.name().to_owned(),
            None => String::new(),
        }
    }

    /// What the current iteration has begun and not finished.
    pub fn intent(&self) -> Option<&Intent> {
        self.current.as_ref()?.intent.as_ref()
    }

    pub fn queued(&self) -> impl Iterator<Item = &Target> {
        self.targets
            .iter()
            .filter(|target| target.state.is_in_queue())
    }

    pub fn verified(&self) -> impl Iterator<Item = &Evidence> {
        self.targets
            .iter()
            .filter_map(|target| match &target.state {
                TargetState::Verified { evidence } => Some(evidence),
                _ => None,
            })
    }

    pub fn has_approved_change(&self) -> bool {
        self.targets
            .iter()
            .any(|target| matches!(target.state, TargetState::Approved { .. }))
    }

    /// Since when the loop has not been running.
    pub fn halted_at(&self) -> Option<Time> {
        let mut halted_at = None;
        for record in self.log.iter().rev() {
            match record.event {
                LogEvent::Resumed => break,
                LogEvent::Paused | LogEvent::Ended { .. } => halted_at = Some(record.time),
                _ => {}
            }
        }
        halted_at
    }

    /// Why the loop ended, if it has.
    pub fn ending(&self) -> Option<&str> {
        if self.is_open() {
            return None;
        }
        for record in self.log.iter().rev() {
            if let LogEvent::Ended { why, .. } = &record.event {
                return Some(why);
            }
        }
        None
    }
}
