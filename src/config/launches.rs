//! The top-level keys, which say what is heavy and what happens to it.

use std::time::Duration;

use super::Config;
use crate::rules::launch::LaunchPolicy;

impl Config {
    pub fn launch_policy(&self) -> LaunchPolicy {
        self.launch_policy_over(LaunchPolicy::default())
    }

    /// The user's keys replace a host's `defaults`. A project may only call more models heavy, and be stricter.
    pub fn launch_policy_over(&self, defaults: LaunchPolicy) -> LaunchPolicy {
        let user = self.user.clone();
        let mut policy = defaults;
        if let Some(pattern) = user.superheavy_pattern {
            policy.heavy = vec![pattern];
        }
        policy.light = user.light_pattern.unwrap_or(policy.light);
        policy.on_heavy = user.on_heavy.unwrap_or(policy.on_heavy);
        policy.downgrade_to = user
            .downgrade_to
            .filter(|model| !model.is_empty())
            .unwrap_or(policy.downgrade_to);
        policy.allow = user.allow;
        policy.budget = self.budget();
        if let Some(project) = &self.project {
            policy
                .heavy
                .extend(project.settings.superheavy_pattern.clone());
            policy.on_heavy = policy
                .on_heavy
                .max(project.settings.on_heavy.unwrap_or(policy.on_heavy));
        }
        policy
    }

    /// The least time between two notifications of one kind about one agent type.
    pub fn throttle(&self) -> Duration {
        Duration::try_from_secs_f64(self.user.throttle_seconds.unwrap_or(60.0)).unwrap_or_default()
    }
}
