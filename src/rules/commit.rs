//! Containment: what an agent's commit may hold.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::budget::Cap;
use super::paths::PathPolicy;
use crate::domain::change::{Change, FileChange};
use crate::domain::patterns::PathPatterns;
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, shell_word};
use crate::domain::verdict::{Exception, Finding};

/// Written by tools and read by nobody, so they do not count towards a change's size.
const LOCK_FILES: &[&str] = &[
    "*.lock",
    "*.lockb",
    "*.lockfile",
    "*.lock.json",
    ".terraform.lock.hcl",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "pylock.toml",
    "go.sum",
    "go.work.sum",
    "Package.resolved",
];

#[derive(Debug, Clone)]
pub struct CommitPolicy {
    pub paths: PathPolicy,
    pub patterns: Vec<String>,
    pub patterns_allowed_in: PathPatterns,
    pub max_diff_lines: Cap,
    /// False under `behavior = "warn"`.
    pub blocks: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Violation {
    #[serde(serialize_with = "id")]
    pub rule: Rule,
    /// False for a warning.
    pub blocks: bool,
    /// The existing commit that it is in.
    pub commit: Option<String>,
    #[serde(serialize_with = "lossy")]
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    /// One line, safe to print, that names the file and the line.
    pub message: String,
    pub way_forward: String,
}

impl CommitPolicy {
    /// `is_permitted` says whether a person has lifted a path's finding.
    pub fn judge(
        &self,
        change: &Change,
        is_permitted: &dyn Fn(&Path, &Finding) -> bool,
    ) -> Vec<Violation> {
        let paths = change
            .files
            .iter()
            .flat_map(|file| self.judge_paths(file, is_permitted));
        let patterns = change.files.iter().flat_map(|file| self.judge_lines(file));
        paths
            .chain(patterns)
            .chain(self.judge_size(change))
            .collect()
    }

    /// A deletion counts, and so do both sides of a rename.
    pub fn judge_paths(
        &self,
        file: &FileChange,
        is_permitted: &dyn Fn(&Path, &Finding) -> bool,
    ) -> Vec<Violation> {
        let judge = |path: &Path| {
            let absolute = self.paths.root.join(path);
            let finding = self
                .paths
                .judge_change(&absolute, &absolute)
                .filter(|found| !is_permitted(&absolute, found))?;
            let mut way_forward =
                "Leave it out of the commit, and describe the change to the user.".to_owned();
            if matches!(finding.exception, Exception::Grant(_)) {
                let grant = shell_word(&format!("edit:{}", finding.subject)).into_owned();
                way_forward +=
                    &format!(" They can commit it, or permit it with `gate grant {grant}`.");
            }
            Some(Violation {
                file: Some(path.to_owned()),
                ..self.violation(finding.rule, finding.reason, way_forward)
            })
        };
        file.paths().filter_map(judge).collect()
    }

    fn judge_lines(&self, file: &FileChange) -> Vec<Violation> {
        // The configuration has to be able to name the patterns.
        if self.patterns.is_empty()
            || file.path.ends_with(".gate/config.toml")
            || self.patterns_allowed_in.covers(&file.path)
        {
            return Vec::new();
        }
        let patterns: Vec<_> = self
            .patterns
            .iter()
            .map(|written| (written, Squeezed::new(written)))
            .collect();
        let judge = |(number, line): &(u32, String)| {
            let line = Squeezed::new(line);
            let (pattern, _) = patterns.iter().find(|(_, pattern)| line.holds(pattern))?;
            let message = format!(
                "{}:{number} adds the forbidden pattern `{}`.",
                name(&file.path),
                clipped(pattern, 80)
            );
            let violation = self.violation(
                rule::FORBIDDEN_PATTERN,
                message,
                "Remove it, and fix what it would hide.",
            );
            Some(Violation {
                file: Some(file.path.clone()),
                line: Some(*number),
                ..violation
            })
        };
        file.added.iter().filter_map(judge).collect()
    }

