//! All printing. A stray line would corrupt a hook's reply, and a closed stream is not an error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::domain::text::one_line;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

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
    stdout
        .write_all(bytes)
        .and_then(|()| stdout.flush())
        .is_ok()
}

pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Rows of plain text in aligned columns, under a heading. Every cell is made safe to print.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let safe = |row: [String; N]| row.map(|cell| one_line(&cell).into_owned());
    let rows: Vec<[String; N]> = std::iter::once(heading.map(String::from))
        .chain(rows)
        .map(safe)
        .collect();
    let widths: [usize; N] = std::array::from_fn(|i| {
        rows.iter()
            .map(|row| row[i].chars().count())
            .max()
            .unwrap_or(0)
    });
    for (number, row) in rows.iter().enumerate() {
        let cells: String = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}  "))
            .collect();
        line(styled(
            if number == 0 { STRONG } else { Style::new() },
            cells.trim_end(),
        ));
    }
}
