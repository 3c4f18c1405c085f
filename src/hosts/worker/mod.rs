//! Agents' command-line clients as unattended workers: how to start one, and what its output says came of it.

mod presets;
mod stream;
mod trouble;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

pub use self::stream::{Ending, Stream};
pub use self::trouble::is_hopeless;
use crate::config::Config;
use crate::config::Owner;
use crate::domain::exit::Exit;
use crate::hosts::Host;

const PROMPT: &str = "{prompt}";
const MODEL: &str = "{model}";
const LOG_PATH: &str = "{log_path}";

#[derive(Debug, Clone, Serialize)]
pub struct Agent {
    pub name: String,
    pub command: Vec<String>,
    pub verifier: Vec<String>,
    #[serde(skip)]
    pub model: Option<String>,
    /// Whose file defines it. A preset has none.
    #[serde(skip)]
    pub owner: Option<Owner>,
    /// Set for a preset whose host runs gate's hooks.
    #[serde(skip)]
    pub host: Option<Host>,
}

/// The presets and the configured agents, by name.
pub fn all(config: &Config) -> Vec<Agent> {
    let configured = config
        .agents()
        .into_iter()
        .map(|(name, (agent, owner))| Agent {
            name: name.to_owned(),
            command: agent.command.clone(),
            verifier: agent
                .verifier
                .clone()
                .unwrap_or_else(|| agent.command.clone()),
            model: None,
            owner: Some(owner),
            host: None,
        });
    let by_name: BTreeMap<_, _> = presets::all()
        .chain(configured)
        .map(|it| (it.name.clone(), it))
        .collect();
    by_name.into_values().collect()
}

impl Agent {
    pub fn find(config: &Config, name: &str, model: Option<&str>) -> Result<Self> {
        let agents = all(config);
        let is_named = |agent: &&Self| agent.name.eq_ignore_ascii_case(name);
        let Some(agent) = agents
            .iter()
            .find(|agent| agent.name == name)
            .or_else(|| agents.iter().find(is_named))
        else {
            let names = agents
                .iter()
                .map(|agent| agent.name.as_str())
                .collect::<Vec<_>>()
                .join(", ");
            let broken: String = config
                .problems
                .iter()
                .map(|problem| format!(" ({problem})"))
                .collect();
            let why = format!(
                "there is no agent `{name}`{broken}; choose one of {names}, or add [agents.{name}]"
            );
            return Err(Exit::Refused.because(why));
        };
        let mut agent = Self {
            model: model.map(String::from),
            ..agent.clone()
        };
        // A verifier that names its own model keeps it.
        let follows = agent.verifier == agent.command || model_position(&agent.verifier).is_none();
        if let Some(model) = model {
            set_model(&mut agent.command, model);
            if follows || agent.verifier.iter().any(|word| word.contains(MODEL)) {
                set_model(&mut agent.verifier, model);
            }
        }
        match fault(&agent.command).or_else(|| fault(&agent.verifier)) {
            Some(fault) => {
                Err(Exit::Refused.because(format!("the command in [agents.{name}] {fault}")))
            }
            None => Ok(agent),
        }
    }

    /// Lets a worker run the loop's checks itself, where its preset lists the commands that it may run.
    pub fn permit(&mut self, checks: impl Iterator<Item = String>) {
        if self.host == Some(Host::Claude) {
            let is_plain = |line: &String| {
                line.chars()
                    .all(|c| c.is_ascii_alphanumeric() || " -_./:=".contains(c))
            };
            let lines = presets::GATE_COMMANDS
                .map(String::from)
                .into_iter()
                .chain(checks.filter(is_plain));
            self.command.push("--allowedTools".to_owned());
            self.command.extend(
                lines.flat_map(|line| [format!("Bash({line})"), format!("Bash({line} *)")]),
            );
        }
    }

    pub fn can_drive_the_loop(&self) -> bool {
        self.owner.is_some() || !presets::WITHOUT_GATE.contains(&self.name.as_str())
    }

    /// The variable that narrows a preset whose client has no flags for that.
    pub fn permissions(&self, is_verifier: bool) -> Option<(&'static str, &'static str)> {
        let rules = if is_verifier {
            presets::OPENCODE_VERIFIER
        } else {
            presets::OPENCODE_WORKER
        };
        (self.owner.is_none() && self.name == "opencode").then_some(("OPENCODE_PERMISSION", rules))
    }
}

/// The command's words with their placeholders filled in, and what goes on its standard input.
pub fn fill(words: &[String], prompt: &str, log_path: &str) -> (Vec<String>, Vec<u8>) {
    let is_argument = words.iter().any(|word| word.contains(PROMPT));
    // The prompt goes in last, so that a placeholder inside it stays text.
    let fill = |word: &String| {
        word.replace(LOG_PATH, log_path)
            .replace(PROMPT, &prompt.replace('\0', "\u{fffd}"))
    };
    (
        words.iter().map(fill).collect(),
        if is_argument {
            Vec::new()
        } else {
            prompt.into()
        },
    )
}

fn model_position(words: &[String]) -> Option<usize> {
    words
        .windows(2)
        .position(|pair| pair[0] == "--model")
        .map(|flag| flag + 1)
}

fn set_model(words: &mut Vec<String>, model: &str) {
    if words.iter().any(|word| word.contains(MODEL)) {
        words
            .iter_mut()
            .for_each(|word| *word = word.replace(MODEL, model));
    } else if let Some(at) = model_position(words) {
        model.clone_into(&mut words[at]);
    } else if !words.is_empty() {
        words.extend(["--model", model].map(String::from));
    }
}

fn fault(words: &[String]) -> Option<&'static str> {
    let is_script_flag =
        |word: &str| word.len() <= 4 && word.starts_with('-') && word.ends_with('c');
    if words.first().is_none_or(String::is_empty) {
        Some("is empty")
    } else if words.iter().any(|word| word.contains(MODEL)) {
        Some("has {model}, so it needs --model")
    } else if words
        .windows(2)
        .any(|pair| is_script_flag(&pair[0]) && pair[1].contains(PROMPT))
    {
        Some(
            "has {prompt} inside a script, which would run the goal; pass it as an argument of its own and use \"$1\"",
        )
    } else {
        None
    }
}

/// The part of a host's table that says how `gate run` starts it.
pub struct Worker {}
