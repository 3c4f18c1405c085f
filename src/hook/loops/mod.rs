//! A loop's hooks: they bind the owning session and its agents, and nobody else.

mod chat;
mod scope;

use std::path::PathBuf;

pub use self::chat::typed;
pub use self::scope::{judge_edits, judge_effects};
use super::Context;
use crate::checks::feed::news;
use crate::domain::event::{Agent, Host, Kind};
use crate::domain::marker;
use crate::domain::text::clipped;
use crate::domain::time::Time;
use crate::domain::verdict::Verdict;
use crate::git::Repo;
use crate::loops::state::{AtStop, Loop, Owner, Status, VERIFIER};
use crate::loops::{self, request, store};
use crate::sys::{clock, env, paths};

/// The loop that this event's session owns, or works for under a supervisor.
struct Owned {
    repo: Repo,
    state: Loop,
}

impl Owned {
    /// A session that has left its repository with `cd` is still bound by the loop there.
    fn find(cx: &Context<'_>) -> Option<Self> {
        let is_elsewhere =
            |dir: &PathBuf| cx.repo().is_none_or(|repo| !dir.starts_with(&repo.root));
        let started_in = || {
            Repo::around(&paths::real(
                &env::path("CLAUDE_PROJECT_DIR").filter(is_elsewhere)?,
            ))
        };
        cx.repo()
            .and_then(|repo| Self::at(cx, repo))
            .or_else(|| Self::at(cx, &started_in()?))
    }

    fn at(cx: &Context<'_>, repo: &Repo) -> Option<Self> {
        let state = store::live(repo)
            .inspect_err(|error| cx.warn(format!("gate cannot hold the loop: {error}")));
        let is_worker = |state: &Loop| state.owner == Owner::Supervisor && env::flag(marker::RUN);
        let state = state
            .ok()?
            .filter(|state| state.owner.is(&cx.event.session) || is_worker(state))?;
        Some(Self {
            repo: repo.clone(),
            state,
        })
    }

    fn running(cx: &Context<'_>) -> Option<Self> {
        Self::find(cx).filter(|owned| owned.state.status == Status::Running)
    }

    /// `None` if nothing could be changed, which lets the session go.
    fn change<T>(&self, cx: &Context<'_>, change: impl FnOnce(&mut Loop, Time) -> T) -> Option<T> {
        if cx.dry_run {
            return None;
        }
        let changed = store::update(&self.repo, |state| {
            let is_same = state.id == self.state.id && state.owner == self.state.owner;
            Ok(is_same.then(|| change(state, clock::now())))
        });
        changed
            .inspect_err(|error| cx.warn(format!("gate cannot hold the loop: {error:#}")))
            .ok()?
    }
}

/// Keeps the owning session going, within the loop's bounds. It runs no check and no git.
pub fn at_stop(cx: &Context<'_>, waiting: bool) -> Option<Verdict> {
    let owned = Owned::find(cx)
        .filter(|owned| cx.event.agent.is_none() && owned.state.owner != Owner::Supervisor)?;
    let _ = loops::collect_approvals(&owned.repo, &owned.state);
    // Claude Code moves a slow command to the background, and wakes the session when it ends.
    let waiting = waiting || (cx.event.host == Host::Claude && loops::is_busy(&owned.repo));
    let (decision, state) = owned.change(cx, |state, now| {
        state.host = Some(cx.event.host.name().to_owned());
        (state.at_stop(waiting, now), state.clone())
    })?;
    match decision {
        AtStop::Release => None,
        AtStop::Report => {
            let (outcome, why) = (state.status.name(), clipped(state.ending()?, 300));
            cx.tell_user(format!(
                "gate: the loop ended as {outcome}, and its goal is not reached: {why}."
            ));
            None
        }
        AtStop::Continue(step) => Some(Verdict::Deny(format!(
            "gate: the loop is not finished (iteration {} of {}). Its goal: {}\n\
             If you cannot go on, run `gate loop block --why \"...\"`.\nNext: {step}",
            state.iterations_used(),
            state.terms.limits.iterations,
            clipped(&state.terms.goal, 300),
        ))),
    }
}

/// Pauses the loop when its session is interrupted or ends, watches the verifier, and passes on the livefeed's news.
pub fn observe(cx: &Context<'_>) {
    let verifier = cx
        .event
        .agent
        .as_ref()
        .filter(|agent| is_verifier(cx, agent));
    match (&cx.event.kind, verifier) {
        (Kind::Interrupt | Kind::SessionEnd, _) => drop(pause(cx)),
        (Kind::AgentStart, Some(agent)) => drop(watch(cx, agent, None)),
        (Kind::AgentStop { last_message, .. }, Some(agent)) => {
            drop(watch(cx, agent, Some(last_message)))
        }
        (Kind::Edited(files), _) => drop(tell_new_errors(cx, files)),
        _ => {}
    }
}

fn tell_new_errors(cx: &Context<'_>, files: &[PathBuf]) -> Option<()> {
    let owned = Owned::running(cx).filter(|_| !cx.dry_run)?;
    let agent = cx.event.agent.as_ref().map_or("", |agent| &agent.id);
    news::after_edit(&owned.repo, &cx.event.session, agent, files).map(|news| cx.tell_agent(news))
}

fn pause(cx: &Context<'_>) -> Option<()> {
    cx.repo()
        .inspect(|repo| request::withdraw(repo, &cx.event.session));
    let owned = Owned::find(cx).filter(|owned| owned.state.owner != Owner::Supervisor)?;
    owned.change(cx, |state, now| {
        state.pause(now);
        state.claimable |= matches!(cx.event.kind, Kind::SessionEnd);
    })
}

fn is_verifier(cx: &Context<'_>, agent: &Agent) -> bool {
    cx.event.host == Host::Claude && agent.agent_type == VERIFIER && !agent.id.is_empty()
}

/// Notes the diff when the verifier starts, and its verdict when it stops with the diff unchanged.
fn watch(cx: &Context<'_>, agent: &Agent, last_message: Option<&str>) -> Option<()> {
    let owned = Owned::running(cx).filter(|owned| owned.state.current.is_some())?;
    let diff = loops::diff_digest(&owned.repo, &owned.state).ok()?;
    let Some(message) = last_message else {
        return owned.change(cx, |state, _| state.saw_verifier_start(&agent.id, &diff));
    };
    let why = owned
        .change(cx, |state, now| {
            state.saw_verifier_stop(&agent.id, &diff, message, now)
        })?
        .err()?;
    cx.tell_user(format!(
        "gate: the verifier's verdict does not count, because {why}."
    ));
    Some(())
}
