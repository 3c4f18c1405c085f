//! Which models are heavy and light, before the user has a say.

use crate::config::Config;
use crate::domain::model::ModelPattern;
use crate::hosts::Host;
use crate::rules::budget::Budget;
use crate::rules::launch::{LaunchPolicy, OnHeavy};

/// The launch policy in `host`. The user's keys win over the tables.
pub fn launches(config: &Config, host: Host) -> LaunchPolicy {
    let mut hosts = Host::ALL.to_vec();
    if !hosts.contains(&host) {
        hosts.push(host);
    }
    let mut heavy = Vec::new();
    let mut light = Vec::new();
    let mut lightest = Vec::new();
    let mut aliases = Vec::new();
    // Any host can run another's models, or start its CLI.
    for host in hosts {
        heavy.extend(host.models.heavy);
        light.extend(host.models.light);
        lightest.extend(host.models.lightest);
        aliases.extend(host.adapter.model_aliases());
    }
    config.launch_policy_over(LaunchPolicy {
        heavy: vec![any_of(&heavy)],
        light: any_of(&light),
        lightest: any_of(&lightest),
        aliases,
        allow: Vec::new(),
        on_heavy: OnHeavy::Deny,
        downgrade_to: host.models.downgrade_to.to_owned(),
        budget: Budget::default(),
    })
}

fn any_of(words: &[&str]) -> ModelPattern {
    ModelPattern::words(&words.join("|"))
}
