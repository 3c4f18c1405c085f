//! Carries out a decision's actions, and words the reply.

use std::time::Duration;

use super::context::Context;
use super::{agents, checkpoints, commit, messages, session, turn};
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
            Action::Journal(record) => messages::journal(cx, record),
            Action::NoteRan => messages::note_ran(cx),
            Action::Notify(notification) => messages::notify(cx, notification),
            Action::TellAgent(line) => self.reply.for_agent.push(line.clone()),
            Action::TellUser(line) => self.reply.for_user.push(line.clone()),
            Action::ShowDenial => activity::denial().set(),
            Action::RequestApproval {
                description,
                is_once_only,
            } => {
                let mut key = cx.approval_key();
                if *is_once_only {
                    key = key.map(|key| key.for_command(None));
                }
                if let Some(key) = key
                    && key.request(description, REQUEST_LIFETIME).is_ok()
                {
                    self.approval = Some(key.id().to_owned());
                }
            }
            Action::Permit(file) => permits::record(file),
            Action::SaveWork { is_announced } => self.saved = save_work(cx, *is_announced),
            Action::Checkpoint(step) => {
                for action in checkpoints::take(cx, step, &self.reply) {
                    self.perform(&action);
                }
            }
            Action::KeepGoing(words) => self.reply.deny(words),
            Action::RunCommitGate => commit::run_gate(cx, &mut self.reply),
            Action::RecordUnhookedCommits => {
                if let Some(held) = cx.held.get() {
                    held.record(self.reply.verdict.is_refusal());
                }
            }
            Action::Turn(action) => turn::perform(cx, action, &mut self.reply),
            Action::NoteOwnCheckRun => turn::note_own_run(cx),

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

/// Saves what is about to be lost. Gives the words for it, if there is anything to say.
fn save_work(cx: &Context<'_>, is_announced: bool) -> Option<String> {
    let measured = cx.losses.borrow();
    let losses: Vec<Loss> = measured.iter().map(|(_, loss)| loss.clone()).collect();
    match undo::save(&losses, &checkpoints::label(cx)) {
        Ok(saved) if saved.unsaved.is_empty() && (!is_announced || saved.ids.is_empty()) => None,
        Ok(saved) => Some(saved.to_string()),
        Err(error) => Some(format!("No snapshot could be saved: {error:#}.")),
    }
}
