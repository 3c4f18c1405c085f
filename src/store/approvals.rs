//! Requests that wait for `gate approve`. Each is a file named after what it asks, so finding one is a single read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::document::{self, Document};
use crate::domain::grant::Call;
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
    key: String,
    state: State,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Waiting,
    Approved,
    Spent(Option<Call>),
}

impl Document for Approval {
    const VERSION: u32 = 1;
}

/// Exactly what is asked for, and where.
#[derive(Debug, Clone)]
pub struct Key {
    digest: String,
    folder: PathBuf,
}

impl Key {
    pub fn new(exact: &str, folder: &Path) -> Self {
        let digest = digest([exact.as_bytes(), folder.as_os_str().as_encoded_bytes()]);
        Self {
            digest,
            folder: paths::lossy(folder),
        }
    }

    pub fn id(&self) -> &str {
        &self.digest[..ID_LENGTH]
    }

    /// Puts the request on the waiting list for `patience`, unless it is there or approved already.
    pub fn request(&self, what: &str, patience: Duration) -> Result<()> {
        if let Some(open) = load(self.id()).filter(|open| !matches!(open.state, State::Spent(_))) {
            ensure!(
                open.key == self.digest,
                "another request has the id {}",
                self.id()
            );
            return Ok(());
        }
        let approval = Approval {
            id: self.id().to_owned(),
            what: clipped(what, 2000),
            folder: self.folder.clone(),
            expires: clock::now() + patience,
            key: self.digest.clone(),
            state: State::Waiting,
        };
        document::save(&file(self.id()), &approval)
    }

    pub fn is_approved(&self) -> bool {
        self.own()
            .is_some_and(|approval| approval.state == State::Approved)
    }

    /// Uses the approval up. It stays good for the one `call`, which other hooks may see too.
    pub fn spend(&self, call: Option<&Call>) -> bool {
        let spend = || {
            self.own()
                .filter(|approval| approval.state != State::Waiting)?;
            let _lock = Lock::guarding(&folder()).ok()?;
            let approval = self.own()?;
            let spent = State::Spent(call.cloned());
            if approval.state == State::Approved {
                return document::save(
                    &file(self.id()),
                    &Approval {
                        state: spent,
                        ..approval
                    },
                )
                .ok();
            }
            (call.is_some() && approval.state == spent).then_some(())
        };
        spend().is_some()
    }

    fn own(&self) -> Option<Approval> {
        load(self.id()).filter(|approval| approval.key == self.digest)
    }
}

/// Approves a waiting request for `ttl`.
pub fn approve(id: &str, ttl: Duration) -> Result<Approval> {
    let _lock = Lock::guarding(&folder())?;
    let open = waiting()
        .into_iter()
        .find(|approval| approval.id.eq_ignore_ascii_case(id));
    let open = open.with_context(|| {
        format!("no request `{id}` is waiting; `gate approve` lists those that are")
    })?;
    let approval = Approval {
        state: State::Approved,
        expires: clock::now() + ttl,
        ..open
    };
    document::save(&file(&approval.id), &approval)?;
    Ok(approval)
}

/// The one that expires first comes first.
pub fn waiting() -> Vec<Approval> {
    let approvals = files::entries(&folder()).filter_map(|file| load(file.file_stem()?.to_str()?));
    let mut waiting: Vec<Approval> = approvals
        .filter(|approval| approval.state == State::Waiting)
        .collect();
    waiting.sort_by_key(|approval| approval.expires);
    waiting
}

fn load(id: &str) -> Option<Approval> {
    document::load::<Approval>(&file(id))
        .ok()?
        .filter(|approval| approval.expires > clock::now())
}

fn file(id: &str) -> PathBuf {
    folder().join(format!("{id}.json"))
}

pub(super) fn folder() -> PathBuf {
    places::state_dir().join("approvals")
}
