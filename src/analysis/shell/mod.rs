//! Reads shell text and works out what it would do, without running any of it.
//!
//! `syntax` parses, `interpret` walks the tree as a shell would, and `programs` says what each program does with its
//! words. `powershell` and `cmd` read those shells into the same programs.
//! The machine is seen only through [`World`].

mod arguments;
mod cmd;
mod diff;
mod effect;
mod git_step;
#[cfg(any(test, fuzzing))]
pub mod imaginary;
mod inline;
mod interpret;
mod limit;
mod powershell;
mod programs;
mod read_only;
mod syntax;
#[cfg(test)]
mod tests;
mod value;
mod windows;
mod world;

use std::path::Path;

pub use self::effect::{
    Act, Analysis, Effect, Invocation, Launch, Model, Place, Reach, Sweep, Times,
};
pub use self::git_step::{GateCheck, GitStep, Pushed, Staging, StepKind};
pub use self::value::PLACEHOLDER;
pub use self::world::{Kind, World};

/// What `command` would do if a shell ran it in `folder`.
pub fn analyse(command: &str, folder: &Path, world: &dyn World) -> Analysis {
    let mut shell = interpret::Shell::new(world, folder, programs::run);
    if let Some(tree) = shell.parse(command) {
        shell.run_to_exit(&tree, &value::Stream::EMPTY);
        shell.analysis.is_read_only = read_only::is_read_only(&tree);
    }
    shell.finish()
}

/// The same answer as [`analyse`] gives, from the text alone.
pub fn is_read_only(command: &str, folder: &Path, world: &dyn World) -> bool {
    let mut shell = interpret::Shell::new(world, folder, programs::run);
    let tree = shell.parse(command);
    tree.is_some_and(|tree| read_only::is_read_only(&tree))
}

/// As [`analyse`], for PowerShell.
pub fn analyse_powershell(script: &str, folder: &Path, world: &dyn World) -> Analysis {
    let mut shell = interpret::Shell::new(world, folder, programs::run);
    let ran = powershell::run(&mut shell, script, &value::Stream::EMPTY);
    shell.analysis.is_read_only = ran.is_read_only;
    shell.finish()
}
