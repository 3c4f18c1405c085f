//! Lists of paths in gitignore syntax, matched with git's own algorithm and nothing to compile.
//!
//! Case is always ignored: a repository moves between file systems, and on some `PyProject.toml` is `pyproject.toml`.

use std::path::Path;

use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

#[derive(Debug, Clone, Default)]
pub struct PathPatterns(Vec<(String, gix_glob::Pattern)>);

impl PathPatterns {
    pub fn new<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> Self {
        let parse = |line: T| {
            let written = line.as_ref().trim();
            let anchored = written
                .strip_prefix('.')
                .filter(|rest| rest.starts_with('/'))
                .unwrap_or(written);
            Some((
                written.to_owned(),
                gix_glob::parse(anchored.to_lowercase())?,
            ))
        };
        Self(lines.into_iter().filter_map(parse).collect())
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
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], true));
        let covers = |pattern: &gix_glob::Pattern| {
            folders
                .clone()
                .chain([(path.as_str(), false)])
                .any(|(part, is_dir)| {
                    let name = part.rfind('/').map(|slash| slash + 1);
                    let mode = Mode::NO_MATCH_SLASH_LITERAL;
                    pattern.matches_repo_relative_path(
                        part.into(),
                        name,
                        Some(is_dir),
                        Case::Sensitive,
                        mode,
                    )
                })
        };
        let (written, pattern) = self.0.iter().rev().find(|(_, pattern)| covers(pattern))?;
        (!pattern.is_negative()).then_some(written)
    }

    pub fn covers(&self, file: &Path) -> bool {
        self.find(file).is_some()
    }
}

/// A path in lower case, with `/` between its parts and none in front.
pub fn folded(path: &Path) -> String {
    let lower = path
        .to_string_lossy()
        .trim_start_matches(std::path::is_separator)
        .to_lowercase();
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
