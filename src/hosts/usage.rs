//! The part of a host's table that says where it records usage, and how to read it.
//!
//! A file is read from a [`Position`], so that a later read costs only what was appended.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::domain::time::Time;
use crate::domain::usage::{PlanWindow, Request, Usage, fingerprint};
use crate::sys::files;

/// A longer line is counted as unreadable. No model's reply comes near it.
const MAX_LINE: u64 = 64 << 20;

/// How many bytes before a position must be unchanged for the file to count as only appended to.
const CHECKED_BYTES: u64 = 256;

pub struct UsageRecords {
    /// The folders, inside the host's own, that hold records at any depth.
    pub folders: &'static [&'static str],
    pub format: Format,
    /// Fills in what a file's name, and the files beside it, say about its conversation.
    pub identify: fn(file: &Path, &mut Conversation),
    /// The files of a session's agents that changed after a time.
    pub agent_files: fn(transcript: &Path, session: &str, changed_after: Time) -> Vec<PathBuf>,
}

pub enum Format {
    /// The transcript has JSON lines. Only those with one of the markers are parsed.
    Lines {
        markers: &'static [&'static str],
        parse: Parse,
    },
    /// A JSON file beside the transcript, with this extension, is rewritten with running totals.
    Totals {
        extension: &'static str,
        parse: Parse,
    },
}

pub type Parse = fn(json: &[u8], &mut Reading<'_>) -> serde_json::Result<()>;

/// Whose requests a file holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub session: Option<String>,
    pub cwd: Option<PathBuf>,
    /// `None` for a session's main conversation.
    pub agent: Option<String>,
    pub agent_type: Option<String>,
    pub workflow: Option<String>,
}

/// How far a file has been read, and what a parser must remember to go on from there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    pub offset: u64,
    /// A fingerprint of the bytes just before the offset.
    pub check: u64,
    pub conversation: Conversation,
    pub plan: Vec<PlanWindow>,
    /// The host's own id for the file's conversation.
    pub thread: Option<String>,
    /// The model in use, for records that do not name it.
    pub model: Option<String>,
    /// The last running totals.
    pub totals: Usage,
    /// The running totals when the model or the day last changed, and the time of the last totals.
    pub earlier_totals: Usage,
    pub totals_time: Time,
    /// The file has a record for each request, so its running totals are not needed.
    pub has_requests: bool,
    /// Keys of the records that a fork may have copied from its parent. Emptied at its first own record.
    pub inherited: Vec<u64>,
}

/// One pass over the new part of a file.
pub struct Reading<'a> {
    pub file: &'a Path,
    /// The time of a record that has none.
    pub modified: Time,
    pub position: Position,
    pub requests: Vec<Request>,
    pub unreadable: u64,
}

impl UsageRecords {
    /// For a host that records none.
    pub const NONE: Self = Self {
        folders: &[],
        format: Format::Lines {
            markers: &[],
            parse: |_, _| Ok(()),
        },
        identify: |_, _| {},
        agent_files: |_, _, _| Vec::new(),
    };

    /// The file that holds a transcript's usage.
    pub fn file_of(&self, transcript: &Path) -> PathBuf {
        match self.format {
            Format::Lines { .. } => transcript.to_owned(),
            Format::Totals { extension, .. } => transcript.with_extension(extension),
        }
    }

    /// Every file of records in a host's folder that changed after a time.
    pub fn files_in(&self, host_folder: &Path, changed_after: Time) -> Vec<PathBuf> {
        let extension = match self.format {
            Format::Lines { .. } => "jsonl",
            Format::Totals { extension, .. } => extension,
        };
        let mut found = Vec::new();
        for folder in self.folders {
            let folder = host_folder.join(folder);
            found.extend(changed_files(&folder, extension, changed_after));
        }
        found
    }

    /// A session's transcript, if it changed after a time. Its name ends in the session's id.
    pub fn transcript(
        &self,
        host_folder: &Path,
        session: &str,
        changed_after: Time,
    ) -> Option<PathBuf> {
        let end = format!("{session}.jsonl");
        for folder in self.folders {
            for file in changed_files(&host_folder.join(folder), "jsonl", changed_after) {
                if file.to_string_lossy().ends_with(&end) {
                    return Some(file);
                }
            }
        }
        None
    }

