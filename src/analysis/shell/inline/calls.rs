//! What one call in inline code writes or runs.

use super::paths::{Choices, Paths, unknown};
use super::tokens::Token::{self, Mark, Name, Template, Text};
use super::tokens::{Language, MAX_CALL, following, split_arguments};
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::Act;
use crate::domain::text::shell_word;

/// Functions that change the path in one of their arguments.
struct Writer {
    /// What must stand before the dot, for names as common as `write` and `remove`.
    owners: Option<&'static str>,
    names: &'static str,
    argument: usize,
    act: Act,
}

const MODULES: Option<&str> = Some("os shutil fs fsp promises File IO FileUtils Dir Bun Deno");
const MOVES: &str = "rename replace move mv";

const WRITERS: [Writer; 9] = [
    Writer {
        owners: None,
        names: "writeFile writeFileSync appendFile appendFileSync createWriteStream truncateSync unlink unlinkSync \
                chmodSync writeTextFile writeTextFileSync",
        argument: 0,
        act: Act::Write,
    },
    Writer {
        owners: MODULES,
        names: "write binwrite remove delete truncate chmod touch rm_f",
        argument: 0,
        act: Act::Write,
    },
    Writer {
        owners: None,
        names: "rmtree rmSync rmdirSync rm_rf rm_r remove_tree remove_dir remove_entry remove_entry_secure removeSync \
                emptyDirSync rimrafSync",
        argument: 0,
        act: Act::Delete { recursive: true },
    },
    Writer {
        owners: MODULES,
        names: "rm rmdir",
        argument: 0,
        act: Act::Delete { recursive: true },
    },
    Writer {
        owners: None,
        names: "renameSync",
        argument: 0,
        act: Act::WriteTree,
    },
    Writer {
        owners: MODULES,
        names: MOVES,
        argument: 0,
        act: Act::WriteTree,
    },
    Writer {
        owners: MODULES,
        names: MOVES,
        argument: 1,
        act: Act::Write,
    },
    Writer {
        owners: MODULES,
        names: "copy copy2 copytree cp cp_r symlink",
        argument: 1,
        act: Act::Write,
    },
    Writer {
        owners: None,
        names: "copyfile copyFile copyFileSync cpSync renameSync",
        argument: 1,
        act: Act::Write,
    },
];

/// Methods of a path object that change it.
const METHODS: &str = "write_text write_bytes unlink touch chmod rmdir";

/// Functions that run a shell line, or a program with a list of arguments.
const RUNNERS: &str = "system popen execSync";
const SUBPROCESS_RUNNERS: &str = "run call check_call check_output Popen";

pub struct Call<'c, 'a> {
    language: Language,
    paths: &'c Paths<'a>,
    before: &'c [Token<'a>],
    owner: &'a str,
    name: &'a str,
    arguments: Vec<&'c [Token<'a>]>,
}

