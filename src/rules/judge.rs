//! Builds one decision. This is the only place for `disable`, for "the strictest wins" and for exceptions.

use std::cmp::Reverse;

use super::decision::{Action, Costs, Decision, Notification};
use super::facts::Facts;
use super::policy::Policy;
use super::refusal;
use crate::domain::agent::Placement;
use crate::domain::event::Event;
use crate::domain::grant::{Call, Claim, Grant, command_digest};
use crate::domain::journal::{Kind, Outcome, Record};
use crate::domain::ledger::Ledger;
use crate::domain::rule;
use crate::domain::verdict::{Exception, Finding, Severity, Subject, Verdict};

pub struct Judge<'a> {
    pub event: &'a Event,
    pub facts: &'a dyn Facts,
    pub policy: &'a dyn Policy,
    decision: Decision,
    /// What is spent and done only if the call goes ahead.
    pending_costs: Costs,
    pending_actions: Vec<Action>,
    /// The grants, less the uses that this decision has claimed.
    grants: Option<Vec<Grant>>,
}

/// A grant or an approval that lets a call through.
pub struct Admission {
    pub id: String,
    /// How many of a workflow's agents it covers.
    pub agents: u64,
}

impl<'a> Judge<'a> {
    pub fn new(event: &'a Event, facts: &'a dyn Facts, policy: &'a dyn Policy) -> Self {
        Self {
            event,
            facts,
            policy,
            decision: Decision::default(),
            pending_costs: Costs::default(),
            pending_actions: Vec::new(),
            grants: None,
        }
    }

    /// A refused call spends nothing.
    pub fn finish(mut self) -> Decision {
        if self.is_refused() {
            self.decision.admitted_by = None;
        } else {
            self.confirm();
        }
        self.decision
    }

    /// Makes what is pending final, whatever is decided later.
    pub fn confirm(&mut self) {
        let pending = std::mem::take(&mut self.pending_costs);
        let costs = &mut self.decision.costs;
        if pending.ledger.is_some() {
            costs.ledger = pending.ledger;
        }
        costs.grants.extend(pending.grants);
        costs.approval |= pending.approval;
        self.decision.actions.append(&mut self.pending_actions);
    }

    pub fn is_refused(&self) -> bool {
        self.decision.verdict.is_refusal()
    }

    /// Whether the user has left the finding's rule on.
    pub fn counts(&self, finding: &Finding) -> bool {
        self.policy.is_on(finding.rule)
    }

    pub fn first_that_counts(
        &self,
        findings: impl IntoIterator<Item = Finding>,
    ) -> Option<Finding> {
        findings.into_iter().find(|finding| self.counts(finding))
    }

    /// The stricter of this verdict and the one so far stands.
    pub fn rule(&mut self, verdict: Verdict) {
        if verdict > self.decision.verdict {
            self.decision.verdict = verdict;
        }
    }

    pub fn act(&mut self, action: Action) {
        self.decision.actions.push(action);
    }

    pub fn act_if_allowed(&mut self, action: Action) {
        self.pending_actions.push(action);
    }

    /// The session's ledger, with this decision's changes so far.
    pub fn ledger(&self) -> Ledger {
        let pending = self.pending_costs.ledger.as_ref();
        match pending.or(self.decision.costs.ledger.as_ref()) {
            Some(changed) => changed.clone(),
            None => self.facts.ledger(),
        }
    }

    pub fn save_ledger(&mut self, ledger: Ledger) {
        self.decision.costs.ledger = Some(ledger);
    }

    pub fn save_placement(&mut self, before: Placement, after: Placement) {
        self.decision.costs.placement = Some((before, after));
    }

    pub fn save_ledger_if_allowed(&mut self, ledger: Ledger) {
        self.pending_costs.ledger = Some(ledger);
    }

    /// Refuses the call or asks about it, unless nothing counts or a person has permitted it.
    pub fn object(&mut self, kind: Kind, mut findings: Vec<Finding>) {
        findings.retain(|finding| self.counts(finding));
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings.dedup();
        for finding in &mut findings {
            if finding.severity == Severity::Ask
                && finding.exception == Exception::Approval
                && (matches!(kind, Kind::Command | Kind::Read) || finding.rule.pack.is_some())
            {
                finding.exception = Exception::Grant(Subject::Rule {
                    id: finding.rule.id,
                    project: self.policy.project(),
                });
            }
        }
        let Some(first) = findings.first() else {
            return;
        };
        let mut record = Record::new(kind, Outcome::Granted, &first.subject);
        record.rule = Some(first.rule);
        let Some(admission) = self.admit(&findings, None) else {
            self.refuse(findings, record);
            return;
        };
        record.grant = Some(admission.id);
        self.act_if_allowed(Action::OncePerCall {
            key: "admit".to_owned(),
            actions: vec![Action::Journal(record)],
        });
    }

