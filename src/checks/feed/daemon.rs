//! The daemon: it sleeps until files change, runs the checks, and cancels a run that a change has made pointless.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;

use super::events::{Events, Signal};
use super::file::Feed;
use super::results::{FinishedRun, Results};
use super::self_writes::{Effect, SelfWrites};
use super::watcher::Change;
use super::writer::{Writer, is_removed};
use crate::checks::receipts;
use crate::config::checks::Check;
use crate::git::{Repo, index};

const MAX_LISTED_OUTPUTS: usize = 20;

/// Keeps the feed current until a signal comes or the repository is removed. `show` is given each result.
pub fn watch(writer: Writer<'_>, show: impl FnMut(&Feed)) -> Result<()> {
    let repo = writer.repo;
    let daemon = Daemon {
        repo,
        writer,
        events: Events::open(repo)?,
        results: Results::watched(),
        self_writes: SelfWrites::default(),
    };
    let ended = daemon.run(show);
    if is_removed(repo) { Ok(()) } else { ended }
}

struct Daemon<'a> {
    repo: &'a Repo,
    writer: Writer<'a>,
    events: Events<'a>,
    results: Results,
    self_writes: SelfWrites,
}

impl Daemon<'_> {
    fn run(mut self, mut show: impl FnMut(&Feed)) -> Result<()> {
        while !self.events.is_stopping() && !is_removed(self.repo) {
            self.writer.mark_stale()?;
            let (run, written) = self.run_checks()?;
            let is_stale = match run {
                Some(run) => self.publish(run, &written)?,
                None => {
                    self.self_writes.note_cancelled();
                    true
                }
            };
            if let Some(feed) = self.writer.current() {
                show(feed);
            }

            let edits = if is_stale {
                for change in written {
                    self.results.note_change(change);
                }
                let pause = self.self_writes.pause();
                self.events.next_changes(Some(pause), None)?
            } else {
                self.wait_for_edits()?
            };
            for edit in edits {
                self.self_writes.note_edit(edit.path());
                self.results.note_change(edit);
            }
        }
        Ok(())
    }

    fn wait_for_edits(&mut self) -> Result<BTreeSet<Change>> {
        // Whoever asked during the run has their answer now.
        self.events.take(Signal::Wake);
        let edits = self.events.next_changes(None, Some(Signal::Wake))?;
        if !edits.is_empty() {
            return Ok(edits);
        }
        if self.events.take(Signal::Wake) {
            self.events.rescan()?;
        }
        Ok(self.events.take_changes())
    }

    /// The run's result unless it was cancelled, and all that was written during it.
    fn run_checks(&mut self) -> Result<(Option<FinishedRun>, BTreeSet<Change>)> {
        let repo = self.repo;
        let mut monitor = RunMonitor {
            repo,
            self_writes: &mut self.self_writes,
            started: Instant::now(),
            written: BTreeSet::new(),
        };
        let start = self.results.start(repo);
        let cancel = AtomicBool::new(false);
        let run = std::thread::scope(|scope| -> Result<Option<FinishedRun>> {
            let signal_end = self.events.send_on_drop(Signal::RunEnded);
            let worker = scope.spawn(|| {
                let _signal_end = signal_end;
                self.results.run(repo, start, &cancel)
            });
            let monitored = monitor.until_run_ends(&mut self.events, &cancel);
            cancel.store(true, Ordering::SeqCst);
            let run = match worker.join() {
                Ok(run) => run,
                Err(panic) => std::panic::resume_unwind(panic),
            };
            monitored?;
            Ok(run)
        })?;
        self.events.catch_up()?;
        monitor.record(self.events.take_changes());
        Ok((run, monitor.written))
    }

    /// Publishes a result, and says whether it is stale already.
    fn publish(&mut self, run: FinishedRun, written: &BTreeSet<Change>) -> Result<bool> {
        let mut feed = run.feed;
        let effects = self.effects(written);
        let passed = if effects.is_empty() {
            run.passed
        } else {
            Vec::new()
        };
        receipts::add(self.repo, &passed, &feed.content);
        let is_stale = self.self_writes.note_finished(&effects);
        feed.check_outputs = self.check_outputs();
        if !written.is_empty() && !is_stale {
            feed.content = self.results.content.digest();
            // An edit that came after the run must not pass for part of the checks' output.
            self.events.catch_up()?;
        }
        let content = feed.content.clone();
        let has_new_edits = self.events.has_changes();
        self.writer
            .publish(feed.with_stale(is_stale || has_new_edits))?;
        self.verify_receipts(&passed, &content)?;
        Ok(is_stale)
    }

    fn check_outputs(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for file in self.self_writes.outputs() {
            if names.len() < MAX_LISTED_OUTPUTS && self.events.is_watched(file) {
                names.push(file.to_string_lossy().into_owned());
            }
        }
        names
    }

    /// What became of each thing that was written during a run, unless it came and went like a temporary file.
    fn effects(&mut self, written: &BTreeSet<Change>) -> Vec<(PathBuf, Effect)> {
        let states_before = self.states(written);
        let has_folder = written.iter().any(Change::is_folder);
        let files: Vec<PathBuf> = written.iter().map(|change| change.path().into()).collect();
        let files = if has_folder { None } else { Some(&files[..]) };
        let is_readable = self.results.update_content(self.repo, files).is_ok();
        let states_after = self.states(written);

        let mut effects = Vec::new();
        for ((change, before), after) in written.iter().zip(states_before).zip(states_after) {
            if !is_readable || before != after {
                effects.push((change.path().to_owned(), Effect::Changed));
            } else if !change.is_folder() && before.is_some() {
                effects.push((change.path().to_owned(), Effect::Rewritten));
            }
        }
        effects
    }

    /// For each file its id, if it exists, and for each folder the digest of the whole tree.
    fn states(&self, changes: &BTreeSet<Change>) -> Vec<Option<String>> {
        let content = &self.results.content;
        let mut digest = None;
        let mut states = Vec::new();
        for change in changes {
            states.push(match change {
                Change::File(file) => content.id(file).map(str::to_owned),
                Change::Folder(_) => Some(digest.get_or_insert_with(|| content.digest()).clone()),
            });
        }
        states
    }

    /// Some writes raise no event, so receipts stand only if a scan agrees. Nobody waits for it: the result is out.
    fn verify_receipts(&mut self, passed: &[Check], content: &str) -> Result<()> {
        if passed.is_empty() {
            return Ok(());
        }
        let scanned = self.results.update_content(self.repo, None);
        if scanned.is_ok() && self.results.content.digest() == content {
            return Ok(());
        }
        receipts::remove(self.repo, passed, content);
        self.events.catch_up()?;
        if !self.events.has_changes() {
            self.events.rescan()?;
        }
        Ok(())
    }
}

