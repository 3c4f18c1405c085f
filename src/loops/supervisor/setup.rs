//! Turns the command line and the configuration into a run that can start, or says why it cannot.

use std::path::Path;

use anyhow::Result;

use super::agenda::{self, Agenda};
use crate::checks::rules::Rules;
use crate::config::Owner;
use crate::config::agents::{Allowance, Dollars};
use crate::config::{Config, PROJECT_FILE};
use crate::domain::exit::Exit;
use crate::domain::marker;
use crate::domain::text::shell_word;
use crate::domain::time::Span;
use crate::git::Repo;
use crate::hosts::caller;
use crate::hosts::worker::Agent;
use crate::loops::state::command::LoopOptions;
use crate::loops::state::{Loop, Outcome, Status};
use crate::rules::budget::Cap;
use crate::sys::{env, program};

/// What `gate run` was asked for.
pub struct Assignment {
    pub agent: String,
    pub model: Option<String>,
    pub order: LoopOptions,
    pub timeout: Option<Span>,
    pub tokens: Option<u64>,
    pub cost: Option<Dollars>,
    pub worktree: bool,
    pub json: bool,
}

pub(super) struct Setup {
    /// Where the command was given. A new worktree lacks a plan that is not committed yet.
    pub origin: Repo,
    pub config: Config,
    pub agent: Agent,
    pub allowance: Allowance,
    pub order: LoopOptions,
    /// Whether it continues the last loop.
    pub resumes: bool,
}

impl Setup {
    /// `last` is the open or last loop of the worktree that the run is to work in.
    pub fn read(assignment: &Assignment, repo: &Repo, last: Option<&Loop>) -> Result<Self> {
        let config = Rules::in_force(repo)?.config;
        let mut agent = Agent::find(&config, &assignment.agent, assignment.model.as_deref())?;
        let configured = config.allowance();
        let allowance = Allowance {
            timeout: assignment.timeout.unwrap_or(configured.timeout),
            tokens: assignment.tokens.map_or(configured.tokens, Cap::AtMost),
            cost: assignment.cost.or(configured.cost),
        };
        if allowance.timeout.0.is_zero() {
            return Err(Exit::Refused.because("a worker's time limit must be above zero"));
        }
        if let Some(marker) = caller::agent_marker() {
            restrain_agent(marker, &assignment.order, allowance, &config, last)?;
        }
        let (order, resumes) = choose_loop(assignment.order.clone(), repo, last)?;
        for words in [&mut agent.command, &mut agent.verifier] {
            words[0] = locate(&words[0], repo)?;
        }
        if !repo.git(["var", "GIT_COMMITTER_IDENT"]).succeeds()? {
            anyhow::bail!("git cannot commit here; set user.name and user.email with `git config`");
        }
        Ok(Self {
            origin: repo.clone(),
            config,
            agent,
            allowance,
            order,
            resumes,
        })
    }

    /// What will run, on whose word, and within what.
    pub fn describe(&self) -> Vec<String> {
        let from = match self.agent.owner {
            None => "preset",
            Some(Owner::User) => "your configuration",
            Some(Owner::Project) => PROJECT_FILE,
        };
        let words: Vec<_> = self
            .agent
            .command
            .iter()
            .map(|word| shell_word(word))
            .collect();
        let Allowance {
            timeout,
            tokens,
            cost,
        } = self.allowance;
        let tokens = if tokens == Cap::Unlimited {
            String::new()
        } else {
            format!(", {tokens} tokens in all")
        };
        let cost = cost
            .map(|cost| format!(", ${} in all", cost.amount()))
            .unwrap_or_default();
        let lines = [
            format!("Worker ({from}): {}", words.join(" ")),
            format!("Workers get {timeout} each{tokens}{cost}"),
        ];
        let problems = self.config.problems.iter().filter(|_| self.resumes);
        lines
            .into_iter()
            .chain(problems.map(|problem| format!("Note: {problem}")))
            .collect()
    }
}

/// The same goal as that of an unfinished loop resumes it, so that a killed command can simply be run again.
fn choose_loop(
    mut order: LoopOptions,
    repo: &Repo,
    last: Option<&Loop>,
) -> Result<(LoopOptions, bool)> {
    let has_plan = order.goal.is_none() && Agenda::read(repo)?.is_some();
    let is_meant = |last: &&Loop| {
        let has_work_left = last.queued().next().is_some()
            || last
                .targets
                .iter()
                .any(|target| target.state.pending_change().is_some());
        let is_same = order
            .goal
            .as_ref()
            .is_none_or(|goal| *goal == last.terms.goal)
            && (order.until.is_none() || order.until == last.terms.until);
        let is_only_choice = order.goal.is_none() && !has_plan;
        is_same
            && last.status != Status::Ended(Outcome::GoalReached)
            && (last.is_open() || has_work_left || is_only_choice)
    };
    if last.as_ref().is_some_and(is_meant) {
        return Ok((order, true));
    }
    if last.is_some_and(Loop::is_open) {
        let why = "a loop with another goal or --until is open here; leave those out to resume it, or end it with \
                   `gate loop stop`";
        return Err(Exit::Refused.because(why));
    }
    let by_command = order
        .until
        .as_ref()
        .map(|until| format!("Make this command pass: {until}"));
    order.goal = order
        .goal
        .or(has_plan.then(|| agenda::GOAL.to_owned()))
        .or(by_command);
    let why = "there is no loop to resume and no plan; give --goal, or write docs/plan.md, docs/specs/ or docs/PROMPT.md";
    if order.goal.is_some() {
        Ok((order, false))
    } else {
        Err(Exit::Refused.because(why))
    }
}

/// The engine takes a supervisor's word as a person's, so an agent that starts one is held to the limits here.
fn restrain_agent(
    marker: &str,
    order: &LoopOptions,
    asked: Allowance,
    config: &Config,
    last: Option<&Loop>,
) -> Result<()> {
    let (limits, most) = (config.loop_limits(), config.allowance());
    let is_raised = order.iterations > Some(limits.iterations)
        || order.time > Some(limits.time)
        || asked.timeout > most.timeout
        || asked.tokens > most.tokens
        || most.cost.is_some_and(|most| asked.cost > Some(most));
    let act = if env::flag(marker::WORKER) {
        "start a run from inside one"
    } else if is_raised {
        "raise a limit"
    } else if !order.adopt.is_empty() {
        "hand their changes over"
    } else if last
        .is_some_and(|last| matches!(last.status, Status::Ended(outcome) if outcome.is_forced()))
    {
        "go on after a loop was stopped or hit a limit"
    } else if last.is_some_and(|last| {
        last.is_open() && !last.owner.is(&caller::session().unwrap_or_default())
    }) {
        "take over a loop that is not theirs"
    } else {
        return Ok(());
    };
    Err(Exit::Refused.because(format!(
        "only a person can {act}, and {marker} says that this is an agent's shell"
    )))
}

/// A program that is named by a path is found from the repository's top, also for a run in a new worktree.
fn locate(name: &str, repo: &Repo) -> Result<String> {
    let path = repo.root.join(env::expand_home(name.into()));
    if Path::new(name).components().count() == 1 {
        if !program::on_path(name).is_empty() {
            return Ok(name.to_owned());
        }
    } else if program::is_runnable(&path) {
        return Ok(path.to_string_lossy().into_owned());
    }
    Err(Exit::HostLacksCapability.because(format!(
        "the worker `{name}` was not found; install it, or put it on PATH"
    )))
}
