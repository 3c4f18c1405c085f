//! The grants file, shared with my-gate: the same format, under the same lock. A damaged one admits nothing.

use anyhow::{Context, Result};

use crate::domain::grant::{Call, Grant};
use crate::domain::limits::MAX_PAYLOAD;
use crate::domain::verdict::Subject;
use crate::sys::lock::Lock;
use crate::sys::{clock, files, paths, places};

/// Far more calls than can be in flight at once.
const REMEMBERED_CALLS: usize = 256;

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
    let mut grants: Vec<Grant> = before
        .iter()
        .filter(|grant| !grant.has_expired(now))
        .cloned()
        .collect();
    let result = change(&mut grants);
    if grants != before {
        files::write_state(
            &paths::real(&std::path::absolute(file)?),
            &serde_json::to_vec_pretty(&grants)?,
        )?;
    }
    Ok(result)
}

/// The grants that would admit a call with all of these subjects, without spending them.
pub fn covering(
    subjects: &[&Subject],
    session: &str,
    call: Option<&Call>,
) -> Result<Option<Vec<Grant>>> {
    Ok(take(&mut load()?, subjects, session, call))
}

/// Spends one use of each grant that the call needs, or nothing at all if a subject has no grant.
pub fn spend(
    subjects: &[&Subject],
    session: &str,
    call: Option<&Call>,
) -> Result<Option<Vec<Grant>>> {
    // Most refusals have no grant, and need not wait for the lock to learn that.
    if covering(subjects, session, call)?.is_none() {
        return Ok(None);
    }
    update(|grants| take(grants, subjects, session, call))
}

fn take(
    grants: &mut [Grant],
    subjects: &[&Subject],
    session: &str,
    call: Option<&Call>,
) -> Option<Vec<Grant>> {
    let now = clock::now();
    let has_paid = |grant: &Grant| {
        call.is_some_and(|call| grant.admitted.iter().any(|earlier| earlier.is(call)))
    };
    let mut chosen: Vec<usize> = Vec::new();
    for subject in subjects {
        let fits =
            |&at: &usize| !grants[at].has_expired(now) && grants[at].covers(subject, session);
        let free = (0..grants.len())
            .filter(fits)
            .find(|at| chosen.contains(at) || has_paid(&grants[*at]));
        let at = free.or_else(|| {
            (0..grants.len())
                .filter(fits)
                .find(|&at| grants[at].remaining > 0)
        })?;
        if !chosen.contains(&at) {
            chosen.push(at);
        }
    }
    for &at in &chosen {
        let grant = &mut grants[at];
        if !has_paid(grant) {
            grant.remaining -= 1;
            grant.admitted.extend(call.cloned());
            grant
                .admitted
                .drain(..grant.admitted.len().saturating_sub(REMEMBERED_CALLS));
        }
    }
    Some(chosen.into_iter().map(|at| grants[at].clone()).collect())
}
