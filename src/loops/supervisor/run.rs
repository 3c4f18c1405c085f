//! A run from start to end: where it works, which loop it drives, and what it leaves behind.

use anyhow::Result;

use super::attempt::Attempts;
use super::display::Display;
use super::driver::{Driver, TOLERATED_SIGNALS};
use super::launch::Launcher;
use super::plan::Plan;
use super::setup::{RunOptions, Setup};
use super::summary::Summary;
use super::watcher::Watcher;
use super::worktree::Worktree;
use super::{hooks, iterations};
use crate::domain::exit::Exit;
use crate::domain::text::digest;
use crate::git::{self, Repo, refs, remotes};
use crate::loops::{Engine, LiveRun, Phase, Spent};
use crate::sys::desktop::Urgency;
use crate::sys::{child_env, clock, signals};

pub fn run(options: &RunOptions) -> Result<Summary> {
    let origin = Repo::here()?;
    let display = Display::new(options.json);
    if options.worktree {
        run_in_new_worktree(options, &origin, &display)
    } else {
        run_in_place(options, &origin, &display)
    }
}

fn run_in_place(options: &RunOptions, repo: &Repo, display: &Display) -> Result<Summary> {
    let engine = Engine::supervise(repo.clone())?;
    let old_records = match engine.last_loop()? {
        Some((last, _)) => last.log.len(),
        None => 0,
    };
    // Before reading the config, which a dead run's worker may have edited.
    let dead_run = engine.recover(true)?;
    if dead_run.is_some() {
        display.line("The last run here was cut short; gate has cleaned up after it.");
    }
    let last = engine.last_loop()?.map(|(last, _)| last);
    let setup = Setup::read(options, repo, last.as_ref())?;
    display.line(
        "Edits that you make here during the run count as the worker's; \
         --worktree keeps the two apart.",
    );
    forbid_pushes(repo)?;

    let mut driver = Driver::new(engine, display.clone());
    let mut live = new_live_run(new_id(), repo, &setup)?;
    if setup.resumes {
        driver.skip_records(old_records);
        if let Some(dead_run) = dead_run {
            live.spent = dead_run.spent;
        }
    }
    let mut summary = supervise(driver, repo, &setup, live)?;
    summary.worktree = Worktree::of_earlier_run(repo)?;
    Ok(summary)
}

fn run_in_new_worktree(options: &RunOptions, origin: &Repo, display: &Display) -> Result<Summary> {
    let setup = Setup::read(options, origin, None)?;
    let id = new_id();
    forbid_pushes(origin)?;
    let (worktree, repo) = Worktree::create(origin, &id)?;
    display.line(format_args!(
        "Working in {}, on the new branch {}.",
        worktree.path.display(),
        worktree.branch
    ));

    let prepare_and_supervise = || {
        worktree.prepare(&setup, display)?;
        let driver = Driver::new(Engine::supervise(repo.clone())?, display.clone());
        supervise(driver, &repo, &setup, new_live_run(id, &repo, &setup)?)
    };
    match prepare_and_supervise() {
        Ok(mut summary) => {
            summary.worktree = Some(worktree);
            Ok(summary)
        }
        Err(error) => {
            if crate::loops::summary(&repo).is_none() {
                worktree.remove(origin);
            }
            Err(error)
        }
    }
}

/// After an error the run's record stays, so that the next run recovers as it would from a kill.
fn supervise(mut driver: Driver, repo: &Repo, setup: &Setup, mut live: LiveRun) -> Result<Summary> {
    take_over_signals(&mut driver);
    let _watcher = Watcher::start(repo, &live.id)?;
    open_loop(&driver, setup)?;

    let state = driver.engine.state()?;
    live.loop_id.clone_from(&state.id);
    live.save(repo)?;
    let plan = Plan::for_goal(&setup.origin, &state.terms.goal)?;
    for line in setup.describe() {
        driver.display.line(line);
    }
    let mut agent = setup.agent.clone();
    let mut allowed = setup.config.run_allow().to_vec();
    for check in driver.checks()? {
        allowed.push(check.run.to_string());
    }
    allowed.extend(state.terms.until);
    agent.allow_commands(&allowed);
    hooks::provide(&mut agent, repo, &driver.display)?;

    let prices = setup.config.user.prices.clone();
    let mut launcher = Launcher::new(repo, agent, setup.limits, prices, live, &driver.display);
    launcher.logs.prune();
    let attempts = Attempts::new(repo, &mut driver, &mut launcher, plan)?;
    if let Err(error) = iterations::run(attempts, setup.resumes) {
        let why = format!("{error:#}");
        setup
            .config
            .notify(Urgency::Critical, "gate run: needs recovery", &why);
        return Err(Exit::NeedsRecovery.because(format!("{why}; fix that, and `gate run` resumes")));
    }

    let state = driver.state()?;
    let has_commits = state.verified().next().is_some();
    driver.engine.release_claims(has_commits)?;
    LiveRun::remove(repo);
    Ok(Summary::new(driver.engine.status(), &state, launcher))
}

/// A push cannot be rolled back, so no worker, check, setup command or git hook may make one.
fn forbid_pushes(repo: &Repo) -> Result<()> {
    child_env::set_git_settings(remotes::forbid_pushes(repo, "gate run never pushes")?);
    Ok(())
}

fn take_over_signals(driver: &mut Driver) {
    // Catching signals would otherwise undo `nohup`.
    if !driver.display.is_terminal() {
        signals::survive_hangup();
    }
    signals::catch();
    git::detach();
    driver.engine.check_options.progress = driver.display.is_terminal();
    driver.engine.check_options.tolerated_signals = TOLERATED_SIGNALS;
    driver.display.animate();
}

fn open_loop(driver: &Driver, setup: &Setup) -> Result<()> {
    driver.engine.note_ignored(setup.resumes)?;
    let loop_options = setup.loop_options.clone();
    let reply = if setup.resumes {
        driver.engine.resume(loop_options, None)
    } else {
        driver.engine.start(loop_options, None)
    };
    if reply.exit != Exit::Fine {
        return Err(reply.to_error());
    }
    driver.display.text(&reply.text());
    Ok(())
}

fn new_live_run(id: String, repo: &Repo, setup: &Setup) -> Result<LiveRun> {
    let now = clock::now();
    Ok(LiveRun {
        id,
        loop_id: String::new(),
        pid: std::process::id(),
        agent: setup.agent.name.clone(),
        branch: refs::current_branch(repo)?,
        started: now,
        phase: Phase::Checking,
        since: now,
        timeout: setup.limits.timeout,
        log: None,
        spent: Spent::default(),
        waiting: None,
    })
}

fn new_id() -> String {
    let mut id = digest([clock::now().to_string(), std::process::id().to_string()]);
    id.truncate(16);
    id
}