    /// Reads on from `position`, or from the start if the file was rewritten since.
    pub fn read<'a>(&self, path: &'a Path, position: Position) -> io::Result<Reading<'a>> {
        let (mut file, size) = files::open(path)?;
        let mut reading = Reading {
            file: path,
            modified: file.metadata()?.modified()?.into(),
            position,
            requests: Vec::new(),
            unreadable: 0,
        };
        match self.format {
            Format::Lines { markers, parse } => {
                let offset = reading.position.offset;
                if offset > size || check_before(&mut file, offset)? != reading.position.check {
                    reading.position = Position::default();
                }
                reading.parse_lines(&mut file, size, markers, parse)?;
                reading.position.check = check_before(&mut file, reading.position.offset)?;
            }
            Format::Totals { parse, .. } => {
                let mut json = Vec::new();
                file.take(MAX_LINE).read_to_end(&mut json)?;
                reading.parse(&json, parse);
            }
        }
        Ok(reading)
    }

    /// The tokens of one transcript, by model. Of one that a session shares with its agents, only those of `agent`.
    pub fn by_model(&self, transcript: &Path, agent: Option<&str>) -> BTreeMap<String, Usage> {
        let mut totals = BTreeMap::<String, Usage>::new();
        let file = self.file_of(transcript);
        let Ok(reading) = self.read(&file, Position::default()) else {
            return totals;
        };
        let mut latest = BTreeMap::new();
        for request in reading.requests {
            if agent.is_none() || request.agent.as_deref() == agent {
                latest.insert(request.id, request);
            }
        }
        for request in latest.into_values() {
            *totals.entry(request.model).or_default() += request.usage;
        }
        totals
    }
}

impl Conversation {
    pub fn of_session(session: &str) -> Self {
        Self {
            session: Some(session.to_owned()),
            ..Self::default()
        }
    }
}

impl Reading<'_> {
    /// A request that spans rows in a row is kept once, as its last row has it.
    pub fn add(&mut self, request: Request) {
        if request.usage == Usage::default() {
            return;
        }
        match self.requests.last_mut() {
            Some(last) if last.id == request.id => *last = request,
            _ => self.requests.push(request),
        }
    }

    /// An id for the record being parsed, if it has none of its own.
    pub fn id_of_line(&self) -> u64 {
        let path = self.file.as_os_str().as_encoded_bytes();
        fingerprint([path, &self.position.offset.to_le_bytes()])
    }

    /// A record's time, from its RFC 3339 stamp.
    pub fn time(&self, stamp: Option<&str>) -> Time {
        match stamp.map(humantime::parse_rfc3339) {
            Some(Ok(time)) => time.into(),
            _ => self.modified,
        }
    }

    fn parse_lines(
        &mut self,
        file: &mut File,
        size: u64,
        markers: &[&str],
        parse: Parse,
    ) -> io::Result<()> {
        let finders: Vec<Finder<'_>> = markers.iter().map(Finder::new).collect();
        let unread = size - self.position.offset;
        file.seek(SeekFrom::Start(self.position.offset))?;
        let mut reader =
            BufReader::with_capacity(unread.min(128 << 10) as usize, file.take(unread));
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = (&mut reader).take(MAX_LINE).read_until(b'\n', &mut line)? as u64;
            if length == MAX_LINE {
                self.unreadable += 1;
            } else if !line.ends_with(b"\n") && !is_json(&line) {
                // The end, or a line that the host is still writing.
                return Ok(());
            } else if finders.iter().any(|finder| finder.find(&line).is_some()) {
                self.parse(&line, parse);
            }
            self.position.offset += length;
        }
    }

    fn parse(&mut self, json: &[u8], parse: Parse) {
        if parse(without_bom(json), self).is_err() {
            self.unreadable += 1;
        }
    }
}

fn without_bom(json: &[u8]) -> &[u8] {
    json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json)
}

fn is_json(line: &[u8]) -> bool {
    !line.is_empty() && serde_json::from_slice::<IgnoredAny>(without_bom(line)).is_ok()
}

fn check_before(file: &mut File, offset: u64) -> io::Result<u64> {
    if offset == 0 {
        return Ok(0);
    }
    let mut bytes = vec![0; offset.min(CHECKED_BYTES) as usize];
    file.seek(SeekFrom::Start(offset - bytes.len() as u64))?;
    file.read_exact(&mut bytes)?;
    Ok(fingerprint([bytes.as_slice()]))
}

/// The files at any depth that have this extension and changed after a time.
pub fn changed_files(folder: &Path, extension: &str, changed_after: Time) -> Vec<PathBuf> {
    /// Deep enough for every host, and an end to a cycle of links.
    const MAX_DEPTH: u32 = 8;

    let suffix = format!(".{extension}");
    let mut found = Vec::new();
    let mut folders = vec![(folder.to_owned(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        let Ok(entries) = folder.read_dir() else {
            continue;
        };
        for entry in entries.flatten() {
            let path = entry.path();
            if path.to_string_lossy().ends_with(&suffix) {
                if files::modified(&path) >= Some(changed_after) {
                    found.push(path);
                }
            } else if depth < MAX_DEPTH && entry.file_type().is_ok_and(|kind| !kind.is_file()) {
                folders.push((path, depth + 1));
            }
        }
    }
    found
}
