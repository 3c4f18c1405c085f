//! A run's main loop: one iteration after another, until the goal holds or a limit is reached.

use anyhow::Result;

use super::attempt::{Attempt, Attempts};
use super::driver::is_killed;
use super::progress::Progress;
use crate::loops::state::{Loop, Outcome};

/// The run has stalled after this many iterations in a row with no progress.
const MAX_IDLE_ITERATIONS: u32 = 3;

/// Returns once the loop has ended, with nothing unverified left in the worktree.
pub fn run(mut attempts: Attempts<'_>, resumes: bool) -> Result<()> {
    if resumes || attempts.driver.state()?.failing.is_empty() {
        finish_if_due(&mut attempts)?;
    }
    let mut progress = Progress::starting_at(&attempts.driver.state()?);
    let mut idle_iterations = 0;
    loop {
        stop_at_limits(&mut attempts, idle_iterations)?;
        if !attempts.driver.is_running()? {
            return attempts.driver.engine.abandon();
        }
        if attempts.open_iteration()? {
            let last_attempt = run_iteration(&mut attempts)?;
            if record_progress(&mut attempts, &mut progress, last_attempt)? {
                idle_iterations = 0;
            } else {
                idle_iterations += 1;
            }
        }
        finish_if_due(&mut attempts)?;
    }
}

/// Starts workers until the iteration is closed. The engine bounds the retries.
fn run_iteration(attempts: &mut Attempts<'_>) -> Result<Attempt> {
    let mut commit_message = None;
    loop {
        let attempt = attempts.run(&mut commit_message)?;
        if attempt != Attempt::Retry {
            return Ok(attempt);
        }
        let state = attempts.driver.state()?;
        if attempts.launcher.reason_to_stop(&state).is_some() {
            attempts.driver.engine.abandon()?;
            return Ok(Attempt::Closed);
        }
    }
}

/// Returns whether the iteration that has just closed made progress.
fn record_progress(
    attempts: &mut Attempts<'_>,
    progress: &mut Progress,
    last_attempt: Attempt,
) -> Result<bool> {
    let state = attempts.driver.state()?;
    let has_committed = state
        .verified()
        .any(|evidence| evidence.iteration == state.iterations);
    if has_committed && let Some(plan) = &mut attempts.plan {
        plan.mark_committed();
    }
    if progress.update(&state, attempts.spec_path()) {
        return Ok(true);
    }
    if has_committed {
        attempts.hint("its change was committed, but the checks fail just as they did before");
    }
    if last_attempt == Attempt::NothingToChange
        && let Some(plan) = &mut attempts.plan
    {
        plan.mark_done();
        // Closing a spec is progress only while another has yet to get a turn.
        return Ok(plan.has_waiting());
    }
    Ok(false)
}

fn stop_at_limits(attempts: &mut Attempts<'_>, idle_iterations: u32) -> Result<()> {
    let state = attempts.driver.state()?;
    if let Some((outcome, why)) = attempts.launcher.reason_to_stop(&state) {
        return attempts.driver.give_up(outcome, &why);
    }
    if idle_iterations < MAX_IDLE_ITERATIONS {
        return Ok(());
    }
    let mut why = format!("{idle_iterations} iterations made no progress");
    if let Some(hint) = attempts.last_hint() {
        why += &format!("; of the last worker: {hint}");
    }
    attempts.driver.give_up(Outcome::Stalled, &why)
}

/// Asks the engine to end the loop, which it does only if every check passes.
fn finish_if_due(attempts: &mut Attempts<'_>) -> Result<()> {
    let state = attempts.driver.state()?;
    if is_finish_due(attempts, &state) && state.require_finishable().is_ok() && !is_killed() {
        attempts.finish()?;
    }
    Ok(())
}

/// Whether passing checks would now show that the goal holds.
fn is_finish_due(attempts: &Attempts<'_>, state: &Loop) -> bool {
    let has_parked = state
        .targets
        .iter()
        .any(|target| target.state.parking().is_some());
    if state.terms.until.is_some() || has_parked {
        return true;
    }
    match &attempts.plan {
        Some(plan) if state.is_out_of_iterations() => plan.is_covered(),
        Some(plan) => plan.is_done(),
        None => !state.targets.is_empty(),
    }
}
