//! Go modules.

use super::folder::{Folder, Purpose, Stack};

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
    stack.guess("vet", Purpose::Lint, "go vet", "go vet ./...");
    if LINTER_CONFIGS.iter().any(|name| folder.inherits(name)) {
        stack.guess("lint", Purpose::Lint, "golangci-lint", "golangci-lint run");
    }
    stack.guess("test", Purpose::Test, "go test", "go test ./...");
    Some(stack)
}
