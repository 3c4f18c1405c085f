//! The shapes in which compilers, linters and test runners say where an error is. Any check may print any of them.

/// No tool's error line is longer, and a minified file's echo is.
const MAX_LINE: usize = 2000;

#[derive(Debug, Clone, Copy)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub col: Option<u32>,
}

#[derive(Debug)]
pub struct Found<'a> {
    pub at: Location<'a>,
    pub code: Option<&'a str>,
    pub message: &'a str,
    pub is_warning: bool,
}

/// A line, with what came before it and the lines still to come.
struct Cursor<'a> {
    line: &'a str,
    previous: &'a str,
    /// The last line that was not indented.
    heading: &'a str,
    /// The first of pytest's latest run of `E` lines.
    explanation: &'a str,
    rest: std::str::Lines<'a>,
}

pub fn read(output: &str, most: usize) -> Vec<Found<'_>> {
    let mut cursor = Cursor {
        line: "",
        previous: "",
        heading: "",
        explanation: "",
        rest: output.lines(),
    };
    let mut all = Vec::new();
    while all.len() < most && cursor.advance() {
        if cursor.line.len() <= MAX_LINE && cursor.line.contains([':', ',']) {
            let formats = [
                arrow, panic, rustfmt, eslint, traceback, node_test, one_line,
            ];
            all.extend(formats.iter().find_map(|format| format(&cursor)));
        }
    }
    all
}

impl<'a> Cursor<'a> {
    fn advance(&mut self) -> bool {
        let Some(line) = self.rest.next() else {
            return false;
        };
        self.previous = std::mem::replace(&mut self.line, line);
        if line.starts_with(|c: char| !c.is_whitespace()) {
            self.heading = line;
        }
        if let Some(explanation) = line
            .strip_prefix("E  ")
            .filter(|_| !self.previous.starts_with("E "))
        {
            self.explanation = explanation;
        }
        true
    }

    fn ahead(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest.clone().take(8)
    }
}

/// rustc and ruff: the message, then ` --> src/lib.rs:2:5`.
fn arrow<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    described(
        location(cursor.line.trim_start().strip_prefix("--> ")?)?.0,
        cursor.previous,
    )
}

/// `thread 'adds' panicked at src/lib.rs:9:5:`, then the message.
fn panic<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    let (test, rest) = cursor.line.strip_prefix("thread '")?.split_once('\'')?;
    let (at, _) = location(rest.split_once(" panicked at ")?.1)?;
    Some(Found {
        at,
        code: Some(test),
        message: cursor.ahead().next()?,
        is_warning: false,
    })
}

/// `Diff in /app/src/lib.rs:3:`
fn rustfmt<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    described(
        location(cursor.line.strip_prefix("Diff in ")?)?.0,
        "not formatted",
    )
}

/// The file on a line of its own, then `  1:7  error  message  rule`.
fn eslint<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    let mut cells = cursor
        .line
        .strip_prefix("  ")?
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty());
    let (line, col) = cells.next()?.split_once(':')?;
    let at = Location {
        file: cursor.heading,
        line: line.parse().ok()?,
        col: Some(col.parse().ok()?),
    };
    let level = cells
        .next()
        .filter(|level| ["error", "warning"].contains(level))?;
    Some(Found {
        at,
        message: cells.next()?,
        code: cells.next(),
        is_warning: level == "warning",
    })
}

/// Python's `  File "a.py", line 3`, if it is the last frame before the exception.
fn traceback<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    let unmarked = |line: &'a str| line.strip_prefix("E   ").unwrap_or(line);
    let (file, rest) = unmarked(cursor.line)
        .strip_prefix("  File \"")?
        .split_once("\", line ")?;
    let next = cursor
        .ahead()
        .map(unmarked)
        .find(|line| !line.starts_with("    "));
    described(
        Location {
            file,
            line: number(rest)?.0,
            col: None,
        },
        next.filter(|line| !line.starts_with(' '))?,
    )
}

/// `node --test`: `location: '/app/a.test.js:3:1'` in TAP, or `test at a.test.js:3:1` above the test's name.
fn node_test<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    if let Some(place) = cursor.line.strip_prefix("test at ") {
        return described(location(place)?.0, cursor.ahead().nth(1)?);
    }
    described(
        location(cursor.line.trim_start().strip_prefix("location: '")?)?.0,
        cursor.heading,
    )
}

