//! Works out a launch as the host will carry it out.

use super::Launch;
use crate::domain::model::{Child, Model, Origin};
use crate::rules::judge::Judge;

pub fn child(judge: &Judge<'_>, child: Child<'_>) -> Launch {
    let facts = judge.facts;
    let agent_type = child.agent_type.unwrap_or(facts.default_agent_type());
    let mut launch = with_model(judge, agent_type, facts.child_model(child));
    launch.in_workflow = child.in_workflow;
    let light = &judge.policy.launches().downgrade_to;
    if facts.can_set_model(light) {
        let model = Some(light.as_str());
        launch.downgraded = facts.child_model(Child { model, ..child });
    }
    launch
}

/// A launch whose model is known and cannot be changed.
pub fn with_model(judge: &Judge<'_>, subject: &str, model: Option<Model>) -> Launch {
    let mut callers_depth = 0;
    if judge.event.agent.is_some() {
        callers_depth = judge.facts.caller_depth().unwrap_or(1);
    }
    Launch {
        subject: subject.to_owned(),
        model,
        downgraded: None,
        depth: callers_depth.saturating_add(1),
        in_workflow: false,
        allowlisted: judge.policy.launches().allows(subject),
    }
}

/// `None` unless the skill runs as an agent.
pub fn forked_skill(judge: &Judge<'_>, name: &str) -> Option<Launch> {
    let skill = judge.facts.forked_skill(name)?;
    let request = Child {
        agent_type: skill.agent_type.as_deref(),
        model: skill.model.as_deref(),
        ..Child::default()
    };
    let mut launch = child(judge, request);
    launch.downgraded = None;
    if let Some(model) = &mut launch.model
        && model.origin == Origin::Call
    {
        model.origin = Origin::Definition(skill.file);
    }
    Some(launch)
}

/// A message to a running agent starts nothing. A finished one starts again on the model that it had.
pub fn resumed(judge: &Judge<'_>, agent: &str) -> Option<Launch> {
    let record = judge.facts.agent(agent).unwrap_or_default();
    if record.running {
        return None;
    }
    let policy = judge.policy.launches();
    let heaviest = record.usage.keys().max_by_key(|name| policy.is_heavy(name));
    let model = heaviest.map(|name| Model::new(name, Origin::Inherited));
    let mut agent_type = record.agent_type.as_str();
    if agent_type.is_empty() {
        agent_type = judge.facts.default_agent_type();
    }
    Some(with_model(judge, agent_type, model))
}
