//! Some hosts load a project's `.env` into their own environment, and so into their hooks'. An agent may change that
//! file, but may not add a variable that turns the hooks off or points gate at other files.

use std::path::Path;

use super::judge::Judge;
use crate::analysis::shell::{Act, Effect, Invocation, Place};
use crate::domain::limits::MAX_TEXT;
use crate::domain::rule;
use crate::domain::tool_call::{Edit, NewText};
use crate::domain::verdict::Finding;

pub fn judge_edit(judge: &Judge<'_>, edit: &Edit) -> Option<Finding> {
    if !is_env_file(&edit.path) {
        return None;
    }
    let before = judge.facts.beginning(&edit.path, MAX_TEXT);
    let after = match &edit.text {
        NewText::Whole(text) => text.clone(),
        NewText::Opaque(patch) => patch.to_string(),
        // A host may still find a place for text that does not match exactly.
        NewText::Replacements(all) => edit.text.applied_to(&before).unwrap_or_else(|| {
            let new: Vec<&str> = all.iter().map(|one| one.new.as_str()).collect();
            new.join("\n")
        }),
    };
    judge_text(judge, &edit.path, &before, &after)
}

/// Goes by the text that the command spells out. What comes from elsewhere is left to [`judge_changed`].
pub fn judge_effect(
    judge: &Judge<'_>,
    effect: &Effect,
    commands: &[Invocation],
) -> Option<Finding> {
    let Effect::File(Act::Write, Place::Path(file)) = effect else {
        return None;
    };
    if !is_env_file(file) {
        return None;
    }
    let mut text = Vec::new();
    for command in commands {
        let names_file = command.words.iter().any(|word| word.contains(".env"));
        if names_file || !command.is_shown {
            text.extend(command.words.iter().map(String::as_str));
            text.extend(command.input.as_deref());
        }
    }
    let before = judge.facts.beginning(file, MAX_TEXT);
    judge_text(judge, file, &before, &text.join("\n").replace("\\n", "\n"))
}

/// Judges what a call turns out to have written.
pub fn judge_changed(judge: &Judge<'_>, file: &Path) -> Option<Finding> {
    if !is_env_file(file) {
        return None;
    }
    let (before, after) = judge.facts.observed_texts(file)?;
    judge_text(judge, file, &before, &after)
}

fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.eq_ignore_ascii_case(".env")
}

fn judge_text(judge: &Judge<'_>, file: &Path, before: &str, after: &str) -> Option<Finding> {
    for name in judge.facts.unhooking_variables() {
        let old = values(before, name);
        if values(after, name).iter().all(|value| old.contains(value)) {
            continue;
        }
        let real = judge.facts.real(file);
        let why = format!("is loaded by agents, and {name} there can turn gate's hooks off");
        let finding = judge
            .policy
            .paths(&real)
            .refuse(rule::HOST_SETTINGS, &real, &why);
        return judge.first_that_counts([finding]);
    }
    None
}

/// Each value that `text` gives to the variable, other than in a comment or a line that a patch removes.
fn values<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for line in text.lines() {
        if line
            .trim_start_matches(['+', ' ', '\t'])
            .starts_with(['#', '-'])
        {
            continue;
        }
        for (start, _) in line.match_indices(name) {
            let before = &line[..start];
            let is_whole_name =
                !before.ends_with(|c: char| c.is_alphanumeric() || "_${".contains(c));
            let rest = line[start + name.len()..].trim_start();
            if is_whole_name && let Some(value) = rest.strip_prefix(['=', ':']) {
                values.push(value.trim());
            }
        }
    }
    values
}
