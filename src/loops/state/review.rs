//! The review of an iteration, or of the whole loop: who edited, who verified, and what they said.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::baseline::Replayed;
use crate::domain::text::clipped;

/// The agent type of the verifier that gate ships.
pub const VERIFIER: &str = "gate:verifier";

/// How often a session is told to launch the verifier before gate concludes that it cannot.
const MAX_REQUESTS: u32 = 3;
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
    #[serde(rename = "watching")]
    verifiers: BTreeMap<String, String>,
    /// By the digest of the diff.
    verdicts: BTreeMap<String, Verdict>,
    /// The diff that a commit is held up for.
    wanted: Option<String>,
    #[serde(rename = "asks")]
    requests: u32,
    /// Why the last verifier's verdict did not count.
    pub voided: Option<String>,
    /// Kept for the verifier, and so that waiting for it costs no second replay.
    #[serde(default)]
    pub(super) replayed: Option<Replayed>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub opinion: Opinion,
    pub by: String,
    pub reasons: Vec<String>,
}

impl Opinion {
    /// The verdict on the last line of a verifier's message, or failing that on the first.
    fn in_message(message: &str) -> Option<Self> {
        let mut lines: Vec<&str> = message.lines().collect();
        lines.retain(|line| line.contains(char::is_alphabetic));
        if let Some(opinion) = Self::on_line(lines.last()?) {
            return Some(opinion);
        }
        Self::on_line(lines.first()?)
    }

    fn on_line(line: &str) -> Option<Self> {
        let letters = line
            .to_ascii_uppercase()
            .replace(|c: char| !c.is_alphabetic(), " ");
        let words: Vec<&str> = letters.split_whitespace().collect();
        match words.strip_prefix(&["VERDICT"]).unwrap_or(&words) {
            ["APPROVE" | "APPROVED"] => Some(Self::Approve),
            ["REJECT" | "REJECTED", ..] => Some(Self::Reject),
            ["ESCALATE", ..] => Some(Self::Escalate),
            _ => None,
        }
    }

    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Approve => "approved",
            Self::Escalate => "escalated",
            Self::Reject => "rejected",
        }
    }
}

impl Verdict {
    pub fn parse(verifier: &str, message: &str) -> Option<Self> {
        let opinion = Opinion::in_message(message)?;
        let mut reasons = Vec::new();
        for line in message.lines().map(str::trim) {
            if !line.is_empty() && reasons.len() < MAX_REASONS {
                reasons.push(clipped(line, 300));
            }
        }
        Some(Self {
            opinion,
            by: verifier.to_owned(),
            reasons,
        })
    }
}

impl Review {
    /// Whether a commit is held up for a verdict that has not come.
    pub fn is_awaited(&self) -> bool {
        self.wanted.is_some() && !self.is_answered()
    }

    pub fn is_wanted_for(&self, diff: &str) -> bool {
        self.wanted.as_deref() == Some(diff)
    }

    pub fn has_verdict_on(&self, diff: &str) -> bool {
        self.verdicts.contains_key(diff)
    }

    pub fn replayed_for(&self, diff: &str) -> Option<&Replayed> {
        self.replayed
            .as_ref()
            .filter(|replayed| replayed.diff == diff)
    }

    /// What the last replay wants the verifier to weigh.
    pub fn concerns(&self) -> &[String] {
        match &self.replayed {
            Some(replayed) => &replayed.concerns,
            None => &[],
        }
    }

    pub fn has_author(&self, agent: &str) -> bool {
        self.authors.contains(agent)
    }

    pub(super) fn is_answered(&self) -> bool {
        match &self.wanted {
            Some(diff) => self.verdicts.contains_key(diff),
            None => false,
        }
    }

    pub(super) fn can_request(&self) -> bool {
        self.requests < MAX_REQUESTS
    }

    pub(super) fn request(&mut self, diff: &str) {
        self.wanted = Some(diff.to_owned());
        self.requests += 1;
    }

    /// Withdraws the request, and allows as many new ones as at first.
    pub(super) fn reset_requests(&mut self) {
        self.wanted = None;
        self.requests = 0;
    }

    pub(super) fn cancel_request(&mut self) {
        self.wanted = None;
    }

    pub(super) fn add_author(&mut self, agent: &str) {
        self.authors.insert(agent.to_owned());
    }

    pub(super) fn add_verifier(&mut self, agent: &str, diff: &str) {
        self.verifiers.insert(agent.to_owned(), diff.to_owned());
    }

    /// Says why this agent's verdict on this diff would not count.
    pub(super) fn check_verifier(&self, agent: &str, diff: &str) -> Result<(), &'static str> {
        let Some(diff_at_start) = self.verifiers.get(agent) else {
            return Err("gate did not see the verifier start");
        };
        if self.has_author(agent) {
            return Err("the verifier tried to edit a file");
        }
        if diff_at_start != diff {
            return Err("the diff changed during the review");
        }
        Ok(())
    }

    pub(super) fn verdict_on(&self, diff: &str) -> Option<&Verdict> {
        self.verdicts.get(diff)
    }

    /// Returns whether it was kept. Only a stricter verdict replaces an earlier one, so asking
    /// again cannot get round a rejection.
    pub(super) fn add_verdict(&mut self, diff: &str, verdict: Verdict) -> bool {
        if let Some(earlier) = self.verdict_on(diff)
            && earlier.opinion >= verdict.opinion
        {
            return false;
        }
        self.verdicts.insert(diff.to_owned(), verdict);
        self.requests = 0;
        true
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
