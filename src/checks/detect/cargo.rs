//! Rust packages and workspaces.

use std::process::Command;

use super::folder::{Folder, Purpose, Stack, value_at};
use crate::sys::program;

const SUPPRESSIONS: &[&str] = &["#[allow(", "#![allow(", "#[ignore]", "#[ignore ="];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let manifest = folder.read("Cargo.toml")?;
    let is_workspace = manifest
        .lines()
        .any(|line| line.trim_start().starts_with("[workspace"));
    let mut stack = Stack::new("Cargo", folder, SUPPRESSIONS);
    stack.covers_nested = is_workspace;

    if is_installed("cargo-fmt", folder) {
        let all = if is_workspace { " --all" } else { "" };
        let format = stack.guess(
            "format",
            Purpose::Format,
            "cargo fmt",
            format!("cargo fmt{all} --check"),
        );
        // Without a style of its own the project may never have been formatted.
        format.blocking = folder.inherits("rustfmt.toml") || folder.inherits(".rustfmt.toml");
    }
    // With `default-members` the project has said which packages a plain command builds.
    let has_defaults = value_at(
        &folder.read_toml("Cargo.toml"),
        &["workspace", "default-members"],
    )
    .is_some();
    let workspace = if is_workspace && !has_defaults {
        " --workspace"
    } else {
        ""
    };
    let linter = if is_installed("cargo-clippy", folder) {
        "cargo clippy"
    } else {
        "cargo check"
    };
    // Not `--all-targets`: benchmarks often need a nightly compiler, and `cargo test` builds the tests.
    stack.guess(
        "lint",
        Purpose::Lint,
        linter,
        format!("{linter}{workspace}"),
    );
    stack.guess(
        "test",
        Purpose::Test,
        "cargo test",
        format!("cargo test{workspace}"),
    );
    Some(stack)
}

/// rustup puts a proxy on `PATH` for each component, also for one that the toolchain lacks.
fn is_installed(tool: &str, folder: &Folder<'_>) -> bool {
    let Some(file) = program::on_path(tool).into_iter().next() else {
        return false;
    };
    let answer = Command::new(file.with_file_name("rustup"))
        .args(["which", tool])
        .current_dir(&folder.path)
        .env("RUSTUP_AUTO_INSTALL", "0")
        .output();
    match answer {
        Ok(output) => output.status.success(),
        // With no rustup beside it, it is the tool itself.
        Err(_) => true,
    }
}
