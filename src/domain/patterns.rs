//! Lists of paths in gitignore syntax with braces, matched with git's own algorithm and nothing to compile.
//!
//! Case is always ignored: a repository moves between file systems, and on some `PyProject.toml` is `pyproject.toml`.

use std::path::Path;

use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use memchr::memmem;
use unicode_normalization::UnicodeNormalization;

/// The most patterns that the braces in one may stand for.
const MAX_EXPANSIONS: usize = 1024;

/// The most braces that are expanded. Each costs a pass over every pattern so far.
const MAX_BRACES: usize = 64;

#[derive(Debug, Clone, Default)]
pub struct PathPatterns(Vec<(String, gix_glob::Pattern)>);

impl PathPatterns {
    pub fn new<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> Self {
        let mut patterns = Self::default();
        for line in lines {
            let written = line.as_ref().trim();
            for glob in expand_braces(written) {
                patterns.push(written, &glob);
            }
        }
        patterns
    }

    /// Only those of `globs` that could match one of `files`, so that many files cost few comparisons.
    ///
    /// The globs may use `*` and a leading `!`, and nothing else.
    pub fn relevant_to(globs: &[&str], files: &[String]) -> Self {
        let names = fold(&files.join("\n"));
        let is_in_names = |part: &str| memmem::find(names.as_bytes(), part.as_bytes()).is_some();
        let mut patterns = Self::default();
        for glob in globs {
            if fold(glob).split(['!', '*', '/']).all(is_in_names) {
                patterns.push(glob, glob);
            }
        }
        patterns
    }

    /// Adds `glob`, in which braces are plain text. Messages call it `written`.
    pub fn push(&mut self, written: &str, glob: &str) {
        let mut glob = fold(glob);
        if glob.starts_with("./") || glob.starts_with("!./") {
            glob = glob.replacen("./", "/", 1);
        }
        // A run of these means what one does, and the matcher takes twice as long for each.
        while glob.contains("/**/**/") {
            glob = glob.replace("/**/**/", "/**/");
        }
        if let Some(pattern) = gix_glob::parse(glob) {
            self.0.push((written.to_owned(), pattern));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The pattern, as written, that covers a file or a folder above it. `file` is relative to the list's root.
    ///
    /// The last match wins, so `!` makes an exception, also inside a covered folder.
    pub fn find(&self, file: &Path) -> Option<&str> {
        if self.is_empty() {
            return None;
        }
        let path = folded(file);
        let mut newest_first = self.0.iter().rev();
        let (written, pattern) = newest_first.find(|(_, pattern)| covers(pattern, &path))?;
        if pattern.is_negative() {
            return None;
        }
        Some(written)
    }

    pub fn covers(&self, file: &Path) -> bool {
        self.find(file).is_some()
    }
}

fn covers(pattern: &gix_glob::Pattern, path: &str) -> bool {
    for (end, _) in path.match_indices('/') {
        if matches(pattern, &path[..end], true) {
            return true;
        }
    }
    matches(pattern, path, false)
}

fn matches(pattern: &gix_glob::Pattern, path: &str, is_dir: bool) -> bool {
    let name_start = path.rfind('/').map(|slash| slash + 1);
    pattern.matches_repo_relative_path(
        path.into(),
        name_start,
        Some(is_dir),
        Case::Sensitive,
        Mode::NO_MATCH_SLASH_LITERAL,
    )
}

/// The patterns that `a.{toml,cfg}` stands for, and the pattern itself, since a name may hold braces.
///
/// Past the limit a group matches anything, and an exception is cut short, so that no file is lost from a list.
pub fn expand_braces(pattern: &str) -> Vec<String> {
    let mut done = vec![pattern.to_owned()];
    let Some((start, _)) = pattern.split_once('{') else {
        return done;
    };
    if pattern.matches('{').count() > MAX_BRACES {
        if !pattern.starts_with('!') {
            done.push(format!("{}*", start.trim_end_matches('\\')));
        }
        return done;
    }
    let mut pending = vec![pattern.to_owned()];
    while let Some(glob) = pending.pop() {
        let Some(marks) = innermost_group(&glob) else {
            if glob != pattern {
                done.push(glob);
            }
            continue;
        };
        let before = &glob[..marks[0]];
        let after = &glob[marks[marks.len() - 1] + 1..];
        if done.len() + pending.len() < MAX_EXPANSIONS {
            for pair in marks.windows(2) {
                let choice = glob[pair[0] + 1..pair[1]].trim();
                pending.push(format!("{before}{choice}{after}"));
            }
        } else if !pattern.starts_with('!') {
            pending.push(format!("{before}*{after}"));
        }
    }
    done
}

/// The offsets of the `{`, the commas and the `}` of the first group to close that has a comma.
fn innermost_group(glob: &str) -> Option<Vec<usize>> {
    let mut open_groups: Vec<Vec<usize>> = Vec::new();
    let mut chars = glob.char_indices();
    while let Some((offset, c)) = chars.next() {
        match c {
            '\\' => {
                chars.next();
            }
            '{' => open_groups.push(vec![offset]),
            ',' => {
                if let Some(marks) = open_groups.last_mut() {
                    marks.push(offset);
                }
            }
            '}' => {
                if let Some(mut marks) = open_groups.pop()
                    && marks.len() > 1
                {
                    marks.push(offset);
                    return Some(marks);
                }
            }
            _ => {}
        }
    }
    None
}

/// What is wrong with a pattern that is valid, and almost surely not what its writer meant.
pub fn likely_mistake(pattern: &str) -> Option<&'static str> {
    let mut open_braces = 0_usize;
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                chars.next();
            }
            '{' => open_braces += 1,
            '}' => open_braces = open_braces.saturating_sub(1),
            ',' if open_braces == 0 && chars.peek() == Some(&' ') => {
                return Some(
                    "looks like several paths; quote each one, or put a backslash before the comma",
                );
            }
            _ => {}
        }
    }
    if open_braces > 0 {
        return Some("has a `{` that is never closed; close it, or put a backslash before it");
    }
    None
}

