//! `find` and `fd`: which paths they select, and what they then do to them.

use std::iter::Peekable;
use std::rc::Rc;
use std::slice::Iter;

use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::{is_listed, owned};
use crate::analysis::shell::effect::{Act, Times};
use crate::analysis::shell::interpret::{Pattern, Search, Shell, Test};
use crate::analysis::shell::limit::MAX_DEPTH;
use crate::analysis::shell::value::{NAME, Stream, shown};
use crate::analysis::shell::world::Kind;

pub const PROGRAMS: &[Program] = &[
    program("find gfind").prints(find),
    program("fd fdfind")
        .valued("-e -t -E -d --extension --type --exclude --max-depth")
        .prints(fd),
];

/// Tests that take a value and that gate does not evaluate.
const UNEVALUATED: &str = "-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -size -perm -user -group -uid -gid \
    -links -inum -samefile -lname -fstype";

enum Action {
    Print,
    Delete,
    Run {
        words: Vec<String>,
        is_batched: bool,
    },
    WriteTo(String),
}

struct Reader<'a> {
    words: Peekable<Iter<'a, String>>,
    actions: Vec<Action>,
    min_depth: usize,
    max_depth: usize,
    is_extended: bool,
}

fn find(shell: &mut Shell, call: &Call) -> Stream {
    let mut words = call.words.iter().peekable();
    while words
        .next_if(|word| is_listed("-H -L -P -E", word))
        .is_some()
    {}
    let is_root = |word: &&String| !word.starts_with(['-', '(', '!']);
    let roots: Rc<[String]> = std::iter::from_fn(|| words.next_if(is_root).cloned()).collect();
    let roots = if roots.is_empty() {
        [".".into()].into()
    } else {
        roots
    };
    let is_extended = call.words.first().is_some_and(|word| word == "-E");
    let mut reader = Reader {
        words,
        actions: Vec::new(),
        min_depth: 0,
        max_depth: usize::MAX,
        is_extended,
    };
    let mut expression = reader.alternatives(0);
    if reader.actions.is_empty() {
        expression = Test::All(vec![expression, reader.action(Action::Print)]);
    }
    let (is_everything, expression) = (expression.selects_everything(), Rc::new(expression));
    let depths = reader.min_depth..=reader.max_depth;
    shell.each(
        reader.actions.into_iter().enumerate(),
        |shell, (index, action)| {
            let (folder, roots, expression) = (
                shell.scope.folder.clone(),
                roots.clone(),
                expression.clone(),
            );
            let found = shell.defer(Search {
                folder,
                roots,
                depths: depths.clone(),
                expression,
                action: index,
                filters: Vec::new(),
                content: None,
                loss: None,
            });
            match action {
                Action::Print => return Stream::line(&found),
                Action::Delete => shell.touch(
                    Act::Delete {
                        recursive: is_everything,
                    },
                    &found,
                ),
                Action::WriteTo(path) => shell.touch(Act::Write, &path),
                Action::Run { words, is_batched } => {
                    return run_on(shell, &words, &found, is_batched);
                }
            }
            Stream::EMPTY
        },
    )
}

fn run_on(shell: &mut Shell, words: &[String], found: &str, is_batched: bool) -> Stream {
    let words: Vec<String> = words.iter().map(|word| word.replace("{}", found)).collect();
    let times = if is_batched {
        Times::Exactly(1)
    } else {
        Times::Unknown
    };
    shell.repeated(times, |shell| {
        shell.subshell(|shell| shell.execute(&words, &Stream::EMPTY))
    })
}

impl Reader<'_> {
    fn alternatives(&mut self, depth: usize) -> Test {
        let mut alternatives = Vec::new();
        let mut tests = Vec::new();
        let mut is_negated = false;
        while let Some(word) = self.words.next() {
            let test = match word.as_str() {
                ")" if depth > 0 => break,
                "(" if depth < MAX_DEPTH => self.alternatives(depth + 1),
                "-o" | "-or" | "," => {
                    alternatives.push(Test::All(std::mem::take(&mut tests)));
                    continue;
                }
                "!" | "-not" => {
                    is_negated = !is_negated;
                    continue;
                }
                word => self.test(word),
            };
            tests.push(if std::mem::take(&mut is_negated) {
                Test::Not(Box::new(test))
            } else {
                test
            });
        }
        alternatives.push(Test::All(tests));
        Test::Any(alternatives)
    }

    fn test(&mut self, word: &str) -> Test {
        match word {
            "-name" | "-iname" => Test::Name {
                glob: shown(&self.value()),
                ignores_case: word == "-iname",
            },
            "-path" | "-ipath" | "-wholename" => Test::Path(shown(&self.value())),
            "-regex" | "-iregex" => {
                let start = if word == "-iregex" { "(?i)^" } else { "^" };
                let operators = if self.is_extended { "" } else { "(){}|" };
                Test::Regex(Pattern::new(&self.value(), operators).wrapped(start, "$"))
            }
            "-regextype" => {
                self.is_extended = !is_listed(
                    "emacs findutils-default posix-basic grep sed ed",
                    &self.value(),
                );
                Test::Always(true)
            }
            "-type" => match self.value().as_str() {
                "f" => Test::Kind(Kind::File),
                "d" => Test::Kind(Kind::Folder),
                _ => Test::Always(false),
            },
            "-mindepth" => {
                self.min_depth = self.value().parse().unwrap_or(0);
                Test::Always(true)
            }
            "-maxdepth" => {
                self.max_depth = self.value().parse().unwrap_or(usize::MAX);
                Test::Always(true)
            }
            "-prune" => Test::Prune,
            // What is empty holds nothing to lose.
            "-empty" | "-false" => Test::Always(false),
            "-a" | "-and" | "-true" | "-depth" | "-xdev" | "-mount" => Test::Always(true),
            "-delete" => self.action(Action::Delete),
            "-print" | "-print0" | "-ls" => self.action(Action::Print),
            "-printf" => {
                self.value();
                self.action(Action::Print)
            }
            "-fprint" | "-fprint0" | "-fls" => {
                let path = self.value();
                self.action(Action::WriteTo(path))
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let words = std::iter::from_fn(|| {
                    self.words.next_if(|word| !is_listed("; +", word)).cloned()
                })
                .collect();
                let is_batched = self.value() == "+";
                self.action(Action::Run { words, is_batched })
            }
            _ => {
                self.words.next_if(|_| is_listed(UNEVALUATED, word));
                Test::Maybe
            }
        }
    }

    fn value(&mut self) -> String {
        self.words.next().cloned().unwrap_or_default()
    }

    fn action(&mut self, action: Action) -> Test {
        self.actions.push(action);
        Test::Action(self.actions.len() - 1)
    }
}

/// `fd` matches by regular expression, so all that is known of a match is the folder it is in.
fn fd(shell: &mut Shell, call: &Call) -> Stream {
    let start = call
        .words
        .iter()
        .position(|word| is_listed("-x -X --exec --exec-batch", word));
    let (own, command) = call.words.split_at(start.unwrap_or(call.words.len()));
    let root = call
        .args
        .operands
        .get(1)
        .filter(|root| own.iter().any(|word| word == *root))
        .unwrap_or(&".");
    let found = format!("{root}/{NAME}");
    let Some((option, command)) = command.split_first() else {
        return Stream::line(&found);
    };
    let appended = if command.iter().any(|word| word.contains("{}")) {
        Vec::new()
    } else {
        owned(&["{}"])
    };
    run_on(
        shell,
        &[command, &appended].concat(),
        &found,
        is_listed("-X --exec-batch", option),
    )
}
