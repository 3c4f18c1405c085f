//! One config file as it was read: its settings, its mistakes, and what the user is told about them.

use std::path::Path;

use super::problem::Problem;
use super::settings::Settings;
use crate::domain::text::clipped;

/// Nobody reads more than this about one file.
const MAX_MISTAKES: usize = 10;

/// Ordered from the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Understood, and without effect. No restriction can be missing because of it.
    NoEffect,
    /// An unknown key, or a value that is valid and probably not what was meant.
    Typo,
    /// A syntax error or a bad value.
    Error,
}

struct Mistake {
    kind: Kind,
    line: Option<usize>,
    cause: String,
}

#[derive(Default)]
pub struct Parsed {
    pub settings: Settings,
    mistakes: Vec<Mistake>,
    worst: Option<Kind>,
}

/// An earlier copy of a file, which had no mistake.
pub struct ValidCopy {
    /// For a message, as in "its last valid copy".
    pub name: String,
    pub settings: Settings,
}

impl Parsed {
    pub fn unreadable(cause: impl ToString) -> Self {
        let mut parsed = Self::default();
        parsed.report(Kind::Error, None, cause.to_string());
        parsed
    }

    pub fn is_valid(&self) -> bool {
        self.worst < Some(Kind::Typo)
    }

    /// The settings, with the restrictions of `earlier`. Each mistake is added to `problems`.
    pub fn finish(
        mut self,
        file: &Path,
        earlier: Option<ValidCopy>,
        problems: &mut Vec<Problem>,
    ) -> Settings {
        let mut in_force = "gate applies all that it can still read".to_owned();
        if let Some(earlier) = earlier {
            in_force += &format!(", and the restrictions of {} stay in force", earlier.name);
            self.settings.tighten_with(earlier.settings);
        }
        self.mistakes.sort_by_key(|mistake| mistake.line);
        for mistake in self.mistakes {
            let cause = clipped(&mistake.cause, 300);
            let message = if mistake.kind == Kind::NoEffect {
                format!("{cause}. It has no effect, and the rest of the file applies.")
            } else {
                format!("{cause}. Until the file is fixed, {in_force}.")
            };
            problems.push(Problem {
                file: file.to_owned(),
                line: mistake.line,
                message,
            });
        }
        self.settings.has_errors = self.worst == Some(Kind::Error);
        self.settings
    }

    /// Only a line's first mistake is kept, since the others mostly follow from it.
    pub fn report(&mut self, kind: Kind, line: Option<usize>, cause: String) {
        self.worst = self.worst.max(Some(kind));
        let is_known = self.mistakes.iter().any(|mistake| mistake.line == line);
        if !is_known && self.mistakes.len() < MAX_MISTAKES {
            self.mistakes.push(Mistake { kind, line, cause });
        }
    }
}