/// Gives names that look alike one spelling: macOS stores an accent apart from its letter, and a web page's spaces
/// may be non-breaking.
fn fold(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let composed: String = name.nfc().collect();
    composed.to_lowercase().replace('\u{a0}', " ")
}

/// A path as patterns see it: in lower case, with `/` between its parts and none in front.
pub fn folded(path: &Path) -> String {
    let lower = fold(
        path.to_string_lossy()
            .trim_start_matches(std::path::is_separator),
    );
    if cfg!(windows) {
        lower.replace('\\', "/")
    } else {
        lower
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_out_the_irrelevant_patterns_changes_no_answer() {
        use crate::domain::secrets::SECRETS;

        let all = PathPatterns::new(SECRETS);
        for glob in SECRETS {
            assert!(!glob.contains(['?', '[', '{', '\\']), "{glob}");
            let file = format!("./{}", glob.replace('!', "").replace('*', "x"));
            let files = [file.to_uppercase(), "./src/a.txt".to_owned()];
            let relevant = PathPatterns::relevant_to(SECRETS, &files);
            for file in files.iter().map(Path::new) {
                assert_eq!(relevant.find(file), all.find(file), "{file:?}");
            }
        }
    }

    #[test]
    fn braces_give_each_choice() {
        let many = "{a,b}".repeat(30);
        for (pattern, file, is_covered) in [
            ("pyproject.{toml,cfg}", "pyproject.cfg", true),
            ("pyproject.{toml, cfg}", "pyproject.cfg", true),
            ("pyproject.{toml,cfg}", "pyproject.ini", false),
            ("{src/{a,b},lib}/*.rs", "src/b/x.rs", true),
            ("{src/{a,b},lib}/*.rs", "src/c/x.rs", false),
            ("a{,.bak}", "a", true),
            ("{{name}}.txt", "{{name}}.txt", true),
            ("{a,b}", "{a,b}", true),
            (r"\{a,b\}", "a", false),
            (&many, &"ab".repeat(15), true),
            (&format!("a/{}", "{a,b/}".repeat(2000)), "a/b/a", true),
            (&format!("a/{}", "{a,b/}".repeat(2000)), "b/b/a", false),
            (&format!("{}b", "**/".repeat(40)), &"a/".repeat(50), false),
            (&format!("{}b", "**/".repeat(40)), "a/a/b", true),
        ] {
            let patterns = PathPatterns::new([pattern]);
            assert_eq!(
                patterns.covers(Path::new(file)),
                is_covered,
                "{pattern} {file}"
            );
        }
    }

    #[test]
    fn patterns_follow_gitignore() {
        let patterns = PathPatterns::new([
            "Makefile",
            ".github/**",
            "./top.txt",
            "gen/",
            "*.lock",
            "!keep.lock",
            "É*",
        ]);
        for covered in [
            "makefile",
            "a/Makefile",
            ".github/a/é.yml",
            "top.txt",
            "a/gen/x",
            "a/b.lock",
            "été",
        ] {
            assert!(patterns.covers(Path::new(covered)), "{covered}");
        }
        for free in [
            "Makefile.md",
            "a/.github/x",
            "a/top.txt",
            "gen",
            "general/x",
            "keep.lock",
            "",
        ] {
            assert!(!patterns.covers(Path::new(free)), "{free}");
        }
    }
}
