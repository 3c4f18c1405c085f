//! The tree that the interpreter walks.

use std::sync::Arc;

#[derive(Debug)]
pub enum Command {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Redirected(Box<Command>, Vec<Redirect>),
    Sequence(Vec<Command>),
    /// The right side of `&&`, which runs only after a success.
    OnSuccess(Box<Command>),
    /// The right side of `||`, which runs only after a failure.
    OnFailure(Box<Command>),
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
    /// What is passed over, such as a substitution that does not parse. A shell reports that and carries on.
    Unparsed,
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
    /// `>&$fd`, which bash takes for a file unless it is a number.
    Descriptor(Word),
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
