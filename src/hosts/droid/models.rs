//! Which model Droid gives an agent.

use std::path::Path;

use serde_json::Value;

use super::TABLE;
use crate::domain::model::{Child, Model, Origin};
use crate::hosts::adapter::CallerModel;
use crate::hosts::definition::{Definition, host_folders};
use crate::hosts::json;
use crate::sys::files;

pub const WORKER: &str = "worker";

pub fn of_child(cwd: &Path, child: Child<'_>, caller: CallerModel<'_>) -> Option<Model> {
    let agent_type = child.agent_type.unwrap_or(WORKER);
    if let Some(droid) = definition(cwd, agent_type)
        && let Some(id) = droid.field("model")
        && !is_inherit(&id)
    {
        let origin = Origin::Definition(droid.file);
        return Some(Model::new(real_model(cwd, id), origin));
    }
    if let Some(tier) = child.tier.or(usual_tier(agent_type))
        && let Some(id) = model_of_tier(cwd, tier)
        && !is_inherit(&id)
    {
        // Naming a complexity is Droid's way for a call to choose its model.
        let origin = match child.tier {
            Some(_) => Origin::Call,
            None => Origin::Setting("subagentModelSettings"),
        };
        return Some(Model::new(real_model(cwd, id), origin));
    }
    Some(Model::new(caller()?, Origin::Inherited))
}

fn is_inherit(id: &str) -> bool {
    id.eq_ignore_ascii_case("inherit")
}

fn definition(cwd: &Path, agent_type: &str) -> Option<Definition> {
    host_folders(&TABLE, cwd).iter().find_map(|folder| {
        let droids = folder.join("droids");
        Definition::read(&droids.join(format!("{agent_type}.md")))
            .or_else(|| Definition::find(&droids, agent_type))
    })
}

fn usual_tier(agent_type: &str) -> Option<&'static str> {
    match agent_type {
        WORKER => Some("medium"),
        "explorer" => Some("light"),
        _ => None,
    }
}

fn model_of_tier(cwd: &Path, tier: &str) -> Option<String> {
    let key = format!("{}Model", tier.to_lowercase());
    for file in settings(cwd) {
        if let Some(id) = file["subagentModelSettings"][&key].as_str() {
            return Some(id.to_owned());
        }
    }
    None
}

/// The settings files, the one that wins first.
fn settings(cwd: &Path) -> Vec<Value> {
    let mut settings = Vec::new();
    for folder in host_folders(&TABLE, cwd) {
        for name in ["settings.local.json", "settings.json"] {
            if let Some(text) = files::read_small(&folder.join(name)) {
                settings.extend(json::parse_with_comments(&text));
            }
        }
    }
    settings
}

/// A custom model's id need not say what the model is.
pub fn real_model(cwd: &Path, id: String) -> String {
    let Some(label) = id.strip_prefix("custom:") else {
        return id;
    };
    for file in settings(cwd) {
        if let Some(customs) = file["customModels"].as_array()
            && let Some(custom) = find_custom(customs, &id, label)
            && let Some(model) = custom["model"].as_str()
        {
            return model.to_owned();
        }
    }
    label.to_owned()
}

fn find_custom<'a>(customs: &'a [Value], id: &str, label: &str) -> Option<&'a Value> {
    for custom in customs {
        if custom["id"] == id || custom["model"] == label {
            return Some(custom);
        }
    }
    // Otherwise the label is `<display name>-<number>`. The number counts the models of that name, or else all of them.
    let (name, number) = label.rsplit_once('-')?;
    let number: usize = number.parse().ok()?;
    let has_name = |custom: &&Value| display_name(custom) == name;
    let among_namesakes = customs.iter().filter(has_name).nth(number);
    among_namesakes.or(customs.get(number).filter(has_name))
}

fn display_name(custom: &Value) -> String {
    let name = custom["displayName"].as_str().or(custom["model"].as_str());
    let words: Vec<&str> = name.unwrap_or_default().split_whitespace().collect();
    words.join("-")
}
