//! Go modules.

use super::{Folder, Stack, Stage};

const SUPPRESSIONS: &[&str] = &["//nolint", "//lint:ignore", "#nosec", "t.SkipNow("];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    if !folder.has("go.mod") {
        return None;
    }
    let mut checks = vec![folder.check("vet", Stage::Preflight, "go vet ./...")];
    if ["yml", "yaml", "toml", "json"]
        .iter()
        .any(|format| folder.inherits(&format!(".golangci.{format}")))
    {
        checks.push(folder.check("lint", Stage::Preflight, "golangci-lint run"));
    }
    checks.push(folder.check("test", Stage::Full, "go test ./..."));
    // `./...` stops at another module.
    Some(Stack {
        covers_nested: false,
        ..folder.stack("Go", checks, SUPPRESSIONS)
    })
}
