//! A first configuration for a project, and its text.

use std::path::Path;

use toml::Value;

use super::trial::Trial;
use crate::checks::detect;
use crate::config::checks::{Check, Run, Stage};
use crate::config::commit::Behavior;
use crate::domain::text::one_line;

/// A longer list gets a line for each item.
const MAX_LIST_WIDTH: usize = 90;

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
    /// With no checks yet: those are written once they have been tried.
    pub fn detected(root: &Path) -> Self {
        let mut draft = Self {
            max_diff_lines: 500,
            patterns_allowed_in: vec!["*.md".into()],
            ..Self::default()
        };
        let mut names = Vec::new();
        for stack in detect::stacks(root, &[]) {
            if stack.dir.as_os_str().is_empty() {
                names.push(stack.name);
            } else {
                names.push(format!("{} in {}", stack.name, stack.dir.display()));
            }
            draft.notes.extend(stack.notes);
            for pattern in stack.suppressions {
                let pattern = (*pattern).to_owned();
                if !draft.forbidden_patterns.contains(&pattern) {
                    draft.forbidden_patterns.push(pattern);
                }
            }
        }
        if names.is_empty() {
            names.push("no known stack".into());
        }
        draft.notes.insert(0, format!("found {}", names.join(", ")));
        draft
    }

    pub fn text(&self, trial: &Trial) -> String {
        let preflight = self.check_lines(Stage::Preflight, trial);
        let full = self.check_lines(Stage::Full, trial);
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
        }
        for (name, limit) in &self.loop_limits {
            text += &format!("{name} = {limit}\n");
        }
        for (name, command) in &self.agents {
            text += &format!("\n[agents.{}]\ncommand = {}\n", key(name), list(command));
        }
        text
    }

    fn check_lines(&self, stage: Stage, trial: &Trial) -> String {
        let mut lines = String::new();
        for check in &self.checks {
            if check.stage == stage {
                let is_failing = trial.already_failing.contains(&check.name);
                lines += &format!("{} = {}\n", key(&check.name), value(check, is_failing));
            }
        }
        for left_out in &trial.left_out {
            let check = &left_out.check;
            if check.stage == stage {
                let line = format!("{} = {}", key(&check.name), value(check, false));
                lines += &format!(
                    "# Left out: {}\n# {}\n",
                    one_line(&left_out.reason),
                    one_line(&line)
                );
            }
        }
        lines
    }
}

/// A table only if the check needs one.
fn value(check: &Check, is_failing: bool) -> Value {
    let run = match &check.run {
        Run::Shell(line) => Value::from(line.as_str()),
        Run::Argv(words) => Value::from(words.clone()),
    };
    let mut table = toml::Table::new();
    table.insert("run".into(), run.clone());
    if !check.dir.as_os_str().is_empty() {
        table.insert("dir".into(), check.dir.to_string_lossy().as_ref().into());
    }
    if !check.paths.is_empty() {
        table.insert("paths".into(), check.paths.clone().into());
    }
    if !check.blocking {
        table.insert("blocking".into(), false.into());
    }
    if is_failing {
        table.insert("already_failing".into(), true.into());
    }
    if table.len() == 1 {
        return run;
    }
    Value::Table(table)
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
    if line.len() <= MAX_LIST_WIDTH {
        return line;
    }
    let mut text = String::from("[\n");
    for item in items {
        text += &format!("    {},\n", Value::from(item.as_str()));
    }
    text + "]"
}