    pub fn judge_size(&self, change: &Change) -> Option<Violation> {
        let Cap::AtMost(most) = self.max_diff_lines else {
            return None;
        };
        let lines = reviewed_lines(change);
        if lines > most {
            let message = format!("The change has {lines} lines, and max_diff_lines is {most}.");
            return Some(self.violation(
                rule::DIFF_SIZE,
                message,
                "Split it into smaller commits.",
            ));
        }
        let message =
            format!("The change has {lines} lines, close to the {most} of max_diff_lines.");
        let warning = Violation {
            blocks: false,
            ..self.violation(rule::DIFF_SIZE, message, "Keep commits small.")
        };
        (lines > 0 && lines * 4 >= most.saturating_mul(3)).then_some(warning)
    }

    pub fn refuse_empty(&self) -> Violation {
        self.violation(
            rule::EMPTY_COMMIT,
            "The commit is empty.",
            "Stage a change with `git add`, or do not commit.",
        )
    }

    pub fn judge_message(&self, message: &str) -> Option<Violation> {
        is_blank(message).then(|| {
            self.violation(
                rule::EMPTY_MESSAGE,
                "The commit message is empty.",
                "Say what changed and why.",
            )
        })
    }

    /// For a file that is not, on disk, what is about to land.
    pub fn refuse_unchecked(&self, file: &Path, way_forward: &str) -> Violation {
        let message = format!(
            "{} differs from the copy that was checked, the one on disk.",
            name(file)
        );
        Violation {
            file: Some(file.to_owned()),
            ..self.violation(rule::UNCHECKED_CONTENT, message, way_forward)
        }
    }

    fn violation(
        &self,
        rule: Rule,
        message: impl Into<String>,
        way_forward: impl Into<String>,
    ) -> Violation {
        let (message, way_forward) = (message.into(), way_forward.into());
        Violation {
            rule,
            blocks: self.blocks,
            commit: None,
            file: None,
            line: None,
            message,
            way_forward,
        }
    }
}

/// Lines added and removed, lock files and binaries aside.
fn reviewed_lines(change: &Change) -> u64 {
    let locks = PathPatterns::new(LOCK_FILES);
    let is_lock = |file: &FileChange| {
        file.path
            .file_name()
            .is_some_and(|name| locks.covers(Path::new(name)))
    };
    change
        .files
        .iter()
        .filter(|file| !is_lock(file))
        .map(FileChange::lines)
        .sum()
}

/// A comment is no message, but `#12 is fixed` is one.
pub fn is_blank(message: &str) -> bool {
    message
        .lines()
        .all(|line| matches!(line.split_whitespace().next(), None | Some("#")))
}

/// Text in lower case and without its blanks.
struct Squeezed {
    text: String,
    /// The offsets at which blanks parted two words, in order.
    gaps: Vec<usize>,
}

impl Squeezed {
    fn new(written: &str) -> Self {
        let (mut text, mut gaps) = (String::new(), Vec::new());
        for piece in written.split_whitespace() {
            if text.ends_with(char::is_alphanumeric) && piece.starts_with(char::is_alphanumeric) {
                gaps.push(text.len());
            }
            text.extend(piece.chars().flat_map(char::to_lowercase));
        }
        Self { text, gaps }
    }

    /// Words run together only as wholes, so `# nosec` is in `# no sec` and not in `# no secrets`.
    fn holds(&self, pattern: &Self) -> bool {
        let is_edge = |at: usize| {
            let (before, after) = self.text.split_at(at);
            self.gaps.binary_search(&at).is_ok()
                || !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
        };
        let counts = |(start, found): (usize, &str)| {
            let end = start + found.len();
            let later = &self.gaps[self.gaps.partition_point(|&gap| gap <= start)..];
            let mut inside = later.iter().take_while(|&&gap| gap < end);
            inside.all(|gap| pattern.gaps.contains(&(gap - start)))
                || (is_edge(start) && is_edge(end))
        };
        !pattern.text.is_empty() && self.text.match_indices(&pattern.text).any(counts)
    }
}

fn name(file: &Path) -> String {
    clipped(&file.to_string_lossy(), 200)
}

fn id<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(rule.id)
}

fn lossy<S: Serializer>(file: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    file.as_deref()
        .map(Path::to_string_lossy)
        .serialize(serializer)
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.commit
            .iter()
            .try_for_each(|commit| write!(f, "{commit:.10}: "))?;
        write!(f, "{} [{}]", self.message, self.rule.id)
    }
}
