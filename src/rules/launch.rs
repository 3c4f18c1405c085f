//! Whether an agent may start: one policy for every host, before launch and at run time.

use serde::{Deserialize, Serialize};

use super::budget::{Budget, Cap, Totals};
use crate::domain::ledger::{Answer, Run};
use crate::domain::model::{Model, ModelPattern};
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, counted};
use crate::domain::verdict::{Exception, Finding, Severity, Subject};

/// Ordered from the loosest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnHeavy {
    Notify,
    Downgrade,
    Deny,
}

#[derive(Debug, Clone)]
pub struct LaunchPolicy {
    pub heavy: Vec<ModelPattern>,
    pub light: ModelPattern,
    pub allow: Vec<String>,
    pub on_heavy: OnHeavy,
    pub downgrade_to: String,
    pub budget: Budget,
}

impl Default for LaunchPolicy {
    fn default() -> Self {
        Self {
            heavy: vec![ModelPattern::words("opus|fable")],
            light: ModelPattern::words("sonnet|haiku"),
            allow: Vec::new(),
            on_heavy: OnHeavy::Deny,
            downgrade_to: "sonnet".to_owned(),
            budget: Budget::default(),
        }
    }
}

/// One agent that is about to start.
#[derive(Debug, Clone)]
pub struct Launch {
    /// Its agent type, or `workflow:<name>`.
    pub subject: String,
    /// `None` if it could not be worked out.
    pub model: Option<Model>,
    /// What it would run on if gate asked for `downgrade_to`. `None` where gate cannot ask.
    pub downgraded: Option<Model>,
    /// 1 for the session's own child.
    pub depth: u64,
    pub in_workflow: bool,
    /// Whether the user's `allow` list has it.
    pub allowlisted: bool,
}

/// What the session has used before this launch.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spent {
    pub heavy_agents: u64,
    pub agents: u64,
    /// In this launch's workflow run.
    pub workflow_agents: u64,
    pub tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Run,
    /// Run it on `downgrade_to`, because of this.
    Downgrade(Finding),
    Refuse(Finding),
}

const FINISH: &str = "Finish the work yourself, or tell the user what was left out.";

pub const NO_DETOUR: &str =
    "Do not delegate around this through another agent, workflow or agent CLI.";

impl LaunchPolicy {
    pub fn is_heavy(&self, model: &str) -> bool {
        self.heavy.iter().any(|pattern| pattern.matches(model))
    }

    pub fn runs_heavy(&self, model: Option<&Model>) -> bool {
        model.is_some_and(|model| self.is_heavy(&model.name))
    }

    pub fn allows(&self, subject: &str) -> bool {
        self.allow
            .iter()
            .any(|allowed| allowed.trim().to_lowercase() == subject.to_lowercase())
    }

    pub fn decide(&self, launch: &Launch, spent: Spent) -> Decision {
        if launch.allowlisted {
            return Decision::Run;
        }
        let heavy = launch
            .model
            .as_ref()
            .filter(|model| self.is_heavy(&model.name));
        // Inheriting is budgeted for single launches only: in a fan-out it is the costly mistake itself.
        let unwanted = heavy.filter(|model| model.is_pinned() || launch.in_workflow);
        let totals = Totals {
            heavy_agents: if heavy.is_some() && unwanted.is_none() {
                spent.heavy_agents + 1
            } else {
                0
            },
            agents: spent.agents + 1,
            workflow_agents: if launch.in_workflow {
                spent.workflow_agents + 1
            } else {
                0
            },
            depth: launch.depth,
            tokens: spent.tokens.saturating_add(1),
        };
        let too_heavy = match unwanted {
            _ if self.on_heavy == OnHeavy::Notify => None,
            Some(model) => Some(self.heavy_model(launch, model)),
            None => self.over_budget(
                launch,
                Totals {
                    heavy_agents: totals.heavy_agents,
                    ..Totals::default()
                },
            ),
        };
        let too_many = self.over_budget(
            launch,
            Totals {
                heavy_agents: 0,
                ..totals
            },
        );
        match (too_heavy, too_many) {
            (Some(finding), None) if self.can_downgrade(launch) => Decision::Downgrade(finding),
            (Some(finding), _) if unwanted.is_some() && !self.can_downgrade(launch) => {
                Decision::Refuse(finding)
            }
            (_, Some(finding)) | (Some(finding), None) => Decision::Refuse(finding),
            (None, None) => Decision::Run,
        }
    }

