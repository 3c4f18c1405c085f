//! The report for a terminal: a few figures, then compact tables with bars.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::tables::{self, Column, Table, Tokens};
use super::{Report, summary};
use crate::domain::text;
use crate::sys::output::{FAINT, STRONG, styled};

const ROWS: usize = 10;
const CELL_WIDTH: usize = 36;
const BAR_WIDTH: f64 = 20.0;

pub fn lines(report: &Report) -> Vec<String> {
    let scope = summary::scope(report);
    let title = format!(
        "{} {}",
        styled(STRONG, "gate report:"),
        text::one_line(&scope)
    );
    let mut lines = vec![title, String::new()];
    match summary::empty(report) {
        Some(empty) => lines.push(format!("{}. {}", empty.fact, empty.advice)),
        None => lines.extend(content(report)),
    }
    let caveats = summary::caveats(report);
    if !caveats.is_empty() {
        lines.push(String::new());
    }
    for caveat in caveats {
        lines.push(styled(FAINT, text::one_line(&caveat)));
    }
    lines
}

fn content(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for figure in summary::figures(report) {
        let value = styled(STRONG, format!("{:>9}", figure.value));
        let parts = figure.parts.join(", ");
        let line = format!("{:9} {value}  {}", figure.label, text::one_line(&parts));
        lines.push(line.trim_end().to_owned());
    }
    let usage = tables::usage(&report.spending, Tokens::Total);
    lines.extend(aligned(&usage, AnsiColor::Cyan.on_default()));
    for table in [tables::rules, tables::grants, tables::loops] {
        let table = table(&report.decisions);
        lines.extend(aligned(&[table], AnsiColor::Red.on_default()));
    }
    lines
}

/// Tables of the same shape, whose columns line up with each other's.
fn aligned(tables: &[Table], bars: Style) -> Vec<String> {
    let widths = widths(tables);
    let mut lines = Vec::new();
    for table in tables {
        if table.rows.is_empty() {
            continue;
        }
        let heading = padded(&headings(table), &table.columns, &widths);
        lines.extend([String::new(), styled(STRONG, heading.trim_end())]);
        let heaviest = table.heaviest();
        for row in table.rows.iter().take(ROWS) {
            let cells = padded(&row.cells, &table.columns, &widths);
            if row.weight > 0.0 {
                lines.push(cells + &styled(bars, bar(row.weight / heaviest)));
            } else {
                lines.push(cells.trim_end().to_owned());
            }
        }
        if table.rows.len() > ROWS {
            let more = table.rows.len() - ROWS;
            lines.push(styled(
                FAINT,
                format!("and {more} more, which --json lists"),
            ));
        }
    }
    lines
}

fn headings(table: &Table) -> Vec<String> {
    let columns = table.columns.iter();
    columns.map(|column| column.heading().to_owned()).collect()
}

fn widths(tables: &[Table]) -> Vec<usize> {
    let mut widths = Vec::new();
    let mut fit = |cells: &[String]| {
        widths.resize(cells.len(), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = text::clipped(cell, CELL_WIDTH).width().max(*width);
        }
    };
    for table in tables {
        fit(&headings(table));
        for row in table.rows.iter().take(ROWS) {
            fit(&row.cells);
        }
    }
    widths
}

fn padded(cells: &[String], columns: &[Column], widths: &[usize]) -> String {
    let mut line = String::new();
    for (number, cell) in cells.iter().enumerate() {
        let cell = text::clipped(cell, CELL_WIDTH);
        let padding = " ".repeat(widths[number] - cell.width());
        line += &match columns[number] {
            Column::Text(_) => format!("{cell}{padding}  "),
            Column::Number(_) => format!("{padding}{cell}  "),
        };
    }
    line
}

fn bar(share: f64) -> String {
    let eighths = ((share * BAR_WIDTH * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
