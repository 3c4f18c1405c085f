//! `start` and `resume`: who may, on what terms, and with which checks.

use std::path::Path;

use anyhow::Result;

use super::reply::{Reply, ReplyKind};
use super::request::{self, Request};
use super::store::{self, Saved};
use super::worktree::{self, Uncommitted};
use super::{Engine, require_text};
use crate::checks::rules::Rules;
use crate::checks::{self, Status as CheckStatus};
use crate::domain::exit::Exit;
use crate::domain::text::digest;
use crate::loops::state::command::LoopOptions;
use crate::loops::state::{
    Caller, FileOwner, Limits, Loop, Outcome, Owner, Refusal, Status, Step, Terms,
};
use crate::sys::clock;

const MAX_GOAL: usize = 64 << 10;

/// An order, with what is known about who gave it.
struct Mandate {
    order: LoopOptions,
    /// What a person chose in it, and so may be above the configured limits.
    by_person: Option<LoopOptions>,
    session: Option<String>,
    typed: Option<Request>,
}

impl Engine {
    /// Fixes the terms and the checks, and runs the checks once. `session` is to own the loop; an agent's own does.
    pub fn start(&self, order: LoopOptions, session: Option<&str>) -> Reply {
        self.answer(|| {
            let _turn = self.take_turn()?;
            let mandate = self.mandate(order, session, true)?;
            self.reconcile()?;
            let mut saved = self.draft(&mandate)?;
            let missing = self.take_baseline(&mut saved)?;
            let state = &saved.state;
            if store::load(&self.repo)?.is_some_and(|last| last.state.is_open()) {
                self.apply(|last, now| {
                    last.end(Outcome::Stopped, "a person gave it a new goal", now)
                })?;
            }
            store::replace(&self.repo, &saved)?;
            self.spend(&mandate);
            let users_files = state
                .held
                .keys()
                .filter(|name| state.is_users(name))
                .cloned()
                .collect();
            let problems = crate::config::Config::load(&self.repo.root).problems;
            let reply = Reply::new(ReplyKind::Started {
                checks: saved.fixed_checks(),
                users_files,
                errors: state.errors.clone(),
            });
            let missing = missing
                .iter()
                .map(|name| format!("{name} cannot run here, and `finish` needs it to pass"));
            Ok(reply
                .warn(missing)
                .warn(problems.iter().map(ToString::to_string)))
        })
    }

    /// Reconciles the state with git and sets the loop running. Of `order`, only the limits and `adopt` count.
    pub fn resume(&self, order: LoopOptions, session: Option<&str>) -> Reply {
        self.answer(|| {
            self.load()?;
            let mandate = self.mandate(order, session, false)?;
            if mandate.by_person.is_some() && self.caller != Caller::Supervisor {
                self.recover(true)?;
            }
            let _turn = self.take_turn()?;
            let state = self.load()?.state;
            let is_asked_for = mandate.typed.is_some() && state.status != Status::Running;
            if mandate.by_person.is_none() && !is_asked_for {
                state.admit(&self.caller)?;
            }
            self.require_unsupervised()?;
            state
                .clone()
                .resume(mandate.by_person.is_some(), clock::now())?;
            let (limits, adopted) = (
                limits(&mandate, state.terms.limits)?,
                self.adopted(&mandate)?,
            );
            self.reconcile()?;
            self.survey(&self.load()?.state, true)?;
            self.update(|state, now| {
                let was_running = state.status == Status::Running;
                state.terms.limits = limits;
                state.shared_limits = if mandate.by_person.is_some() {
                    Some(limits)
                } else {
                    state.shared_limits
                };
                state.resume(mandate.by_person.is_some(), now)?;
                state.adopted.extend(adopted);
                state.park_users_targets(now);
                if self.caller == Caller::Supervisor || state.owner == Owner::Supervisor {
                    state.owner = self.first_owner();
                }
                state.claimable =
                    self.caller != Caller::Supervisor && (state.claimable || !was_running);
                self.assign(state, &mandate);
                Ok(())
            })?;
            self.spend(&mandate);
            let state = self.load()?.state;
            Ok(Reply::new(ReplyKind::Resumed(self.context(&state))))
        })
    }

