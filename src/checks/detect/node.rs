//! Node packages: the scripts that exist, run by the package's own manager.

use serde_json::Value;

use super::{Folder, Stack, Stage};

const SUPPRESSIONS: &[&str] = &[
    "eslint-disable",
    "biome-ignore",
    "@ts-ignore",
    "@ts-nocheck",
    "@ts-expect-error",
    "istanbul ignore",
    "describe.skip(",
    "describe.only(",
    "test.skip(",
    "test.only(",
    "it.only(",
    // With the quote, since `split.skip(1)` is no test.
    "it.skip('",
    "it.skip(\"",
];

const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("pnpm-workspace.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

/// Each check, and the names that its script goes by.
const SCRIPTS: &[(&str, Stage, &[&str])] = &[
    (
        "format",
        Stage::Preflight,
        &[
            "format:check",
            "fmt:check",
            "check-format",
            "prettier:check",
        ],
    ),
    ("lint", Stage::Preflight, &["lint"]),
    (
        "types",
        Stage::Preflight,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "tsc",
        ],
    ),
    ("build", Stage::Full, &["build"]),
    ("test", Stage::Full, &["test"]),
];

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let package: Value = match serde_json::from_str(&folder.read("package.json")?) {
        Ok(package) => package,
        Err(error) => {
            return Some(folder.stack(
                format!("Node (package.json does not parse: {error})"),
                Vec::new(),
                SUPPRESSIONS,
            ));
        }
    };
    let declared = package["packageManager"]
        .as_str()
        .and_then(|manager| manager.split('@').next());
    let declared = declared.filter(|name| ["npm", "pnpm", "yarn", "bun"].contains(name));
    let by_lock = || {
        LOCK_FILES
            .iter()
            .find(|(lock, _)| folder.inherits(lock))
            .map(|(_, manager)| *manager)
    };
    let manager = declared.or_else(by_lock).unwrap_or("npm");

    // `npm init` writes a test script that only fails.
    let exists = |name: &&&str| {
        package["scripts"][**name]
            .as_str()
            .is_some_and(|s| !s.contains("no test specified"))
    };
    let watches = package["scripts"]["test"]
        .as_str()
        .is_some_and(|line| line.contains("react-scripts test"));
    let has_typescript = ["dependencies", "devDependencies"]
        .iter()
        .any(|list| package[list]["typescript"].is_string());
    let check = |(name, stage, scripts): &(&str, Stage, &[&str])| {
        let line = match scripts.iter().find(exists) {
            Some(&"test") if watches => format!("CI=true {manager} run test"),
            Some(&"test") if manager != "bun" => format!("{manager} test"),
            Some(script) => format!("{manager} run {script}"),
            None if *name == "types" && has_typescript && folder.has("tsconfig.json") => {
                match manager {
                    "npm" => "npx --no -- tsc --noEmit".to_owned(),
                    _ => format!("{manager} tsc --noEmit"),
                }
            }
            None => return None,
        };
        Some(folder.check(name, *stage, line))
    };
    let stack = folder.stack(
        format!("Node ({manager})"),
        SCRIPTS.iter().filter_map(check).collect(),
        SUPPRESSIONS,
    );
    Some(Stack {
        covers_nested: exists(&&"test"),
        ..stack
    })
}