/// Follows what is written while the checks run.
struct RunMonitor<'a> {
    repo: &'a Repo,
    self_writes: &'a mut SelfWrites,
    started: Instant,
    written: BTreeSet<Change>,
}

impl RunMonitor<'_> {
    fn until_run_ends(&mut self, events: &mut Events<'_>, cancel: &AtomicBool) -> Result<()> {
        loop {
            let has_ended = events.take(Signal::RunEnded);
            if has_ended || events.is_stopping() {
                return Ok(());
            }
            let changes = events.next_changes(None, Some(Signal::RunEnded))?;
            let should_cancel = self.record(changes);
            if should_cancel {
                cancel.store(true, Ordering::SeqCst);
            }
        }
    }

    /// Says whether any of these changes should cancel the run.
    fn record(&mut self, changes: BTreeSet<Change>) -> bool {
        let elapsed = self.started.elapsed();
        let new_paths: Vec<&Path> = changes
            .difference(&self.written)
            .map(Change::path)
            .collect();
        let tracked = tracked_among(self.repo, &new_paths);
        let mut should_cancel = false;
        for path in new_paths {
            let is_tracked = tracked.contains(path);
            should_cancel |= self.self_writes.note_write(path, is_tracked, elapsed);
        }
        self.written.extend(changes);
        should_cancel
    }
}

/// Those that git tracks, and the folders above them.
fn tracked_among(repo: &Repo, paths: &[&Path]) -> HashSet<PathBuf> {
    let mut tracked = HashSet::new();
    if paths.is_empty() {
        return tracked;
    }
    match index::tracked(repo, paths) {
        Ok(files) => {
            for file in files {
                tracked.extend(file.ancestors().map(Path::to_owned));
            }
        }
        // More paths than fit on a command line come from a checkout or the like.
        Err(_) => tracked.extend(paths.iter().map(|path| path.to_path_buf())),
    }
    tracked
}
