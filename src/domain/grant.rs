//! A person's permission for some calls that gate would refuse. The record is my-gate's, with two more fields.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::patterns::PathPatterns;
use super::time::Time;
use super::verdict::Subject;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub pattern: String,
    pub remaining: i64,
    /// Seconds since 1970.
    pub expires_at: f64,
    #[serde(default)]
    pub created_at: f64,
    #[serde(default)]
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// How many agents of a workflow's run one use covers. Absent, it covers them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agents: Option<u64>,
    /// The latest calls that it admitted, so that a second hook on the same call spends nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub admitted: Vec<Call>,
    /// Fields that another tool wrote.
    #[serde(flatten)]
    pub other: serde_json::Map<String, serde_json::Value>,
}

/// Tells whether two hooks are looking at the same tool call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub key: String,
    /// Set where the host gave no id, and the key is only the call's content: that is one call for a moment only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen: Option<Time>,
}

impl Call {
    /// How far apart two hooks on one event can start.
    pub const MOMENT: std::time::Duration = std::time::Duration::from_secs(2);

    pub fn is(&self, other: &Self) -> bool {
        self.key == other.key
            && self
                .seen
                .zip(other.seen)
                .is_none_or(|(one, other)| one.is_within(Self::MOMENT, other))
    }
}

impl Grant {
    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at <= now.seconds()
    }

    pub fn is_active(&self, now: Time) -> bool {
        self.remaining > 0 && !self.has_expired(now)
    }

    pub fn covers(&self, subject: &Subject, session: &str) -> bool {
        let is = |name: &str| self.pattern.to_lowercase() == name.to_lowercase();
        // my-gate called a launch with no agent type `<unknown>`.
        let is_agent =
            |name: &str| is("agent") || is(name) || (is("<unknown>") && name == "general-purpose");
        let in_session = self
            .session_id
            .as_deref()
            .is_none_or(|own| own.is_empty() || own == session);
        in_session
            && match subject {
                Subject::Agent(name) if name.starts_with("workflow:") => false,
                Subject::Agent(name) => is_agent(name),
                Subject::Budget(name) if name.starts_with("workflow:") => is("budget"),
                Subject::Budget(name) => is("budget") || is_agent(name),
                Subject::Workflow { name, .. } => is("workflow") || is(&format!("workflow:{name}")),
                Subject::Edit {
                    file,
                    root,
                    protected,
                } => self.covers_edit(file, root, *protected),
            }
    }

    /// A glob that starts with a wildcard was not written with a protected file in mind, so it opens none.
    fn covers_edit(&self, file: &Path, root: &Path, protected: bool) -> bool {
        let Some((kind, glob)) = self.pattern.split_once(':') else {
            return false;
        };
        let patterns = PathPatterns::new([glob]);
        let by_relative_name = file
            .strip_prefix(root)
            .is_ok_and(|inside| patterns.covers(inside));
        kind.eq_ignore_ascii_case("edit")
            && !(protected && glob.starts_with(['*', '?', '[']))
            && (by_relative_name || (Path::new(glob).has_root() && patterns.covers(file)))
    }
}

impl Subject {
    /// The arguments of the `gate grant` that covers just this.
    pub fn grant_arguments(&self) -> String {
        let word = |pattern: &str| {
            super::text::shell_word(&super::text::clipped(pattern, 300)).into_owned()
        };
        match self {
            Self::Agent(name) => word(name),
            Self::Budget(_) => "budget".to_owned(),
            Self::Workflow { name, agents } => {
                format!("{} --agents {agents}", word(&format!("workflow:{name}")))
            }
            Self::Edit { file, root, .. } => {
                let name = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
                let escape = |c| {
                    matches!(c, '*' | '?' | '[' | '!' | '#')
                        .then_some('\\')
                        .into_iter()
                        .chain([c])
                };
                word(&format!(
                    "edit:{}",
                    name.chars().flat_map(escape).collect::<String>()
                ))
            }
        }
    }
}
