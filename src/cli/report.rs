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
use crate::sys::{env, files, output, paths, places};

/// Show what agents used, what it cost and what gate stopped
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate report --since 7d\n  gate report --project .\n  gate report --html report.html"
)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Only the project that holds this folder, or the projects inside it
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let cwd = env::cwd()?;
    let config = Config::load(&cwd);
    // A bad or misspelt rate would otherwise only make the cost wrong.
    for problem in &config.problems {
        if problem.file == places::config_file() {
            output::warn(problem);
        }
    }
    let folder = args.project.as_ref().map(|dir| paths::real(&cwd.join(dir)));
    let report = Report::new(args.filter.selection(), folder, &config.user.prices);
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

fn holds_something_else(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("html") {
        return false;
    }
    let Ok((mut file, 1..)) = files::open(path) else {
        return false;
    };
    let mut start = [0; page::DOCTYPE.len()];
    file.read_exact(&mut start).is_err() || !start.eq_ignore_ascii_case(page::DOCTYPE.as_bytes())
}
