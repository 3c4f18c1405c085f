//! The loop: a goal worked toward in small, verified commits.
//!
//! `state` is the pure state machine. `verbs` carries it out against git, the checks and the
//! snapshots, as methods of [`Engine`]. `supervisor` drives those verbs for `gate run`.

mod announce;
mod approvals;
mod baseline;
mod candidate;
mod checking;
mod claims;
mod context;
mod engine;
mod external;
pub mod hooks;
mod ignored;
mod intent;
pub mod list;
mod live;
pub mod notes;
mod recovery;
mod render;
mod replay;
mod reply;
pub mod request;
pub mod scan;
mod scope;
mod spent;
pub mod state;
pub mod store;
mod supervised;
pub mod supervisor;
mod verbs;
mod verifier;
mod verify;
mod worker_changes;
mod worktree;

pub use self::approvals::collect_approvals;
pub use self::candidate::diff_digest;
pub use self::checking::error_line;
pub use self::engine::{Engine, is_busy, relative};
pub use self::live::{LiveRun, Phase, Waiting};
pub use self::render::summary;
pub use self::reply::{Reply, ReplyKind};
pub use self::spent::{LoopSpending, Spent};
pub use self::worker_changes::WorkerChanges;
