//! The steps by which a command stages, commits and pushes, in order. With them, a commit can be judged before it exists.

use std::path::PathBuf;

use crate::domain::discard::Selection;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitStep {
    /// What the pathspecs are relative to. `None` if it is only known at run time.
    pub dir: Option<PathBuf>,
    pub kind: StepKind,
    /// How many of the command's effects come before it.
    pub position: usize,
    /// The runs of `gate check` that must have passed for this step to run.
    pub passed: Vec<GateCheck>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StepKind {
    Stage(Staging, Selection),
    Commit {
        /// The paths of `git commit PATH...`, which leaves out whatever else is staged.
        only: Option<Selection>,
        amends: bool,
    },
    /// The local revisions that are sent.
    Push(Pushed),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Staging {
    Add,
    AddIgnored,
    AddTracked,
    /// `git rm --cached`
    Forget,
    /// `git rm`
    Remove,
    /// `git mv`, whose last path is the destination.
    Move,
    Unstage,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pushed {
    Revisions(Vec<String>),
    AllBranches,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GateCheck {
    pub dir: Option<PathBuf>,
    /// Empty for every check.
    pub names: Vec<String>,
    /// For `gate preflight`.
    pub only_preflight: bool,
    /// How many of the command's effects come before it.
    pub position: usize,
}
