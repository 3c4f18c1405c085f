//! What the configuration says, in the form that the rules use. Each part is worked out only when a rule asks for it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::commands::removal::DeletionRoots;
use super::commit::CommitPolicy;
use super::launch::LaunchPolicy;
use super::packs::Spec;
use super::paths::{PathPolicy, Zone};
use crate::domain::rule::Rule;
use crate::domain::usage::SpendingCaps;

pub trait Policy {
    /// False if the user has disabled the rule.
    fn is_on(&self, rule: Rule) -> bool;

    /// The top of the project, or of the repository, or else the working folder.
    fn root(&self) -> &Path;

    /// The root as it is in the main worktree, which is what a grant is bound to.
    fn project(&self) -> PathBuf {
        self.root().to_owned()
    }

    /// Whether calls are checkpointed, so that what they change can be brought back.
    fn takes_checkpoints(&self) -> bool {
        false
    }

    fn launches(&self) -> &LaunchPolicy;

    fn spending_caps(&self) -> SpendingCaps {
        SpendingCaps::default()
    }

    /// The rules for one real path: the session's, and those of every project that the path lies in.
    fn paths(&self, path: &Path) -> Rc<PathPolicy>;

    fn secrets(&self) -> &[Zone];

    fn deletion_roots(&self) -> &DeletionRoots;

    fn team_rules(&self) -> Vec<&Spec>;

    fn commits(&self) -> &CommitPolicy;

    /// Whether the project has checks, and a turn that leaves them unrun is sent back.
    fn checks_at_stop(&self) -> bool;
}
