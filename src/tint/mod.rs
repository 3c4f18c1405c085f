//! Colours the terminal's background by what agents are doing, the command that runs, or the folder.
//!
//! It runs at every prompt, so it reads only what the settings ask about, and compiles a pattern only as a last step.

mod choice;
mod color;
mod events;
pub mod kitty;
pub mod memory;
mod pattern;
mod settings;

pub use self::choice::{Choice, Situation, choose};
pub use self::color::{Color, paint};
pub use self::settings::{Settings, default_file};
use crate::config::Problem;

/// What `gate tint init` writes.
pub const STARTER: &str = include_str!("starter.toml");

/// All that is wrong with the user's `tint.toml`. A prompt passes over these in silence.
pub fn problems() -> Vec<Problem> {
    problems_in(&default_file())
}

pub fn problems_in(file: &std::path::Path) -> Vec<Problem> {
    Settings::read(file).map_or_else(|problem| vec![problem], |settings| settings.problems(file))
}
