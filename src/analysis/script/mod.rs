//! Reads a workflow script and works out which agents it can start, and how many.
//!
//! The script is run on sets of possible values (`machine`, over `memory`), never for real. What cannot be followed
//! becomes unknown. Size, nesting and steps are limited, so the answer does not depend on how busy the machine is.

mod count;
mod lines;
mod machine;
mod memory;
mod nesting;
mod outline;
#[cfg(test)]
mod tests;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use crate::domain::limits::{MAX_TEXT, with_stack_for};
pub use count::{Bound, Count};
use lines::Lines;
pub use outline::{Call, Choice, Nested, Script, Source, Text, Unreadable};

/// Levels of recursion that fit on the main thread's stack. Scripts as people and models write them stay below it.
const SHALLOW: usize = 160;
const STACK_PER_LEVEL: usize = 32 * 1024;

pub fn analyse(source: &str) -> Result<Script, Unreadable> {
    if source.len() > MAX_TEXT {
        return Err(Unreadable::TooLarge);
    }
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let lines = Lines::of(source);
    let run = |levels| {
        with_stack_for(levels, STACK_PER_LEVEL, || evaluate(source, &lines, levels))
            .unwrap_or(Err(Unreadable::Internal))
    };
    if nesting::measure(source, &lines)? <= SHALLOW {
        // Calls add to the depth of the walk, so only running the script shows whether it stays shallow.
        match run(SHALLOW) {
            Err(Unreadable::TooDeep { .. }) => {}
            answer => return answer,
        }
    }
    run(nesting::MAX_LEVELS)
}

fn evaluate(source: &str, lines: &Lines, max_depth: usize) -> Result<Script, Unreadable> {
    let arena = Allocator::default();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..Default::default()
    };
    let parsed = Parser::new(&arena, source, SourceType::mjs())
        .with_options(options)
        .parse();
    if let Some(error) = parsed.diagnostics.errors().next() {
        let offset = error
            .labels
            .iter()
            .map(|label| label.offset())
            .max()
            .unwrap_or(0);
        return Err(Unreadable::Syntax {
            line: lines.at(offset),
            message: error.message.to_string(),
        });
    }
    machine::run(&arena, arena.alloc(parsed.program), lines, max_depth)
}
