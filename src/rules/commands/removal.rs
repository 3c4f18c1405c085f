//! What may be deleted or moved away: never the root, the home or the repository, and nothing broad outside the project
//! and the temp folder without asking.

use std::path::{Path, PathBuf};

use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::Finding;
use crate::domain::verdict::Severity::{Ask, Deny};

/// The parts of a git folder that hold the history.
const HISTORY: [&str; 4] = ["objects", "refs", "packed-refs", "HEAD"];

/// Where the system keeps its programs and settings.
const SYSTEM: [&str; 5] = ["/etc", "/usr", "/Library", "C:/Windows", "C:/Program Files"];

/// Every path in it is real: absolute, with no link on the way.
#[derive(Debug, Clone, Default)]
pub struct DeletionRoots {
    /// The project's top, or the working folder if there is no project.
    pub root: PathBuf,
    pub temp: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    /// The tops of the session's repository: its worktree, and the main one if that is another.
    pub repositories: Vec<PathBuf>,
    pub git_dir: Option<PathBuf>,
}

impl DeletionRoots {
    /// Refuses the removal of `path` with all that is in it, if that is the root, the home or the repository.
    pub fn judge_wipe(&self, path: &Path) -> Option<Finding> {
        let what = if path.parent().is_none() {
            "the whole file system"
        } else if self.holds_home(path) {
            "the home folder"
        } else if self.repositories.iter().any(|top| top.starts_with(path)) {
            "the repository"
        } else if self.holds_history(path) {
            "the repository's history"
        } else {
            return None;
        };
        let name = clipped(&path.to_string_lossy(), 200);
        let reason = format!("Removing {name} would wipe {what}.");
        let way_forward = "Name the files or subfolders that you mean, and check for an empty variable or a stray space.";
        Some(Finding::new(Deny, rule::WIPE, name, reason, way_forward))
    }

    /// Whether `path` is in the project. A session that was started in the home or above it has none.
    pub fn is_in_project(&self, path: &Path) -> bool {
        let mut tops = self.repositories.iter().chain([&self.root]);
        tops.any(|top| path.starts_with(top) && !self.holds_home(top))
    }

    pub fn is_temp(&self, path: &Path) -> bool {
        self.temp.iter().any(|temp| temp == path)
    }

    /// Asks about a recursive or glob delete of `path`, unless it is the project's or scratch.
    pub fn judge_broad_delete(&self, path: &Path, is_scratch: bool) -> Option<Finding> {
        if self.is_in_project(path) {
            return None;
        }
        // A temp folder itself holds other programs' files.
        if is_scratch && !self.is_temp(path) {
            return None;
        }
        let name = clipped(&path.to_string_lossy(), 200);
        let reason = format!(
            "This deletes {name}, outside the project and the temp folder, where gate may not be able to save it all."
        );
        let way_forward =
            "Delete only inside the project or the temp folder, or leave this to the user.";
        Some(Finding::new(
            Ask,
            rule::DELETE_OUTSIDE,
            name,
            reason,
            way_forward,
        ))
    }

    /// Whether all of `folder` could be deleted with no question about where it is.
    pub fn is_expendable(&self, folder: &Path, is_scratch: bool) -> bool {
        folder != self.root
            && self.judge_wipe(folder).is_none()
            && self.judge_broad_delete(folder, is_scratch).is_none()
    }

    fn holds_home(&self, path: &Path) -> bool {
        self.home
            .as_ref()
            .is_some_and(|home| home.starts_with(path))
    }

    fn holds_history(&self, path: &Path) -> bool {
        let Some(git_dir) = &self.git_dir else {
            return false;
        };
        if git_dir.starts_with(path) {
            return true;
        }
        let is_lock = path.extension().is_some_and(|end| end == "lock");
        !is_lock
            && HISTORY
                .iter()
                .any(|part| path.starts_with(git_dir.join(part)))
    }
}

/// A recursive delete of something that is only known at run time.
pub fn unknown_delete() -> Finding {
    let reason = "What this deletes, with all that is below it or matches it, is only known once the command runs.";
    let way_forward = "Print the path first, then delete it by its literal name.";
    Finding::new(
        Ask,
        rule::DELETE_UNKNOWN,
        "unknown path",
        reason,
        way_forward,
    )
}

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|top| path.starts_with(top))
}
