//! All that can wake the daemon, on one channel, so that an idle daemon is simply blocked on it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::event::ModifyKind;
use notify::{Event, EventKind};

use super::control::{self, Control};
use super::watcher::{Change, Watcher};
use crate::git::Repo;

/// Changes are handed over once none has come for this long, or at the latest after [`MAX_DEBOUNCE`].
const DEBOUNCE: Duration = Duration::from_millis(25);
const MAX_DEBOUNCE: Duration = Duration::from_secs(1);

const ECHO_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Events<'a> {
    watcher: Watcher<'a>,
    control: Control,
    exclude_file: PathBuf,
    sender: Sender<Message>,
    receiver: Receiver<Message>,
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
pub struct SendOnDrop {
    sender: Sender<Message>,
    signal: Signal,
}

impl Drop for SendOnDrop {
    fn drop(&mut self) {
        let _ = self.sender.send(Message::Signal(self.signal));
    }
}

impl<'a> Events<'a> {
    pub fn open(repo: &'a Repo) -> Result<Self> {
        let (sender, receiver) = mpsc::channel();

        let stop_sender = sender.clone();
        // `sys::signals` would have to be polled. Where this fails, as under `nohup`, a check still dies with the daemon.
        let _ = ctrlc::try_set_handler(move || {
            let _ = stop_sender.send(Message::Signal(Signal::Stop));
        });

        let event_sender = sender.clone();
        let control = Control::of(repo);
        let info_folder = repo.common_dir.join("info");
        let watcher = Watcher::start(repo, &[&control.folder, &info_folder], move |event| {
            let _ = event_sender.send(Message::Event(event));
        })?;
        Ok(Self {
            watcher,
            control,
            exclude_file: info_folder.join("exclude"),
            sender,
            receiver,
            changes: BTreeSet::new(),
            last_change: Instant::now(),
            signals: HashSet::new(),
        })
    }

    pub fn send_on_drop(&self, signal: Signal) -> SendOnDrop {
        SendOnDrop {
            sender: self.sender.clone(),
            signal,
        }
    }

    /// Clears a signal, and says whether it had come.
    pub fn take(&mut self, signal: Signal) -> bool {
        self.signals.remove(&signal)
    }

    pub fn is_stopping(&self) -> bool {
        self.signals.contains(&Signal::Stop)
    }

    pub fn is_watched(&mut self, file: &Path) -> bool {
        self.watcher.includes(file, false)
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Waits for a burst of changes to end. It gives up after `timeout`, at a stop, and at the signal `until`.
    pub fn next_changes(
        &mut self,
        timeout: Option<Duration>,
        until: Option<Signal>,
    ) -> Result<BTreeSet<Change>> {
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        loop {
            while !self.has_changes() {
                if self.is_interrupted(until) {
                    return Ok(BTreeSet::new());
                }
                let Some(message) = self.receive(deadline) else {
                    return Ok(BTreeSet::new());
                };
                self.handle(message)?;
            }
            self.debounce(until)?;
            let changes = self.take_changes();
            if !changes.is_empty() {
                return Ok(changes);
            }
        }
    }

    fn debounce(&mut self, until: Option<Signal>) -> Result<()> {
        let latest = Instant::now() + MAX_DEBOUNCE;
        while !self.is_interrupted(until) {
            let deadline = latest.min(self.last_change + DEBOUNCE);
            let Some(message) = self.receive(Some(deadline)) else {
                break;
            };
            self.handle(message)?;
        }
        Ok(())
    }

    fn is_interrupted(&self, until: Option<Signal>) -> bool {
        self.is_stopping() || matches!(until, Some(signal) if self.signals.contains(&signal))
    }

    /// Handles the events of all that has happened so far, which may still be on their way.
    pub fn catch_up(&mut self) -> Result<()> {
        let deadline = Instant::now() + ECHO_TIMEOUT;
        self.take(Signal::Echo);
        self.control.send(control::ECHO);
        while !self.signals.contains(&Signal::Echo) {
            let Some(message) = self.receive(Some(deadline)) else {
                break;
            };
            self.handle(message)?;
        }
        Ok(())
    }

    /// They are filtered again, since a tool may fill its cache folder before it writes the ignore file there.
    pub fn take_changes(&mut self) -> BTreeSet<Change> {
        let mut changes = std::mem::take(&mut self.changes);
        changes.retain(|change| self.watcher.includes(change.path(), change.is_folder()));
        changes
    }

    /// For when events may have been lost: everything counts as changed.
    pub fn rescan(&mut self) -> Result<()> {
        self.watcher.rescan()?;
        self.add(vec![Change::Folder(PathBuf::new())]);
        Ok(())
    }

    /// `None` once the deadline has passed.
    fn receive(&self, deadline: Option<Instant>) -> Option<Message> {
        let Some(deadline) = deadline else {
            return self.receiver.recv().ok();
        };
        let time_left = deadline.checked_duration_since(Instant::now())?;
        self.receiver.recv_timeout(time_left).ok()
    }

    fn handle(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Signal(signal) => {
                self.signals.insert(signal);
            }
            Message::Event(Ok(event)) if !event.need_rescan() => {
                for path in &event.paths {
                    self.handle_path(event.kind, path)?;
                }
            }
            Message::Event(_) => self.rescan()?,
        }
        Ok(())
    }

    fn handle_path(&mut self, kind: EventKind, path: &Path) -> Result<()> {
        if let Ok(name) = path.strip_prefix(&self.control.folder) {
            if kind.is_create() && name == control::ECHO {
                self.signals.insert(Signal::Echo);
            } else if kind.is_create() && name == control::WAKE {
                self.signals.insert(Signal::Wake);
            }
        } else if path == self.exclude_file {
            self.rescan()?;
        } else if !is_folder_attribute_change(kind, path) {
            let changes = self.watcher.changes_at(path)?;
            self.add(changes);
        }
        Ok(())
    }

    fn add(&mut self, changes: Vec<Change>) {
        if !changes.is_empty() {
            self.last_change = Instant::now();
            self.changes.extend(changes);
        }
    }
}

fn is_folder_attribute_change(kind: EventKind, path: &Path) -> bool {
    let is_rename = matches!(kind, EventKind::Modify(ModifyKind::Name(_)));
    kind.is_modify() && !is_rename && path.is_dir()
}
