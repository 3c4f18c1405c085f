//! An empty file whose presence and time are all that it says. It needs no lock, and no crash can damage it.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::domain::text::digest;
use crate::domain::time::Time;
use crate::sys::{clock, files};

pub struct Mark(pub(super) PathBuf);

impl Mark {
    /// The mark in `folder` that stands for `name`, which may be any bytes.
    pub(super) fn named(folder: &Path, name: impl AsRef<[u8]>) -> Self {
        Self(folder.join(file_name(name)))
    }

    pub fn time(&self) -> Option<Time> {
        files::modified(&self.0)
    }

    pub fn is_set(&self) -> bool {
        self.time().is_some()
    }

    pub fn is_within(&self, span: Duration) -> bool {
        self.time()
            .is_some_and(|time| time.is_within(span, clock::now()))
    }

    pub fn set(&self) {
        let file = files::open_private(&self.0, OpenOptions::new().write(true).create(true));
        if let Ok(file) = file {
            let _ = file.set_modified(clock::now().into());
        }
    }

    pub fn clear(&self) {
        let _ = fs::remove_file(&self.0);
    }

    /// Sets the mark, and is true for exactly one of the processes that try. Where it cannot be set, for them all.
    pub fn is_first(&self) -> bool {
        let created = files::open_private(&self.0, OpenOptions::new().write(true).create_new(true));
        match created {
            Ok(_) => true,
            Err(error) => error.kind() != ErrorKind::AlreadyExists,
        }
    }

    /// As [`Self::is_first`], but true again once `span` has passed.
    pub fn is_first_within(&self, span: Duration) -> bool {
        if let Some(time) = self.time()
            && !time.is_within(span, clock::now())
        {
            self.clear();
        }
        self.is_first()
    }
}

/// A short file name for any bytes, such as an id that a payload gave.
pub(super) fn file_name(name: impl AsRef<[u8]>) -> String {
    digest([name])[..20].to_owned()
}
