//! Opens and closes calls, and starts turns. A recorder holds its project's lock.

use std::time::SystemTime;

use anyhow::Result;

use super::attribution::Occasion;
use super::entry::{Cause, Entry, new_id};
use super::gap::Gap;
use super::git_state::GitState;
use super::log;
use super::observe::{Observed, observe};
use super::open_calls::{Asker, Call, OpenCall, OpenCalls};
use super::project::{Project, Store, stores_folder};
use super::prune;
use super::watch::Watch;
use crate::sys::lock::Lock;
use crate::sys::{clock, files};
use crate::undo::names::file_list;
use crate::undo::store::{FullPath, LOCK_TIMEOUT, Limits};

/// Every hook reads them all.
const MAX_OPEN_CALLS: usize = 256;

pub struct Recorder<'a> {
    pub(super) project: &'a Project,
    limits: Limits,
    state: OpenCalls,
    /// What it has had to leave out.
    pub gaps: Vec<Gap>,
    _lock: Lock,
}

impl Project {
    /// It takes no lock, so that the end of a turn costs next to nothing.
    pub fn has_open_calls(&self, session: &str) -> bool {
        let state = OpenCalls::load(&self.store).unwrap_or_default();
        state.calls.iter().any(|open| open.call.session == session)
    }

    /// Whether the last scan found a repository here, and there is none now.
    pub fn has_lost_repository(&self) -> bool {
        self.repo.is_none() && GitState::file(&self.store).exists()
    }

    /// The project in which this call is open. A call that changes folder ends in another than its own.
    pub fn with_open_call(session: &str, key: &str) -> Option<Self> {
        for folder in files::entries(&stores_folder()) {
            let state = OpenCalls::load(&Store::at(folder)).unwrap_or_default();
            if state.position(session, key).is_some() {
                return Some(Self::at(&state.root?.0));
            }
        }
        None
    }
}

impl<'a> Recorder<'a> {
    pub fn lock(project: &'a Project, limits: Limits) -> Result<Self> {
        let store = &project.store;
        let lock = Lock::wait(&store.lock_file(), &OpenCalls::file(store), LOCK_TIMEOUT)?;
        let mut state = OpenCalls::load(store)?;
        state.root = Some(FullPath(project.root.clone()));
        let mut gaps = Vec::new();
        if state.was_damaged {
            gaps.push(Gap::Damaged);
        }
        Ok(Self {
            project,
            limits,
            state,
            gaps,
            _lock: lock,
        })
    }

    /// Saves what the call may destroy.
    pub fn open(&mut self, call: Call) -> Result<()> {
        self.begin(call, Cause::Call)?;
        self.save_state()
    }

    pub(super) fn begin(&mut self, call: Call, cause: Cause) -> Result<()> {
        let mut files = call.files.clone();
        let mut folders = call.folders.clone();
        if call.may_change_anything
            && let Some(Observed { tree, .. }) = self.observe(Occasion::Other)?
        {
            let root = &self.project.root;
            files.extend(folders.iter().filter(|it| it.is_file()).cloned());
            files.extend(call.guarded.iter().cloned());
            files.retain(|path| tree.get(path).is_none() && !path.is_dir());
            folders.retain(|path| !path.starts_with(root) && !root.starts_with(path));
        }
        let now = clock::now();
        let repeated = self.state.position(&call.session, &call.key);
        let retried = self.state.oldest_of_too_many_like(&call);
        self.abandon(|position, open| {
            [repeated, retried].contains(&Some(position)) || open.is_overdue(now)
        })?;
        if self.state.calls.len() >= MAX_OPEN_CALLS {
            self.abandon(|position, _| position == 0)?;
            self.gaps.push(Gap::TooManyCalls(MAX_OPEN_CALLS));
        }
        let (watch, too_large) =
            Watch::start(&files, &folders, &self.project.store.blobs, self.limits);
        self.gaps.extend(too_large.into_iter().map(Gap::TooLarge));
        self.state.calls.push(OpenCall::new(call, cause, watch));
        Ok(())
    }

    /// The host asks about a call. That event has no id, so the call is found by its label.
    pub fn note_question(&mut self, session: &str, label: &str) -> Result<()> {
        for OpenCall { call, .. } in &mut self.state.calls {
            if call.session == session && call.label == label {
                call.asked_by.get_or_insert(Asker::Host);
            }
        }
        self.save_state()
    }

    /// For a call that goes on in the background. False if it is not open here.
    pub fn keep_open(&mut self, session: &str, key: &str) -> Result<bool> {
        let Some(position) = self.state.position(session, key) else {
            return Ok(false);
        };
        let call = &mut self.state.calls[position].call;
        call.is_background = true;
        call.asked_by = None;
        self.save_state()?;
        Ok(true)
    }

    /// Records what the call changed. `ran_since` is when it really began, if the host says.
    pub fn close(
        &mut self,
        session: &str,
        key: &str,
        ran_since: Option<SystemTime>,
    ) -> Result<Option<Entry>> {
        let Some(position) = self.state.position(session, key) else {
            return Ok(None);
        };
        Ok(Some(self.finish(position, ran_since, Vec::new())?))
    }

    /// The keys of a session's background calls.
    pub fn background_calls(&self, session: &str) -> Vec<String> {
        let mut keys = Vec::new();
        for OpenCall { call, .. } in &self.state.calls {
            if call.is_background && call.session == session {
                keys.push(call.key.clone());
            }
        }
        keys
    }

