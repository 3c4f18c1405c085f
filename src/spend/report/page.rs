//! The report as one HTML page that needs no other file and runs no script. All recorded text goes through [`escaped`].

use super::Report;
use super::chart::{self, Measure};
use super::summary::{self, Empty, Figure};
use super::tables::{self, Column, Row, Table, Tokens};
use super::timeline::Chart;
use super::words::escaped;

const STYLE: &str = include_str!("page.css");

pub const DOCTYPE: &str = "<!doctype html>";

const ROWS: usize = 31;

pub fn html(report: &Report) -> String {
    let content = match summary::empty(report) {
        Some(empty) => empty_card(&empty),
        None => content(report),
    };
    let scope = escaped(&summary::scope(report));
    let mut caveats = String::new();
    for caveat in summary::caveats(report) {
        caveats += &format!("<p>{}</p>", escaped(&caveat));
    }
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

/// The advice is gate's own text, with code between backticks.
fn empty_card(empty: &Empty) -> String {
    let mut advice = String::new();
    for (number, part) in empty.advice.split('`').enumerate() {
        if number % 2 == 1 {
            advice += &format!("<code>{part}</code>");
        } else {
            advice += part;
        }
    }
    format!(
        r#"<div class="card empty"><h2>{}</h2><p>{advice}</p></div>"#,
        empty.fact
    )
}

fn content(report: &Report) -> String {
    let figures: String = summary::figures(report).iter().map(figure).collect();
    let mut html = format!("<div class=\"figures\">{figures}</div>\n");
    let costs = report.costs.chart();
    if let Some(costs) = &costs {
        html += &chart::html(costs, Measure::Cost);
    }
    if let Some(launches) = &report.launches.chart() {
        html += &chart::html(launches, Measure::Launches);
    }
    let decisions = &report.decisions;
    let used = tables::usage(&report.spending, Tokens::ByKind);
    let stopped = vec![tables::rules(decisions), tables::latest_refusals(decisions)];
    for (id, title, tables) in [
        ("used", "What agents used", used),
        ("stopped", "What gate stopped", stopped),
        ("loops", "Loops", vec![tables::loops(decisions)]),
        ("granted", "Grants used", vec![tables::grants(decisions)]),
    ] {
        let mut cards = String::new();
        for table in &tables {
            if !table.rows.is_empty() {
                cards += &table_card(table, costs.as_ref());
            }
        }
        if !cards.is_empty() {
            html += &format!("<section id=\"{id}\"><h2>{title}</h2>");
            html += &format!("<div class=\"tables\">\n{cards}</div></section>\n");
        }
    }
    html
}

fn figure(figure: &Figure) -> String {
    let mut parts = String::new();
    for part in &figure.parts {
        parts += &format!("<li>{}</li>", escaped(part));
    }
    let label = figure.label;
    let value = escaped(&figure.value);
    format!(
        r#"<div class="card {label}"><h2>{label}</h2><strong>{value}</strong><ul>{parts}</ul></div>"#
    )
}

fn table_card(table: &Table, costs: Option<&Chart<'_>>) -> String {
    let heaviest = table.heaviest();
    let mut html = String::from("<div class=\"card\"><table><thead><tr>");
    for &column in &table.columns {
        html += &cell("th", column, column.heading());
    }
    if heaviest > 0.0 {
        html += "<td class=\"bar\"></td>";
    }
    html += "</tr></thead><tbody>\n";
    for row in table.rows.iter().take(ROWS) {
        html += "<tr>";
        for (&column, text) in table.columns.iter().zip(&row.cells) {
            html += &cell("td", column, text);
        }
        if heaviest > 0.0 {
            let color = bar_color(table, row, costs);
            let percent = row.weight / heaviest * 100.0;
            html += &format!(r#"<td class="bar{color}"><i style="width:{percent:.1}%"></i></td>"#);
        }
        html += "</tr>\n";
    }
    html += "</tbody></table>";
    if table.rows.len() > ROWS {
        let more = table.rows.len() - ROWS;
        html += &format!("<p>and {more} more, which <code>--json</code> lists</p>");
    }
    html + "</div>\n"
}

/// A model's bar has the class that the chart of costs gives it.
fn bar_color(table: &Table, row: &Row, costs: Option<&Chart<'_>>) -> String {
    if table.columns[0].heading() == tables::MODEL
        && let Some(costs) = costs
        && let Some(rank) = costs.rank_of(&row.cells[0])
    {
        return format!(" model-{rank}");
    }
    String::new()
}

fn cell(tag: &str, column: Column, text: &str) -> String {
    let text = escaped(text);
    match column {
        Column::Text(_) => format!("<{tag}>{text}</{tag}>"),
        Column::Number(_) => format!("<{tag} class=\"number\">{text}</{tag}>"),
    }
}
