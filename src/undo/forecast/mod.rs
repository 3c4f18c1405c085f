//! Measures what a discard would destroy, so that gate can ask before it runs.

mod history;
mod large;
mod loss;
mod measure;
mod removal;

pub use self::large::too_large_to_save;
pub use self::loss::{Branch, Loss, WorktreeLoss, Worth};
pub use self::measure::{any_edited, at_risk};
