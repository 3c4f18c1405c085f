//! Factory Droid. Its payloads have no model and no call id, so both come from its session files.

mod cli;
mod install;
mod usage;
mod worker;

use std::path::Path;

use serde_json::Value;

use super::definition::{Definition, host_folders};
use super::json::{Object, without_comments};
use super::{Adapter, Caller, Child, read};
use crate::domain::event::{Event, Host};
use crate::domain::model::{Model, Origin};
use crate::sys::{files, tail};

pub struct Droid;

impl Adapter for Droid {
    fn default_agent_type(&self) -> &'static str {
        "worker"
    }

    fn recorded_model(&self, event: &Event) -> Option<String> {
        let beside = read(&event.transcript.as_ref()?.with_extension("settings.json"));
        let current = beside.and_then(|settings| Object::parse(&settings)?.name("model"));
        let id =
            current.or_else(|| last_turn(event, |line| line.object("message").name("modelId")))?;
        Some(model_behind(id, &event.cwd))
    }

    fn child_model(&self, event: &Event, child: Child<'_>, caller: Caller<'_>) -> Option<Model> {
        let (agent_type, settings) = (
            child.agent_type.unwrap_or(self.default_agent_type()),
            settings(&event.cwd),
        );
        let chosen = |id: Option<String>, origin| {
            Some(Model::new(
                real_model(
                    &settings,
                    id.filter(|id| !id.eq_ignore_ascii_case("inherit"))?,
                ),
                origin,
            ))
        };
        let defined = || {
            let folders = host_folders(Host::Droid, &event.cwd);
            let droid = folders.iter().find_map(|folder| {
                let folder = folder.join("droids");
                Definition::read(&folder.join(format!("{agent_type}.md")))
                    .or_else(|| Definition::find(&folder, agent_type))
            })?;
            chosen(droid.field("model"), Origin::Definition(droid.file))
        };
        let by_tier = || {
            let usual = [("worker", "medium"), ("explorer", "light")]
                .into_iter()
                .find(|(name, _)| *name == agent_type);
            let key = format!(
                "{}Model",
                child.tier.or(usual.map(|(_, tier)| tier))?.to_lowercase()
            );
            let id = settings
                .iter()
                .find_map(|file| file["subagentModelSettings"][&key].as_str());
            // Naming a complexity is Droid's way for a call to choose its model.
            let origin = if child.tier.is_some() {
                Origin::Call
            } else {
                Origin::Setting("subagentModelSettings")
            };
            chosen(id.map(String::from), origin)
        };
        defined()
            .or_else(by_tier)
            .or_else(|| Some(Model::new(caller()?, Origin::Inherited)))
    }

    fn can_set_model(&self, _event: &Event, _model: &str) -> bool {
        false
    }

    fn recorded_depth(&self, _event: &Event) -> Option<u64> {
        None
    }

    /// The newest turn holds the call by the time its hooks run.
    fn recorded_calls(&self, event: &Event, input: &str) -> Vec<String> {
        let Ok(input) = serde_json::from_str::<Value>(input) else {
            return Vec::new();
        };
        let equal_calls = |line: &Object<'_>| {
            let blocks = line.object("message").objects("content");
            let equal = blocks
                .iter()
                .filter(|block| block.get::<Value>("input").as_ref() == Some(&input));
            Some(equal.filter_map(|block| block.name("id")).collect())
        };
        last_turn(event, equal_calls).unwrap_or_default()
    }
}

fn last_turn<T>(event: &Event, look: impl Fn(&Object<'_>) -> Option<T>) -> Option<T> {
    tail::find_last(event.transcript.as_ref()?, &["\"modelId\""], |line| {
        let line = files::decode(line);
        Object::parse(&line)
            .filter(|line| line.object("message").name("modelId").is_some())
            .map(|line| look(&line))
    })?
}

/// The settings files, the one that wins first.
fn settings(cwd: &Path) -> Vec<Value> {
    let folders = host_folders(Host::Droid, cwd);
    let files = folders
        .iter()
        .flat_map(|folder| ["settings.local.json", "settings.json"].map(|name| folder.join(name)));
    files
        .filter_map(|file| serde_json::from_str(&without_comments(&read(&file)?)).ok())
        .collect()
}

/// The model that an id stands for in a folder.
fn model_behind(id: String, cwd: &Path) -> String {
    real_model(&settings(cwd), id)
}

/// A custom model's id need not say what the model is.
fn real_model(settings: &[Value], id: String) -> String {
    let Some(label) = id.strip_prefix("custom:") else {
        return id;
    };
    let real = settings
        .iter()
        .filter_map(|file| file["customModels"].as_array())
        .find_map(|customs| {
            let named = customs
                .iter()
                .find(|custom| custom["id"] == id.as_str() || custom["model"] == label);
            named.or_else(|| numbered(customs, label))?["model"].as_str()
        });
    real.unwrap_or(label).to_owned()
}

/// `label` is `<display name>-<number>`. The number counts the models of that name, or failing that all of them.
fn numbered<'a>(customs: &'a [Value], label: &str) -> Option<&'a Value> {
    let (name, number) = label.rsplit_once('-')?;
    let number: usize = number.parse().ok()?;
    let has_name = |custom: &&Value| {
        let shown = custom["displayName"]
            .as_str()
            .or(custom["model"].as_str())
            .unwrap_or_default();
        shown.split_whitespace().collect::<Vec<_>>().join("-") == name
    };
    customs
        .iter()
        .filter(has_name)
        .nth(number)
        .or_else(|| customs.get(number).filter(has_name))
}

pub static TABLE: super::Table = super::Table {
    name: "droid",
    title: "Factory Droid",
    folder: ".factory",
    moved_by: super::table::MovedBy::Home("FACTORY_HOME_OVERRIDE"),
    markers: &[],
    session_variable: crate::domain::marker::GATE_SESSION,
    can: crate::domain::host::Capabilities {
        shows_messages_in_agents: true,
        ..crate::domain::host::Capabilities::NONE
    },
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};
