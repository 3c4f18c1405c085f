//! The models, budgets and limits in force: the user's value or the default, which other layers may only tighten.

use std::num::NonZeroU32;

use super::agents::{Allowance, DEFAULT_TIMEOUT, Dollars};
use super::layers::Config;
use super::settings::Settings;
use super::zones::patterns_in;
use crate::domain::loop_limits::Limits;
use crate::domain::patterns::PathPatterns;
use crate::domain::usage::SpendingCaps;
use crate::rules::budget::Budget;
use crate::rules::launch::LaunchPolicy;
use crate::rules::risk::RiskPolicy;

/// Reads one key of a layer.
type Key<T> = fn(&Settings) -> Option<T>;

impl Config {
    /// The user's keys replace a host's `defaults`. A project may only call more models heavy, and be stricter.
    pub fn launch_policy_over(&self, defaults: LaunchPolicy) -> LaunchPolicy {
        let mut policy = defaults;
        if let Some(pattern) = &self.user.superheavy_pattern {
            policy.heavy = vec![pattern.clone()];
        }
        for layer in self.tightening_layers() {
            if let Some(pattern) = &layer.superheavy_pattern
                && !policy
                    .heavy
                    .iter()
                    .any(|known| known.as_str() == pattern.as_str())
            {
                policy.heavy.push(pattern.clone());
            }
        }
        if let Some(pattern) = &self.user.light_pattern {
            policy.light = pattern.clone();
        }
        for fallback in &self.user.fallbacks {
            // A fallback counts only if it calls fewer models light.
            if let Some(pattern) = &fallback.light_pattern
                && pattern
                    .as_str()
                    .split('|')
                    .all(|model| policy.light.matches(model))
            {
                policy.light = pattern.clone();
            }
        }
        if let Some(model) = &self.user.downgrade_to
            && !model.is_empty()
        {
            policy.downgrade_to = model.clone();
        }
        policy.on_heavy = self.highest(|layer| layer.on_heavy, policy.on_heavy);
        policy.allow = self.user.allow.clone();
        policy.budget = self.budget();
        policy
    }

    pub fn budget(&self) -> Budget {
        let default = Budget::default();
        Budget {
            window: self.highest(|layer| layer.budget.window, default.window),
            heavy_agents: self.lowest(|layer| layer.budget.heavy_agents, default.heavy_agents),
            agents: self.lowest(|layer| layer.budget.agents, default.agents),
            workflow_agents: self.lowest(
                |layer| layer.budget.workflow_agents,
                default.workflow_agents,
            ),
            depth: self.lowest(|layer| layer.budget.depth, default.depth),
            tokens: self.lowest(|layer| layer.budget.tokens, default.tokens),
        }
    }

    /// The lowest that any file sets.
    pub fn spending_caps(&self) -> SpendingCaps {
        let mut caps = SpendingCaps::default();
        for layer in self.layers() {
            let budget = &layer.budget;
            for (cap, limit) in [
                (&mut caps.cost, budget.cost),
                (&mut caps.daily_cost, budget.daily_cost),
                (
                    &mut caps.plan_percent,
                    budget.plan_percent.map(|percent| percent.0),
                ),
            ] {
                if let Some(limit) = limit
                    && limit.0 < cap.unwrap_or(f64::INFINITY)
                {
                    *cap = Some(limit.0);
                }
            }
        }
        caps
    }

    /// A run is one session to `[budget]`.
    pub fn allowance(&self) -> Allowance {
        let mut costs = vec![
            self.user
                .run
                .cost
                .or(self.spending_caps().cost.map(Dollars::of)),
        ];
        costs.extend(self.layers().map(|layer| layer.run.cost));
        Allowance {
            timeout: self.lowest(|layer| layer.run.timeout, DEFAULT_TIMEOUT),
            tokens: self.lowest(|layer| layer.run.tokens, self.budget().tokens),
            cost: costs.into_iter().flatten().min(),
            daily_cost: self.spending_caps().daily_cost,
        }
    }

    /// Only the user's file can widen what a worker may run.
    pub fn run_allow(&self) -> &[String] {
        &self.user.run.allow
    }

    /// The project's command, and then the user's.
    pub fn run_setup(&self) -> Vec<&str> {
        let mut files = vec![&self.user];
        files.extend(self.projects().map(|project| &project.settings));
        let mut commands = Vec::new();
        for file in files {
            // A file with a mistake has several readings, and only one of them may run.
            let mut readings = file.with_fallbacks();
            commands.extend(readings.find_map(|layer| layer.run.setup.as_deref()));
        }
        commands.reverse();
        commands
    }

    pub fn loop_limits(&self) -> Limits {
        let default = Limits::default();
        let iterations: Key<u32> = |layer| layer.loops.iterations.map(NonZeroU32::get);
        Limits {
            iterations: self.lowest(iterations, default.iterations),
            time: self.lowest(|layer| layer.loops.time, default.time),
            retries: self.lowest(|layer| layer.loops.retries, default.retries),
        }
    }

    pub fn risk_policy(&self) -> RiskPolicy {
        let mut policy = RiskPolicy::default();
        policy.lines = self.lowest(|layer| layer.loops.risk.lines, policy.lines);
        policy.files = self.lowest(|layer| layer.loops.risk.files, policy.files);
        policy.modules = self.lowest(|layer| layer.loops.risk.modules, policy.modules);
        policy.ordinary = self.project_patterns(&self.user.loops.risk.ordinary);
        for layer in self.layers() {
            policy.s2.push(self.project_patterns(&layer.loops.risk.s2));
            policy.s3.push(self.project_patterns(&layer.loops.risk.s3));
        }
        policy
    }

    fn project_patterns(&self, patterns: &[String]) -> PathPatterns {
        match &self.project {
            Some(project) => patterns_in(&project.root, patterns),
            None => PathPatterns::new(patterns),
        }
    }

    fn lowest<T: Ord>(&self, key: Key<T>, default: T) -> T {
        let users = key(&self.user).unwrap_or(default);
        self.tightening_layers().filter_map(key).fold(users, T::min)
    }

    fn highest<T: Ord>(&self, key: Key<T>, default: T) -> T {
        let users = key(&self.user).unwrap_or(default);
        self.tightening_layers().filter_map(key).fold(users, T::max)
    }
}
