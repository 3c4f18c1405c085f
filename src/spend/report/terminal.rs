//! The report for a terminal: a few figures, then compact tables with bars.

use anstyle::{AnsiColor, Style};

use super::Report;
use super::tables::{self, Column, Table};
use crate::domain::text;
use crate::sys::output::{FAINT, STRONG, styled};

const ROWS: usize = 10;
const CELL_WIDTH: usize = 36;
const BAR_WIDTH: f64 = 20.0;

pub fn lines(report: &Report) -> Vec<String> {
    let mut lines = vec![
        format!(
            "{} {}",
            styled(STRONG, "gate report:"),
            text::one_line(&report.scope())
        ),
        String::new(),
    ];
    if let Some((fact, advice)) = report.emptiness() {
        lines.push(format!("{fact}. {advice}"));
    } else {
        lines.extend(report.figures().iter().map(|figure| {
            let (value, parts) = (
                styled(STRONG, format!("{:>9}", figure.value)),
                text::one_line(&figure.parts.join(", ")).into_owned(),
            );
            format!("{:9} {value}  {parts}", figure.label)
                .trim_end()
                .to_owned()
        }));
        lines.extend(aligned(
            &report.usage_tables(false),
            AnsiColor::Cyan.on_default(),
        ));
        for table in tables::filled([
            report.rules_table(),
            report.grants_table(),
            report.loops_table(),
        ]) {
            lines.extend(aligned(&[table], AnsiColor::Red.on_default()));
        }
    }
    let caveats = report.caveats();
    lines.extend(caveats.first().map(|_| String::new()));
    lines.extend(caveats.iter().map(|caveat| styled(FAINT, caveat)));
    lines
}

/// Tables of the same shape, whose columns line up with each other's.
fn aligned(tables: &[Table], bars: Style) -> Vec<String> {
    let width = |column: usize| {
        let cells = tables.iter().flat_map(|table| {
            let cells = table
                .rows
                .iter()
                .take(ROWS)
                .map(move |row| row.cells[column].as_str());
            cells.chain([table.columns[column].heading()])
        });
        cells
            .map(|cell| text::clipped(cell, CELL_WIDTH).chars().count())
            .max()
            .unwrap_or(0)
    };
    let mut lines = Vec::new();
    for table in tables {
        let pad = |(column, cell): (usize, &str)| {
            let (cell, width) = (text::clipped(cell, CELL_WIDTH), width(column));
            match table.columns[column] {
                Column::Text(_) => format!("{cell:width$}  "),
                Column::Number(_) => format!("{cell:>width$}  "),
            }
        };
        let heading: String = table
            .columns
            .iter()
            .map(|column| column.heading())
            .enumerate()
            .map(pad)
            .collect();
        lines.extend([String::new(), styled(STRONG, heading.trim_end())]);
        let scale = table.scale();
        for row in table.rows.iter().take(ROWS) {
            let cells: String = row
                .cells
                .iter()
                .map(String::as_str)
                .enumerate()
                .map(pad)
                .collect();
            lines.push(match &scale {
                Some(scale) if row.weight > 0 => cells + &styled(bars, bar(scale(row))),
                _ => cells.trim_end().to_owned(),
            });
        }
        if table.rows.len() > ROWS {
            lines.push(styled(
                FAINT,
                format!("and {} more, which --json lists", table.rows.len() - ROWS),
            ));
        }
    }
    lines
}

fn bar(share: f64) -> String {
    let eighths = ((share * BAR_WIDTH * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
