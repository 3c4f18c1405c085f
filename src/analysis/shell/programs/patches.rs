//! Programs that apply a patch: the paths they write are in the patch's text.

use super::row::{Call, Program, program};
use super::transfers::inside;
use crate::analysis::shell::diff;
use crate::analysis::shell::effect::Act;
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::Stream;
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
    let folder = call.args.value("-d --directory");
    match call.args.operands.first() {
        _ if call.args.has("-o --output") => {}
        Some(original) => shell.touch(Act::Write, &inside(folder, original)),
        None => {
            let source = call
                .args
                .value("-i --input")
                .map_or(call.input.clone(), |path| shell.content(path));
            apply(
                shell,
                &source,
                call.args
                    .value("-p --strip")
                    .and_then(|count| count.parse().ok()),
                folder,
            );
        }
    }
}

/// `git apply` and `git am`.
pub fn git_apply(shell: &mut Shell, call: &Call) {
    undo_edits(shell, call);
    let strip = call
        .args
        .value("-p")
        .and_then(|count| count.parse().ok())
        .or(Some(1));
    for &path in if call.args.operands.is_empty() {
        &["-"]
    } else {
        call.args.operands.as_slice()
    } {
        let source = if path == "-" {
            call.input.clone()
        } else {
            shell.content(path)
        };
        apply(shell, &source, strip, call.args.value("--directory"));
    }
}

/// `git diff | git apply -R`
fn undo_edits(shell: &mut Shell, call: &Call) {
    if let Stream::Edits { paths, is_reversed } = call.input
        && call.args.has("-R --reverse") != *is_reversed
    {
        super::revert(shell, &paths.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

fn apply(shell: &mut Shell, source: &Stream, strip: Option<usize>, folder: Option<&str>) {
    for path in diff::paths(&shell.open(source).unwrap_or_default(), strip) {
        shell.touch(Act::Write, &inside(folder, &path));
    }
}

fn apply_envelope(shell: &mut Shell, call: &Call) {
    let text = call
        .words
        .first()
        .cloned()
        .or_else(|| shell.open(call.input))
        .unwrap_or_default();
    for path in patch::paths(&text) {
        shell.touch(Act::Write, path);
    }
}
