//! `gate run --dry-run`: tries all that a run needs, and starts neither a loop nor a worker.

use anyhow::Result;
use serde::Serialize;

use super::plan::Plan;
use super::prompt::{self, Briefing};
use super::setup::{RunOptions, Setup};
use super::worktree;
use crate::checks::rules::Rules;
use crate::checks::{self, Check, CheckResult, Options};
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::loops::checking::{checks_for_new_loop, require_runnable_check};
use crate::loops::state::{Caller, FileOwner, HeldFile, Loop, Owner, Terms};
use crate::loops::{Engine, Reply, error_line, notes};
use crate::sys::clock;

#[derive(Serialize)]
pub struct DryRun {
    pub command: Vec<String>,
    #[serde(skip)]
    pub description: Vec<String>,
    pub resumes: bool,
    pub checks: Vec<CheckResult>,
    pub prompt: String,
}

pub fn dry_run(options: &RunOptions) -> Result<DryRun> {
    let repo = Repo::here()?;
    let engine = Engine::new(repo.clone(), Caller::Human, repo.root.clone());
    let mut last = None;
    let mut users_files = Vec::new();
    if options.worktree {
        worktree::require_commit(&repo)?;
    } else {
        require_ready(&engine).map_err(|error| Reply::of_error(&error).to_error())?;
        last = engine.last_loop()?;
        users_files = engine.uncommitted_files()?;
    }
    let setup = Setup::read(options, &repo, last.as_ref().map(|(state, _)| state))?;
    let (mut state, checks) = match last {
        Some(last) if setup.resumes => last,
        _ => (
            unsaved_loop(&setup, users_files),
            checks_for_new_loop(&repo, Rules::in_force(&repo)?),
        ),
    };

    let report = checks::run(
        &repo,
        &Options {
            checks: &checks,
            ..Options::default()
        },
    )?;
    if state.terms.until.is_none() {
        require_runnable_check(&report).map_err(|refusal| Exit::Refused.because(refusal.why))?;
    }
    state.errors = report.errors().iter().map(error_line).collect();
    let mut description = setup.describe();
    if options.worktree {
        for command in setup.config.run_setup() {
            description.push(format!("Setup, not tried here: {command}"));
        }
    }
    Ok(DryRun {
        prompt: first_prompt(&setup, state, &checks)?,
        description,
        command: setup.agent.command,
        resumes: setup.resumes,
        checks: report.outcomes,
    })
}

fn require_ready(engine: &Engine) -> Result<()> {
    engine.require_unsupervised()?;
    engine.require_no_git_operation()
}

fn first_prompt(setup: &Setup, mut state: Loop, checks: &[Check]) -> Result<String> {
    if let Some(iterations) = setup.loop_options.iterations {
        state.terms.limits.iterations = iterations;
    }
    // A refusal only leaves the prompt without a target.
    if state.resume(true, clock::now()).is_ok() {
        let _ = state.open(true, clock::now());
    }
    let mut plan = Plan::for_goal(&setup.origin, &state.terms.goal)?;
    if let Some(plan) = &mut plan {
        plan.advance(|_| Ok(true))?;
    }
    Ok(prompt::for_worker(&Briefing {
        state: &state,
        checks,
        plan: plan.as_ref(),
        notes: &notes::recent(&setup.origin, prompt::NOTES_BUDGET),
        hints: &[],
        can_run_gate: setup.agent.can_run_gate(),
    }))
}

/// As much of a new loop as the prompt shows.
fn unsaved_loop(setup: &Setup, users_files: Vec<String>) -> Loop {
    let loop_options = setup.loop_options.clone();
    let mut limits = setup.config.loop_limits();
    if let Some(time) = loop_options.time {
        limits.time = time;
    }
    let terms = Terms {
        goal: loop_options.goal.unwrap_or_default(),
        until: loop_options.until,
        limits,
        commit: true,
        allow_test_changes: setup.loop_options.allow_test_changes,
    };
    let mut state = Loop::new(String::new(), terms, Owner::Supervisor, clock::now());
    for file in users_files {
        let held = HeldFile {
            owner: FileOwner::User,
            content: String::new(),
            staged: String::new(),
            snapshot: None,
        };
        state.held.insert(file, held);
    }
    state.adopted.extend(loop_options.adopt);
    state
}
