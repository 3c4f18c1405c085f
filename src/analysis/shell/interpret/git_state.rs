//! What a command's earlier git steps have changed. A loss is measured before the command runs, so the repository
//! itself does not show them yet.

#[derive(Default)]
pub struct GitState {
    pub folder: String,
    /// The branch that was checked out.
    pub branch: Option<String>,
    /// Whether another branch was checked out, named or not.
    pub has_switched: bool,
    pub stashed: Extent,
    pub added: Extent,
    pub committed: Extent,
}

/// How much of the uncommitted work a step covers.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    #[default]
    Nothing,
    Part,
    Edits,
    EditsAndUntracked,
}

impl GitState {
    /// Hooks often refuse a commit, so one counts only for the commands that `&&` ties to it.
    pub fn forget_commit(&mut self) {
        self.committed = Extent::Nothing;
    }

    /// The work that a stash or a commit has saved.
    pub fn saved(&self) -> Extent {
        self.stashed.max(self.committed)
    }
}
