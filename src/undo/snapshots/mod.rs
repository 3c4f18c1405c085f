//! Snapshots: chosen files, stashes and branches, saved before a discard or for a loop.
//!
//! They are kept in the repository's git folder, outside its refs and objects, so they move with it.

mod capture;
mod compare;
mod manifest;
mod migrate;
mod pack;
mod restore;
mod revive;
mod rollback;
mod storage;

pub use self::capture::{Saved, save};
pub use self::manifest::Snapshot;
pub use self::restore::{Restored, restore};
pub use self::rollback::{checkpoint, roll_back};
pub use self::storage::Snapshots;
