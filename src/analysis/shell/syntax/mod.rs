//! Shell text as a tree of gate's own, holding only the distinctions that change what a command does.

mod extent;
mod lower;
mod parser;
mod tree;
mod word;

use self::parser::Parser;
pub use self::tree::{Assigned, Assignment, Command, Part, Redirect, Word};
use super::limit::{Steps, Unreadable};
use crate::domain::limits::{MAX_TEXT, with_stack_for};

/// rable builds and drops `a;b;c` recursively, so its stack grows with the length of the text.
const STACK_PER_BYTE: usize = 1024;

pub fn parse(text: &str, steps: &mut Steps) -> Result<Command, Unreadable> {
    if text.len() > MAX_TEXT {
        return Err(Unreadable::TooLong);
    }
    with_stack_for(text.len(), STACK_PER_BYTE, || {
        Parser { steps, depth: 0 }.script(text)
    })
    .unwrap_or_else(|| Err(Unreadable::Syntax("the parser failed".into())))
}
