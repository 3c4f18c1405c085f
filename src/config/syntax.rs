//! Reads what can be read of text that is not TOML, one statement at a time, so that an error stays in its statement.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue, Error};

use super::problem::line_at;
use super::tree::{self, Node, Reading, Step};

const CONFLICT_START: &str = "<<<<<<<";
const CONFLICT_BASE: &str = "|||||||";
const CONFLICT_MIDDLE: &str = "=======";
const CONFLICT_END: &str = ">>>>>>>";

const CURLY_DOUBLE_QUOTES: [char; 5] = ['“', '”', '„', '«', '»'];
const CURLY_SINGLE_QUOTES: [char; 3] = ['‘', '’', '‚'];
const INVISIBLE: [char; 3] = ['\u{feff}', '\u{200b}', '\u{2060}'];

pub fn parse(text: &str) -> Result<Node<'_>, Error> {
    DeTable::parse(text).map(as_node)
}

/// The line of a syntax error, and its cause in a user's words.
pub fn describe(error: &Error, text: &str) -> (usize, String) {
    let offset = error.span().unwrap_or_default().start;
    let number = line_at(text, offset);
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let markers = [CONFLICT_START, CONFLICT_BASE, CONFLICT_MIDDLE, CONFLICT_END];
    let cause = if markers.iter().any(|marker| line.starts_with(marker)) {
        "this is a merge-conflict marker"
    } else if line.contains(CURLY_DOUBLE_QUOTES) || line.contains(CURLY_SINGLE_QUOTES) {
        "TOML needs straight quotes, and this line has curly ones"
    } else if line.contains(is_unusual_space) {
        "this line has a non-breaking space or another invisible character"
    } else {
        error.message().trim()
    };
    (number, cause.to_owned())
}

/// The text with one side of each conflict, and with what a word processor changed put back. Lines keep their numbers.
pub fn repair(text: &str, reading: Reading) -> String {
    let text = one_side_of_conflicts(text, reading);
    let mut repaired = String::new();
    for range in statements(&text) {
        let statement = &text[range];
        if DeTable::parse(statement).is_ok() {
            repaired.push_str(statement);
            continue;
        }
        let plain = statement
            .replace(CURLY_DOUBLE_QUOTES, "\"")
            .replace(CURLY_SINGLE_QUOTES, "'")
            .replace(is_unusual_space, " ");
        repaired.push_str(&plain);
    }
    repaired
}

/// The document that the readable statements make.
pub fn recover(text: &str, reading: Reading) -> Node<'_> {
    let mut document = tree::empty_table();
    let mut section = tree::empty_table();
    let mut open_table = Vec::new();
    for range in statements(text) {
        let source = &text[range.clone()];
        let (table, _errors) = DeTable::parse_recoverable(source);
        let statement = tree::shifted(as_node(table), range.start);
        if is_header(source) {
            tree::merge(&mut document, section, reading);
            section = statement;
            open_table = opened_by(&section);
        } else if let Some(table) = tree::get_mut(&mut section, &open_table) {
            tree::merge(table, statement, reading);
        }
    }
    tree::merge(&mut document, section, reading);
    document
}

fn as_node(table: Spanned<DeTable<'_>>) -> Node<'_> {
    Spanned::new(table.span(), DeValue::Table(table.into_inner()))
}

fn is_unusual_space(c: char) -> bool {
    INVISIBLE.contains(&c) || (c.is_whitespace() && !c.is_ascii())
}

fn one_side_of_conflicts(text: &str, reading: Reading) -> String {
    let mut kept = String::new();
    let mut is_in_conflict = false;
    let mut is_wanted = true;
    for line in text.lines() {
        if line.starts_with(CONFLICT_START) {
            is_in_conflict = true;
            is_wanted = reading == Reading::Main;
        } else if line.starts_with(CONFLICT_BASE) {
            is_wanted = !is_in_conflict;
        } else if line.starts_with(CONFLICT_MIDDLE) {
            is_wanted = !is_in_conflict || reading == Reading::Alternative;
        } else if line.starts_with(CONFLICT_END) {
            is_in_conflict = false;
            is_wanted = true;
        } else if is_wanted {
            kept.push_str(line);
        }
        kept.push('\n');
    }
    kept
}

/// Cuts the text before each line that starts a table or a key.
fn statements(text: &str) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    let mut start = 0;
    let mut position = 0;
    let mut string_end = 0;
    for line in text.split_inclusive('\n') {
        let line_end = position + line.len();
        if position >= string_end {
            if position > start && (is_header(line) || is_assignment(line)) {
                statements.push(start..position);
                start = position;
            }
            string_end = line_end + rest_of_long_string(line, &text[line_end..]);
        }
        position = line_end;
    }
    statements.push(start..text.len());
    statements
}

/// How much of `rest` belongs to a string of several lines that `line` opens.
fn rest_of_long_string(line: &str, rest: &str) -> usize {
    for quotes in ["\"\"\"", "'''"] {
        if line.matches(quotes).count() == 1
            && let Some(end) = rest.find(quotes)
        {
            return end + quotes.len();
        }
    }
    0
}

fn is_header(line: &str) -> bool {
    let Some(name) = line.trim_start().strip_prefix('[') else {
        return false;
    };
    name.trim_start_matches(['[', ' '])
        .starts_with(char::is_alphabetic)
}

fn is_assignment(line: &str) -> bool {
    let Some((key, _value)) = line.split_once('=') else {
        return false;
    };
    let key = key.replace(is_unusual_space, " ");
    match DeTable::parse(&format!("{key} = 0")) {
        // A comment parses too, and gives no key.
        Ok(table) => !table.get_ref().is_empty(),
        Err(_) => false,
    }
}

/// The path from a parsed header to the empty table that it opens.
fn opened_by(header: &Node<'_>) -> Vec<Step> {
    let mut path = Vec::new();
    let mut node = header;
    loop {
        if let DeValue::Table(table) = node.get_ref()
            && let Some((key, child)) = table.iter().next()
        {
            path.push(Step::key(key.get_ref()));
            node = child;
        } else if let Some(child) = node.get_ref().get(0) {
            path.push(Step::Index(0));
            node = child;
        } else {
            return path;
        }
    }
}
