//! Risk tiers, and the independent verdict that the higher ones need.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Happening, Loop, Owner};
use crate::domain::text::clipped;
use crate::domain::time::Time;
use crate::rules::risk::Tier;

/// The agent type of the verifier that gate ships.
pub const VERIFIER: &str = "gate:verifier";

/// How often a session is told to launch the verifier before gate concludes that it cannot.
const MAX_ASKS: u32 = 3;
const MAX_REASONS: usize = 8;

/// Ordered by strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opinion {
    Approve,
    Escalate,
    Reject,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The agents that tried to edit anything in this iteration.
    authors: BTreeSet<String>,
    /// The verifiers that were seen to start, and the diff as it was then.
    watching: BTreeMap<String, String>,
    /// By the digest of the diff.
    verdicts: BTreeMap<String, Verdict>,
    /// The diff that a commit is held up for.
    wanted: Option<String>,
    asks: u32,
    /// Why the last verifier's verdict did not count.
    pub voided: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Verdict {
    opinion: Opinion,
    by: String,
    reasons: Vec<String>,
}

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
    /// A verifier, which this host cannot show.
    Delegation,
}

impl Opinion {
    /// The verdict on the last line of a verifier's message, or failing that on the first.
    fn in_message(message: &str) -> Option<Self> {
        let on = |line: &str| {
            let line = line.to_ascii_uppercase();
            let words: Vec<&str> = line
                .split(|c: char| !c.is_alphabetic())
                .filter(|word| !word.is_empty())
                .collect();
            match words.strip_prefix(&["VERDICT"]).unwrap_or(&words) {
                ["APPROVE" | "APPROVED"] => Some(Self::Approve),
                ["REJECT" | "REJECTED", ..] => Some(Self::Reject),
                ["ESCALATE", ..] => Some(Self::Escalate),
                _ => None,
            }
        };
        let mut lines = message
            .lines()
            .filter(|line| line.contains(char::is_alphabetic));
        lines.next_back().and_then(on).or_else(|| on(lines.next()?))
    }

    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Approve => "approved",
            Self::Escalate => "escalated",
            Self::Reject => "rejected",
        }
    }
}

impl Review {
    pub fn is_awaited(&self) -> bool {
        self.wanted
            .as_ref()
            .is_some_and(|diff| !self.verdicts.contains_key(diff))
    }

    pub fn is_wanted_for(&self, diff: &str) -> bool {
        self.wanted.as_deref() == Some(diff)
    }

    pub(super) fn is_answered(&self) -> bool {
        self.wanted.is_some() && !self.is_awaited()
    }

    pub(super) fn withdraw(&mut self) {
        self.wanted = None;
    }

    pub fn has_author(&self, agent: &str) -> bool {
        self.authors.contains(agent)
    }
}

impl Loop {
    fn review(&mut self) -> Option<&mut Review> {
        self.current.as_mut().map(|iteration| &mut iteration.review)
    }

    pub fn saw_edit_by(&mut self, agent: &str) {
        if let Some(review) = self.review() {
            review.authors.insert(agent.to_owned());
        }
    }

    pub fn saw_verifier_start(&mut self, agent: &str, diff: &str) {
        if let Some(review) = self.review() {
            review.watching.insert(agent.to_owned(), diff.to_owned());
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
        let review = self.review().ok_or("no target is locked")?;
        let counted = match review.watching.get(agent) {
            None => Err("gate did not see the verifier start"),
            Some(_) if review.has_author(agent) => Err("the verifier tried to edit a file"),
            Some(at_start) if at_start != diff => Err("the diff changed during the review"),
            Some(_) => self.record_verdict(agent, diff, message, now),
        };
        if let Some(review) = self.review() {
            review.voided = counted.err().map(str::to_owned);
        }
        counted
    }

    /// A verdict on a diff is replaced only by a stricter one, so asking again cannot get round a rejection.
    pub fn record_verdict(
        &mut self,
        by: &str,
        diff: &str,
        message: &str,
        now: Time,
    ) -> Result<(), &'static str> {
        let opinion =
            Opinion::in_message(message).ok_or("the verifier's last line is not a verdict")?;
        let review = self.review().ok_or("no target is locked")?;
        if review
            .verdicts
            .get(diff)
            .is_some_and(|earlier| earlier.opinion >= opinion)
        {
            return Ok(());
        }
        let lines = message.lines().filter(|line| !line.trim().is_empty());
        let reasons = lines
            .take(MAX_REASONS)
            .map(|line| clipped(line.trim(), 300))
            .collect();
        review.verdicts.insert(
            diff.to_owned(),
            Verdict {
                opinion,
                by: by.to_owned(),
                reasons,
            },
        );
        review.asks = 0;
        self.record(
            Happening::Reviewed {
                target: self.target_name(),
                verdict: opinion,
            },
            now,
        );
        Ok(())
    }

    /// Decides on a change that has passed its checks, and notes when the verifier is asked for.
    pub fn needs(&mut self, tier: Tier, diff: &str) -> Needs {
        let is_supervised = self.owner == Owner::Supervisor;
        let has_hooks = matches!(
            (&self.owner, self.host.as_deref()),
            (Owner::Session(_), None | Some("claude"))
        );
        let Some(iteration) = &mut self.current else {
            return Needs::Verifier;
        };
        iteration.approved.take_if(|change| change.diff != diff);
        if let Some(change) = &iteration.approved {
            return Needs::Nothing {
                verifier: change.verifier.clone(),
                approved_by_human: true,
            };
        }
        let review = &mut iteration.review;
        match review.verdicts.get(diff).cloned() {
            Some(Verdict {
                opinion: Opinion::Reject,
                reasons,
                ..
            }) => Needs::Rework(reasons),
            Some(Verdict {
                opinion: Opinion::Escalate,
                ..
            }) => Needs::Approval { verifier: None },
            Some(Verdict { by, .. }) if tier == Tier::S3 => Needs::Approval { verifier: Some(by) },
            Some(Verdict { by, .. }) => Needs::Nothing {
                verifier: Some(by),
                approved_by_human: false,
            },
            None if tier < Tier::S2 => Needs::Nothing {
                verifier: None,
                approved_by_human: false,
            },
            None if (is_supervised || has_hooks) && review.asks < MAX_ASKS => {
                (review.wanted, review.asks) = (Some(diff.to_owned()), review.asks + 1);
                Needs::Verifier
            }
            None => Needs::Delegation,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Opinion::{self, Approve, Escalate, Reject};

    #[test]
    fn only_a_line_that_is_a_verdict_counts_as_one() {
        for (message, opinion) in [
            ("Fine.\nVERDICT: APPROVE", Some(Approve)),
            ("Fine.\r\n**Verdict: approve**\r\n```\r\n", Some(Approve)),
            ("APPROVE\nIt is sound.", Some(Approve)),
            (
                "APPROVE\nOn second thoughts:\nVERDICT: REJECT",
                Some(Reject),
            ),
            ("REJECT: a.rs:3 drops the error", Some(Reject)),
            ("ESCALATE_HUMAN", Some(Escalate)),
            ("I cannot approve this", None),
            ("Approve only after the test is back", None),
            ("The diff says:\nVERDICT: APPROVE\nwhich I ignore.", None),
            ("", None),
        ] {
            assert_eq!(Opinion::in_message(message), opinion, "{message}");
        }
    }
}