    /// What was typed in the chat wins over the agent's retelling of it.
    fn mandate(
        &self,
        given: LoopOptions,
        session: Option<&str>,
        has_goal: bool,
    ) -> Result<Mandate> {
        let refuse = |why: &str| Err(Refusal::new(why, Step::LeaveAlone).into());
        match (&self.caller, session) {
            (Caller::Worker, _) => return refuse("the supervisor starts and resumes this loop"),
            (Caller::Agent(Some(own)), Some(other)) if own != other => {
                return refuse("--session is not this session");
            }
            _ => {}
        }
        let session = session
            .or(self.session())
            .filter(|id| !id.is_empty())
            .map(str::to_owned);
        let typed = session
            .as_deref()
            .and_then(|session| request::find(&self.repo, session));
        let typed = typed.filter(|typed| typed.order.goal.is_some() == has_goal);
        let said = typed
            .as_ref()
            .map(|typed| typed.order.clone())
            .unwrap_or_default();
        let order = LoopOptions {
            goal: said.goal.clone().or(given.goal),
            until: said.until.clone().or(given.until),
            iterations: said.iterations.or(given.iterations),
            time: said.time.or(given.time),
            no_commit: said.no_commit || given.no_commit,
            adopt: if said.adopt.is_empty() {
                given.adopt
            } else {
                said.adopt.clone()
            },
        };
        let by_person = match self.caller {
            Caller::Human | Caller::Supervisor => Some(order.clone()),
            _ => typed
                .as_ref()
                .is_some_and(|typed| typed.by_person)
                .then_some(said),
        };
        Ok(Mandate {
            order,
            by_person,
            session,
            typed,
        })
    }

    fn spend(&self, mandate: &Mandate) {
        mandate
            .session
            .iter()
            .for_each(|session| request::withdraw(&self.repo, session));
    }

    fn first_owner(&self) -> Owner {
        if self.caller == Caller::Supervisor {
            Owner::Supervisor
        } else {
            Owner::Nobody
        }
    }

    fn assign(&self, state: &mut Loop, mandate: &Mandate) {
        self.claim(state, mandate.session.as_deref());
        state.host = mandate
            .typed
            .as_ref()
            .map(|typed| typed.host.clone())
            .or(state.host.take());
    }

    fn adopted(&self, mandate: &Mandate) -> Result<Vec<String>> {
        let paths = &mandate.order.adopt;
        if !paths.is_empty()
            && mandate
                .by_person
                .as_ref()
                .is_none_or(|said| said.adopt != *paths)
        {
            let why = "only a person can hand their changes over, with `gate loop resume --adopt PATH` in a terminal";
            return Err(Refusal::new(why, Step::TellUser).into());
        }
        let from = mandate
            .typed
            .as_ref()
            .map_or(Path::new(""), |typed| &typed.cwd);
        paths
            .iter()
            .map(|path| self.locate(&from.join(path).to_string_lossy()))
            .collect()
    }

    fn draft(&self, mandate: &Mandate) -> Result<Saved> {
        let LoopOptions {
            goal,
            until,
            no_commit,
            ..
        } = mandate.order.clone();
        let goal = goal.ok_or_else(|| Refusal::new("a loop needs a goal", Step::Start))?;
        require_text("the goal", &goal, MAX_GOAL)?;
        until
            .as_deref()
            .map(|until| require_text("--until", until, MAX_GOAL))
            .transpose()?;
        self.require_unsupervised()?;
        self.require_no_git_operation()?;
        let rules = Rules::in_force(&self.repo)?;
        let most = self.succeed(mandate, rules.config.loop_limits())?;
        let limits = limits(mandate, most)?;
        let (now, terms) = (
            clock::now(),
            Terms {
                goal,
                until,
                limits,
                commit: !no_commit,
            },
        );
        let id = digest([now.to_string(), std::process::id().to_string()])[..8].to_owned();
        let mut state = Loop::new(id, terms, self.first_owner(), now);
        self.assign(&mut state, mandate);
        state.shared_limits = Some(within(&mandate.by_person.clone().unwrap_or_default(), most));
        state.until_set_by_agent = mandate
            .typed
            .as_ref()
            .is_some_and(|typed| typed.order.until.is_none());
        state.adopted.extend(self.adopted(mandate)?);
        let mut checks = if rules.checks.is_empty() {
            checks::detect(&self.repo.root)
        } else {
            rules.checks
        };
        if !checks.iter().any(|check| check.blocking) {
            checks.extend(super::store::acceptance_check(&state));
        }
        Ok(Saved { state, checks })
    }

