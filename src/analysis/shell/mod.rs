//! Reads shell text and works out what it would do, without running any of it.
//!
//! `syntax` parses, `interpret` walks the tree as a shell would, and `programs` says what each program does with its
//! words. The machine is seen only through [`World`].

mod arguments;
mod diff;
mod effect;
#[cfg(any(test, fuzzing))]
pub mod imaginary;
mod inline;
mod interpret;
mod limit;
mod programs;
mod syntax;
#[cfg(test)]
mod tests;
mod value;
mod world;

use std::path::Path;

pub use self::effect::{Act, Effect, Launch, Model, Place, Reach, Sweep, Times};
pub use self::value::PLACEHOLDER;
pub use self::world::{Kind, World};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    /// The words of every simple command, expanded, with `…` for what is only known at run time.
    /// A wrapped command appears both with its wrapper and on its own.
    pub commands: Vec<Vec<String>>,
    pub effects: Vec<Effect>,
}

/// What `command` would do if a shell ran it in `folder`.
pub fn analyse(command: &str, folder: &Path, world: &dyn World) -> Analysis {
    let mut shell = interpret::Shell::new(world, folder);
    shell.run_program(command, &value::Stream::EMPTY);
    shell.analysis
}
