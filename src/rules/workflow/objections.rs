//! What can be wrong with a workflow's plan: its models, and its size.

use super::plan::{Plan, PlannedCall};
use crate::analysis::script::{Bound, Choice, Count, Text};
use crate::domain::model::Model;
use crate::domain::rule::{self, Rule};
use crate::domain::text::clipped;
use crate::domain::verdict::{Exception, Finding, Severity, Subject};
use crate::rules::budget::Totals;
use crate::rules::launch::{LaunchPolicy, NO_DETOUR};

/// How many offending calls a refusal describes. The rest are listed by line.
const MAX_DESCRIBED: usize = 5;

/// The objection to the models that a plan can use.
pub fn to_models(policy: &LaunchPolicy, plan: &Plan) -> Option<Finding> {
    let mut lines = Vec::new();
    let mut other_places = Vec::new();
    for call in &plan.calls {
        let Some(offence) = worst_offence(policy, plan, call) else {
            continue;
        };
        if lines.len() < MAX_DESCRIBED {
            lines.push(format!("{}: agent() {offence}", call.place()));
        } else {
            other_places.push(call.place());
        }
    }
    let mut session = String::new();
    let mut remedy = "Change the script to";
    if let Some(model) = heavy_session_model(policy, plan) {
        session = format!(" (this session is on {})", clipped(model, 80));
        if !plan.unreadable.is_empty() {
            lines.extend(plan.unreadable.iter().take(MAX_DESCRIBED).cloned());
            remedy = "Send a script that gate can read, and";
        }
    }
    if lines.is_empty() {
        return None;
    }
    if !other_places.is_empty() {
        lines.push(format!("also {}", clipped(&other_places.join(", "), 400)));
    }
    let reason = format!(
        "Workflow `{}` can run agents on a heavy model{session}:\n  {}",
        clipped(&plan.name, 80),
        lines.join("\n  ")
    );
    let light = &policy.downgrade_to;
    let way_forward =
        format!("{remedy} give every agent() call a light model, such as {{ model: '{light}' }}.");
    Some(finding(
        policy,
        plan,
        rule::WORKFLOW_MODEL,
        reason,
        &way_forward,
    ))
}

/// The objections to a plan that provably starts too many agents, or cannot start even one.
pub fn to_size(policy: &LaunchPolicy, plan: &Plan, tokens_used: u64) -> Vec<Finding> {
    let agents = plan.count.at_least;
    if agents == 0 {
        return Vec::new();
    }
    let totals = Totals {
        workflow_agents: agents,
        agents,
        tokens: tokens_used.saturating_add(1),
        ..Totals::default()
    };
    let is_exact = plan.count == Count::exactly(agents);
    let at_least = if is_exact { "" } else { "at least " };
    let name = clipped(&plan.name, 80);
    let mut findings = Vec::new();
    for (rule, cap) in policy.budget.passed_by(totals) {
        let reason = format!("Workflow `{name}` would start {at_least}{agents} agents, and {cap}.");
        let way_forward = if rule == rule::BUDGET_TOKENS {
            "Do the work yourself."
        } else {
            "Give each agent more items, so that fewer are needed."
        };
        findings.push(finding(policy, plan, rule, reason, way_forward));
    }
    findings
}

/// Under a heavy session a model must be provably light. Under any other it must not be provably heavy.
pub fn accepts(policy: &LaunchPolicy, plan: &Plan, model: Option<&Model>) -> bool {
    if policy.runs_heavy(model) {
        return false;
    }
    let is_light = model.is_some_and(|model| policy.is_light(&model.name));
    is_light || heavy_session_model(policy, plan).is_none()
}

fn heavy_session_model<'a>(policy: &LaunchPolicy, plan: &'a Plan) -> Option<&'a str> {
    let model = plan.session_model.as_deref()?;
    if policy.is_heavy(model) {
        Some(model)
    } else {
        None
    }
}

/// A model that is known to be heavy is worse than one that is not known to be light.
fn worst_offence(policy: &LaunchPolicy, plan: &Plan, call: &PlannedCall) -> Option<String> {
    let mut worst = None;
    for (choice, model) in call.outcomes.iter().rev() {
        if let Some(model) = model
            && policy.is_heavy(&model.name)
        {
            return Some(format!("can get {model}"));
        }
        if worst.is_none() && !accepts(policy, plan, model.as_ref()) {
            worst = Some(why_not_light(choice, model.as_ref()));
        }
    }
    worst
}

fn why_not_light(choice: &Choice, model: Option<&Model>) -> String {
    if let Some(model) = model {
        return format!("can get {model}, which light_pattern does not match");
    }
    if let (Text::Absent, Text::Is(agent_type)) = (&choice.model, &choice.agent_type) {
        let agent_type = clipped(agent_type, 80);
        return format!("has no model, and `{agent_type}` has no definition");
    }
    "gets its model at run time, so it is not provably light".to_owned()
}

fn finding(
    policy: &LaunchPolicy,
    plan: &Plan,
    rule: Rule,
    reason: String,
    way_forward: &str,
) -> Finding {
    let agents = match plan.count.at_most {
        Bound::AtMost(most) if plan.unreadable.is_empty() => most.max(1),
        _ => plan.count.at_least.max(policy.budget.batch()),
    };
    let name = plan.name.clone();
    let subject = format!("workflow:{name}");
    let way_forward = format!("{way_forward} {NO_DETOUR}");
    Finding::new(Severity::Deny, rule, subject, reason, way_forward)
        .with(Exception::Grant(Subject::Workflow { name, agents }))
}
