//! Entry points that `Config::problems` and `Settings::at_commit` replace.

use std::path::Path;

use super::parse::parse;
use super::problem::Problem;
pub use super::settings::Owner;
use super::settings::Settings;
use super::toml_file::parse_toml;
use crate::sys::files;

pub fn without_effect(file: &Path, owner: Owner) -> Vec<Problem> {
    let parsed = parse(&files::read_small(file).unwrap_or_default(), owner);
    let mut problems = Vec::new();
    parsed.finish(file, None, &mut problems);
    problems
}

impl Settings {
    pub fn parse(text: &str, file: &Path) -> Result<Self, Problem> {
        parse_toml(text, file)
    }
}
