//! Regular expressions, followed on short ASCII strings and in the syntax that JavaScript and the regex crate share.

use std::rc::Rc;

use regex::bytes::{Regex, RegexBuilder};

use crate::analysis::script::machine::Machine;
use crate::analysis::script::memory::{Atom, Id, Kind, Value};

/// Compiling is dear, so a script's later patterns are unknown.
const MAX_PATTERNS: usize = 16;
/// For a pattern and for its subject: room for a model's name, or a list of them.
const MAX_BYTES: usize = 128;

impl<'a> Machine<'a> {
    pub(super) fn test_pattern(&mut self, literal: &'a str, subject: &Value<'a>) -> Value<'a> {
        let test = |atom| Value::boolean(self.is_match(literal, atom));
        subject.iter().map(test).collect()
    }

    /// `None` if it can go either way.
    fn is_match(&mut self, literal: &'a str, subject: Atom<'a>) -> Option<bool> {
        let Atom::Text(text) = subject else {
            return None;
        };
        let (regex, is_global) = self.compiled(literal, text)?;
        // A global pattern goes on from its last match.
        if is_global {
            return None;
        }
        Some(regex.is_match(text.as_bytes()))
    }

    pub(super) fn replace_matches(
        &mut self,
        subject: &str,
        pattern: Id,
        by: &str,
    ) -> Option<String> {
        // The crate reads `$1a` as a name.
        let is_group = |rest: &str| match rest.as_bytes() {
            [b'1'..=b'9', after @ ..] => after
                .first()
                .is_none_or(|&next| !next.is_ascii_alphanumeric() && next != b'_'),
            _ => false,
        };
        let is_followed = by.len() <= MAX_BYTES && by.split('$').skip(1).all(is_group);
        if !is_followed {
            return None;
        }
        let (regex, is_global) = self.regex_for(pattern, subject)?;
        // The crate takes zero for no limit.
        let limit = if is_global { 0 } else { 1 };
        let replaced = regex.replacen(subject.as_bytes(), limit, by.as_bytes());
        self.spend(replaced.len() / 8);
        String::from_utf8(replaced.into()).ok()
    }

    /// For `replace` and `split`, where the two languages treat an empty match differently.
    pub(super) fn regex_for(&mut self, id: Id, subject: &str) -> Option<(Rc<Regex>, bool)> {
        let Kind::Pattern(literal) = self.object(id).kind else {
            return None;
        };
        let (regex, is_global) = self.compiled(literal, subject)?;
        if regex
            .find_iter(subject.as_bytes())
            .any(|found| found.is_empty())
        {
            return None;
        }
        Some((regex, is_global))
    }

    /// Also says whether the pattern is global.
    fn compiled(&mut self, literal: &'a str, subject: &str) -> Option<(Rc<Regex>, bool)> {
        let is_simple =
            |text: &str| text.len() <= MAX_BYTES && text.is_ascii() && !text.contains('\r');
        if !(is_simple(literal) && is_simple(subject)) {
            return None;
        }
        let (source, flags) = literal.get(1..)?.rsplit_once('/')?;
        let is_new = self.patterns.iter().all(|(known, _)| *known != literal);
        if is_new && self.patterns.len() < MAX_PATTERNS {
            self.patterns.push((literal, compile(source, flags)));
        }
        self.spend(subject.len());
        let (_, regex) = self.patterns.iter().find(|(known, _)| *known == literal)?;
        let regex = Rc::clone(regex.as_ref()?);
        Some((regex, flags.contains('g')))
    }
}

/// `None` if the crate cannot read the pattern, or would read it differently from JavaScript.
fn compile(source: &str, flags: &str) -> Option<Rc<Regex>> {
    const DIFFERENT: [&str; 8] = ["[[", "[]", "[^]", "&&", "--", "~~", r"\<", r"\>"];
    if !flags.chars().all(|flag| "gi".contains(flag)) {
        return None;
    }
    if DIFFERENT.iter().any(|syntax| source.contains(syntax)) {
        return None;
    }
    let regex = RegexBuilder::new(source)
        .unicode(false)
        .case_insensitive(flags.contains('i'))
        .size_limit(1 << 14)
        .build();
    regex.ok().map(Rc::new)
}
