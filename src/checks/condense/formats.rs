//! The formats in which compilers, linters and test runners say where an error is. Any check may print any of them.

use super::location::{Location, split_number};
use super::message::{Message, split_code};

/// No tool's error line is longer, and a minified file's echo is.
const MAX_LINE: usize = 2000;

/// How many lines below the current one a format may read.
const LOOKAHEAD: usize = 8;

/// Each gives the message that starts at the cursor's line. The first that finds one wins.
const FORMATS: [for<'a> fn(&Cursor<'a>) -> Option<Message<'a>>; 7] = [
    arrow, panic, rustfmt, eslint, traceback, node_test, one_line,
];

/// A line, with what came before it and the lines still to come.
struct Cursor<'a> {
    line: &'a str,
    previous: &'a str,
    /// The last line that was not indented.
    heading: &'a str,
    /// The first of pytest's latest run of `E` lines.
    pytest_explanation: &'a str,
    rest: std::str::Lines<'a>,
}

pub fn read(output: &str, limit: usize) -> Vec<Message<'_>> {
    let mut cursor = Cursor {
        line: "",
        previous: "",
        heading: "",
        pytest_explanation: "",
        rest: output.lines(),
    };
    let mut messages = Vec::new();
    while messages.len() < limit
        && let Some(line) = cursor.rest.next()
    {
        cursor.move_to(line);
        if line.len() <= MAX_LINE && line.contains([':', ',']) {
            messages.extend(FORMATS.iter().find_map(|format| format(&cursor)));
        }
    }
    messages
}

impl<'a> Cursor<'a> {
    fn move_to(&mut self, line: &'a str) {
        self.previous = self.line;
        self.line = line;
        if line.starts_with(|c: char| !c.is_whitespace()) {
            self.heading = line;
        }
        if !self.previous.starts_with("E ")
            && let Some(explanation) = line.strip_prefix("E  ")
        {
            self.pytest_explanation = explanation;
        }
    }

    fn ahead(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.clone().take(LOOKAHEAD)
    }
}

/// rustc and ruff: the message, then ` --> src/lib.rs:2:5`.
fn arrow<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    let place = cursor.line.trim_start().strip_prefix("--> ")?;
    Message::parse(Location::parse(place)?, cursor.previous)
}

/// `thread 'adds' panicked at src/lib.rs:9:5:`, then the message.
fn panic<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    let (test, rest) = cursor.line.strip_prefix("thread '")?.split_once('\'')?;
    let (_, place) = rest.split_once(" panicked at ")?;
    Some(Message {
        location: Location::parse(place)?,
        code: Some(test),
        text: cursor.ahead().next()?,
        is_warning: false,
    })
}

/// `Diff in /app/src/lib.rs:3:`
fn rustfmt<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    let place = cursor.line.strip_prefix("Diff in ")?;
    Message::parse(Location::parse(place)?, "not formatted")
}

/// The file on a line of its own, then `  1:7  error  message  rule`.
fn eslint<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    let row = cursor.line.strip_prefix("  ")?;
    let mut cells: Vec<&str> = row.split("  ").map(str::trim).collect();
    cells.retain(|cell| !cell.is_empty());
    let [position, level @ ("error" | "warning"), text, ..] = cells[..] else {
        return None;
    };
    let (line, col) = position.split_once(':')?;
    Some(Message {
        location: Location {
            file: cursor.heading,
            line: line.parse().ok()?,
            col: Some(col.parse().ok()?),
        },
        code: cells.get(3).copied(),
        text,
        is_warning: level == "warning",
    })
}

/// Python's `  File "a.py", line 3`, if it is the last frame before the exception.
fn traceback<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    let frame = without_pytest_mark(cursor.line).strip_prefix("  File \"")?;
    let (file, rest) = frame.split_once("\", line ")?;
    let (line, _) = split_number(rest)?;
    let after_source = cursor
        .ahead()
        .map(without_pytest_mark)
        .find(|line| !line.starts_with("    "))?;
    // Another frame is indented, and the exception is not.
    if after_source.starts_with(' ') {
        return None;
    }
    let location = Location {
        file,
        line,
        col: None,
    };
    Message::parse(location, after_source)
}

fn without_pytest_mark(line: &str) -> &str {
    line.strip_prefix("E   ").unwrap_or(line)
}

/// `node --test`: `test at a.test.js:3:1` above the test's name, or `location: '/app/a.test.js:3:1'` in TAP.
fn node_test<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    if let Some(place) = cursor.line.strip_prefix("test at ") {
        return Message::parse(Location::parse(place)?, cursor.ahead().nth(1)?);
    }
    let place = cursor.line.trim_start().strip_prefix("location: '")?;
    Message::parse(Location::parse(place)?, cursor.heading)
}

/// `a.c:3:5: error: message` from gcc, go, mypy and most others, with tsc's, pyright's and pytest's variations.
fn one_line<'a>(cursor: &Cursor<'a>) -> Option<Message<'a>> {
    let line = cursor.line.trim_start();
    let line = line.strip_prefix("vet: ").unwrap_or(line);
    let (location, rest) = Location::split_off(line)?;
    if let Some(text) = rest.strip_prefix(" - ") {
        return pyright(cursor, location, text);
    }
    let text = rest.strip_prefix(':')?.trim();
    if location.file.ends_with(".py") && location.col.is_none() {
        return python(cursor, location, text);
    }
    Message::parse(location, text)
}

/// pytest heads a short traceback's frames with `in name`, and ends a long one with the exception's name.
fn python<'a>(cursor: &Cursor<'a>, location: Location<'a>, text: &'a str) -> Option<Message<'a>> {
    if text.starts_with("in ") {
        let after_source = cursor.ahead().find(|line| !line.starts_with(' '))?;
        return Message::parse(location, after_source.strip_prefix("E   ")?);
    }
    let is_one_word = !text.is_empty() && !text.contains(' ');
    if is_one_word && !cursor.pytest_explanation.is_empty() {
        return Some(Message {
            location,
            code: Some(text),
            text: cursor.pytest_explanation,
            is_warning: false,
        });
    }
    Message::parse(location, text)
}

/// pyright puts its rule at the end of a message's last line.
fn pyright<'a>(cursor: &Cursor<'a>, location: Location<'a>, text: &'a str) -> Option<Message<'a>> {
    let mut message = Message::parse(location, text)?;
    let continued = cursor
        .ahead()
        .take_while(|line| line.starts_with("  \u{a0}"));
    if message.code.is_none()
        && let Some(last_line) = continued.last()
        && let Some((code, _)) = split_code(last_line)
    {
        message.code = Some(code);
    }
    Some(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_read_without_a_panic_and_gives_only_places_that_it_names() {
        let pieces = [
            "a.py",
            "é.rs",
            ":",
            "1",
            "99999999999",
            "(",
            ")",
            ",",
            " ",
            "  ",
            "\n",
            "--> ",
            "error",
            "[",
            "]",
            "E   ",
            "thread '",
            "' panicked at ",
            "  File \"",
            "\", line ",
            " - ",
            "in ",
            ": ",
            "F401",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..20))
                .map(|_| random.choice(pieces).unwrap())
                .collect();
            for found in read(&text, 8) {
                assert!(
                    text.contains(found.location.file)
                        && text.contains(&found.location.line.to_string()),
                    "{text:?}"
                );
            }
        }
    }
}
