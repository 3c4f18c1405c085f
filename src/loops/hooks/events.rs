//! Hands a host's event to the loop's state machine, and puts what that says into the reply.

use std::path::PathBuf;

use anyhow::Result;

use super::chat;
use super::session_loop::{SessionLoop, verifier};
use crate::checks::feed::news;
use crate::domain::event::{Event, Kind};
use crate::domain::text::clipped;
use crate::domain::tool_call::{Edit, ToolCall};
use crate::domain::verdict::Reply;
use crate::loops::state::{AtStop, Outcome, Status};
use crate::loops::{self, request};
use crate::policy::InForce;

/// After an error the session is let go.
pub fn handle(event: &Event, policy: &InForce, reply: &mut Reply) -> Result<()> {
    match &event.kind {
        Kind::Prompt { .. } | Kind::SlashCommand { .. } => chat::handle(event, policy, reply),
        Kind::Stop { waiting } => at_stop(event, policy, *waiting, reply),
        Kind::Interrupt | Kind::SessionEnd => pause(event, policy),
        Kind::AgentStart | Kind::AgentStop { .. } => watch_verifier(event, policy, reply),
        Kind::ToolDone(result) => match &result.call {
            ToolCall::Edit(edits) => tell_new_errors(event, policy, edits, reply),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

/// Keeps the owning session going, within the loop's bounds. It runs no check and no git.
fn at_stop(event: &Event, policy: &InForce, mut waiting: bool, reply: &mut Reply) -> Result<()> {
    let Some(found) = SessionLoop::find(event, policy)? else {
        return Ok(());
    };
    if event.agent.is_some() || found.state.is_supervised() {
        return Ok(());
    }
    // An approval that cannot be collected now is collected by the loop's next command.
    let _ = loops::collect_approvals(&found.repo, &found.state);
    // Such a host wakes the session when the command ends.
    if event.can.backgrounds_slow_commands && loops::is_busy(&found.repo) {
        waiting = true;
    }
    let updated = found.update(|state, now| {
        state.host = Some(event.host.to_owned());
        (state.at_stop(waiting, now), state.clone())
    })?;
    match updated {
        None | Some((AtStop::Release, _)) => {}
        Some((AtStop::Report, state)) => {
            if let Some(why) = state.ending() {
                let meaning = match state.status {
                    Status::Ended(Outcome::Unverified) => "so review its work",
                    _ => "and its goal is not reached",
                };
                reply.for_user.push(format!(
                    "gate: the loop ended as {}, {meaning}: {}.",
                    state.status.name(),
                    clipped(why, 300)
                ));
            }
        }
        Some((AtStop::Continue(step), state)) => reply.deny(format!(
            "gate: the loop is not finished (iteration {} of {}). Its goal: {}\n\
             If you cannot go on, run `gate loop block --why \"...\"`.\nNext: {step}",
            state.iterations_used(),
            state.terms.limits.iterations,
            clipped(&state.terms.goal, 300),
        )),
    }
    Ok(())
}

pub fn pause(event: &Event, policy: &InForce) -> Result<()> {
    if let Some(repo) = policy.repo() {
        request::withdraw(repo, &event.session);
    }
    if let Some(found) = SessionLoop::find(event, policy)?
        && !found.state.is_supervised()
    {
        found.update(|state, now| {
            state.pause(now);
            if let Kind::SessionEnd = event.kind {
                state.claimable = true;
            }
        })?;
    }
    Ok(())
}

/// Notes the diff when the verifier starts, and its verdict when it stops with the diff unchanged.
fn watch_verifier(event: &Event, policy: &InForce, reply: &mut Reply) -> Result<()> {
    let Some(agent) = verifier(event) else {
        return Ok(());
    };
    let Some(found) = SessionLoop::running(event, policy)? else {
        return Ok(());
    };
    if !found.state.is_reviewable() {
        return Ok(());
    }
    let diff = loops::diff_digest(&found.repo, &found.state)?;
    let Kind::AgentStop { last_message, .. } = &event.kind else {
        found.update(|state, _| state.saw_verifier_start(&agent.id, &diff))?;
        return Ok(());
    };
    let verdict =
        found.update(|state, now| state.saw_verifier_stop(&agent.id, &diff, last_message, now))?;
    if let Some(Err(why)) = verdict {
        reply.for_user.push(format!(
            "gate: the verifier's verdict does not count, because {why}."
        ));
    }
    Ok(())
}

/// Passes on what the livefeed has found since the agent's last edit.
fn tell_new_errors(
    event: &Event,
    policy: &InForce,
    edits: &[Edit],
    reply: &mut Reply,
) -> Result<()> {
    let Some(found) = SessionLoop::running(event, policy)? else {
        return Ok(());
    };
    let files: Vec<PathBuf> = edits.iter().map(|edit| edit.path.clone()).collect();
    let agent = match &event.agent {
        Some(agent) => agent.id.as_str(),
        None => "",
    };
    reply
        .for_agent
        .extend(news::after_edit(&found.repo, &event.session, agent, &files));
    Ok(())
}
