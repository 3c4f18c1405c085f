//! Codex's replies, and which model it gives an agent.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::TABLE;
use crate::domain::event::Event;
use crate::domain::model::{Alias, Child, Model, Origin};
use crate::domain::verdict::{Reply, Verdict};
use crate::hosts::adapter::{Adapter, CallerModel};
use crate::hosts::definition::{host_folders, listing};
use crate::hosts::json::Object;
use crate::hosts::payload::Payload;
use crate::hosts::reply;
use crate::sys::{env, files};

/// These cost more than the top tier. The word `pro` cannot mark them, since other makers' ordinary models have it.
const PRO_MODELS: [&str; 6] = [
    "gpt-5-pro",
    "gpt-5.2-pro",
    "gpt-5.4-pro",
    "gpt-5.5-pro",
    "o1-pro",
    "o3-pro",
];

pub struct Codex;

impl Adapter for Codex {
    /// The name is common enough for a user to have it too.
    fn started_plugin(&self) -> bool {
        let root = env::raw("PLUGIN_ROOT");
        root.is_some() && root == env::raw("CLAUDE_PLUGIN_ROOT")
    }

    fn decode(&self, payload: &Payload<'_>) -> Option<Event> {
        let mut event = payload.event(payload.common_kind()?);
        // A patch that is sent through the shell is shown twice, and the second call names the first.
        if let Some(parent) = payload.fields.name("parent_tool_use_id") {
            event.call = Some(parent);
        }
        Some(event)
    }

    fn encode(&self, payload: &Payload<'_>, reply: &Reply) -> Option<String> {
        let mut fields = reply::common(payload, reply);
        // Codex takes new input only with `allow`, and has no prompt for a launch that this could skip.
        if let Verdict::Downgrade(_) = reply.verdict
            && let Some(specific) = fields.get_mut(reply::SPECIFIC)
        {
            specific["permissionDecision"] = "allow".into();
        }
        // No hook can end a turn before a tool, and Codex would run the call of a reply that tried.
        if payload.event_name == "PreToolUse" {
            fields.shift_remove("continue");
            fields.shift_remove("stopReason");
        }
        reply::to_line(fields)
    }

    /// Unlike on the other hosts, a role's model beats the call's.
    fn child_model(
        &self,
        event: &Event,
        child: Child<'_>,
        caller: CallerModel<'_>,
    ) -> Option<Model> {
        let role = child.agent_type.unwrap_or(TABLE.default_agent_type);
        let folders = host_folders(&TABLE, &event.cwd);
        if let Some(file) = folders.iter().find_map(|folder| role_file(folder, role))
            && let Some(name) = setting(&file, &["model"])
        {
            return Some(Model::new(name, Origin::Definition(file)));
        }
        if let Some(name) = child.model {
            return Some(Model::new(name, Origin::Call));
        }
        for folder in &folders {
            let key = ["agents", "default_subagent_model"];
            if let Some(name) = setting(&folder.join("config.toml"), &key) {
                return Some(Model::new(
                    name,
                    Origin::Setting("agents.default_subagent_model"),
                ));
            }
        }
        Some(Model::new(caller()?, Origin::Inherited))
    }

    /// The user's `downgrade_to` may be another host's alias, such as `sonnet`. Codex takes only ids, which have more
    /// than letters in them.
    fn can_set_model(&self, _event: &Event, model: &str) -> bool {
        !model.chars().all(char::is_alphabetic)
    }

    fn model_aliases(&self) -> Vec<Alias> {
        let mut aliases = Vec::new();
        for model in PRO_MODELS {
            let model = model.to_owned();
            aliases.push(Alias {
                model,
                class: "astra",
            });
        }
        aliases
    }

    fn recorded_depth(&self, event: &Event) -> Option<u64> {
        let (file, _) = files::open(event.transcript.as_ref()?).ok()?;
        let first_line = BufReader::new(file).lines().next()?.ok()?;
        let source = Object::parse(&first_line)?
            .object("payload")
            .object("source");
        source
            .object("subagent")
            .object("thread_spawn")
            .get("depth")
    }
}

fn role_file(folder: &Path, role: &str) -> Option<PathBuf> {
    let key = ["agents", role, "config_file"];
    if let Some(file) = setting(&folder.join("config.toml"), &key) {
        return Some(folder.join(file));
    }
    for file in listing(&folder.join("agents")) {
        if file.extension().unwrap_or_default() != "toml" {
            continue;
        }
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = setting(&file, &["name"]).unwrap_or_else(|| stem.into_owned());
        if name.eq_ignore_ascii_case(role) {
            return Some(file);
        }
    }
    None
}

fn setting(file: &Path, keys: &[&str]) -> Option<String> {
    let document = toml::Value::Table(files::read_small(file)?.parse().ok()?);
    let mut value = &document;
    for key in keys {
        value = value.get(key)?;
    }
    Some(value.as_str()?.to_owned())
}
