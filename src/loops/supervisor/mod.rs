//! `gate run`: drives the loop engine from outside, with a fresh worker for each step. It believes checks, not workers.

mod agenda;
mod display;
mod launch;
mod progress;
mod prompt;
mod rehearsal;
mod remotes;
mod rounds;
mod setup;
pub mod watcher;
mod worktree;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use self::agenda::Agenda;
use self::display::Display;
pub use self::rehearsal::rehearse;
pub use self::setup::Assignment;
use self::setup::Setup;
use self::watcher::Watcher;
use self::worktree::Worktree;
use crate::config::agents::Allowance;
use crate::domain::exit::Exit;
use crate::domain::text::digest;
use crate::git;
use crate::git::Repo;
use crate::hosts::worker::Agent;
use crate::loops::state::{Loop, Outcome, Status};
use crate::loops::{Engine, LiveRun, Phase, Reply, ReplyKind};
use crate::sys::desktop::Urgency;
use crate::sys::{clock, paths, signals};

/// How a run ended: the loop's own account, and what the workers cost.
#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub account: Reply,
    pub agent: String,
    pub workers: u32,
    pub tokens: u64,
    pub cost: Option<f64>,
    pub logs: PathBuf,
    pub worktree: Option<Worktree>,
}

struct Run {
    engine: Engine,
    repo: Repo,
    agent: Agent,
    allowance: Allowance,
    agenda: Option<Agenda>,
    live: LiveRun,
    display: Display,
    /// What the next worker should know about the last one.
    hints: Vec<String>,
    workers: u32,
    /// How much of the loop's log has been shown.
    shown: usize,
}

pub fn run(assignment: &Assignment) -> Result<Summary> {
    let (origin, display) = (Repo::here()?, Display::new(assignment.json));
    if !assignment.worktree {
        let engine =
            Engine::supervise(origin.clone()).map_err(|error| failure(&Reply::of_error(&error)))?;
        let shown = engine.last_loop()?.map_or(0, |(last, _)| last.log.len());
        // First, since a dead run's worker may have edited the configuration.
        let dead = engine.recover(true)?;
        if dead.is_some() {
            display.line("The last run here was cut short; gate has cleared up after it.");
        }
        let setup = Setup::read(
            assignment,
            &origin,
            engine.last_loop()?.map(|(last, _)| last).as_ref(),
        )?;
        display.line("Edits that you make here during the run count as the worker's; --worktree keeps the two apart.");
        let mut run = Run::new(engine, origin, &setup, display);
        run.shown = if setup.resumes { shown } else { 0 };
        if let Some(dead) = dead.filter(|_| setup.resumes) {
            (run.live.tokens, run.live.cost) = (dead.tokens, dead.cost);
        }
        return run.carry_out(&setup);
    }
    let setup = Setup::read(assignment, &origin, None)?;
    let (worktree, repo) = Worktree::make(&origin)?;
    display.line(format_args!(
        "Working in {}, on the new branch {}.",
        worktree.path.display(),
        worktree.branch
    ));
    let ended = Run::new(
        Engine::supervise(repo.clone())?,
        repo.clone(),
        &setup,
        display,
    )
    .carry_out(&setup);
    if ended.is_err() && crate::loops::summary(&repo).is_none() {
        worktree.remove(&origin);
    }
    Ok(Summary {
        worktree: Some(worktree),
        ..ended?
    })
}

impl Run {
    fn new(mut engine: Engine, repo: Repo, setup: &Setup, display: Display) -> Self {
        engine.check_options.progress = display.is_live();
        engine.check_options.tolerated_signals = launch::TOLERATED_SIGNALS;
        let live = LiveRun {
            id: new_id(),
            loop_id: String::new(),
            pid: std::process::id(),
            agent: setup.agent.name.clone(),
            branch: engine.branch(),
            started: clock::now(),
            phase: Phase::Checking,
            since: clock::now(),
            timeout: setup.allowance.timeout,
            log: None,
            tokens: 0,
            cost: None,
        };
        let (agent, allowance) = (setup.agent.clone(), setup.allowance);
        Self {
            engine,
            repo,
            agent,
            allowance,
            agenda: None,
            live,
            display,
            hints: Vec::new(),
            workers: 0,
            shown: 0,
        }
    }

    /// After an error the run's record stays, so the next run recovers as it would from a kill.
    fn carry_out(mut self, setup: &Setup) -> Result<Summary> {
        // As under `nohup`, which the handler would otherwise undo.
        if !self.display.is_live() {
            signals::survive_hangup();
        }
        signals::catch();
        git::detach();
        self.display.animate();
        let _watcher = Watcher::start(&self.repo, &self.live.id)?;
        self.open(setup)?;
        if let Err(error) = self
            .go_round(setup.resumes)
            .and_then(|()| self.engine.abandon())
        {
            setup.config.notify(
                Urgency::Critical,
                "gate run: needs recovery",
                &format!("{error:#}"),
            );
            return Err(Exit::NeedsRecovery
                .because(format!("{error:#}; put that right, and `gate run` resumes")));
        }
        let state = self.state()?;
        self.engine
            .release_claims(state.verified().next().is_some())?;
        LiveRun::remove(&self.repo);
        let mut account = self.engine.status();
        account.exit = exit(&state);
        let (
            logs,
            LiveRun {
                agent,
                tokens,
                cost,
                ..
            },
        ) = (paths::lossy(&self.logs()), self.live);
        Ok(Summary {
            account,
            agent,
            workers: self.workers,
            tokens,
            cost,
            logs,
            worktree: None,
        })
    }

    fn open(&mut self, setup: &Setup) -> Result<()> {
        self.engine.note_ignored(setup.resumes)?;
        let order = setup.order.clone();
        let reply = if setup.resumes {
            self.engine.resume(order, None)
        } else {
            self.engine.start(order, None)
        };
        if reply.exit != Exit::Fine {
            return Err(failure(&reply));
        }
        self.display.text(&reply.text());
        let (state, checks) = self.engine.last_loop()?.ok_or_else(|| failure(&reply))?;
        self.live.loop_id = state.id;
        self.live.save(&self.repo)?;
        self.agenda = Agenda::for_goal(&setup.origin, &state.terms.goal)?;
        setup
            .describe()
            .iter()
            .for_each(|line| self.display.line(line));
        self.agent.permit(
            checks
                .iter()
                .map(|check| check.run.to_string())
                .chain(state.terms.until),
        );
        self.give_hooks()?;
        self.prune_logs();
        Ok(())
    }

    /// The loop as it stands, once whatever has happened in it has been shown.
    fn state(&mut self) -> Result<Loop> {
        let state = self.engine.state()?;
        state
            .log
            .iter()
            .skip(self.shown)
            .for_each(|record| self.display.record(record));
        self.shown = state.log.len();
        Ok(state)
    }
}

fn exit(state: &Loop) -> Exit {
    let mut parked = state
        .targets
        .iter()
        .filter_map(|target| target.state.parking());
    match state.status {
        Status::Ended(Outcome::GoalReached) => Exit::Fine,
        Status::Ended(Outcome::Blocked)
            if parked.any(|it| it.exit() == Exit::HostLacksCapability) =>
        {
            Exit::HostLacksCapability
        }
        _ => Exit::Failed,
    }
}

fn failure(reply: &Reply) -> anyhow::Error {
    reply
        .exit
        .because(if let ReplyKind::Error { error } = &reply.kind {
            error.clone()
        } else {
            reply.text()
        })
}

fn new_id() -> String {
    digest([clock::now().to_string(), std::process::id().to_string()])[..16].to_owned()
}
