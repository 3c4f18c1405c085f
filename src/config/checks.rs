//! The `[checks.preflight]` and `[checks.full]` tables. They count only in a project's file.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::schema::keys_at;
use crate::domain::text::shell_word;
use crate::domain::time::Span;

/// A command whose exit code says whether the content is good.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub stage: Stage,
    pub run: Run,
    /// Where it runs, from the repository's top.
    pub dir: PathBuf,
    pub timeout: Span,
    /// Whether its failure fails the whole run.
    pub blocking: bool,
    /// In gitignore syntax. If there are any, it runs only for a change that touches one.
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Preflight,
    Full,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a shell line or an array of arguments")]
pub enum Run {
    Shell(String),
    Argv(Vec<String>),
}

impl Check {
    /// A blocking check of everything, with its stage's usual timeout.
    pub fn new(name: impl Into<String>, stage: Stage, run: Run) -> Self {
        let minutes = match stage {
            Stage::Preflight => 10,
            Stage::Full => 30,
        };
        Self {
            name: name.into(),
            stage,
            run,
            dir: PathBuf::new(),
            timeout: Span(Duration::from_mins(minutes)),
            blocking: true,
            paths: Vec::new(),
        }
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Preflight => "preflight",
            Self::Full => "full",
        }
    }
}

impl Run {
    fn is_blank(&self) -> bool {
        match self {
            Self::Shell(line) => line.trim().is_empty(),
            Self::Argv(words) => words.first().is_none_or(String::is_empty),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell(line) => f.write_str(line),
            Self::Argv(words) => {
                let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
                f.write_str(&quoted.join(" "))
            }
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    preflight: Entries,
    full: Entries,
}

impl Section {
    /// The preflight checks and then the full ones, each in the order written.
    pub fn list(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for (stage, entries) in [
            (Stage::Preflight, &self.preflight),
            (Stage::Full, &self.full),
        ] {
            for (name, entry) in &entries.0 {
                let mut check = Check::new(name, stage, entry.run.clone());
                check.timeout = entry.timeout.unwrap_or(check.timeout);
                check.blocking = entry.is_blocking();
                check.paths = entry.paths.clone();
                check.dir = entry.dir.clone();
                checks.push(check);
            }
        }
        checks
    }

    /// Whether the check of this name is marked as having failed when `gate init` wrote it.
    pub fn was_already_failing(&self, name: &str) -> bool {
        let mut entries = self.preflight.0.iter().chain(&self.full.0);
        entries.any(|(own_name, entry)| own_name == name && entry.already_failing)
    }

    pub fn is_empty(&self) -> bool {
        self.preflight.0.is_empty() && self.full.0.is_empty()
    }

    pub(super) fn tighten_with(&mut self, other: &Self) {
        self.preflight.tighten_with(&other.preflight);
        self.full.tighten_with(&other.full);
    }
}

#[derive(Debug, Clone, Default)]
struct Entries(Vec<(String, Entry)>);

impl Entries {
    /// Every check of `other` is kept. Where both have a name, a blocking check of `other` wins.
    fn tighten_with(&mut self, other: &Self) {
        for (name, entry) in &other.0 {
            match self.0.iter_mut().find(|(own_name, _)| own_name == name) {
                Some((_, own)) if entry.is_blocking() => *own = entry.clone(),
                Some(_) => {}
                None => self.0.push((name.clone(), entry.clone())),
            }
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
struct Entry {
    run: Run,
    timeout: Option<Span>,
    blocking: Option<bool>,
    #[serde(default)]
    already_failing: bool,
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    dir: PathBuf,
}

impl Entry {
    fn is_blocking(&self) -> bool {
        self.blocking.unwrap_or(true)
    }
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder;

        impl<'de> de::Visitor<'de> for InOrder {
            type Value = Entries;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a table of checks by name")
            }

            fn visit_map<M: de::MapAccess<'de>>(self, mut map: M) -> Result<Entries, M::Error> {
                let mut entries = Vec::new();
                while let Some(name) = map.next_key()? {
                    entries.push((name, map.next_value_seed(AnyForm)?));
                }
                Ok(Entries(entries))
            }
        }

        deserializer.deserialize_map(InOrder)
    }
}

/// Reads a check in any of its three forms. An untagged enum would hide which key of a table is wrong.
struct AnyForm;

impl AnyForm {
    fn only<E: de::Error>(run: Run) -> Result<Entry, E> {
        Self::accept(Entry {
            run,
            timeout: None,
            blocking: None,
            already_failing: false,
            paths: Vec::new(),
            dir: PathBuf::new(),
        })
    }

    fn accept<E: de::Error>(entry: Entry) -> Result<Entry, E> {
        if entry.run.is_blank() {
            Err(E::custom("a check needs a command to run"))
        } else {
            Ok(entry)
        }
    }
}

impl<'de> de::DeserializeSeed<'de> for AnyForm {
    type Value = Entry;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Entry, D::Error> {
        // Naming the fields lets an unknown key be compared with them. TOML still gives whichever form is there.
        deserializer.deserialize_struct("Entry", keys_at::<Entry>(&[]), self)
    }
}

impl<'de> de::Visitor<'de> for AnyForm {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a shell line, an array of arguments, or a table with `run`")
    }

    fn visit_str<E: de::Error>(self, line: &str) -> Result<Entry, E> {
        Self::only(Run::Shell(line.to_owned()))
    }

    fn visit_seq<S: de::SeqAccess<'de>>(self, words: S) -> Result<Entry, S::Error> {
        let words = Vec::deserialize(SeqAccessDeserializer::new(words))?;
        Self::only(Run::Argv(words))
    }

    fn visit_map<M: de::MapAccess<'de>>(self, table: M) -> Result<Entry, M::Error> {
        Self::accept(Entry::deserialize(MapAccessDeserializer::new(table))?)
    }
}
