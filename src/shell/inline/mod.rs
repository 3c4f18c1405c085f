//! Finds the writes that are plain to see in inline Python, JavaScript, Perl and Ruby: a call known to change a file,
//! on a path made of literals and of variables that hold them. Whatever takes more than that is not seen.

mod paths;
mod tokens;

use self::paths::Paths;
use self::tokens::Token::{self, Mark, Name, Text};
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
    Writer { owners: MODULES, names: "rm rename replace move mv", argument: 0, act: Act::WriteTree },
    Writer { owners: MODULES, names: MOVES, argument: 1, act: Act::Write },
    Writer { owners: MODULES, names: "copy copy2 copytree cp cp_r symlink", argument: 1, act: Act::Write },
    Writer { owners: None, names: "copyfile copyFile copyFileSync cpSync renameSync", argument: 1, act: Act::Write },
];

/// Methods of a path object that change it.
const METHODS: &str = "write_text write_bytes unlink touch chmod rename rmdir";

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
    let mut paths = Paths::new(home, arguments);
    let (mut writes, mut commands) = (Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..tokens.len().min(at + MAX_CALL)]);
        let Name(name) = *token else { continue };
        if let [Mark('='), value @ ..] = after {
            if !matches!((before.last(), value.first()), (Some(Mark('(' | ',' | '.')), _) | (_, Some(Mark('=')))) {
                paths.assign(name, value);
            }
            continue;
        }
        let arguments = match after {
            [Mark('('), inside @ ..] => split_arguments(inside),
            [Text(_) | Name(_), ..] if matches!(language, Language::Perl | Language::Ruby) => split_arguments(after),
            _ => continue,
        };
        let owner = match before {
            [.., Name(owner), Mark('.')] => *owner,
            [.., Name("require"), Mark('('), Text(_), Mark(')'), Mark('.')] => "fs",
            _ if language == Language::Perl => "File",
            _ => "",
        };
        let argument = |index: usize| paths.value(arguments.get(index)?);
        let receiver = || paths.receiver(before).filter(|_| language != Language::JavaScript);
        if is_listed(RUNNERS, name) || owner == "subprocess" && is_listed(SUBPROCESS_RUNNERS, name) {
            commands.extend(match arguments.first() {
                Some([Mark('['), words @ ..]) => {
                    let word = |word| shell_word(&paths.value(word).unwrap_or(UNKNOWN.into())).into_owned();
                    Some(split_arguments(words).into_iter().map(word).collect::<Vec<_>>().join(" "))
                }
                _ => argument(0),
            });
        } else if owner == "fileinput"
            && arguments.iter().any(|argument| matches!(argument, [Name("inplace"), _, Name("True")]))
        {
            writes.extend(argument(0).map(|path| (Act::Write, path)));
        } else if is_listed("open openSync", name) || (owner, name) == ("File", "new") {
            let path = match receiver() {
                path @ Some(_) => path.filter(|_| opens_to_write(&arguments)),
                None if language == Language::Perl => perl_target(argument(1), argument(2)),
                None => argument(0).filter(|_| opens_to_write(arguments.get(1..).unwrap_or_default())),
            };
            writes.extend(path.map(|path| (Act::Write, path)));
        } else if let Some(path) = is_listed(METHODS, name).then(receiver).flatten() {
            writes.push((Act::Write, path));
        } else {
            let applies = |writer: &&Writer| {
                is_listed(writer.names, name) && writer.owners.is_none_or(|owners| is_listed(owners, owner))
            };
            writes.extend(
                WRITERS.iter().filter(applies).filter_map(|writer| Some((writer.act, argument(writer.argument)?))),
            );
        }
    }
    Visible { writes, commands }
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
fn perl_target(mode: Option<String>, path: Option<String>) -> Option<String> {
    let mode = mode.filter(|mode| mode.starts_with(['>', '+']))?;
    path.or_else(|| Some(mode.trim_start_matches(['>', '+', '<', ' ']).into()))
}
