//! Whether an agent may start: one policy for every host, before launch and at run time.

mod counting;
pub(super) mod fan_out;
pub(super) mod halt;
pub(super) mod partial;
mod resolve;
pub(super) mod single;

use serde::{Deserialize, Serialize};

use super::budget::{Budget, Totals};
use crate::domain::model::{Alias, Model, ModelPattern};
use crate::domain::rule::{self, Rule};
use crate::domain::text::clipped;
use crate::domain::verdict::{Exception, Finding, Severity, Subject};

pub const NO_DETOUR: &str =
    "Do not delegate around this through another agent, workflow or agent CLI.";

const FINISH_ALONE: &str = "Finish the work yourself, or tell the user what was left out.";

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
    /// The models that are cheaper still than `downgrade_to`.
    pub lightest: ModelPattern,
    pub aliases: Vec<Alias>,
    pub allow: Vec<String>,
    pub on_heavy: OnHeavy,
    pub downgrade_to: String,
    pub budget: Budget,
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

impl LaunchPolicy {
    pub fn is_heavy(&self, model: &str) -> bool {
        if self.has_heavy_name(model) {
            return true;
        }
        // With a light alias too, it is the one model that the user has.
        let has_heavy_alias = self
            .classes_of(model)
            .any(|class| self.has_heavy_name(class));
        has_heavy_alias && !self.is_light(model)
    }

    pub fn is_light(&self, model: &str) -> bool {
        self.light.matches(model)
            || self
                .classes_of(model)
                .any(|class| self.light.matches(class))
    }

    pub fn runs_heavy(&self, model: Option<&Model>) -> bool {
        model.is_some_and(|model| self.is_heavy(&model.name))
    }

    pub fn allows(&self, subject: &str) -> bool {
        let subject = subject.to_lowercase();
        self.allow
            .iter()
            .any(|allowed| allowed.trim().to_lowercase() == subject)
    }

    fn has_heavy_name(&self, model: &str) -> bool {
        self.heavy.iter().any(|pattern| pattern.matches(model))
    }

    fn classes_of(&self, model: &str) -> impl Iterator<Item = &'static str> {
        let model = model.trim_end_matches("[1m]");
        self.aliases
            .iter()
            .filter(move |alias| alias.model.eq_ignore_ascii_case(model))
            .map(|alias| alias.class)
    }

    fn can_downgrade(&self, launch: &Launch) -> bool {
        self.on_heavy == OnHeavy::Downgrade && self.has_lighter_model(launch)
    }

    fn has_lighter_model(&self, launch: &Launch) -> bool {
        launch.downgraded.is_some() && !self.runs_heavy(launch.downgraded.as_ref())
    }

    fn heavy_model(&self, launch: &Launch, model: &Model) -> Finding {
        let reason = format!("{} would run on a heavy model: {model}.", launch.name());
        let way_forward = format!("{} {NO_DETOUR}", self.lighter_way(launch));
        let subject = &launch.subject;
        Finding::new(
            Severity::Deny,
            rule::HEAVY_MODEL,
            subject,
            reason,
            way_forward,
        )
        .with(Exception::Grant(Subject::Agent(subject.clone())))
    }

    /// A finding for each cap that the totals pass.
    fn over_budget(&self, launch: &Launch, totals: Totals) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (rule, cap) in self.budget.passed_by(totals) {
            let mut name = launch.name();
            let mut way_forward = FINISH_ALONE.to_owned();
            if rule == rule::BUDGET_HEAVY_AGENTS
                && let Some(model) = &launch.model
            {
                name = format!("{name} ({model})");
                way_forward = self.lighter_way(launch);
            }
            let reason = format!("{name} is over budget: {cap}.");
            findings.push(launch.budget_finding(rule, reason, &way_forward));
        }
        findings
    }

    fn lighter_way(&self, launch: &Launch) -> String {
        if self.has_lighter_model(launch) {
            let light = &self.downgrade_to;
            format!("Launch it with model \"{light}\", or do the work yourself.")
        } else {
            "Use an agent that runs on a light model, or do the work yourself.".to_owned()
        }
    }
}

impl Launch {
    /// For the start of a sentence.
    fn name(&self) -> String {
        let subject = clipped(&self.subject, 80);
        if self.in_workflow {
            format!("An agent of `{subject}`")
        } else {
            format!("Agent `{subject}`")
        }
    }

    fn model_name(&self) -> Option<&String> {
        self.model.as_ref().map(|model| &model.name)
    }

    fn budget_finding(&self, rule: Rule, reason: String, way_forward: &str) -> Finding {
        let way_forward = format!("{way_forward} {NO_DETOUR}");
        Finding::new(Severity::Deny, rule, &self.subject, reason, way_forward)
            .with(Exception::Grant(Subject::Budget(self.subject.clone())))
    }
}
