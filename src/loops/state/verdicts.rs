//! Records what verifiers do, and decides whose approval a change still needs.

use super::baseline::Replayed;
use super::log::LogEvent;
use super::model::Loop;
use super::review::{Opinion, Review, Verdict};
use crate::domain::text::clipped;
use crate::domain::time::Time;
use crate::rules::risk::Tier;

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

/// What the verifier says of the whole diff, where no command measures the goal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GoalVerdict {
    Approved,
    Awaited,
    Rejected(Vec<String>),
    /// There will be none, for this reason.
    Unavailable(String),
}

impl Loop {
    /// The current iteration's review, or between iterations that of the goal.
    pub fn review(&self) -> &Review {
        match &self.current {
            Some(iteration) => &iteration.review,
            None => &self.goal_review,
        }
    }

    /// Whether there is a diff for a verifier to look at.
    pub fn is_reviewable(&self) -> bool {
        self.current.is_some() || self.goal_review.is_awaited()
    }

    pub fn set_replayed(&mut self, replayed: Replayed) {
        self.review_mut().replayed = Some(replayed);
    }

    pub fn saw_edit_by(&mut self, agent: &str) {
        self.review_mut().add_author(agent);
    }

    pub fn saw_verifier_start(&mut self, agent: &str, diff: &str) {
        self.review_mut().add_verifier(agent, diff);
    }

    /// Records the verdict, or says why it does not count.
    pub fn saw_verifier_stop(
        &mut self,
        agent: &str,
        diff: &str,
        message: &str,
        now: Time,
    ) -> Result<(), &'static str> {
        let mut result = self.review().check_verifier(agent, diff);
        if result.is_ok() {
            result = self.record_verdict(agent, diff, message, now);
        }
        self.review_mut().voided = result.err().map(str::to_owned);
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
        let target = match self.current {
            Some(_) => self.target_name(),
            None => "the whole diff".to_owned(),
        };
        let reviewed = LogEvent::Reviewed {
            target,
            verdict: verdict.opinion,
        };
        let is_kept = self.review_mut().add_verdict(diff, verdict);
        if is_kept {
            self.record(reviewed, now);
        }
        Ok(())
    }

    /// Decides on a change that has passed its checks, and counts each request for the verifier.
    pub fn needs(&mut self, tier: Tier, diff: &str, can_see_verifier: bool) -> Needs {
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

    /// Whether only the verifier can say that the goal is reached, once the checks pass.
    pub fn needs_goal_review(&self) -> bool {
        !self.has_persons_until()
            && self.verified().next().is_some()
            && self.parked().next().is_none()
    }

    /// With no verdict on this diff yet, it asks for one. `counts` says whether that is a request.
    pub fn goal_verdict(&mut self, diff: &str, counts: bool) -> GoalVerdict {
        let review = &mut self.goal_review;
        if let Some(verdict) = review.verdict_on(diff) {
            return match verdict.opinion {
                Opinion::Approve => GoalVerdict::Approved,
                Opinion::Reject => GoalVerdict::Rejected(verdict.reasons.clone()),
                Opinion::Escalate => GoalVerdict::Unavailable(format!(
                    "the verifier leaves it to a person: {}",
                    clipped(&verdict.reasons.join(" "), 300)
                )),
            };
        }
        if !counts {
            return GoalVerdict::Awaited;
        }
        if !review.can_request() {
            return GoalVerdict::Unavailable("the verifier gave no verdict".to_owned());
        }
        review.request(diff);
        GoalVerdict::Awaited
    }

    fn review_mut(&mut self) -> &mut Review {
        match &mut self.current {
            Some(iteration) => &mut iteration.review,
            None => &mut self.goal_review,
        }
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
