//! The daemon: it sleeps until files change, runs the checks, and cancels a run that a change has overtaken.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::blame::{Blame, Effect};
use super::board::{Board, Finished};
use super::file::Feed;
use super::link::Link;
use super::senses::{Senses, Signal};
use super::tree::Change;
use crate::checks::content::Content;
use crate::checks::{Check, receipts};
use crate::git::Repo;
use crate::store::document;
use crate::sys::lock::Lock;

/// The right to write a worktree's feed.
pub struct Writer<'a> {
    repo: &'a Repo,
    /// What the file holds.
    feed: Option<Feed>,
    _lock: Lock,
}

impl<'a> Writer<'a> {
    /// `None` if another process has it.
    pub fn claim(repo: &'a Repo) -> Result<Option<Self>> {
        let Some(lock) = Link::of(repo).claim()? else {
            return Ok(None);
        };
        Feed::hide_from_git(repo)?;
        Ok(Some(Self {
            repo,
            feed: document::load_to_replace(&Feed::path(repo))?,
            _lock: lock,
        }))
    }

    /// Runs every check once.
    pub fn once(mut self) -> Result<()> {
        let mut board = Board::default();
        let begun = board.begin(self.repo);
        let finished = board.run(self.repo, begun, &AtomicBool::new(false));
        let Some(Finished {
            feed, disturbed, ..
        }) = finished
        else {
            bail!("the checks were interrupted")
        };
        self.publish(feed.with_stale(disturbed && Content::of(self.repo)? != board.content))
    }

    /// Keeps the feed current until a signal comes or the repository goes. `show` is given each result.
    pub fn watch(self, show: impl FnMut(&Feed)) -> Result<()> {
        let repo = self.repo;
        let daemon = Daemon {
            writer: self,
            senses: Senses::open(repo)?,
            board: Board::watched(),
            blame: Blame::default(),
        };
        let outcome = daemon.run(show);
        if is_gone(repo) { Ok(()) } else { outcome }
    }

    fn publish(&mut self, feed: Feed) -> Result<()> {
        if is_gone(self.repo) {
            bail!("the repository has gone");
        }
        self.feed.insert(feed).save(self.repo)
    }

    fn mark_stale(&mut self) -> Result<()> {
        self.feed
            .take_if(|feed| !feed.stale)
            .map_or(Ok(()), |feed| self.publish(feed.with_stale(true)))
    }
}

fn is_gone(repo: &Repo) -> bool {
    !repo.root.join(".git").exists() || !repo.git_dir.join("HEAD").exists()
}

struct Daemon<'a> {
    writer: Writer<'a>,
    senses: Senses<'a>,
    board: Board,
    blame: Blame,
}

