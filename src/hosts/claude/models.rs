//! Which model Claude Code gives an agent.

use std::path::Path;

use super::library;
use crate::domain::model::{Alias, Child, Model, Origin};
use crate::hosts::adapter::CallerModel;
use crate::hosts::definition::loose;
use crate::sys::env;

pub const GENERAL_AGENT: &str = "general-purpose";

/// The agent type of a workflow's agents, unless the script names another.
pub const WORKFLOW_AGENT: &str = "workflow-subagent";

/// The names that the Agent tool accepts, and the variable that remaps each.
const ALIASES: [(&str, &str); 4] = [
    ("haiku", "ANTHROPIC_DEFAULT_HAIKU_MODEL"),
    ("sonnet", "ANTHROPIC_DEFAULT_SONNET_MODEL"),
    ("opus", "ANTHROPIC_DEFAULT_OPUS_MODEL"),
    ("fable", "ANTHROPIC_DEFAULT_FABLE_MODEL"),
];

const SUBAGENT_MODEL: &str = "CLAUDE_CODE_SUBAGENT_MODEL";
const FORCE_SUBAGENT_MODEL: &str = "CLAUDE_CODE_SUBAGENT_MODEL_FORCE";
const WORKFLOW_MODEL: &str = "CLAUDE_CODE_WORKFLOW_SUBAGENT_MODEL";

/// The first source that names a model wins. `None` for an agent type that gate cannot find.
pub fn of_child(cwd: &Path, child: Child<'_>, caller: CallerModel<'_>) -> Option<Model> {
    let agent_type = child.agent_type.unwrap_or(GENERAL_AGENT);
    if loose(agent_type) == "fork" {
        return inherited(caller);
    }
    if let Some((name, variable)) = forced(child.in_workflow) {
        return chosen(&name, Origin::Setting(variable), caller);
    }
    if let Some(name) = child.model {
        return chosen(name, Origin::Call, caller);
    }
    if agent_type == WORKFLOW_AGENT || (child.in_workflow && child.agent_type.is_none()) {
        return by_default(caller);
    }
    if let Some(definition) = library::agent(cwd, agent_type) {
        return match definition.field("model") {
            Some(name) => chosen(&name, Origin::Definition(definition.file), caller),
            None => by_default(caller),
        };
    }
    match loose(agent_type).as_str() {
        "generalpurpose" | "claude" => by_default(caller),
        "explore" if caller()?.contains("fable") => chosen("opus", Origin::BuiltIn, caller),
        "explore" | "plan" => inherited(caller),
        "statuslinesetup" => chosen("sonnet", Origin::BuiltIn, caller),
        _ => None,
    }
}

fn inherited(caller: CallerModel<'_>) -> Option<Model> {
    Some(Model::new(caller()?, Origin::Inherited))
}

fn chosen(name: &str, origin: Origin, caller: CallerModel<'_>) -> Option<Model> {
    if name.eq_ignore_ascii_case("inherit") {
        return inherited(caller);
    }
    Some(Model::new(remapped(name), origin))
}

fn by_default(caller: CallerModel<'_>) -> Option<Model> {
    match env::text(SUBAGENT_MODEL) {
        Some(name) => chosen(&name, Origin::Setting(SUBAGENT_MODEL), caller),
        None => inherited(caller),
    }
}

/// The model that overrides every pin, and the variable that says so.
fn forced(in_workflow: bool) -> Option<(String, &'static str)> {
    if in_workflow && let Some(name) = env::text(WORKFLOW_MODEL) {
        return Some((name, WORKFLOW_MODEL));
    }
    if env::flag(FORCE_SUBAGENT_MODEL) {
        return Some((env::text(SUBAGENT_MODEL)?, SUBAGENT_MODEL));
    }
    None
}

pub fn is_alias(name: &str) -> bool {
    ALIASES.iter().any(|(alias, _)| *alias == name)
}

/// The model that a name stands for, after the user's alias variables.
pub fn remapped(name: &str) -> String {
    let plain = name.trim_end_matches("[1m]");
    for (alias, variable) in ALIASES {
        if alias.eq_ignore_ascii_case(plain)
            && let Some(model) = env::text(variable)
        {
            return model;
        }
    }
    name.to_owned()
}

/// `best` is the most capable model that the account has. A remapped alias may be an ARN with no telling word in it.
pub fn aliases() -> Vec<Alias> {
    let mut aliases = Vec::new();
    for class in ["opus", "fable"] {
        let model = "best".to_owned();
        aliases.push(Alias { model, class });
    }
    for (class, variable) in ALIASES {
        if let Some(model) = env::text(variable) {
            let model = model.trim_end_matches("[1m]").to_owned();
            aliases.push(Alias { model, class });
        }
    }
    aliases
}