impl<'c, 'a> Call<'c, 'a> {
    /// The call whose name is `tokens[at]`, if there is one.
    pub fn at(
        language: Language,
        paths: &'c Paths<'a>,
        tokens: &'c [Token<'a>],
        at: usize,
    ) -> Option<Self> {
        let Name(name) = tokens[at] else { return None };
        let needs_no_brackets = matches!(language, Language::Perl | Language::Ruby);
        let arguments = match following(tokens, at) {
            [Mark('('), inside @ ..] => split_arguments(inside),
            after @ [Text(_) | Template(_) | Name(_), ..] if needs_no_brackets => {
                split_arguments(after)
            }
            _ => return None,
        };
        let before = &tokens[..at];
        let owner = match before {
            [.., Name(owner), Mark('.')] => *owner,
            [
                ..,
                Name("require"),
                Mark('('),
                Text(_),
                Mark(')'),
                Mark('.'),
            ] => "fs",
            _ if language == Language::Perl => "File",
            _ => "",
        };
        Some(Self {
            language,
            paths,
            before,
            owner,
            name,
            arguments,
        })
    }

    pub fn changes_folder(&self) -> bool {
        self.name == "chdir"
    }

    pub fn runs_command(&self) -> bool {
        is_listed(RUNNERS, self.name)
            || self.owner == "subprocess" && is_listed(SUBPROCESS_RUNNERS, self.name)
    }

    /// Whether the command that it runs prints where the program does, and not into a value.
    pub fn shows_output(&self) -> bool {
        let captures = self.keyword("stdout").is_some() || self.keyword("capture_output").is_some();
        is_listed("system run call check_call Popen", self.name) && !captures
    }

    pub fn argument(&self, index: usize) -> Option<Choices> {
        self.paths.value(self.arguments.get(index)?)
    }

    /// What follows `name=` or `name:` among the arguments.
    pub fn keyword(&self, name: &str) -> Option<&'c [Token<'a>]> {
        for argument in &self.arguments {
            for (at, pair) in argument.windows(2).enumerate() {
                if matches!(pair, [Name(given), Mark('=' | ':')] if *given == name) {
                    let value = &argument[at + 2..];
                    return Some(value.strip_suffix(&[Mark('}')]).unwrap_or(value));
                }
            }
        }
        None
    }

    /// The shell text that the call may run, as far as it is known. `None` if it is too long to read.
    pub fn commands(&self) -> Option<Choices> {
        // The name and the opening bracket count towards the limit too.
        if let Some(list @ [Mark('['), ..]) = self.arguments.first()
            && list.len() + 2 >= MAX_CALL
        {
            return None;
        }
        self.paths.has_dropped_text.set(false);
        let lines = self.command_lines().unwrap_or_default();
        if self.paths.has_dropped_text.get() {
            return None;
        }
        Some(lines)
    }

    fn command_lines(&self) -> Option<Choices> {
        let [Mark('['), words @ ..] = self.arguments.first()? else {
            return self.argument(0);
        };
        let mut lines = vec![String::new()];
        for word in split_arguments(words) {
            let choices = self.paths.value(word).unwrap_or_else(unknown);
            let quoted: Choices = choices
                .iter()
                .map(|choice| shell_word(choice).into_owned())
                .collect();
            lines = self.paths.product(&lines, " ", &quoted)?;
        }
        Some(lines)
    }

    pub fn writes(&self) -> Vec<(Act, Option<Choices>)> {
        if self.owner == "fileinput" && matches!(self.keyword("inplace"), Some([Name("True")])) {
            return vec![(Act::Write, self.argument(0))];
        }
        if is_listed("open openSync", self.name) || self.owner == "File" && self.name == "new" {
            return vec![(Act::Write, self.opened_to_write())];
        }
        // A string's `replace` takes two arguments, and a path's takes one.
        if is_listed("rename replace", self.name)
            && self.arguments.len() == 1
            && let Some(path) = self.receiver()
        {
            return vec![(Act::Write, Some(path)), (Act::Write, self.argument(0))];
        }
        if is_listed(METHODS, self.name)
            && let Some(path) = self.receiver()
        {
            return vec![(Act::Write, Some(path))];
        }
        let mut writes = Vec::new();
        for writer in &WRITERS {
            let has_owner = writer
                .owners
                .is_none_or(|owners| is_listed(owners, self.owner));
            if has_owner && is_listed(writer.names, self.name) {
                writes.push((self.act_of(writer), self.argument(writer.argument)));
            }
        }
        writes
    }

    /// Plain `rm` and `rmdir` take a folder's content only if they are told to.
    fn act_of(&self, writer: &Writer) -> Act {
        if is_listed("rm rmdir rmSync rmdirSync", self.name) && self.keyword("recursive").is_none()
        {
            return Act::WriteTree;
        }
        writer.act
    }

    /// The path object that this is a method of. JavaScript has none.
    fn receiver(&self) -> Option<Choices> {
        if self.language == Language::JavaScript {
            return None;
        }
        self.paths.receiver(self.before)
    }

    fn opened_to_write(&self) -> Option<Choices> {
        if let Some(path) = self.receiver() {
            return if has_write_mode(&self.arguments) {
                Some(path)
            } else {
                None
            };
        }
        if self.language == Language::Perl {
            return self.perl_target();
        }
        if !has_write_mode(self.arguments.get(1..)?) {
            return None;
        }
        match self.keyword("file") {
            Some(path) => self.paths.value(path),
            None => self.argument(0),
        }
    }

    /// Perl's `open(F, ">path")` and `open(my $f, ">", "path")`.
    fn perl_target(&self) -> Option<Choices> {
        let mode = self.argument(1)?.pop()?;
        if !mode.starts_with(['>', '+']) {
            return None;
        }
        let in_mode = mode.trim_start_matches(['>', '+', '<', ' ']);
        Some(self.argument(2).unwrap_or(vec![in_mode.into()]))
    }
}

fn has_write_mode(arguments: &[&[Token]]) -> bool {
    arguments.iter().any(|argument| match argument {
        [Text(mode)] | [Name("mode"), Mark('='), Text(mode)] => {
            mode.contains(['w', 'a', 'x', '+']) && mode.chars().all(|c| "rwaxbt+".contains(c))
        }
        _ => false,
    })
}
