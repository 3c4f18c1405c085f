//! Reads a workflow script and works out which agents it can start.

mod count;
mod outline;

pub use count::{Bound, Count};
pub use outline::{Call, Choice, Nested, Script, Source, Text, Unreadable};
