//! Go modules.

use super::folder::{Folder, Stack};
use crate::config::checks::Stage;

const SUPPRESSIONS: &[&str] = &["//nolint", "//lint:ignore", "#nosec", "t.SkipNow("];

const LINTER_CONFIGS: &[&str] = &[
    ".golangci.yml",
    ".golangci.yaml",
    ".golangci.toml",
    ".golangci.json",
];

/// `./...` stops at another module, so one module never covers those below it.
pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    if !folder.has("go.mod") {
        return None;
    }
    let mut stack = Stack::new("Go", folder, SUPPRESSIONS);
    stack.add("vet", Stage::Preflight, "go vet ./...");
    if LINTER_CONFIGS.iter().any(|name| folder.inherits(name)) {
        stack.add("lint", Stage::Preflight, "golangci-lint run");
    }
    stack.add("test", Stage::Full, "go test ./...");
    Some(stack)
}
