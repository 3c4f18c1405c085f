//! What a turn in ordinary chat changed, and whether the checks have passed on it. Nothing here runs a check.

mod baseline;
mod changes;
mod own_runs;
mod record;
mod standing;

pub use self::own_runs::note_own_run;
pub use self::record::{is_open, perform};
pub use self::standing::{turn, weakened_tests};
