//! Reads a command line of `cmd` into the same effects as bash. A builtin runs as the Unix program that does the same.

mod builtins;
mod syntax;

use self::syntax::{Joint, Redirect, Statement};
use super::arguments::is_listed;
use super::effect::{Act, Times};
use super::interpret::{Search, Shell, Test};
use super::limit::STEPS_PER_COMMAND;
use super::value::{NAME, Stream, UNKNOWN, globbing, is_identifier, is_wildcard};
use super::windows;
use super::world::Kind;

/// The variables of the `for` loops that are under way, such as `%f`, and their values.
type Bindings = [(String, String)];

pub fn run(shell: &mut Shell, line: &str, input: &Stream) -> Stream {
    if !shell.spend(line.len()) {
        return Stream::EMPTY;
    }
    match syntax::parse(line) {
        Ok(statement) => visit(shell, &statement, &[], input),
        Err(cause) => shell.give_up(&cause),
    }
}

fn visit(shell: &mut Shell, statement: &Statement, bindings: &Bindings, input: &Stream) -> Stream {
    if !shell.spend(STEPS_PER_COMMAND) {
        return Stream::EMPTY;
    }
    shell.nested(|shell| match statement {
        Statement::Simple { words, redirects } => simple(shell, words, redirects, bindings, input),
        Statement::Group(statements) => {
            let mut output = Stream::EMPTY;
            let passed_before = shell.passed_checks.clone();
            // A pipe binds tighter than `&&`, so it keeps what had passed before its first stage.
            let mut passed_before_pipe = passed_before.clone();
            for (joint, statement) in statements {
                match joint {
                    Joint::OnSuccess => passed_before_pipe.clone_from(&shell.passed_checks),
                    Joint::Then => passed_before_pipe.clone_from(&passed_before),
                    Joint::Pipe => {}
                }
                shell.passed_checks.clone_from(&passed_before_pipe);
                match joint {
                    Joint::OnSuccess => shell.scope.unchecked_cd = None,
                    Joint::Then | Joint::Pipe => shell.git.forget_commit(),
                }
                if *joint == Joint::Pipe {
                    output = visit(shell, statement, bindings, &output);
                } else {
                    output.append(visit(shell, statement, bindings, input));
                }
            }
            output
        }
        Statement::For {
            options,
            variable,
            items,
            body,
        } => {
            let options = expand_all(shell, options, bindings);
            let items = expand_all(shell, items, bindings);
            let (times, items) = loop_items(shell, &options, &items);
            shell.repeated(times, |shell| {
                shell.for_items(&items, |shell, item| {
                    let inner = [&[(variable.clone(), item.to_owned())], bindings].concat();
                    visit(shell, body, &inner, input)
                })
            })
        }
    })
}

/// What a `for` runs through, and how many rounds each item stands for.
fn loop_items(shell: &mut Shell, options: &[String], items: &[String]) -> (Times, Vec<String>) {
    let once = Times::Exactly(1);
    let switches = windows::Switches::parse(options, "");
    if switches.has("l") {
        return (Times::Unknown, vec![NAME.into()]);
    }
    if switches.has("f") {
        let set = items.join(" ");
        return match set.strip_prefix(['\'', '`']) {
            Some(line) => {
                let line = line.trim_end_matches(['\'', '`']);
                (once, run(shell, line, &Stream::EMPTY).lines())
            }
            None => (once, vec![UNKNOWN.into()]),
        };
    }
    let mut names = Vec::new();
    for item in items {
        names.extend(item.split(',').map(windows::path));
    }
    names.retain(|name| !name.is_empty());
    if !switches.has("r") {
        return (once, names.iter().map(|name| globbing(name)).collect());
    }
    let root = switches.paths().pop().unwrap_or(".".into());
    let mut tests = vec![Test::Any(
        names.iter().map(|name| Test::name(name)).collect(),
    )];
    if switches.has("d") {
        tests.push(Test::Kind(Kind::Folder));
    }
    tests.push(Test::Action(0));
    let search = Search::new(&shell.scope.folder, [root].into(), Test::All(tests));
    (once, vec![shell.defer(search)])
}

