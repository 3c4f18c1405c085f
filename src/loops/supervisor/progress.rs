//! Tells whether an iteration got anywhere. It counts only what cannot be repeated for ever.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::text::digest;
use crate::loops::state::{Loop, TargetState};

/// How many commits count while the checks go on failing in the same words. A check may say nothing until the last
/// of several steps, so the first few get the benefit of the doubt.
const BLIND_COMMITS: u32 = 3;

#[derive(Default)]
pub struct Progress {
    commits: usize,
    targets: usize,
    /// How many commits have left each failure as it was.
    blind: BTreeMap<String, u32>,
}

impl Progress {
    pub fn from(state: &Loop) -> Self {
        Self {
            commits: state.verified().count(),
            targets: target_steps(state),
            ..Self::default()
        }
    }

    /// Whether the loop has moved on since the last call. `spec` is the one that the iteration worked on.
    pub fn was_made(&mut self, state: &Loop, spec: Option<&str>) -> bool {
        let (commits, targets) = (state.verified().count(), target_steps(state));
        let has_committed = commits > std::mem::replace(&mut self.commits, commits);
        let has_stepped = targets > std::mem::replace(&mut self.targets, targets);
        let last = state.verified().max_by_key(|evidence| evidence.iteration);
        if has_stepped
            || !has_committed
            || last.is_none_or(|evidence| evidence.still_failing.is_empty())
        {
            return has_stepped || has_committed;
        }
        let errors = state.errors.iter().map(|error| without_timings(error));
        let repeats = self
            .blind
            .entry(digest(spec.map(String::from).into_iter().chain(errors)))
            .or_default();
        *repeats += 1;
        *repeats <= BLIND_COMMITS
    }
}

/// A path counts once when it is queued, and once when it is closed.
fn target_steps(state: &Loop) -> usize {
    let is_settled = |state: &TargetState| {
        matches!(state, TargetState::Skipped { .. }) || state.pending_change().is_some()
    };
    let paths: BTreeSet<_> = state
        .targets
        .iter()
        .filter_map(|target| target.path.as_ref())
        .collect();
    let closed = state.targets.iter().filter(|target| {
        is_settled(&target.state)
            || (target.path.is_some() && matches!(target.state, TargetState::Verified { .. }))
    });
    paths.len()
        + closed
            .map(|target| &target.path)
            .collect::<BTreeSet<_>>()
            .len()
}

fn without_timings(error: &str) -> String {
    let is_timing = |word: &str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
        let number = word.strip_suffix("ms").or_else(|| word.strip_suffix('s'));
        number.is_some_and(|number| number.parse::<f64>().is_ok())
    };
    error
        .split_whitespace()
        .filter(|word| !is_timing(word))
        .collect::<Vec<_>>()
        .join(" ")
}
