//! Programs with sources and a destination: copying, moving, linking and archiving.

use super::row::{Call, Program, program};
use crate::analysis::shell::effect::Act::{self, Delete, Move, Read, Write};
use crate::analysis::shell::effect::{Effect, Place};
use crate::analysis::shell::interpret::{Search, Shell, Test};
use crate::analysis::shell::value::{NAME, base_name, is_open, is_wildcard, shown};
use crate::analysis::shell::world::Kind;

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
    program("tar bsdtar gtar")
        .valued("-f -C -T -X --file --directory --exclude")
        .acts(tar),
    program("unzip")
        .valued("-d -x -P")
        .unless("-l -t -p -v -Z")
        .acts(|shell, call| {
            extract(shell, call.args.value("-d"), call.args.operands_from(1));
        }),
    program("7z 7za 7zz")
        .subcommand("x e")
        .attached("-o -p")
        .acts(|shell, call| {
            extract(shell, call.args.value("-o"), call.args.operands_from(1));
        }),
    program("split")
        .valued("-a -b -C -l -n")
        .acts(|shell, call| {
            shell.touch(Read, call.args.operand(0));
            shell.touch(Write, &format!("{}{NAME}", call.args.operand(1)));
        }),
    program("zip").acts(|shell, call| {
        shell.touch(Write, call.args.operand(0));
        let end = call
            .words
            .iter()
            .position(|word| word == "-x")
            .unwrap_or(call.words.len());
        call.words[..end]
            .iter()
            .filter(|word| !word.starts_with('-'))
            .skip(1)
            .for_each(|path| shell.touch(Read, path));
    }),
];

pub fn move_files(shell: &mut Shell, call: &Call) {
    transfer(shell, call, Move);
}

fn is_remote(call: &Call, path: &str) -> bool {
    matches!(call.name, "scp" | "rsync")
        && path
            .split('/')
            .next()
            .is_some_and(|first| first.contains(':'))
}

fn transfer(shell: &mut Shell, call: &Call, to_sources: Act) {
    for (source, landing) in landings(shell, call) {
        if !is_remote(call, &source) {
            let copy = landing
                .as_ref()
                .map(|landing| shell.absolute(landing))
                .filter(|it| !it.contains(is_open));
            let as_copy = |effect| match (effect, &copy) {
                (Effect::File(Read, place @ Place::Path(_)), Some(copy)) => {
                    Some(Effect::Copy(place, shown(copy).into()))
                }
                (effect, _) => Some(effect),
            };
            shell.keeping(as_copy, |shell| shell.touch(to_sources, &source));
        }
        let Some(landing) = landing else { continue };
        shell.touch(Write, &landing);
        let content = shell.content(&source);
        shell.store(&landing, content, false);
        let is_whole = call.args.has("-r -R -a --recursive --archive") || to_sources == Move;
        if is_whole && (source.ends_with(['/', '.']) || shell.kind(&source) == Some(Kind::Folder)) {
            fill_folder(shell, source.trim_end_matches('/'), &landing);
        }
    }
}

/// A folder brings its files with it. Merged into one that is there, any of them may replace a file that matters.
fn fill_folder(shell: &mut Shell, source: &str, landing: &str) {
    shell.touch(Write, &format!("{landing}/{NAME}"));
    if shell.kind(landing).is_some() {
        let search = Search {
            depths: 1..=usize::MAX,
            ..Search::new(&shell.scope.folder, [].into(), Test::Action(0))
        };
        for path in shell.walk(&search, source) {
            shell.touch(Write, &format!("{landing}{}", &path[source.len()..]));
        }
    }
}

/// Each source, with the local path it ends up at.
fn landings(shell: &mut Shell, call: &Call) -> Vec<(String, Option<String>)> {
    let (destination, sources) = match (
        call.args.value(TARGET).filter(|_| call.name != "rsync"),
        &call.args.operands[..],
    ) {
        (Some(folder), sources) => (folder, sources),
        (None, sources @ [_]) if call.name == "ln" => (".", sources),
        (None, [sources @ .., last]) => (*last, sources),
        (None, []) => return Vec::new(),
    };
    let into_folder = !call.args.has("-T --no-target-directory")
        && (sources.len() > 1
            || call.name != "rsync" && call.args.has(TARGET)
            || destination.ends_with('/')
            || shell.kind(destination) == Some(Kind::Folder)
                && !(call.name == "ln" && call.args.has("-n")));
    let mut landings = Vec::new();
    for &source in sources {
        let matches = if source.contains(is_wildcard) {
            shell.glob(source)
        } else {
            Vec::new()
        };
        for source in if matches.is_empty() {
            vec![source.into()]
        } else {
            matches
        } {
            let landing = match base_name(&source) {
                _ if !into_folder || call.name == "rsync" && source.ends_with('/') => {
                    destination.into()
                }
                name if name.contains(is_open) => format!("{destination}/{NAME}"),
                name => format!("{destination}/{name}"),
            };
            landings.push((source, (!is_remote(call, destination)).then_some(landing)));
        }
    }
    landings
}

fn link(shell: &mut Shell, call: &Call) {
    for (target, link) in landings(shell, call) {
        let Some(link) = link else { continue };
        shell.touch(Write, &link);
        let beside_link = call.args.has("-s --symbolic") && !target.starts_with('/');
        let target = shell.absolute(&if beside_link {
            format!("{link}/../{target}")
        } else {
            target
        });
        shell.link(&link, target);
    }
}

fn synchronise(shell: &mut Shell, call: &Call) {
    transfer(
        shell,
        call,
        if call.args.has("--remove-source-files") {
            Move
        } else {
            Read
        },
    );
    if call
        .args
        .has("--del --delete --delete-before --delete-during --delete-after --delete-excluded")
    {
        for landing in landings(shell, call)
            .into_iter()
            .filter_map(|(_, landing)| landing)
        {
            shell.touch(Delete { recursive: true }, &landing);
        }
    }
}

fn tar(shell: &mut Shell, call: &Call) {
    // The old spelling, `tar czf a.tgz src`, leaves out the dash.
    let mut words = call.words.to_vec();
    if let Some(first) = words.first_mut().filter(|first| !first.starts_with('-')) {
        first.insert(0, '-');
        return drop(super::run(
            shell,
            &[vec![call.name.into()], words].concat(),
            call.input,
        ));
    }
    if call.args.has("-c -r -u --create --append --update") {
        shell.touch(Write, call.args.value("-f --file").unwrap_or_default());
        let act = if call.args.has("--remove-files") {
            Move
        } else {
            Read
        };
        let folder = call.args.value("-C --directory");
        call.args
            .operands
            .iter()
            .for_each(|member| shell.touch(act, &inside(folder, member)));
    } else if call.args.has("-x --extract --get") && !call.args.has("-O --to-stdout") {
        extract(
            shell,
            call.args.value("-C --directory"),
            &call.args.operands,
        );
    }
}

/// An archive's listing is not read: what is written is the members that are named, or else something in the folder.
fn extract(shell: &mut Shell, folder: Option<&str>, members: &[&str]) {
    if members.is_empty() {
        shell.touch(Write, &inside(folder, &NAME.to_string()));
    }
    members
        .iter()
        .for_each(|member| shell.touch(Write, &inside(folder, member)));
}

pub fn inside(folder: Option<&str>, path: &str) -> String {
    folder
        .filter(|_| !path.starts_with('/'))
        .map_or(path.into(), |folder| format!("{folder}/{path}"))
}