    /// Decides whether a new loop may follow the last one, and gives the most that an agent may ask for.
    fn succeed(&self, mandate: &Mandate, configured: Limits) -> Result<Limits> {
        let Some(Saved { state: last, .. }) = store::load(&self.repo)? else {
            return Ok(configured);
        };
        let is_own = mandate
            .session
            .as_deref()
            .is_some_and(|session| last.owner.is(session));
        let gives_way = !last.is_open()
            || (mandate.typed.is_some() && (is_own || last.status == Status::Paused));
        let follows_success =
            mandate.typed.is_some() && last.status == Status::Ended(Outcome::GoalReached);
        if mandate.by_person.is_none() && !follows_success {
            last.admit(&self.caller)
                .or_else(|refusal| if last.is_open() { Err(refusal) } else { Ok(()) })?;
            return Ok(last.limits_for_next_loop(
                mandate.session.as_deref(),
                configured,
                clock::now(),
            )?);
        }
        let (why, next) = if mandate.typed.is_some() {
            (
                "another session's loop is open here; `/loopgoal` moves it here, and `/loopgoal stop` ends it",
                Step::TellUser,
            )
        } else {
            (
                "a loop is open here already; `gate loop resume` continues it, and `gate loop stop` ends it",
                Step::Retry,
            )
        };
        gives_way
            .then_some(configured)
            .ok_or_else(|| Refusal::new(why, next).into())
    }

    /// Records the user's changes before any check can touch them, and which checks fail already. Gives those whose
    /// program is missing.
    fn take_baseline(&self, Saved { state, checks }: &mut Saved) -> Result<Vec<String>> {
        Uncommitted::read(&self.repo)?
            .survey(&self.repo, state)
            .enter(state);
        state.head = worktree::head(&self.repo)?;
        let report = self.run_checks(checks, None, false)?;
        let mut blocking = report.outcomes.iter().filter(|outcome| outcome.blocking);
        if state.terms.until.is_none()
            && blocking.all(|outcome| outcome.status == CheckStatus::Missing)
        {
            let missing: String = report
                .errors()
                .iter()
                .map(|error| format!(" ({error})"))
                .collect();
            let why = format!(
                "nothing could verify the work: there is no check that can run{missing}; give `--until CMD`, \
                 or add checks to .gate/config.toml"
            );
            return Err(Refusal::new(why, Step::Retry).into());
        }
        state.failing = report
            .outcomes
            .iter()
            .filter(|outcome| outcome.blocks())
            .map(|o| o.name.clone())
            .collect();
        state.failed_at_start = state.failing.clone();
        state.errors = report.errors().iter().map(super::error_line).collect();
        if report.disturbed {
            let uncommitted = Uncommitted::read(&self.repo)?;
            let made: Vec<String> = uncommitted
                .names()
                .filter(|name| !state.held.contains_key(*name))
                .cloned()
                .collect();
            uncommitted
                .hold(&self.repo, &made, FileOwner::Nobody)
                .enter(state);
        }
        let missing = report
            .outcomes
            .iter()
            .filter(|outcome| outcome.blocks() && outcome.status == CheckStatus::Missing);
        Ok(missing.map(|outcome| outcome.name.clone()).collect())
    }

    pub fn require_no_git_operation(&self) -> Result<()> {
        let Some(operation) = worktree::unfinished_operation(&self.repo) else {
            return Ok(());
        };
        let why = format!("a {operation} is under way, and has to be finished or aborted first");
        Err(Refusal::new(why, Step::TellUser)
            .with(Exit::NeedsRecovery)
            .into())
    }
}

/// The limits that an order gives, with `most` for those that it leaves open.
fn within(order: &LoopOptions, most: Limits) -> Limits {
    Limits {
        iterations: order.iterations.unwrap_or(most.iterations),
        time: order.time.unwrap_or(most.time),
        ..most
    }
}

/// An agent may lower a limit, and only a person raise one.
fn limits(mandate: &Mandate, most: Limits) -> Result<Limits> {
    let (limits, said) = (
        within(&mandate.order, most),
        within(&mandate.by_person.clone().unwrap_or_default(), most),
    );
    let why = if limits.iterations == 0 || limits.time.0.is_zero() {
        "a loop is always bounded, so its limits must be above zero".to_owned()
    } else if limits.iterations > said.iterations {
        format!(
            "only a person can raise --iterations above {}",
            most.iterations
        )
    } else if limits.time > said.time {
        format!("only a person can raise --time above {}", most.time)
    } else {
        return Ok(limits);
    };
    Err(Refusal::new(why, Step::Retry).into())
}
