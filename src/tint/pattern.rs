//! The keys of `[directories]`, `[places]` and `[commands]`, matched from the start of a text.

use regex::bytes::{Regex, RegexBuilder};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// What a leading `~` or variable stands for, which is never read as a regular expression.
    pub head: String,
    pub rest: String,
    /// A place's `rest` is plain text too, and ends at a `/`.
    pub is_place: bool,
}

impl Pattern {
    pub fn len(&self) -> usize {
        self.head.chars().count() + self.rest.chars().count()
    }

    /// One that does not compile matches nothing.
    pub fn matches(&self, text: &str) -> bool {
        let Some(text) = text.strip_prefix(&self.head) else {
            return false;
        };
        if self.is_place {
            let after = text.strip_prefix(self.rest.trim_end_matches('/'));
            return after.is_some_and(|after| after.is_empty() || after.starts_with('/'));
        }
        // Tables for Unicode are most of what compiling costs, and ASCII needs none.
        let compiled = || {
            self.compile(!(text.is_ascii() && self.rest.is_ascii()))
                .or_else(|_| self.compile(true))
        };
        by_plain_start(&self.rest, text)
            .unwrap_or_else(|| compiled().is_ok_and(|regex| starts(&regex, text)))
    }

    /// Why it is no regular expression.
    pub fn fault(&self) -> Option<String> {
        let error = self
            .compile(true)
            .err()
            .filter(|_| !self.is_place)?
            .to_string();
        error
            .lines()
            .last()
            .map(|cause| cause.trim_start_matches("error: ").to_owned())
    }

    fn compile(&self, unicode: bool) -> Result<Regex, regex::Error> {
        RegexBuilder::new(&self.rest).unicode(unicode).build()
    }
}

fn starts(regex: &Regex, text: &str) -> bool {
    regex
        .find(text.as_bytes())
        .is_some_and(|found| found.start() == 0)
}

/// The answer, if the plain characters that a pattern starts with decide it. They nearly always do.
fn by_plain_start(pattern: &str, text: &str) -> Option<bool> {
    if has_outer_alternative(pattern) {
        return None;
    }
    let (mut pattern, mut text) = (
        pattern
            .strip_prefix('^')
            .unwrap_or(pattern)
            .chars()
            .peekable(),
        text.chars(),
    );
    while let Some(next) = pattern.next() {
        let wanted = match next {
            '\\' => Some(
                pattern
                    .next()
                    .filter(|escaped| r"\.+*?()|[]{}^$-/ ".contains(*escaped))?,
            ),
            '.' => None,
            '$' if pattern.peek().is_none() => return Some(text.next().is_none()),
            _ if "+*?()|[]{}^$".contains(next) => return None,
            plain => Some(plain),
        };
        if pattern
            .peek()
            .is_some_and(|quantifier| "+*?{".contains(*quantifier))
        {
            return None;
        }
        if !text
            .next()
            .is_some_and(|found| wanted.map_or(found != '\n', |wanted| found == wanted))
        {
            return Some(false);
        }
    }
    Some(true)
}

/// Whether a `|` may lie outside all parentheses. Where an escape or a class could hide one, it is assumed to.
fn has_outer_alternative(pattern: &str) -> bool {
    let mut depth = 0;
    let is_outer = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == '|' && depth <= 0
    };
    pattern.contains('|') && (pattern.contains(['\\', '[', '#']) || pattern.chars().any(is_outer))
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
            assert_eq!(by_plain_start(pattern, text), Some(expected), "{pattern}");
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
                head: String::new(),
                rest,
                is_place: false,
            };
            let Ok(regex) = pattern.compile(true) else {
                continue;
            };
            for _ in 0..4 {
                let text: String = (0..random.usize(..5))
                    .filter_map(|_| random.choice(['a', 'b', 'A', '/', 'é', '.', '\n']))
                    .collect();
                assert_eq!(
                    pattern.matches(&text),
                    starts(&regex, &text),
                    "{pattern:?} on {text:?}"
                );
            }
        }
    }
}
