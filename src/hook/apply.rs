//! Carries out a decision's actions, and words the reply.

use std::time::Duration;

use super::context::Context;
use super::{agents, commit, messages, session};
use crate::domain::discard::Discard;
use crate::domain::event::Kind;
use crate::domain::tool_call::ToolCall;
use crate::domain::verdict::{Reply, Verdict};
use crate::loops;
use crate::rules::decision::{Action, Decision};
use crate::rules::refusal;
use crate::store::activity::{self, Busy};
use crate::store::permits;
use crate::undo::{self, Loss};

/// How long a refused call waits for `gate approve`.
const REQUEST_LIFETIME: Duration = Duration::from_secs(12 * 3600);

struct Apply<'a, 'event> {
    cx: &'a Context<'event>,
    reply: Reply,
    /// The id under which the call waits for `gate approve`.
    approval: Option<String>,
    /// What was saved, to be said with the question.
    saved: Option<String>,
}

pub fn apply(cx: &Context<'_>, decision: &Decision) -> Reply {
    let mut apply = Apply {
        cx,
        reply: Reply::default(),
        approval: None,
        saved: None,
    };
    apply.reply.verdict = decision.verdict.clone();
    for action in &decision.actions {
        apply.perform(action);
    }
    let mut reply = apply.reply;
    if !decision.findings.is_empty() {
        let approval = apply.approval.as_deref();
        reply.reason = refusal::render(cx.event, &decision.verdict, &decision.findings, approval);
    }
    if let Some(saved) = apply.saved {
        if reply.verdict == Verdict::Ask {
            reply.reason = format!("{}\n{saved}", reply.reason);
        } else if messages::is_first_hook_to(cx, "save") {
            reply.for_user.push(format!("gate: {saved}"));
        }
    }
    reply
}

impl Apply<'_, '_> {
    fn perform(&mut self, action: &Action) {
        let cx = self.cx;
        match action {
            Action::OncePerCall { key, actions } => {
                if messages::is_first_hook_to(cx, key) {
                    for action in actions {
                        self.perform(action);
                    }
                }
            }
            Action::OncePerSession { key, actions } => {
                if cx.session().mark(key).is_first() {
                    for action in actions {
                        self.perform(action);
                    }
                }
            }
            Action::Journal(record) => messages::entry(cx, record).record(),
            Action::Notify(notification) => messages::notify(cx, notification),
            Action::TellAgent(line) => self.reply.for_agent.push(line.clone()),
            Action::TellUser(line) => self.reply.for_user.push(line.clone()),
            Action::ShowDenial => activity::denial().set(),
            Action::RequestApproval(description) => {
                if let Some(key) = cx.approval_key()
                    && key.request(description, REQUEST_LIFETIME).is_ok()
                {
                    self.approval = Some(key.id().to_owned());
                }
            }
            Action::Permit(file) => permits::record(file),
            Action::SaveWork { announced, silent } => self.saved = save_work(cx, announced, silent),
            Action::KeepGoing(words) => self.reply.deny(words),
            Action::RunCommitGate => commit::run_gate(cx, &mut self.reply),

            Action::StartSession => session::start(cx),
            Action::NoteAgentStart => agents::start(cx),
            Action::NoteAgentStop => agents::stop(cx),
            Action::CloseAgents => agents::close_all(cx),
            Action::StartWorkflow(call) => Busy::Workflow.mark(&cx.event.session, call).set(),
            Action::EndWorkflow(call) => Busy::Workflow.mark(&cx.event.session, call).clear(),

            Action::TellLoop => {
                if let Err(error) = loops::hooks::handle(cx.event, cx.policy, &mut self.reply) {
                    cx.warn_about_loop(&error);
                }
            }
            Action::PauseLoop => {
                if let Err(error) = loops::hooks::pause(cx.event, cx.policy) {
                    cx.warn_about_loop(&error);
                }
            }
            Action::NoteLoopAuthor => {
                if let Some(running) = cx.session_loop()
                    && let Err(error) = running.note_author()
                {
                    cx.warn_about_loop(&error);
                }
            }
        }
    }
}

/// Saves what is about to be lost. Gives the words for it, if any of it is to be announced.
fn save_work(cx: &Context<'_>, announced: &[Discard], silent: &[Discard]) -> Option<String> {
    let mut losses: Vec<Loss> = Vec::new();
    for (discard, loss) in cx.losses.take() {
        if announced.contains(&discard) {
            losses.push(loss);
        }
    }
    for discard in silent {
        if let Ok(Some(loss)) = undo::at_risk(discard) {
            losses.push(loss);
        }
    }
    if losses.is_empty() {
        return None;
    }
    let label = match &cx.event.kind {
        Kind::Tool(ToolCall::Shell(command)) => command,
        Kind::Tool(ToolCall::Mcp(call)) => &call.tool,
        _ => "",
    };
    let words = match undo::save(&losses, label) {
        Ok(saved) => saved.to_string(),
        Err(error) => format!("No snapshot could be saved: {error:#}."),
    };
    if announced.is_empty() || words.is_empty() {
        return None;
    }
    Some(words)
}
