//! Keeps each session's total and the day's up to date, by reading only what the hosts appended to their records.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::cursor::Cursor;
use super::prices::{self, PriceList};
use super::tally::{Amount, Length, Tally};
use crate::config::prices::Prices;
use crate::domain::time::Time;
use crate::domain::usage::{PlanWindow, Request, fingerprint};
use crate::hosts::Host;
use crate::hosts::usage::Conversation;
use crate::store::housekeeping;
use crate::sys::{clock, files};

/// How often the day's total looks for sessions that no hook reports.
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);

/// A file's time can be behind the clock by this much.
const TIME_SLACK: Duration = Duration::from_secs(2);

pub struct Meter<'a> {
    prices: PriceList<'a>,
    /// Totals are kept for each version of the prices, so a changed price applies to what is already spent.
    prices_version: u64,
    now: Time,
    /// What it had to leave out.
    pub problems: Vec<String>,
}

/// A transcript, and what the event that named it says about it.
pub struct Transcript<'a> {
    pub host: Host,
    pub path: &'a Path,
    pub owner: Conversation,
}

/// What a session's records say, besides its total.
#[derive(Default)]
pub struct Notes {
    pub plan: Vec<PlanWindow>,
    pub unpriced_models: Vec<String>,
}

impl Transcript<'_> {
    /// Makes sure that the report will find it. In a host's own folders that takes nothing.
    pub fn remember(&self) -> Result<()> {
        if let Ok(inside) = self.path.strip_prefix(self.host.records_folder())
            && self
                .host
                .usage
                .folders
                .iter()
                .any(|folder| inside.starts_with(folder))
        {
            return Ok(());
        }
        let file = self.host.usage.file_of(self.path);
        if Cursor::exists(&file) {
            return Ok(());
        }
        let cursor = Cursor {
            file,
            host: self.host.name.to_owned(),
            owner: self.owner.clone(),
            ..Cursor::default()
        };
        cursor.save()
    }
}

impl<'a> Meter<'a> {
    pub fn new(prices: &'a Prices) -> Self {
        Self {
            prices: PriceList::new(prices),
            prices_version: prices::version(prices),
            now: clock::now(),
            problems: Vec::new(),
        }
    }

    /// Counts what is new in a transcript and in those of its session's agents.
    pub fn read(&mut self, transcript: &Transcript<'_>) -> Result<Notes> {
        let Transcript { host, path, owner } = transcript;
        let session = owner.session.as_deref().unwrap_or_default();
        let cursor = self.count(*host, &host.usage.file_of(path), Some(owner))?;
        let mut notes = Notes {
            plan: cursor.position.plan,
            unpriced_models: cursor.unpriced_models,
        };
        if owner.agent.is_some() {
            return Ok(notes);
        }

        // Only agents that were active since the last look are opened, so a finished fan-out costs little.
        let stamp = stamp_file(&self.session_tally(session), "agents")?;
        let last_look = files::modified(&stamp).unwrap_or_default();
        let of_agent = Conversation {
            session: owner.session.clone(),
            cwd: owner.cwd.clone(),
            ..Conversation::default()
        };
        for file in (host.usage.agent_files)(path, session, last_look - TIME_SLACK) {
            let cursor = self.count(*host, &file, Some(&of_agent))?;
            notes.unpriced_models.extend(cursor.unpriced_models);
        }
        if !last_look.is_within(TIME_SLACK, self.now) {
            self.stamp(&stamp)?;
        }
        Ok(notes)
    }

    /// Counts every host's records of today, unless that was done a moment ago and `at_once` is false.
    pub fn sweep(&mut self, at_once: bool) -> Result<()> {
        let stamp = stamp_file(&self.day_tally(self.now), "swept")?;
        let last_sweep = files::modified(&stamp);
        if !at_once && last_sweep.is_some_and(|time| time.is_within(SWEEP_INTERVAL, self.now)) {
            return Ok(());
        }
        // With a change of the clocks, a day can have 25 hours.
        let changed_after = self.now - Duration::from_secs(25 * 3600);
        for &host in Host::ALL {
            for file in host.usage.files_in(&host.records_folder(), changed_after) {
                self.count(host, &file, None)?;
            }
        }
        self.stamp(&stamp)
    }

    /// One session with all its agents, as far as it has been read.
    pub fn session_total(&self, session: &str) -> Result<Amount> {
        self.session_tally(session).total()
    }

    /// All sessions since local midnight, as far as they have been read.
    pub fn day_total(&self) -> Result<Amount> {
        self.day_tally(self.now).total()
    }

    /// A session's own files are checked against its tally, and those that a sweep finds against the day's.
    fn count(&mut self, host: Host, file: &Path, named: Option<&Conversation>) -> Result<Cursor> {
        let mut cursor = self.cursor(host, file, named);
        let is_counted = match named {
            Some(_) => self.tally_of(&cursor).includes(cursor.in_session)?,
            None if clock::local(cursor.newest).date() != clock::local(self.now).date() => true,
            None => self.day_tally(self.now).includes(cursor.in_day)?,
        };
        if !is_counted {
            cursor = cursor.rewound();
        }
        self.count_from(host, file, cursor)
    }