fn simple(
    shell: &mut Shell,
    words: &[String],
    redirects: &[Redirect],
    bindings: &Bindings,
    input: &Stream,
) -> Stream {
    // A command may print its input, and each one in a group gets all of it.
    let word_bytes: usize = words.iter().map(|word| word.len() + 1).sum();
    if !shell.spend(word_bytes + input.text().len()) {
        return Stream::EMPTY;
    }
    let mut input = input.clone();
    let mut destination = None;
    for Redirect { operator, target } in redirects {
        let path = windows::path(&expand(shell, target, bindings));
        if *operator == "<" {
            shell.touch(Act::Read, &path);
            input = shell.content(&path);
            continue;
        }
        shell.touch(Act::Write, &path);
        if !operator.starts_with('2') {
            destination = Some((path, operator.ends_with(">>")));
        }
    }
    let words = expand_all(shell, words, bindings);
    let output = command(shell, &words, &input);
    let Some((path, appends)) = destination else {
        return output;
    };
    shell.store(&path, output, appends);
    Stream::EMPTY
}

fn command(shell: &mut Shell, words: &[String], input: &Stream) -> Stream {
    let Some((first, rest)) = words.split_first() else {
        return input.clone();
    };
    // A builtin needs no blank after its name, as in `rd/s/q` and `cd..`.
    let (name, attached) = first.split_at(first.find(['/', '\\', '.']).unwrap_or(first.len()));
    let name = name.to_lowercase();
    let mut arguments = rest.to_vec();
    if !attached.is_empty() {
        arguments.insert(0, attached.into());
    }
    if is_listed("call start", &name) {
        let start = rest
            .iter()
            .take_while(|word| word.starts_with('/') || word.is_empty())
            .count();
        return shell.nested(|shell| command(shell, &rest[start..], input));
    }
    if let Some(output) = builtins::run(shell, &name, &arguments, input) {
        return output;
    }
    let program = windows::program(shell, first);
    let mut words = vec![program.clone()];
    for word in rest {
        let word = windows::argument(shell, &program, word);
        if word.contains(char::is_whitespace) || word.contains(is_wildcard) {
            words.push(word);
        } else {
            words.push(globbing(&word));
        }
    }
    shell.spawn(&words, input)
}

fn expand_all(shell: &mut Shell, words: &[String], bindings: &Bindings) -> Vec<String> {
    words
        .iter()
        .map(|word| expand(shell, word, bindings))
        .collect()
}

/// Fills in `%NAME%`, and a loop's `%f` or `%~f`.
fn expand(shell: &mut Shell, word: &str, bindings: &Bindings) -> String {
    let mut expanded = String::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('%') {
        expanded.push_str(before);
        let (value, remaining) = reference(shell, after, bindings);
        if !shell.spend(value.len() + STEPS_PER_COMMAND) {
            return String::new();
        }
        expanded.push_str(&value);
        rest = remaining;
    }
    expanded + rest
}

/// The value of what follows a `%`, and the text after that.
fn reference<'a>(shell: &mut Shell, text: &'a str, bindings: &Bindings) -> (String, &'a str) {
    if let Some((name, rest)) = text.split_once('%')
        && name.len() > 1
        && is_identifier(name)
    {
        return (windows::variable(shell, name), rest);
    }
    let bare = text.strip_prefix('%').unwrap_or(text);
    let bare = bare.strip_prefix('~').unwrap_or(bare);
    for (variable, value) in bindings {
        if let Some(rest) = bare.strip_prefix(variable.trim_start_matches('%')) {
            return (value.clone(), rest);
        }
    }
    ("%".into(), text)
}
