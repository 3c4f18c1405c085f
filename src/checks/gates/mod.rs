//! The two gates that work passes on its way out: the commit and the push.

pub mod commit;
mod judgement;
mod left_out;
mod pending;
pub mod push;
mod rehearsal;
pub mod tool_call;

pub use self::judgement::Judgement;
