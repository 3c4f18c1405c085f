//! The hosts. Each has a folder, with its [`Table`] and the code that a table cannot hold.
//!
//! Nothing outside this module names a host: it reads the table, or asks for a capability.

// A folder for each host
mod antigravity;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
mod opencode;
mod pi;
mod qwen;

// What describes a host
pub mod adapter;
pub mod install;
mod table;
mod tools;
pub mod usage;
pub mod worker;

// What the hosts have in common
pub mod caller;
mod definition;
pub mod json;
mod mcp;
mod payload;
mod plugin;
mod reply;
pub mod settings;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

#[cfg(test)]
mod tests;

pub use self::payload::Payload;
pub use self::table::Host;

impl Host {
    /// A new host is one folder and one line here.
    pub const ALL: &[Self] = &[
        Self::of(&claude::TABLE),
        Self::of(&droid::TABLE),
        Self::of(&codex::TABLE),
        Self::of(&gemini::TABLE),
        Self::of(&qwen::TABLE),
        Self::of(&copilot::TABLE),
        Self::of(&opencode::TABLE),
        Self::of(&pi::TABLE),
        Self::of(&cursor::TABLE),
    ];

    /// The host of a command that names none.
    pub const DEFAULT: Self = Self::ALL[0];

    /// In a hook of gate's plugin, whose lines are the same for every host.
    pub fn of_plugin() -> Self {
        let mut hosts = Self::ALL.iter().copied();
        let host = hosts.find(|host| host.adapter.started_plugin());
        host.unwrap_or(Self::DEFAULT)
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut hosts = Self::ALL.iter().copied();
        hosts.find(|host| host.name.eq_ignore_ascii_case(name))
    }
}
