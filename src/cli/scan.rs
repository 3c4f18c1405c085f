//! `gate scan`: the repository's files by role.

use std::path::PathBuf;

use anyhow::Result;

use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::loops::scan::scan;
use crate::sys::output;

/// For each role, so that a large repository does not flood an agent's context.
const MAX_SHOWN: usize = 100;

/// List the repository's files by role, with its instruction files first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate scan src tests")]
pub struct Args {
    /// Only these folders
    #[arg(value_name = "PATH")]
    under: Vec<PathBuf>,
    /// Show every file, not only the first 100 of each role
    #[arg(long)]
    all: bool,
    /// Print JSON, with every file
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let scan = scan(&args.under)?;
    if args.json {
        output::json(&scan)?;
        return Ok(Exit::Fine);
    }
    let limit = if args.all { usize::MAX } else { MAX_SHOWN };
    for (role, files) in &scan.files {
        let heading = output::styled(output::STRONG, role.name());
        output::line(format!("{heading} ({})", files.len()));
        for file in files.iter().take(limit) {
            output::line(format!("  {}", one_line(file)));
        }
        if files.len() > limit {
            let more = files.len() - limit;
            output::line(format!("  and {more} more; name a folder, or use --all"));
        }
    }
    if scan.total == 0 {
        output::line("There are no files.");
    }
    Ok(Exit::Fine)
}
