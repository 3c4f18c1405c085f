//! What the configuration says, in the form that the rules use. Each part is worked out only when a rule asks for it.

use std::path::Path;
use std::rc::Rc;

use super::commands::removal::DeletionRoots;
use super::commands::team::TeamRule;
use super::commit::CommitPolicy;
use super::launch::LaunchPolicy;
use super::paths::{PathPolicy, Zone};
use crate::domain::rule::Rule;
use crate::domain::usage::SpendingCaps;

pub trait Policy {
    /// False if the user has disabled the rule.
    fn is_on(&self, rule: Rule) -> bool;

    /// The top of the project, or of the repository, or else the working folder.
    fn root(&self) -> &Path;

    fn launches(&self) -> &LaunchPolicy;

    fn spending_caps(&self) -> SpendingCaps {
        SpendingCaps::default()
    }

    /// The rules for one real path: the session's, and those of every project that the path lies in.
    fn paths(&self, path: &Path) -> Rc<PathPolicy>;

    fn secrets(&self) -> &[Zone];

    fn deletion_roots(&self) -> &DeletionRoots;

    fn team_rules(&self) -> Vec<TeamRule<'_>>;

    fn commits(&self) -> &CommitPolicy;

    /// Whether the project has checks, and a turn that leaves them unrun is sent back.
    fn checks_at_stop(&self) -> bool;
}
