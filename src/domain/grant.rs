//! A person's permission for some calls that gate would refuse. The record is my-gate's, with more fields.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::patterns::PathPatterns;
use super::text::{clipped, digest, shell_word};
use super::time::Time;
use super::verdict::{EditedFile, Subject};

/// Far more calls than can be in flight at once.
const REMEMBERED_CALLS: usize = 256;

/// The uses of a grant that only time limits.
pub const UNLIMITED_USES: i64 = 1_000_000_000;

/// The end of a grant that lasts until it is revoked: the year 2200.
pub const NEVER: f64 = 7_258_118_400.0;

/// What a standing approval knows a command by.
pub fn command_digest(command: &str) -> String {
    digest([command.trim()])
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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
    /// The project that a relative glob starts from, in its main worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// How many agents of a workflow's run one use covers. Absent, it covers them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agents: Option<u64>,
    /// The dollars by which it raises the caps on spending. Such a grant admits no call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The digest of the one command that it admits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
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
    pub const MOMENT: Duration = Duration::from_secs(2);

    pub fn with_id(key: String) -> Self {
        Self { key, seen: None }
    }

    pub fn is(&self, other: &Self) -> bool {
        if self.key != other.key {
            return false;
        }
        match (self.seen, other.seen) {
            (Some(one), Some(other)) => one.is_within(Self::MOMENT, other),
            _ => true,
        }
    }
}

/// What one call needs from the grants.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub subjects: Vec<Subject>,
    pub session: String,
    pub call: Option<Call>,
}

impl Claim {
    /// Spends one use of each grant that the call needs, and gives the first of them.
    /// If a subject has no grant, it spends nothing.
    pub fn spend(&self, grants: &mut [Grant], now: Time) -> Option<Grant> {
        let mut chosen = Vec::new();
        for subject in &self.subjects {
            let index = self.choose(grants, subject, &chosen, now)?;
            if !chosen.contains(&index) {
                chosen.push(index);
            }
        }
        for &index in &chosen {
            grants[index].pay_for(self.call.as_ref());
        }
        Some(grants[*chosen.first()?].clone())
    }

    /// Prefers a grant that this call is paying for anyway.
    fn choose(
        &self,
        grants: &[Grant],
        subject: &Subject,
        chosen: &[usize],
        now: Time,
    ) -> Option<usize> {
        let mut first_with_uses = None;
        for (index, grant) in grants.iter().enumerate() {
            if grant.has_expired(now) || !grant.covers(subject, &self.session) {
                continue;
            }
            if chosen.contains(&index) || grant.has_paid_for(self.call.as_ref()) {
                return Some(index);
            }
            if grant.remaining > 0 && first_with_uses.is_none() {
                first_with_uses = Some(index);
            }
        }
        first_with_uses
    }
}

impl Grant {
    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at <= now.seconds()
    }

    pub fn is_active(&self, now: Time) -> bool {
        self.remaining > 0 && !self.has_expired(now)
    }

    pub fn is_for(&self, session: &str) -> bool {
        match &self.session_id {
            Some(own) => own.is_empty() || own == session,
            None => true,
        }
    }

    pub fn covers(&self, subject: &Subject, session: &str) -> bool {
        if !self.is_for(session) || self.cost.is_some() {
            return false;
        }
        match subject {
            Subject::Agent(name) => self.covers_agent(name),
            Subject::Budget(name) => self.is("budget") || self.covers_agent(name),
            Subject::Workflow { name, .. } => {
                self.is("workflow") || self.is(&format!("workflow:{name}"))
            }
            Subject::Edit(edited) => self.covers_edit(edited),
            Subject::Rule { id, project } => {
                self.is(&format!("rule:{id}")) && self.holds_in(project)
            }
            Subject::Command { digest, project } => {
                self.command.as_ref() == Some(digest) && self.holds_in(project)
            }
        }
    }

    /// Without a project it must name a session, which `covers` has checked.
    fn holds_in(&self, project: &Path) -> bool {
        match &self.project {
            Some(own) => own == project,
            None => self.session_id.is_some(),
        }
    }

    pub fn has_unlimited_uses(&self) -> bool {
        self.remaining > UNLIMITED_USES / 2
    }

    fn is(&self, pattern: &str) -> bool {
        self.pattern.to_lowercase() == pattern.to_lowercase()
    }

    fn covers_agent(&self, name: &str) -> bool {
        if ["workflow:", "rule:", "command:"]
            .iter()
            .any(|kind| name.starts_with(kind))
        {
            return false;
        }
        // my-gate called a launch with no agent type `<unknown>`.
        self.is("agent") || self.is(name) || (self.is("<unknown>") && name == "general-purpose")
    }

    fn covers_edit(&self, edited: &EditedFile) -> bool {
        let Some((kind, glob)) = self.pattern.split_once(':') else {
            return false;
        };
        if !kind.eq_ignore_ascii_case("edit") {
            return false;
        }
        // A glob that starts with a wildcard was not written with a protected file in mind.
        if edited.is_protected && glob.starts_with(['*', '?', '[', '{']) {
            return false;
        }
        let patterns = PathPatterns::new([glob]);
        if Path::new(glob).has_root() && patterns.covers(&edited.file) {
            return true;
        }
        let relative = match &self.project {
            Some(project) => edited.in_main_worktree.strip_prefix(project),
            None => edited.file.strip_prefix(&edited.root),
        };
        relative.is_ok_and(|relative| patterns.covers(relative))
    }

    fn has_paid_for(&self, call: Option<&Call>) -> bool {
        let Some(call) = call else {
            return false;
        };
        self.admitted.iter().any(|earlier| earlier.is(call))
    }

    fn pay_for(&mut self, call: Option<&Call>) {
        if self.has_paid_for(call) {
            return;
        }
        self.remaining -= 1;
        self.admitted.extend(call.cloned());
        let forgotten = self.admitted.len().saturating_sub(REMEMBERED_CALLS);
        self.admitted.drain(..forgotten);
    }
}

impl Subject {
    /// The arguments of the `gate grant` that covers just this.
    pub fn grant_arguments(&self) -> String {
        match self {
            Self::Agent(name) => argument(name),
            Self::Rule { id, .. } => argument(&format!("rule:{id}")),
            Self::Command { digest, .. } => argument(&format!("command:{digest}")),
            Self::Budget(_) => "budget".to_owned(),
            Self::Workflow { name, agents } => {
                let subject = argument(&format!("workflow:{name}"));
                format!("{subject} --agents {agents}")
            }
            Self::Edit(EditedFile { file, root, .. }) => {
                let name = file.strip_prefix(root).unwrap_or(file);
                argument(&format!("edit:{}", literal_glob(name)))
            }
        }
    }
}

fn argument(pattern: &str) -> String {
    shell_word(&clipped(pattern, 300)).into_owned()
}

/// A glob that matches this name and has no wildcard.
fn literal_glob(name: &Path) -> String {
    let mut glob = String::new();
    for c in name.to_string_lossy().chars() {
        if matches!(c, '*' | '?' | '[' | '!' | '#') {
            glob.push('\\');
        }
        glob.push(c);
    }
    glob
}