impl Daemon<'_> {
    fn run(mut self, mut show: impl FnMut(&Feed)) -> Result<()> {
        while !self.senses.is_stopping() && !is_gone(self.writer.repo) {
            self.writer.mark_stale()?;
            let (finished, written) = self.run_checks()?;
            let is_stale = match finished {
                Some(finished) => self.conclude(finished, &written)?,
                None => {
                    self.blame.note_cancelled();
                    true
                }
            };
            self.writer
                .feed
                .iter()
                .filter(|feed| !feed.stale)
                .for_each(&mut show);
            let edits = if is_stale {
                self.senses.next_changes(Some(self.blame.pause()), None)?
            } else {
                self.sleep()?
            };
            edits
                .iter()
                .for_each(|edit| self.blame.note_edit(edit.path()));
            for change in written.into_iter().filter(|_| is_stale).chain(edits) {
                match change {
                    Change::File(file) => self.board.note_change(file),
                    Change::Folder(_) => self.board.forget_outcomes(),
                }
            }
        }
        Ok(())
    }

    /// Blocks until there is something to check.
    fn sleep(&mut self) -> Result<BTreeSet<Change>> {
        // Whoever asked during the run has their answer now.
        self.senses.take(Signal::Wake);
        let edits = self.senses.next_changes(None, Some(Signal::Wake))?;
        if edits.is_empty() && self.senses.take(Signal::Wake) {
            self.senses.look_again()?;
            return Ok(self.senses.take_changes());
        }
        Ok(edits)
    }

    /// The run's result unless it was cancelled, and all that was written during it.
    fn run_checks(&mut self) -> Result<(Option<Finished>, BTreeSet<Change>)> {
        let Self {
            writer,
            senses,
            board,
            blame,
        } = self;
        let (repo, cancel, start) = (writer.repo, AtomicBool::new(false), Instant::now());
        let (begun, mut written) = (board.begin(repo), BTreeSet::new());
        let (finished, listened) = std::thread::scope(|scope| {
            let ended = senses.on_drop(Signal::RunEnded);
            let worker = scope.spawn(|| {
                let _ended = ended;
                board.run(repo, begun, &cancel)
            });
            let mut listen = || {
                while !senses.take(Signal::RunEnded) && !senses.is_stopping() {
                    let changes = senses.next_changes(None, Some(Signal::RunEnded))?;
                    if is_overtaken(repo, blame, changes.difference(&written), start.elapsed()) {
                        cancel.store(true, Ordering::SeqCst);
                    }
                    written.extend(changes);
                }
                Ok(())
            };
            let listened: Result<()> = listen();
            cancel.store(true, Ordering::SeqCst);
            (
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                listened,
            )
        });
        listened?;
        senses.catch_up()?;
        let late = senses.take_changes();
        is_overtaken(repo, blame, late.difference(&written), start.elapsed());
        written.extend(late);
        Ok((finished, written))
    }

    /// Publishes a result, and says whether it is stale already.
    fn conclude(
        &mut self,
        Finished {
            mut feed,
            mut passed,
            ..
        }: Finished,
        written: &BTreeSet<Change>,
    ) -> Result<bool> {
        let effects = self.effects(written);
        if !effects.is_empty() {
            passed.clear();
        }
        receipts::vouch(self.writer.repo, &passed, &feed.content, true);
        let is_stale = self.blame.is_stale_after(effects);
        let outputs = self
            .blame
            .outputs()
            .filter(|file| self.senses.watches(file));
        feed.check_outputs = outputs
            .take(20)
            .map(|file| file.to_string_lossy().into_owned())
            .collect();
        if !written.is_empty() && !is_stale {
            feed.content = self.board.content.digest();
            // An edit that came after the run must not pass for part of the checks' output.
            self.senses.catch_up()?;
        }
        let content = feed.content.clone();
        self.writer
            .publish(feed.with_stale(is_stale || self.senses.has_changes()))?;
        self.confirm(&passed, &content)?;
        Ok(is_stale)
    }

    /// What became of each thing that was written during a run, unless it came and went like a temporary file.
    fn effects(&mut self, written: &BTreeSet<Change>) -> Vec<(PathBuf, Effect)> {
        let state = |content: &Content, change: &Change| match change {
            Change::File(file) => content.id(file).map(str::to_owned),
            Change::Folder(_) => None,
        };
        let before: Vec<_> = written
            .iter()
            .map(|change| state(&self.board.content, change))
            .collect();
        let has_folder = written
            .iter()
            .any(|change| matches!(change, Change::Folder(_)));
        let whole = |board: &Board| has_folder.then(|| board.content.digest());
        let whole_before = whole(&self.board);
        let files: Vec<PathBuf> = written
            .iter()
            .map(|change| change.path().to_owned())
            .collect();
        let is_known = self
            .board
            .update_content(self.writer.repo, Some(&files[..]).filter(|_| !has_folder))
            .is_ok();
        let is_whole_same = whole(&self.board) == whole_before;
        let effect = |(change, before): (&Change, Option<String>)| {
            let effect = match change {
                _ if !is_known || state(&self.board.content, change) != before => {
                    Some(Effect::Changed)
                }
                Change::Folder(_) => (!is_whole_same).then_some(Effect::Changed),
                Change::File(_) => before.map(|_| Effect::Rewritten),
            };
            Some((change.path().to_owned(), effect?))
        };
        written.iter().zip(before).filter_map(effect).collect()
    }

    /// Some writes raise no event, so receipts stand only if a scan agrees. Nobody waits for it: the result is out.
    fn confirm(&mut self, passed: &[Check], content: &str) -> Result<()> {
        let repo = self.writer.repo;
        if passed.is_empty()
            || (self.board.update_content(repo, None).is_ok()
                && self.board.content.digest() == content)
        {
            return Ok(());
        }
        receipts::vouch(repo, passed, content, false);
        self.senses.catch_up()?;
        if self.senses.has_changes() {
            Ok(())
        } else {
            self.senses.look_again()
        }
    }
}

/// Puts each change to `blame`, and says whether any should cancel the run.
fn is_overtaken<'a>(
    repo: &Repo,
    blame: &mut Blame,
    changes: impl Iterator<Item = &'a Change>,
    after: Duration,
) -> bool {
    let paths: Vec<&Path> = changes.map(Change::path).collect();
    if paths.is_empty() {
        return false;
    }
    // Past what fits on a command line, it is a checkout or the like.
    let listed = repo
        .git(["ls-files", "-z", "--"])
        .literal()
        .args(&paths)
        .paths()
        .ok();
    let tracked: Option<HashSet<&Path>> = listed
        .as_ref()
        .map(|files| files.iter().flat_map(|file| file.ancestors()).collect());
    let is_tracked = |path: &Path| {
        tracked
            .as_ref()
            .is_none_or(|tracked| tracked.contains(path))
    };
    paths
        .into_iter()
        .filter(|path| blame.cancels(path, is_tracked(path), after))
        .count()
        > 0
}
