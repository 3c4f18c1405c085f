//! Rust packages and workspaces.

use super::{Check, Folder, Stack, Stage};
use crate::sys::program;

const SUPPRESSIONS: &[&str] = &["#[allow(", "#![allow(", "#[ignore]", "#[ignore ="];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let is_workspace = folder.read("Cargo.toml")?.lines().any(|line| line.trim_start().starts_with("[workspace"));
    let (all, workspace) = if is_workspace { (" --all", " --workspace") } else { ("", "") };
    let mut checks = Vec::new();
    if !program::on_path("cargo-fmt").is_empty() {
        // Without a style of its own the project may never have been formatted.
        let blocking = folder.inherits("rustfmt.toml") || folder.inherits(".rustfmt.toml");
        checks.push(Check { blocking, ..folder.check("format", Stage::Preflight, format!("cargo fmt{all} --check")) });
    }
    let verb = if program::on_path("cargo-clippy").is_empty() { "check" } else { "clippy" };
    checks.push(folder.check("lint", Stage::Preflight, format!("cargo {verb}{workspace} --all-targets")));
    checks.push(folder.check("test", Stage::Full, format!("cargo test{workspace}")));
    Some(Stack { covers_nested: is_workspace, ..folder.stack("Cargo", checks, SUPPRESSIONS) })
}
