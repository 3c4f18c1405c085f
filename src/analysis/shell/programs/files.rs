//! Programs that create, delete or overwrite files and devices, or change their mode.

use super::row::{Call, Program, program};
use crate::analysis::shell::effect::Act::{self, Delete, Mode, Read, Write};
use crate::analysis::shell::interpret::Shell;

pub const PROGRAMS: &[Program] = &[
    program("rm srm").acts(|shell, call| remove(shell, call, call.args.has("-r -R --r[ecursive]"))),
    program("rimraf del-cli").acts(|shell, call| remove(shell, call, true)),
    program("unlink rmdir").operands(Delete { recursive: false }),
    program("trash trash-put").operands(Act::Move),
    program("touch")
        .valued("-d -r -t --date --reference")
        .operands(Write),
    program("mkdir mkfifo")
        .valued("-m --mode")
        .acts(make_folders),
    program("truncate fallocate")
        .valued("-s -r -l -o --size --reference --length")
        .operands(Write)
        .acts(|shell, call| {
            for path in &call.args.operands {
                shell.overwrite(path);
            }
        }),
    program("shred")
        .valued("-n -s --iterations --size")
        .operands(Write),
    program("chmod chown chgrp chattr chflags").acts(change_mode),
    program("setfacl")
        .valued("-m -x -M -X")
        .operands(Mode { recursive: false }),
    program("dd").acts(copy_blocks),
    program("mkfs mke2fs mkswap mkdosfs mkntfs blkdiscard")
        .valued("-t -L -n -b -U -d")
        .operands(Write),
    program("wipefs")
        .valued("-o -t")
        .unless("-n --no-act")
        .in_place("-a --all -o --offset"),
    program("fdisk sfdisk gdisk sgdisk cfdisk parted")
        .unless("-l --list -p --print -d --dump")
        .acts(partition),
    program("cryptsetup")
        .subcommand("luksFormat erase luksErase")
        .acts(partition),
    program("gzip gunzip bzip2 bunzip2 xz unxz")
        .valued("-S -T")
        .unless("-c --stdout -k --keep -l -t")
        .operands(Write),
    program("openssl")
        .subcommand("rsa ec pkey")
        .valued("-in -out")
        .unless("-pubout -check")
        .reads("-in")
        .writes("-out"),
    program("openssl")
        .valued("-in -out -keyout")
        .writes("-out -keyout"),
    program("cc gcc g++ clang clang++ rustc pandoc")
        .valued("-o --output")
        .writes("-o --output"),
];

fn remove(shell: &mut Shell, call: &Call, recursive: bool) {
    shell.touch_all(Delete { recursive }, &call.args.operands);
}

/// `mkdir -p` of a folder that is there changes nothing, and it is how agents start most writes.
fn make_folders(shell: &mut Shell, call: &Call) {
    for path in &call.args.operands {
        if !shell.exists(path) {
            shell.touch(Write, path);
        }
    }
}

fn change_mode(shell: &mut Shell, call: &Call) {
    // In `chmod -x file` the mode looks like an option, so that the first operand is already a path.
    let mode_is_option = call.args.has("--reference")
        || call.name != "chown" && call.args.has("-r -w -x -X -s -t -i -N");
    let act = Mode {
        recursive: call.args.has("-R --recursive"),
    };
    let first_path = if mode_is_option { 0 } else { 1 };
    shell.touch_all(act, call.args.operands_from(first_path));
}

fn copy_blocks(shell: &mut Shell, call: &Call) {
    for operand in &call.args.operands {
        match operand.split_once('=') {
            Some(("if", path)) => shell.touch(Read, path),
            Some(("of", path)) => shell.touch(Write, path),
            _ => {}
        }
    }
}

fn partition(shell: &mut Shell, call: &Call) {
    if call.args.operands.last() == Some(&"print") {
        return;
    }
    for operand in &call.args.operands {
        if operand.starts_with("/dev/") {
            shell.touch(Write, operand);
        }
    }
}
