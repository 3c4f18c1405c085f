//! Tells a person's edits from what the checks write themselves, which an event does not say.
//!
//! A change during a run is taken for an edit, and the checks run again. If run after run is disturbed and nothing
//! changes in between, a trial follows: a pause, then a run to the end. What changes in that run too is the checks' own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How many disturbed runs in a row lead to a trial. Mistaking an edit for output is the worse error, so there are more
/// once a source is involved: a file that git tracks, or that has changed while no check ran.
const PATIENCE: u32 = 2;
const PATIENCE_WITH_SOURCES: u32 = 5;

const SHORTEST_TRIAL_PAUSE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Blame {
    edited: HashSet<PathBuf>,
    written: BTreeMap<PathBuf, Effect>,
    streak: Streak,
}

#[derive(Default)]
struct Streak {
    runs: u32,
    has_source: bool,
    /// The longest that any of its runs went undisturbed.
    longest_calm: Duration,
}

/// What a run did to a file that was written during it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Changed,
    /// Its content is as before, as when a formatter finds nothing to do.
    Rewritten,
}

impl Blame {
    /// A file changed while no check ran.
    pub fn note_edit(&mut self, file: &Path) {
        self.streak = Streak::default();
        self.edited.insert(file.to_owned());
        if self.written.get(file) == Some(&Effect::Changed) {
            self.written.remove(file);
        }
    }

    /// A file was written this long into a run. Says whether to cancel the run.
    pub fn cancels(&mut self, file: &Path, is_tracked: bool, after: Duration) -> bool {
        if self.written.contains_key(file) {
            return false;
        }
        let is_source = is_tracked || self.edited.contains(file);
        self.streak.has_source |= is_source;
        self.streak.longest_calm = self.streak.longest_calm.max(after);
        !self.is_trial() && (is_source || self.streak.runs == 0)
    }

    pub fn note_cancelled(&mut self) {
        self.streak.runs += 1;
    }

    /// A run went to its end, and these files were written during it. Says whether its result is stale.
    pub fn is_stale_after(&mut self, writes: Vec<(PathBuf, Effect)>) -> bool {
        if self.is_trial() {
            self.written.extend(writes.iter().cloned());
        }
        let is_explained = |(file, effect): &(PathBuf, Effect)| {
            self.written
                .get(file)
                .is_some_and(|known| *known == Effect::Changed || known == effect)
        };
        let is_stale = !writes.iter().all(is_explained);
        if is_stale {
            self.streak.runs += 1;
            self.streak.has_source |= writes
                .iter()
                .any(|(file, _)| self.written.get(file) == Some(&Effect::Rewritten));
        } else {
            self.streak = Streak::default();
        }
        is_stale
    }

    /// How long to wait before running again. Before a trial, it is long enough for someone still at work to save.
    pub fn pause(&self) -> Duration {
        if self.is_trial() {
            SHORTEST_TRIAL_PAUSE.max(2 * self.streak.longest_calm)
        } else {
            Duration::ZERO
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.written
            .iter()
            .filter(|(_, effect)| **effect == Effect::Changed)
            .map(|(file, _)| file.as_path())
    }

    fn is_trial(&self) -> bool {
        self.streak.runs
            >= if self.streak.has_source {
                PATIENCE_WITH_SOURCES
            } else {
                PATIENCE
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// Plays a run during which one file is written, and says whether another has to follow.
    fn run(blame: &mut Blame, file: &str, is_tracked: bool, effect: Effect) -> bool {
        if blame.cancels(Path::new(file), is_tracked, SECOND) {
            blame.note_cancelled();
            return true;
        }
        blame.is_stale_after(vec![(file.into(), effect)])
    }

    #[test]
    fn a_checks_own_writes_stop_causing_runs() {
        for (is_tracked, runs) in [(false, 3), (true, 6)] {
            let mut blame = Blame::default();
            assert_eq!(
                (1..99).find(|_| !run(&mut blame, "out", is_tracked, Effect::Changed)),
                Some(runs)
            );
            blame.note_edit(Path::new("source"));
            assert!(!run(&mut blame, "out", is_tracked, Effect::Changed));
        }
    }

    #[test]
    fn output_under_a_new_name_each_time_does_not_run_for_ever() {
        let mut blame = Blame::default();
        assert_eq!(
            (1..99).find(|n| !run(&mut blame, &format!("out-{n}"), false, Effect::Changed)),
            Some(3)
        );
    }

    #[test]
    fn an_edit_to_a_file_that_a_check_only_rewrites_still_counts() {
        let mut blame = Blame::default();
        while run(&mut blame, "source", true, Effect::Rewritten) {}
        assert!(run(&mut blame, "source", true, Effect::Changed));
    }

    #[test]
    fn someone_who_keeps_saving_is_never_taken_for_a_check() {
        let (mut random, mut blame) = (fastrand::Rng::with_seed(8), Blame::default());
        for _ in 0..1000 {
            let file = random.u8(..5).to_string();
            if blame.pause() > SECOND {
                blame.note_edit(Path::new(&file));
            } else {
                assert!(run(&mut blame, &file, random.bool(), Effect::Changed));
            }
        }
        assert_eq!(blame.outputs().count(), 0);
    }
}
