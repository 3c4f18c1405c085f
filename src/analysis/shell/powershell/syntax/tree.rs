//! The tree that is evaluated. Statements and expressions are one type, since each gives a list of values.
//! Names of variables, members, types and operators are in lower case.

use std::sync::Arc;

#[derive(Debug, PartialEq)]
pub enum Node {
    Text(String),
    /// The parts of a string in double quotes.
    Quoted(Vec<Node>),
    /// The parts of an argument that does not start with a quote.
    Word(Vec<Node>),
    Variable(String),
    Type(String),
    /// Statements, or the items of an array.
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
    Block(Arc<Block>),
    /// Members, calls and indexes, from left to right.
    Access(Box<Node>, Vec<Step>),
    Unary(String, Box<Node>),
    /// Operators of one precedence, from left to right.
    Binary(Box<Node>, Vec<(String, Node)>),
    Assign {
        target: Box<Node>,
        operator: &'static str,
        value: Box<Node>,
    },
    /// A command's name, and then its arguments.
    Command(Vec<Node>),
    /// `-Name` or `-Name:value`, among arguments.
    Parameter(String, Option<Box<Node>>),
    /// `@name`, among arguments.
    Splat(String),
    Redirected(Box<Node>, Vec<Redirect>),
    Pipeline(Vec<Node>),
    /// The right side of `&&`.
    OnSuccess(Box<Node>),
    /// What is run and whose values are dropped, such as a condition.
    Quiet(Box<Node>),
    OneOf(Vec<Node>),
    ForEach {
        variable: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    /// `for` with its initializer, condition and iterator, or another loop with its condition.
    Loop {
        head: Vec<Node>,
        body: Box<Node>,
    },
    Function(String, Arc<Block>),
}

impl Node {
    pub const NOTHING: Self = Self::List(Vec::new());

    /// The name of the command, if it is written out.
    pub fn command_name(&self) -> Option<&str> {
        match self {
            Self::Redirected(node, _) => node.command_name(),
            Self::Command(words) => match words.first()? {
                Self::Word(parts) => match parts.as_slice() {
                    [Self::Text(name)] => Some(name),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    pub fn quiet(self) -> Self {
        Self::Quiet(Box::new(self))
    }

    pub fn optional(self) -> Self {
        Self::OneOf(vec![self, Self::NOTHING])
    }
}

#[derive(Debug, PartialEq)]
pub struct Block {
    /// Each has its default.
    pub parameters: Vec<(String, Node)>,
    pub body: Node,
    pub source: String,
}

#[derive(Debug, PartialEq)]
pub enum Step {
    Property(Node),
    Method(Node, Vec<Node>),
    Index(Node),
}

#[derive(Debug, PartialEq)]
pub struct Redirect {
    pub target: Node,
    pub is_output: bool,
    pub appends: bool,
}
