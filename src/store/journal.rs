//! The journal: one JSON line for each decision and each finished agent. It holds no prompts and no file contents.
//!
//! A line is appended in one write, so hooks need no lock and their cost does not grow with the journal.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use crate::domain::journal::{Kind, Outcome};
use crate::domain::time::Time;
use crate::domain::usage::Usage;
use crate::sys::lock::Lock;
use crate::sys::{clock, files, places};

const VERSION: u32 = 1;

/// The live file is set aside at this size or age, so that pruning only ever deletes whole files.
const SEGMENT_BYTES: u64 = 8 << 20;
const SEGMENT_AGE: Duration = Duration::from_secs(30 * 86_400);

const KEPT_SEGMENTS: usize = 8;
const KEPT_AGE: Duration = Duration::from_secs(90 * 86_400);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: Time,
    pub kind: Kind,
    pub outcome: Outcome,
    /// An agent type, `workflow:<name>`, a path, a program, a grant's pattern or a loop's id.
    pub subject: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The shell command that a rule objected to, with its secrets masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The name of the workflow that the agent belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// A finished agent's id. One that is resumed, or changes model, has further entries with only the new tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// The id of the grant or approval that admitted the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<String>,
    /// A loop's commit id, or the name of its outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
}

impl Entry {
    pub fn new(kind: Kind, outcome: Outcome, subject: &str) -> Self {
        Self {
            version: VERSION,
            time: clock::now(),
            kind,
            outcome,
            subject: subject.chars().take(300).collect(),
            rule: None,
            command: None,
            model: None,
            workflow: None,
            agent: None,
            usage: None,
            grant: None,
            detail: None,
            host: None,
            session: None,
            project: None,
        }
    }

    /// Appends the entry. A journal that cannot be written must not change a verdict, so this cannot fail.
    pub fn record(&self) {
        let _ = self.append();
    }

    fn append(&self) -> io::Result<()> {
        let mut options = OpenOptions::new();
        options.read(true).append(true).create(true);
        let mut file = files::open_private(&live_file(), &mut options)?;
        let mut line = Vec::new();
        let mut size = 0;
        // Seeking fails in an empty file.
        if let Ok(offset) = file.seek(SeekFrom::End(-1)) {
            size = offset;
            let mut last = [0];
            file.read_exact(&mut last)?;
            // A write that a crash or a full disk cut short must not take this line with it.
            if last != [b'\n'] {
                line.push(b'\n');
            }
        }
        serde_json::to_writer(&mut line, self)?;
        line.push(b'\n');
        file.write_all(&line)?;
        if size > SEGMENT_BYTES {
            prune();
        }
        Ok(())
    }

    /// `None` for a line that is damaged or from a newer gate.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let entry: Self = serde_json::from_slice(line).ok()?;
        if entry.version > VERSION {
            return None;
        }
        Some(entry)
    }
}

pub fn live_file() -> PathBuf {
    places::state_dir().join("journal.jsonl")
}

/// Every entry, oldest first, and a `None` for each line that is damaged or from a newer gate.
pub fn entries() -> impl Iterator<Item = Option<Entry>> {
    segments()
        .into_iter()
        .chain([live_file()])
        .flat_map(|file| entries_in(&file))
}

fn entries_in(file: &Path) -> impl Iterator<Item = Option<Entry>> + use<> {
    let lines = File::open(file)
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
    lines
        .filter(|line| !line.trim_ascii().is_empty())
        .map(|line| Entry::parse(&line))
}

/// The files that were set aside, oldest first.
pub(super) fn segments() -> Vec<PathBuf> {
    let mut segments: Vec<PathBuf> = files::entries(&segments_folder()).collect();
    segments.sort();
    segments
}

fn segments_folder() -> PathBuf {
    places::state_dir().join("journal")
}

/// Sets the live file aside if it is large or old, and deletes what is past the limits.
pub fn prune() {
    let live = live_file();
    let now = clock::now();
    let Ok(Some(_lock)) = Lock::try_at(&live.with_extension("lock")) else {
        return;
    };
    if is_full(&live, now) && fs::create_dir_all(segments_folder()).is_ok() {
        let name = format!("{}.jsonl", now.to_string().replace(':', ""));
        let _ = fs::rename(&live, segments_folder().join(name));
    }
    for (newer, segment) in segments().iter().rev().enumerate() {
        let is_old = files::modified(segment).is_some_and(|time| now.since(time) > KEPT_AGE);
        if is_old || newer >= KEPT_SEGMENTS {
            let _ = fs::remove_file(segment);
        }
    }
}

fn is_full(live: &Path, now: Time) -> bool {
    if fs::metadata(live).is_ok_and(|metadata| metadata.len() > SEGMENT_BYTES) {
        return true;
    }
    match entries_in(live).flatten().next() {
        Some(first) => now.since(first.time) > SEGMENT_AGE,
        None => false,
    }
}
