//! Splits what a database client is given into statements, each a list of lower-case words with no data in it.

use serde::{Deserialize, Serialize};

use crate::analysis::shell::Invocation;

pub type Statement = Vec<String>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Sql,
    /// One command to a line, as Redis takes them.
    Lines,
    /// JavaScript. A statement is a method's name, followed by `{}` if its first argument is empty.
    Calls,
}

/// The statements in a command's words, its input and the files that were written for it.
pub fn given_to(command: &Invocation, language: Language) -> Vec<Statement> {
    let mut texts: Vec<&str> = Vec::new();
    // A line of Redis on the command line is several words, which a pattern for the command can match.
    if language != Language::Lines {
        texts.extend(command.words.iter().skip(1).map(|word| without_flag(word)));
    }
    texts.extend(command.input.as_deref());
    texts.extend(command.scripts.iter().map(String::as_str));
    match language {
        Language::Sql => without_harmless(texts.into_iter().flat_map(sql).collect()),
        Language::Lines => texts.into_iter().flat_map(str::lines).map(line).collect(),
        Language::Calls => texts.into_iter().flat_map(calls).collect(),
    }
}

/// The value in `--execute=value` or `-evalue`.
fn without_flag(word: &str) -> &str {
    if let Some((flag, value)) = word.split_once('=')
        && flag.starts_with('-')
        && !flag.contains(char::is_whitespace)
    {
        return value;
    }
    match word.strip_prefix('-') {
        Some(letters) if !letters.starts_with('-') => letters.get(1..).unwrap_or_default(),
        _ => word,
    }
}

fn line(text: &str) -> Statement {
    let name = text.split_whitespace().take(1);
    name.map(str::to_lowercase).collect()
}

/// The length of the piece that `text` starts with: through `close`, or to the end.
fn through(text: &str, open: usize, close: &str) -> usize {
    match text[open..].find(close) {
        Some(end) => open + end + close.len(),
        None => text.len(),
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// What stands in brackets is a statement of its own, so that a subquery's `WHERE` does not count for the outer one.
fn sql(text: &str) -> Vec<Statement> {
    let mut done = Vec::new();
    let mut open = Vec::new();
    let mut current = Statement::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '-' if rest.starts_with("--") => length = through(rest, 2, "\n"),
            '/' if rest.starts_with("/*") => length = through(rest, 2, "*/"),
            // The client's own commands, such as `\c shop` and `.mode csv`, end with their line.
            '\\' | '.' | '#' if current.is_empty() => length = through(rest, 1, "\n"),
            '\'' => {
                length = through(rest, 1, "'");
                current.push("?".into());
            }
            '"' | '`' => {
                length = through(rest, 1, &rest[..1]);
                current.push(format!("{}\"", rest[..length].trim_matches(first)));
            }
            '$' if rest.starts_with("$$") => {
                // The body of a `DO` block runs now. That of a function does not.
                length = if current.first().is_some_and(|word| word == "create") {
                    through(rest, 2, "$$")
                } else {
                    2
                };
            }
            '(' => open.push(std::mem::take(&mut current)),
            ')' => done.push(std::mem::replace(
                &mut current,
                open.pop().unwrap_or_default(),
            )),
            ';' => done.push(std::mem::take(&mut current)),
            '…' | ',' => current.push(first.into()),
            _ if is_name(first) => {
                length = rest.find(|c| !is_name(c) && c != '.').unwrap_or(rest.len());
                current.push(rest[..length].to_lowercase());
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    done.push(current);
    done.into_iter().flat_map(essentials).collect()
}

/// The statement without what only leads up to it, and without a condition that is always true.
fn essentials(mut words: Statement) -> Vec<Statement> {
    const VERBS: [&str; 6] = ["select", "insert", "update", "delete", "drop", "truncate"];
    let leading: Vec<&str> = words.iter().take(2).map(String::as_str).collect();
    let mut statements = Vec::new();
    if let ["begin" | "start", ..] = leading[..] {
        statements.push(vec!["begin".to_owned()]);
    }
    if let ["with" | "begin" | "do" | "go" | "use" | "if", ..] | ["explain", "analyze"] =
        leading[..]
    {
        let verb = words.iter().position(|word| VERBS.contains(&word.as_str()));
        words.drain(..verb.unwrap_or(words.len()));
    }
    if let Some(at) = words.iter().position(|word| word == "where")
        && matches!(words[at + 1..].join(" ").as_str(), "true" | "1" | "1 1")
    {
        words.truncate(at);
    }
    statements.push(words);
    statements
}

/// Leaves out changes to rows that are rolled back, and whatever is done to a table that the same text has just made.
fn without_harmless(statements: Vec<Statement>) -> Vec<Statement> {
    let mut kept: Vec<Statement> = Vec::new();
    let mut made = std::collections::HashSet::new();
    let mut begun = None;
    for statement in statements {
        let words: Vec<&str> = statement.iter().map(String::as_str).collect();
        match words[..] {
            ["begin"] => begun = Some(kept.len()),
            ["commit" | "end", ..] => begun = None,
            ["rollback"] | ["rollback", "transaction" | "work"] => {
                // Some servers commit a `DROP` or a `TRUNCATE` at once.
                let undone = kept.split_off(begun.take().unwrap_or(kept.len()));
                kept.extend(
                    undone
                        .into_iter()
                        .filter(|words| words[0] != "delete" && words[0] != "update"),
                );
            }
            ["create", "temp" | "temporary", "table", name, ..] | ["create", "table", name, ..]
                if name != "if" =>
            {
                made.insert(name.to_owned());
            }
            ["drop" | "truncate", "table", name]
            | ["drop", "table", "if", "exists", name]
            | ["delete", "from", name]
            | ["truncate", name]
            | ["update", name, "set", ..]
                if made.contains(name) => {}
            [] => {}
            _ => kept.push(
                statement
                    .iter()
                    .map(|word| word.trim_end_matches('"').to_owned())
                    .collect(),
            ),
        }
    }
    kept
}

fn calls(text: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '/' if rest.starts_with("//") => length = through(rest, 2, "\n"),
            '/' if rest.starts_with("/*") => length = through(rest, 2, "*/"),
            '\'' | '"' | '`' => length = through(rest, 1, &rest[..1]),
            _ if is_name(first) => {
                length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
                let (name, after) = rest.split_at(length);
                let next: String = after
                    .chars()
                    .take(40)
                    .filter(|c| !c.is_whitespace())
                    .collect();
                if next.starts_with("()") || next.starts_with("({}") {
                    statements.push(vec![name.to_lowercase(), "{}".into()]);
                } else if next.starts_with('(') || next.starts_with(":1") && name == "dropDatabase"
                {
                    statements.push(vec![name.to_lowercase()]);
                }
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    statements
}
