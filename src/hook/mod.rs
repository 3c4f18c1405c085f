//! Answers one event: gathers the facts that the rules ask for, calls `decide`, and applies the decision.

mod agents;
mod apply;
mod checkpoints;
mod commit;
mod context;
mod continuations;
mod costs;
mod edits;
mod explain;
mod facts;
mod messages;
mod observed;
mod respond;
mod session;
mod spend;
mod turn;
mod world;

pub use self::edits::{refused_edits, secret_files};
pub use self::explain::{Explanation, Topic, explain};
pub use self::respond::respond;
pub use self::world::analyse;
