//! Tells a person's edits from what the checks write themselves, which an event does not say.
//!
//! A change during a run is taken for an edit, and the checks run again. If run after run is disturbed and nothing
//! changes in between, a trial follows: a pause, then a run to the end. What changes in that run too is the checks' own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How many disturbed runs in a row lead to a trial. Mistaking an edit for output is the worse error, so there are more
/// once a source is involved: a file that git tracks, or that has changed while no check ran.
const RUNS_BEFORE_TRIAL: u32 = 2;
const RUNS_BEFORE_TRIAL_WITH_SOURCES: u32 = 5;

const MIN_TRIAL_PAUSE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct SelfWrites {
    /// Files that have changed while no check ran.
    edited: HashSet<PathBuf>,
    /// Files that a trial showed the checks to write.
    written: BTreeMap<PathBuf, Effect>,
    streak: Streak,
}

/// Disturbed runs in a row.
#[derive(Default)]
struct Streak {
    runs: u32,
    has_source: bool,
    longest_undisturbed: Duration,
}

/// What a run did to a file that was written during it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Changed,
    /// Its content is as before, as when a formatter finds nothing to do.
    Rewritten,
}

impl SelfWrites {
    /// A file changed while no check ran.
    pub fn note_edit(&mut self, file: &Path) {
        self.streak = Streak::default();
        self.edited.insert(file.to_owned());
        if self.written.get(file) == Some(&Effect::Changed) {
            self.written.remove(file);
        }
    }

    /// A file was written this long into a run. Says whether to cancel the run.
    pub fn note_write(&mut self, file: &Path, is_tracked: bool, after: Duration) -> bool {
        if self.written.contains_key(file) {
            return false;
        }
        let is_source = is_tracked || self.edited.contains(file);
        self.streak.has_source |= is_source;
        self.streak.longest_undisturbed = self.streak.longest_undisturbed.max(after);
        !self.is_trial() && (is_source || self.streak.runs == 0)
    }

    pub fn note_cancelled(&mut self) {
        self.streak.runs += 1;
    }

    /// A run went to its end, and these files were written during it. Says whether its result is stale.
    pub fn note_finished(&mut self, writes: &[(PathBuf, Effect)]) -> bool {
        if self.is_trial() {
            self.written.extend(writes.iter().cloned());
        }
        let mut is_stale = false;
        for (file, effect) in writes {
            match self.written.get(file) {
                None => is_stale = true,
                Some(Effect::Changed) => {}
                Some(Effect::Rewritten) => {
                    // The checks leave this file's content alone, so a change to it is an edit.
                    is_stale |= *effect == Effect::Changed;
                    self.streak.has_source = true;
                }
            }
        }
        if is_stale {
            self.streak.runs += 1;
        } else {
            self.streak = Streak::default();
        }
        is_stale
    }

    /// How long to wait before running again. Before a trial, it is long enough for someone still at work to save.
    pub fn pause(&self) -> Duration {
        if self.is_trial() {
            MIN_TRIAL_PAUSE.max(2 * self.streak.longest_undisturbed)
        } else {
            Duration::ZERO
        }
    }

    /// The files whose content the checks change.
    pub fn outputs(&self) -> Vec<&Path> {
        let mut outputs = Vec::new();
        for (file, effect) in &self.written {
            if *effect == Effect::Changed {
                outputs.push(file.as_path());
            }
        }
        outputs
    }

    fn is_trial(&self) -> bool {
        let limit = if self.streak.has_source {
            RUNS_BEFORE_TRIAL_WITH_SOURCES
        } else {
            RUNS_BEFORE_TRIAL
        };
        self.streak.runs >= limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// Plays a run during which one file is written, and says whether another has to follow.
    fn run(writes: &mut SelfWrites, file: &str, is_tracked: bool, effect: Effect) -> bool {
        if writes.note_write(Path::new(file), is_tracked, SECOND) {
            writes.note_cancelled();
            return true;
        }
        writes.note_finished(&[(file.into(), effect)])
    }

    #[test]
    fn a_checks_own_writes_stop_causing_runs() {
        for (is_tracked, runs) in [(false, 3), (true, 6)] {
            let mut writes = SelfWrites::default();
            assert_eq!(
                (1..99).find(|_| !run(&mut writes, "out", is_tracked, Effect::Changed)),
                Some(runs)
            );
            writes.note_edit(Path::new("source"));
            assert!(!run(&mut writes, "out", is_tracked, Effect::Changed));
        }
    }

    #[test]
    fn output_under_a_new_name_each_time_does_not_run_for_ever() {
        let mut writes = SelfWrites::default();
        assert_eq!(
            (1..99).find(|n| !run(&mut writes, &format!("out-{n}"), false, Effect::Changed)),
            Some(3)
        );
    }

    #[test]
    fn an_edit_to_a_file_that_a_check_only_rewrites_still_counts() {
        let mut writes = SelfWrites::default();
        while run(&mut writes, "source", true, Effect::Rewritten) {}
        assert!(run(&mut writes, "source", true, Effect::Changed));
    }

    #[test]
    fn someone_who_keeps_saving_is_never_taken_for_a_check() {
        let mut random = fastrand::Rng::with_seed(8);
        let mut writes = SelfWrites::default();
        for _ in 0..1000 {
            let file = random.u8(..5).to_string();
            if writes.pause() > SECOND {
                writes.note_edit(Path::new(&file));
            } else {
                assert!(run(&mut writes, &file, random.bool(), Effect::Changed));
            }
        }
        assert_eq!(writes.outputs().len(), 0);
    }
}
