//! What a command would do, in the terms that the rules ask about. Effects state facts and pass no judgement.

use std::path::PathBuf;
use std::rc::Rc;

use super::git_step::GitStep;
use crate::domain::discard::{Discard, Selection};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    /// Every simple command. A wrapped one appears both with its wrapper and on its own.
    pub commands: Vec<Invocation>,
    pub effects: Vec<Effect>,
    pub git_steps: Vec<GitStep>,
    /// Whether every part is a known program that writes nothing. `false` means only that this is not proved.
    pub is_read_only: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Invocation {
    /// Expanded, with `…` for what is only known at run time.
    pub words: Vec<String>,
    /// The variables that the command line exports to it, as `NAME=value`.
    pub variables: Vec<String>,
    /// The text that is piped to it.
    pub input: Option<Rc<str>>,
    /// The first few programs whose output is in that text.
    pub fed_by: Vec<String>,
    /// The text of the files that it names and that an earlier step wrote.
    pub scripts: Vec<String>,
    /// Whether its output reaches the conversation.
    pub is_shown: bool,
    /// Whether it runs on another machine or in a container.
    pub is_remote: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    File(Act, Place),
    /// A read whose content goes only to the file at this path. The write is an effect of its own.
    Copy(Place, PathBuf),
    /// A write to a disk or another device that keeps what it is given.
    Device(PathBuf),
    Discard(Discard),
    /// A git discard in a folder that is only known at run time.
    DiscardSomewhere,
    /// History on a remote is replaced or deleted, by this spelling.
    RemoteRewrite(String),
    /// A branch on the remote is replaced, unless someone else has pushed to it. `None` is the current branch.
    LeasedPush {
        dir: PathBuf,
        branch: Option<String>,
    },
    /// The value of this secret variable is printed.
    ShowSecret(String),
    /// All that the file held is replaced. The write is an effect of its own.
    Overwrite(PathBuf),
    /// Inline code deletes a folder with all that is in it. The change is an effect of its own.
    DeleteFromCode(Place),
    /// Git hooks are skipped or removed, by this spelling.
    HookBypass(String),
    /// Something runs as another user, through this program.
    Elevate(String),
    /// Text from the network is run as code.
    RunDownload,
    /// One of gate's commands that only a person may run.
    HumanOnly(String),
    /// A variable that tells gate who is calling, or where its files are, is cleared or replaced.
    MarkerTampered(String),
    Launch(Launch),
    /// An agent is started without its hooks, by this spelling.
    UnhookedAgent(String),
    Sweep(Sweep),
    Commit,
    Push,
    /// Part of the command could not be read, for this reason.
    CannotTell(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Act {
    /// The content is shown, copied or sent.
    Read,
    Write,
    /// The path and everything below it may be changed or removed.
    WriteTree,
    /// The mode, owner or attributes change.
    Mode {
        recursive: bool,
    },
    /// The path is moved away, with everything below it.
    Move,
    Delete {
        recursive: bool,
    },
}

/// Where an act lands. Paths are absolute and hold no `.` or `..`; links are not followed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Path(PathBuf),
    /// What a glob or `find` selects below `under`. With no match, `paths` holds the pattern itself, as in a shell.
    Matches {
        under: PathBuf,
        everything: bool,
        paths: Vec<PathBuf>,
    },
    /// Somewhere in this folder; the rest is only known at run time.
    Within(PathBuf),
    Unknown,
}

impl Place {
    /// The paths that are known by name.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Path(path) => std::slice::from_ref(path),
            Self::Matches { paths, .. } => paths,
            Self::Within(_) | Self::Unknown => &[],
        }
    }
}

/// An agent started through its command-line client.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub program: String,
    pub model: Model,
    pub times: Times,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Model {
    /// No model is named, so the client picks.
    Default,
    Named(String),
    /// Named by a value that only exists at run time.
    Unknown,
}

/// How often the loops around a command run it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Times {
    Exactly(u32),
    Unknown,
}

impl Times {
    pub fn of(count: usize) -> Self {
        match u32::try_from(count) {
            Ok(count) => Self::Exactly(count),
            Err(_) => Self::Unknown,
        }
    }

    pub fn by(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exactly(outer), Self::Exactly(inner)) => {
                Self::Exactly(outer.saturating_mul(inner))
            }
            _ => Self::Unknown,
        }
    }
}

/// Uncommitted changes that git stages, unstages or stashes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sweep {
    /// What the pathspecs are relative to.
    pub dir: PathBuf,
    pub paths: Selection,
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everything,
    Tracked,
    Staged,
    Untracked,
}
