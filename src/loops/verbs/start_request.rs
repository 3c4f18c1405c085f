//! The options for `start` or `resume`, and which of them a person chose. Only a person can raise a
//! limit, hand over their changes, or allow changes to the tests.

use std::path::Path;

use anyhow::Result;

use crate::git::Repo;
use crate::loops::engine::{Engine, claim_for_session};
use crate::loops::request::{self, Request};
use crate::loops::state::command::LoopOptions;
use crate::loops::state::{Caller, Limits, Loop, Owner, Refusal, Step};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Start,
    Resume,
}

pub struct StartRequest {
    pub options: LoopOptions,
    /// The part of the options that a person is known to have chosen.
    persons_options: Option<LoopOptions>,
    /// The session that is to own the loop.
    pub session: Option<String>,
    /// What was typed after `/loopgoal`, if the command follows from that.
    pub typed: Option<Request>,
}

impl StartRequest {
    pub fn new(
        engine: &Engine,
        purpose: Purpose,
        given: LoopOptions,
        session: Option<&str>,
    ) -> Result<Self, Refusal> {
        let session = owning_session(&engine.caller, session)?;
        let typed = find_typed(&engine.repo, purpose, session.as_deref());
        let options = match &typed {
            Some(typed) => merge(typed.order.clone(), given),
            None => given,
        };
        let persons_options = match &typed {
            _ if engine.caller.is_person() => Some(options.clone()),
            Some(typed) if typed.by_person => Some(typed.order.clone()),
            _ => None,
        };
        Ok(Self {
            options,
            persons_options,
            session,
            typed,
        })
    }

    pub fn is_by_person(&self) -> bool {
        self.persons_options.is_some()
    }

    /// The most that may be asked for: what a person chose, and otherwise `defaults`.
    pub fn max_limits(&self, defaults: Limits) -> Limits {
        match &self.persons_options {
            Some(options) => limits_in(options, defaults),
            None => defaults,
        }
    }

    /// The limits that were asked for. An agent may only lower one.
    pub fn limits(&self, defaults: Limits) -> Result<Limits, Refusal> {
        let limits = limits_in(&self.options, defaults);
        let max = self.max_limits(defaults);
        let why = if limits.iterations == 0 || limits.time.0.is_zero() {
            "a loop is always bounded, so its limits must be above zero".to_owned()
        } else if limits.iterations > max.iterations {
            let max = max.iterations;
            format!("only a person can raise --iterations above {max}")
        } else if limits.time > max.time {
            format!("only a person can raise --time above {}", max.time)
        } else {
            return Ok(limits);
        };
        Err(Refusal::new(why, Step::Retry))
    }

    /// Whether `--allow-test-changes` was given, which only a person can do.
    pub fn allows_test_changes(&self) -> Result<bool, Refusal> {
        let is_allowed = match &self.persons_options {
            Some(options) => options.allow_test_changes,
            None => false,
        };
        if self.options.allow_test_changes && !is_allowed {
            let why = "only a person can allow changes to the tests, with \
                       `gate loop start --allow-test-changes GOAL` or `gate loop resume \
                       --allow-test-changes` in a terminal";
            return Err(Refusal::new(why, Step::TellUser));
        }
        Ok(is_allowed)
    }

    /// The paths of `--adopt`, from the repository's top.
    pub fn adopted_paths(&self, engine: &Engine) -> Result<Vec<String>> {
        let given = &self.options.adopt;
        let is_allowed = match &self.persons_options {
            Some(options) => options.adopt == *given,
            None => given.is_empty(),
        };
        if !is_allowed {
            let why = "only a person can hand their changes over, with \
                       `gate loop resume --adopt PATH` in a terminal";
            return Err(Refusal::new(why, Step::TellUser).into());
        }
        let base = match &self.typed {
            Some(typed) => &typed.cwd,
            None => Path::new(""),
        };
        let mut paths = Vec::new();
        for path in given {
            paths.push(engine.locate(&base.join(path).to_string_lossy())?);
        }
        Ok(paths)
    }

    pub fn assign_owner(&self, state: &mut Loop) {
        claim_for_session(state, self.session.as_deref());
        if let Some(typed) = &self.typed {
            state.host = Some(typed.host.clone());
        }
    }

    /// What a person typed counts for one command.
    pub fn mark_used(&self, repo: &Repo) {
        if let Some(session) = &self.session {
            request::withdraw(repo, session);
        }
    }
}

/// Who owns a loop until a session claims it.
pub fn initial_owner(caller: &Caller) -> Owner {
    match caller {
        Caller::Supervisor => Owner::Supervisor,
        _ => Owner::Nobody,
    }
}

fn owning_session(caller: &Caller, given: Option<&str>) -> Result<Option<String>, Refusal> {
    if *caller == Caller::Worker {
        let why = "the supervisor starts and resumes this loop";
        return Err(Refusal::new(why, Step::LeaveAlone));
    }
    if let Some(own) = caller.session()
        && let Some(given) = given
        && own != given
    {
        let why = "--session is not this session";
        return Err(Refusal::new(why, Step::LeaveAlone));
    }
    match given.or(caller.session()) {
        Some("") | None => Ok(None),
        Some(session) => Ok(Some(session.to_owned())),
    }
}

fn find_typed(repo: &Repo, purpose: Purpose, session: Option<&str>) -> Option<Request> {
    let typed = request::find(repo, session?)?;
    let typed_purpose = match typed.order.goal {
        Some(_) => Purpose::Start,
        None => Purpose::Resume,
    };
    if typed_purpose != purpose {
        return None;
    }
    Some(typed)
}

/// What was typed in the chat wins over what the agent passed on.
fn merge(typed: LoopOptions, given: LoopOptions) -> LoopOptions {
    let adopt = if typed.adopt.is_empty() {
        given.adopt
    } else {
        typed.adopt
    };
    LoopOptions {
        goal: typed.goal.or(given.goal),
        until: typed.until.or(given.until),
        iterations: typed.iterations.or(given.iterations),
        time: typed.time.or(given.time),
        no_commit: typed.no_commit || given.no_commit,
        allow_test_changes: typed.allow_test_changes || given.allow_test_changes,
        adopt,
    }
}

fn limits_in(options: &LoopOptions, defaults: Limits) -> Limits {
    Limits {
        iterations: options.iterations.unwrap_or(defaults.iterations),
        time: options.time.unwrap_or(defaults.time),
        retries: defaults.retries,
    }
}
