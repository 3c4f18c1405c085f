//! All printing. A stray line would corrupt a hook's reply, and a closed stream is not an error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::domain::text::one_line;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

const COLUMN_GAP: usize = 2;

/// A line for people, on standard output. Styles are dropped off a terminal and under `NO_COLOR`.
///
/// Pass text from users and agents through `domain::text` first.
pub fn line(text: impl Display) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

/// As [`line`], on standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// A note about something that the command goes on without. It is made safe to print.
pub fn warn(problem: impl Display) {
    note(format!(
        "{} {}",
        styled(WARNING, "gate: warning:"),
        one_line(&problem.to_string())
    ));
}

pub fn json(value: &impl Serialize) -> anyhow::Result<()> {
    raw(format!("{}\n", serde_json::to_string_pretty(value)?).as_bytes());
    Ok(())
}

/// Exactly these bytes, on standard output. False once nobody reads it any more.
pub fn raw(bytes: &[u8]) -> bool {
    let mut stdout = std::io::stdout().lock();
    if stdout.write_all(bytes).is_err() {
        return false;
    }
    stdout.flush().is_ok()
}

pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Rows of plain text in aligned columns, under a heading. Every cell is made safe to print.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let mut lines = vec![heading.map(String::from)];
    for row in rows {
        lines.push(row.map(|cell| one_line(&cell).into_owned()));
    }
    let mut widths = [0; N];
    for cells in &lines {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().max(*width);
        }
    }
    for (number, cells) in lines.iter().enumerate() {
        let mut text = String::new();
        for (cell, width) in cells.iter().zip(widths) {
            text.push_str(cell);
            text.push_str(&" ".repeat(width - cell.width() + COLUMN_GAP));
        }
        let style = if number == 0 { STRONG } else { Style::new() };
        line(styled(style, text.trim_end()));
    }
}
