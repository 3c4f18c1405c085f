//! Node packages: the scripts that exist, run by the package's own manager.

use serde_json::Value;

use super::folder::{Folder, Stack};
use crate::config::checks::Stage;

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

/// Each package manager, and the files that show that a project uses it.
const MANAGERS: &[(&str, &[&str])] = &[
    ("pnpm", &["pnpm-lock.yaml", "pnpm-workspace.yaml"]),
    ("yarn", &["yarn.lock"]),
    ("bun", &["bun.lock", "bun.lockb"]),
    ("npm", &[]),
];

const FORMAT_SCRIPTS: &[&str] = &[
    "format:check",
    "fmt:check",
    "check-format",
    "prettier:check",
];

const TYPE_SCRIPTS: &[&str] = &[
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "tsc",
];

struct Package {
    json: Value,
    manager: &'static str,
}

pub fn stack(folder: &Folder<'_>) -> Option<Stack> {
    let json: Value = match serde_json::from_str(&folder.read("package.json")?) {
        Ok(json) => json,
        Err(error) => {
            let name = format!("Node (package.json does not parse: {error})");
            return Some(Stack::new(name, folder, SUPPRESSIONS));
        }
    };
    let manager = manager(&json, folder);
    let package = Package { json, manager };
    let checks = [
        ("format", Stage::Preflight, package.run(FORMAT_SCRIPTS)),
        ("lint", Stage::Preflight, package.run(&["lint"])),
        ("types", Stage::Preflight, package.type_check(folder)),
        ("build", Stage::Full, package.run(&["build"])),
        ("test", Stage::Full, package.test()),
    ];
    let mut stack = Stack::new(format!("Node ({manager})"), folder, SUPPRESSIONS);
    stack.covers_nested = package.script("test").is_some();
    for (name, stage, line) in checks {
        if let Some(line) = line {
            stack.add(name, stage, line);
        }
    }
    Some(stack)
}

/// The one that the package declares, or else the one whose files are there.
fn manager(json: &Value, folder: &Folder<'_>) -> &'static str {
    let declared = json["packageManager"].as_str().unwrap_or_default();
    for (manager, _) in MANAGERS {
        if declared.split('@').next() == Some(manager) {
            return manager;
        }
    }
    for (manager, files) in MANAGERS {
        if files.iter().any(|file| folder.inherits(file)) {
            return manager;
        }
    }
    "npm"
}

impl Package {
    fn script(&self, name: &str) -> Option<&str> {
        let script = self.json["scripts"][name].as_str()?;
        // `npm init` writes a test script that only fails.
        if script.contains("no test specified") {
            return None;
        }
        Some(script)
    }

    /// The command for the first of these scripts that exists.
    fn run(&self, names: &[&str]) -> Option<String> {
        let name = names.iter().find(|name| self.script(name).is_some())?;
        Some(format!("{} run {name}", self.manager))
    }

    fn type_check(&self, folder: &Folder<'_>) -> Option<String> {
        if let Some(line) = self.run(TYPE_SCRIPTS) {
            return Some(line);
        }
        let has_typescript = self.json["dependencies"]["typescript"].is_string()
            || self.json["devDependencies"]["typescript"].is_string();
        if !has_typescript || !folder.has("tsconfig.json") {
            return None;
        }
        match self.manager {
            "npm" => Some("npx --no -- tsc --noEmit".to_owned()),
            manager => Some(format!("{manager} tsc --noEmit")),
        }
    }

    fn test(&self) -> Option<String> {
        let manager = self.manager;
        let line = if self.script("test")?.contains("react-scripts test") {
            // Outside CI it watches for changes, and never ends.
            format!("CI=true {manager} run test")
        } else if manager == "bun" {
            // `bun test` is bun's own runner, and not the script.
            "bun run test".to_owned()
        } else {
            format!("{manager} test")
        };
        Some(line)
    }
}
