//! A first configuration for a project, and its text.

use std::path::Path;

use toml::Value;

use crate::checks::{Check, Run, Stage, detect};
use crate::config::commit::Behavior;

#[derive(Debug, Default)]
pub struct Draft {
    pub checks: Vec<Check>,
    pub forbidden_paths: Vec<String>,
    pub forbidden_patterns: Vec<String>,
    pub patterns_allowed_in: Vec<String>,
    pub max_diff_lines: u32,
    pub behavior: Behavior,
    pub loop_limits: Vec<(&'static str, u32)>,
    pub agents: Vec<(String, Vec<String>)>,
    /// What it was made from, for the person who asked.
    pub notes: Vec<String>,
}

impl Draft {
    pub fn detected(root: &Path) -> Self {
        let mut draft = Self {
            max_diff_lines: 500,
            patterns_allowed_in: vec!["*.md".into()],
            ..Self::default()
        };
        let mut names = Vec::new();
        for stack in detect::stacks(root) {
            let is_top = stack.dir.as_os_str().is_empty();
            names.push(if is_top {
                stack.name
            } else {
                format!("{} in {}", stack.name, stack.dir.display())
            });
            draft.checks.extend(stack.checks);
            for pattern in stack.suppressions {
                if !draft
                    .forbidden_patterns
                    .iter()
                    .any(|known| known == pattern)
                {
                    draft.forbidden_patterns.push((*pattern).to_owned());
                }
            }
        }
        draft.notes.push(format!(
            "found {}",
            if names.is_empty() {
                "no known stack".into()
            } else {
                names.join(", ")
            }
        ));
        draft
    }

    pub fn text(&self) -> String {
        let (preflight, full) = (
            self.checks_of(Stage::Preflight),
            self.checks_of(Stage::Full),
        );
        let behavior = self.behavior.name();
        let mut text = format!(
            r#"# gate's rules for this project. Commit this file: agents are held to the committed version.

# Run before each commit. A check is a shell line, an array of arguments,
# or a table: {{ run = "...", timeout = "5m", blocking = false, paths = ["src/"], dir = "web" }}
[checks.preflight]
{preflight}
# Run after those, before each push and by `gate check`.
[checks.full]
{full}
# Files that an agent may neither edit nor commit, in gitignore syntax, such as ".github/**".
[files]
forbidden = {}

# What an agent's commit is held to. "warn" reports without blocking.
[commit]
behavior = "{behavior}"
max_diff_lines = {}
# Refused on added lines, ignoring case and blanks.
forbidden_patterns = {}
patterns_allowed_in = {}
"#,
            list(&self.forbidden_paths),
            self.max_diff_lines,
            list(&self.forbidden_patterns),
            list(&self.patterns_allowed_in),
        );
        if !self.loop_limits.is_empty() {
            text += "\n[loop]\n";
            text.extend(
                self.loop_limits
                    .iter()
                    .map(|(key, value)| format!("{key} = {value}\n")),
            );
        }
        text.extend(
            self.agents.iter().map(|(name, words)| {
                format!("\n[agents.{}]\ncommand = {}\n", key(name), list(words))
            }),
        );
        text
    }

    fn checks_of(&self, stage: Stage) -> String {
        let checks = self.checks.iter().filter(|check| check.stage == stage);
        checks
            .map(|check| format!("{} = {}\n", key(&check.name), value(check)))
            .collect()
    }
}

/// A table only if the check needs one.
fn value(check: &Check) -> Value {
    let run = match &check.run {
        Run::Shell(line) => Value::from(line.as_str()),
        Run::Argv(words) => Value::from(words.clone()),
    };
    let extras = [
        (!check.dir.as_os_str().is_empty())
            .then(|| ("dir", Value::from(check.dir.to_string_lossy().as_ref()))),
        (!check.paths.is_empty()).then(|| ("paths", Value::from(check.paths.clone()))),
        (!check.blocking).then_some(("blocking", Value::from(false))),
    ];
    if extras.iter().all(Option::is_none) {
        return run;
    }
    let fields = std::iter::once(("run", run)).chain(extras.into_iter().flatten());
    Value::Table(fields.map(|(key, value)| (key.to_owned(), value)).collect())
}

fn key(name: &str) -> String {
    let is_bare = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_bare {
        name.to_owned()
    } else {
        serde_json::Value::from(name).to_string()
    }
}

fn list(items: &[String]) -> String {
    let line = Value::from(items.to_vec()).to_string();
    if line.len() <= 90 {
        return line;
    }
    format!(
        "[\n{}]",
        items
            .iter()
            .map(|item| format!("    {},\n", Value::from(item.as_str())))
            .collect::<String>()
    )
}
