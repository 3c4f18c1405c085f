//! What programs do with their words. Each family is a table, and teaching gate a program is adding a row.
//! A program that is in no table has no effects.

mod agents;
mod archives;
mod builtins;
mod files;
mod filters;
mod find;
mod gate;
mod git;
mod interpreters;
mod macos;
mod masks;
mod network;
mod output;
mod patches;
mod remote;
mod row;
mod secret_files;
mod shells;
mod showing;
mod terminals;
mod text;
mod transfers;
mod windows;
mod wrappers;
mod xargs;

use self::row::Program;
use super::arguments::is_listed;
use super::effect::Effect;
use super::interpret::Shell;
use super::value::{DOWNLOADED, Stream, base_name};

/// These leave their input to the commands that they run, or to the shell.
const SHELL_FAMILIES: [&[Program]; 5] = [
    builtins::PROGRAMS,
    output::PROGRAMS,
    wrappers::PROGRAMS,
    shells::PROGRAMS,
    xargs::PROGRAMS,
];

const FAMILIES: [&[Program]; 16] = [
    git::PROGRAMS,
    filters::PROGRAMS,
    text::PROGRAMS,
    files::PROGRAMS,
    transfers::PROGRAMS,
    find::PROGRAMS,
    terminals::PROGRAMS,
    interpreters::PROGRAMS,
    network::PROGRAMS,
    patches::PROGRAMS,
    archives::PROGRAMS,
    remote::PROGRAMS,
    showing::PROGRAMS,
    macos::PROGRAMS,
    windows::PROGRAMS,
    gate::PROGRAMS,
];

/// Homebrew and MacPorts install these with a `g` in front, as in `gcp` and `gsed`.
const GNU_PROGRAMS: &str = "awk base32 base64 basename cat chgrp chmod chown cp cut date dd diff dirname \
    echo egrep env fgrep find fold grep head install link ln ls mkdir mkfifo mktemp mv nice nl nohup od \
    paste patch printf pwd readlink realpath rm rmdir sed seq shred sort split stdbuf tac tail tar tee \
    time timeout touch truncate uniq unlink xargs";

/// Records the effects of one simple command, and returns what it prints.
pub fn run(shell: &mut Shell, words: &[String], input: &Stream) -> Stream {
    let Some((path, words)) = words.split_first() else {
        return Stream::EMPTY;
    };
    if path.starts_with(DOWNLOADED) {
        shell.record(Effect::RunDownload);
    }
    if let Some(output) = shells::run_written_script(shell, path, words, input) {
        return output;
    }
    let windows_name = super::windows::executable_name(path);
    let name = table_name(windows_name.as_deref().unwrap_or(path));
    let of_shell = find_row(&SHELL_FAMILIES, name, words);
    let found = of_shell.or_else(|| find_row(&FAMILIES, name, words));
    if let Some((program, words)) = found
        && showing::is_filter(name)
    {
        let call = program.call(name, words, input);
        return showing::filter(shell, &call, |shell| program.run(shell, &call));
    }
    if of_shell.is_none() {
        showing::consume(shell, name, words);
        shell.note_written_files(words);
        wrappers::note_package_script(shell, name, words, input);
    }
    if let Some((program, words)) = found {
        return program.run(shell, &program.call(name, words, input));
    }
    for cli in shell.world.agent_clis() {
        if is_listed(cli.programs, name) {
            if let Some(command) = agents::wrapped_command(cli, words) {
                return shell.spawn(&command, input);
            }
            agents::run(shell, cli, words);
            return input.transformed();
        }
    }
    if words.iter().any(|word| word.contains(DOWNLOADED)) {
        return Stream::of(DOWNLOADED);
    }
    input.transformed()
}

fn find_row<'w>(
    families: &[&'static [Program]],
    name: &str,
    words: &'w [String],
) -> Option<(&'static Program, &'w [String])> {
    families
        .iter()
        .find_map(|family| row::find(family, name, words))
}

/// A program's name without its folder, its package version (`tool@latest`) or its variant (`python3.12`, `gcp`).
fn table_name(path: &str) -> &str {
    // zsh expands `=rm` to the program's path.
    let name = base_name(path.strip_prefix('=').unwrap_or(path));
    if let Some(plain) = name.strip_prefix('g')
        && is_listed(GNU_PROGRAMS, plain)
    {
        return plain;
    }
    if let Some((stem @ ("mkfs" | "python2" | "python3"), _)) = name.split_once('.') {
        return stem;
    }
    match name.split_once('@') {
        Some((package, _)) => package,
        None => name,
    }
}
