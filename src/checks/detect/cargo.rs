//! Rust packages and workspaces.

use std::process::Command;

use super::{Check, Folder, Stack, Stage};
use crate::sys::program;

const SUPPRESSIONS: &[&str] = &["#[allow(", "#![allow(", "#[ignore]", "#[ignore ="];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let is_workspace = folder
        .read("Cargo.toml")?
        .lines()
        .any(|line| line.trim_start().starts_with("[workspace"));
    let (all, workspace) = if is_workspace {
        (" --all", " --workspace")
    } else {
        ("", "")
    };
    let mut checks = Vec::new();
    if is_installed("cargo-fmt", folder) {
        // Without a style of its own the project may never have been formatted.
        let blocking = folder.inherits("rustfmt.toml") || folder.inherits(".rustfmt.toml");
        checks.push(Check {
            blocking,
            ..folder.check(
                "format",
                Stage::Preflight,
                format!("cargo fmt{all} --check"),
            )
        });
    }
    let verb = if is_installed("cargo-clippy", folder) {
        "clippy"
    } else {
        "check"
    };
    checks.push(folder.check(
        "lint",
        Stage::Preflight,
        format!("cargo {verb}{workspace} --all-targets"),
    ));
    checks.push(folder.check("test", Stage::Full, format!("cargo test{workspace}")));
    Some(Stack {
        covers_nested: is_workspace,
        ..folder.stack("Cargo", checks, SUPPRESSIONS)
    })
}

/// rustup puts a stand-in on `PATH` for each component, also for one that the toolchain lacks.
fn is_installed(tool: &str, folder: &Folder<'_>) -> bool {
    let Some(file) = program::on_path(tool).into_iter().next() else {
        return false;
    };
    let mut rustup = Command::new(file.with_file_name("rustup"));
    rustup
        .args(["which", tool])
        .current_dir(&folder.path)
        .env("RUSTUP_AUTO_INSTALL", "0");
    rustup
        .output()
        .ok()
        .is_none_or(|output| output.status.success())
}
