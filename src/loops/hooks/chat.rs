//! `/loopgoal`, as it is typed: the hook takes the words verbatim, and tells the agent which command to run.

use anyhow::Result;

use crate::domain::event::{Event, Kind};
use crate::domain::verdict::Reply;
use crate::git::Repo;
use crate::loops::Engine;
use crate::loops::request::{self, Request};
use crate::loops::state::Caller;
use crate::loops::state::command::{self, ChatCommand, LoopOptions};
use crate::policy::InForce;
use crate::sys::clock;

pub fn handle(event: &Event, policy: &InForce, reply: &mut Reply) -> Result<()> {
    let Some(text) = arguments(event) else {
        return Ok(());
    };
    let Some(repo) = policy.repo() else {
        return Ok(());
    };
    if event.agent.is_some() {
        return Ok(());
    }
    let is_command = matches!(event.kind, Kind::SlashCommand { .. });
    // Such a host sends a typed command twice: as a prompt, and then as a command.
    let is_last_event = is_command || !event.can.reports_typed_commands;
    let engine = Engine::new(repo.clone(), Caller::Human, policy.real_cwd().to_owned());
    let answer = match command::parse(text) {
        Ok(ChatCommand::Run(_)) if event.session.is_empty() => return Ok(()),
        Ok(ChatCommand::Run(options)) => {
            let verb = if options.goal.is_some() {
                "start"
            } else {
                "resume"
            };
            leave_request(event, repo, options, is_command)?;
            if is_last_event {
                reply.for_agent.push(format!(
                    "gate: I have the user's words. Run `gate loop {verb}`, with no arguments."
                ));
            }
            return Ok(());
        }
        _ if !is_last_event => return Ok(()),
        Err(mistake) => {
            reply.deny(format!("gate: {mistake}"));
            return Ok(());
        }
        Ok(ChatCommand::Status) => engine.status().text(),
        Ok(ChatCommand::Stop) => engine.stop().text(),
    };
    if is_command {
        // The host shows the reason for a blocked command, so the answer costs no turn of the model's.
        reply.deny(answer);
    } else {
        reply.for_agent.push(format!(
            "gate: that is done. Give the user this, and end your turn:\n{answer}"
        ));
    }
    Ok(())
}

/// What follows `/loopgoal`. `None` unless the event is that command.
fn arguments(event: &Event) -> Option<&str> {
    match &event.kind {
        Kind::SlashCommand { name, args } if command::is_command(name) => Some(args),
        Kind::Prompt { text, .. } => command::after_command(text),
        _ => None,
    }
}

fn leave_request(event: &Event, repo: &Repo, options: LoopOptions, is_command: bool) -> Result<()> {
    let request = Request {
        order: options,
        // Where a model can schedule a prompt, only a command proves that a person typed it.
        by_person: is_command || event.can.only_people_prompt,
        host: event.host.to_owned(),
        cwd: event.cwd.clone(),
        time: clock::now(),
    };
    request::leave(repo, &event.session, &request)
}
