//! Programs that apply a patch: the paths they write are in the patch's text.

use super::row::{Call, Program, program};

use crate::analysis::shell::diff;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{Stream, inside};
use crate::domain::patch;

pub const PROGRAMS: &[Program] = &[
    program("patch")
        .valued("-p -i -d -o -r -F -B -z --strip --input --directory --output")
        .unless("--dry-run -C --check")
        .writes("-o --output")
        .acts(patch),
    program("apply_patch applypatch").acts(apply_envelope),
];

fn patch(shell: &mut Shell, call: &Call) {
    undo_edits(shell, call);
    if call.args.has("-o --output") {
        return;
    }
    let folder = call.args.value("-d --directory");
    if let Some(original) = call.args.operands.first() {
        shell.touch(Act::Write, &inside(folder, original));
        return;
    }
    let path = call.args.value("-i --input").unwrap_or("-");
    let source = shell.content_or_input(path, call.input);
    apply(shell, &source, strip_count(call), folder);
}

fn strip_count(call: &Call) -> Option<usize> {
    call.args.value("-p --strip")?.parse().ok()
}

/// `git apply` and `git am`.
pub fn git_apply(shell: &mut Shell, call: &Call) {
    undo_edits(shell, call);
    let strip = strip_count(call).unwrap_or(1);
    for path in call.args.operands_or("-") {
        let source = shell.content_or_input(path, call.input);
        apply(shell, &source, Some(strip), call.args.value("--directory"));
    }
}

/// `git diff | git apply -R`
fn undo_edits(shell: &mut Shell, call: &Call) {
    if let Stream::Edits { paths, is_reversed } = call.input
        && call.args.has("-R --reverse") != *is_reversed
    {
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        shell.revert(&paths);
    }
}

fn apply(shell: &mut Shell, source: &Stream, strip: Option<usize>, folder: Option<&str>) {
    for path in diff::paths(&shell.open(source).unwrap_or_default(), strip) {
        shell.touch(Act::Write, &inside(folder, &path));
    }
}

fn apply_envelope(shell: &mut Shell, call: &Call) {
    let text = match call.words.first() {
        Some(text) => text.clone(),
        None => shell.open(call.input).unwrap_or_default(),
    };
    for path in patch::paths(&text) {
        shell.touch(Act::Write, path);
    }
}
