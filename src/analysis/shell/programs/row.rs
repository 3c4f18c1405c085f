//! A row of the program tables, and how one is applied to a command's words.
//! Lists of names and options are space-separated strings.

use crate::analysis::shell::arguments::{Arguments, Grammar, is_listed};
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::Stream;

#[derive(Clone, Copy)]
pub struct Program {
    names: &'static str,
    subcommands: &'static str,
    grammar: Grammar,
    harmless: &'static str,
    script_options: Option<&'static str>,
    operands: Option<Act>,
    in_place: &'static str,
    read_options: &'static str,
    written_options: &'static str,
    handler: Handler,
}

/// Whatever the columns of a row cannot say.
#[derive(Clone, Copy)]
enum Handler {
    None,
    Acts(fn(&mut Shell, &Call)),
    Prints(fn(&mut Shell, &Call) -> Stream),
}

pub struct Call<'a> {
    pub name: &'a str,
    /// The words after the program's name and subcommand.
    pub words: &'a [String],
    pub args: Arguments<'a>,
    pub input: &'a Stream,
}

pub const fn program(names: &'static str) -> Program {
    Program {
        names,
        subcommands: "",
        grammar: Grammar::valued(""),
        harmless: "",
        script_options: None,
        operands: None,
        in_place: "",
        read_options: "",
        written_options: "",
        handler: Handler::None,
    }
}

impl Program {
    /// The row holds only for these subcommands.
    pub const fn subcommand(self, subcommands: &'static str) -> Self {
        Self {
            subcommands,
            ..self
        }
    }

    /// These options take a value.
    pub const fn valued(self, valued: &'static str) -> Self {
        Self {
            grammar: Grammar {
                valued,
                ..self.grammar
            },
            ..self
        }
    }

    /// These options take a name and a value.
    pub const fn paired(self, paired: &'static str) -> Self {
        Self {
            grammar: Grammar {
                paired,
                ..self.grammar
            },
            ..self
        }
    }

    /// These short options take a value only if it is attached.
    pub const fn attached(self, attached: &'static str) -> Self {
        Self {
            grammar: Grammar {
                attached,
                ..self.grammar
            },
            ..self
        }
    }

    /// Options end at the first operand.
    pub const fn options_first(self) -> Self {
        Self {
            grammar: Grammar {
                stops_at_operand: true,
                ..self.grammar
            },
            ..self
        }
    }

    /// With one of these options the program changes nothing and shows no content.
    pub const fn unless(self, harmless: &'static str) -> Self {
        Self { harmless, ..self }
    }

    /// The first operand is a pattern or a script, unless one of these options supplies it.
    pub const fn script_or(self, options: &'static str) -> Self {
        Self {
            script_options: Some(options),
            ..self
        }
    }

    /// The operands are paths, and this is done to them.
    pub const fn operands(self, act: Act) -> Self {
        Self {
            operands: Some(act),
            ..self
        }
    }

    /// With one of these options the operands are rewritten.
    pub const fn in_place(self, in_place: &'static str) -> Self {
        Self { in_place, ..self }
    }

    /// The values of these options are files that are read.
    pub const fn reads(self, read_options: &'static str) -> Self {
        Self {
            read_options,
            ..self
        }
    }

    /// The values of these options are files that are written.
    pub const fn writes(self, written_options: &'static str) -> Self {
        Self {
            written_options,
            ..self
        }
    }

    pub const fn acts(self, acts: fn(&mut Shell, &Call)) -> Self {
        Self {
            handler: Handler::Acts(acts),
            ..self
        }
    }

    pub const fn prints(self, prints: fn(&mut Shell, &Call) -> Stream) -> Self {
        Self {
            handler: Handler::Prints(prints),
            ..self
        }
    }

    /// The words that this row reads, if it is the row for the command.
    fn claims<'a>(&self, name: &str, words: &'a [String]) -> Option<&'a [String]> {
        if !self.names.split(' ').any(|listed| listed == name) {
            return None;
        }
        if self.subcommands.is_empty() {
            return Some(words);
        }
        let grammar = Grammar {
            stops_at_operand: true,
            ..self.grammar
        };
        let leading = grammar.parse(words);
        if !is_listed(self.subcommands, leading.operand(0)) {
            return None;
        }
        let subcommand = words.len() - leading.operands.len();
        Some(&words[subcommand + 1..])
    }

    pub fn call<'a>(&self, name: &'a str, words: &'a [String], input: &'a Stream) -> Call<'a> {
        Call {
            name,
            words,
            args: self.grammar.parse(words),
            input,
        }
    }

    pub fn run(&self, shell: &mut Shell, call: &Call) -> Stream {
        let input = call.input;
        if call.args.asks_for_help() || call.args.has(self.harmless) {
            return input.transformed();
        }
        self.touch_operands(shell, &call.args);
        for path in call.args.values(self.read_options) {
            shell.touch(Act::Read, path);
        }
        for path in call.args.values(self.written_options) {
            shell.touch(Act::Write, path);
        }
        match self.handler {
            Handler::Prints(prints) => return prints(shell, call),
            Handler::Acts(acts) => acts(shell, call),
            Handler::None => {}
        }
        input.transformed()
    }

    fn touch_operands(&self, shell: &mut Shell, args: &Arguments) {
        let act = match self.operands {
            _ if args.has(self.in_place) => Act::Write,
            Some(act) => act,
            None => return,
        };
        let mut first_path = 0;
        // BSD's `sed -i ''` has an empty suffix before its script.
        if act == Act::Write && args.operand(0).is_empty() && args.operands.len() > 2 {
            first_path += 1;
        }
        if let Some(options) = self.script_options
            && !args.has(options)
        {
            first_path += 1;
        }
        shell.touch_all(act, args.operands_from(first_path));
    }
}

/// The row of `table` for a command, and the words that it reads.
pub fn find<'t, 'w>(
    table: &'t [Program],
    name: &str,
    words: &'w [String],
) -> Option<(&'t Program, &'w [String])> {
    for program in table {
        if let Some(words) = program.claims(name, words) {
            return Some((program, words));
        }
    }
    None
}
