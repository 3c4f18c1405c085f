//! The git commands that print paths or content for another command to act on.

use super::discards;
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::value::{
    NAME, Stream, UNKNOWN, globbing, is_known, is_wildcard, shown,
};

pub fn show(shell: &mut Shell, call: &Call) -> Stream {
    let paths = call
        .args
        .operands
        .iter()
        .filter_map(|object| Some(object.split_once(':')?.1));
    paths.fold(Stream::of(UNKNOWN), |_, path| {
        shell.touch(Act::Read, path);
        Stream::Committed(shell.absolute(path))
    })
}

pub fn diff(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.has("--no-index") {
        call.args
            .operands
            .iter()
            .for_each(|path| shell.touch(Act::Read, path));
    }
    let first_path = || {
        call.args
            .operands
            .iter()
            .take_while(|word| !discards::is_path(shell, word))
            .count()
    };
    let (revisions, paths) = call
        .args
        .operands
        .split_at(call.args.separator.unwrap_or_else(first_path));
    // With two revisions, or a range, the patch is between commits.
    let is_of_edits = !(call.args.has("--no-index --cached --staged")
        || revisions.len() > 1
        || revisions.concat().contains(".."));
    match (call.args.has("--name-only"), is_of_edits) {
        (true, true) => at_stake(shell, &some_files(), |shell| discards::revert(shell, paths)),
        (true, false) => some_files(),
        (false, true) => Stream::Edits {
            paths: owned(paths),
            is_reversed: call.args.has("-R"),
        },
        (false, false) => Stream::of(UNKNOWN),
    }
}

fn some_files() -> Stream {
    Stream::line(&format!("./{UNKNOWN}"))
}

/// Some of the files that each pathspec covers.
pub fn files(shell: &mut Shell, call: &Call) -> Stream {
    let named = shell.each(&call.args.operands, |shell, pathspec| {
        if !globbing(pathspec).contains(is_wildcard) {
            return Stream::line(&format!("{pathspec}/{UNKNOWN}"));
        }
        Stream::line(&matching(shell, pathspec))
    });
    let names = if call.args.operands.is_empty() {
        some_files()
    } else {
        named
    };
    if call.args.has("-o --others") {
        let flags: &[&str] = match (
            call.args.has("-i --ignored"),
            call.args.has("--exclude-standard"),
        ) {
            (true, _) => &["-d", "-X"],
            (false, true) => &["-d"],
            (false, false) => &["-d", "-x"],
        };
        at_stake(shell, &names, |shell| {
            discards::clean_with(shell, call, owned(flags), "-x --exclude")
        })
    } else if call.args.has("-m --modified") {
        at_stake(shell, &names, |shell| {
            discards::revert(shell, &call.args.operands)
        })
    } else {
        names
    }
}

/// Stands for `names`, and remembers that deleting them all loses as much as `discard` would.
fn at_stake(shell: &mut Shell, names: &Stream, discard: impl FnOnce(&mut Shell)) -> Stream {
    let loss = Some(shell.effects_of(discard));
    let names = names.text().lines().map(String::from).collect();
    Stream::line(&shell.defer(Search {
        loss,
        ..Search::new("", names, Test::Maybe)
    }))
}

/// The value that stands for the files that a glob matches, where a star also matches slashes.
pub fn matching(shell: &mut Shell, pathspec: &str) -> String {
    let expression = Test::Path(format!("./{}", shown(pathspec))).among_sources(std::iter::empty());
    shell.defer(Search::new(
        &shell.scope.folder,
        [".".into()].into(),
        expression,
    ))
}

pub fn rev_parse(shell: &mut Shell, call: &Call) -> Stream {
    let suffix = match call
        .args
        .spelling("--show-toplevel --git-dir --absolute-git-dir --git-common-dir --git-path")
    {
        Some("--show-toplevel") => String::new(),
        Some(_) => format!("/.git/{}", call.args.operand(0)),
        None => {
            return Stream::of(if call.args.has("--short") {
                NAME
            } else {
                UNKNOWN
            });
        }
    };
    let folder = shell.scope.folder.clone();
    let mut ancestors = std::iter::successors(Some(folder.as_str()), |folder| {
        Some(folder.rsplit_once('/')?.0)
    });
    let root =
        ancestors.find(|root| is_known(&folder) && shell.kind(&format!("{root}/.git")).is_some());
    root.map_or(Stream::of(UNKNOWN), |root| {
        Stream::line(&format!("{root}{suffix}"))
    })
}
