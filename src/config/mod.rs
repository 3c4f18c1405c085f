//! The user's and the project's configuration, layered so that a project can only tighten.
//!
//! Loading never fails. A file with a mistake gives all that can still be read, the restrictions of its last valid
//! copy, and a [`Problem`] that says so.

// The tables
pub mod agents;
mod budget;
pub mod checks;
pub mod commit;
mod done;
mod guards;
mod loops;
pub mod prices;
mod settings;
mod undo;

// From text to settings
mod parse;
mod parsed;
mod problem;
mod schema;
mod syntax;
mod toml_file;
mod tree;

// From files to what is in force
mod layers;
mod limits;
mod project;
mod user;
mod zones;

#[cfg(any(test, fuzzing))]
pub mod fuzz;

pub use self::layers::Config;
pub use self::problem::Problem;
pub use self::project::{PROJECT_FILE, Project};
pub use self::settings::{Owner, Settings};
pub use self::toml_file::{in_any_case, read_toml, recover_toml};
pub use self::zones::patterns_in;
