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
        let mut test = |atom| match atom {
            // A global pattern goes on from its last match.
            Atom::Text(text) => self
                .compiled(literal, text)
                .filter(|it| !it.1)
                .map(|it| it.0.is_match(text.as_bytes())),
            _ => None,
        };
        subject
            .iter()
            .map(|atom| Value::boolean(test(atom)))
            .collect()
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
        let replaced = regex.replacen(subject.as_bytes(), usize::from(!is_global), by.as_bytes());
        self.spend(replaced.len() / 8);
        String::from_utf8(replaced.into()).ok()
    }

    /// For `replace` and `split`, where the two languages treat an empty match differently.
    pub(super) fn regex_for(&mut self, id: Id, subject: &str) -> Option<(Rc<Regex>, bool)> {
        let Kind::Pattern(literal) = self.object(id).kind else {
            return None;
        };
        self.compiled(literal, subject).filter(|(regex, _)| {
            regex
                .find_iter(subject.as_bytes())
                .all(|found| !found.is_empty())
        })
    }

    /// Also says whether the pattern is global.
    fn compiled(&mut self, literal: &'a str, subject: &str) -> Option<(Rc<Regex>, bool)> {
        let is_simple =
            |text: &str| text.len() <= MAX_BYTES && text.is_ascii() && !text.contains('\r');
        if !(is_simple(literal) && is_simple(subject)) {
            return None;
        }
        let (source, flags) = literal.get(1..)?.rsplit_once('/')?;
        if self.patterns.len() < MAX_PATTERNS
            && self.patterns.iter().all(|known| known.0 != literal)
        {
            let is_shared = flags.chars().all(|flag| "gi".contains(flag))
                && !["[[", "[]", "[^]", "&&", "--", "~~", r"\<", r"\>"]
                    .iter()
                    .any(|differs| source.contains(differs));
            let mut builder = RegexBuilder::new(source);
            builder
                .unicode(false)
                .case_insensitive(flags.contains('i'))
                .size_limit(1 << 14);
            let regex = if is_shared {
                builder.build().ok()
            } else {
                None
            };
            self.patterns.push((literal, regex.map(Rc::new)));
        }
        self.spend(subject.len());
        Some((
            self.patterns
                .iter()
                .find(|known| known.0 == literal)?
                .1
                .clone()?,
            flags.contains('g'),
        ))
    }
}
