//! Reads PowerShell into the same effects as bash.
//!
//! A cmdlet runs as the Unix program that does the same, so `Remove-Item -Recurse x` meets every rule that `rm -r x`
//! meets. Other programs, such as git, go to the same tables as they do from bash.

mod binding;
mod call;
mod cmdlets;
mod control;
mod evaluate;
mod filter;
mod members;
mod secrets;
mod session;
mod syntax;
mod value;

use self::session::Session;
use super::interpret::Shell;
use super::value::Stream;

/// What a script prints, and whether it is proved to change no file.
pub struct Ran {
    pub output: Stream,
    pub is_read_only: bool,
}

pub fn run(shell: &mut Shell, script: &str, input: &Stream) -> Ran {
    let mut session = Session::new(shell, cmdlets::find);
    let values = session.run_text(script, &value::from_stream(input.clone()));
    session.show(&values);
    let is_read_only = session.is_read_only && !session.shell.is_spent();
    for words in &session.cmdlets_run {
        session.shell.note_command(words, &Stream::EMPTY);
    }
    Ran {
        output: value::to_stream(&values),
        is_read_only,
    }
}
