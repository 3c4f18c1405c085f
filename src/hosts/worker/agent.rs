//! The agents that `gate run` can start: the presets, and those in the configuration.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::command::{self, Invocation};
use super::presets;
use super::stream::Stream;
use super::table::{Additions, Worker};
use crate::config::{Config, Owner};
use crate::domain::exit::Exit;
use crate::hosts::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Worker,
    Verifier,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Worker => "worker",
            Self::Verifier => "verifier",
        }
    }
}

#[derive(Clone, Serialize)]
pub struct Agent {
    pub name: String,
    pub command: Vec<String>,
    pub verifier: Vec<String>,
    #[serde(skip)]
    pub model: Option<String>,
    /// Whose file defines it. A preset has none.
    #[serde(skip)]
    pub owner: Option<Owner>,
    /// Set for a preset whose client runs gate's hooks.
    #[serde(skip)]
    pub host: Option<Host>,
    #[serde(skip)]
    preset: Option<&'static Worker>,
    #[serde(skip)]
    worker_env: Vec<(&'static str, String)>,
    /// For both roles.
    #[serde(skip)]
    shared_env: Vec<(&'static str, String)>,
}

/// Every agent, sorted by name. A configured one replaces the preset of the same name.
pub fn all(config: &Config) -> Vec<Agent> {
    let mut by_name = BTreeMap::new();
    for agent in built_in() {
        by_name.insert(agent.name.clone(), agent);
    }
    for (name, (configured, owner)) in config.agents() {
        let verifier = configured.verifier.as_ref().unwrap_or(&configured.command);
        let agent = Agent {
            name: name.to_owned(),
            command: configured.command.clone(),
            verifier: verifier.clone(),
            model: None,
            owner: Some(owner),
            host: None,
            preset: None,
            worker_env: Vec::new(),
            shared_env: Vec::new(),
        };
        by_name.insert(name.to_owned(), agent);
    }
    by_name.into_values().collect()
}

pub(super) fn built_in() -> Vec<Agent> {
    let mut agents = Vec::new();
    for &host in Host::ALL {
        let table = host.table();
        // A host with no command-line client cannot be a worker.
        if !table.worker.command.is_empty() {
            agents.push(Agent::from_preset(table.name, &table.worker, Some(host)));
        }
    }
    for (name, preset) in presets::ALL {
        agents.push(Agent::from_preset(name, preset, None));
    }
    agents
}

/// For a configured command, which may be a wrapper around any client.
pub(super) fn stream_of_any_client() -> Stream {
    let mut clients = Vec::new();
    for agent in built_in() {
        clients.extend(agent.preset);
    }
    Stream::new(clients)
}

impl Agent {
    fn from_preset(name: &str, preset: &'static Worker, host: Option<Host>) -> Self {
        Self {
            name: name.to_owned(),
            command: join_words(preset.command, preset.worker_args),
            verifier: join_words(preset.command, preset.verifier_args),
            model: None,
            owner: None,
            host,
            preset: Some(preset),
            worker_env: Vec::new(),
            shared_env: Vec::new(),
        }
    }

    /// The agent with this name, set to run on `model`.
    pub fn find(config: &Config, name: &str, model: Option<&str>) -> Result<Self> {
        let agents = all(config);
        let Some(agent) = named(&agents, name) else {
            return Err(Exit::Refused.because(unknown_agent_message(config, &agents, name)));
        };
        let mut agent = agent.clone();
        if let Some(model) = model {
            agent.set_model(model);
        }
        for words in [&agent.command, &agent.verifier] {
            if let Some(problem) = command::problem(words) {
                let why = format!("the command in [agents.{name}] {problem}");
                return Err(Exit::Refused.because(why));
            }
        }
        Ok(agent)
    }

    /// A separate verifier that names its own model keeps it.
    fn set_model(&mut self, model: &str) {
        if self.verifier == self.command || !command::pins_model(&self.verifier) {
            command::set_model(&mut self.verifier, model);
        }
        command::set_model(&mut self.command, model);
        self.model = Some(model.to_owned());
    }

    /// Lets a worker run these commands and gate's own, if its client takes such a list.
    pub fn allow_commands(&mut self, commands: &[String]) {
        let Some(allow_commands) = self.table().allow_commands else {
            return;
        };
        let mut plain = Vec::new();
        for command in commands {
            if command::is_plain_command(command) {
                plain.push(command.trim());
            }
        }
        let permissions = allow_commands(&plain);
        self.command.extend(permissions.args);
        self.worker_env = permissions.env;
    }

    pub fn takes_allowed_commands(&self) -> bool {
        self.table().allow_commands.is_some()
    }

    /// Adds to the commands of both roles.
    pub fn add(&mut self, additions: Additions) {
        self.command.extend_from_slice(&additions.args);
        self.verifier.extend(additions.args);
        self.shared_env.extend(additions.env);
    }

    pub fn is_preset(&self) -> bool {
        self.preset.is_some()
    }

    pub fn can_run_gate(&self) -> bool {
        self.table().can_run_gate
    }

    pub fn invocation(&self, role: Role, prompt: &str, log_path: &Path) -> Invocation {
        let words = match role {
            Role::Worker => &self.command,
            Role::Verifier => &self.verifier,
        };
        Invocation::new(words, prompt, &log_path.to_string_lossy())
    }

    pub fn env(&self, role: Role) -> Vec<(&str, &str)> {
        let mut env = Vec::new();
        for (name, value) in &self.shared_env {
            env.push((*name, value.as_str()));
        }
        match role {
            Role::Worker => {
                for (name, value) in &self.worker_env {
                    env.push((name, value));
                }
            }
            Role::Verifier => env.extend(self.table().verifier_env),
        }
        env
    }

    /// A reader for the output of one worker.
    pub fn stream(&self) -> Stream {
        match self.preset {
            Some(preset) => Stream::new(vec![preset]),
            None => stream_of_any_client(),
        }
    }

    fn table(&self) -> &'static Worker {
        self.preset.unwrap_or(&Worker::PLAIN)
    }
}

fn join_words(first: &[&str], rest: &[&str]) -> Vec<String> {
    [first, rest]
        .concat()
        .into_iter()
        .map(String::from)
        .collect()
}

/// An exact match wins over one in another letter case.
fn named<'a>(agents: &'a [Agent], name: &str) -> Option<&'a Agent> {
    if let Some(exact) = agents.iter().find(|agent| agent.name == name) {
        return Some(exact);
    }
    agents
        .iter()
        .find(|agent| agent.name.eq_ignore_ascii_case(name))
}

fn unknown_agent_message(config: &Config, agents: &[Agent], name: &str) -> String {
    let mut message = format!("there is no agent `{name}`");
    for problem in &config.problems {
        message += &format!(" ({problem})");
    }
    let names: Vec<&str> = agents.iter().map(|agent| agent.name.as_str()).collect();
    let names = names.join(", ");
    format!("{message}; choose one of {names}, or add [agents.{name}]")
}
