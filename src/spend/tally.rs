//! The total of one session or one day, in which each request counts once however often it is added.
//!
//! The file is a header with the total, and then a record for each request. Reading the total costs one small read.
//! The header is written last and adding twice does no harm, so hooks can race or be killed and the total stays exact.
//!
//! A damaged or deleted tally starts again in a new epoch. Cursors see that, and count their files again.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::domain::usage::fingerprint;
use crate::sys::files;
use crate::sys::lock::Lock;

/// Each is a row of little-endian numbers that ends in their checksum.
const HEADER_BYTES: u64 = 6 * 8;
const RECORD_BYTES: u64 = 5 * 8;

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

/// How far a tally had grown at some moment. The default is before its start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Length {
    pub epoch: u64,
    pub records: u64,
}

struct Header {
    length: Length,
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

impl Length {
    fn includes(self, earlier: Self) -> bool {
        earlier == Self::default()
            || (earlier.epoch == self.epoch && earlier.records <= self.records)
    }
}

impl Tally {
    pub fn total(&self) -> Result<Amount> {
        Ok(self.header()?.total)
    }

    pub fn epoch(&self) -> Result<u64> {
        Ok(self.header()?.length.epoch)
    }

    /// Whether it still has all that it had at this length.
    pub fn includes(&self, earlier: Length) -> Result<bool> {
        if earlier == Length::default() {
            return Ok(true);
        }
        Ok(self.header()?.length.includes(earlier))
    }

    /// Adds requests by their ids. Of two amounts for one request, the larger counts.
    ///
    /// Gives the new length, to pass as `known` with the same file's next requests. Nobody can have added those before
    /// they were made, so only later records are searched for them. `None` if what it had at `known` is lost.
    pub fn add(&self, requests: &[(u64, Amount)], known: Length) -> Result<Option<Length>> {
        if requests.is_empty() {
            return Ok(Some(known));
        }
        self.under_lock(|file, mut header| {
            let mut counted = BTreeMap::new();
            for (id, _) in requests {
                counted.insert(*id, Amount::default());
            }
            let first = known.records.saturating_sub(RECENT_RECORDS);
            if !look_up(file, first..header.length.records, &mut counted)? {
                header = Header::start(file)?;
                counted.clear();
            }
            if !header.length.includes(known) {
                return Ok(None);
            }
            append(file, &mut header, requests, counted)?;
            Ok(Some(header.length))
        })
    }

    fn header(&self) -> Result<Header> {
        if let Ok((file, size)) = files::open(&self.0)
            && let Ok(Some(header)) = Header::read(&file, size)
        {
            return Ok(header);
        }
        // It may only have been caught in the middle of a write.
        self.under_lock(|_, header| Ok(header))
    }

    fn under_lock<T>(&self, work: impl FnOnce(&File, Header) -> io::Result<T>) -> Result<T> {
        let _lock = Lock::guarding(&self.0)?;
        let open_and_work = || {
            let mut options = OpenOptions::new();
            let file = files::open_private(&self.0, options.read(true).write(true).create(true))?;
            let header = match Header::read(&file, file.metadata()?.len())? {
                Some(header) => header,
                None => Header::start(&file)?,
            };
            work(&file, header)
        };
        open_and_work().with_context(|| format!("cannot write {}", self.0.display()))
    }
}

/// Fills in the amounts that these records have for the ids in `counted`. False if one is damaged.
fn look_up(
    mut file: &File,
    records: std::ops::Range<u64>,
    counted: &mut BTreeMap<u64, Amount>,
) -> io::Result<bool> {
    file.seek(SeekFrom::Start(offset_of(records.start)))?;
    let mut reader = BufReader::new(file);
    for _ in records {
        let Some([id, fields @ ..]) = read_row::<4>(&mut reader)? else {
            return Ok(false);
        };
        if let Some(amount) = counted.get_mut(&id) {
            *amount = Amount::from_fields(fields);
        }
    }
    Ok(true)
}

fn append(
    mut file: &File,
    header: &mut Header,
    requests: &[(u64, Amount)],
    mut counted: BTreeMap<u64, Amount>,
) -> io::Result<()> {
    // Whatever a kill or a full disk left after the last counted record is written over.
    file.seek(SeekFrom::Start(offset_of(header.length.records)))?;
    let mut bytes = Vec::new();
    for &(id, amount) in requests {
        let earlier = counted.entry(id).or_default();
        if amount > *earlier {
            header.total = header.total.replacing(*earlier, amount);
            header.length.records += 1;
            *earlier = amount;
            put_row(&mut bytes, &[id], amount);
        }
    }
    file.write_all(&bytes)?;
    header.write(file)
}

fn offset_of(record: u64) -> u64 {
    HEADER_BYTES + record * RECORD_BYTES
}

impl Header {
    /// Begins a new epoch, with no records.
    fn start(file: &File) -> io::Result<Self> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let header = Self {
            length: Length {
                epoch: now.unwrap_or_default().as_nanos() as u64,
                records: 0,
            },
            total: Amount::default(),
        };
        header.write(file)?;
        Ok(header)
    }

