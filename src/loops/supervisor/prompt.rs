//! What a worker and a verifier are told. Each part is bounded, so that a prompt fits in one
//! argument of a command.

use std::fmt::Display;

use super::plan::{Document, Plan};
use crate::checks::Check;
use crate::domain::text::one_line;
use crate::loops::state::{Loop, listed};
use crate::loops::verifier;

/// In bytes. A goal is at most 64 KiB, and Linux takes 128 KiB in an argument.
const DOCUMENT_BUDGET: usize = 24 << 10;
const LIST_BUDGET: usize = 4 << 10;
pub const NOTES_BUDGET: usize = 2000;

const MAX_COMMITS_SHOWN: usize = 10;

pub struct Briefing<'a> {
    pub state: &'a Loop,
    pub checks: &'a [Check],
    pub plan: Option<&'a Plan>,
    pub notes: &'a [String],
    pub hints: &'a [String],
    /// Whether `gate loop` works in the worker's shell.
    pub can_run_gate: bool,
}

pub fn for_worker(briefing: &Briefing<'_>) -> String {
    let state = briefing.state;
    let mut prompt = Prompt(format!(
        "You are a worker in an unattended run, iteration {} of {}. Nobody can answer a question.",
        state.iterations_used(),
        state.terms.limits.iterations
    ));
    prompt.task(state, briefing.plan);
    if let Some(plan) = briefing.plan {
        for document in &plan.instructions {
            prompt.document(&document.path, document);
        }
    }
    prompt.list("Checks", &check_lines(briefing));

    let mut subjects: Vec<_> = state.verified().map(|evidence| &evidence.subject).collect();
    subjects.reverse();
    subjects.truncate(MAX_COMMITS_SHOWN);
    prompt.list("Committed so far, newest first", &subjects);
    if let Some(plan) = briefing.plan {
        prompt.list(
            "Specs that other runs have taken: leave them",
            &plan.claimed(),
        );
    }
    prompt.list("Notes", briefing.notes);
    let errors_heading = match &state.current {
        Some(iteration) if iteration.failures > 0 => {
            "The uncommitted change was refused. Fix these errors"
        }
        _ => "Last errors",
    };
    prompt.list(errors_heading, &state.errors);
    prompt.list("About the last worker", briefing.hints);

    let mut users_files: Vec<&String> = state.held.keys().collect();
    users_files.retain(|file| state.is_users(file));
    prompt.list(
        "The user's uncommitted files: leave them alone",
        &users_files,
    );
    prompt.list("Rules, which come before any above", &rules(briefing));
    prompt.0 + "\n"
}

pub fn for_verifier(state: &Loop, plan: Option<&Plan>, diff: &str) -> String {
    let mut prompt = Prompt(verifier::OPENING.into());
    prompt.task(state, plan);
    if let Some(plan) = plan {
        prompt.list(
            "Specs that other runs have taken: leave them out",
            &plan.claimed(),
        );
    }
    prompt.0 + &verifier::briefing(state, diff)
}

fn check_lines(briefing: &Briefing<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(until) = &briefing.state.terms.until {
        lines.push(format!("the goal holds when this passes: {until}"));
    }
    for check in briefing.checks {
        if check.name != "--until" {
            lines.push(format!("{}: {}", check.name, check.run));
        }
    }
    lines
}

fn rules(briefing: &Briefing<'_>) -> Vec<&'static str> {
    let has_target = briefing.state.target_path().is_some();
    let mut rules = vec![
        "Make one coherent change toward the goal, and end your turn. gate then runs the checks \
         and commits.",
        "Do not commit, push, switch branches, or weaken a test or a check.",
    ];
    rules.push(if briefing.state.terms.allow_test_changes {
        "You may correct a test that is itself wrong."
    } else {
        "A failing test must pass as it is written: gate also runs the original tests."
    });
    if let Some(plan) = briefing.plan {
        if plan.current_spec().is_some() {
            rules.push("Work only on your spec: the others get their own turns.");
        }
        rules.push("If nothing is left to do, change nothing.");
    } else if briefing.state.terms.until.is_none() {
        rules.push(
            "Once every check passes and nothing is queued, a verifier judges the whole goal.",
        );
    }
    if briefing.can_run_gate {
        rules.push(
            "`gate check` runs the checks, and `gate loop note TEXT` tells later workers what you \
             learnt.",
        );
        rules.push("`gate loop add PATH... --note TEXT` queues files for later iterations.");
        if has_target {
            rules.push("`gate loop add --now PATH` adds a file to this iteration.");
        }
    }
    rules.push("End your last message with the line `COMMIT: type(scope): what changed`.");
    if has_target {
        rules.push("If the target needs no change, end it with `SKIP: why` instead.");
    }
    rules.push("If the goal cannot be reached without a person, end it with `BLOCK: why` instead.");
    rules
}

/// Markdown, built section by section.
struct Prompt(String);

impl Prompt {
    fn section(&mut self, heading: &str, body: &str) {
        self.0 += &format!("\n\n## {}\n\n{body}", one_line(heading));
    }

    /// An empty list is left out.
    fn list<T: Display>(&mut self, heading: &str, items: &[T]) {
        if items.is_empty() {
            return;
        }
        let lines: Vec<String> = items.iter().map(|item| format!("- {item}")).collect();
        self.section(
            heading,
            &truncated(&lines.join("\n"), LIST_BUDGET, "and more"),
        );
    }

    fn document(&mut self, heading: &str, document: &Document) {
        let remark = format!("{} has the rest", document.file.display());
        self.section(
            heading,
            &truncated(&document.text, DOCUMENT_BUDGET, &remark),
        );
    }

    /// The goal, the spec and the target.
    fn task(&mut self, state: &Loop, plan: Option<&Plan>) {
        self.section("Goal", &state.terms.goal);
        if let Some(plan) = plan
            && let Some(spec) = plan.current_spec()
        {
            self.document(&format!("Your spec: {}", spec.path), spec);
        }
        if let Some(iteration) = &state.current
            && let Some(target) = state.target()
            && let Some(path) = &target.path
        {
            let mut paths = vec![path];
            paths.extend(&iteration.added);
            let mut body = format!(
                "{}, and its tests. Nothing else may change.",
                listed(&paths)
            );
            if let Some(note) = &target.note {
                body += &format!("\n{note}");
            }
            self.section("Target", &body);
        }
    }
}

fn truncated(text: &str, budget: usize, remark: &str) -> String {
    if text.len() <= budget {
        return text.to_owned();
    }
    format!("{}\n[{remark}]", &text[..text.floor_char_boundary(budget)])
}
