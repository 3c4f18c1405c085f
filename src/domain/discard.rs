//! What a command would throw away. The shell guard names it; `undo` measures it against the repository and saves it.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Discard {
    /// The folder the command runs in, after `cd` and `git -C`. Pathspecs are relative to it.
    pub dir: PathBuf,
    pub target: Target,
}

/// Which of a command's operands are known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selection {
    /// Every one there is: the command names none, or its operands only exist at run time.
    All,
    Only(Vec<String>),
}

/// What becomes of `HEAD` when a revision's files are put in place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Head {
    Stays,
    /// It goes to the revision and leaves its branch as it is.
    Switches,
    /// It takes its branch along: the one that is current, or the one that the command checks out first.
    Moves(Option<String>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// Edits to tracked files, by pathspec: `reset --hard`, `checkout -- .`, `restore`, `switch -f`, `rm -f`.
    /// `staged` is set when the index is overwritten too. `source` is the revision whose files take their place.
    /// `spares_edits` is set when the edits will be out of harm's way, as after `git stash`.
    Changes {
        paths: Selection,
        staged: bool,
        source: Option<String>,
        head: Head,
        spares_edits: bool,
    },
    /// What `git clean` removes, given these arguments (without `-f`, `-i` and `-q`).
    Clean { args: Vec<String> },
    /// Stash entries, such as `stash@{1}`.
    Stashes(Selection),
    /// Local branches that are deleted or overwritten.
    Branches(Selection),
    /// Linked worktrees that are removed by force, as the command names them.
    Worktrees(Selection),
    /// Files and folders that are deleted outright, as absolute paths.
    Files(Vec<PathBuf>),
}

/// Whose work a discard destroys. A loss is as bad as its worst part.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// The session's own, made since the last prompt.
    ThisTurn,
    EarlierTurn,
    Person,
}
