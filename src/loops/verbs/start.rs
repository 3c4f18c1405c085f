//! `start`: who may start a loop, on what terms, and with which checks.

use anyhow::Result;

use super::input::{MAX_GOAL, require_text};
use super::start_request::{Purpose, StartRequest, initial_owner};
use crate::checks::rules::Rules;
use crate::checks::{self, Report};
use crate::config::Config;
use crate::domain::text::digest;
use crate::git::refs;
use crate::loops::baseline;
use crate::loops::checking::{checks_for_new_loop, error_line, require_runnable_check};
use crate::loops::engine::Engine;
use crate::loops::reply::{FixedCheck, Reply, ReplyKind};
use crate::loops::state::command::LoopOptions;
use crate::loops::state::{FileOwner, Limits, Loop, Outcome, Refusal, Status, Step, Terms};
use crate::loops::store::{self, Saved};
use crate::loops::worktree::Uncommitted;
use crate::sys::clock;

impl Engine {
    /// Fixes the terms and the checks, and runs the checks once. `session` is to own the loop; by
    /// default an agent's own session does.
    pub fn start(&self, options: LoopOptions, session: Option<&str>) -> Reply {
        self.answer(|| {
            let _turn = self.take_turn()?;
            let request = StartRequest::new(self, Purpose::Start, options, session)?;
            self.reconcile()?;
            let mut saved = self.new_loop(&request)?;
            let report = self.take_baseline(&mut saved)?;
            if let Some(last) = store::load(&self.repo)?
                && last.state.is_open()
            {
                let why = "a person gave it a new goal";
                self.apply(|last, now| last.end(Outcome::Stopped, why, now))?;
            }
            store::replace(&self.repo, &saved)?;
            request.mark_used(&self.repo);
            Ok(self.started_reply(&saved, &report))
        })
    }

    fn new_loop(&self, request: &StartRequest) -> Result<Saved> {
        let options = &request.options;
        let Some(goal) = &options.goal else {
            return Err(Refusal::new("a loop needs a goal", Step::Start).into());
        };
        require_text("the goal", goal, MAX_GOAL)?;
        if let Some(until) = &options.until {
            require_text("--until", until, MAX_GOAL)?;
        }
        self.require_unsupervised()?;
        self.require_no_git_operation()?;

        let rules = Rules::in_force(&self.repo)?;
        let available = self.limits_after_last_loop(request, rules.config.loop_limits())?;
        let terms = Terms {
            goal: goal.clone(),
            until: options.until.clone(),
            limits: request.limits(available)?,
            commit: !options.no_commit,
            allow_test_changes: request.allows_test_changes()?,
        };
        let now = clock::now();
        let mut id = digest([now.to_string(), std::process::id().to_string()]);
        id.truncate(8);
        let mut state = Loop::new(id, terms, initial_owner(&self.caller), now);
        request.assign_owner(&mut state);
        state.shared_limits = Some(request.max_limits(available));
        if let Some(typed) = &request.typed {
            state.until_set_by_agent = typed.order.until.is_none();
        }
        state.adopted.extend(request.adopted_paths(self)?);

        let mut checks = checks_for_new_loop(&self.repo, rules);
        if !checks.iter().any(|check| check.blocking) {
            checks.extend(store::acceptance_check(&state));
        }
        let mut saved = Saved { state, checks };
        let is_by_person = request.is_by_person() || request.typed.is_some();
        let baseline = baseline::take(&self.repo, &saved.checks_and_acceptance(), is_by_person)?;
        saved.state.baseline = Some(baseline);
        Ok(saved)
    }

    /// Refuses a new loop that may not follow the last one. Otherwise returns the most that an
    /// agent may ask for.
    fn limits_after_last_loop(&self, request: &StartRequest, configured: Limits) -> Result<Limits> {
        let Some(Saved { state: last, .. }) = store::load(&self.repo)? else {
            return Ok(configured);
        };
        let session = request.session.as_deref();
        let is_typed = request.typed.is_some();
        if is_typed && last.status == Status::Ended(Outcome::GoalReached) {
            return Ok(configured);
        }
        if !request.is_by_person() {
            if last.is_open() {
                last.admit(&self.caller)?;
            }
            return Ok(last.limits_for_next_loop(session, configured, clock::now())?);
        }
        if !last.is_open() {
            return Ok(configured);
        }
        if !is_typed {
            let why = "a loop is open here already; `gate loop resume` continues it, and \
                       `gate loop stop` ends it";
            return Err(Refusal::new(why, Step::Retry).into());
        }
        if last.status == Status::Paused || last.owner.session() == session {
            return Ok(configured);
        }
        let why = "another session's loop is open here; `/loopgoal` moves it here, and \
                   `/loopgoal stop` ends it";
        Err(Refusal::new(why, Step::TellUser).into())
    }

    /// Records the user's changes before any check can touch them, and then which checks fail
    /// already.
    fn take_baseline(&self, saved: &mut Saved) -> Result<Report> {
        let Saved { state, checks } = saved;
        let before = Uncommitted::read(&self.repo)?;
        before
            .record_users_changes(&self.repo, state)?
            .apply_to(state);
        state.head = refs::head(&self.repo)?;

        let report = self.run_checks(checks, None, false)?;
        if state.terms.until.is_none() {
            require_runnable_check(&report)?;
        }
        for result in &report.outcomes {
            if result.blocks() {
                state.failing.insert(result.name.clone());
            }
        }
        state.failed_at_start = state.failing.clone();
        state.errors = report.errors().iter().map(error_line).collect();

        if report.disturbed {
            let after = Uncommitted::read(&self.repo)?;
            let mut generated: Vec<String> = after.names().cloned().collect();
            generated.retain(|name| !state.held.contains_key(name));
            let records = after.record(&self.repo, &generated, FileOwner::Nobody);
            records.apply_to(state);
        }
        Ok(report)
    }

    fn started_reply(&self, saved: &Saved, report: &Report) -> Reply {
        let state = &saved.state;
        let mut users_files: Vec<String> = state.held.keys().cloned().collect();
        users_files.retain(|name| state.is_users(name));
        let mut reply = Reply::new(ReplyKind::Started {
            checks: FixedCheck::list(saved),
            users_files,
            errors: state.errors.clone(),
        });
        for result in &report.outcomes {
            if result.blocks() && result.status == checks::Status::Missing {
                let name = &result.name;
                reply.warn(format!(
                    "{name} cannot run here, and `finish` needs it to pass"
                ));
            }
        }
        for problem in Config::load(&self.repo.root).problems {
            reply.warn(format!("the defaults stand in for {problem}"));
        }
        reply
    }
}