    /// `None` if it is damaged, or the file lacks records that it counts.
    fn read(mut file: &File, size: u64) -> io::Result<Option<Self>> {
        if size < HEADER_BYTES {
            return Ok(None);
        }
        let Some([epoch, records, fields @ ..]) = read_row::<5>(&mut file)? else {
            return Ok(None);
        };
        if (size - HEADER_BYTES) / RECORD_BYTES < records {
            return Ok(None);
        }
        Ok(Some(Self {
            length: Length { epoch, records },
            total: Amount::from_fields(fields),
        }))
    }

    fn write(&self, mut file: &File) -> io::Result<()> {
        let Length { epoch, records } = self.length;
        let mut bytes = Vec::new();
        put_row(&mut bytes, &[epoch, records], self.total);
        file.rewind()?;
        file.write_all(&bytes)
    }
}

fn put_row(bytes: &mut Vec<u8>, numbers: &[u64], amount: Amount) {
    let start = bytes.len();
    for number in numbers.iter().chain(&amount.fields()) {
        bytes.extend(number.to_le_bytes());
    }
    let checksum = fingerprint([&bytes[start..]]);
    bytes.extend(checksum.to_le_bytes());
}

/// `None` if its checksum is wrong.
fn read_row<const N: usize>(from: &mut impl Read) -> io::Result<Option<[u64; N]>> {
    let mut buffer = [[0; 8]; HEADER_BYTES as usize / 8];
    from.read_exact(buffer[..=N].as_flattened_mut())?;
    if fingerprint([buffer[..N].as_flattened()]) != u64::from_le_bytes(buffer[N]) {
        return Ok(None);
    }
    let numbers = std::array::from_fn(|at| u64::from_le_bytes(buffer[at]));
    Ok(Some(numbers))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn amount(tokens: u64) -> Amount {
        Amount::from_fields([tokens, 3 * tokens, 4 * tokens])
    }

    #[test]
    fn the_total_is_each_requests_largest_amount_whatever_the_order_and_the_torn_writes() {
        let mut random = fastrand::Rng::with_seed(16);
        let folder = tempfile::tempdir().unwrap();
        let tally = Tally(folder.path().join("total"));
        let mut largest = BTreeMap::<u64, u64>::new();
        for _ in 0..200 {
            let mut batch = Vec::new();
            for _ in 0..random.usize(1..10) {
                let id = random.u64(..400);
                let tokens = random.u64(1..1000);
                batch.push((id, amount(tokens)));
                let most = largest.entry(id).or_default();
                *most = tokens.max(*most);
            }
            tally.add(&batch, Length::default()).unwrap();
            if random.u8(..10) == 0 {
                let mut file = OpenOptions::new().append(true).open(&tally.0).unwrap();
                file.write_all(&vec![7; random.usize(..100)]).unwrap();
            }
            assert_eq!(tally.total().unwrap(), amount(largest.values().sum()));
        }
    }

    #[test]
    fn damage_at_any_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let tally = Tally(folder.path().join("total"));
        let requests = [(1, amount(10)), (2, amount(20))];
        let known = tally.add(&requests, Length::default()).unwrap().unwrap();
        let whole = fs::read(&tally.0).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                fs::write(&tally.0, damaged).unwrap();
                assert_eq!(tally.add(&requests, known).unwrap(), None);
                tally.add(&requests, Length::default()).unwrap();
                assert_eq!(tally.total().unwrap(), amount(30));
            }
        }
    }
}
