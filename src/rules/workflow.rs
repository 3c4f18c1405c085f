//! Whether a workflow may run, from what its script can be shown to do.

use std::fmt::Write;

use super::budget::{Cap, Totals};
use super::launch::{LaunchPolicy, NO_DETOUR, OnHeavy};
use crate::analysis::script::{Bound, Choice, Count, Text};
use crate::domain::model::Model;
use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::{Exception, Finding, Severity, Subject};

/// How many offending calls a refusal describes. The rest are listed by line.
const DESCRIBED: usize = 5;

/// A workflow's script and those that it calls, with every model resolved.
#[derive(Debug, Clone)]
pub struct Plan {
    pub name: String,
    pub session_model: Option<String>,
    pub calls: Vec<PlannedCall>,
    /// Each source that could not be read, and why.
    pub unreadable: Vec<String>,
    pub count: Count,
}

#[derive(Debug, Clone)]
pub struct PlannedCall {
    /// The nested workflow that it is in.
    pub within: Option<String>,
    pub line: u32,
    /// Each way that it can be called, and the model that gives, if that can be known.
    pub outcomes: Vec<(Choice, Option<Model>)>,
}

impl PlannedCall {
    pub fn place(&self) -> String {
        let within = self
            .within
            .as_ref()
            .map(|name| format!(" of {}", clipped(name, 80)));
        format!("line {}{}", self.line, within.unwrap_or_default())
    }
}

impl LaunchPolicy {
    /// The objection to the models that a plan can use.
    pub fn judge_models(&self, plan: &Plan) -> Option<Finding> {
        let offence = |call: &PlannedCall| {
            let offences = call
                .outcomes
                .iter()
                .filter(|(_, model)| !self.accepts(plan, model.as_ref()));
            let (choice, model) =
                offences.max_by_key(|(_, model)| self.runs_heavy(model.as_ref()))?;
            Some((call.place(), self.describe(choice, model.as_ref())))
        };
        let offences: Vec<(String, String)> = plan.calls.iter().filter_map(offence).collect();
        let unreadable = if self.has_heavy_session(plan) {
            plan.unreadable.as_slice()
        } else {
            &[]
        };
        if offences.is_empty() && unreadable.is_empty() {
            return None;
        }
        let session = plan
            .session_model
            .as_ref()
            .filter(|_| self.has_heavy_session(plan));
        let session = session
            .map(|model| format!(" (this session is on {})", clipped(model, 80)))
            .unwrap_or_default();
        let mut reason = format!(
            "Workflow `{}` can run agents on a heavy model{session}:",
            clipped(&plan.name, 80)
        );
        let (described, rest) = offences.split_at(offences.len().min(DESCRIBED));
        let lines = described
            .iter()
            .map(|(place, what)| format!("{place}: agent() {what}"));
        for line in lines.chain(unreadable.iter().take(DESCRIBED).cloned()) {
            let _ = write!(reason, "\n  {line}");
        }
        if !rest.is_empty() {
            let places: Vec<&str> = rest.iter().map(|(place, _)| place.as_str()).collect();
            let _ = write!(reason, "\n  also {}", clipped(&places.join(", "), 400));
        }
        let pin = format!(
            "give every agent() call a light model, such as {{ model: '{}' }}",
            self.downgrade_to
        );
        let start = if unreadable.is_empty() {
            "Change the script to"
        } else {
            "Send a script that gate can read, and"
        };
        Some(self.refusal(
            plan,
            rule::WORKFLOW_MODEL,
            reason,
            format!("{start} {pin}. {NO_DETOUR}"),
        ))
    }

