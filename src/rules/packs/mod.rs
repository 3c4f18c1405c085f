//! Rules as data: the built-in packs, and a team's own `[[commands.rules]]`, which have the same fields.
//!
//! The packs are TOML, and the compiler indexes their patterns by program. A hook tries the patterns of a command's
//! program as plain text, and parses a rule only once one of them matches.

mod index;
mod pattern;
mod spec;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use self::pattern::Subject;
pub use self::spec::Spec;
use crate::analysis::shell::Invocation;
use crate::domain::rule::{self, Rule};
use crate::domain::verdict::Finding;

/// One of a pack's rules.
pub struct Packed {
    pub rule: Rule,
    pub spec: Spec,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    index::PACKS.iter().map(|pack| pack.name)
}

/// Every rule of every pack, unparsed.
pub fn rules() -> impl Iterator<Item = Rule> {
    index::sources().map(|source| source.rule())
}

/// Every rule of every pack.
pub fn all() -> Vec<Packed> {
    index::sources().map(load).collect()
}

/// The ids of all built-in rules.
pub fn ids() -> Vec<&'static str> {
    rule::ALL
        .iter()
        .copied()
        .chain(rules())
        .map(|rule| rule.id)
        .collect()
}

#[expect(
    clippy::expect_used,
    reason = "the text is compiled in, and a test parses all of it"
)]
fn load(source: index::Source) -> Packed {
    Packed {
        rule: source.rule(),
        spec: toml::from_str(source.text()).expect("a pack is valid TOML"),
    }
}

/// What the packs have against these commands: one finding at most for each rule.
pub fn judge(commands: &[Invocation]) -> Vec<Finding> {
    let mut candidates = BTreeMap::new();
    for command in commands {
        let Some(program) = pattern::program_of(command) else {
            continue;
        };
        for (source, text) in index::patterns_for(&program) {
            if !candidates.contains_key(&source)
                && pattern::matches(text, &Subject::of(command), None)
            {
                candidates.insert(source, load(source));
            }
        }
    }
    let mut findings = Vec::new();
    for Packed { rule, spec } in candidates.values() {
        findings.extend(spec.judge(|| *rule, commands));
    }
    findings
}
