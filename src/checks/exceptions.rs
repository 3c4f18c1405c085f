//! What a person has let into an agent's commits: a path by a grant, and one exact diff by `gate approve`.

use std::path::Path;
use std::time::Duration;

use crate::domain::change::Change;
use crate::domain::grant::Grant;
use crate::domain::patterns::PathPatterns;
use crate::domain::text::{clipped, counted};
use crate::domain::time::Time;
use crate::git::Repo;
use crate::rules::commit::{DiffApproval, Violation};
use crate::rules::facts::{DiskFacts, HostFacts, StateFacts};
use crate::store::approvals::Key;
use crate::store::{grants, permits};
use crate::sys::clock;

/// How long a refused diff waits for `gate approve`.
const REQUEST_LIFETIME: Duration = Duration::from_hours(12);

/// Which of a person's exceptions count.
#[derive(Debug, Clone, Copy)]
pub enum Permits<'a> {
    /// The grants and approvals on this machine.
    Honour,
    Ignore,
    /// Only these paths from the top, as in CI.
    Paths(&'a PathPatterns),
}

/// The facts for judging one change.
pub struct Exceptions<'a> {
    pub permits: Permits<'a>,
    pub repo: &'a Repo,
    pub change: &'a Change,
}

impl Exceptions<'_> {
    /// Adds the command that approves this diff to the violations that it would lift.
    pub fn offer_approval(&self, violations: &mut [Violation]) {
        let mut liftable: Vec<&mut Violation> = violations.iter_mut().collect();
        liftable.retain(|violation| violation.blocks && violation.rule.is_about_lines());
        if liftable.is_empty() {
            return;
        }
        let reasons: Vec<&str> = liftable.iter().map(|it| it.message.as_str()).collect();
        let approval = DiffApproval {
            identity: identity(self.change),
            description: describe(self.change, &reasons),
        };
        let key = key(self.repo, &approval.identity);
        for violation in liftable {
            violation.way_forward += &format!(
                " Only the user can permit this exact diff, by running `gate approve {}`.",
                key.id()
            );
            violation.approval = Some(approval.clone());
        }
    }
}

/// Puts the violation's diff on the list that `gate approve` shows, if an approval would lift it.
pub fn request_approval(repo: &Repo, violation: &Violation) {
    if let Some(approval) = &violation.approval {
        // The refusal stands in any case.
        let _ = key(repo, &approval.identity).request(&approval.description, REQUEST_LIFETIME);
    }
}

/// Worktrees share their commits, and so their approvals.
fn key(repo: &Repo, identity: &str) -> Key {
    Key::new(identity, repo.main_root().unwrap_or(&repo.root))
}

fn identity(change: &Change) -> String {
    format!("diff {}", change.digest())
}

fn describe(change: &Change, reasons: &[&str]) -> String {
    let paths = change.files.iter().map(|file| file.path.to_string_lossy());
    format!(
        "commit {} ({}): {}",
        counted(change.files.len() as u64, "file"),
        clipped(&paths.collect::<Vec<_>>().join(", "), 300),
        clipped(&reasons.join(" "), 1500)
    )
}

impl DiskFacts for Exceptions<'_> {
    /// The lines that the change adds, which for a new file are all of it. The copy on disk may differ, or be gone.
    fn beginning(&self, file: &Path, limit: usize) -> String {
        let mut text = String::new();
        let Ok(path) = file.strip_prefix(&self.repo.root) else {
            return text;
        };
        let Some(changed) = self.change.files.iter().find(|it| it.path == path) else {
            return text;
        };
        for (_, line) in &changed.added {
            if text.len() >= limit {
                break;
            }
            text.push_str(line);
            text.push('\n');
        }
        text
    }
}

impl HostFacts for Exceptions<'_> {}

impl StateFacts for Exceptions<'_> {
    fn now(&self) -> Time {
        clock::now()
    }

    fn grants(&self) -> Vec<Grant> {
        match self.permits {
            Permits::Honour => grants::load().unwrap_or_default(),
            Permits::Ignore | Permits::Paths(_) => Vec::new(),
        }
    }

    /// It is not spent: a failed check or a second git hook brings the same diff back.
    fn approval(&self) -> Option<String> {
        let Permits::Honour = self.permits else {
            return None;
        };
        let key = key(self.repo, &identity(self.change));
        if !key.admits(None) {
            return None;
        }
        Some(key.id().to_owned())
    }

    fn was_permitted(&self, file: &Path) -> bool {
        match self.permits {
            Permits::Honour => permits::covers(file),
            Permits::Ignore => false,
            Permits::Paths(allowed) => file
                .strip_prefix(&self.repo.root)
                .is_ok_and(|file| allowed.covers(file)),
        }
    }
}
