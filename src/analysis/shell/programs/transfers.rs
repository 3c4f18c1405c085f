//! Programs with sources and a destination: copying, moving and linking.

use super::row::{Call, Program, program};
use crate::analysis::shell::effect::Act::{self, Delete, Move, Read, Write};
use crate::analysis::shell::effect::{Effect, Place};
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::value::{base_name, entry_of, is_open, shown};

const TARGET: &str = "-t --target-directory";
const VALUED: &str = "-t --target-directory -S --suffix";

pub const PROGRAMS: &[Program] = &[
    program("cp")
        .valued(VALUED)
        .acts(|shell, call| transfer(shell, call, Read)),
    program("mv").valued(VALUED).acts(move_files),
    program("ln link").valued(VALUED).acts(link),
    program("install")
        .valued("-t --target-directory -m --mode -o --owner -g --group")
        .in_place("-d")
        .acts(|shell, call| {
            transfer(shell, call, Read);
        }),
    program("scp")
        .valued("-i -P -o -F -J -c -l -S")
        .acts(|shell, call| transfer(shell, call, Read)),
    program("rsync")
        .valued(
            "-e -f --rsh --filter --exclude --include --exclude-from --include-from --files-from",
        )
        .unless("-n --dry-run --list-only")
        .acts(synchronise),
    program("rename")
        .unless("-n --no-act")
        .script_or("")
        .operands(Move),
];

pub fn move_files(shell: &mut Shell, call: &Call) {
    transfer(shell, call, Move);
}

fn is_remote(call: &Call, path: &str) -> bool {
    let first_name = path.split('/').next().unwrap_or(path);
    matches!(call.name, "scp" | "rsync") && first_name.contains(':')
}

/// One source, and the path that it ends up at.
struct Transfer {
    source: String,
    target: String,
}

fn transfer(shell: &mut Shell, call: &Call, to_sources: Act) {
    let is_recursive = call.args.has("-r -R -a --recursive --archive") || to_sources == Move;
    for Transfer { source, target } in transfers(shell, call) {
        match (is_remote(call, &source), is_remote(call, &target)) {
            (false, false) => copy_to(shell, &source, &target, to_sources, is_recursive),
            (false, true) => shell.touch(to_sources, &source),
            (true, false) => write_target(shell, &source, &target, is_recursive),
            (true, true) => {}
        }
    }
}

/// Copies or moves one local path to another.
pub fn copy_to(shell: &mut Shell, source: &str, target: &str, to_source: Act, is_recursive: bool) {
    let absolute = shell.absolute(target);
    for effect in shell.effects_of(|shell| shell.touch(to_source, source)) {
        match effect {
            Effect::File(Read, place @ Place::Path(_)) if !absolute.contains(is_open) => {
                shell.record(Effect::Copy(place, shown(&absolute).into()));
            }
            effect => shell.record(effect),
        }
    }
    write_target(shell, source, target, is_recursive);
}

fn write_target(shell: &mut Shell, source: &str, target: &str, is_recursive: bool) {
    shell.touch(Write, target);
    let content = shell.content(source);
    shell.store(target, content, false);
    if is_recursive && (source.ends_with(['/', '.']) || shell.is_folder(source)) {
        fill_folder(shell, source.trim_end_matches('/'), target);
    }
}

/// A folder brings its files with it. Merged into one that is there, any of them may replace a file that matters.
fn fill_folder(shell: &mut Shell, source: &str, target: &str) {
    shell.touch(Write, &entry_of(target));
    if !shell.exists(target) {
        return;
    }
    let mut search = Search::new(&shell.scope.folder, [source.into()].into(), Test::Action(0));
    search.depths = 1..=usize::MAX;
    shell.write_copies(&search, source, target);
}

/// The sources and the destination, as the command gives them.
fn sources_and_destination<'c>(call: &'c Call) -> Option<(&'c [&'c str], &'c str)> {
    let operands = call.args.operands.as_slice();
    if let Some(folder) = call.args.value(TARGET) {
        return Some((operands, folder));
    }
    match operands {
        [_] if call.name == "ln" => Some((operands, ".")),
        [sources @ .., last] => Some((sources, last)),
        [] => None,
    }
}

fn transfers(shell: &mut Shell, call: &Call) -> Vec<Transfer> {
    let Some((sources, destination)) = sources_and_destination(call) else {
        return Vec::new();
    };
    let replaces_link = call.name == "ln" && call.args.has("-n -h");
    let is_folder = sources.len() > 1
        || call.args.value(TARGET).is_some()
        || destination.ends_with('/')
        || !replaces_link && shell.is_folder(destination);
    let into_folder = is_folder && !call.args.has("-T --no-target-directory");
    let mut transfers = Vec::new();
    for pattern in sources {
        for source in shell.matches_or_itself(pattern) {
            let target = match base_name(&source) {
                _ if !into_folder || call.name == "rsync" && source.ends_with('/') => {
                    destination.into()
                }
                name if name.contains(is_open) => entry_of(destination),
                name => format!("{destination}/{name}"),
            };
            transfers.push(Transfer { source, target });
        }
    }
    transfers
}

fn link(shell: &mut Shell, call: &Call) {
    for Transfer { mut source, target } in transfers(shell, call) {
        shell.touch(Write, &target);
        if call.args.has("-f --force") {
            shell.overwrite(&target);
        }
        // A symbolic link's text is relative to the link.
        if call.args.has("-s --symbolic") && !source.starts_with('/') {
            source = format!("{target}/../{source}");
        }
        shell.link(&target, shell.absolute(&source));
    }
}

fn synchronise(shell: &mut Shell, call: &Call) {
    const DELETES: &str =
        "--del --delete --delete-before --delete-during --delete-after --delete-excluded";
    let to_sources = if call.args.has("--remove-source-files") {
        Move
    } else {
        Read
    };
    transfer(shell, call, to_sources);
    if !call.args.has(DELETES) {
        return;
    }
    for Transfer { target, .. } in transfers(shell, call) {
        if !is_remote(call, &target) {
            shell.touch(Delete { recursive: true }, &target);
        }
    }
}
