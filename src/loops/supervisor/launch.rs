//! Runs one worker or verifier to its end, and counts what it spent.

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::display::Display;
use super::driver::TOLERATED_SIGNALS;
use super::gauge::{Gauge, reached_daily_cap, reached_limit};
use super::journal;
use super::logs::Logs;
use crate::config::agents::Allowance;
use crate::config::prices::Prices;
use crate::domain::marker;
use crate::domain::text::clipped;
use crate::domain::time::Span;
use crate::git::Repo;
use crate::hosts::caller;
use crate::hosts::worker::{Agent, Ending, Outage, Report, Role};
use crate::loops::state::{Loop, Outcome};
use crate::loops::{LiveRun, LoopSpending, Phase, Spent, Waiting, verifier};
use crate::rules::budget::Cap;
use crate::sys::process::{Ended, Job};
use crate::sys::{child_env, clock, env, paths, program, signals, stragglers, tail};

const MAX_ERROR_CHARS: usize = 300;
const MAX_REFUSED_COMMANDS: usize = 50;

#[derive(Default)]
pub struct WorkerRun {
    pub end: End,
    /// The end of its last message.
    pub message: String,
}

#[derive(Default, PartialEq, Eq)]
pub enum End {
    #[default]
    Finished,
    /// It stopped before it was done, for this reason. The next worker may do better.
    Early(String),
    TimedOut(Span),
    Cancelled,
    /// A usage limit or an overloaded model, which will pass.
    Unavailable(Outage),
    /// The model, the login or the program is at fault, so the next worker would fail too.
    Fatal(String),
}

pub struct Launcher {
    pub agent: Agent,
    pub live: LiveRun,
    pub logs: Logs,
    /// How many workers and verifiers have been started.
    pub workers: u32,
    /// The shell commands that their client did not let them run.
    pub refused_commands: Vec<String>,
    repo: Repo,
    limits: Allowance,
    prices: Prices,
    display: Display,
}

impl Launcher {
    pub fn new(
        repo: &Repo,
        agent: Agent,
        limits: Allowance,
        prices: Prices,
        live: LiveRun,
        display: &Display,
    ) -> Self {
        Self {
            agent,
            logs: Logs::new(repo, &live.loop_id),
            live,
            workers: 0,
            refused_commands: Vec::new(),
            repo: repo.clone(),
            limits,
            prices,
            display: display.clone(),
        }
    }

    /// Names the latest worker.
    pub fn worker_id(&self) -> String {
        format!("{}-{}", self.live.id, self.workers)
    }

    /// Why no further worker may start.
    pub fn reason_to_stop(&self, state: &Loop) -> Option<(Outcome, String)> {
        if state.stop_requested || signals::count() > 0 {
            return Some((Outcome::Stopped, "a person stopped it".into()));
        }
        if state.is_out_of_time(clock::now()) {
            let why = format!("its time limit of {} is reached", state.terms.limits.time);
            return Some((Outcome::TimeLimit, why));
        }
        if let Some(why) = reached_limit(&self.limits, self.live.spent) {
            return Some((Outcome::TokenLimit, why));
        }
        let why = reached_daily_cap(self.limits.daily_cost?, &self.prices)?;
        Some((Outcome::TokenLimit, why))
    }

    /// `subject` is the target or the spec that it works on.
    pub fn run(
        &mut self,
        role: Role,
        state: &Loop,
        subject: Option<&str>,
        prompt: &str,
    ) -> Result<WorkerRun> {
        let log = self.logs.next_file(role)?;
        let error_log = log.with_extension("err");
        let invocation = self
            .agent
            .invocation(role, prompt, &log.with_extension("log"));
        let timeout = self.timeout(state);
        self.workers += 1;
        self.live.log = Some(paths::lossy(&log));
        self.set_phase(match role {
            Role::Worker => Phase::Working,
            Role::Verifier => Phase::Reviewing,
        })?;

        self.display.heading(state, &self.agent.name, role, subject);
        let earlier_tokens = self.live.spent.tokens;
        let spinner = self.display.spinner(earlier_tokens);
        let stream = RefCell::new(self.agent.stream());
        let mut gauge = Gauge::new(&self.prices, self.limits, self.agent.model.clone());
        let mut is_over_limit = || gauge.is_over(stream.borrow().report(), self.live.spent);
        let mut on_line = |line: &str| {
            let mut stream = stream.borrow_mut();
            stream.read_line(line);
            spinner.set_tokens(earlier_tokens.saturating_add(stream.report().tokens()));
        };
        let job = Job {
            input: invocation.stdin,
            error_log: Some(error_log.clone()),
            timeout: Some(timeout),
            tolerated_signals: TOLERATED_SIGNALS,
            must_end: Some(&mut is_over_limit),
            on_line: Some(&mut on_line),
            ..Job::new(self.command(&invocation.words, role, state), log)
        };
        let ended = job.run();
        drop(spinner);
        stragglers::end(marker::RUN, &self.live.id);
        self.logs.hide_from_git()?;
        let report = stream.into_inner().finish();
        let spent = gauge.spent(&report);
        self.record(role, &report, spent)?;

        let end = match (ended?, report.ending) {
            (Ended::Cancelled, _) => End::Cancelled,
            (Ended::NotFound, _) => End::Fatal(format!("`{}` cannot be run", invocation.words[0])),
            (_, Some(Ending::Error(why))) => End::Fatal(clipped(&why, MAX_ERROR_CHARS)),
            (Ended::TimedOut, _) => End::TimedOut(Span(timeout)),
            (_, Some(Ending::Unavailable(outage))) => End::Unavailable(outage),
            (_, Some(Ending::CutShort(why))) => End::Early(why),
            (Ended::Exited(0), _) => End::Finished,
            (Ended::Exited(code), _) => self.failed_exit(code, &error_log, &report.message),
        };
        // Otherwise the phase stays, so that recovery after a kill rolls the half-made change back.
        if matches!(end, End::Finished | End::Early(_)) {
            self.set_phase(Phase::Checking)?;
        }
        Ok(WorkerRun {
            end,
            message: report.message,
        })
    }

