//! What the analysis says about a script, or why it can say nothing.

use std::fmt;

use serde::Serialize;

use super::Count;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Script {
    /// `meta.name`, which is only what the script claims.
    pub name: Option<String>,
    /// In source order.
    pub calls: Vec<Call>,
    pub nested: Vec<Nested>,
    /// The `agent()` calls made by this script itself, without those of nested workflows.
    pub count: Count,
}

/// One place that calls `agent()`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Call {
    pub line: u32,
    /// Every combination of options the call can get.
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Choice {
    pub model: Text,
    pub agent_type: Text,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Text {
    Absent,
    Is(String),
    Unknown,
}

/// One possible target of a `workflow()` call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Nested {
    pub line: u32,
    pub target: Source,
    /// How often it is called.
    pub count: Count,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Name(String),
    Path(String),
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unreadable {
    TooLarge,
    TooDeep {
        line: u32,
    },
    TooComplex,
    Syntax {
        line: u32,
        message: String,
    },
    /// The analysis itself failed.
    Internal,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("the script is larger than 1 MiB"),
            Self::TooDeep { line } => write!(f, "the script nests too deeply at line {line}"),
            Self::TooComplex => f.write_str("the script takes too many steps to follow"),
            Self::Syntax { line, message } => write!(f, "syntax error at line {line}: {message}"),
            Self::Internal => f.write_str("gate failed while reading the script"),
        }
    }
}

impl std::error::Error for Unreadable {}
