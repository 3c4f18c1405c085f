//! Works out which files a list of patterns means.
//!
//! In gitignore syntax `/name` starts at the project's top, yet people also paste absolute paths. Such a pattern gets
//! both meanings, unless the project shows which one is meant.

use std::path::{Component, Path, PathBuf};

use crate::domain::patterns::{PathPatterns, expand_braces};
use crate::rules::paths::Zone;
use crate::sys::{env, paths};

/// The zones that one list covers: the project at `root`, and the whole disk for what lies outside it.
///
/// Only a pattern that starts with `/`, `~/` or `../` makes this look at the disk.
pub fn zones(root: &Path, patterns: &[String]) -> Vec<Zone> {
    let mut zones = Vec::new();
    for written in patterns {
        let written = written.trim();
        for glob in expand_braces(written) {
            let (sign, glob) = match glob.strip_prefix('!') {
                Some(glob) => ("!", glob),
                None => ("", glob.as_str()),
            };
            let mut found = meanings(root, glob);
            if has_windows_separator(glob) {
                found.extend(meanings(root, &glob.replace('\\', "/")));
            }
            for (zone_root, glob) in found {
                zone_at(&mut zones, zone_root).push(written, &format!("{sign}{glob}"));
            }
        }
    }
    zones
}

/// What a list covers inside the project, for files that are named from `root`.
pub fn patterns_in(root: &Path, patterns: &[String]) -> PathPatterns {
    std::mem::take(zone_at(&mut zones(root, patterns), root.to_owned()))
}

fn zone_at(zones: &mut Vec<Zone>, root: PathBuf) -> &mut PathPatterns {
    let index = match zones.iter().position(|zone| zone.root == root) {
        Some(index) => index,
        None => {
            let patterns = PathPatterns::default();
            zones.push(Zone { root, patterns });
            zones.len() - 1
        }
    };
    &mut zones[index].patterns
}

/// Each folder that the pattern may start from, with the pattern as seen from there.
fn meanings(root: &Path, glob: &str) -> Vec<(PathBuf, String)> {
    for home in ["$HOME/", "${HOME}/"] {
        if let Some(rest) = glob.strip_prefix(home) {
            return meanings(root, &format!("~/{rest}"));
        }
    }
    let (start, rest) = split_at_wildcard(root, glob);
    if glob.starts_with("~/") {
        let start = env::expand_home(start.into());
        if start.is_relative() {
            return Vec::new();
        }
        return absolute_meanings(root, &start, rest);
    }
    if glob.starts_with("../") {
        return absolute_meanings(root, &root.join(start), rest);
    }
    let mut meanings = vec![(root.to_owned(), glob.to_owned())];
    let start = Path::new(start);
    if start.is_absolute() && !is_only_anchored(root, start, rest) {
        meanings.extend(absolute_meanings(root, start, rest));
    }
    meanings
}

/// A letter, a digit or a dot needs no escape, so a backslash before one may be a path as Windows writes it.
fn has_windows_separator(glob: &str) -> bool {
    let mut after_backslashes = glob.split('\\').skip(1);
    after_backslashes.any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
}

/// The literal path that a pattern starts with, and the rest from the slash before its first wildcard.
fn split_at_wildcard<'a>(root: &Path, glob: &'a str) -> (&'a str, &'a str) {
    // A bracket in the name of the project's own folder is no wildcard.
    let root = root.to_string_lossy();
    let skipped = if glob.starts_with(&*root) {
        root.len()
    } else {
        0
    };
    let end = match glob[skipped..].find(['*', '?', '[']) {
        Some(wildcard) => glob[..skipped + wildcard].rfind('/').unwrap_or(0),
        None => glob.trim_end_matches('/').len(),
    };
    glob.split_at(end)
}

/// Whether a pattern such as `/tmp` plainly means the project's own `tmp`.
fn is_only_anchored(root: &Path, start: &Path, rest: &str) -> bool {
    let from_top: PathBuf = start.components().skip(1).collect();
    if root.join(from_top).exists() {
        return true;
    }
    // Nobody means to forbid all of a folder that holds the project.
    let real = paths::real(start);
    let is_whole_folder = rest.trim_matches(['/', '*']).is_empty();
    is_whole_folder && real != root && root.starts_with(real)
}

/// A file is judged by the name that a call gives and by where that leads, so each spelling counts.
fn absolute_meanings(root: &Path, start: &Path, rest: &str) -> Vec<(PathBuf, String)> {
    let mut spellings = vec![
        paths::lexical(start),
        paths::real_entry(start),
        paths::real(start),
    ];
    spellings.dedup();
    let mut meanings = Vec::new();
    for path in &spellings {
        let disk = path.ancestors().last().unwrap_or(path);
        let (zone_root, inside) = match path.strip_prefix(root) {
            Ok(inside) => (root, inside),
            Err(_) => (disk, path.as_path()),
        };
        let mut glob = anchored(inside) + rest;
        if glob.trim_matches('/').is_empty() {
            glob = "/**".to_owned();
        }
        meanings.push((zone_root.to_owned(), glob));
    }
    meanings
}

/// A pattern that matches exactly this path.
fn anchored(path: &Path) -> String {
    let mut glob = String::new();
    for part in path.components() {
        let Component::Normal(name) = part else {
            continue;
        };
        glob.push('/');
        for c in name.to_string_lossy().chars() {
            if matches!(c, '*' | '?' | '[' | '\\') {
                glob.push('\\');
            }
            glob.push(c);
        }
    }
    glob
}
