//! What the machine knows at one point of a script: sets of possible values, objects, and the launches so far.

mod builtin;
mod facts;
mod heap;
mod list;
mod object;
mod properties;
mod scope;
mod state;
mod value;

pub use builtin::Builtin;
pub use facts::{Chain, Facts};
pub use heap::{Heap, Id};
pub use list::List;
pub use object::{Code, Kind, Object};
pub use scope::{Names, Scope};
pub use state::{Counter, State, Tally};
pub use value::{Atom, Value, Widening};
