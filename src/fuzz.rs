//! The parsers that gate has written for itself, by name, for `.ci/fuzz`.
//!
//! An entry analyses its input and never runs it. It panics if the parser does, or if a property does not hold.
//! A parser that is private to a module has its entry in that module's `fuzz.rs`.

#![expect(clippy::unwrap_used, reason = "a panic is how an entry fails")]

use std::path::Path;

use crate::analysis::shell::{Act, Analysis, Effect, Place, imaginary};
use crate::analysis::{script, test_cases};
use crate::domain::patterns::{self, PathPatterns};
use crate::domain::{masking, patch, text};
use crate::rules::packs::{self, Spec};
use crate::rules::test_changes::{self, FileVersions};
use crate::{checks, config, git, hosts, install, loops, spend, tint, undo};

#[derive(Clone, Copy)]
pub enum Parser {
    Text(fn(&str)),
    /// The input is split at its first NUL.
    TwoTexts(fn(&str, &str)),
    /// The parser reads a file, and gets an empty scratch folder for it.
    File(fn(&[u8], &Path)),
    Bytes(fn(&[u8])),
}

const PARSERS: &[(&str, Parser)] = &[
    ("shell", Parser::Text(shell)),
    ("powershell", Parser::Text(powershell)),
    ("cmd", Parser::Text(cmd)),
    ("script", Parser::Text(|text| drop(script::analyse(text)))),
    ("rule", Parser::TwoTexts(rule)),
    ("patch", Parser::Text(patch)),
    ("masking", Parser::Text(masking)),
    ("patterns", Parser::TwoTexts(patterns)),
    ("test-cases", Parser::TwoTexts(test_cases)),
    ("chat", Parser::Text(chat)),
    ("usage", Parser::File(usage)),
    ("payload", Parser::Text(hosts::fuzz::payload)),
    ("worker", Parser::Text(hosts::fuzz::worker)),
    ("frontmatter", Parser::File(hosts::fuzz::frontmatter)),
    ("config", Parser::Text(config::fuzz::config)),
    ("settings", Parser::File(install::fuzz::settings)),
    ("git-output", Parser::Bytes(git::fuzz::output)),
    ("git-config", Parser::Text(git::fuzz::config)),
    ("replay", Parser::TwoTexts(checks::replay::fuzz::sources)),
    ("manifest", Parser::TwoTexts(checks::replay::fuzz::manifest)),
    ("check-output", Parser::File(checks::fuzz::output)),
    ("detect", Parser::File(checks::fuzz::detect)),
    ("marked-block", Parser::File(checks::init::fuzz::block)),
    ("checkpoints", Parser::File(undo::calls::fuzz::store)),
    ("tally", Parser::File(spend::fuzz::tally)),
    ("tint", Parser::TwoTexts(tint::fuzz::pattern)),
];

impl Parser {
    pub fn named(name: &str) -> Option<Self> {
        let (_, parser) = PARSERS.iter().find(|(own, _)| *own == name)?;
        Some(*parser)
    }

    pub fn check(self, input: &[u8]) {
        let text = String::from_utf8_lossy(input);
        match self {
            Self::Text(check) => check(&text),
            Self::TwoTexts(check) => {
                let (first, second) = text.split_once('\0').unwrap_or((&text, ""));
                check(first, second);
            }
            Self::File(check) => check(input, tempfile::tempdir().unwrap().path()),
            Self::Bytes(check) => check(input),
        }
    }
}

fn shell(command: &str) {
    judge(&imaginary::analysed(command));
}

fn powershell(script: &str) {
    judge(&imaginary::analysed_powershell(script));
}

fn cmd(line: &str) {
    shell(&format!("cmd /c '{}'", line.replace('\'', r"'\''")));
}

/// The read-only proof is separate from the search for effects, so each checks the other.
fn judge(analysis: &Analysis) {
    packs::judge(&analysis.commands);
    if !analysis.is_read_only {
        return;
    }
    for effect in &analysis.effects {
        let changes_files = match effect {
            Effect::File(Act::Read, _) => false,
            Effect::File(_, Place::Path(path)) => !path.starts_with("/dev"),
            Effect::File(..) | Effect::Discard(_) | Effect::DiscardSomewhere => true,
            _ => false,
        };
        assert!(!changes_files, "proved read-only, but has {effect:?}");
    }
}

/// A team's own pattern, for commands and for statements.
fn rule(pattern: &str, command: &str) {
    let commands = imaginary::analysed(command).commands;
    let for_commands = Spec {
        commands: vec![pattern.to_owned()],
        ..Spec::default()
    };
    let for_statements = Spec {
        commands: vec!["psql".to_owned()],
        statements: vec![pattern.to_owned()],
        unless: vec![pattern.to_owned()],
        ..Spec::default()
    };
    for spec in [for_commands, for_statements] {
        spec.judge(|| spec.own_rule(), &commands);
    }
}

fn patch(text: &str) {
    patch::paths(text);
    for program in ["git apply", "patch -p1"] {
        shell(&format!("{program} <<'END'\n{text}\nEND"));
    }
}

fn masking(command: &str) {
    let masked = masking::masked(command);
    assert!(masked == command || masked.contains('*'), "{masked:?}");
    assert!(!text::one_line(command).contains(['\n', '\r', '\x1b']));
    assert!(!text::printable(command).contains('\x1b'));
}

fn patterns(lines: &str, file: &str) {
    PathPatterns::new(lines.lines()).find(Path::new(file));
    patterns::likely_mistake(lines);
}

fn test_cases(old: &str, new: &str) {
    for pair in test_cases::find(old).windows(2) {
        assert!(pair[0].lines.end <= pair[1].lines.start);
    }
    test_changes::only_adds_tests(old, new);
    for path in ["tests/test_a.py", "src/a.rs"] {
        let changes = |new: &str| {
            test_changes::changed_tests(&[FileVersions {
                path: path.to_owned(),
                old: old.to_owned(),
                new: new.to_owned(),
            }])
        };
        changes(new);
        assert_eq!(changes(old), []);
    }
}

fn chat(text: &str) {
    drop(loops::state::command::parse(text));
}

fn usage(transcript: &[u8], folder: &Path) {
    spend::fuzz::price(&hosts::fuzz::usage(transcript, folder));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{PARSERS, Parser};

    #[derive(serde::Deserialize)]
    struct Case {
        parser: String,
        input: String,
    }

    /// `.ci/fuzz/run` takes the parsers' names from the cases, so each needs one.
    #[test]
    fn every_parser_survives_its_seeds_and_what_once_broke_it() {
        let mut covered = BTreeSet::new();
        for line in include_str!("../tests/cases/parsers.jsonl").lines() {
            let case: Case = serde_json::from_str(line).unwrap();
            println!("{line}");
            let parser = Parser::named(&case.parser).unwrap();
            parser.check(case.input.as_bytes());
            covered.insert(case.parser);
        }
        assert_eq!(covered.len(), PARSERS.len());
    }
}
