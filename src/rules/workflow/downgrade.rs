//! Makes a heavy workflow light, under `on_heavy = "downgrade"`.

use std::collections::BTreeSet;

use super::objections;
use super::plan::Plan;
use crate::analysis::script::Text;
use crate::domain::tool_call::Workflow;
use crate::domain::verdict::Verdict;
use crate::rules::judge::Judge;
use crate::rules::launch::{LaunchPolicy, OnHeavy};

/// How to make the run light: by a new script that is provably so, or else by leaving each agent to the module.
pub fn verdict(judge: &Judge<'_>, plan: &Plan) -> Option<Verdict> {
    let policy = judge.policy.launches();
    if policy.on_heavy != OnHeavy::Downgrade {
        return None;
    }
    if let Some(script) = &plan.script {
        let rewritten = with_wrapper(policy, plan, script);
        if is_provably_light(judge, &rewritten) {
            return Some(Verdict::Rewrite(rewritten));
        }
    }
    if judge.facts.has_module() {
        return Some(Verdict::Pass);
    }
    None
}

fn is_provably_light(judge: &Judge<'_>, script: &str) -> bool {
    let call = Workflow {
        script: Some(script.to_owned()),
        ..Workflow::default()
    };
    let plan = Plan::of(judge.facts, &judge.event.cwd, &call);
    plan.unreadable.is_empty() && objections::to_models(judge.policy.launches(), &plan).is_none()
}

/// `script` with an `agent` of its own that swaps each unacceptable model for `downgrade_to`.
///
/// The declaration is hoisted, so it can go at the end, where it moves no line.
fn with_wrapper(policy: &LaunchPolicy, plan: &Plan, script: &str) -> String {
    let mut kept = BTreeSet::new();
    for call in &plan.calls {
        for (choice, model) in &call.outcomes {
            if let Some(model) = model
                && objections::accepts(policy, plan, Some(model))
                && let Some(model_test) = option_test("model", &choice.model)
                && let Some(type_test) = option_test("agentType", &choice.agent_type)
            {
                let name = js_string(&model.name);
                kept.insert(format!("{model_test} && {type_test} ? {name} : "));
            }
        }
    }
    let mut model: String = kept.into_iter().collect();
    model.push_str(&js_string(&policy.downgrade_to));
    format!(
        "{script}\n\n// Added by gate, because on_heavy = \"downgrade\".\n\
         function agent(prompt, options) {{ return globalThis.agent(prompt, {{ ...options, model: {model} }}) }}\n"
    )
}

/// JavaScript that is true when the option has this value.
fn option_test(key: &str, value: &Text) -> Option<String> {
    match value {
        Text::Absent => Some(format!("options?.{key} == null")),
        Text::Is(value) => Some(format!("options?.{key} === {}", js_string(value))),
        Text::Unknown => None,
    }
}

fn js_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
