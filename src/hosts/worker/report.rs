//! What a worker's output says about its run. Its size is bounded, whatever the worker prints.

use std::collections::BTreeMap;

use crate::domain::text::clipped;
use crate::domain::time::Time;
use crate::domain::usage::Usage;
use crate::hosts::json::Object;

pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 10;
pub(super) const MAX_MODELS: usize = 32;
const MAX_REFUSED_COMMANDS: usize = 50;
const MAX_COMMAND_CHARS: usize = 300;
const MAX_MODEL_NAME_CHARS: usize = 200;

/// An empty name stands for an unknown model.
pub type UsageByModel = BTreeMap<String, Usage>;

/// How the client says that its run ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// A limit or a permission of the client's own stopped it. Another worker may do better.
    CutShort(String),
    /// A usage limit or an overloaded model, which will pass.
    Unavailable(Outage),
    /// The model or the login failed.
    Error(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outage {
    pub message: String,
    pub resets_at: Option<Time>,
}

#[derive(Debug, Default)]
pub struct Report {
    pub ending: Option<Ending>,
    /// The end of its last message, or of its plain output.
    pub message: String,
    pub usage: UsageByModel,
    /// In dollars.
    pub cost: Option<f64>,
    /// The client's id for the session.
    pub session: Option<String>,
    /// Whether `usage` includes the agents that the worker launched.
    pub includes_subagents: bool,
    /// The session's model, for usage that names none.
    pub model: String,
    /// The id of the last message whose usage was counted, for a client that prints a message in parts.
    pub last_message_id: Option<String>,
    /// When the usage limit that the client has hit resets.
    pub limit_resets_at: Option<Time>,
    /// The shell commands that the client did not let it run.
    pub refused_commands: Vec<String>,
    /// The shell command that it asked for last, for a client whose refusal does not name it.
    pub last_command: Option<String>,
}

impl Report {
    pub fn tokens(&self) -> u64 {
        let mut total = Usage::default();
        for usage in self.usage.values() {
            total += *usage;
        }
        total.total()
    }

    /// With no `model`, the usage goes to the session's.
    pub fn add_usage(&mut self, model: Option<&str>, usage: Usage) {
        if usage.total() == 0 {
            return;
        }
        let model = model.unwrap_or(&self.model);
        let mut name: String = model.chars().take(MAX_MODEL_NAME_CHARS).collect();
        if self.usage.len() >= MAX_MODELS && !self.usage.contains_key(&name) {
            name.clear();
        }
        *self.usage.entry(name).or_default() += usage;
    }

    /// Replaces what was counted so far with the client's own total for the session, unless that is zero.
    pub fn set_usage(&mut self, total: Usage) {
        if total.total() > 0 {
            self.usage.clear();
            self.add_usage(None, total);
        }
    }

    /// Ends with an error of the model's API. Its HTTP status tells whether waiting will help.
    pub fn fail(&mut self, message: String, status: Option<u16>) {
        let will_pass = match status {
            Some(status) => matches!(status, 429 | 500 | 502..=504 | 529),
            None => self.limit_resets_at.is_some(),
        };
        self.ending = Some(if will_pass {
            Ending::Unavailable(Outage {
                message,
                resets_at: self.limit_resets_at,
            })
        } else {
            Ending::Error(message)
        });
    }

    pub fn add_refused_command(&mut self, command: &str) {
        let command = clipped(command, MAX_COMMAND_CHARS);
        if self.refused_commands.len() < MAX_REFUSED_COMMANDS
            && !self.refused_commands.contains(&command)
        {
            self.refused_commands.push(command);
        }
    }

    pub fn set_message(&mut self, message: &str) {
        self.message.clear();
        self.append_message(message);
    }

    pub fn append_message(&mut self, text: &str) {
        self.message.push_str(text);
        // Trimming only at twice the limit keeps the cost of a flood linear.
        if self.message.len() > 2 * MAX_MESSAGE_BYTES {
            let excess = self.message.len() - MAX_MESSAGE_BYTES;
            let start = self.message.ceil_char_boundary(excess);
            self.message.drain(..start);
        }
    }
}

/// The text of an error event, wherever its client puts it.
pub fn error_message(event: &Object<'_>) -> Option<String> {
    let error = event.object("error");
    for holder in [event, &error, &error.object("data")] {
        if let Some(message) = holder.name("message") {
            return Some(message);
        }
    }
    event.name("error")
}

/// The keys of token counts in Anthropic's API, which several clients print.
pub const ANTHROPIC_KEYS: [&str; 4] = [
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
];

/// Reads token counts, given their keys for input, output, cache reads and cache writes.
pub fn token_counts(counts: &Object<'_>, keys: [&str; 4]) -> Usage {
    let [input, output, cache_read, cache_write] = keys.map(|key| counts.get(key).unwrap_or(0));
    Usage {
        input_tokens: input,
        output_tokens: output,
        cache_read_tokens: cache_read,
        cache_write_tokens: cache_write,
    }
}

/// For a result whose `status` says whether it failed.
pub fn ending_by_status(result: &Object<'_>) -> Ending {
    let status = result.text("status").unwrap_or_default();
    if status.eq_ignore_ascii_case("error") {
        Ending::Error(error_message(result).unwrap_or_default())
    } else {
        Ending::Finished
    }
}

/// Google's clients report no cache writes.
pub fn google_usage(counts: &Object<'_>, cache_read_key: &str) -> Usage {
    Usage {
        input_tokens: counts.get("input_tokens").unwrap_or(0),
        output_tokens: counts.get("output_tokens").unwrap_or(0),
        cache_read_tokens: counts.get(cache_read_key).unwrap_or(0),
        cache_write_tokens: 0,
    }
}
