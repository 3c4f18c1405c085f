//! The total of one session or one day, in which each request counts once however often it is added.
//!
//! The file is a list of fixed-size records that each end in the running total, so reading the total costs one small
//! read. Since adding twice does no harm, hooks can race or be killed anywhere and the total stays exact.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::sys::files;
use crate::sys::lock::Lock;

/// A request's id, its amount and the running total, as seven little-endian numbers.
const RECORD: u64 = 56;

/// The rows of one reply are never further apart than this many requests.
const RECENT_RECORDS: u64 = 256;

pub struct Tally(pub PathBuf);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Amount {
    pub tokens: u64,
    pub nanodollars: u64,
    /// With the tokens that have no price at their maker's highest rate.
    pub strict_nanodollars: u64,
}

struct Record {
    id: u64,
    amount: Amount,
    total: Amount,
}

impl Amount {
    pub fn dollars(self) -> f64 {
        self.nanodollars as f64 / 1e9
    }

    pub fn strict_dollars(self) -> f64 {
        self.strict_nanodollars as f64 / 1e9
    }

    /// This total, with one of its parts replaced.
    fn replacing(self, old: Self, new: Self) -> Self {
        let mut fields = self.fields();
        for (number, field) in fields.iter_mut().enumerate() {
            let others = field.saturating_sub(old.fields()[number]);
            *field = others.saturating_add(new.fields()[number]);
        }
        Self::from_fields(fields)
    }

    fn fields(self) -> [u64; 3] {
        [self.tokens, self.nanodollars, self.strict_nanodollars]
    }

    fn from_fields([tokens, nanodollars, strict_nanodollars]: [u64; 3]) -> Self {
        Self {
            tokens,
            nanodollars,
            strict_nanodollars,
        }
    }
}

impl Tally {
    pub fn total(&self) -> Result<Amount> {
        let read = || {
            let (mut file, size) = files::open(&self.0)?;
            if size < RECORD {
                return Ok(Amount::default());
            }
            file.seek(SeekFrom::Start((size / RECORD - 1) * RECORD))?;
            io::Result::Ok(Record::read(&mut file)?.total)
        };
        match read() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Amount::default()),
            total => total.with_context(|| format!("cannot read {}", self.0.display())),
        }
    }

    /// Adds requests by their ids. Of two amounts for one request, the larger counts.
    ///
    /// Gives the number of records, to pass as `known` with the same file's next requests. Nobody can have added those
    /// before they were made, so only later records are searched for them. Zero searches all.
    pub fn add(&self, requests: &[(u64, Amount)], known: u64) -> Result<u64> {
        if requests.is_empty() {
            return Ok(known);
        }
        let _lock = Lock::guarding(&self.0)?;
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(true);
        files::open_private(&self.0, &mut options)
            .and_then(|file| append(file, requests, known))
            .with_context(|| format!("cannot write {}", self.0.display()))
    }
}

fn append(mut file: File, requests: &[(u64, Amount)], known: u64) -> io::Result<u64> {
    // Rounding down leaves out a record that a full disk cut short, and it is written over.
    let count = file.metadata()?.len() / RECORD;
    let first = known.min(count).saturating_sub(RECENT_RECORDS);
    let mut counted = BTreeMap::new();
    for (id, _) in requests {
        counted.insert(*id, Amount::default());
    }
    let mut total = Amount::default();
    file.seek(SeekFrom::Start(first * RECORD))?;
    let mut reader = BufReader::new(&file);
    for _ in first..count {
        let record = Record::read(&mut reader)?;
        total = record.total;
        if let Some(amount) = counted.get_mut(&record.id) {
            *amount = record.amount;
        }
    }

    let mut bytes = Vec::new();
    for &(id, amount) in requests {
        let earlier = counted.entry(id).or_default();
        if amount > *earlier {
            total = total.replacing(*earlier, amount);
            *earlier = amount;
            Record { id, amount, total }.write(&mut bytes);
        }
    }
    file.seek(SeekFrom::Start(count * RECORD))?;
    file.write_all(&bytes)?;
    Ok(count + bytes.len() as u64 / RECORD)
}

impl Record {
    fn read(from: &mut impl Read) -> io::Result<Self> {
        let mut bytes = [[0; 8]; 7];
        from.read_exact(bytes.as_flattened_mut())?;
        let numbers = bytes.map(u64::from_le_bytes);
        Ok(Self {
            id: numbers[0],
            amount: Amount::from_fields([numbers[1], numbers[2], numbers[3]]),
            total: Amount::from_fields([numbers[4], numbers[5], numbers[6]]),
        })
    }

    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.id.to_le_bytes());
        for amount in [self.amount, self.total] {
            bytes.extend(amount.fields().map(u64::to_le_bytes).as_flattened());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_is_each_requests_largest_amount_whatever_the_order_and_the_damage() {
        let mut random = fastrand::Rng::with_seed(16);
        let folder = tempfile::tempdir().unwrap();
        let tally = Tally(folder.path().join("total"));
        let mut largest = BTreeMap::<u64, u64>::new();
        for _ in 0..200 {
            let mut batch = Vec::new();
            for _ in 0..random.usize(1..10) {
                let id = random.u64(..400);
                let tokens = random.u64(1..1000);
                batch.push((id, Amount::from_fields([tokens, 3 * tokens, 4 * tokens])));
                let most = largest.entry(id).or_default();
                *most = tokens.max(*most);
            }
            tally.add(&batch, 0).unwrap();
            if random.u8(..10) == 0 {
                let mut file = OpenOptions::new().append(true).open(&tally.0).unwrap();
                let torn = file.metadata().unwrap().len() % RECORD;
                file.write_all(&vec![7; (RECORD - 1 - torn) as usize])
                    .unwrap();
            }
            let total = tally.total().unwrap();
            assert_eq!(total.tokens, largest.values().sum::<u64>());
            assert_eq!(total.nanodollars, 3 * total.tokens);
            assert_eq!(total.strict_nanodollars, 4 * total.tokens);
        }
    }
}
