//! Saves work before it is destroyed, and brings it back.
//!
//! `calls` records what each tool call changed. `forecast` measures a discard before it runs, and
//! `snapshots` saves chosen files for a discard or a loop. Both keep content in `store`.
//! Saving changes nothing that the user sees, and runs no command that a repository configures.

pub mod calls;
pub mod diff;
mod forecast;
mod location;
mod names;
mod request;
mod snapshots;
mod store;

pub use self::forecast::{Loss, any_edited, at_risk, too_large_to_save};
pub use self::location::holds_saved_files;
pub use self::names::file_list;
pub use self::request::Request;
pub use self::snapshots::{
    Restored, Saved, Snapshot, Snapshots, checkpoint, restore, roll_back, save,
};
pub use self::store::{Limits, Version, changed_at};
