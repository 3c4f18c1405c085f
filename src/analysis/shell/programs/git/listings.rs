//! The git commands that print paths or content for another command to act on.

use super::{discards, pathspecs};
use crate::analysis::shell::arguments::owned;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::programs::row::Call;
use crate::analysis::shell::value::{CURRENT_BRANCH, NAME, Stream, UNKNOWN, is_known};

pub fn show(shell: &mut Shell, call: &Call) -> Stream {
    let mut output = Stream::of(UNKNOWN);
    for object in &call.args.operands {
        if let Some((_, path)) = object.split_once(':') {
            shell.touch(Act::Read, path);
            output = Stream::Committed(shell.absolute(path));
        }
    }
    output
}

pub fn diff(shell: &mut Shell, call: &Call) -> Stream {
    if call.args.has("--no-index") {
        shell.touch_all(Act::Read, &call.args.operands);
    }
    let operands = &call.args.operands;
    let first_path = match call.args.separator {
        Some(separator) => separator,
        None => operands
            .iter()
            .take_while(|word| !pathspecs::is_path(shell, word))
            .count(),
    };
    let (revisions, paths) = operands.split_at(first_path);
    // With two revisions, or a range, the patch is between commits.
    let is_of_edits = !(call.args.has("--no-index --cached --staged")
        || revisions.len() > 1
        || revisions.concat().contains(".."));
    match (call.args.has("--name-only"), is_of_edits) {
        (true, true) => with_loss(shell, &some_files(), |shell| shell.revert(paths)),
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

/// `git ls-files`.
pub fn files(shell: &mut Shell, call: &Call) -> Stream {
    let operands = &call.args.operands;
    if !call.args.has("-o --others -m --modified")
        && operands.iter().all(|operand| is_known(operand))
    {
        return Stream::line(&pathspecs::tracked(shell, operands));
    }
    let names = shell.each(call.args.operands_or("."), |shell, pathspec| {
        if pathspecs::is_pattern(pathspec) {
            Stream::line(&pathspecs::on_disk(shell, pathspec))
        } else {
            Stream::line(&format!("{pathspec}/{UNKNOWN}"))
        }
    });
    if call.args.has("-m --modified") && !call.args.has("-o --others") {
        return with_loss(shell, &names, |shell| shell.revert(operands));
    }
    if !call.args.has("-o --others") {
        return names;
    }
    let mut flags = owned(&["-d"]);
    if call.args.has("-i --ignored") {
        flags.push("-X".into());
    } else if !call.args.has("--exclude-standard") {
        flags.push("-x".into());
    }
    with_loss(shell, &names, |shell| {
        discards::clean_with(shell, call, flags, "-x --exclude")
    })
}

/// Stands for `names`, and remembers that deleting them all loses as much as `discard` would.
fn with_loss(shell: &mut Shell, names: &Stream, discard: impl FnOnce(&mut Shell)) -> Stream {
    let mut search = Search::new("", names.lines().into(), Test::Maybe);
    search.loss = Some(shell.effects_of(discard));
    Stream::line(&shell.defer(search))
}

pub fn rev_parse(shell: &mut Shell, call: &Call) -> Stream {
    let suffix = match call
        .args
        .spelling("--show-toplevel --git-dir --absolute-git-dir --git-common-dir --git-path")
    {
        Some("--show-toplevel") => String::new(),
        Some(_) => format!("/.git/{}", call.args.operand(0)),
        None if call.args.has("--abbrev-ref") && call.args.operands == ["HEAD"] => {
            return Stream::of(CURRENT_BRANCH);
        }
        None if call.args.has("--short") => return Stream::of(NAME),
        None => return Stream::of(UNKNOWN),
    };
    match repository_root(shell) {
        Some(root) => Stream::line(&format!("{root}{suffix}")),
        None => Stream::of(UNKNOWN),
    }
}

fn repository_root(shell: &mut Shell) -> Option<String> {
    let mut folder = shell.scope.folder.clone();
    if !is_known(&folder) {
        return None;
    }
    while !shell.exists(&format!("{folder}/.git")) {
        folder.truncate(folder.rfind('/')?);
    }
    Some(folder)
}
