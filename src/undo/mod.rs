//! Measures what a discard would lose, saves it, and brings it back.
//!
//! Measuring and saving change nothing that the user sees, and run no command that a repository configures.

mod capture;
mod change;
mod checkpoint;
mod history;
mod loss;
mod measure;
mod quoting;
mod removal;
mod restore;
mod revive;
mod shelf;
mod snapshot;
mod worktree;

pub use self::capture::{Saved, save};
pub use self::checkpoint::{checkpoint, roll_back};
pub use self::loss::{Loss, names};
pub use self::measure::{any_edited, at_risk};
pub use self::restore::{Objection, Outcome, Request, restore};
pub use self::shelf::Shelf;
pub use self::snapshot::Snapshot;
