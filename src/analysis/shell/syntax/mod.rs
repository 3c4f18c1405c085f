//! Shell text as a tree of gate's own, holding only the distinctions that change what a command does.

mod extent;
mod lower;
mod word;

use std::sync::Arc;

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

struct Parser<'a> {
    steps: &'a mut Steps,
    depth: usize,
}

impl Parser<'_> {
    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Unreadable>,
    ) -> Result<T, Unreadable> {
        self.depth = super::limit::deeper(self.depth)?;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

#[derive(Debug)]
pub enum Command {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Redirected(Box<Command>, Vec<Redirect>),
    Sequence(Vec<Command>),
    /// The right side of `&&`, which runs only after a success.
    Sequel(Box<Command>),
    /// The right side of `||`, which runs only after a failure.
    Fallback(Box<Command>),
    Pipeline(Vec<Command>),
    Subshell(Box<Command>),
    /// The arms of an `if` or a `case`.
    OneOf(Vec<Command>),
    For {
        name: String,
        words: Vec<Word>,
        body: Box<Command>,
    },
    /// `for ((…))`, with the number of rounds if the head states it.
    Count {
        name: String,
        rounds: Option<usize>,
        body: Box<Command>,
    },
    While {
        condition: Box<Command>,
        body: Box<Command>,
    },
    Function {
        name: String,
        body: Arc<Command>,
    },
    /// Words that are expanded and not run, as in `[[ … ]]`.
    Expand(Vec<Word>),
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub appends: bool,
    pub value: Assigned,
}

#[derive(Debug)]
pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub enum Redirect {
    Input(Word),
    /// A here-document or here-string.
    Text(Word),
    Output {
        target: Word,
        is_stdout: bool,
        appends: bool,
    },
}

pub type Word = Vec<Part>;

#[derive(Debug)]
pub enum Part {
    /// Unquoted text, in which globs, braces and a leading tilde are live.
    Bare(String),
    Quoted(String),
    /// `$name`, or `${name<operator><operand>}`.
    Parameter {
        name: String,
        operator: &'static str,
        operand: Word,
        quoted: bool,
    },
    Substitution {
        command: Command,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process(Command),
    /// `$((…))` or `${#…}`, with whatever is expanded inside it.
    Number(Word),
}