    /// Adds a file's new requests to the totals, and only then moves its cursor.
    fn count_from(&mut self, host: Host, file: &Path, mut cursor: Cursor) -> Result<Cursor> {
        let seen = match fs::metadata(file) {
            Ok(metadata) => Some((metadata.len(), metadata.modified()?.into())),
            // A host names a transcript before it writes to it.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(cursor),
            Err(error) => return Ok(self.skip(cursor, &error)),
        };
        if cursor.seen == seen {
            return Ok(cursor);
        }
        let reading = match host.usage.read(file, cursor.position.clone()) {
            Ok(reading) => reading,
            Err(error) => return Ok(self.skip(cursor, &error)),
        };
        if reading.unreadable > 0 {
            self.problems.push(format!(
                "{} has records that it cannot read",
                file.display()
            ));
        }
        if cursor.owner.session.is_none() {
            cursor.owner = reading.position.conversation.clone();
            (host.usage.identify)(file, &mut cursor.owner);
        }
        if !self.add(&reading.requests, &mut cursor)? {
            return self.count_from(host, file, cursor.rewound());
        }
        cursor.position = reading.position;
        cursor.seen = seen;
        cursor.save()?;
        Ok(cursor)
    }

    /// One file that cannot be read must not hide the others.
    fn skip(&mut self, cursor: Cursor, error: &io::Error) -> Cursor {
        self.problems
            .push(format!("cannot read {}: {error}", cursor.file.display()));
        cursor
    }

    /// The stored cursor, or one at the start if the file was counted for another session or at other prices.
    fn cursor(&self, host: Host, file: &Path, named: Option<&Conversation>) -> Cursor {
        let stored = Cursor::load(file).unwrap_or_default();
        let owner = match named {
            Some(named) if named.session != stored.owner.session => named.clone(),
            _ if stored.prices == self.prices_version => return stored,
            _ => stored.owner,
        };
        Cursor {
            file: file.to_owned(),
            host: host.name.to_owned(),
            owner,
            prices: self.prices_version,
            ..Cursor::default()
        }
    }

    /// False if a tally has lost the file's earlier requests. That is never so for a rewound cursor.
    fn add(&mut self, requests: &[Request], cursor: &mut Cursor) -> Result<bool> {
        // A hook that began before midnight can find a request from after it, so the clock is read anew.
        let now = clock::now();
        let today = clock::local(now).date();
        if clock::local(cursor.newest).date() != today {
            cursor.in_day = Length::default();
        }
        let mut of_session = Vec::new();
        let mut of_day = Vec::new();
        for request in requests {
            // A row that is out of order may be a copy of a much earlier one.
            if request.time < cursor.newest {
                cursor.in_session.records = 0;
                cursor.in_day.records = 0;
            }
            cursor.newest = cursor.newest.max(request.time.min(now));
            let cost = self.prices.cost(request);
            if cost.unpriced_tokens > 0 && !cursor.unpriced_models.contains(&request.model) {
                cursor.unpriced_models.push(request.model.clone());
            }
            let amount = Amount {
                tokens: request.usage.total(),
                nanodollars: (cost.dollars.unwrap_or(0.0) * 1e9).round() as u64,
                strict_nanodollars: (self.prices.strict_dollars(request) * 1e9).round() as u64,
            };
            if !request.is_inherited {
                of_session.push((request.id, amount));
            }
            if clock::local(request.time).date() >= today {
                of_day.push((request.id, amount));
            }
        }
        let in_session = self.tally_of(cursor).add(&of_session, cursor.in_session)?;
        let in_day = self.day_tally(now).add(&of_day, cursor.in_day)?;
        let (Some(in_session), Some(in_day)) = (in_session, in_day) else {
            return Ok(false);
        };
        cursor.in_session = in_session;
        cursor.in_day = in_day;
        Ok(true)
    }

    fn tally_of(&self, cursor: &Cursor) -> Tally {
        self.session_tally(cursor.owner.session.as_deref().unwrap_or_default())
    }

    fn session_tally(&self, session: &str) -> Tally {
        let name = fingerprint([session.as_bytes()]);
        Tally(self.tally_path(&format!("{name:016x}")))
    }

    fn day_tally(&self, time: Time) -> Tally {
        Tally(self.tally_path(&clock::local(time).date().to_string()))
    }

    fn tally_path(&self, name: &str) -> PathBuf {
        housekeeping::tallies_folder().join(format!("{name}-{:016x}.v1", self.prices_version))
    }

    /// Dates a file with the time at which this meter began, since it may have missed anything later.
    fn stamp(&self, path: &Path) -> Result<()> {
        files::open_private(path, OpenOptions::new().write(true).create(true))
            .and_then(|file| file.set_modified(self.now.into()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// The file whose time says when other files were last searched for this tally. A new epoch has none yet.
fn stamp_file(tally: &Tally, kind: &str) -> Result<PathBuf> {
    let epoch = tally.epoch()?;
    Ok(tally.0.with_extension(format!("{epoch:x}.{kind}")))
}
