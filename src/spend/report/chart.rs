//! A timeline as a figure of stacked bars, in SVG.

use super::timeline::{Chart, Column};
use super::words::escaped;
use crate::domain::text::{dollars, grouped};

/// Heights, in pixels from the top. Widths are percentages, so that the chart stretches and its text does not.
const MARKS: f64 = 14.0;
const TOP: f64 = 40.0;
const BASE: f64 = 200.0;

#[derive(Clone, Copy)]
pub enum Measure {
    Cost,
    Launches,
}

/// Where one column is drawn.
struct Place {
    left: f64,
    width: f64,
    pixels_per_unit: f64,
}

impl Measure {
    fn title(self) -> &'static str {
        match self {
            Self::Cost => "Cost",
            Self::Launches => "Launches",
        }
    }

    /// A top for the scale that is round, and whose half is a whole number of cents or launches.
    fn top_above(self, amount: f64) -> f64 {
        let units = match self {
            Self::Cost => 100.0,
            Self::Launches => 1.0,
        };
        let count = ((amount * units).ceil() as u32).clamp(1, u32::MAX / 2);
        let unit = 10u32.pow(count.ilog10()).max(2);
        f64::from(count.next_multiple_of(unit)) / units
    }

    fn on_scale(self, amount: f64) -> String {
        match self {
            Self::Cost => dollars(amount).trim_end_matches(".00").to_owned(),
            Self::Launches => grouped(amount as u64),
        }
    }

    fn in_tooltip(self, amount: f64) -> String {
        match self {
            Self::Cost => dollars(amount),
            Self::Launches => format!("{} launched", grouped(amount as u64)),
        }
    }
}

pub fn html(chart: &Chart<'_>, measure: Measure) -> String {
    let mut tallest = 0.0_f64;
    for column in &chart.columns {
        tallest = tallest.max(column.amounts.iter().sum());
    }
    let top = measure.top_above(tallest);
    let pixels_per_unit = (BASE - TOP) / top;

    let mut svg = String::new();
    for amount in [0.0, top / 2.0, top] {
        let y = BASE - amount * pixels_per_unit;
        let label = measure.on_scale(amount);
        svg += &format!(r#"<line x2="100%" y1="{y:.1}" y2="{y:.1}"/>"#);
        svg += &format!(r#"<text class="count" x="-8" y="{y:.1}">{label}</text>"#);
    }
    let width = 100.0 / chart.columns.len() as f64;
    for (number, column) in chart.columns.iter().enumerate() {
        let place = Place {
            left: number as f64 * width,
            width,
            pixels_per_unit,
        };
        if let Some(label) = &column.label {
            let y = BASE + 18.0;
            svg += &format!(r#"<text x="{:.2}%" y="{y}">{label}</text>"#, place.left);
        }
        svg += &stack(column, &chart.models, measure, &place);
    }

    let title = format!("{} per {}", measure.title(), chart.step);
    let legend = legend(chart);
    let height = BASE + 24.0;
    format!(
        r#"<figure class="card"><figcaption><h2>{title}</h2><ul>{legend}</ul></figcaption>
<svg role="img" aria-label="{title}, by model" height="{height}">{svg}</svg></figure>
"#
    )
}

fn legend(chart: &Chart<'_>) -> String {
    let mut legend = String::new();
    for (rank, model) in chart.models.iter().enumerate() {
        legend += &format!(r#"<li><i class="model-{rank}"></i>{}</li>"#, escaped(model));
    }
    if chart
        .columns
        .iter()
        .any(|column| !column.refusals.is_empty())
    {
        legend += r#"<li><i class="mark"></i>stopped</li>"#;
    }
    legend
}

/// One step of time: a bar for each model, a mark for refusals, and a tooltip with the amounts.
fn stack(column: &Column<'_>, models: &[&str], measure: Measure, place: &Place) -> String {
    let Place { left, width, .. } = *place;
    let mut tooltip = column.start.clone();
    let mut shapes = String::new();
    let mut y = BASE;
    for (rank, &amount) in column.amounts.iter().enumerate() {
        if amount <= 0.0 {
            continue;
        }
        let height = amount * place.pixels_per_unit;
        y -= height;
        shapes += &format!(
            r#"<rect class="model-{rank}" x="{:.2}%" width="{:.2}%" y="{y:.1}" height="{height:.1}"/>"#,
            left + width * 0.12,
            width * 0.76,
        );
        tooltip += &format!(
            "\n{} on {}",
            measure.in_tooltip(amount),
            escaped(models[rank])
        );
    }
    if !column.refusals.is_empty() {
        let x = left + width / 2.0;
        let refusals: u64 = column.refusals.values().sum();
        let radius = (3.0 + (refusals as f64).log2()).min(7.0);
        shapes +=
            &format!(r#"<line class="mark" x1="{x:.2}%" x2="{x:.2}%" y1="{MARKS}" y2="{y:.1}"/>"#);
        shapes += &format!(r#"<circle class="mark" cx="{x:.2}%" cy="{MARKS}" r="{radius:.1}"/>"#);
    }
    for (rule, &count) in &column.refusals {
        tooltip += &format!("\n{} stopped by {}", grouped(count), escaped(rule));
    }
    if shapes.is_empty() {
        return shapes;
    }
    let area =
        format!(r#"<rect class="area" x="{left:.2}%" width="{width:.2}%" height="{BASE}"/>"#);
    format!("<g><title>{tooltip}</title>{area}{shapes}</g>\n")
}
