//! When to take a checkpoint, and what to say about what a call turns out to have changed.

use std::path::PathBuf;

use super::decision::{Action, Checkpoint, NamedPaths};
use super::judge::Judge;
use super::paths::short_name;
use super::{env_file, files};
use crate::analysis::shell::{Act, Effect};
use crate::domain::event::{Kind, ObservedChange};
use crate::domain::rule;
use crate::domain::tool_call::{FileUse, ToolCall};
use crate::domain::verdict::{Finding, Severity};

/// How many files a message gives the reason for.
const MAX_REPORTED_FILES: usize = 5;

/// It runs after the other rules, since a refused call gets no checkpoint.
pub fn judge_event(judge: &mut Judge<'_>) {
    // No host ends an edit that `gate undo` makes up, and that command holds the store's lock.
    if judge.event.host.is_empty() {
        return;
    }
    let step = match &judge.event.kind {
        Kind::Tool(_) if judge.is_refused() => return,
        Kind::Tool(call) => match named_paths(judge, call) {
            Some(named) => Checkpoint::Open(named),
            None => return,
        },
        Kind::HostQuestion(call) if may_write(call) => Checkpoint::NoteQuestion,
        Kind::ToolDone(result) if may_write(&result.call) => Checkpoint::Close,
        Kind::Prompt {
            finished_call: Some(call),
            ..
        } => Checkpoint::CloseBackground(call.clone()),
        Kind::Prompt { text, .. } if starts_turn(text) => Checkpoint::StartTurn,
        Kind::Stop { .. } | Kind::Interrupt => Checkpoint::EndTurn,
        Kind::SessionEnd => Checkpoint::EndSession,
        _ => return,
    };
    judge.act(Action::Checkpoint(step));
}

/// gate's own commands never reach the agent, and a finished task is no person's prompt.
fn starts_turn(prompt: &str) -> bool {
    let prompt = prompt.trim_start();
    let own_commands = ["/gate:undo", "/gate:grant", "/gate:approve", "/gate:status"];
    !own_commands
        .iter()
        .any(|command| prompt.starts_with(command))
        && !prompt.starts_with("<task-notification>")
}

fn may_write(call: &ToolCall) -> bool {
    matches!(
        call,
        ToolCall::Edit(_) | ToolCall::Shell(_) | ToolCall::Mcp(_)
    )
}

/// What the call says it changes. `None` if it cannot change anything.
fn named_paths(judge: &Judge<'_>, call: &ToolCall) -> Option<NamedPaths> {
    let mut acts = Vec::new();
    let mut command = None;
    match call {
        ToolCall::Edit(edits) => acts.extend(edits.iter().map(|it| (Act::Write, it.path.clone()))),
        ToolCall::Shell(text) if !judge.facts.analyse(text).is_read_only => command = Some(text),
        ToolCall::Mcp(call) => {
            command = call.command.as_ref();
            for (file_use, path) in &call.files {
                match file_use {
                    FileUse::Read => {}
                    FileUse::Write => acts.push((Act::Write, path.clone())),
                    FileUse::Move | FileUse::Delete => acts.push((Act::Move, path.clone())),
                }
            }
        }
        _ => return None,
    }
    if let Some(command) = command {
        acts.extend(changed_paths(&judge.facts.analyse(command).effects));
    }

    let mut named = NamedPaths::default();
    for (act, path) in acts {
        let list = match act {
            Act::Write | Act::Mode { recursive: false } | Act::Delete { recursive: false } => {
                &mut named.files
            }
            _ => &mut named.folders,
        };
        let real = judge.facts.real(&path);
        // A write goes through a link, and a removal or an editor's rename replaces it.
        if real != path {
            list.push(judge.facts.real_entry(&path));
        }
        list.push(real);
    }
    Some(named)
}

fn changed_paths(effects: &[Effect]) -> Vec<(Act, PathBuf)> {
    let mut changed = Vec::new();
    for effect in effects {
        if let Effect::File(act, place) = effect
            && *act != Act::Read
        {
            changed.extend(place.paths().iter().map(|path| (*act, path.clone())));
        }
    }
    changed
}

/// Asks before a command deletes or overwrites a file that no checkpoint can bring back.
pub fn judge_unsavable(judge: &Judge<'_>, effects: &[Effect]) -> Option<Finding> {
    for (act, path) in changed_paths(effects) {
        let target = match act {
            Act::Write if !judge.facts.is_dir(&path) => judge.facts.real(&path),
            Act::Delete { recursive } if recursive || !judge.facts.is_dir(&path) => {
                judge.facts.real_entry(&path)
            }
            _ => continue,
        };
        if let Some(file) = judge.facts.file_too_large_to_save(&target)
            && !files::is_scratch(judge, &file)
        {
            let name = short_name(judge.policy.root(), &file);
            let reason = format!("This would destroy {name}, which is too large for gate to save.");
            let way_forward = "Leave it, or move it aside with `mv`.";
            let rule = rule::DISCARD_WORK;
            return Some(Finding::new(Severity::Ask, rule, name, reason, way_forward));
        }
    }
    None
}

/// Applies the commit gate's rule about paths to what a call has changed. It is too late to refuse.
pub fn judge_change(judge: &mut Judge<'_>, change: &ObservedChange) {
    let mut findings = Vec::new();
    for file in &change.files {
        let finding = files::judge_changed(judge, file);
        if let Some(finding) = finding.or_else(|| env_file::judge_changed(judge, file))
            && !judge.is_permitted(&finding)
            && !judge.facts.is_routine_change(file)
        {
            findings.push(finding);
        }
    }
    if findings.is_empty() {
        return;
    }
    let mut lines = vec![format!(
        "gate: `{}` changed what an agent may not change.",
        change.label
    )];
    for finding in findings.iter().take(MAX_REPORTED_FILES) {
        lines.push(finding.reason.clone());
    }
    if findings.len() > MAX_REPORTED_FILES {
        let more = findings.len() - MAX_REPORTED_FILES;
        lines.push(format!("So are {more} more."));
    }
    let report = lines.join("\n");
    let undo = format!("`gate undo {}`", change.id);
    judge.act(Action::TellUser(format!("{report}\nUndo it with {undo}.")));
    judge.act(Action::TellAgent(format!(
        "{report}\nDo not do that again, by any tool. Tell the user, who can put it back with {undo}."
    )));
}
