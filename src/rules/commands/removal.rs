//! What may be deleted or moved away: never the ground that the user stands on, and nothing broad outside the project
//! and the temp folder without asking.

use std::path::{Path, PathBuf};

use crate::domain::rule;
use crate::domain::text::clipped;
use crate::domain::verdict::Finding;
use crate::domain::verdict::Severity::{Ask, Deny};

/// What tools leave lying in any folder and make again unasked.
const CACHES: [&str; 5] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".DS_Store",
];
/// The parts of a git folder that hold the history.
const HISTORY: [&str; 4] = ["objects", "refs", "packed-refs", "HEAD"];
/// Where the system keeps its programs and settings.
const SYSTEM: [&str; 3] = ["/etc", "/usr", "/Library"];

/// Every path in it is real: absolute, with no link on the way.
pub struct Ground {
    /// The project's top, or the working folder if there is no project.
    pub root: PathBuf,
    pub temp: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    /// The tops of the session's repository: its worktree, and the main one if that is another.
    pub repositories: Vec<PathBuf>,
    pub git_dir: Option<PathBuf>,
}

impl Ground {
    /// Refuses the removal of `path` with all that is in it, if that is the root, the home or the repository.
    pub fn judge_wipe(&self, path: &Path) -> Option<Finding> {
        let is_history = |git_dir: &PathBuf| {
            let is_lock = path
                .extension()
                .is_some_and(|extension| extension == "lock");
            git_dir.starts_with(path)
                || !is_lock
                    && HISTORY
                        .iter()
                        .any(|part| path.starts_with(git_dir.join(part)))
        };
        let what = if path.parent().is_none() {
            "the whole file system"
        } else if self
            .home
            .as_ref()
            .is_some_and(|home| home.starts_with(path))
        {
            "the home folder"
        } else if self.repositories.iter().any(|top| top.starts_with(path)) {
            "the repository"
        } else if self.git_dir.as_ref().is_some_and(is_history) {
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
        let is_project =
            |top: &&PathBuf| self.home.as_ref().is_none_or(|home| !home.starts_with(top));
        self.repositories
            .iter()
            .chain([&self.root])
            .filter(is_project)
            .any(|top| path.starts_with(top))
    }

    pub fn is_temp(&self, path: &Path) -> bool {
        self.temp.iter().any(|temp| temp == path)
    }

    /// Asks about a recursive or glob delete of `path`, unless it is the project's or scratch.
    pub fn judge_broad_delete(&self, path: &Path, is_scratch: bool) -> Option<Finding> {
        // A temp folder itself holds other programs' files.
        if self.is_in_project(path) || is_scratch && !self.is_temp(path) {
            return None;
        }
        let name = clipped(&path.to_string_lossy(), 200);
        let reason = format!(
            "This deletes {name}, outside the project and the temp folder, where gate can save nothing."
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

    /// Asks about a recursive delete of something in `folder`, or of anything at all, unless all of `folder` could go.
    pub fn judge_unknown_delete(&self, folder: Option<&Path>, is_scratch: bool) -> Option<Finding> {
        let is_expendable = |folder: &Path| {
            self.judge_wipe(folder).is_none()
                && folder != self.root
                && self.judge_broad_delete(folder, is_scratch).is_none()
        };
        if folder.is_some_and(is_expendable) {
            return None;
        }
        let reason = "What this deletes, with all that is below it or matches it, is only known once the command runs.";
        let way_forward = "Print the path first, then delete it by its literal name.";
        Some(Finding::new(
            Ask,
            rule::DELETE_UNKNOWN,
            "unknown path",
            reason,
            way_forward,
        ))
    }
}

pub fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|top| path.starts_with(top))
}

/// Whether `path` is nobody's work, wherever it lies.
pub fn is_cache(path: &Path) -> bool {
    path.iter()
        .any(|part| CACHES.iter().any(|cache| part == *cache))
}
