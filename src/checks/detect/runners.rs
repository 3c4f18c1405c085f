//! Lists a folder's tasks: those of make, just, Task, poe and pdm, and the programs in `scripts/`.

use std::collections::BTreeMap;

use yaml_rust2::{Yaml, YamlEmitter};

use super::folder::Folder;
use crate::checks::yaml;
use crate::domain::text::shell_word;
use crate::sys::{files, program};

/// Each in the order in which its runner looks for them.
const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
const JUSTFILES: &[&str] = &["justfile", "Justfile", ".justfile"];
const TASKFILES: &[&str] = &[
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
];

#[derive(Debug, Clone)]
pub struct Task {
    /// Such as `Make`.
    pub runner: &'static str,
    pub name: String,
    pub command: String,
    /// What it runs, with what the tasks that it depends on run.
    pub recipe: String,
}

#[derive(Default)]
struct Definition {
    dependencies: Vec<String>,
    body: String,
}

type Definitions = BTreeMap<String, Definition>;

pub fn tasks(folder: &Folder<'_>) -> Vec<Task> {
    let pyproject = folder.read_toml("pyproject.toml");
    let runners = [
        ("just", "just", rules(&folder.read_first(JUSTFILES))),
        ("Task", "task", yaml_tasks(&folder.read_first(TASKFILES))),
        ("Make", "make", rules(&folder.read_first(MAKEFILES))),
        ("poe", "poe", toml_tasks(&pyproject, "poe", "tasks")),
        ("pdm", "pdm run", toml_tasks(&pyproject, "pdm", "scripts")),
    ];
    let mut tasks = Vec::new();
    for (runner, program, definitions) in runners {
        for name in definitions.keys() {
            tasks.push(Task {
                runner,
                name: name.clone(),
                command: format!("{program} {name}"),
                recipe: recipe(name, &definitions),
            });
        }
    }
    tasks.extend(scripts(folder));
    tasks
}

/// The files in which the project may have written down how it runs a tool.
pub fn scripts_text(folder: &Folder<'_>) -> Vec<String> {
    let mut texts = vec![folder.read_first(JUSTFILES), folder.read_first(MAKEFILES)];
    for script in scripts(folder) {
        if ["check", "lint", "test"].contains(&script.name.as_str()) {
            texts.push(script.recipe);
        }
    }
    texts.extend(folder.read("tox.ini"));
    texts
}

fn recipe(name: &str, definitions: &Definitions) -> String {
    let mut text = String::new();
    let mut seen = Vec::new();
    let mut pending = vec![name];
    while let Some(name) = pending.pop() {
        if let Some(definition) = definitions.get(name)
            && !seen.contains(&name)
        {
            seen.push(name);
            text += &definition.body;
            pending.extend(definition.dependencies.iter().map(String::as_str));
        }
    }
    text
}

/// make and just both have `name: dependencies`, and then indented lines.
fn rules(text: &str) -> Definitions {
    let mut definitions = Definitions::new();
    let mut current: Vec<&str> = Vec::new();
    for line in text.lines() {
        let mut body = line;
        if !line.starts_with([' ', '\t']) {
            let Some((head, rest)) = rule_heading(line) else {
                continue;
            };
            let (dependencies, inline) = rest.split_once(';').unwrap_or((rest, ""));
            current = head.trim_start_matches('@').split_whitespace().collect();
            for name in &current {
                let definition = definitions.entry((*name).to_owned()).or_default();
                definition.dependencies.extend(words(dependencies));
            }
            body = inline;
        }
        for name in &current {
            let definition = definitions.entry((*name).to_owned()).or_default();
            definition.body += &format!("{body}\n");
            if ["$(MAKE) ", "make ", "just "]
                .iter()
                .any(|runner| body.contains(runner))
            {
                definition.dependencies.extend(words(body));
            }
        }
    }
    definitions
}

fn rule_heading(line: &str) -> Option<(&str, &str)> {
    let line = line.split('#').next()?;
    let (head, rest) = line.split_once(':')?;
    // In `test args="":` just gives a parameter its default.
    let first_word = head.split_whitespace().next()?;
    let has_default =
        head.contains('=') && !head.contains(" =") && !head.contains("= ") && !head.contains("?=");
    if rest.trim_start_matches(':').starts_with('=') || first_word.contains('=') {
        return None;
    }
    if has_default {
        return Some((first_word, rest));
    }
    if head.contains('=') {
        return None;
    }
    Some((head, rest))
}

fn yaml_tasks(text: &str) -> Definitions {
    let mut definitions = Definitions::new();
    let documents = yaml::load(text).unwrap_or_default();
    let Some(Yaml::Hash(tasks)) = documents.first().map(|document| &document["tasks"]) else {
        return definitions;
    };
    for (name, task) in tasks {
        let mut body = String::new();
        if let Some(name) = name.as_str()
            && YamlEmitter::new(&mut body).dump(task).is_ok()
        {
            definitions.insert(name.to_owned(), free_form(&body));
        }
    }
    definitions
}

fn toml_tasks(pyproject: &toml::Table, tool: &str, table: &str) -> Definitions {
    let mut definitions = Definitions::new();
    if let Some(toml::Value::Table(tasks)) =
        super::folder::value_at(pyproject, &["tool", tool, table])
    {
        for (name, task) in tasks {
            definitions.insert(name.clone(), free_form(&task.to_string()));
        }
    }
    definitions
}

/// Any word may name another task.
fn free_form(body: &str) -> Definition {
    Definition {
        dependencies: words(body),
        body: format!("{body}\n"),
    }
}

fn words(text: &str) -> Vec<String> {
    let ends_word = |c: char| c.is_whitespace() || "\"',[]()".contains(c);
    text.split(ends_word).map(String::from).collect()
}

fn scripts(folder: &Folder<'_>) -> Vec<Task> {
    let mut tasks = Vec::new();
    for scripts in ["script", "scripts"] {
        let mut found: Vec<_> = files::entries(&folder.path.join(scripts)).collect();
        found.sort();
        for file in found {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if program::is_runnable(&file)
                && let Some(recipe) = files::read_small(&file)
            {
                tasks.push(Task {
                    runner: "scripts",
                    name: name.trim_end_matches(".sh").to_owned(),
                    command: shell_word(&format!("{scripts}/{name}")).into_owned(),
                    recipe,
                });
            }
        }
    }
    tasks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_told_from_assignments_and_comments() {
        for (text, expected) in [
            ("CC := cc\nURL = http://x\nA=b:c\nB ?= c:d\n# lint: x\n", ""),
            ("lint test: a ## Check: all\r\n\tx: y\r\n", "lint test"),
            ("set shell := ['sh']\n@test args='-q':\n  x\n", "test"),
        ] {
            let names: Vec<String> = rules(text).into_keys().collect();
            assert_eq!(names.join(" "), expected, "{text}");
        }
    }

    #[test]
    fn a_recipe_has_what_its_dependencies_run_even_in_a_cycle() {
        let definitions = rules("a: b\n\tone\nb: a; two\n\t$(MAKE) c\nc:\n\tthree\nd:\n\tfour\n");
        let text = recipe("a", &definitions);
        let words: Vec<&str> = text.split_whitespace().collect();
        assert_eq!(words, ["one", "two", "$(MAKE)", "c", "three"]);
    }
}
