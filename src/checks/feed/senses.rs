//! All that can wake the daemon, on one channel, so that an idle daemon is simply blocked on it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::event::ModifyKind;
use notify::{Event, EventKind};

use super::link::{self, Link};
use super::tree::{Change, Tree};
use crate::git::Repo;

/// Changes are handed over once none has come for this long, or at the latest after [`LONGEST_BURST`].
const QUIET: Duration = Duration::from_millis(25);
const LONGEST_BURST: Duration = Duration::from_secs(1);

const ECHO_PATIENCE: Duration = Duration::from_secs(2);

pub struct Senses<'a> {
    tree: Tree<'a>,
    link: Link,
    excludes: PathBuf,
    sender: Sender<Message>,
    inbox: Receiver<Message>,
    changes: BTreeSet<Change>,
    last_change: Instant,
    signals: HashSet<Signal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Signal {
    Stop,
    RunEnded,
    Echo,
    /// A reader has found the feed out of date.
    Wake,
}

enum Message {
    Event(notify::Result<Event>),
    Signal(Signal),
}

/// Sends its signal when dropped, so also after a panic.
pub struct OnDrop(Sender<Message>, Signal);

impl Drop for OnDrop {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Signal(self.1));
    }
}

impl<'a> Senses<'a> {
    pub fn open(repo: &'a Repo) -> Result<Self> {
        let (sender, inbox) = mpsc::channel();
        let (on_stop, on_event) = (sender.clone(), sender.clone());
        // `sys::signals` would have to be polled. Where this fails, as under `nohup`, a check still dies with the daemon.
        let _ = ctrlc::try_set_handler(move || drop(on_stop.send(Message::Signal(Signal::Stop))));
        let (link, info) = (Link::of(repo), repo.common_dir.join("info"));
        let tree = Tree::watch(repo, &[&link.folder, &info], move |event| {
            drop(on_event.send(Message::Event(event)))
        })?;
        let (changes, signals, excludes) = (BTreeSet::new(), HashSet::new(), info.join("exclude"));
        Ok(Self {
            tree,
            link,
            excludes,
            sender,
            inbox,
            changes,
            last_change: Instant::now(),
            signals,
        })
    }

    pub fn on_drop(&self, signal: Signal) -> OnDrop {
        OnDrop(self.sender.clone(), signal)
    }

    /// Whether this signal has come since it was last taken.
    pub fn take(&mut self, signal: Signal) -> bool {
        self.signals.remove(&signal)
    }

    pub fn is_stopping(&self) -> bool {
        self.signals.contains(&Signal::Stop)
    }

    pub fn watches(&mut self, file: &Path) -> bool {
        self.tree.counts(file, false)
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Waits for a burst of changes to end. It gives up after `patience`, at a stop, and at the signal `until`.
    pub fn next_changes(
        &mut self,
        patience: Option<Duration>,
        until: Option<Signal>,
    ) -> Result<BTreeSet<Change>> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        let is_over = |senses: &Self| {
            senses.is_stopping() || until.is_some_and(|until| senses.signals.contains(&until))
        };
        loop {
            while !self.has_changes() && !is_over(self) && self.receive(deadline)? {}
            let (had_changes, latest) = (self.has_changes(), Instant::now() + LONGEST_BURST);
            while had_changes
                && !is_over(self)
                && self.receive(Some(latest.min(self.last_change + QUIET)))?
            {}
            let changes = self.take_changes();
            if !had_changes || !changes.is_empty() {
                return Ok(changes);
            }
        }
    }

    /// Takes in the events of all that has happened so far, which may still be on their way.
    pub fn catch_up(&mut self) -> Result<()> {
        let deadline = Instant::now() + ECHO_PATIENCE;
        self.take(Signal::Echo);
        self.link.signal(link::ECHO);
        while !self.take(Signal::Echo) && self.receive(Some(deadline))? {}
        Ok(())
    }

    /// They are sifted again, since a tool may fill its cache folder before it writes the ignore file there.
    pub fn take_changes(&mut self) -> BTreeSet<Change> {
        let mut changes = std::mem::take(&mut self.changes);
        changes.retain(|change| {
            self.tree
                .counts(change.path(), matches!(change, Change::Folder(_)))
        });
        changes
    }

    /// Takes in one message. False once the deadline has passed.
    fn receive(&mut self, deadline: Option<Instant>) -> Result<bool> {
        let message = match deadline {
            Some(deadline) => deadline
                .checked_duration_since(Instant::now())
                .and_then(|left| self.inbox.recv_timeout(left).ok()),
            None => self.inbox.recv().ok(),
        };
        match message {
            None => return Ok(false),
            Some(Message::Signal(signal)) => drop(self.signals.insert(signal)),
            Some(Message::Event(Ok(event))) if !event.need_rescan() => {
                event
                    .paths
                    .iter()
                    .try_for_each(|path| self.note(event.kind, path))?;
            }
            Some(Message::Event(_)) => self.look_again()?,
        }
        Ok(true)
    }

    fn note(&mut self, kind: EventKind, path: &Path) -> Result<()> {
        if let Ok(name) = path.strip_prefix(&self.link.folder) {
            if kind.is_create() && name == link::ECHO {
                self.signals.insert(Signal::Echo);
            } else if kind.is_create() && name == link::WAKE {
                self.signals.insert(Signal::Wake);
            }
        } else if path == self.excludes {
            self.look_again()?;
        } else if !is_about_folders_attributes(kind, path) {
            let changes = self.tree.changes_at(path)?;
            self.add(changes);
        }
        Ok(())
    }

    /// For when events may have been lost: anything counts as changed.
    pub fn look_again(&mut self) -> Result<()> {
        self.tree.rescan()?;
        self.add(vec![Change::Folder(PathBuf::new())]);
        Ok(())
    }

    fn add(&mut self, changes: Vec<Change>) {
        if !changes.is_empty() {
            self.last_change = Instant::now();
            self.changes.extend(changes);
        }
    }
}

fn is_about_folders_attributes(kind: EventKind, path: &Path) -> bool {
    kind.is_modify() && !matches!(kind, EventKind::Modify(ModifyKind::Name(_))) && path.is_dir()
}
