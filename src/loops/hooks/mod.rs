//! A loop's hooks: they bind the owning session and its agents, and nobody else.

mod chat;
mod events;
mod session_loop;

pub use self::events::{handle, pause};
pub use self::session_loop::SessionLoop;
