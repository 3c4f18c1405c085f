//! The hosts: their payloads and replies, and how each decides which model an agent runs on.
//!
//! All three speak nearly one protocol, so `payload` and `reply` serve them all. What differs is behind [`Adapter`].

mod antigravity;
pub mod caller;
pub mod claude;
mod codex;
mod copilot;
mod definition;
mod droid;
mod gemini;
pub mod install;
pub mod json;
mod opencode;
mod payload;
mod reply;
pub mod settings;
mod table;
pub mod usage;
pub mod worker;

use std::io::{BufRead, BufReader};
use std::path::Path;

pub use self::payload::Payload;
pub use self::table::Table;
use crate::domain::event::Event;
pub use crate::domain::event::Host;
use crate::domain::model::Model;
use crate::sys::files::{self, read_small as read};

/// An agent as its caller asks for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Child<'a> {
    pub agent_type: Option<&'a str>,
    pub model: Option<&'a str>,
    pub tier: Option<&'a str>,
    pub in_workflow: bool,
}

/// The caller's model. It is a function because finding it may take a wait, and a pin makes that needless.
pub type Caller<'a> = &'a dyn Fn() -> Option<String>;

pub trait Adapter {
    /// The agent type of a launch that names none.
    fn default_agent_type(&self) -> &'static str;

    /// The caller's model, for a payload that lacks it.
    fn recorded_model(&self, event: &Event) -> Option<String>;

    /// `None` if it cannot be worked out.
    fn child_model(&self, event: &Event, child: Child<'_>, caller: Caller<'_>) -> Option<Model>;

    /// Whether a reply to this event can put `model` into the call.
    fn can_set_model(&self, event: &Event, model: &str) -> bool;

    /// How deep the calling agent is, if the host has written that down.
    fn recorded_depth(&self, event: &Event) -> Option<u64>;

    /// For a payload that lacks the call's id: the ids of the calls that it may be.
    fn recorded_calls(&self, _event: &Event, _input: &str) -> Vec<String> {
        Vec::new()
    }
}

pub fn adapter(host: Host) -> &'static dyn Adapter {
    match host {
        Host::Claude => &claude::Claude,
        Host::Droid => &droid::Droid,
        Host::Codex => &codex::Codex,
    }
}

fn lines(path: &Path) -> impl Iterator<Item = String> {
    let lines = files::open(path)
        .into_iter()
        .flat_map(|(file, _)| BufReader::new(file).split(b'\n'));
    lines
        .map_while(Result::ok)
        .map(|line| files::decode(&line).into_owned())
}

impl Host {
    pub fn table(self) -> &'static Table {
        match self {
            Self::Claude => &claude::TABLE,
            Self::Droid => &droid::TABLE,
            Self::Codex => &codex::TABLE,
        }
    }
}

impl std::ops::Deref for Host {
    type Target = Table;

    fn deref(&self) -> &Table {
        self.table()
    }
}

impl Host {
    /// The host of a command that names none.
    pub const DEFAULT: Self = Self::Claude;
}
