//! Sends each kind of event to the rules that know about it.

use std::path::Path;

use super::decision::{Action, Decision};
use super::facts::Facts;
use super::judge::Judge;
use super::launch::{fan_out, halt, partial, single};
use super::policy::Policy;
use super::turn::TurnAction;
use super::{checkpoints, commands, commit, env_file, files, loop_scope, spend, turn, workflow};
use crate::domain::event::{Event, Kind};
use crate::domain::journal;
use crate::domain::rule;
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::{Exception, Finding, Severity, Verdict};

/// The one decision, for hooks, commits, `gate explain` and `gate restore` alike. It changes nothing.
pub fn decide(event: &Event, facts: &dyn Facts, policy: &dyn Policy) -> Decision {
    let mut judge = Judge::new(event, facts, policy);
    if !spend::stops(&mut judge) {
        judge_event(&mut judge);
    }
    checkpoints::judge_event(&mut judge);
    judge.finish()
}

fn judge_event(judge: &mut Judge<'_>) {
    match &judge.event.kind {
        Kind::Tool(call) => judge_tool_call(judge, call),
        Kind::ToolDone(result) => {
            if let ToolCall::Shell(command) = &result.call
                && judge.facts.was_stopped(command)
            {
                judge.act(Action::NoteRan);
            }
            if let Some(run) = &result.workflow_run {
                fan_out::name_run(judge, run);
            }
            turn::after_call(judge, result);
            if let ToolCall::Edit(_) = result.call {
                judge.act(Action::TellLoop);
            }
        }
        Kind::HostQuestion(_) => {}
        Kind::Changed(change) => checkpoints::judge_change(judge, change),
        Kind::Spawn(spawn) => fan_out::judge_spawn(judge, spawn),
        Kind::Request(_) => {}
        Kind::AgentStart => {
            halt::place_at_start(judge);
            judge.act(Action::NoteAgentStart);
            judge.act(Action::TellLoop);
        }
        Kind::AgentStop { .. } => {
            judge.act(Action::NoteAgentStop);
            judge.act(Action::TellLoop);
        }
        Kind::Stop { waiting: true } => judge.act(Action::TellLoop),
        Kind::Stop { waiting: false } => {
            match partial::report(judge) {
                Some(news) => judge.act(Action::KeepGoing(news)),
                None => {
                    judge.act(Action::TellLoop);
                    turn::at_stop(judge);
                }
            }
            judge.act(Action::CloseAgents);
        }
        Kind::SessionStart { .. } => judge.act(Action::StartSession),
        Kind::SessionEnd => {
            judge.act(Action::CloseAgents);
            judge.act(Action::TellLoop);
        }
        Kind::Interrupt => judge.act(Action::TellLoop),
        Kind::SettingsChanged(file) => judge_settings_change(judge, file),
        Kind::Prompt { finished_call, .. } => {
            judge.act(Action::TellLoop);
            if let Some(call) = finished_call {
                judge.act(Action::EndWorkflow(call.clone()));
            } else {
                judge.act(Action::Turn(TurnAction::Close));
            }
            if let Some(news) = partial::report(judge) {
                judge.act(Action::TellAgent(news));
            }
        }
        Kind::SlashCommand { name, .. } => {
            judge.act(Action::TellLoop);
            single::count_typed_skill(judge, name);
        }
        Kind::PreCommit => judge.act(Action::RunCommitGate),
        Kind::Commit(commit) => commit::content::judge(judge, commit),
    }
}

fn judge_tool_call(judge: &mut Judge<'_>, call: &ToolCall) {
    if let Some(reason) = halt::reason(judge) {
        judge.rule(Verdict::Halt(reason));
        return;
    }
    turn::before_call(judge, call);
    match call {
        ToolCall::Launch(request) => single::judge_request(judge, request),
        ToolCall::Workflow(call) => workflow::call::judge(judge, call),
        ToolCall::Edit(edits) => {
            let mut findings = Vec::new();
            for edit in edits {
                findings.extend(files::judge_edit(judge, edit));
                findings.extend(env_file::judge_edit(judge, edit));
                findings.extend(commands::machine::judge_edit(judge, edit));
            }
            findings.extend(loop_scope::judge_edits(judge, edits));
            judge.object(journal::Kind::Edit, findings);
        }
        ToolCall::Read(file) => {
            let finding = files::judge_read(judge, file);
            judge.object(journal::Kind::Read, Vec::from_iter(finding));
        }
        ToolCall::Search { path, globs } => {
            let finding = files::judge_search(judge, path, globs);
            judge.object(journal::Kind::Read, Vec::from_iter(finding));
        }
        ToolCall::Shell(command) => commands::call::judge_shell(judge, command),
        ToolCall::Mcp(call) => commands::call::judge_mcp(judge, call),
        ToolCall::Schedule(prompt) => judge_scheduled_prompt(judge, prompt),
        ToolCall::Other => {}
    }
}

/// A scheduled prompt arrives later as if a person had typed it.
fn judge_scheduled_prompt(judge: &mut Judge<'_>, prompt: &str) {
    let first_word = prompt.split_whitespace().next().unwrap_or_default();
    let command = first_word.to_lowercase();
    if !["/gate:grant", "/gate:approve", "/gate:undo"].contains(&command.as_str()) {
        return;
    }
    let reason = format!("{command} is for a human to type, so it cannot be scheduled.");
    let way_forward = "Ask the user to type it.";
    let finding = Finding::new(
        Severity::Deny,
        rule::HUMAN_ONLY,
        command,
        reason,
        way_forward,
    );
    judge.object(journal::Kind::Command, vec![finding.with(Exception::None)]);
}

/// Keeps the running session's hooks on, whoever changed the file.
fn judge_settings_change(judge: &mut Judge<'_>, changed: &Path) {
    let Some((key, file)) = judge.facts.key_that_drops_gate(changed) else {
        return;
    };
    let reason = format!(
        "The change to `{key}` in {} would turn gate's hooks off, so this session keeps its old settings.",
        file.display()
    );
    let finding = Finding::new(
        Severity::Deny,
        rule::HOST_SETTINGS,
        file.to_string_lossy(),
        reason,
        "If you meant it, restart the client.",
    );
    let findings = vec![finding.with(Exception::None)];
    let words = super::refusal::summary(&findings);
    judge.object(journal::Kind::Settings, findings);
    if judge.is_refused() {
        judge.act(Action::TellUser(words));
    }
}