    /// Claims the approval or the grants that lift all of the findings, if there are any.
    ///
    /// `part` names one of several launches that share the call. Each costs a grant a use of its own.
    pub fn admit(&mut self, findings: &[Finding], part: Option<&Call>) -> Option<Admission> {
        if !refusal::can_be_permitted(findings) {
            return None;
        }
        let admission = match self.claim_approval() {
            Some(admission) => admission,
            None => self.claim_grants(findings, part)?,
        };
        for finding in findings {
            if let Some(Subject::Edit(edited)) = finding.grantable() {
                self.act_if_allowed(Action::Permit(edited.file.clone()));
            }
            self.lift(finding.clone());
        }
        self.decision.admitted_by = Some(admission.id.clone());
        Some(admission)
    }

    /// Whether a person let the agent change the finding's file, or has a grant open for it. Nothing is spent.
    pub fn is_permitted(&mut self, finding: &Finding) -> bool {
        let Exception::Grant(subject @ Subject::Edit(edited)) = &finding.exception else {
            return false;
        };
        if self.facts.was_permitted(&edited.file) {
            return true;
        }
        let now = self.facts.now();
        let session = &self.event.session;
        self.grants()
            .iter()
            .any(|grant| grant.is_active(now) && grant.covers(subject, session))
    }

    /// Notes an objection that has been answered.
    pub fn lift(&mut self, finding: Finding) {
        self.decision.lifted.push(finding);
    }

    /// Refuses the call or asks about it, and journals that as `record`. The strictest finding comes first.
    pub fn refuse(&mut self, findings: Vec<Finding>, mut record: Record) {
        let Some(first) = findings.first().cloned() else {
            return;
        };
        let description = refusal::describe_call(self.event, &findings);
        let can_be_permitted = refusal::can_be_permitted(&findings);
        let is_once_only = is_once_only(&findings);
        self.uphold(findings);

        let asks = self.decision.verdict == Verdict::Ask;
        record.rule = Some(first.rule);
        record.outcome = if asks {
            Outcome::Asked
        } else {
            refusal::outcome(&first)
        };
        let mut actions = vec![Action::Journal(record.clone())];
        if !asks {
            actions.push(Action::ShowDenial);
            actions.push(Action::Notify(notification(&first, &record)));
        }
        // A command that the host asks about waits too, so that it can be approved for good.
        if can_be_permitted && (!asks || self.event.shell_command().is_some()) {
            self.act(Action::RequestApproval {
                description,
                is_once_only,
            });
        }
        let key = format!("refuse {}", first.subject);
        self.act(Action::OncePerCall { key, actions });
    }

    /// Lets the findings stand, and raises the verdict to match. A question that nobody can answer is a denial.
    pub fn uphold(&mut self, mut findings: Vec<Finding>) {
        for finding in &findings {
            match finding.severity {
                Severity::Warn => {}
                Severity::Ask if self.event.can_ask => self.rule(Verdict::Ask),
                Severity::Ask | Severity::Deny => self.rule(Verdict::Deny),
            }
        }
        self.decision.findings.append(&mut findings);
        self.decision
            .findings
            .sort_by_key(|finding| Reverse(finding.severity));
    }

    fn claim_approval(&mut self) -> Option<Admission> {
        let id = self.facts.approval()?;
        self.pending_costs.approval = true;
        Some(Admission {
            id,
            agents: u64::MAX,
        })
    }

    fn claim_grants(&mut self, findings: &[Finding], part: Option<&Call>) -> Option<Admission> {
        if let Some(command) = self.event.shell_command()
            && !is_once_only(findings)
        {
            let standing = Subject::Command {
                digest: command_digest(command),
                project: self.policy.project(),
            };
            if let Some(admission) = self.claim(vec![standing], part) {
                return Some(admission);
            }
        }
        let mut subjects = Vec::new();
        for finding in findings {
            subjects.push(finding.grantable()?.clone());
        }
        self.claim(subjects, part)
    }

    fn claim(&mut self, subjects: Vec<Subject>, part: Option<&Call>) -> Option<Admission> {
        if self.grants().is_empty() {
            return None;
        }
        let claim = Claim {
            subjects,
            session: self.event.session.clone(),
            call: part.cloned().or_else(|| self.facts.call()),
        };
        let now = self.facts.now();
        let grant = claim.spend(self.grants(), now)?;
        self.pending_costs.grants.push(claim);
        Some(Admission {
            id: grant.id,
            agents: grant.agents.unwrap_or(u64::MAX),
        })
    }

    fn grants(&mut self) -> &mut Vec<Grant> {
        self.grants.get_or_insert_with(|| self.facts.grants())
    }
}

/// The same words commit other content each time, so they cannot be approved for good.
fn is_once_only(findings: &[Finding]) -> bool {
    findings
        .iter()
        .any(|finding| finding.rule == rule::UNCHECKED_CONTENT)
}

fn notification(finding: &Finding, record: &Record) -> Notification {
    let title = format!("gate blocked {}", finding.subject);
    let notification = Notification::urgent(title, &finding.reason);
    let is_launch = matches!(record.kind, Kind::Launch | Kind::Workflow);
    // Each heavy launch is worth its own notification.
    if is_launch && record.outcome == Outcome::Denied {
        return notification;
    }
    notification.throttled(finding.rule.id)
}
