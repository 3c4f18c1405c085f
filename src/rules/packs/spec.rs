//! One rule as it is written, in a pack or in `[[commands.rules]]`, and what it matches.

use serde::{Deserialize, Deserializer, Serialize, de};

use super::pattern::{self, Subject, is_glob_match};
use super::statements::{self, Language};
use crate::analysis::shell::Invocation;
use crate::domain::masking::masked;
use crate::domain::rule::{self, Rule};
use crate::domain::text::{clipped, one_line};
use crate::domain::verdict::{Finding, Severity};

const MAX_QUOTED: usize = 120;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, expecting = "a table with `commands` or `words`")]
pub struct Spec {
    pub id: Option<String>,
    /// Patterns, of which one must match.
    pub commands: Vec<String>,
    /// The short form: a program, and words that follow it in order with anything between them.
    pub words: Vec<String>,
    /// What `@names` stands for in a pattern.
    pub names: Vec<String>,
    /// Patterns, of which one must match an earlier part of the same command line.
    pub after: Vec<String>,
    /// Flags and operands that make the command harmless. An entry with spaces is a pattern without its program.
    pub unless: Vec<String>,
    /// Variables that do so, as `NAME=value`.
    pub unless_env: Vec<String>,
    /// Whether the rule holds only if the output reaches the conversation.
    pub when_shown: bool,
    /// Patterns, of which one must match a statement that the program is given.
    pub statements: Vec<String>,
    pub language: Language,
    #[serde(deserialize_with = "severity")]
    pub action: Option<Severity>,
    /// The consequence, in one line.
    pub reason: Option<String>,
    /// What the agent can do instead.
    pub instead: Option<String>,
    /// Command lines that the rule must stop.
    pub stops: Vec<String>,
    /// Command lines that it must let through.
    pub passes: Vec<String>,
}

fn severity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Severity>, D::Error> {
    let name = String::deserialize(deserializer)?.to_lowercase();
    Severity::deserialize(de::value::StringDeserializer::new(name)).map(Some)
}

impl Spec {
    pub fn severity(&self) -> Severity {
        self.action.unwrap_or(Severity::Ask)
    }

    /// What a team's rule is called. Ids are static text, so this leaks one: call it only for a rule that is reported.
    pub fn own_rule(&self) -> Rule {
        match &self.id {
            Some(id) => Rule {
                id: clipped(&one_line(id), 60).leak(),
                pack: Some(rule::TEAM_RULE.id),
            },
            None => rule::TEAM_RULE,
        }
    }

    /// Objects to the first of the commands that the rule matches.
    pub fn judge(&self, rule: impl FnOnce() -> Rule, commands: &[Invocation]) -> Option<Finding> {
        let (name, quoted) = self.first_match(commands)?;
        let quoted = clipped(&one_line(&masked(&quoted)), MAX_QUOTED);
        let reason = match &self.reason {
            Some(reason) => format!("{} (`{quoted}`)", clipped(reason, 500)),
            None => format!("`{quoted}` is listed in [[commands.rules]]."),
        };
        let instead = self
            .instead
            .as_deref()
            .unwrap_or("Do the task without it, or leave this step to the user.");
        Some(Finding::new(
            self.severity(),
            rule(),
            clipped(&name, MAX_QUOTED),
            reason,
            clipped(instead, 500),
        ))
    }

    /// The examples that the rule gets wrong, given how to read a command line.
    pub fn wrong_examples(&self, read: impl Fn(&str) -> Vec<Invocation>) -> Vec<&str> {
        let mut wrong = Vec::new();
        for (examples, should_match) in [(&self.stops, true), (&self.passes, false)] {
            for example in examples {
                if self.first_match(&read(example)).is_some() != should_match {
                    wrong.push(example.as_str());
                }
            }
        }
        wrong
    }

    /// A name for the journal, and the words to quote.
    fn first_match(&self, commands: &[Invocation]) -> Option<(String, String)> {
        let mut is_armed = self.after.is_empty();
        for command in commands {
            let subject = Subject::of(command);
            if is_armed && !self.is_excepted(command, &subject) {
                if has_words(&self.words, &command.words) {
                    return Some((self.words.join(" "), self.words.join(" ")));
                }
                if self.any_matches(&self.commands, &subject)
                    && !subject.asks_for_help()
                    && let Some(quoted) = self.offending_words(command)
                {
                    return Some((pattern::program_of(command)?, quoted));
                }
            }
            is_armed |= self.any_matches(&self.after, &subject);
        }
        None
    }

    fn any_matches(&self, patterns: &[String], subject: &Subject) -> bool {
        patterns
            .iter()
            .any(|text| pattern::matches(text, subject, Some(&self.names)))
    }

    fn is_excepted(&self, command: &Invocation, subject: &Subject) -> bool {
        if self.when_shown && !command.is_shown {
            return true;
        }
        // Rake and make take variables as operands.
        let is_set = |glob: &String| {
            subject.has(glob) || command.variables.iter().any(|set| is_glob_match(glob, set))
        };
        self.unless.iter().any(|word| subject.has_exception(word))
            || self.unless_env.iter().any(is_set)
    }

    fn offending_words(&self, command: &Invocation) -> Option<String> {
        if self.statements.is_empty() {
            return Some(command.words.join(" "));
        }
        for statement in statements::given_to(command, self.language) {
            if self.any_matches(&self.statements, &Subject::of_statement(&statement)) {
                return Some(statement.join(" "));
            }
        }
        None
    }
}

fn has_words(wanted: &[String], command: &[String]) -> bool {
    // `["terraform destroy"]` can only mean two words.
    let mut wanted = wanted.iter().flat_map(|phrase| phrase.split_whitespace());
    let (Some(program), Some((path, arguments))) = (wanted.next(), command.split_first()) else {
        return false;
    };
    if pattern::program_name(path) != pattern::program_name(program) {
        return false;
    }
    let mut arguments = arguments.iter();
    wanted.all(|word| arguments.any(|argument| is_word(argument, word)))
}

/// A flag also matches with a value, as `--all` does in `--all=true`.
fn is_word(argument: &str, word: &str) -> bool {
    match argument.split_once('=') {
        Some((flag, _)) if flag == word => word.starts_with('-'),
        _ => argument == word,
    }
}
