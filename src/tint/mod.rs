//! Colours the terminal's background by what agents are doing, the command that runs, or the folder.
//!
//! It runs at every prompt, so it reads only what the settings ask about, and compiles a pattern only as a last step.

mod choice;
mod color;
mod events;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod kitty;
mod pattern;
mod problems;
mod settings;
pub mod state;
mod triggers;

pub use self::choice::{Choice, Prompt, choose};
pub use self::color::{Color, paint};
pub use self::problems::problems;
pub use self::settings::{Settings, default_file};

/// What `gate tint init` writes.
pub const STARTER: &str = include_str!("starter.toml");
