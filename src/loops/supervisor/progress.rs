//! Tells whether an iteration made progress. It counts only what cannot be repeated for ever.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::text::digest;
use crate::loops::state::{Loop, Target, TargetState};

/// How many commits count while the checks keep failing with the same output. A check may not
/// change until the last of several steps.
const MAX_COMMITS_WITH_SAME_ERRORS: u32 = 3;

pub struct Progress {
    commits: usize,
    target_steps: usize,
    /// By a digest of the spec and the errors.
    commits_by_errors: BTreeMap<String, u32>,
}

impl Progress {
    pub fn starting_at(state: &Loop) -> Self {
        Self {
            commits: state.verified().count(),
            target_steps: target_steps(state),
            commits_by_errors: BTreeMap::new(),
        }
    }

    /// Returns whether the loop has moved on since the last call. `spec` is the one that the
    /// iteration worked on.
    pub fn update(&mut self, state: &Loop, spec: Option<&str>) -> bool {
        let earlier_commits = self.commits;
        let earlier_steps = self.target_steps;
        self.commits = state.verified().count();
        self.target_steps = target_steps(state);
        if self.target_steps > earlier_steps {
            return true;
        }
        if self.commits <= earlier_commits {
            return false;
        }
        if let Some(last) = state.verified().max_by_key(|evidence| evidence.iteration)
            && last.still_failing.is_empty()
        {
            return true;
        }

        let mut parts = vec![spec.unwrap_or_default().to_owned()];
        for error in &state.errors {
            parts.push(without_timings(error));
        }
        let repeats = self.commits_by_errors.entry(digest(parts)).or_default();
        *repeats += 1;
        *repeats <= MAX_COMMITS_WITH_SAME_ERRORS
    }
}

/// A path counts once when it is queued, and once when it is closed.
fn target_steps(state: &Loop) -> usize {
    let mut queued = BTreeSet::new();
    let mut closed = BTreeSet::new();
    for target in &state.targets {
        if let Some(path) = &target.path {
            queued.insert(path);
        }
        if is_closed(target) {
            closed.insert(&target.path);
        }
    }
    queued.len() + closed.len()
}

/// A commit with no target is left out: it counts by what it does to the errors.
fn is_closed(target: &Target) -> bool {
    match &target.state {
        TargetState::Skipped { .. } => true,
        TargetState::Verified { .. } => target.path.is_some(),
        state => state.pending_change().is_some(),
    }
}

fn without_timings(error: &str) -> String {
    let mut words: Vec<&str> = error.split_whitespace().collect();
    words.retain(|word| !is_timing(word));
    words.join(" ")
}

fn is_timing(word: &str) -> bool {
    let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
    match word.strip_suffix("ms").or(word.strip_suffix('s')) {
        Some(number) => number.parse::<f64>().is_ok(),
        None => false,
    }
}
