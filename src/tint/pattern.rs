//! The keys of `[directories]`, `[places]` and `[commands]`, matched from the start of a text.

use regex::bytes::{Regex, RegexBuilder};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Regex,
    /// A plain path, which also matches everything below it.
    Folder,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// What a leading `~` or variable stands for, which is never read as a regular expression.
    pub prefix: String,
    pub rest: String,
    pub syntax: Syntax,
}

impl Pattern {
    pub fn len(&self) -> usize {
        self.prefix.chars().count() + self.rest.chars().count()
    }

    pub fn matches(&self, text: &str) -> bool {
        let Some(text) = text.strip_prefix(&self.prefix) else {
            return false;
        };
        match self.syntax {
            Syntax::Regex => matches_regex(&self.rest, text),
            Syntax::Folder => match text.strip_prefix(self.rest.trim_end_matches('/')) {
                Some(below) => below.is_empty() || below.starts_with('/'),
                None => false,
            },
        }
    }

    /// Why it does not compile.
    pub fn error(&self) -> Option<String> {
        if self.syntax == Syntax::Folder {
            return None;
        }
        let error = Regex::new(&self.rest).err()?.to_string();
        let cause = error.lines().last()?;
        Some(cause.trim_start_matches("error: ").to_owned())
    }
}

/// A pattern that does not compile matches nothing.
fn matches_regex(pattern: &str, text: &str) -> bool {
    if let Some(answer) = match_without_compiling(pattern, text) {
        return answer;
    }
    // Tables for Unicode are most of what compiling costs, and ASCII needs none.
    if pattern.is_ascii()
        && text.is_ascii()
        && let Ok(regex) = RegexBuilder::new(pattern).unicode(false).build()
    {
        return matches_at_start(&regex, text);
    }
    match Regex::new(pattern) {
        Ok(regex) => matches_at_start(&regex, text),
        Err(_) => false,
    }
}

fn matches_at_start(regex: &Regex, text: &str) -> bool {
    regex
        .find(text.as_bytes())
        .is_some_and(|found| found.start() == 0)
}

/// The answer, if the plain characters that a pattern starts with decide it. They nearly always do.
fn match_without_compiling(pattern: &str, text: &str) -> Option<bool> {
    if may_have_outer_alternative(pattern) {
        return None;
    }
    let mut pattern = pattern.strip_prefix('^').unwrap_or(pattern).chars();
    let mut text = text.chars();
    while let Some(symbol) = pattern.next() {
        let found = text.next();
        let is_match = match symbol {
            '\\' => {
                let escaped = pattern.next()?;
                if !r"\.+*?()|[]{}^$-/ ".contains(escaped) {
                    return None;
                }
                found == Some(escaped)
            }
            '.' => found.is_some() && found != Some('\n'),
            '$' if pattern.as_str().is_empty() => found.is_none(),
            _ if "+*?()|[]{}^$".contains(symbol) => return None,
            _ => found == Some(symbol),
        };
        let is_repeated = pattern.as_str().starts_with(['+', '*', '?', '{']);
        if is_repeated {
            return None;
        }
        if !is_match {
            return Some(false);
        }
    }
    Some(true)
}

/// Whether a `|` may lie outside all parentheses.
fn may_have_outer_alternative(pattern: &str) -> bool {
    // An escape, a class or a comment could hide a parenthesis.
    if pattern.contains(['\\', '[', '#']) {
        return pattern.contains('|');
    }
    let mut depth = 0;
    for symbol in pattern.chars() {
        match symbol {
            '(' => depth += 1,
            ')' => depth -= 1,
            '|' if depth <= 0 => return true,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_patterns_need_no_compiling() {
        for (pattern, text, expected) in [
            ("/code/api", "/code/api/src", true),
            ("/.config", "/.config", true),
            ("^ssh prod", "ssh prod-2", true),
            ("/code/web(-.*)?", "/docs", false),
            ("/code/(api|web)", "/docs", false),
            (r"/a\.b$", "/a.b/c", false),
        ] {
            assert_eq!(
                match_without_compiling(pattern, text),
                Some(expected),
                "{pattern}"
            );
        }
    }

    #[test]
    fn the_shortcut_agrees_with_the_regex_engine() {
        let pieces = [
            "a", "b", "/", "é", ".", "*", "?", "+", "{0}", "(", ")", "|", "^", "$", r"\.", r"\w",
            "[(]", "(?i)",
        ];
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..1500 {
            let rest: String = (0..random.usize(..6))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let pattern = Pattern {
                prefix: String::new(),
                rest,
                syntax: Syntax::Regex,
            };
            let Ok(regex) = Regex::new(&pattern.rest) else {
                continue;
            };
            for _ in 0..4 {
                let text: String = (0..random.usize(..5))
                    .filter_map(|_| random.choice(['a', 'b', 'A', '/', 'é', '.', '\n']))
                    .collect();
                assert_eq!(
                    pattern.matches(&text),
                    matches_at_start(&regex, &text),
                    "{pattern:?} on {text:?}"
                );
            }
        }
    }
}
