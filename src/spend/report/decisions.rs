//! What gate decided: launches, refusals by rule, the grants that were used, and loops.

use std::collections::{BTreeMap, VecDeque};

use serde::{Serialize, Serializer};

use crate::domain::time::Time;
use crate::domain::usage::UNKNOWN;
use crate::store::journal::{Entry, Kind, Outcome};

const LATEST_REFUSALS: usize = 10;

#[derive(Default, Serialize)]
pub struct Decisions {
    pub launches: Outcomes,
    pub workflows: Outcomes,
    #[serde(serialize_with = "values")]
    pub refusals: BTreeMap<(String, u8), Refusals>,
    #[serde(serialize_with = "values")]
    pub grants: BTreeMap<String, GrantUses>,
    #[serde(serialize_with = "values")]
    pub loops: BTreeMap<(String, Option<String>), Loop>,
    /// Newest first.
    #[serde(skip)]
    pub latest_refusals: VecDeque<Entry>,
}

#[derive(Default, Serialize)]
pub struct Outcomes {
    pub allowed: u64,
    pub granted: u64,
    pub downgraded: u64,
    pub asked: u64,
    pub denied: u64,
    pub capped: u64,
}

/// What one rule did to one kind of call.
#[derive(Serialize)]
pub struct Refusals {
    pub rule: String,
    pub kind: Kind,
    /// Denied or capped.
    pub refused: u64,
    /// Put to the person, whose answer gate does not learn.
    pub asked: u64,
}

#[derive(Default, Serialize)]
pub struct GrantUses {
    pub id: String,
    pub uses: u64,
    pub last_subject: String,
    pub last_used: Time,
}

#[derive(Default, Serialize)]
pub struct Loop {
    pub id: String,
    pub project: Option<String>,
    pub started: Option<Time>,
    pub last_active: Time,
    pub commits: Vec<String>,
    pub outcome: Option<String>,
}

pub fn is_refusal(entry: &Entry) -> bool {
    matches!(
        entry.outcome,
        Outcome::Denied | Outcome::Capped | Outcome::Asked
    )
}

pub fn rule_of(entry: &Entry) -> &str {
    entry.rule.as_deref().unwrap_or(UNKNOWN)
}

impl Decisions {
    pub fn add(&mut self, entry: &Entry) {
        match entry.kind {
            Kind::Launch => self.launches.count(entry.outcome),
            Kind::Workflow => self.workflows.count(entry.outcome),
            Kind::Loop if !is_refusal(entry) => self.add_loop_step(entry),
            // Making or revoking a grant is not a use of it.
            Kind::Grant => return,
            _ => {}
        }
        if is_refusal(entry) {
            self.add_refusal(entry);
        } else if let Some(id) = &entry.grant {
            let grant = self.grants.entry(id.clone()).or_default();
            grant.id.clone_from(id);
            grant.uses += 1;
            grant.last_subject.clone_from(&entry.subject);
            grant.last_used = entry.time;
        }
    }

    fn add_refusal(&mut self, entry: &Entry) {
        let rule = rule_of(entry).to_owned();
        let key = (rule.clone(), entry.kind as u8);
        let row = self.refusals.entry(key).or_insert(Refusals {
            rule,
            kind: entry.kind,
            refused: 0,
            asked: 0,
        });
        if entry.outcome == Outcome::Asked {
            row.asked += 1;
        } else {
            row.refused += 1;
        }
        self.latest_refusals.push_front(entry.clone());
        self.latest_refusals.truncate(LATEST_REFUSALS);
    }

    fn add_loop_step(&mut self, entry: &Entry) {
        let key = (entry.subject.clone(), entry.project.clone());
        let run = self.loops.entry(key).or_default();
        run.id.clone_from(&entry.subject);
        run.project.clone_from(&entry.project);
        run.last_active = entry.time;
        // Any step after an end means that the loop was resumed.
        run.outcome = None;
        match (entry.outcome, &entry.detail) {
            (Outcome::Started, _) if run.started.is_none() => run.started = Some(entry.time),
            (Outcome::Committed, Some(id)) if !run.commits.contains(id) => {
                run.commits.push(id.clone());
            }
            (Outcome::Finished, name) => {
                run.outcome = Some(name.as_deref().unwrap_or(UNKNOWN).to_owned());
            }
            _ => {}
        }
    }
}

impl Loop {
    pub fn outcome_in_words(&self) -> String {
        match &self.outcome {
            Some(name) => name.replace('_', " "),
            None => "not ended".to_owned(),
        }
    }
}

impl Outcomes {
    fn count(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Allowed => self.allowed += 1,
            Outcome::Granted => self.granted += 1,
            Outcome::Downgraded => self.downgraded += 1,
            Outcome::Asked => self.asked += 1,
            Outcome::Denied => self.denied += 1,
            Outcome::Capped => self.capped += 1,
            Outcome::Started | Outcome::Committed | Outcome::Finished | Outcome::Revoked => {}
        }
    }

    pub fn named(&self) -> [(&'static str, u64); 6] {
        [
            ("allowed", self.allowed),
            ("granted", self.granted),
            ("downgraded", self.downgraded),
            ("asked", self.asked),
            ("denied", self.denied),
            ("capped", self.capped),
        ]
    }
}

fn values<S: Serializer>(
    map: &BTreeMap<impl Sized, impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map.values())
}
