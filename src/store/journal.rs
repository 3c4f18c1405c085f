//! The journal: one JSON line for each decision and each finished agent. It holds no prompts and no file contents.
//!
//! A line is appended in one write, so hooks need no lock and their cost does not grow with the journal.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// One agent's launch, inside a workflow or not.
    Launch,
    /// A workflow's script, judged before it runs.
    Workflow,
    /// A finished agent, with its tokens.
    Agent,
    Edit,
    Read,
    Command,
    Commit,
    Settings,
    /// A person made or revoked a grant or an approval.
    Grant,
    Loop,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Allowed,
    /// Allowed by a grant or an approval.
    Granted,
    Downgraded,
    Asked,
    Denied,
    /// Denied because a budget was spent.
    Capped,
    Started,
    Committed,
    Finished,
    Revoked,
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
        let mut file = files::open_private(
            &live_file(),
            OpenOptions::new().read(true).append(true).create(true),
        )?;
        let mut last = [b'\n'];
        let size = file
            .seek(SeekFrom::End(-1))
            .and_then(|at| file.read_exact(&mut last).map(|()| at));
        // A write that a crash or a full disk cut short must not take this line with it.
        let mut line = if last == [b'\n'] {
            Vec::new()
        } else {
            vec![b'\n']
        };
        serde_json::to_writer(&mut line, self)?;
        line.push(b'\n');
        file.write_all(&line)?;
        if size.is_ok_and(|size| size > SEGMENT_BYTES) {
            prune();
        }
        Ok(())
    }

    /// `None` for a line that is damaged or from a newer gate.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice::<Self>(line)
            .ok()
            .filter(|entry| entry.version <= VERSION)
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
    let (live, now) = (live_file(), clock::now());
    let Ok(Some(_lock)) = Lock::try_at(&live.with_extension("lock")) else {
        return;
    };
    let is_old = || {
        entries_in(&live)
            .flatten()
            .next()
            .is_some_and(|first| now.since(first.time) > SEGMENT_AGE)
    };
    if fs::metadata(&live).is_ok_and(|metadata| metadata.len() > SEGMENT_BYTES) || is_old() {
        let folder = segments_folder();
        let name = format!("{}.jsonl", now.to_string().replace(':', ""));
        let _ = fs::create_dir_all(&folder).and_then(|()| fs::rename(&live, folder.join(name)));
    }
    for (newer, segment) in segments().iter().rev().enumerate() {
        if newer >= KEPT_SEGMENTS
            || files::modified(segment).is_some_and(|time| now.since(time) > KEPT_AGE)
        {
            let _ = fs::remove_file(segment);
        }
    }
}
