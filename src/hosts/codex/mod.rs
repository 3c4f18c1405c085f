//! Codex CLI.

mod cli;
mod install;
mod usage;
mod worker;

use std::path::{Path, PathBuf};

use toml::Table;

use super::definition::{host_folders, listing};
use super::json::Object;
use super::{Adapter, Caller, Child, claude, lines, read};
use crate::domain::event::{Event, Host};
use crate::domain::model::{Model, Origin};

pub struct Codex;

impl Adapter for Codex {
    fn default_agent_type(&self) -> &'static str {
        "default"
    }

    /// Every payload that matters has the model.
    fn recorded_model(&self, _event: &Event) -> Option<String> {
        None
    }

    /// Unlike on the other hosts, a role's model beats the call's.
    fn child_model(&self, event: &Event, child: Child<'_>, caller: Caller<'_>) -> Option<Model> {
        let (role, folders) = (
            child.agent_type.unwrap_or(self.default_agent_type()),
            host_folders(Host::Codex, &event.cwd),
        );
        let defined = || {
            let file = folders.iter().find_map(|folder| role_file(folder, role))?;
            Some(Model::new(
                setting(&file, &["model"])?,
                Origin::Definition(file),
            ))
        };
        let by_default = || {
            let key = ["agents", "default_subagent_model"];
            let name = folders
                .iter()
                .find_map(|folder| setting(&folder.join("config.toml"), &key))?;
            Some(Model::new(
                name,
                Origin::Setting("agents.default_subagent_model"),
            ))
        };
        let called = || Some(Model::new(child.model?, Origin::Call));
        defined()
            .or_else(called)
            .or_else(by_default)
            .or_else(|| Some(Model::new(caller()?, Origin::Inherited)))
    }

    /// The default `downgrade_to` is a name that only Claude Code knows.
    fn can_set_model(&self, _event: &Event, model: &str) -> bool {
        !claude::ALIASES.iter().any(|(alias, _)| *alias == model)
    }

    fn recorded_depth(&self, event: &Event) -> Option<u64> {
        let first = lines(event.transcript.as_ref()?).next()?;
        let keys = ["payload", "source", "subagent", "thread_spawn"];
        keys.into_iter()
            .fold(Object::parse(&first)?, |object, key| object.object(key))
            .get("depth")
    }
}

fn role_file(folder: &Path, role: &str) -> Option<PathBuf> {
    let declared = setting(
        &folder.join("config.toml"),
        &["agents", role, "config_file"],
    )
    .map(|file| folder.join(file));
    let is_named = |file: &PathBuf| {
        let name =
            setting(file, &["name"]).or_else(|| Some(file.file_stem()?.to_str()?.to_owned()));
        file.extension().is_some_and(|end| end == "toml")
            && name.is_some_and(|name| name.eq_ignore_ascii_case(role))
    };
    declared.or_else(|| listing(&folder.join("agents")).into_iter().find(is_named))
}

fn setting(file: &Path, keys: &[&str]) -> Option<String> {
    let document = toml::Value::Table(read(file)?.parse::<Table>().ok()?);
    keys.iter()
        .try_fold(&document, |value, key| value.get(key))?
        .as_str()
        .map(String::from)
}

pub static TABLE: super::Table = super::Table {
    name: "codex",
    title: "Codex",
    folder: ".codex",
    moved_by: super::table::MovedBy::Folder("CODEX_HOME"),
    markers: &["CODEX_THREAD_ID", "CODEX_SESSION_ID"],
    session_variable: "CODEX_SESSION_ID",
    can: crate::domain::host::Capabilities {
        only_people_prompt: true,
        call_ids: true,
        shows_messages_in_agents: true,
        ..crate::domain::host::Capabilities::NONE
    },
    cli: cli::CLI,
    install: install::INSTALL,
    usage: usage::USAGE,
    worker: worker::WORKER,
};