    /// The objection to a plan that provably starts too many agents, or cannot start even one.
    pub fn judge_size(&self, plan: &Plan, tokens_used: u64) -> Option<Finding> {
        let agents = plan.count.at_least;
        let tokens = if agents > 0 {
            tokens_used.saturating_add(1)
        } else {
            0
        };
        let (rule, cap) = self.budget.passed_by(Totals {
            workflow_agents: agents,
            agents,
            tokens,
            ..Totals::default()
        })?;
        let at_least = if plan.count == Count::exactly(agents) {
            ""
        } else {
            "at least "
        };
        let reason = format!(
            "Workflow `{}` would start {at_least}{agents} agents, and {cap}.",
            clipped(&plan.name, 80)
        );
        let way = if rule == rule::BUDGET_TOKENS {
            "Do the work yourself."
        } else {
            "Give each agent more items, so that fewer are needed."
        };
        Some(self.refusal(plan, rule, reason, format!("{way} {NO_DETOUR}")))
    }

    /// `script` with an `agent` of its own that swaps each unacceptable model for `downgrade_to`.
    ///
    /// The declaration is hoisted, so it can go at the end, where it moves no line.
    pub fn downgraded_script(&self, plan: &Plan, script: &str) -> Option<String> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let is = |key: &str, text: &Text| match text {
            Text::Absent => Some(format!("options?.{key} == null")),
            Text::Is(value) => Some(format!("options?.{key} === {}", quoted(value))),
            Text::Unknown => None,
        };
        let kept = |(choice, model): &(Choice, Option<Model>)| {
            let model = model
                .as_ref()
                .filter(|model| self.accepts(plan, Some(model)))?;
            let (asked, agent_type) = (
                is("model", &choice.model)?,
                is("agentType", &choice.agent_type)?,
            );
            Some(format!(
                "{asked} && {agent_type} ? {} : ",
                quoted(&model.name)
            ))
        };
        let kept: std::collections::BTreeSet<String> = plan
            .calls
            .iter()
            .flat_map(|call| &call.outcomes)
            .filter_map(kept)
            .collect();
        let model = kept.into_iter().collect::<String>() + &quoted(&self.downgrade_to);
        (self.on_heavy == OnHeavy::Downgrade).then(|| {
            format!(
                "{script}\n\n// Added by gate, because on_heavy = \"downgrade\".\n\
                 function agent(prompt, options) {{ return globalThis.agent(prompt, {{ ...options, model: {model} }}) }}\n"
            )
        })
    }

    fn has_heavy_session(&self, plan: &Plan) -> bool {
        plan.session_model
            .as_ref()
            .is_some_and(|model| self.is_heavy(model))
    }

    /// Under a heavy session a model must be provably light. Under any other it must not be provably heavy.
    fn accepts(&self, plan: &Plan, model: Option<&Model>) -> bool {
        let is_light = model.is_some_and(|model| self.light.matches(&model.name));
        !self.runs_heavy(model) && (is_light || !self.has_heavy_session(plan))
    }

    fn describe(&self, choice: &Choice, model: Option<&Model>) -> String {
        match (model, &choice.model, &choice.agent_type) {
            (Some(model), ..) if self.is_heavy(&model.name) => format!("can get {model}"),
            (Some(model), ..) => format!("can get {model}, which light_pattern does not match"),
            (None, Text::Absent, Text::Is(name)) => {
                format!(
                    "has no model, and `{}` has no definition",
                    clipped(name, 80)
                )
            }
            (None, ..) => "gets its model at run time, so it is not provably light".to_owned(),
        }
    }

    fn refusal(
        &self,
        plan: &Plan,
        rule: rule::Rule,
        reason: String,
        way_forward: String,
    ) -> Finding {
        let agents = match plan.count.at_most {
            Bound::AtMost(most) if plan.unreadable.is_empty() => most.max(1),
            _ => plan.count.at_least.max(batch(self.budget.workflow_agents)),
        };
        Finding::new(
            Severity::Deny,
            rule,
            format!("workflow:{}", plan.name),
            reason,
            way_forward,
        )
        .with(Exception::Grant(Subject::Workflow {
            name: plan.name.clone(),
            agents,
        }))
    }
}

/// How many agents to permit at a time, when a run's size is not known.
pub fn batch(cap: Cap) -> u64 {
    cap.most().filter(|&most| most > 0).unwrap_or(25)
}
