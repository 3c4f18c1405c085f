//! Programs that pick lines or files by what they hold.

use std::rc::Rc;

use super::row::{Call, Program, program};
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::Act::Read;
use crate::analysis::shell::interpret::{Pattern, Search, Shell, Test};
use crate::analysis::shell::value::{
    DOWNLOADED, NAME, Stream, UNKNOWN, is_open, is_wildcard, shown,
};

pub const PROGRAMS: &[Program] = &[
    program("grep egrep fgrep zgrep")
        .valued(
            "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir --max-count \
 --context --after-context --before-context",
        )
        .prints(grep),
    program("rg ag")
        .valued(
            "-e -f -m -A -B -C -g -t -T -r -j -M -E --regexp --file --glob --iglob --type --type-not --replace \
 -d --type-add --color --colors --context --after-context --before-context --max-count --max-depth \
 --max-columns --max-filesize --sort --sortr --threads --encoding --ignore-file",
        )
        .prints(search_tree),
    program("head tail")
        .valued("-n -c --lines --bytes")
        .operands(Read)
        .prints(|shell, call| some_lines(shell, call, || Test::Maybe)),
];

fn grep(shell: &mut Shell, call: &Call) -> Stream {
    search(shell, call, call.args.has("-r -R --recursive"))
}

pub fn search_tree(shell: &mut Shell, call: &Call) -> Stream {
    search(shell, call, true)
}

fn search(shell: &mut Shell, call: &Call, is_recursive: bool) -> Stream {
    let paths = call
        .args
        .operands_from((!call.args.has("-e -f --regexp --file --files")).into());
    if call
        .args
        .has("-l --name-only --files-with-matches --files-without-match --files")
    {
        let below = |path: &str| format!("{path}/{NAME}");
        let roots = if paths.is_empty() { &["."] } else { paths };
        // A forbidden folder stays one, whether or not a file in it matches today.
        let mut names = shell.each(roots, |_, &root| {
            Stream::line(&if root.contains(is_wildcard) {
                root.into()
            } else {
                below(root)
            })
        });
        if is_recursive && let Some(found) = files_with_matches(shell, call, roots) {
            names.append(Stream::line(&found));
        }
        return names;
    }
    if !call.args.has("-q -c --quiet --silent --count") {
        paths.iter().for_each(|path| shell.touch(Read, path));
    }
    some_lines(shell, call, || line_test(call))
}

fn line_test(call: &Call) -> Test {
    let operators = match call.name {
        _ if call.args.has("-F --fixed-strings") => "(){}|+?.*[]^$",
        "grep" if !call.args.has("-E -P --extended-regexp") => "(){}|+?",
        _ => "",
    };
    let case = if call.args.has("-i --ignore-case") {
        "(?i)"
    } else {
        ""
    };
    let operand = call
        .args
        .operands
        .first()
        .filter(|_| !call.args.has("-e --regexp"));
    let sources = call.args.values("-e --regexp").chain(operand.copied());
    let test = Test::Any(
        sources
            .map(|source| Test::Regex(Pattern::new(source, operators).wrapped(case, "")))
            .collect(),
    );
    if call.args.has("-v --invert-match") {
        Test::Not(Box::new(test))
    } else {
        test
    }
}

/// A filter keeps some of its input. Of the paths from a search, those that pass `test`; otherwise gate cannot tell.
fn some_lines(shell: &mut Shell, call: &Call, test: impl FnOnce() -> Test) -> Stream {
    let text = call.input.text();
    if let Some(paths) = shell.narrowed(text, test) {
        return Stream::line(&paths);
    }
    if text
        .strip_prefix("./")
        .is_some_and(|rest| rest.trim_end().parse() == Ok(UNKNOWN))
    {
        return call.input.clone();
    }
    // Some of the entries of one folder are still in that folder.
    match text.trim_end().rsplit_once('/') {
        Some((folder, name))
            if name.contains(is_wildcard)
                && !folder.contains(['\n', DOWNLOADED])
                && !folder.contains(is_open) =>
        {
            let start = name.split(is_wildcard).next().unwrap_or_default();
            Stream::line(&format!(
                "{folder}/{start}{}",
                call.input.transformed().text()
            ))
        }
        _ => call.input.transformed(),
    }
}

/// The files that `grep -rl` would name, unless an option picks them in a way that is not followed here.
fn files_with_matches(shell: &mut Shell, call: &Call, roots: &[&str]) -> Option<String> {
    let is_followed = !call
        .args
        .has("-t -T -g -f -w -x --type --type-not --glob --iglob --files --files-without-match");
    if !is_followed
        || roots
            .iter()
            .any(|root| root.contains(is_wildcard) || root.starts_with(':'))
    {
        return None;
    }
    let name = |glob| Test::Name {
        glob: shown(glob),
        ignores_case: false,
    };
    let included: Vec<Test> = call.args.values("--include").map(name).collect();
    let wanted = if included.is_empty() {
        Test::Always(true)
    } else {
        Test::Any(included)
    };
    let hidden = (call.name == "rg" && !call.args.has("--hidden")).then(|| ".?*".into());
    let skipped = call
        .args
        .values("--exclude --exclude-dir")
        .map(shown)
        .chain(hidden);
    let search = Search::new(
        &shell.scope.folder,
        owned(roots).into(),
        wanted.among_sources(skipped),
    );
    Some(shell.defer(Search {
        content: Some(Rc::new(line_test(call))),
        ..search
    }))
    .filter(|mark| !mark.contains(UNKNOWN))
}
