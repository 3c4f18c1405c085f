//! Finds the writes that are plain to see in inline Python, JavaScript, Perl and Ruby: a call known to change a file,
//! on a path made of literals and of variables that hold them. Whatever takes more than that is not seen.

mod bindings;
mod calls;
mod paths;
mod prints;
mod tokens;

use self::calls::Call;
use self::paths::{Choices, MAX_CHOICES, MAX_PATH, Paths};
pub use self::prints::Printed;
pub use self::tokens::Language;
use self::tokens::Token::Mark;
use super::effect::Act;
use super::value::UNKNOWN;
use crate::domain::text::shell_word;

#[derive(Debug, Default)]
pub struct Visible {
    pub writes: Vec<(Act, String)>,
    pub commands: Vec<Command>,
    /// Set if a limit kept some of them from being seen.
    pub is_incomplete: bool,
}

/// Shell text that the code runs.
#[derive(Debug)]
pub struct Command {
    pub script: String,
    /// Whether what it prints becomes the program's own output.
    pub is_shown: bool,
}

/// `arguments` are the words that the program gets after its code.
pub fn read(language: Language, code: &str, home: &str, arguments: &[&str]) -> Visible {
    let tokens = tokens::tokens(language, code);
    let calls = bindings::calls(&tokens);
    let mut paths = Paths::new(home, arguments);
    let mut visible = Visible::default();
    let mut folder = None;
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate() {
        bindings::bind(&mut paths, language, &tokens, at, &calls, depth);
        match token {
            Mark('(') => depth += 1,
            Mark(')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let Some(call) = Call::at(language, &paths, &tokens, at) else {
            continue;
        };
        if call.changes_folder() {
            folder = Some(inside(folder.as_deref(), &only(call.argument(0))));
        } else if call.runs_command() {
            let start = match call.keyword("cwd") {
                Some(value) => Some(inside(folder.as_deref(), &only(paths.value(value)))),
                None => folder.clone(),
            };
            visible.add_commands(&call, start.as_deref());
            visible.is_incomplete |= paths.is_spent();
        } else {
            for (act, choices) in call.writes() {
                visible.add_writes(act, &choices.unwrap_or_default(), folder.as_deref());
                visible.is_incomplete |= paths.is_spent();
            }
        }
    }
    visible
}

/// What the code prints that may be secret. With `prints_result`, its own value is printed too.
pub fn printed(language: Language, code: &str, prints_result: bool) -> Vec<Printed> {
    prints::printed(&tokens::tokens(language, code), prints_result)
}

impl Visible {
    fn add_commands(&mut self, call: &Call, folder: Option<&str>) {
        let Some(scripts) = call.commands() else {
            self.is_incomplete = true;
            return;
        };
        self.is_incomplete |= scripts.len() > MAX_CHOICES;
        let is_shown = call.shows_output();
        for mut script in scripts {
            if let Some(folder) = folder {
                script = format!("cd {}\n{script}", shell_word(folder));
            }
            self.commands.push(Command { script, is_shown });
        }
    }

    fn add_writes(&mut self, act: Act, paths: &[String], folder: Option<&str>) {
        self.is_incomplete |= paths.len() > MAX_CHOICES;
        for path in paths {
            self.writes.push((act, inside(folder, path)));
        }
    }
}

/// The value, if it can be only one.
fn only(choices: Option<Choices>) -> String {
    match choices.as_deref() {
        Some([choice]) => choice.clone(),
        _ => UNKNOWN.into(),
    }
}

fn inside(folder: Option<&str>, path: &str) -> String {
    match folder {
        _ if path.starts_with(['/', UNKNOWN]) => path.into(),
        Some(folder) if folder.len() > MAX_PATH => UNKNOWN.into(),
        Some(folder) => format!("{folder}/{path}"),
        None => path.into(),
    }
}
