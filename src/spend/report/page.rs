//! The report as one HTML page that needs no other file and runs no script. All recorded text goes through [`escaped`].

use super::Report;
use super::tables::{self, Column, Figure, Table};
use super::timeline::{self, Chart};
use super::words::grouped;
use crate::domain::text;

const STYLE: &str = include_str!("page.css");

pub const DOCTYPE: &str = "<!doctype html>";

const ROWS: usize = 31;

/// Heights in the timeline, in pixels from its top. Widths are percentages, so that it stretches and its text does not.
const MARKS: f64 = 14.0;
const TOP: f64 = 40.0;
const BASE: f64 = 200.0;

pub fn html(report: &Report) -> String {
    let content = match report.emptiness() {
        Some((fact, advice)) => format!(
            "<div class=\"card empty\"><h2>{fact}</h2><p>{}</p></div>",
            with_code(advice)
        ),
        None => content(report),
    };
    let scope = escaped(&report.scope());
    let caveats = each(report.caveats(), |caveat| {
        format!("<p>{}</p>", escaped(&caveat))
    });
    format!(
        r#"{DOCTYPE}
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>gate report: {scope}</title>
<style>
{STYLE}</style>
</head>
<body>
<header><h1>gate <span>report</span></h1><p>{scope}</p></header>
<main>
{content}
</main>
<footer>{caveats}</footer>
</body>
</html>
"#
    )
}

fn content(report: &Report) -> String {
    let timeline = report.timeline.chart();
    let section = |id: &str, title: &str, tables: Vec<Table>| {
        if tables.is_empty() {
            return String::new();
        }
        let tables = each(&tables, |one| table(one, timeline.as_ref()));
        format!(
            "<section id=\"{id}\"><h2>{title}</h2><div class=\"tables\">\n{tables}</div></section>\n"
        )
    };
    [
        format!(
            "<div class=\"figures\">{}</div>\n",
            each(report.figures(), figure)
        ),
        each(&timeline, chart),
        section("used", "What agents used", report.usage_tables(true)),
        section(
            "stopped",
            "What gate stopped",
            tables::filled([report.rules_table(), report.latest_refusals_table()]),
        ),
        section("loops", "Loops", tables::filled([report.loops_table()])),
        section(
            "granted",
            "Grants used",
            tables::filled([report.grants_table()]),
        ),
    ]
    .concat()
}

fn figure(
    Figure {
        label,
        value,
        parts,
    }: Figure,
) -> String {
    let parts = each(parts, |part| format!("<li>{}</li>", escaped(&part)));
    format!(
        "<div class=\"card {label}\"><h2>{label}</h2><strong>{}</strong><ul>{parts}</ul></div>",
        escaped(&value)
    )
}

/// A model's bar has the colour that the timeline gives it.
fn table(table: &Table, timeline: Option<&Chart<'_>>) -> String {
    let timeline = timeline.filter(|_| table.columns[0].heading() == tables::MODEL);
    let cell = |tag: &str, column: Column, text: &str| match column {
        Column::Text(_) => format!("<{tag}>{}</{tag}>", escaped(text)),
        Column::Number(_) => format!("<{tag} class=\"number\">{}</{tag}>", escaped(text)),
    };
    let scale = table.scale();
    let heading = each(&table.columns, |&column| {
        cell("th", column, column.heading())
    }) + &each(&scale, |_| "<td class=\"bar\"></td>".into());
    let rows = each(table.rows.iter().take(ROWS), |row| {
        let cells = each(table.columns.iter().zip(&row.cells), |(&column, text)| {
            cell("td", column, text)
        });
        let color = each(
            timeline.and_then(|chart| chart.rank_of(&row.cells[0])),
            |rank| format!(" model-{rank}"),
        );
        let bar = each(&scale, |scale| {
            format!(
                "<td class=\"bar{color}\"><i style=\"width:{:.1}%\"></i></td>",
                scale(row) * 100.0
            )
        });
        format!("<tr>{cells}{bar}</tr>\n")
    });
    let left_off = Some(table.rows.len().saturating_sub(ROWS)).filter(|&count| count > 0);
    let more = each(left_off, |count| {
        format!("<p>and {count} more, which <code>--json</code> lists</p>")
    });
    format!(
        "<div class=\"card\"><table><thead><tr>{heading}</tr></thead><tbody>\n{rows}</tbody></table>{more}</div>\n"
    )
}

