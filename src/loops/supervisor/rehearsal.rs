//! `gate run --dry-run`: tries all that a run needs, and starts neither a loop nor a worker.

use anyhow::Result;
use serde::Serialize;

use super::agenda::Agenda;
use super::prompt::{Briefing, NOTES_BUDGET};
use super::setup::{Assignment, Setup};
use super::worktree::Worktree;
use crate::checks::rules::Rules;
use crate::checks::{self, CheckResult, Options, Status};
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::loops::state::{Caller, FileOwner, HeldFile, Limits, Loop, Owner, Terms};
use crate::loops::{Engine, Reply, error_line, notes};
use crate::sys::clock;

#[derive(Serialize)]
pub struct Rehearsal {
    pub command: Vec<String>,
    #[serde(skip)]
    pub description: Vec<String>,
    pub resumes: bool,
    pub checks: Vec<CheckResult>,
    pub prompt: String,
}

pub fn rehearse(assignment: &Assignment) -> Result<Rehearsal> {
    let repo = Repo::here()?;
    let engine = Engine::new(repo.clone(), Caller::Human, repo.root.clone());
    let last = if assignment.worktree {
        Worktree::require_commit(&repo).map(|()| None)?
    } else {
        let ready = engine
            .require_unsupervised()
            .and_then(|()| engine.require_no_git_operation());
        ready.map_err(|error| super::failure(&Reply::of_error(&error)))?;
        engine.last_loop()?
    };
    let setup = Setup::read(assignment, &repo, last.as_ref().map(|(state, _)| state))?;
    let (mut state, checks) = match last.filter(|_| setup.resumes) {
        Some(open) => open,
        None => {
            let rules = Rules::in_force(&repo)?;
            let checks = if rules.checks.is_empty() {
                checks::detect(&repo.root)
            } else {
                rules.checks
            };
            (
                draft(
                    &setup,
                    if assignment.worktree {
                        Vec::new()
                    } else {
                        engine.uncommitted_files()?
                    },
                ),
                checks,
            )
        }
    };
    let report = checks::run(
        &repo,
        &Options {
            checks: &checks,
            ..Options::default()
        },
    )?;
    let mut blocking = report.outcomes.iter().filter(|outcome| outcome.blocking);
    if state.terms.until.is_none() && blocking.all(|outcome| outcome.status == Status::Missing) {
        let missing: String = report
            .errors()
            .iter()
            .map(|error| format!(" ({error})"))
            .collect();
        let why = format!(
            "nothing could verify the work{missing}; give `--until CMD`, or add checks to .gate/config.toml"
        );
        return Err(Exit::Refused.because(why));
    }
    state.errors = report.errors().iter().map(error_line).collect();
    state.terms.limits.iterations = setup
        .order
        .iterations
        .unwrap_or(state.terms.limits.iterations);
    // On this copy, a refusal only leaves the prompt without a target.
    let _ = state
        .resume(true, clock::now())
        .and_then(|()| state.open(true, clock::now()));
    let mut agenda = Agenda::for_goal(&repo, &state.terms.goal)?;
    agenda
        .as_mut()
        .map(|agenda| agenda.advance_by(|_| Ok(true)))
        .transpose()?;
    let (notes, can_drive) = (
        notes::recent(&repo, NOTES_BUDGET),
        setup.agent.can_drive_the_loop(),
    );
    let briefing = Briefing {
        state: &state,
        checks: &checks,
        agenda: agenda.as_ref(),
        notes: &notes,
        hints: &[],
        can_drive,
    };
    let (description, prompt) = (setup.describe(), briefing.for_worker());
    Ok(Rehearsal {
        command: setup.agent.command,
        description,
        resumes: setup.resumes,
        checks: report.outcomes,
        prompt,
    })
}

fn draft(setup: &Setup, users_files: Vec<String>) -> Loop {
    let (order, configured) = (setup.order.clone(), setup.config.loop_limits());
    let limits = Limits {
        time: order.time.unwrap_or(configured.time),
        ..configured
    };
    let terms = Terms {
        goal: order.goal.unwrap_or_default(),
        until: order.until,
        limits,
        commit: true,
    };
    let mut state = Loop::new(String::new(), terms, Owner::Supervisor, clock::now());
    let held = HeldFile {
        owner: FileOwner::User,
        content: String::new(),
        staged: String::new(),
        snapshot: None,
    };
    state.held = users_files
        .into_iter()
        .map(|name| (name, held.clone()))
        .collect();
    state.adopted.extend(order.adopt);
    state
}
