//! Reads a git configuration file without starting git, for the hook, which cannot afford a process.
//!
//! The syntax is git's own (`git help config`). `[includeIf]` is followed without testing its condition, and its
//! settings are marked as conditional.

use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use crate::sys::{env, files};

/// Git's own limit, which also ends a cycle.
const MAX_INCLUDE_DEPTH: usize = 10;

/// The settings of one or more files, in order. Those in a subsection are left out.
#[derive(Debug, Default)]
pub(super) struct ConfigFile {
    settings: Vec<Setting>,
}

#[derive(Debug)]
struct Setting {
    /// `section.name` in lower case.
    key: String,
    /// A name with no `=` has no value, which means true.
    value: Option<String>,
    applies: Applies,
}

/// Whether git is known to read a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Applies {
    Always,
    Maybe,
}

impl ConfigFile {
    /// Adds a file's settings, which win over the earlier ones. A missing file has none.
    pub(super) fn read(&mut self, path: &Path, applies: Applies) {
        self.include(path, applies, 0);
    }

    fn include(&mut self, path: &Path, applies: Applies, depth: usize) {
        if depth > MAX_INCLUDE_DEPTH {
            return;
        }
        let Some(text) = files::read_small(path) else {
            return;
        };
        let folder = path.parent().unwrap_or(path);
        let resolve = |file: String| folder.join(env::expand_home(file.into()));
        for (key, value) in parse(&text) {
            match (key.as_str(), value) {
                ("include.path", Some(file)) => self.include(&resolve(file), applies, depth + 1),
                ("includeif.path", Some(file)) => {
                    self.include(&resolve(file), Applies::Maybe, depth + 1)
                }
                (_, value) => self.settings.push(Setting {
                    key,
                    value,
                    applies,
                }),
            }
        }
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.last(key)?.value.as_deref()
    }

    pub(super) fn is_true(&self, key: &str) -> bool {
        let Some(setting) = self.last(key) else {
            return false;
        };
        let value = setting.value.as_deref().unwrap_or("true");
        !matches!(
            value.to_ascii_lowercase().as_str(),
            "" | "false" | "no" | "off" | "0"
        )
    }

    /// Whether the key's value comes from a file that git may not read.
    pub(super) fn is_conditional(&self, key: &str) -> bool {
        matches!(self.last(key), Some(setting) if setting.applies == Applies::Maybe)
    }

    fn last(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.key == key)
    }
}

type Input<'a> = Peekable<Chars<'a>>;

pub(super) fn parse(text: &str) -> Vec<(String, Option<String>)> {
    let text = text.replace("\r\n", "\n");
    let mut input = text.chars().peekable();
    let mut section = None;
    let mut settings = Vec::new();
    while let Some(first) = input.next() {
        if first == '#' || first == ';' {
            skip_line(&mut input);
        } else if first == '[' {
            section = read_section(&mut input);
        } else if first.is_ascii_alphabetic() {
            let (name, value) = read_setting(first, &mut input);
            if let Some(section) = &section {
                settings.push((format!("{section}.{name}"), value));
            }
        }
    }
    settings
}

/// Reads up to the closing bracket. `None` for a header with a subsection, other than an `includeIf` condition.
fn read_section(input: &mut Input<'_>) -> Option<String> {
    let mut name = String::new();
    let mut is_quoted = false;
    while let Some(next) = input.next() {
        match next {
            ']' if !is_quoted => break,
            '"' => is_quoted = !is_quoted,
            '\\' => name.extend(input.next()),
            _ => name.push(next.to_ascii_lowercase()),
        }
    }
    if name.split_whitespace().next() == Some("includeif") {
        return Some("includeif".to_owned());
    }
    if name.contains([' ', '\t', '.']) {
        return None;
    }
    Some(name)
}

fn read_setting(first: char, input: &mut Input<'_>) -> (String, Option<String>) {
    let mut name = String::from(first);
    while let Some(next) = input.next_if(|next| next.is_ascii_alphanumeric() || *next == '-') {
        name.push(next);
    }
    name.make_ascii_lowercase();
    while let Some(' ' | '\t') = input.peek() {
        input.next();
    }
    if input.peek() != Some(&'=') {
        return (name, None);
    }
    input.next();
    (name, Some(read_value(input)))
}

fn read_value(input: &mut Input<'_>) -> String {
    let mut value = String::new();
    // Unquoted white space counts only between two parts of the value.
    let mut pending_space = String::new();
    let mut is_quoted = false;
    while let Some(next) = input.next() {
        if next == '\n' {
            break;
        }
        if !is_quoted && (next == '#' || next == ';') {
            skip_line(input);
            break;
        }
        if !is_quoted && next.is_ascii_whitespace() {
            if !value.is_empty() {
                pending_space.push(next);
            }
            continue;
        }
        value.push_str(&pending_space);
        pending_space.clear();
        match next {
            '"' => is_quoted = !is_quoted,
            '\\' => match input.next() {
                // The value goes on in the next line.
                Some('\n') | None => {}
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some('b') => value.push('\u{8}'),
                Some(other) => value.push(other),
            },
            _ => value.push(next),
        }
    }
    value
}

fn skip_line(input: &mut Input<'_>) {
    for next in input {
        if next == '\n' {
            break;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::command::Git;

    /// What git itself reads from the file, or `None` if it rejects the file.
    fn ask_git(file: &Path) -> Option<Option<String>> {
        let output = Git::at(file.parent().unwrap())
            .args(["config", "-z", "--includes", "--file"])
            .arg(file)
            .args(["--get", "core.hooksPath"])
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        match output.status.code() {
            Some(0) => Some(Some(printed.trim_end_matches('\0').to_owned())),
            Some(1) => Some(None),
            _ => None,
        }
    }

    #[test]
    fn a_value_is_read_as_git_reads_it() {
        let headers = [
            "[core]\n",
            "[CORE] ",
            "[core]\r\n",
            "[core \"x]\"]\n",
            "[core.x]\n",
            "[lfs]\n",
            "# [core]\n",
            "[include]\npath = other\n",
        ];
        let names = [
            "hooksPath=",
            "\tHOOKSPATH = ",
            "; hooksPath = ",
            "editor = ",
        ];
        let pieces = [
            "a", "é", " ", "\" b;#\"", " # c", ";d", "\\\\", "\\\"", "\\t", "\\\n", "[core]",
        ];
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config");
        std::fs::write(folder.path().join("other"), "[core]\nhooksPath = in\n").unwrap();
        let mut random = fastrand::Rng::with_seed(13);
        let mut found = 0;
        for _ in 0..150 {
            let mut text = String::from("[user]\n");
            for _ in 0..random.usize(1..4) {
                text.push_str(random.choice(headers).unwrap());
                text.push_str(random.choice(names).unwrap());
                for _ in 0..random.usize(0..5) {
                    text.push_str(random.choice(pieces).unwrap());
                }
                text.push_str(random.choice(["\n", "\r\n"]).unwrap());
            }
            std::fs::write(&file, &text).unwrap();
            let Some(expected) = ask_git(&file) else {
                continue;
            };
            let mut config = ConfigFile::default();
            config.read(&file, Applies::Always);
            let actual = config.text("core.hookspath");
            assert_eq!(actual, expected.as_deref(), "{text:?}");
            found += usize::from(expected.is_some());
        }
        assert!(found > 30, "{found}");
    }
}
