//! Finds the writes that are plain to see in inline Python, JavaScript, Perl and Ruby: a call known to change a file,
//! on a path made of literals and of variables that hold them. Whatever takes more than that is not seen.

mod bindings;
mod paths;
mod tokens;

use self::paths::{Choices, MAX_PATH, Paths, unknown};
use self::tokens::Token::{self, Mark, Name, Template, Text};
use super::arguments::is_listed;
use super::effect::Act;
use super::value::UNKNOWN;
use crate::domain::text::shell_word;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
}

/// Functions that change the path in one of their arguments.
struct Writer {
    /// What must stand before the dot, for names as common as `write` and `remove`.
    owners: Option<&'static str>,
    names: &'static str,
    argument: usize,
    act: Act,
}

const MODULES: Option<&str> = Some("os shutil fs fsp promises File IO FileUtils Dir Bun Deno");
const MOVES: &str = "rename renameSync replace move mv";

const WRITERS: [Writer; 7] = [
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
        names: "rmtree rmSync rmdirSync rm_rf rm_r remove_tree renameSync",
        argument: 0,
        act: Act::WriteTree,
    },
    Writer {
        owners: MODULES,
        names: "rm rename replace move mv",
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

/// Calls longer than this many tokens are read no further.
const MAX_CALL: usize = 200;

/// Functions that run a shell line, or a program with a list of arguments.
const RUNNERS: &str = "system popen execSync";
const SUBPROCESS_RUNNERS: &str = "run call check_call check_output Popen";

#[derive(Debug, Default)]
pub struct Visible {
    pub writes: Vec<(Act, String)>,
    /// Shell text that the code runs.
    pub commands: Vec<String>,
}

/// `arguments` are the words that the program gets after its code.
pub fn read(language: Language, code: &str, home: &str, arguments: &[&str]) -> Visible {
    let tokens = tokens::tokens(language, code);
    let calls = bindings::calls(&tokens);
    let mut paths = Paths::new(home, arguments);
    let (mut visible, mut folder, mut depth) = (Visible::default(), None, 0usize);
    for (at, token) in tokens.iter().enumerate() {
        bindings::bind(&mut paths, language, &tokens, at, &calls, depth);
        depth =
            (depth + usize::from(*token == Mark('('))).saturating_sub((*token == Mark(')')).into());
        let Name(name) = *token else { continue };
        let arguments = match following(&tokens, at) {
            [Mark('('), inside @ ..] => split_arguments(inside),
            after @ [Text(_) | Template(_) | Name(_), ..]
                if matches!(language, Language::Perl | Language::Ruby) =>
            {
                split_arguments(after)
            }
            _ => continue,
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
        let call = Call {
            language,
            paths: &paths,
            before,
            owner,
            name,
            arguments,
        };
        if name == "chdir" {
            folder = Some(inside(folder.as_deref(), &only(call.argument(0))));
        } else if is_listed(RUNNERS, name)
            || owner == "subprocess" && is_listed(SUBPROCESS_RUNNERS, name)
        {
            let own = call
                .keyword("cwd")
                .map(|value| inside(folder.as_deref(), &only(paths.value(value))));
            let start = own
                .or(folder.clone())
                .map(|folder| format!("cd {}\n", shell_word(&folder)))
                .unwrap_or_default();
            visible.commands.extend(
                call.commands()
                    .into_iter()
                    .flatten()
                    .map(|command| format!("{start}{command}")),
            );
        } else {
            for (act, choices) in call.writes() {
                visible.writes.extend(
                    choices
                        .iter()
                        .flatten()
                        .map(|path| (act, inside(folder.as_deref(), path))),
                );
            }
        }
    }
    visible
}

struct Call<'c, 'a> {
    language: Language,
    paths: &'c Paths<'a>,
    before: &'c [Token<'a>],
    owner: &'a str,
    name: &'a str,
    arguments: Vec<&'c [Token<'a>]>,
}

impl<'c, 'a> Call<'c, 'a> {
    fn argument(&self, index: usize) -> Option<Choices> {
        self.paths.value(self.arguments.get(index)?)
    }

