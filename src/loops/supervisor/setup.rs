//! Turns the command line and the config into a run that can start, or says why it cannot.

use std::path::Path;

use anyhow::{Result, bail};

use super::plan::{self, Plan};
use crate::checks::rules::Rules;
use crate::config::Owner;
use crate::config::agents::{Allowance, Dollars};
use crate::config::{Config, PROJECT_FILE};
use crate::domain::exit::Exit;
use crate::domain::marker;
use crate::domain::text::shell_word;
use crate::domain::time::Span;
use crate::git::{self, Repo};
use crate::hosts::caller;
use crate::hosts::worker::{self, Agent};
use crate::loops::state::command::LoopOptions;
use crate::loops::state::{Loop, Outcome, Status};
use crate::rules::budget::Cap;
use crate::sys::{env, program};

/// The arguments of `gate run`.
pub struct RunOptions {
    pub agent: String,
    pub model: Option<String>,
    pub loop_options: LoopOptions,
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
    pub limits: Allowance,
    pub loop_options: LoopOptions,
    /// Whether the run continues the last loop.
    pub resumes: bool,
}

impl Setup {
    /// `last` is the open or last loop of the worktree that the run will work in.
    pub fn read(options: &RunOptions, repo: &Repo, last: Option<&Loop>) -> Result<Self> {
        let config = Rules::in_force(repo)?.config;
        let mut agent = Agent::find(&config, &options.agent, options.model.as_deref())?;
        let limits = limits(options, &config)?;
        require_plain_commands(config.run_allow())?;
        if let Some(marker) = caller::agent_marker()
            && let Some(action) = person_only_action(&options.loop_options, limits, &config, last)
        {
            return Err(Exit::Refused.because(format!(
                "only a person can {action}, and {marker} says that this is an agent's shell"
            )));
        }

        let mut loop_options = options.loop_options.clone();
        let has_plan = loop_options.goal.is_none() && Plan::read(repo)?.is_some();
        let resumes = should_resume(&loop_options, has_plan, last)?;
        if !resumes && loop_options.goal.is_none() {
            loop_options.goal = Some(default_goal(&loop_options, has_plan)?);
        }
        for words in [&mut agent.command, &mut agent.verifier] {
            words[0] = find_program(&words[0], repo)?;
        }
        if !git::config::has_identity(repo)? {
            bail!("git cannot commit here; set user.name and user.email with `git config`");
        }
        Ok(Self {
            origin: repo.clone(),
            config,
            agent,
            limits,
            loop_options,
            resumes,
        })
    }

