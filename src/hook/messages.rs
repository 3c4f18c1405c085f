//! What the journal, the desktop, the person and the agent are told, and how often.

use super::context::Context;
use crate::domain::event::Kind;
use crate::domain::grant::Call;
use crate::domain::journal::{self, Outcome, Record};
use crate::domain::masking::masked;
use crate::domain::text::clipped;
use crate::domain::verdict::Reply;
use crate::rules::decision::Notification;
use crate::rules::policy::Policy;
use crate::store::journal::Entry;
use crate::store::notices;
use crate::sys::desktop::Urgency;

/// True for only one of the hooks that see this call, so that `what` is recorded and announced once.
pub fn is_first_hook_to(cx: &Context<'_>, what: &str) -> bool {
    let Some(call) = cx.known_call() else {
        return true;
    };
    let mark = cx.session().mark(&format!("{what} {}", call.key));
    mark.is_first_within(Call::MOMENT)
}

/// A command is recorded only if a rule objected to it, and with its secrets masked.
pub fn journal(cx: &Context<'_>, record: &Record) {
    let mut entry = entry(cx, record);
    if record.kind == journal::Kind::Command
        && let Some(command) = cx.event.shell_command()
    {
        entry.command = Some(clipped(&masked(command.trim()), 500));
        if matches!(record.outcome, Outcome::Asked | Outcome::Denied) {
            cx.session().stopped(command).set();
        }
    }
    entry.record();
}

pub fn note_ran(cx: &Context<'_>) {
    let Some(command) = cx.event.shell_command() else {
        return;
    };
    cx.session().stopped(command).clear();
    if let Some(key) = cx.approval_key() {
        key.withdraw();
    }
    journal(
        cx,
        &Record::new(journal::Kind::Command, Outcome::Finished, "ran"),
    );
}

pub fn entry(cx: &Context<'_>, record: &Record) -> Entry {
    let mut project = cx.policy.root();
    if let Some(repo) = cx.policy.repo()
        && let Some(main) = repo.main_root()
    {
        project = main;
    }
    let mut entry = Entry::new(record.kind, record.outcome, &record.subject);
    entry.rule = record.rule.map(|rule| rule.id.to_owned());
    entry.model = record.model.clone();
    entry.workflow = record.workflow.clone();
    entry.grant = record.grant.clone();
    entry.project = Some(project.to_string_lossy().into_owned());
    if !cx.event.host.is_empty() {
        entry.host = Some(cx.event.host.to_owned());
    }
    if !cx.event.session.is_empty() {
        entry.session = Some(cx.event.session.clone());
    }
    entry
}

pub fn notify(cx: &Context<'_>, notification: &Notification) {
    let config = cx.policy.config();
    if !config.can_notify() {
        return;
    }
    if let Some(key) = &notification.throttle
        && !config.throttle().is_zero()
        && !cx.session().mark(key).is_first_within(config.throttle())
    {
        return;
    }
    let urgency = if notification.is_urgent {
        Urgency::Critical
    } else {
        Urgency::Normal
    };
    config.notify(urgency, &notification.title, &notification.body);
}

/// Adds what is not working to the reply, once in a session, and holds back what the host would not show now.
pub fn deliver(cx: &Context<'_>, reply: &mut Reply) {
    let session = cx.session();
    for warning in cx.warnings.take() {
        if !reply.for_user.contains(&warning) && session.mark(&warning).is_first() {
            reply.for_user.push(warning);
        }
    }
    for problem in cx.policy.problems() {
        let line = format!("gate: {problem}");
        if reaches_agent(cx) && session.mark(&format!("agent: {line}")).is_first() {
            reply.for_agent.push(line.clone());
        }
        if session.mark(&line).is_first() {
            reply.for_user.push(line);
        }
    }
    if !reaches_user(cx) {
        if !reply.for_user.is_empty() {
            notices::hold(&cx.event.session, std::mem::take(&mut reply.for_user));
        }
    } else if let Kind::Prompt { .. } | Kind::Stop { .. } = cx.event.kind {
        reply.for_user.splice(..0, notices::take(&cx.event.session));
    }
}

fn reaches_agent(cx: &Context<'_>) -> bool {
    matches!(
        cx.event.kind,
        Kind::Tool(_) | Kind::ToolDone(_) | Kind::SessionStart { .. } | Kind::Prompt { .. }
    )
}

/// A host drops a hook's message at some events, and some drop it inside agents. It then waits for a prompt or a stop.
fn reaches_user(cx: &Context<'_>) -> bool {
    match cx.event.kind {
        Kind::Spawn(_)
        | Kind::Request(_)
        | Kind::HostQuestion(_)
        | Kind::SettingsChanged(_)
        | Kind::AgentStart
        | Kind::SessionEnd => false,
        _ => cx.event.agent.is_none() || cx.event.can.shows_messages_in_agents,
    }
}