    pub(super) fn finish_newest(&mut self, undoes: Vec<String>) -> Result<Entry> {
        self.finish(self.state.calls.len() - 1, None, undoes)
    }

    fn finish(
        &mut self,
        position: usize,
        ran_since: Option<SystemTime>,
        undoes: Vec<String>,
    ) -> Result<Entry> {
        let store = &self.project.store;
        let was_logged = self.state.calls[position].is_logged;
        let may_change_anything = self.state.calls[position].call.may_change_anything;
        let mut scanned = None;
        if may_change_anything {
            let occasion = Occasion::CallEnded {
                position,
                ran_since,
            };
            scanned = self.observe(occasion)?.and_then(|observed| observed.ended);
        }
        let open = self.state.calls.remove(position);
        let mut rest = open.entry();
        rest.is_finished = true;
        rest.undoes = undoes;
        rest.files = open.watch.changes(&store.blobs, self.limits);
        self.state.tell_watches(&rest.files);
        if !rest.is_empty() || !rest.undoes.is_empty() || (was_logged && scanned.is_none()) {
            log::append(store, std::slice::from_ref(&rest))?;
        }

        let mut whole = open.entry();
        let parts = if was_logged {
            log::read_from(store, 0)?
        } else {
            scanned.into_iter().chain([rest]).collect()
        };
        for part in parts {
            if part.id == open.id {
                whole.merge(part);
            }
        }
        let overwritten = whole.overwritten();
        if !overwritten.is_empty() {
            let files = file_list(&self.project.root, &overwritten);
            self.gaps.push(Gap::Overwritten(files));
        }
        self.state.bytes_since_pruning += store.blobs.take_written();
        if prune::is_due(&self.state, self.limits, may_change_anything) {
            prune::all_projects(store, &mut self.state, self.limits);
        }
        self.save_state()?;
        Ok(whole)
    }

    /// A person has sent a prompt.
    pub fn start_turn(&mut self, session: &str) -> Result<()> {
        self.end_turn(session)?;
        if self.state.calls.iter().any(|open| open.call.is_background) {
            self.observe(Occasion::Prompt)?;
        }
        let prompt = Entry::new(new_id(session), Cause::Prompt, session, "");
        log::append(&self.project.store, &[prompt])?;
        self.save_state()
    }

    /// The main agent has stopped, so those of its calls that have not reported back never will.
    pub fn end_turn(&mut self, session: &str) -> Result<()> {
        self.give_up_on(|call| {
            call.session == session && !call.is_background && !call.is_in_subagent
        })
    }

    pub fn end_session(&mut self, session: &str) -> Result<()> {
        self.give_up_on(|call| call.session == session)
    }

    fn give_up_on(&mut self, is_over: impl Fn(&Call) -> bool) -> Result<()> {
        let calls = self.state.calls.iter().map(|open| &open.call);
        let over: Vec<&Call> = calls.filter(|call| is_over(call)).collect();
        if over.is_empty() {
            return Ok(());
        }
        if over.iter().any(|call| call.may_change_anything) {
            self.observe(Occasion::Prompt)?;
        }
        self.abandon(|_, open| is_over(&open.call))?;
        self.save_state()
    }

    /// Brings the log up to date for a command that reads it.
    pub fn catch_up(&mut self) -> Result<()> {
        if self.state.calls.iter().all(|open| open.call.has_snapshot) {
            return Ok(());
        }
        if self
            .state
            .calls
            .iter()
            .any(|it| it.call.may_change_anything)
        {
            self.observe(Occasion::Other)?;
        }
        let store = &self.project.store;
        for position in 0..self.state.calls.len() {
            let open = &mut self.state.calls[position];
            let mut part = open.entry();
            part.files = open.watch.changes(&store.blobs, self.limits);
            if !part.is_empty() {
                open.is_logged = true;
                self.state.tell_watches(&part.files);
                log::append(store, &[part])?;
            }
        }
        self.save_state()
    }

    /// Deletes the entry with this id, or with none, everything that is saved of the project.
    pub fn delete(&mut self, id: Option<&str>) -> Result<()> {
        match id {
            Some(id) => prune::delete_entry(&self.project.store, &self.state, id),
            None => prune::delete_all(&self.project.store),
        }
    }

    /// Forgets calls, and logs what became of their watched files as unfinished.
    fn abandon(&mut self, is_over: impl Fn(usize, &OpenCall) -> bool) -> Result<()> {
        let store = &self.project.store;
        for position in (0..self.state.calls.len()).rev() {
            if !is_over(position, &self.state.calls[position]) {
                continue;
            }
            let open = self.state.calls.remove(position);
            let mut entry = open.entry();
            entry.files = open.watch.changes(&store.blobs, self.limits);
            if !entry.is_empty() {
                self.state.tell_watches(&entry.files);
                log::append(store, &[entry])?;
            }
        }
        Ok(())
    }

    fn save_state(&mut self) -> Result<()> {
        self.state.bytes_since_pruning += self.project.store.blobs.take_written();
        self.state.save(&self.project.store)
    }

    fn observe(&mut self, occasion: Occasion) -> Result<Option<Observed>> {
        let observed = observe(self.project, &mut self.state, self.limits, occasion)?;
        let has_call_ended = matches!(occasion, Occasion::CallEnded { .. });
        match &observed {
            None => self.gaps.push(Gap::TooLarge(self.project.root.clone())),
            Some(observed) if observed.is_first && has_call_ended => self.gaps.push(Gap::Damaged),
            Some(_) => {}
        }
        Ok(observed)
    }
}