    /// The command that will run, the file that defines it, and its limits.
    pub fn describe(&self) -> Vec<String> {
        let source = match self.agent.owner {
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
        let mut limits = format!("Workers get {} each", self.limits.timeout);
        if self.limits.tokens != Cap::Unlimited {
            limits += &format!(", {} tokens in all", self.limits.tokens);
        }
        if let Some(cost) = self.limits.cost {
            limits += &format!(", ${} in all", cost.amount());
        }

        let mut lines = vec![format!("Worker ({source}): {}", words.join(" ")), limits];
        let allowed = self.config.run_allow();
        if !allowed.is_empty() {
            if self.agent.takes_allowed_commands() {
                lines.push(format!("Workers may also run: {}", allowed.join(", ")));
            } else {
                let name = &self.agent.name;
                lines.push(format!(
                    "Note: [run] allow has no effect: {name} takes no list of commands"
                ));
            }
        }
        // A new loop reports these when it starts.
        if self.resumes {
            for problem in &self.config.problems {
                lines.push(format!("Note: {problem}"));
            }
        }
        lines
    }
}

fn limits(options: &RunOptions, config: &Config) -> Result<Allowance> {
    let mut limits = config.allowance();
    if let Some(timeout) = options.timeout {
        limits.timeout = timeout;
    }
    if let Some(tokens) = options.tokens {
        limits.tokens = Cap::AtMost(tokens);
    }
    if let Some(cost) = options.cost {
        limits.cost = Some(cost);
    }
    if limits.timeout.0.is_zero() {
        return Err(Exit::Refused.because("a worker's time limit must be above zero"));
    }
    Ok(limits)
}

fn require_plain_commands(commands: &[String]) -> Result<()> {
    for command in commands {
        if !worker::is_plain_command(command) {
            return Err(Exit::Refused.because(format!(
                "[run] allow cannot hold `{command}`; give the first words of a command, such as \
                 \"npm install\", with no wildcard, quote or shell operator"
            )));
        }
    }
    Ok(())
}

/// Giving an unfinished loop's goal resumes it, so that a killed command can simply be run again.
fn should_resume(loop_options: &LoopOptions, has_plan: bool, last: Option<&Loop>) -> Result<bool> {
    let Some(last) = last else {
        return Ok(false);
    };
    let is_same_goal =
        loop_options.goal.is_none() || loop_options.goal.as_ref() == Some(&last.terms.goal);
    let is_same_until = loop_options.until.is_none() || loop_options.until == last.terms.until;
    let is_same = is_same_goal && is_same_until;
    if last.is_open() && !is_same {
        return Err(Exit::Refused.because(
            "a loop with another goal or --until is open here; leave those out to resume it, or \
             end it with `gate loop stop`",
        ));
    }
    if !is_same || last.status == Status::Ended(Outcome::GoalReached) {
        return Ok(false);
    }
    let is_only_choice = loop_options.goal.is_none() && !has_plan;
    Ok(last.is_open() || has_work_left(last) || is_only_choice)
}

fn has_work_left(state: &Loop) -> bool {
    let awaits_approval = state
        .targets
        .iter()
        .any(|target| target.state.pending_change().is_some());
    let awaits_verdict = state.status == Status::Ended(Outcome::Unverified);
    awaits_approval || awaits_verdict || state.queued().next().is_some()
}

fn default_goal(loop_options: &LoopOptions, has_plan: bool) -> Result<String> {
    if has_plan {
        return Ok(plan::GOAL.to_owned());
    }
    match &loop_options.until {
        Some(until) => Ok(format!("Make this command pass: {until}")),
        None => Err(Exit::Refused.because(
            "there is no loop to resume and no plan; give --goal, or write docs/plan.md, \
             docs/specs/ or docs/PROMPT.md",
        )),
    }
}

/// What this run would do that an agent may not. The engine treats a supervisor as a person, so an
/// agent that starts one is checked here.
fn person_only_action(
    loop_options: &LoopOptions,
    limits: Allowance,
    config: &Config,
    last: Option<&Loop>,
) -> Option<&'static str> {
    if env::flag(marker::RUN) {
        return Some("start a run from inside one");
    }
    if raises_a_limit(loop_options, limits, config) {
        return Some("raise a limit");
    }
    if loop_options.allow_test_changes {
        return Some("allow changes to the tests");
    }
    if !loop_options.adopt.is_empty() {
        return Some("hand their changes over");
    }
    let last = last?;
    if let Status::Ended(outcome) = last.status
        && outcome.is_forced()
    {
        return Some("go on after a loop was stopped or hit a limit");
    }
    if last.is_open() && !last.owner.is(&caller::session().unwrap_or_default()) {
        return Some("take over a loop that is not theirs");
    }
    None
}

fn raises_a_limit(loop_options: &LoopOptions, limits: Allowance, config: &Config) -> bool {
    let loop_limits = config.loop_limits();
    let configured = config.allowance();
    loop_options.iterations > Some(loop_limits.iterations)
        || loop_options.time > Some(loop_limits.time)
        || limits.timeout > configured.timeout
        || limits.tokens > configured.tokens
        || (configured.cost.is_some() && limits.cost > configured.cost)
}

/// A relative path starts at the repository's top, also for a run in a new worktree.
fn find_program(name: &str, repo: &Repo) -> Result<String> {
    if Path::new(name).components().count() == 1 {
        if !program::on_path(name).is_empty() {
            return Ok(name.to_owned());
        }
    } else {
        let path = repo.root.join(env::expand_home(name.into()));
        if program::is_runnable(&path) {
            return Ok(path.to_string_lossy().into_owned());
        }
    }
    Err(Exit::HostLacksCapability.because(format!(
        "the worker `{name}` was not found; install it, or put it on PATH"
    )))
}
