//! `gate report`

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::log::Filter;
use crate::config::Config;
use crate::domain::exit::Exit;
use crate::domain::text;
use crate::spend::report::{Report, page, terminal};
use crate::sys::{env, files, output, places};

/// Show what agents used and what gate stopped
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate report --since 7d\n  gate report --html report.html")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (config, file) = (Config::load(&env::cwd()?), places::config_file());
    // A bad or misspelt rate would otherwise only make the cost too low.
    config
        .problems
        .iter()
        .filter(|problem| problem.file == file)
        .for_each(output::warn);
    let report = Report::of_journal(args.filter.selection(), &config.user.prices);
    if let Some(file) = &args.html {
        if holds_something_else(file) {
            let message = format!(
                "{} exists and is not a web page; choose another name",
                file.display()
            );
            return Err(Exit::Refused.because(message));
        }
        fs::write(file, page::html(&report))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    match &args.html {
        _ if args.json => output::json(&report)?,
        Some(file) => output::line(format!("Wrote {}", text::one_line(&file.to_string_lossy()))),
        None => output::line(terminal::lines(&report).join("\n")),
    }
    Ok(Exit::Fine)
}

fn holds_something_else(file: &Path) -> bool {
    let mut start = Vec::new();
    let _ = files::open(file).and_then(|(file, _)| {
        file.take(page::DOCTYPE.len() as u64)
            .read_to_end(&mut start)
    });
    let is_named_as_page = file
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("html"));
    !(is_named_as_page || start.is_empty() || start.eq_ignore_ascii_case(page::DOCTYPE.as_bytes()))
}
