//! The grants file, shared with my-gate: the same format, under the same lock. A damaged one admits nothing.

use anyhow::{Context, Result};

use crate::domain::grant::{Claim, Grant};
use crate::domain::limits::MAX_PAYLOAD;
use crate::sys::lock::Lock;
use crate::sys::{clock, files, paths, places};

/// Every record, spent and expired ones included.
pub fn load() -> Result<Vec<Grant>> {
    let file = places::grants_file();
    let text = files::read_text(&file, MAX_PAYLOAD)?.unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    serde_json::from_str(&text).with_context(|| {
        format!(
            "{} is damaged, so it admits nothing; mend or delete it",
            file.display()
        )
    })
}

/// Changes the records under the lock, and drops those that have expired.
pub fn update<T>(change: impl FnOnce(&mut Vec<Grant>) -> T) -> Result<T> {
    let file = places::grants_file();
    let _lock = Lock::guarding(&file)?;
    let before = load()?;
    let now = clock::now();
    let mut grants = before.clone();
    grants.retain(|grant| !grant.has_expired(now));
    let result = change(&mut grants);
    if grants != before {
        let real_file = paths::real(&std::path::absolute(file)?);
        files::write_state(&real_file, &serde_json::to_vec_pretty(&grants)?)?;
    }
    Ok(result)
}

/// Spends all of the claims, or none of them. False if another process took a use first.
pub fn spend(claims: &[Claim]) -> Result<bool> {
    update(|grants| {
        let now = clock::now();
        let mut after = grants.clone();
        for claim in claims {
            if claim.spend(&mut after, now).is_none() {
                return false;
            }
        }
        *grants = after;
        true
    })
}