fn chart(chart: &Chart<'_>) -> String {
    let tallest = chart
        .columns
        .iter()
        .map(|column| column.launches.iter().sum())
        .max()
        .unwrap_or(0);
    let top = round_above(tallest);
    let grid = each([0, top / 2, top], |count| {
        let y = BASE - (BASE - TOP) * count as f64 / top as f64;
        format!(
            r#"<line x2="100%" y1="{y}" y2="{y}"/><text class="count" x="-8" y="{y}">{}</text>"#,
            grouped(count)
        )
    });
    let width = 100.0 / chart.columns.len() as f64;
    let columns = each(chart.columns.iter().enumerate(), |(number, counts)| {
        column(
            counts,
            &chart.models,
            (number as f64 * width, width),
            (BASE - TOP) / top as f64,
        )
    });
    let legend = each(chart.models.iter().enumerate(), |(rank, model)| {
        format!("<li><i class=\"model-{rank}\"></i>{}</li>", escaped(model))
    });
    format!(
        r#"<figure class="card"><figcaption><h2>Launches per {}</h2><ul>{legend}<li><i class="mark"></i>stopped</li></ul></figcaption>
<svg role="img" aria-label="Launches by model over time, with refusals marked" height="{}">{grid}
{columns}</svg></figure>
"#,
        chart.step,
        BASE + 24.0,
    )
}

/// One step of time: its label, its stack of launches, its mark for refusals, and a tooltip with the counts.
fn column(
    column: &timeline::Column<'_>,
    models: &[&str],
    (left, width): (f64, f64),
    per_launch: f64,
) -> String {
    let label = each(&column.label, |label| {
        format!(r#"<text x="{left:.2}%" y="{}">{label}</text>"#, BASE + 18.0)
    });
    let (mut tip, mut shapes, mut y) = (column.start.clone(), String::new(), BASE);
    let (x, bar, middle) = (left + width * 0.12, width * 0.76, left + width / 2.0);
    for (rank, &count) in column
        .launches
        .iter()
        .enumerate()
        .filter(|(_, count)| **count > 0)
    {
        let height = count as f64 * per_launch;
        y -= height;
        shapes += &format!(
            r#"<rect class="model-{rank}" x="{x:.2}%" width="{bar:.2}%" y="{y:.1}" height="{height:.1}"/>"#
        );
        tip += &format!("\n{} launched on {}", grouped(count), escaped(models[rank]));
    }
    if !column.refusals.is_empty() {
        let radius = (3.0 + (column.refusals.values().sum::<u64>() as f64).log2()).min(7.0);
        shapes += &format!(
            r#"<line class="mark" x1="{middle:.2}%" x2="{middle:.2}%" y1="{MARKS}" y2="{y:.1}"/>"#
        );
        shapes +=
            &format!(r#"<circle class="mark" cx="{middle:.2}%" cy="{MARKS}" r="{radius:.1}"/>"#);
        tip += &each(&column.refusals, |(rule, &count)| {
            format!("\n{} stopped by {}", grouped(count), escaped(rule))
        });
    }
    if shapes.is_empty() {
        return label;
    }
    let area =
        format!(r#"<rect class="area" x="{left:.2}%" width="{width:.2}%" height="{BASE}"/>"#);
    format!("{label}<g><title>{tip}</title>{area}{shapes}</g>\n")
}

/// A top for the scale that is round, and whose half is whole.
fn round_above(count: u64) -> u64 {
    let unit = 10u64.pow(count.max(1).ilog10());
    count
        .max(1)
        .next_multiple_of(if unit == 1 { 2 } else { unit })
}

fn each<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

/// One of gate's own sentences, with what it has between backticks set as code.
fn with_code(sentence: &str) -> String {
    each(sentence.split('`').enumerate(), |(n, part)| {
        if n % 2 == 1 {
            format!("<code>{part}</code>")
        } else {
            part.into()
        }
    })
}

fn escaped(recorded: &str) -> String {
    let entities = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\'', "&#39;"),
    ];
    entities
        .into_iter()
        .fold(text::clipped(recorded, 120), |text, (plain, entity)| {
            text.replace(plain, entity)
        })
}
