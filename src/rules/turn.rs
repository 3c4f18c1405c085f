//! Outside a loop, a turn that leaves its changes unchecked is sent back once. After that the person is told.

use std::time::Duration;

use super::decision::Action;
use super::judge::Judge;
use crate::domain::event::ToolResult;
use crate::domain::text::{clipped, shell_word};
use crate::domain::tool_call::ToolCall;

/// Nobody wants to wait longer than this at the end of every turn.
const MAX_CHECK_DURATION: Duration = Duration::from_mins(2);

const MAX_NAMED_TESTS: usize = 5;

/// A turn that may have changed files, as it stands at a stop.
#[derive(Debug, Clone, Default)]
pub struct Turn {
    /// The checks that the agent has been sent back for.
    pub asked_for: Vec<String>,
    /// The blocking checks whose files the turn changed, and that have not passed since.
    pub unchecked: Vec<UncheckedCheck>,
    /// How many checks the project has.
    pub checks: usize,
}

#[derive(Debug, Clone, Default)]
pub struct UncheckedCheck {
    pub name: String,
    pub last_duration: Duration,
    pub failed_before_turn: bool,
    pub failed_last_run: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TurnAction {
    /// Notes when the turn first did something that may change a file.
    Open,
    /// Sends the agent back with these words, and remembers for which checks.
    SendBack {
        checks: Vec<String>,
        words: String,
    },
    Close,
}

pub(super) fn before_call(judge: &mut Judge<'_>, call: &ToolCall) {
    let may_write = match call {
        ToolCall::Edit(_) | ToolCall::Mcp(_) => true,
        ToolCall::Shell(command) => !judge.facts.analyse(command).is_read_only,
        _ => false,
    };
    if !may_write || !judge.policy.checks_at_stop() {
        return;
    }
    // A loop has its own checks, and they have the last word on what it leaves.
    let action = match judge.facts.running_loop() {
        Some(_) => TurnAction::Close,
        None => TurnAction::Open,
    };
    judge.act_if_allowed(Action::Turn(action));
}

pub(super) fn after_call(judge: &mut Judge<'_>, result: &ToolResult) {
    if let ToolCall::Shell(_) = result.call
        && result.succeeded.is_some()
    {
        judge.act(Action::NoteOwnCheckRun);
    }
}

pub(super) fn at_stop(judge: &mut Judge<'_>) {
    if judge.event.agent.is_some() || !judge.facts.is_turn_open() {
        return;
    }
    let is_exempt = judge.is_refused()
        || !judge.policy.checks_at_stop()
        || judge.facts.running_loop().is_some();
    let mut turn = Turn::default();
    if !is_exempt {
        turn = judge.facts.turn();
    }
    let mut due = turn.unchecked;
    due.retain(|check| turn.asked_for.contains(&check.name) || is_worth_asking_for(check));

    if !due.is_empty() && turn.asked_for.is_empty() {
        judge.act(Action::Turn(TurnAction::SendBack {
            checks: due.iter().map(|check| check.name.clone()).collect(),
            words: words_for_agent(&due, turn.checks),
        }));
        return;
    }
    if !due.is_empty() {
        let line = line_for_person(&due, &judge.facts.weakened_tests());
        judge.act(Action::TellUser(line));
    }
    judge.act(Action::Turn(TurnAction::Close));
}

fn is_worth_asking_for(check: &UncheckedCheck) -> bool {
    !check.failed_before_turn && check.last_duration <= MAX_CHECK_DURATION
}

fn words_for_agent(due: &[UncheckedCheck], all_checks: usize) -> String {
    let names = due.iter().map(|check| check.name.as_str());
    let command = check_command(names.collect(), all_checks);
    format!(
        "gate: this turn changed files, and {}. Run `{command}` and fix what your changes broke, without weakening a test. \
         If you cannot, tell the user what fails.",
        state(due)
    )
}

/// The `gate check` that runs just these of the project's checks.
pub fn check_command(mut names: Vec<&str>, all_checks: usize) -> String {
    let mut command = "gate check".to_owned();
    if names.len() == all_checks {
        return command;
    }
    names.dedup();
    if names.iter().any(|name| name.starts_with('-')) {
        command.push_str(" --");
    }
    for name in names {
        command.push(' ');
        command.push_str(&shell_word(name));
    }
    command
}

fn line_for_person(due: &[UncheckedCheck], weakened: &[String]) -> String {
    let how = if due.iter().any(|check| check.failed_last_run) {
        "failing"
    } else {
        "unchecked"
    };
    let mut line = format!(
        "gate: the agent stopped with its work {how}: {}.",
        state(due)
    );
    if !weakened.is_empty() {
        let named = &weakened[..weakened.len().min(MAX_NAMED_TESTS)];
        line.push_str(&format!(" It weakened tests: {}", named.join("; ")));
        if weakened.len() > named.len() {
            line.push_str(&format!("; and {} more", weakened.len() - named.len()));
        }
        line.push('.');
    }
    clipped(&line, 2000)
}

fn state(due: &[UncheckedCheck]) -> String {
    let mut failed = Vec::new();
    let mut not_run = Vec::new();
    for check in due {
        if check.failed_last_run {
            failed.push(clipped(&check.name, 80));
        } else {
            not_run.push(clipped(&check.name, 80));
        }
    }
    let mut parts = Vec::new();
    if !failed.is_empty() {
        parts.push(format!("{} failed when last run", failed.join(", ")));
    }
    if !not_run.is_empty() {
        let verb = if not_run.len() == 1 { "has" } else { "have" };
        parts.push(format!(
            "{} {verb} not passed on the changes",
            not_run.join(", ")
        ));
    }
    parts.join(", and ")
}
