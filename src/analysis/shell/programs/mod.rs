//! What programs do with their words. Each family is a table, and teaching gate a program is adding a row.
//! A program that is in no table has no effects.

mod agents;
mod builtins;
mod files;
mod filters;
mod find;
mod gate;
mod git;
mod interpreters;
mod network;
mod output;
mod patches;
mod row;
mod shells;
mod terminals;
mod text;
mod transfers;
mod wrappers;

pub use self::gate::variable_cleared;
pub use self::git::{Steps as GitSteps, revert};
use self::row::Program;
use super::effect::Effect;
use super::interpret::Shell;
use super::value::{DOWNLOADED, Stream, base_name};

const FAMILIES: [&[Program]; 16] = [
    git::PROGRAMS,
    builtins::PROGRAMS,
    output::PROGRAMS,
    filters::PROGRAMS,
    text::PROGRAMS,
    files::PROGRAMS,
    transfers::PROGRAMS,
    find::PROGRAMS,
    wrappers::PROGRAMS,
    shells::PROGRAMS,
    terminals::PROGRAMS,
    interpreters::PROGRAMS,
    network::PROGRAMS,
    patches::PROGRAMS,
    agents::PROGRAMS,
    gate::PROGRAMS,
];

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
    let name = table_name(path);
    match FAMILIES
        .iter()
        .copied()
        .flatten()
        .find_map(|program| Some((program, program.claims(name, words)?)))
    {
        Some((program, words)) => program.run(shell, name, words, input),
        None if words.iter().any(|word| word.contains(DOWNLOADED)) => Stream::of(DOWNLOADED),
        None => input.transformed(),
    }
}

/// A program's name without its folder, its package version (`codex@latest`) or its variant (`python3.12`).
fn table_name(path: &str) -> &str {
    let name = base_name(path).trim_end_matches(".exe");
    match name.split_once(['.', '@']) {
        Some((stem @ ("mkfs" | "python2" | "python3"), _)) => stem,
        Some((stem, _)) if name[stem.len()..].starts_with('@') => stem,
        _ => name,
    }
}
