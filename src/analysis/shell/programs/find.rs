//! `find` and `fd`: which paths they select, and what they then do to them.

use std::iter::Peekable;
use std::rc::Rc;
use std::slice::Iter;

use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::{Arguments, Grammar, is_listed};
use crate::analysis::shell::effect::{Act, Times};
use crate::analysis::shell::interpret::{Pattern, Search, Shell, Test};
use crate::analysis::shell::limit::MAX_DEPTH;
use crate::analysis::shell::value::{Stream, shown};
use crate::analysis::shell::world::Kind;

pub const PROGRAMS: &[Program] = &[
    program("find").prints(find),
    program("fd fdfind").prints(fd),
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
    let mut reader = Reader {
        words: call.words.iter().peekable(),
        actions: Vec::new(),
        min_depth: 0,
        max_depth: usize::MAX,
        is_extended: false,
    };
    let roots = reader.roots();
    let mut expression = reader.alternatives(0);
    if reader.actions.is_empty() {
        expression = Test::All(vec![expression, reader.action(Action::Print)]);
    }
    let mut search = Search::new(&shell.scope.folder, roots, expression);
    search.depths = reader.min_depth..=reader.max_depth;
    let recursive = search.selects_everything();
    shell.each(
        reader.actions.iter().enumerate(),
        |shell, (index, action)| {
            search.action = index;
            let found = shell.defer(search.clone());
            match action {
                Action::Print => return Stream::line(&found),
                Action::Delete => shell.touch(Act::Delete { recursive }, &found),
                Action::WriteTo(path) => shell.touch(Act::Write, path),
                Action::Run { words, is_batched } => {
                    return run_on(shell, words, &found, *is_batched);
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
    shell.repeated(times, |shell| shell.spawn(&words, &Stream::EMPTY))
}

impl Reader<'_> {
    /// Reads the leading options, BSD's among them, and the starting points.
    fn roots(&mut self) -> Rc<[String]> {
        let mut roots = Vec::new();
        while let Some(option) = self
            .words
            .next_if(|word| is_listed("-H -L -P -E -X -d -s -x -f", word))
        {
            match option.as_str() {
                "-E" => self.is_extended = true,
                "-f" => roots.push(self.value()),
                _ => {}
            }
        }
        while let Some(root) = self
            .words
            .next_if(|word| !word.starts_with(['-', '(', '!']))
        {
            roots.push(root.clone());
        }
        if roots.is_empty() {
            roots.push(".".into());
        }
        roots.into()
    }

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
            if is_negated {
                tests.push(Test::Not(Box::new(test)));
            } else {
                tests.push(test);
            }
            is_negated = false;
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
            "-path" | "-wholename" | "-ipath" | "-iwholename" => Test::Path {
                glob: shown(&self.value()),
                ignores_case: word.starts_with("-i"),
            },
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
            "-type" => Test::Any(self.value().split(',').map(kind_test).collect()),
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
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                let path = self.value();
                if word == "-fprintf" {
                    self.value();
                }
                self.action(Action::WriteTo(path))
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let mut words = Vec::new();
                while let Some(word) = self.words.next_if(|word| !is_listed("; +", word)) {
                    words.push(word.clone());
                }
                let is_batched = self.value() == "+";
                self.action(Action::Run { words, is_batched })
            }
            _ => {
                if is_listed(UNEVALUATED, word) {
                    self.words.next();
                }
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

fn kind_test(letter: &str) -> Test {
    match letter {
        "f" => Test::Kind(Kind::File),
        "d" => Test::Kind(Kind::Folder),
        _ => Test::Always(false),
    }
}

/// Ignore files are not read, so the answer errs towards more paths.
fn fd(shell: &mut Shell, call: &Call) -> Stream {
    let start = call
        .words
        .iter()
        .position(|word| is_listed("-x -X --exec --exec-batch", word));
    let (own, command) = call.words.split_at(start.unwrap_or(call.words.len()));
    let args = Grammar::valued("-e -t -E -d --extension --type --exclude --max-depth").parse(own);
    let mut roots: Vec<String> = args
        .operands_from(1)
        .iter()
        .map(|&root| root.into())
        .collect();
    if roots.is_empty() {
        roots.push(".".into());
    }
    let mut search = Search::new(&shell.scope.folder, roots.into(), fd_expression(&args));
    let max_depth = args.value("-d --max-depth").unwrap_or_default().parse();
    search.depths = 1..=max_depth.unwrap_or(usize::MAX);
    let found = shell.defer(search);
    let Some((option, command)) = command.split_first() else {
        return Stream::line(&found);
    };
    let mut words = command.to_vec();
    if !words.iter().any(|word| word.contains("{}")) {
        words.push("{}".into());
    }
    run_on(shell, &words, &found, is_listed("-X --exec-batch", option))
}

fn fd_expression(args: &Arguments) -> Test {
    let pattern = args.operand(0);
    let name = if args.has("-g --glob") {
        Test::name(pattern)
    } else if args.has("-p --full-path") {
        Test::Regex(Pattern::new(pattern, "").wrapped("(?i)", ""))
    } else {
        Test::NameRegex(Pattern::new(pattern, "").wrapped("(?i)", ""))
    };
    let mut extensions = Vec::new();
    for extension in args.values("-e --extension") {
        extensions.push(Test::name(&format!(
            "*.{}",
            extension.trim_start_matches('.')
        )));
    }
    let mut kinds = Vec::new();
    for kind in args.values("-t --type") {
        kinds.push(match kind {
            "f" | "file" => Test::Kind(Kind::File),
            "d" | "dir" | "directory" => Test::Kind(Kind::Folder),
            _ => Test::Maybe,
        });
    }
    let mut skipped: Vec<Test> = args.values("-E --exclude").map(Test::name).collect();
    if !args.has("-H -u --hidden --unrestricted") {
        skipped.push(Test::name(".?*"));
    }
    Test::All(vec![
        name,
        Test::any_given(extensions),
        Test::any_given(kinds),
    ])
    .outside_generated(skipped)
}