    /// What follows `name=` or `name:` among the arguments.
    fn keyword(&self, name: &str) -> Option<&'c [Token<'a>]> {
        self.arguments.iter().find_map(|argument| {
            let at = argument.windows(2).position(
                |pair| matches!(pair, [Name(given), Mark('=' | ':')] if *given == name),
            )?;
            Some(
                argument[at + 2..]
                    .strip_suffix(&[Mark('}')])
                    .unwrap_or(&argument[at + 2..]),
            )
        })
    }

    fn commands(&self) -> Option<Choices> {
        let [Mark('['), words @ ..] = self.arguments.first()? else {
            return self.argument(0);
        };
        split_arguments(words)
            .into_iter()
            .try_fold(vec![String::new()], |lines, word| {
                let choices = self.paths.value(word).unwrap_or_else(unknown);
                let quoted: Choices = choices
                    .iter()
                    .map(|choice| shell_word(choice).into_owned())
                    .collect();
                self.paths.product(&lines, " ", &quoted)
            })
    }

    fn writes(&self) -> Vec<(Act, Option<Choices>)> {
        let &Self {
            language,
            owner,
            name,
            ..
        } = self;
        let receiver = || {
            self.paths
                .receiver(self.before)
                .filter(|_| language != Language::JavaScript)
        };
        if owner == "fileinput" && matches!(self.keyword("inplace"), Some([Name("True")])) {
            return vec![(Act::Write, self.argument(0))];
        }
        if is_listed("open openSync", name) || (owner, name) == ("File", "new") {
            let path = match receiver() {
                path @ Some(_) => path.filter(|_| opens_to_write(&self.arguments)),
                None if language == Language::Perl => {
                    perl_target(self.argument(1), self.argument(2))
                }
                None => {
                    let path = self
                        .keyword("file")
                        .map_or_else(|| self.argument(0), |path| self.paths.value(path));
                    path.filter(|_| opens_to_write(self.arguments.get(1..).unwrap_or_default()))
                }
            };
            return vec![(Act::Write, path)];
        }
        // A string's `replace` takes two arguments, and a path's takes one.
        let moves = is_listed("rename replace", name) && self.arguments.len() == 1;
        if let path @ Some(_) = (moves || is_listed(METHODS, name)).then(receiver).flatten() {
            return vec![
                (Act::Write, path),
                (Act::Write, self.argument(0).filter(|_| moves)),
            ];
        }
        let applies = |writer: &&Writer| {
            is_listed(writer.names, name)
                && writer.owners.is_none_or(|owners| is_listed(owners, owner))
        };
        WRITERS
            .iter()
            .filter(applies)
            .map(|writer| (writer.act, self.argument(writer.argument)))
            .collect()
    }
}

fn following<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> &'t [Token<'a>] {
    &tokens[at + 1..tokens.len().min(at + MAX_CALL)]
}

fn only(choices: Option<Choices>) -> String {
    choices
        .filter(|choices| choices.len() == 1)
        .unwrap_or_else(unknown)
        .concat()
}

fn inside(folder: Option<&str>, path: &str) -> String {
    let is_relative = !path.starts_with(['/', UNKNOWN]);
    match folder.filter(|_| is_relative) {
        Some(folder) if folder.len() > MAX_PATH => UNKNOWN.into(),
        Some(folder) => format!("{folder}/{path}"),
        None => path.into(),
    }
}

/// The comma-separated arguments up to the bracket that closes them, or to the end of the statement.
fn split_arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut arguments = Vec::new();
    let (mut start, mut depth) = (0, 0usize);
    for (index, token) in tokens.iter().enumerate() {
        match token {
            Mark('(' | '[' | '{') => depth += 1,
            Mark(')' | ']' | '}') if depth > 0 => depth -= 1,
            Mark(end @ (',' | ')' | ']' | '}' | ';')) if depth == 0 => {
                arguments.push(&tokens[start..index]);
                start = index + 1;
                if *end != ',' {
                    return arguments;
                }
            }
            _ => {}
        }
    }
    arguments.push(&tokens[start..]);
    arguments
}

fn opens_to_write(arguments: &[&[Token]]) -> bool {
    arguments.iter().any(|argument| match argument {
        [Text(mode)] | [Name("mode"), Mark('='), Text(mode)] => {
            mode.contains(['w', 'a', 'x', '+']) && mode.chars().all(|c| "rwaxbt+".contains(c))
        }
        _ => false,
    })
}

/// Perl's `open(F, ">path")` and `open(my $f, ">", "path")`.
fn perl_target(mode: Option<Choices>, path: Option<Choices>) -> Option<Choices> {
    let mode = mode?.pop().filter(|mode| mode.starts_with(['>', '+']))?;
    path.or_else(|| Some(vec![mode.trim_start_matches(['>', '+', '<', ' ']).into()]))
}
