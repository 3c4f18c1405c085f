//! What a caller asks of the runner.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};

use super::content::Content;
use crate::config::{self, checks::Check};
use crate::domain::text::one_line;
use crate::sys::signals;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options<'a> {
    /// They run one after another, in this order.
    pub checks: &'a [Check],
    /// If there are any, only the checks with these names run and are reported.
    pub names: &'a [String],
    /// What changed, from the repository's top, for `paths` filters. With `None` every check applies.
    pub changed: Option<&'a [PathBuf]>,
    pub cancel: Option<&'a AtomicBool>,
    /// The run is cancelled once gate has had more signals than this.
    pub tolerated_signals: u32,
    /// Shows progress and each result on standard error.
    pub progress: bool,
    /// Runs nothing after a blocking check has failed.
    pub fail_fast: bool,
    /// Runs a check even if it has a receipt.
    pub fresh: bool,
    /// For a commit or a push: a check that has never passed does not block, unless it is asked for by name.
    pub excuses_never_passed: bool,
    /// For `gate init`, which says itself which files changed.
    pub is_trial: bool,
    /// The working tree, from a caller that watches it. That caller adds the receipts itself.
    pub watched: Option<&'a Content>,
    /// An absolute path that stands in for the repository's top, such as a copy of the tree. It need not be a repository.
    pub dir: Option<&'a Path>,
    /// Variables to set for the checks.
    pub env: &'a [(OsString, OsString)],
}

impl<'a> Options<'a> {
    /// The checks that `names` asks for, in the configuration's order. A name that no check has is an error.
    pub(super) fn named_checks(&self) -> Result<Vec<&'a Check>> {
        let known: Vec<&str> = self
            .checks
            .iter()
            .map(|check| check.name.as_str())
            .collect();
        for name in self.names {
            if known.is_empty() {
                bail!(
                    "no check is named `{}`; this project has no checks",
                    one_line(name)
                );
            }
            if !known.contains(&name.as_str()) {
                bail!(
                    "no check is named `{}`; the checks are {}",
                    one_line(name),
                    one_line(&known.join(", "))
                );
            }
        }
        let mut checks: Vec<&Check> = self.checks.iter().collect();
        if !self.names.is_empty() {
            checks.retain(|check| self.names.contains(&check.name));
        }
        Ok(checks)
    }

    /// A receipt is about the working tree in the caller's own environment. Any other run neither reads nor writes one.
    pub(super) fn uses_receipts(&self) -> bool {
        self.dir.is_none() && self.env.is_empty()
    }

    pub(super) fn is_cancelled(&self) -> bool {
        if let Some(cancel) = self.cancel
            && cancel.load(Ordering::SeqCst)
        {
            return true;
        }
        signals::count() > self.tolerated_signals
    }
}

/// Whether the check's `paths` filter, if it has one, matches a changed file. With `None` every check applies.
pub(super) fn applies_to(check: &Check, root: &Path, changed: Option<&[PathBuf]>) -> bool {
    let Some(changed) = changed else {
        return true;
    };
    let filter = config::patterns_in(root, &check.paths);
    filter.is_empty() || changed.iter().any(|path| filter.covers(path))
}
