//! Records what verifiers do, and decides whose approval a change still needs.

use super::log::LogEvent;
use super::model::Loop;
use super::review::{Opinion, Review, Verdict};
use super::status::Owner;
use crate::domain::time::Time;
use crate::rules::risk::Tier;

const NO_ITERATION: &str = "no target is locked";

/// What stands between a change that has passed its checks and a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Needs {
    Nothing {
        verifier: Option<String>,
        approved_by_human: bool,
    },
    Verifier,
    /// The verifier rejected it, for these reasons.
    Rework(Vec<String>),
    Approval {
        verifier: Option<String>,
    },
    /// A verifier, which gate cannot see on this host.
    Delegation,
}

impl Loop {
    pub fn saw_edit_by(&mut self, agent: &str) {
        if let Some(review) = self.review_mut() {
            review.add_author(agent);
        }
    }

    pub fn saw_verifier_start(&mut self, agent: &str, diff: &str) {
        if let Some(review) = self.review_mut() {
            review.add_verifier(agent, diff);
        }
    }

    /// Records the verdict, or says why it does not count.
    pub fn saw_verifier_stop(
        &mut self,
        agent: &str,
        diff: &str,
        message: &str,
        now: Time,
    ) -> Result<(), &'static str> {
        let review = self.review_mut().ok_or(NO_ITERATION)?;
        let mut result = review.check_verifier(agent, diff);
        if result.is_ok() {
            result = self.record_verdict(agent, diff, message, now);
        }
        if let Some(review) = self.review_mut() {
            review.voided = result.err().map(str::to_owned);
        }
        result
    }

    /// Records the last message of a verifier that is known to be independent.
    pub fn record_verdict(
        &mut self,
        verifier: &str,
        diff: &str,
        message: &str,
        now: Time,
    ) -> Result<(), &'static str> {
        let Some(verdict) = Verdict::parse(verifier, message) else {
            return Err("the verifier's last line is not a verdict");
        };
        let reviewed = LogEvent::Reviewed {
            target: self.target_name(),
            verdict: verdict.opinion,
        };
        let review = self.review_mut().ok_or(NO_ITERATION)?;
        let is_kept = review.add_verdict(diff, verdict);
        if is_kept {
            self.record(reviewed, now);
        }
        Ok(())
    }

    /// Decides on a change that has passed its checks, and counts each request for the verifier.
    /// `host_sees_subagents` says whether hooks can watch one in the owning session.
    pub fn needs(&mut self, tier: Tier, diff: &str, host_sees_subagents: bool) -> Needs {
        let can_see_verifier = match self.owner {
            Owner::Supervisor => true,
            Owner::Session(_) => host_sees_subagents,
            Owner::Nobody => false,
        };
        let Some(iteration) = &mut self.current else {
            return Needs::Verifier;
        };
        if let Some(change) = &iteration.approved
            && change.diff == diff
        {
            return Needs::Nothing {
                verifier: change.verifier.clone(),
                approved_by_human: true,
            };
        }
        // An approval is for one exact diff.
        iteration.approved = None;

        let review = &mut iteration.review;
        if let Some(verdict) = review.verdict_on(diff) {
            return needs_after(verdict, tier);
        }
        if tier < Tier::S2 {
            return Needs::Nothing {
                verifier: None,
                approved_by_human: false,
            };
        }
        if can_see_verifier && review.can_request() {
            review.request(diff);
            return Needs::Verifier;
        }
        Needs::Delegation
    }

    fn review_mut(&mut self) -> Option<&mut Review> {
        Some(&mut self.current.as_mut()?.review)
    }
}

fn needs_after(verdict: &Verdict, tier: Tier) -> Needs {
    let verifier = Some(verdict.by.clone());
    match verdict.opinion {
        Opinion::Reject => Needs::Rework(verdict.reasons.clone()),
        Opinion::Escalate => Needs::Approval { verifier: None },
        Opinion::Approve if tier == Tier::S3 => Needs::Approval { verifier },
        Opinion::Approve => Needs::Nothing {
            verifier,
            approved_by_human: false,
        },
    }
}
