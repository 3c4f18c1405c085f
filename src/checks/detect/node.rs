//! Node packages: the scripts that exist, run by the package's own manager.

use serde_json::Value;

use super::folder::{Folder, Purpose, Stack, candidate_folders};
use super::recipe;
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

/// Each purpose gets the first of its scripts that can serve.
const SCRIPTS: [(Purpose, &[&str]); 5] = [
    (
        Purpose::Format,
        &[
            "format:check",
            "fmt:check",
            "check-format",
            "prettier:check",
            "format-check",
            "check:format",
        ],
    ),
    (
        Purpose::Lint,
        &["lint", "lint:check", "lint:ci", "check:lint"],
    ),
    (
        Purpose::Types,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "tsc",
            "test:types",
            "types:check",
            "typescript:check",
        ],
    ),
    (Purpose::Build, &["build"]),
    (Purpose::Test, &["test", "test:ci", "test:run", "test:unit"]),
];

/// The words by which a workspace's script runs its packages' scripts.
const DELEGATING_WORDS: &[&str] = &[
    "turbo",
    "lerna",
    "nx",
    "-r",
    "--recursive",
    "--filter",
    "--workspaces",
    "-ws",
    "workspaces",
];

const SCRIPT_RUNNERS: &[&str] = &[
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "--run",
    "run-s",
    "run-p",
    "npm-run-all",
    "concurrently",
    "turbo",
    "lerna",
    "nx",
];

struct Package {
    json: Value,
    manager: &'static str,
    /// The `package.json` of each package below, for a workspace.
    members: Vec<Value>,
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
    let members = members(&json, folder);
    let package = Package {
        json,
        manager,
        members,
    };
    let mut stack = Stack::new(format!("Node ({manager})"), folder, SUPPRESSIONS);
    stack.install = Some(format!("{manager} install"));
    stack.covers_nested = package.script("test").is_some();
    for (purpose, names) in SCRIPTS {
        if let Some(name) = package.choose(purpose, names, &mut stack.notes) {
            stack.add_script(purpose, package.command(name));
        } else if purpose == Purpose::Types && package.needs_type_check(folder) {
            let line = match manager {
                "npm" => "npx --no -- tsc --noEmit".to_owned(),
                manager => format!("{manager} tsc --noEmit"),
            };
            stack.guess("types", purpose, "tsc", line);
        }
    }
    Some(stack)
}

fn members(json: &Value, folder: &Folder<'_>) -> Vec<Value> {
    let mut members = Vec::new();
    if json["workspaces"].is_null()
        && !folder.has("pnpm-workspace.yaml")
        && !folder.has("lerna.json")
    {
        return members;
    }
    for member in candidate_folders(&folder.path).iter().skip(1) {
        if let Ok(json) = serde_json::from_str(&member.read_first(&["package.json"])) {
            members.push(json);
        }
    }
    members
}

/// The scripts in `json` that `script` names, directly or through another, also by a pattern such as `lint:*`.
fn named_scripts(script: &str, json: &Value) -> String {
    let mut text = String::new();
    let Some(scripts) = json["scripts"].as_object() else {
        return text;
    };
    let mut seen = Vec::new();
    let mut pending = vec![script];
    while let Some(next) = pending.pop() {
        for (name, body) in scripts {
            if let Some(body) = body.as_str()
                && !seen.contains(&name)
                && names_script(next, name)
            {
                seen.push(name);
                pending.push(body);
                text += &format!("\n{body}");
            }
        }
    }
    text
}

/// Only a command that starts a script runner names scripts: `biome format` does not run the script `format`.
fn names_script(script: &str, name: &str) -> bool {
    for command in script.split(['&', ';', '|']) {
        if !SCRIPT_RUNNERS
            .iter()
            .any(|runner| recipe::runs(command, runner))
        {
            continue;
        }
        for word in command.split_whitespace() {
            let word = word.trim_matches(['"', '\'']).trim_start_matches("npm:");
            if word == name || (word.ends_with('*') && name.starts_with(word.trim_end_matches('*')))
            {
                return true;
            }
        }
    }
    false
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

    /// The first of these scripts that can serve as a check. One that cannot gets a note.
    fn choose(
        &self,
        purpose: Purpose,
        names: &[&'static str],
        notes: &mut Vec<String>,
    ) -> Option<&'static str> {
        for name in names {
            let Some(script) = self.script(name) else {
                continue;
            };
            if recipe::never_ends(script) {
                notes.push(format!("passed over the `{name}` script, which never ends"));
            } else if purpose.stage() == Stage::Preflight
                && recipe::rewrites_files(&self.recipe(script))
            {
                notes.push(format!(
                    "passed over the `{name}` script, which rewrites files"
                ));
            } else {
                return Some(name);
            }
        }
        None
    }

    /// The script, and those that it runs.
    fn recipe(&self, script: &str) -> String {
        let mut text = script.to_owned() + &named_scripts(script, &self.json);
        if DELEGATING_WORDS
            .iter()
            .any(|word| recipe::runs(script, word))
        {
            for member in &self.members {
                text += &named_scripts(script, member);
            }
        }
        text
    }

    fn command(&self, name: &str) -> String {
        let manager = self.manager;
        if self
            .script(name)
            .unwrap_or_default()
            .contains("react-scripts test")
        {
            // Outside CI it watches for changes, and never ends.
            return format!("CI=true {manager} run {name}");
        }
        // `bun test` is bun's own runner, and not the script.
        if name == "test" && manager != "bun" {
            return format!("{manager} test");
        }
        format!("{manager} run {name}")
    }

    /// Not if one of the scripts that gate runs calls the compiler, with the project's own options.
    fn needs_type_check(&self, folder: &Folder<'_>) -> bool {
        for name in ["lint", "build", "test"] {
            let text = self.recipe(self.script(name).unwrap_or_default());
            if recipe::runs(&text, "tsc") || recipe::runs(&text, "vue-tsc") {
                return false;
            }
        }
        let has_typescript = self.json["dependencies"]["typescript"].is_string()
            || self.json["devDependencies"]["typescript"].is_string();
        has_typescript && folder.has("tsconfig.json")
    }
}
