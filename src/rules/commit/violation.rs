//! A finding about a commit, as the gates print it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::domain::rule::Rule;
use crate::domain::verdict::{Finding, Severity};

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
    #[serde(skip)]
    pub approval: Option<DiffApproval>,
}

/// The request by which a person can let one exact diff through.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DiffApproval {
    pub identity: String,
    pub description: String,
}

impl From<Finding> for Violation {
    fn from(finding: Finding) -> Self {
        Self {
            rule: finding.rule,
            blocks: finding.severity != Severity::Warn,
            commit: None,
            file: finding.file,
            line: finding.line,
            message: finding.reason,
            way_forward: finding.way_forward,
            approval: None,
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(commit) = &self.commit {
            write!(f, "{commit:.10}: ")?;
        }
        write!(f, "{} [{}]", self.message, self.rule.id)
    }
}

fn id<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(rule.id)
}

fn lossy<S: Serializer>(file: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    let name = file.as_deref().map(Path::to_string_lossy);
    name.serialize(serializer)
}