/// `a.c:3:5: error: message` from gcc, go, mypy and most others, with tsc's, pyright's and pytest's variations.
fn one_line<'a>(cursor: &Cursor<'a>) -> Option<Found<'a>> {
    let line = cursor.line.trim_start();
    let (at, rest) = location(line.strip_prefix("vet: ").unwrap_or(line))?;
    let text = rest
        .strip_prefix(':')
        .or_else(|| rest.strip_prefix(" - "))?
        .trim();
    if at.file.ends_with(".py") && at.col.is_none() {
        // pytest ends a long traceback with the exception's name, and heads a short one's frames with `in name`.
        if text.starts_with("in ") {
            return described(
                at,
                cursor
                    .ahead()
                    .find(|line| !line.starts_with(' '))?
                    .strip_prefix("E   ")?,
            );
        }
        if !cursor.explanation.is_empty() && !text.is_empty() && !text.contains(' ') {
            return Some(Found {
                at,
                code: Some(text),
                message: cursor.explanation,
                is_warning: false,
            });
        }
    }
    // pyright puts its rule at the end of a message's last line.
    let last = cursor
        .ahead()
        .take_while(|line| rest.starts_with(" - ") && line.starts_with("  \u{a0}"))
        .last();
    described(at, text).map(|found| Found {
        code: found.code.or_else(|| Some(split_code(last?)?.0)),
        ..found
    })
}

/// `file:line`, `file:line:col` or `file(line,col)` at the start of the text, and what follows it.
fn location(text: &str) -> Option<(Location<'_>, &str)> {
    text.match_indices([':', '(']).find_map(|(end, opener)| {
        let (file, (line, rest)) = (&text[..end], number(&text[end + 1..])?);
        let col = rest
            .strip_prefix(if opener == "(" { ',' } else { ':' })
            .and_then(number);
        let rest = col.map_or(rest, |(_, rest)| rest);
        let rest = if opener == "(" {
            rest.strip_prefix(')')?
        } else {
            rest
        };
        is_file_name(file).then_some((
            Location {
                file,
                line,
                col: col.map(|(col, _)| col),
            },
            rest,
        ))
    })
}

/// Tells a path from a time of day, an address, a stack frame or a line of quoted source.
fn is_file_name(text: &str) -> bool {
    let name = text.rsplit(['/', '\\']).next().unwrap_or(text);
    let is_extension =
        |end: &str| end.starts_with(char::is_alphabetic) && end.chars().all(char::is_alphanumeric);
    let is_named = name
        .rsplit_once('.')
        .map_or(name.ends_with("file"), |(_, end)| is_extension(end));
    is_named
        && ![": ", "://", "|", "\"", " from "]
            .iter()
            .any(|mark| text.contains(mark))
        && !text.starts_with("at ")
}

fn number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    Some((digits.parse().ok()?, rest))
}

/// Takes the level and the code out of a message. A note on another error is not one itself.
fn described<'a>(at: Location<'a>, text: &'a str) -> Option<Found<'a>> {
    let text = text.trim();
    let (label, after) = text.split_once(": ").unwrap_or_default();
    let label = label.strip_prefix("fatal ").unwrap_or(label);
    let (level, code) = label.split_once(['[', ' ']).unwrap_or((label, ""));
    let (code, message) = match level {
        "note" | "help" | "information" => return None,
        "error" | "warning" if !code.contains(' ') => (code.trim_end_matches(']'), after),
        _ => ("", text),
    };
    // Python's own, such as `DeprecationWarning`.
    let is_warning = level == "warning" || level.ends_with("Warning");
    let (code, message) = if code.is_empty() {
        split_code(message).unwrap_or(("", message))
    } else {
        (code, message)
    };
    let code = Some(code).filter(|code| !code.is_empty());
    (!message.is_empty()).then_some(Found {
        at,
        code,
        message,
        is_warning,
    })
}

/// A code in front, as ruff's `F401`, or behind, as mypy's `[arg-type]`, gcc's `[-Wall]` and pyright's `(reportX)`.
fn split_code(message: &str) -> Option<(&str, &str)> {
    let (first, rest) = message.split_once(' ')?;
    let first = first.trim_end_matches(':');
    let digits = first.trim_start_matches(|c: char| c.is_ascii_uppercase());
    if digits.len() < first.len() && number(digits).is_some_and(|(_, rest)| rest.is_empty()) {
        return Some((first, rest.trim_start_matches("[*] ")));
    }
    let (rest, last) = message.rsplit_once(' ')?;
    let bracketed = last
        .strip_prefix('[')
        .and_then(|last| last.strip_suffix(']'));
    let pyright = || {
        last.strip_prefix('(')?
            .strip_suffix(')')
            .filter(|code| code.starts_with("report"))
    };
    let is_code = |code: &&str| {
        code.len() > 2 && code.starts_with(|c: char| c == '-' || c.is_ascii_lowercase())
    };
    Some((bracketed.filter(is_code).or_else(pyright)?, rest))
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
                    text.contains(found.at.file) && text.contains(&found.at.line.to_string()),
                    "{text:?}"
                );
            }
        }
    }
}