    /// As [`Self::decide`], for an agent of a run that a person may have granted, or answered at a pause.
    pub fn decide_in_run(&self, launch: &Launch, spent: Spent, run: &Run) -> Decision {
        let uncapped = || {
            let (agents, workflow_agents, tokens) =
                (Cap::Unlimited, Cap::Unlimited, Cap::Unlimited);
            Self {
                budget: Budget {
                    agents,
                    workflow_agents,
                    tokens,
                    ..self.budget
                },
                ..self.clone()
            }
        };
        match (run.covered, run.answer) {
            (Some(agents), _) if run.started < agents => Decision::Run,
            (_, Some(Answer::Light)) => {
                // Nothing is lighter than haiku, so going light must not move an agent off it.
                let lightest = launch
                    .model
                    .as_ref()
                    .is_some_and(|model| model.name.contains("haiku"));
                let moves = launch
                    .model
                    .as_ref()
                    .filter(|_| !lightest && self.has_lighter_model(launch));
                moves.map_or_else(
                    || uncapped().decide(launch, spent),
                    |model| Decision::Downgrade(self.heavy_model(launch, model)),
                )
            }
            (Some(_), Some(Answer::Until(end))) if run.started < end => Decision::Run,
            (_, Some(Answer::Until(end))) if run.started < end => uncapped().decide(launch, spent),
            (Some(agents), _) => {
                let reason = format!(
                    "{} is over budget: its grant covers {}.",
                    named(launch),
                    counted(agents, "agent")
                );
                Decision::Refuse(budget_refusal(
                    launch,
                    rule::BUDGET_WORKFLOW_AGENTS,
                    reason,
                    FINISH,
                ))
            }
            (None, _) => self.decide(launch, spent),
        }
    }

    fn can_downgrade(&self, launch: &Launch) -> bool {
        self.on_heavy == OnHeavy::Downgrade && self.has_lighter_model(launch)
    }

    pub fn has_lighter_model(&self, launch: &Launch) -> bool {
        launch
            .downgraded
            .as_ref()
            .is_some_and(|model| !self.is_heavy(&model.name))
    }

    fn heavy_model(&self, launch: &Launch, model: &Model) -> Finding {
        let reason = format!("{} would run on a heavy model: {model}.", named(launch));
        let way_forward = format!("{} {NO_DETOUR}", self.lighter_way(launch));
        Finding::new(
            Severity::Deny,
            rule::HEAVY_MODEL,
            &launch.subject,
            reason,
            way_forward,
        )
        .with(Exception::Grant(Subject::Agent(launch.subject.clone())))
    }

    fn over_budget(&self, launch: &Launch, totals: Totals) -> Option<Finding> {
        let (rule, cap) = self.budget.passed_by(totals)?;
        let (on, way) = match &launch.model {
            Some(model) if rule == rule::BUDGET_HEAVY_AGENTS => {
                (format!(" ({model})"), self.lighter_way(launch))
            }
            _ => (String::new(), FINISH.to_owned()),
        };
        Some(budget_refusal(
            launch,
            rule,
            format!("{}{on} is over budget: {cap}.", named(launch)),
            &way,
        ))
    }

    fn lighter_way(&self, launch: &Launch) -> String {
        if self.has_lighter_model(launch) {
            format!(
                "Launch it with model \"{}\", or do the work yourself.",
                self.downgrade_to
            )
        } else {
            "Use an agent that runs on a light model, or do the work yourself.".to_owned()
        }
    }
}

fn named(launch: &Launch) -> String {
    format!(
        "{} `{}`",
        if launch.in_workflow {
            "An agent of"
        } else {
            "Agent"
        },
        clipped(&launch.subject, 80)
    )
}

fn budget_refusal(launch: &Launch, rule: Rule, reason: String, way_forward: &str) -> Finding {
    Finding::new(
        Severity::Deny,
        rule,
        &launch.subject,
        reason,
        format!("{way_forward} {NO_DETOUR}"),
    )
    .with(Exception::Grant(Subject::Budget(launch.subject.clone())))
}