    pub fn start_waiting(&mut self, waiting: Waiting) -> Result<()> {
        self.live.phase = Phase::Waiting;
        self.live.since = clock::now();
        self.live.waiting = Some(waiting);
        self.live.save(&self.repo)
    }

    fn set_phase(&mut self, phase: Phase) -> Result<()> {
        self.live.phase = phase;
        self.live.since = clock::now();
        self.live.waiting = None;
        self.live.save(&self.repo)
    }

    /// It is rounded up, so that the run is out of time when such a worker is killed.
    fn timeout(&self, state: &Loop) -> Duration {
        let used = state.time_used(clock::now());
        let seconds_left = state.terms.limits.time.0.saturating_sub(used).as_secs() + 1;
        self.limits.timeout.0.min(Duration::from_secs(seconds_left))
    }

    fn command(&self, words: &[String], role: Role, state: &Loop) -> Command {
        let mut command = program::command(&words[0]);
        command.args(&words[1..]).current_dir(&self.repo.root);
        // The worker is a session of its own, even if an agent started the run.
        for name in caller::markers().chain(caller::session_variables()) {
            command.env_remove(name);
        }
        command
            .env("PWD", &self.repo.root)
            .env(marker::GATE_AGENT, "1")
            .env(marker::WORKER, "1")
            .env(marker::RUN, &self.live.id)
            .env("RALPH_ITERATION", state.iterations_used().to_string())
            .env("MAX_ITERATIONS", state.terms.limits.iterations.to_string())
            .envs(self.agent.env(role));
        if role == Role::Verifier {
            command.env(verifier::VARIABLE, "1");
        }
        if let Some(path) = path_with_gate() {
            command.env("PATH", path);
        }
        command
    }

    /// A preset's client fails only for a reason that would recur, unless a signal ended it.
    fn failed_exit(&self, code: i32, error_log: &Path, message: &str) -> End {
        let mut why = format!("it exited with code {code}");
        if let Some(line) = last_error_line(error_log, message) {
            why += &format!(": {line}");
        }
        let could_not_start = matches!(code, 126 | 127);
        if could_not_start || (self.agent.is_preset() && code < 128) {
            End::Fatal(why)
        } else {
            End::Early(why)
        }
    }

    fn record(&mut self, role: Role, report: &Report, spent: Spent) -> Result<()> {
        self.live.spent.add(spent);
        let agent_type = format!("{}:{}", role.name(), self.agent.name);
        let worker = journal::Worker {
            id: self.worker_id(),
            loop_id: &self.live.loop_id,
            agent_type: &agent_type,
            model: self.agent.model.as_deref(),
        };
        journal::record(&self.repo, &worker, report);
        if self.workers == 1 {
            self.warn_of_unmeasured_limits();
        }
        if role == Role::Worker {
            for command in &report.refused_commands {
                let has_room = self.refused_commands.len() < MAX_REFUSED_COMMANDS;
                if has_room && !self.refused_commands.contains(command) {
                    self.refused_commands.push(command.clone());
                }
            }
        }
        LoopSpending::add(&self.repo, &self.live.loop_id, &self.agent.name, spent)
    }

    fn warn_of_unmeasured_limits(&self) {
        let warn = |what| {
            let agent = &self.agent.name;
            let warning = format!("{agent} reported no {what}, so that limit may never apply");
            self.display.detail(warning);
        };
        if self.limits.tokens != Cap::Unlimited && self.live.spent.tokens == 0 {
            warn("tokens");
        }
        if self.limits.cost.is_some() && self.live.spent.cost.is_none() {
            warn("cost");
        }
    }
}

/// The last line with words in it: of standard error, or else of standard output.
fn last_error_line(error_log: &Path, output: &str) -> Option<String> {
    let with_words = |line: &str| {
        if line.contains(char::is_alphabetic) {
            Some(clipped(line, MAX_ERROR_CHARS))
        } else {
            None
        }
    };
    let logged = tail::find_last(error_log, &[""], |line| {
        with_words(&String::from_utf8_lossy(line))
    });
    logged.or_else(|| output.lines().rev().find_map(with_words))
}

/// `PATH` with this program's folder added, unless a worker's shell finds gate already.
fn path_with_gate() -> Option<OsString> {
    if !program::on_path("gate").is_empty() {
        return None;
    }
    let mut folders: Vec<_> = std::env::split_paths(&child_env::get("PATH")?).collect();
    folders.push(env::this_program().ok()?.parent()?.to_owned());
    std::env::join_paths(folders).ok()
}
