//! `/loopgoal`, as it is typed: the hook takes the words verbatim, and tells the agent which command to run.

use crate::domain::event::{Host, Kind};
use crate::domain::verdict::Verdict;
use crate::hook::Context;
use crate::loops::Engine;
use crate::loops::request::{self, Request};
use crate::loops::state::Caller;
use crate::loops::state::command::{self, ChatCommand};
use crate::sys::clock;

/// `None` unless the event is this command.
pub fn typed(cx: &Context<'_>) -> Option<Verdict> {
    let (text, is_command) = match &cx.event.kind {
        Kind::SlashCommand { name, args } if command::is_command(name) => (args.as_str(), true),
        Kind::Prompt(prompt) => (command::after_command(prompt)?, false),
        _ => return None,
    };
    let repo = cx
        .repo()
        .filter(|_| cx.event.agent.is_none() && !cx.dry_run)?;
    // On Claude Code and Droid a model can schedule a prompt. Claude Code reports a typed one again, as a command.
    let by_person = is_command || cx.event.host == Host::Codex;
    let has_last_word = is_command || cx.event.host != Host::Claude;
    let engine = Engine::new(repo.clone(), Caller::Human, cx.real_cwd().clone());
    let reply = match command::parse(text) {
        Ok(ChatCommand::Run(order)) if !cx.event.session.is_empty() => {
            let verb = if order.goal.is_some() {
                "start"
            } else {
                "resume"
            };
            let request = Request {
                order,
                by_person,
                host: cx.event.host.name().to_owned(),
                cwd: cx.event.cwd.clone(),
                time: clock::now(),
            };
            request::leave(repo, &cx.event.session, &request).ok()?;
            if has_last_word {
                cx.tell_agent(format!(
                    "gate: I have the user's words. Run `gate loop {verb}`, with no arguments."
                ));
            }
            return None;
        }
        _ if !has_last_word => return None,
        Ok(ChatCommand::Run(_)) => return None,
        Err(mistake) => return Some(Verdict::Deny(format!("gate: {mistake}"))),
        Ok(ChatCommand::Status) => engine.status(),
        Ok(ChatCommand::Stop) => engine.stop(),
    };
    // Claude Code shows the reason for a blocked command, so the answer costs no turn of the model's.
    if is_command {
        return Some(Verdict::Deny(reply.text()));
    }
    cx.tell_agent(format!(
        "gate: that is done. Give the user this, and end your turn:\n{}",
        reply.text()
    ));
    None
}
