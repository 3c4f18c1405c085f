//! Finds the packs' patterns by program. The table is built by the compiler, and holds offsets into the packs' text.
//!
//! It relies on how a pack is laid out, which a test checks: `id` follows `[[rule]]`, and `commands` has one pattern in
//! single quotes on each line.

use crate::domain::rule::Rule;

pub struct Pack {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! packs {
    ($($name:literal),*) => {
        &[$(Pack { name: $name, text: include_str!(concat!($name, ".toml")) }),*]
    };
}

pub static PACKS: &[Pack] = packs![
    "databases",
    "containers",
    "cloud",
    "publishing",
    "machine",
    "secrets"
];

const HEADER: &str = "[[rule]]";

/// Room for one entry for each program of each pattern. Too little is an error at compile time.
const CAPACITY: usize = 800;

/// Where one rule is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pack: u8,
    start: u16,
}

#[derive(Clone, Copy)]
struct Entry {
    program: u16,
    source: Source,
    pattern: u16,
}

struct Index {
    entries: [Entry; CAPACITY],
    length: usize,
}

static INDEX: Index = build();

impl Source {
    /// The rule's own keys.
    pub fn text(self) -> &'static str {
        let rest = &PACKS[usize::from(self.pack)].text[usize::from(self.start) + HEADER.len()..];
        rest.split(HEADER).next().unwrap_or(rest)
    }

    pub fn rule(self) -> Rule {
        Rule {
            id: self.text().split('"').nth(1).unwrap_or_default(),
            pack: Some(PACKS[usize::from(self.pack)].name),
        }
    }
}

pub fn sources() -> impl Iterator<Item = Source> {
    let mut sources = Vec::new();
    for (pack, Pack { text, .. }) in (0..).zip(PACKS) {
        for (start, _) in text.match_indices(HEADER) {
            sources.push(Source {
                pack,
                start: start as u16,
            });
        }
    }
    sources.into_iter()
}

/// The patterns that name `program`, and now and then one that only has the same hash.
pub fn patterns_for(program: &str) -> Vec<(Source, &'static str)> {
    let wanted = hash(program.as_bytes(), 0, program.len());
    let mut patterns = Vec::new();
    for entry in &INDEX.entries[..INDEX.length] {
        if entry.program == wanted {
            let rest = &PACKS[usize::from(entry.source.pack)].text[usize::from(entry.pattern)..];
            patterns.push((entry.source, rest.split('\'').next().unwrap_or(rest)));
        }
    }
    patterns
}

const fn hash(text: &[u8], mut start: usize, end: usize) -> u16 {
    let mut hash: u16 = 0;
    while start < end {
        hash = hash.wrapping_mul(131).wrapping_add(text[start] as u16);
        start += 1;
    }
    hash
}

const fn build() -> Index {
    let source = Source { pack: 0, start: 0 };
    let mut index = Index {
        entries: [Entry {
            program: 0,
            source,
            pattern: 0,
        }; CAPACITY],
        length: 0,
    };
    let mut pack = 0;
    while pack < PACKS.len() {
        index.add_pack(pack as u8, PACKS[pack].text.as_bytes());
        pack += 1;
    }
    index
}

impl Index {
    const fn add_pack(&mut self, pack: u8, text: &[u8]) {
        assert!(text.len() <= u16::MAX as usize, "split this pack");
        let mut source = Source { pack, start: 0 };
        let mut is_in_commands = false;
        let mut at = 0;
        while at < text.len() {
            match text.split_at(at).1 {
                [b'[', b'[', ..] => source.start = at as u16,
                [b'c', b'o', b'm', b'm', ..] => is_in_commands = true,
                [b']', ..] => is_in_commands = false,
                [b' ', b' ', b'\'', ..] if is_in_commands => self.add_pattern(source, text, at + 3),
                _ => {}
            }
            while text[at] != b'\n' {
                at += 1;
            }
            at += 1;
        }
    }

    const fn add_pattern(&mut self, source: Source, text: &[u8], pattern: usize) {
        let mut start = pattern;
        let mut at = pattern;
        loop {
            if matches!(text[at], b'|' | b' ' | b'\'') {
                self.entries[self.length] = Entry {
                    program: hash(text, start, at),
                    source,
                    pattern: pattern as u16,
                };
                self.length += 1;
                if text[at] != b'|' {
                    return;
                }
                start = at + 1;
            }
            at += 1;
        }
    }
}
