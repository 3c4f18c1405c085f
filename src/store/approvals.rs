//! Requests that wait for `gate approve`. Each is a file named after what it asks, so finding one is a single read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::document::{self, Document};
use crate::domain::grant::{Call, command_digest};
use crate::domain::text::{clipped, digest};
use crate::domain::time::Time;
use crate::sys::lock::Lock;
use crate::sys::{clock, files, paths, places};

const ID_LENGTH: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Approval {
    pub id: String,
    /// What the person is asked to permit, for them to read.
    pub what: String,
    pub folder: PathBuf,
    pub expires: Time,
    /// Set for a shell command, which alone can be approved for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command_digest: Option<String>,
    key: String,
    state: State,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Waiting,
    Approved,
    /// It stays good for the call that spent it, which other hooks may see too.
    Spent(Option<Call>),
}

impl Document for Approval {
    const VERSION: u32 = 1;
}

impl Approval {
    fn admits(&self, call: Option<&Call>) -> bool {
        match &self.state {
            State::Waiting | State::Spent(None) => false,
            State::Approved => true,
            State::Spent(Some(spender)) => call == Some(spender),
        }
    }
}

/// Exactly what is asked for, and where.
#[derive(Debug, Clone)]
pub struct Key {
    digest: String,
    command_digest: Option<String>,
    folder: PathBuf,
}

impl Key {
    pub fn new(exact: &str, folder: &Path) -> Self {
        Self {
            digest: digest([exact.as_bytes(), folder.as_os_str().as_encoded_bytes()]),
            command_digest: None,
            folder: paths::lossy(folder),
        }
    }

    pub fn for_command(self, command: Option<&str>) -> Self {
        Self {
            command_digest: command.map(command_digest),
            ..self
        }
    }

    /// Takes the request off the waiting list.
    pub fn withdraw(&self) {
        if self
            .load()
            .is_some_and(|approval| approval.state == State::Waiting)
        {
            remove(self.id());
        }
    }

    pub fn id(&self) -> &str {
        &self.digest[..ID_LENGTH]
    }

    /// Puts the request on the waiting list, unless it is there or approved already.
    pub fn request(&self, what: &str, lifetime: Duration) -> Result<()> {
        let id = self.id();
        if let Some(existing) = load(id)
            && !matches!(existing.state, State::Spent(_))
        {
            ensure!(
                existing.key == self.digest,
                "another request has the id {id}"
            );
            return Ok(());
        }
        let approval = Approval {
            id: id.to_owned(),
            what: clipped(what, 2000),
            folder: self.folder.clone(),
            expires: clock::now() + lifetime,
            command_digest: self.command_digest.clone(),
            key: self.digest.clone(),
            state: State::Waiting,
        };
        document::save(&file(id), &approval)
    }

    /// Whether it is approved, or was spent on this same call.
    pub fn admits(&self, call: Option<&Call>) -> bool {
        self.load().is_some_and(|approval| approval.admits(call))
    }

    /// Uses the approval up. False if another call did so first.
    pub fn spend(&self, call: Option<&Call>) -> Result<bool> {
        let _lock = Lock::guarding(&folder())?;
        let Some(mut approval) = self.load() else {
            return Ok(false);
        };
        if approval.state != State::Approved {
            return Ok(approval.admits(call));
        }
        approval.state = State::Spent(call.cloned());
        document::save(&file(self.id()), &approval)?;
        Ok(true)
    }

    fn load(&self) -> Option<Approval> {
        load(self.id()).filter(|approval| approval.key == self.digest)
    }
}

/// Approves a waiting request for `ttl`.
pub fn approve(id: &str, ttl: Duration) -> Result<Approval> {
    let _lock = Lock::guarding(&folder())?;
    let mut approval = find_waiting(id)?;
    approval.state = State::Approved;
    approval.expires = clock::now() + ttl;
    document::save(&file(&approval.id), &approval)?;
    Ok(approval)
}

/// A request that cannot be removed expires by itself.
pub fn remove(id: &str) {
    let _ = std::fs::remove_file(file(id));
}

pub fn find_waiting(id: &str) -> Result<Approval> {
    for approval in waiting() {
        if approval.id.eq_ignore_ascii_case(id) {
            return Ok(approval);
        }
    }
    bail!("no request `{id}` is waiting; `gate approve` lists those that are")
}

/// The one that expires first comes first.
pub fn waiting() -> Vec<Approval> {
    let mut waiting = Vec::new();
    for file in files::entries(&folder()) {
        let id = file.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(approval) = load(&id)
            && approval.state == State::Waiting
        {
            waiting.push(approval);
        }
    }
    waiting.sort_by_key(|approval| approval.expires);
    waiting
}

fn load(id: &str) -> Option<Approval> {
    let approval: Approval = document::load(&file(id)).ok()??;
    if approval.expires <= clock::now() {
        return None;
    }
    Some(approval)
}

fn file(id: &str) -> PathBuf {
    folder().join(format!("{id}.json"))
}

pub(super) fn folder() -> PathBuf {
    places::state_dir().join("approvals")
}
