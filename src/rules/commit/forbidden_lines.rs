//! The forbidden patterns that a change adds, net of those that it removes. Editing or moving such a line adds none.

use std::collections::HashMap;
use std::path::Path;

use super::CommitPolicy;
use super::patterns::Squeezed;
use crate::domain::change::{Change, FileChange};

pub struct ForbiddenLine<'a> {
    pub file: &'a Path,
    pub number: u32,
    pub pattern: &'a str,
}

/// In the order of the files and their lines, each line once.
pub fn find<'a>(policy: &'a CommitPolicy, change: &'a Change) -> Vec<ForbiddenLine<'a>> {
    let patterns: Vec<Squeezed> = policy.patterns.iter().map(|it| Squeezed::new(it)).collect();
    let mut uses: Vec<Uses<'_>> = patterns.iter().map(|_| Uses::default()).collect();
    for (index, file) in change.files.iter().enumerate() {
        if patterns.is_empty() || is_exempt(policy, &file.path) {
            continue;
        }
        for (number, text) in &file.added {
            for pattern in patterns_in(text, &patterns) {
                uses[pattern].added.push(Line::new(index, *number, text));
            }
        }
        // A file that comes from where the patterns are allowed has nothing to trade.
        if file.paths().any(|path| is_exempt(policy, path)) {
            continue;
        }
        for (pattern, texts) in removed_by_pattern(file, &patterns).into_iter().enumerate() {
            for text in texts {
                uses[pattern].removed.push(Line::new(index, 0, text));
            }
        }
    }
    let mut found = Vec::new();
    for (pattern, uses) in uses.into_iter().enumerate() {
        for line in uses.net() {
            found.push((line.file, line.number, pattern));
        }
    }
    found.sort_unstable();
    found.dedup_by_key(|(file, number, _)| (*file, *number));
    let mut lines = Vec::new();
    for (file, number, pattern) in found {
        lines.push(ForbiddenLine {
            file: &change.files[file].path,
            number,
            pattern: &policy.patterns[pattern],
        });
    }
    lines
}

fn is_exempt(policy: &CommitPolicy, path: &Path) -> bool {
    // The configuration has to be able to name the patterns.
    path.ends_with(".gate/config.toml") || policy.patterns_allowed_in.covers(path)
}

/// In a merge, a pattern counts as removed only as often as every side had it.
fn removed_by_pattern<'a>(file: &'a FileChange, patterns: &[Squeezed]) -> Vec<Vec<&'a str>> {
    let mut fewest = by_pattern(&file.removed, patterns);
    for side in &file.removed_from_others {
        for (kept, texts) in fewest.iter_mut().zip(by_pattern(side, patterns)) {
            if texts.len() < kept.len() {
                *kept = texts;
            }
        }
    }
    fewest
}

fn by_pattern<'a>(texts: &'a [String], patterns: &[Squeezed]) -> Vec<Vec<&'a str>> {
    let mut found = vec![Vec::new(); patterns.len()];
    for text in texts {
        for pattern in patterns_in(text, patterns) {
            found[pattern].push(text.as_str());
        }
    }
    found
}

fn patterns_in(text: &str, patterns: &[Squeezed]) -> Vec<usize> {
    let line = Squeezed::new(text);
    let mut found = Vec::new();
    for (index, pattern) in patterns.iter().enumerate() {
        if line.contains(pattern) {
            found.push(index);
        }
    }
    found
}

/// The lines that have one pattern.
#[derive(Default)]
struct Uses<'a> {
    added: Vec<Line<'a>>,
    removed: Vec<Line<'a>>,
}

struct Line<'a> {
    file: usize,
    number: u32,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn new(file: usize, number: u32, text: &'a str) -> Self {
        Self {
            file,
            number,
            text: text.trim(),
        }
    }
}

impl<'a> Uses<'a> {
    /// None unless there are more than before. Then, the added lines that may be the new ones.
    fn net(self) -> Vec<Line<'a>> {
        if self.added.len() <= self.removed.len() {
            return Vec::new();
        }
        let mut removed_from: HashMap<&str, Vec<usize>> = HashMap::new();
        for line in &self.removed {
            removed_from.entry(line.text).or_default().push(line.file);
        }
        let mut not_moved = Vec::new();
        for line in self.added {
            let origin = removed_from.get_mut(line.text).and_then(Vec::pop);
            if origin.is_none() {
                not_moved.push(line);
            }
        }
        let mut growth: HashMap<usize, i64> = HashMap::new();
        for line in &not_moved {
            *growth.entry(line.file).or_default() += 1;
        }
        for file in removed_from.into_values().flatten() {
            *growth.entry(file).or_default() -= 1;
        }
        not_moved.retain(|line| growth[&line.file] > 0);
        not_moved
    }
}
