//! Programs that only macOS has. Its spellings of common programs are in the rows of those programs.

use super::row::{Call, Program, program};
use super::transfers::copy_to;
use crate::analysis::shell::arguments::is_listed;
use crate::analysis::shell::effect::Act::{Mode, Read, Write};
use crate::analysis::shell::interpret::Shell;
use crate::analysis::shell::value::{base_name, entry_of};

pub const PROGRAMS: &[Program] = &[
    program("ditto").valued("--arch --bom").acts(ditto),
    program("plutil").acts(plutil),
    program("PlistBuddy").valued("-c").acts(plist_buddy),
    program("defaults")
        .subcommand("write delete import rename")
        .acts(defaults),
    program("xattr").acts(xattr),
    program("SetFile")
        .valued("-a -c -d -m -t")
        .operands(Mode { recursive: false }),
    program("mkfile").script_or("").operands(Write),
    program("textutil").valued("-output").writes("-output"),
    program("diskutil").acts(diskutil),
    program("newfs_apfs newfs_hfs newfs_msdos newfs_exfat")
        .valued("-v -F")
        .operands(Write),
    program("asr")
        .subcommand("restore")
        .valued("-t --target")
        .writes("-t --target"),
];

/// Copies what is in a folder, where `cp -r` copies the folder itself.
fn ditto(shell: &mut Shell, call: &Call) {
    let [sources @ .., destination] = call.args.operands.as_slice() else {
        return;
    };
    if call.args.has("-c") {
        shell.touch_all(Read, sources);
        shell.touch(Write, destination);
        return;
    }
    if call.args.has("-x") {
        shell.touch(Write, &entry_of(destination));
        return;
    }
    for pattern in sources {
        for source in shell.matches_or_itself(pattern) {
            let mut target = destination.to_string();
            if !shell.is_folder(&source) && shell.is_folder(destination) {
                target = format!("{destination}/{}", base_name(&source));
            }
            copy_to(shell, &source, &target, Read, true);
        }
    }
}

/// Its options are whole words after one dash, and it rewrites its files unless `-o` names another.
fn plutil(shell: &mut Shell, call: &Call) {
    let mut act = None;
    let mut output = None;
    let mut files = Vec::new();
    let mut words = call.words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "-o" => output = words.next(),
            "-p" => act = Some(Read),
            "-extract" => {
                act = if words.nth(1) == Some("raw") {
                    Some(Read)
                } else {
                    Some(Write)
                };
            }
            "-replace" | "-insert" | "-remove" | "-convert" | "-create" => {
                words.next();
                act = Some(Write);
            }
            "-bool" | "-integer" | "-float" | "-string" | "-date" | "-data" | "-xml" | "-json"
            | "-e" | "-expect" => {
                words.next();
            }
            _ if word.starts_with('-') => {}
            _ => files.push(word),
        }
    }
    if let Some(output) = output {
        shell.touch_all(Read, &files);
        shell.touch(Write, output);
    } else if let Some(act) = act {
        shell.touch_all(act, &files);
    }
}

fn plist_buddy(shell: &mut Shell, call: &Call) {
    let only_prints = call.args.has("-c")
        && call
            .args
            .values("-c")
            .all(|command| command.to_lowercase().starts_with("print"));
    let act = if only_prints { Read } else { Write };
    shell.touch_all(act, &call.args.operands);
}

/// A domain that is a path names a file, with or without its extension.
fn defaults(shell: &mut Shell, call: &Call) {
    let domain = call.args.operand(0);
    if domain.contains('/') {
        shell.touch(
            Write,
            &format!("{}.plist", domain.trim_end_matches(".plist")),
        );
    }
}

fn xattr(shell: &mut Shell, call: &Call) {
    let first_path = match call.args.spelling("-w -d -c") {
        Some("-w") => 2,
        Some("-d") => 1,
        Some(_) => 0,
        None => return,
    };
    let act = Mode {
        recursive: call.args.has("-r"),
    };
    shell.touch_all(act, call.args.operands_from(first_path));
}

fn diskutil(shell: &mut Shell, call: &Call) {
    const ERASING: &str = "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat \
        deletecontainer deletevolume";
    let operands = &call.args.operands;
    if !operands
        .iter()
        .take(2)
        .any(|verb| is_listed(ERASING, &verb.to_lowercase()))
    {
        return;
    }
    for operand in operands {
        if operand.starts_with("/dev/") {
            shell.touch(Write, operand);
        } else if operand.starts_with("disk") {
            shell.touch(Write, &format!("/dev/{operand}"));
        }
    }
}
