//! The bounds on reading a command. They count levels and steps, never time, so a busy machine gets the same answer.

/// Levels of brackets, substitutions, compound commands, functions and nested shells.
pub const MAX_DEPTH: usize = 64;
/// Entries of the file system that one command's globs, searches and copies look at.
pub const MAX_ENTRIES: usize = 250_000;
/// Paths that one command's globs and searches hand to the rules.
pub const MAX_MATCHES: usize = 50_000;
/// Bytes of files that are searched to learn which of them `grep -l` names.
pub const MAX_SEARCHED: usize = 64 << 20;
/// A longer range, such as `{1..100000}`, is taken as a list of unknown length.
pub const MAX_RANGE: u64 = 10_000;

/// A loop over more numbers or matches than this is walked once, with a count.
pub const MAX_ROUNDS: usize = 64;

/// How much of a file of settings, such as `.env`, is looked at.
pub const MAX_SETTINGS_FILE: usize = 1 << 16;

/// A step is roughly the handling of one byte.
pub const MAX_STEPS: usize = 16_000_000;
/// What visiting one node of the tree, or recording one effect, counts for.
pub const STEPS_PER_COMMAND: usize = 64;
/// What one look at the disk counts for.
pub const STEPS_PER_LOOKUP: usize = 512;
/// What starting git counts for.
pub const STEPS_PER_GIT: usize = 64_000;

/// Why a command cannot be read to its end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unreadable {
    TooLong,
    TooDeep,
    TooMuchWork,
    TooManyEntries,
    TooManyMatches,
    TooManySearches,
    TooMuchText,
    Syntax(String),
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLong => write!(
                out,
                "it is longer than {} MiB",
                crate::domain::limits::MAX_TEXT >> 20
            ),
            Self::TooDeep => write!(out, "it nests more than {MAX_DEPTH} levels deep"),
            Self::TooMuchWork => write!(
                out,
                "it takes more than {} million steps to follow",
                MAX_STEPS / 1_000_000
            ),
            Self::TooManyEntries => write!(
                out,
                "it looks through more than {MAX_ENTRIES} files and folders"
            ),
            Self::TooManyMatches => write!(out, "it acts on more than {MAX_MATCHES} paths"),
            Self::TooManySearches => write!(out, "it runs too many searches to follow"),
            Self::TooMuchText => write!(
                out,
                "it picks its files by searching more than {} MiB of text",
                MAX_SEARCHED >> 20
            ),
            Self::Syntax(cause) => write!(out, "it does not parse ({cause})"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Steps(usize);

impl Steps {
    pub fn spend(&mut self, steps: usize) -> Result<(), Unreadable> {
        self.0 = self.0.saturating_add(steps);
        if self.are_spent() {
            Err(Unreadable::TooMuchWork)
        } else {
            Ok(())
        }
    }

    pub fn are_spent(&self) -> bool {
        self.0 > MAX_STEPS
    }
}

/// The depth one level below `depth`.
pub fn deeper(depth: usize) -> Result<usize, Unreadable> {
    if depth < MAX_DEPTH {
        Ok(depth + 1)
    } else {
        Err(Unreadable::TooDeep)
    }
}
