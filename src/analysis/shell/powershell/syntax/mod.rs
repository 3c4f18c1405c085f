//! Parses PowerShell by recursive descent.
//!
//! tree-sitter's grammar is not used: it rejects everyday arguments such as `$env:TEMP\build` and `@types/node`.

mod commands;
mod expressions;
mod scanner;
mod statements;
mod strings;
mod tree;

use std::sync::Arc;

use self::scanner::Scanner;
pub use self::tree::{Block, Node, Redirect, Step};
use crate::analysis::shell::limit::{MAX_DEPTH, Steps, Unreadable};
use crate::domain::limits::{MAX_TEXT, with_stack_for};

/// One level of brackets passes through every level of precedence.
const STACK_PER_LEVEL: usize = 64 << 10;

pub fn parse(text: &str, steps: &mut Steps) -> Result<Arc<Block>, Unreadable> {
    if text.len() > MAX_TEXT {
        return Err(Unreadable::TooLong);
    }
    steps.spend(text.len())?;
    let text: String = text.replace("\r\n", "\n").chars().map(plain).collect();
    let parsed = with_stack_for(MAX_DEPTH, STACK_PER_LEVEL, || {
        Scanner::new(&text, steps).script()
    });
    parsed.unwrap_or_else(|| Err(Unreadable::Syntax("the parser failed".into())))
}

/// PowerShell takes typographic quotes and dashes for the plain ones.
fn plain(c: char) -> char {
    match c {
        '\u{2018}'..='\u{201B}' => '\'',
        '\u{201C}'..='\u{201E}' => '"',
        '\u{2013}'..='\u{2015}' => '-',
        '\u{FEFF}' => ' ',
        '\r' => '\n',
        _ => c,
    }
}
