//! Puts the project's own tasks, such as `make test`, in the place of gate's guesses.

use super::folder::{Folder, Purpose, Stack};
use super::runners::{self, Task};
use super::{python_env, recipe};
use crate::config::checks::Check;

/// Each purpose gets the first of its tasks that can serve.
const TASK_NAMES: [(Purpose, &[&str]); 4] = [
    (
        Purpose::Format,
        &[
            "format-check",
            "fmt-check",
            "check-format",
            "check-fmt",
            "format:check",
            "fmt:check",
        ],
    ),
    (Purpose::Lint, &["lint", "clippy"]),
    (Purpose::Types, &["typecheck", "type-check", "mypy"]),
    (Purpose::Test, &["test", "tests"]),
];

/// For a project that has nothing else to run before a push.
const LAST_RESORTS: &[&str] = &["check", "all", "build"];

pub struct Tasks<'a> {
    folder: &'a Folder<'a>,
    usable: Vec<Task>,
}

impl<'a> Tasks<'a> {
    /// `unrunnable` are the checks that were found to need a program that is not installed.
    pub fn of(folder: &'a Folder<'a>, unrunnable: &[Check]) -> Self {
        let mut usable = Vec::new();
        for mut task in runners::tasks(folder) {
            let text = &task.recipe;
            if recipe::rewrites_files(text) || recipe::never_ends(text) || recipe::installs(text) {
                continue;
            }
            if !recipe::runs(text, "uv run")
                && !recipe::runs(text, "poetry run")
                && task.runner != "pdm"
            {
                task.command = python_env::prefix_for_task(folder, text) + &task.command;
            }
            let cannot_run = unrunnable
                .iter()
                .any(|check| check.dir == folder.dir() && check.run.to_string() == task.command);
            if !cannot_run {
                usable.push(task);
            }
        }
        Self { folder, usable }
    }

    /// `stacks` are those in this folder. With several, a task replaces only the guesses whose tool it names.
    pub fn replace_guesses(&self, stacks: &mut [&mut Stack]) {
        let is_only_stack = stacks.len() == 1;
        for (purpose, names) in TASK_NAMES {
            let Some(task) = self.first_of(names) else {
                continue;
            };
            if stacks.iter().any(|stack| stack.has_script_for(purpose)) {
                continue;
            }
            for stack in &mut *stacks {
                stack.remove_guesses(|guess| {
                    recipe::runs(&task.recipe, guess.tool)
                        || (is_only_stack && guess.purpose == purpose)
                });
            }
            if let Some(stack) = stacks.first_mut() {
                stack.add(purpose.name(), purpose, &task.command);
            }
        }
    }

    /// For the repository's top, where tasks mostly wrap the packages' checks. They fill a stage that has none.
    pub fn for_empty_stages(&self, stacks: &[Stack]) -> Option<Stack> {
        let mut found: Option<Stack> = None;
        for (purpose, names) in TASK_NAMES {
            let mut checks = stacks.iter().flat_map(|stack| &stack.checks);
            if checks.any(|check| check.stage == purpose.stage()) {
                continue;
            }
            let mut task = self.first_of(names);
            if task.is_none() && purpose == Purpose::Test {
                task = self.first_of(LAST_RESORTS);
            }
            if let Some(task) = task {
                let stack = found.get_or_insert_with(|| Stack::new(task.runner, self.folder, &[]));
                stack.add(&task.name.replace(':', "-"), purpose, &task.command);
            }
        }
        found
    }

    fn first_of(&self, names: &[&str]) -> Option<&Task> {
        names
            .iter()
            .find_map(|name| self.usable.iter().find(|task| task.name == *name))
    }
}
