//! Connects parked changes to `gate approve`.

use std::time::Duration;

use anyhow::Result;

use super::state::{Loop, PendingChange, listed};
use super::store;
use crate::git::Repo;
use crate::store::approvals::Key;
use crate::sys::clock;

/// How long a parked change stays on the list for `gate approve`. Any loop command lists it again.
const REQUEST_LIFETIME: Duration = Duration::from_hours(7 * 24);

pub(super) fn approval_key(repo: &Repo, state: &Loop, diff: &str) -> Key {
    Key::new(&format!("loop {} {diff}", state.id), &repo.root)
}

/// Lists a diff for `gate approve`, and gives its id.
pub(super) fn request_approval(repo: &Repo, state: &Loop, diff: &str, what: &str) -> String {
    let key = approval_key(repo, state, diff);
    // A sandbox may keep the agent out of the state folder. If the change is then parked, the next
    // hook or a person's next command lists it.
    let _ = key.request(what, REQUEST_LIFETIME);
    key.id().to_owned()
}

/// Queues the parked changes that a person has approved, and keeps the others on the list for
/// `gate approve`.
pub fn collect_approvals(repo: &Repo, state: &Loop) -> Result<()> {
    for target in &state.targets {
        let Some(change) = target.state.pending_change() else {
            continue;
        };
        let key = approval_key(repo, state, &change.diff);
        if key.admits(None) {
            store::update(repo, |state| {
                state.approve(&change.diff, clock::now());
                Ok(())
            })?;
            // The loop has the approval now, so one that cannot be marked as spent does no harm.
            let _ = key.spend(None);
        } else {
            request_approval(repo, state, &change.diff, &describe(change));
        }
    }
    Ok(())
}

fn describe(change: &PendingChange) -> String {
    let subject = change.message.trim().lines().next().unwrap_or_default();
    format!(
        "a loop's change to {} (snapshot {}): {subject}",
        listed(&change.files),
        change.snapshot
    )
}
